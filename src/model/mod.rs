//! Pretrained models, and the layers from which every network in t2t is built.

mod bart;
mod bert;
mod card;
mod deberta;
mod decoder;
mod depth;
mod device;
mod encoder;
mod gpt2;
pub mod heads;
mod hub;
pub mod kernels;
mod language;
mod language_head;
pub mod layers;
mod layout;
mod llama;
mod masked;
mod modernbert;
mod stack;
mod t5;
mod tokenizer;
mod trie;
mod weights;

pub use bert::HeadMix;
pub use decoder::{Continuations, Decoder};
pub use depth::Depth;
pub use device::{Compute, DeviceChoice, Precision};
pub use encoder::{AttentionMap, Checkpoint, Encoded, Encoder};
pub use hub::ModelSource;
pub use language::LanguageModel;
use language_head::LanguageHead;
pub use layout::Layout;
pub use masked::{MaskFiller, Masked};
pub use tokenizer::{Pieces, Tokenizer};
pub use weights::{Loader, Parameters, Weights, save_weights};
