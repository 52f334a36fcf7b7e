//! Writers of triples, and the files that they write to.

mod columns;
mod destination;
mod draft;
mod fingerprint;
mod journal;
mod json;
pub mod lemma;
mod parquet;
mod read;
mod spreadsheet;
mod stanford;
mod summary;
mod table;
mod writer;

pub use destination::{Destination, SharedDestination, Target};
pub use fingerprint::Fingerprint;
pub use journal::Journal;
pub use json::write_json_line;
pub use read::{holds_triples, read_triples};
pub use spreadsheet::spreadsheet_text;
pub use summary::Summary;
pub use table::{is_terminal_control, write_verdict_row};
pub use writer::{OutputFormat, ReportFormat, TripleWriter};
