//! Training: the small networks that ship inside the binary, and users' own models.

pub mod annotate;
mod augment;
mod learner;
pub mod ranker;
pub mod schema;
pub mod syntax;
pub mod task;
