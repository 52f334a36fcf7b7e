//! Pretrained models, and the layers from which every network in t2t is built.

mod bart;
mod bert;
mod card;
mod deberta;
mod depth;
mod device;
mod encoder;
pub mod heads;
mod hub;
pub mod kernels;
pub mod layers;
mod layout;
mod seq2seq;
mod t5;
mod tokenizer;
mod trie;
mod weights;

pub use bert::HeadMix;
pub use depth::Depth;
pub use device::{Compute, DeviceChoice, Precision};
pub use encoder::{AttentionMap, Checkpoint, Encoded, Encoder};
pub use hub::ModelSource;
pub use layout::Layout;
pub use seq2seq::Seq2Seq;
pub use tokenizer::{Pieces, Tokenizer};
pub use weights::{Loader, Parameters, Weights, save_weights};
