//! One self-contained HTML page on which to explore triples.

mod graph;
mod html;
mod page;
mod texts;

pub use html::{write_html, write_paste_page};
pub use page::{Data, Page};
pub use texts::{Text, read_texts};
