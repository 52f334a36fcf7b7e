//! One self-contained HTML page on which to explore triples.

mod graph;
mod html;
mod page;
mod texts;

pub use html::write_html;
pub use page::{Data, Page};
pub use texts::{Text, read_texts};
