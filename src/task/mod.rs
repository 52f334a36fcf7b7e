//! The tasks: each turns what the search found into its own kind of triple.

pub mod coref;
pub mod document;
pub mod event;
pub mod fact;
pub mod labelled;
pub mod logic;
pub mod oie;
pub mod temporal;
