//! Some of an encoder's layers on their own, to be fine-tuned above the frozen ones.

use std::ops::Range;

use burn::tensor::Tensor;

use super::layers::{Bias, Block, Scope};
use super::{Checkpoint, Layout, Parameters};
use crate::error::{Error, Result};

pub struct UpperLayers(Vec<Block>);

impl UpperLayers {
    /// The parameters have the names that they have in `checkpoint`.
    pub fn load(checkpoint: &Checkpoint, parameters: &mut impl Parameters, layers: Range<usize>) -> Result<Self> {
        let Checkpoint { source, config, weights } = checkpoint;
        if config.is_deberta() && !layers.is_empty() {
            return Err(Error::model(source, "DeBERTa's layers cannot be fine-tuned; choose another encoder"));
        }
        let (prefix, names) = config.names();
        let name = |index| config.tensor_name(weights, &format!("{prefix}.{index}"));
        let blocks = layers.map(|index| Block::load(parameters, &name(index), names, config.block_shape()));
        blocks.collect::<Result<_>>().map(Self)
    }

    /// `[pieces, width]`
    pub fn forward(&self, state: Tensor<2>, layout: &Layout) -> Tensor<2> {
        let scope = || Scope { layout, bias: Bias::None, rotation: None };
        self.0.iter().fold(state, |state, block| block.feed(block.attend(state, scope(), &[]).0))
    }
}
