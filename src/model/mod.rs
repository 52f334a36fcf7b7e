//! Pretrained encoders, and the layers from which every network in t2t is built.

mod bert;
mod depth;
mod device;
mod encoder;
mod hub;
pub mod kernels;
pub mod layers;
mod layout;
mod tokenizer;
mod weights;

pub use bert::HeadMix;
pub use depth::Depth;
pub use device::{Compute, DeviceChoice, Precision};
pub use encoder::{AttentionMap, Checkpoint, Encoded, Encoder};
pub use hub::ModelSource;
pub use layout::Layout;
pub use tokenizer::{Pieces, Tokenizer};
pub use weights::{Loader, Parameters, Weights, save_weights};
