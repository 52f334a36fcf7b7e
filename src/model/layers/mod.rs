//! The layers that all networks share. Each has a form in burn's operations, which runs on any device and can be
//! trained, and hands the work to a [kernel](super::kernels) on the CPU.

mod arcs;
mod attention;
mod block;
mod embedding;
mod host;
mod linear;
mod lstm;
mod norm;
mod rotary;

pub use arcs::{arc_logits, best_heads};
pub use attention::{Attention, Bias, Memory};
pub use block::{Block, BlockKind, BlockNames, BlockShape, Scope};
pub use embedding::{Embedding, pool_words};
pub use host::{floats, indices, pick_rows, read_floats, read_indices};
pub use linear::Linear;
pub use lstm::BiLstm;
pub use norm::{LayerNorm, Norm};
pub use rotary::{Rotary, Rotation};

pub use super::kernels::Activation;
