//! The beam search, and the two kinds of walk that it serves.

mod beam;
mod free;
mod grammar;
mod guided;

pub use beam::{Hop, Path, Walk, search};
pub use free::FreeWalk;
pub use grammar::{Grammar, Role, Step};
pub use guided::{GuidedWalk, Move};
