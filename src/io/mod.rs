//! Readers of documents and writers of triples.

mod open;

pub use open::open_text;
