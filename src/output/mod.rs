//! Writers of triples, and the files that they write to.

mod destination;
mod read;
mod spreadsheet;
mod table;
mod writer;

pub use destination::Destination;
pub use read::read_triples;
pub use spreadsheet::spreadsheet_text;
pub use table::write_verdict_row;
pub use writer::{OutputFormat, ReportFormat, TripleWriter, write_json_line};
