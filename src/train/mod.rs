//! Training the small networks that ship inside the binary.

pub mod annotate;
mod learner;
pub mod ranker;
pub mod syntax;
