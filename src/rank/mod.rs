//! The ranker: how likely a triple is to be one that the sentence's true tree licenses.

mod features;
mod network;

pub use features::{Candidate, Inputs, input_width};
pub use network::{Description, Network, RANKER_FILE, Ranker};
