//! Readers of documents and writers of triples.

mod inputs;
mod lines;
mod open;
mod reader;
mod table;
#[cfg(test)]
mod tests;
mod writer;

pub use inputs::{InputFormat, Inputs};
pub use open::open_text;
pub use writer::{OutputFormat, TripleWriter};
