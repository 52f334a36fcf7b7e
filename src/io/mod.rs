//! Readers of documents.

mod inputs;
pub mod labelled;
mod limits;
mod lines;
mod list;
mod open;
mod options;
#[doc(hidden)]
pub mod parse;
mod read;
mod reader;
mod records;
mod sources;
mod statements;
mod table;
#[cfg(test)]
mod tests;

pub use inputs::Inputs;
pub use list::read_list;
pub use open::open_text;
pub use options::{InputFormat, InputOptions};
pub use read::{serve_reader, serve_reader_child, set_reader_command};
pub use records::{Records, Sentences};
pub use sources::list_files;
pub use statements::{Statements, read_statements};
pub use table::{Row, Table, is_table, read_tables};
