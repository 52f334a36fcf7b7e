//! Readers of documents and writers of triples.

mod inputs;
mod lines;
mod open;
mod reader;
mod statements;
mod table;
#[cfg(test)]
mod tests;
mod writer;

pub use inputs::{InputFormat, InputOptions, Inputs};
pub use open::open_text;
pub use statements::{Statements, read_statements};
pub use table::write_verdict_row;
pub use writer::{OutputFormat, TripleWriter, write_json_line};
