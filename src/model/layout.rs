//! Where the sequences of a batch lie among the rows of a `[rows, width]` tensor.

use std::ops::Range;

use burn::tensor::{Device, Tensor};

use super::layers::floats;

/// Added to a logit to rule it out. It is finite in f16, so a row that is all padding gives no NaN.
pub const MASKED: f32 = -1e4;

/// The CPU kernels take sequences packed end to end. burn's batched operations need them padded to one stride.
#[derive(Clone, Debug)]
pub struct Layout {
    sequences: Vec<Range<usize>>,
    stride: Option<usize>,
}

impl Layout {
    pub fn packed(lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut rows = 0;
        let sequences = lengths.into_iter().map(|length| {
            rows += length;
            rows - length..rows
        });
        Self { sequences: sequences.collect(), stride: None }
    }

    pub fn padded(lengths: impl IntoIterator<Item = usize>, stride: usize) -> Self {
        let sequences = lengths.into_iter().enumerate().map(|(index, length)| index * stride..index * stride + length);
        Self { sequences: sequences.collect(), stride: Some(stride) }
    }

    /// The same arrangement for shorter sequences, such as the words that a batch's pieces make.
    pub fn with_lengths(&self, lengths: impl IntoIterator<Item = usize>) -> Self {
        match self.stride {
            None => Self::packed(lengths),
            Some(stride) => Self::padded(lengths.into_iter().chain(std::iter::repeat(0)).take(self.count()), stride),
        }
    }

    /// The rows of each sequence, without padding.
    pub fn sequences(&self) -> &[Range<usize>] {
        &self.sequences
    }

    pub fn count(&self) -> usize {
        self.sequences.len()
    }

    pub fn stride(&self) -> Option<usize> {
        self.stride
    }

    pub fn rows(&self) -> usize {
        match self.stride {
            Some(stride) => stride * self.count(),
            None => self.sequences.last().map_or(0, |rows| rows.end),
        }
    }

    /// One value a row: each sequence's own, and `padding` elsewhere.
    pub fn spread<T: Clone>(
        &self,
        padding: T,
        values: impl IntoIterator<Item = impl IntoIterator<Item = T>>,
    ) -> Vec<T> {
        let mut spread = vec![padding; self.rows()];
        for (rows, values) in self.sequences.iter().zip(values) {
            spread[rows.clone()].iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
        }
        spread
    }

    /// `[rows, 1]`: 0 for a real row and [`MASKED`] for padding.
    pub fn padding_bias(&self, device: &Device) -> Tensor<2> {
        let real = std::iter::repeat(std::iter::repeat(0.0));
        floats(self.spread(MASKED, real), [self.rows(), 1], device)
    }
}
