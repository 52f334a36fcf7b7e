//! From a language model's states to distributions over its vocabulary.

use burn::tensor::Tensor;
use rten_simd::SimdOp;

use super::layers::{Linear, Norm, read_floats};
use super::{Loader, Parameters};
use crate::error::Result;

/// The rows that are turned into distributions at a time, which bounds their memory.
const ROWS_AT_ONCE: usize = 128;

pub struct LanguageHead {
    transform: Option<(Linear, Norm)>,
    output: Linear,
    pub vocabulary: usize,
}

impl LanguageHead {
    /// Takes the names of the table and of its bias, which is empty if there is none.
    pub fn load(loader: &mut Loader, [table, bias]: [&str; 2], shape: [usize; 2]) -> Result<Self> {
        let bias = (!bias.is_empty()).then(|| loader.matrix(bias, [1, shape[0]])).transpose()?;
        Ok(Self::new(loader.matrix(table, shape)?, bias, loader))
    }

    pub fn new(table: Tensor<2>, bias: Option<Tensor<2>>, loader: &Loader) -> Self {
        let vocabulary = table.dims()[0];
        let bias = bias.unwrap_or_else(|| Tensor::zeros([1, vocabulary], loader.compute.device()));
        Self { transform: None, output: Linear::new(table, bias, loader.packing()), vocabulary }
    }

    /// Puts a masked model's own layer before the table.
    pub fn after(self, transform: Linear, norm: Norm) -> Self {
        Self { transform: Some((transform, norm)), ..self }
    }

    /// The vectors that are compared with the table.
    pub fn queries(&self, states: Tensor<2>) -> Tensor<2> {
        self.transform.iter().fold(states, |states, (transform, norm)| norm.forward(transform.forward(states)))
    }

    /// Gives `each` every row's number and log-probabilities, in order.
    pub fn read(&self, states: Tensor<2>, mut each: impl FnMut(usize, &[f32])) -> Result<()> {
        let (rows, queries) = (states.dims()[0], self.queries(states));
        for first in (0..rows).step_by(ROWS_AT_ONCE) {
            let part = queries.clone().narrow(0, first, ROWS_AT_ONCE.min(rows - first));
            for (row, logits) in (first..).zip(read_floats(self.output.forward(part))?.chunks_mut(self.vocabulary)) {
                each(row, rten_vecmath::LogSoftmax::new_mut(logits).dispatch());
            }
        }
        Ok(())
    }
}
