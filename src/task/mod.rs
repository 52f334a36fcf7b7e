//! The tasks: each turns what the search found into its own kind of triple.

pub mod document;
pub mod labelled;
pub mod oie;
