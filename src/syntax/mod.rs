//! The priors of open extraction: word classes and soft dependency arcs, from a small head on a frozen encoder.

pub mod conllu;
mod dependency;
mod eisner;
mod lexicon;
mod network;
mod parser;
mod passage;
mod phrase;
mod reading;
mod traits;
mod tree;

pub use crate::text::Language;
pub use dependency::{Dep, Deps, SUBJECTS};
pub use lexicon::{Implied, Lexicon, Order};
pub use network::{CANDIDATE_HEADS, Network, Size};
pub use parser::{Arc, Description, HEAD_FILE, Head, Parse, Parser};
pub use passage::{Passage, WINDOW};
pub use phrase::Extent;
pub use reading::{Reading, Words};
pub use traits::Traits;
pub use tree::Tree;
