//! Readers of documents.

mod inputs;
mod lines;
mod open;
mod reader;
mod statements;
#[cfg(test)]
mod tests;

pub use inputs::{InputFormat, InputOptions, Inputs};
pub use open::open_text;
pub use statements::{Statements, read_statements};
