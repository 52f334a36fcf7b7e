//! From pieces' numbers to vectors, and from pieces' vectors to words'.

use burn::tensor::{Device, Tensor};

use super::host::{Host, floats, indices};
use crate::error::Result;
use crate::model::kernels::rows::mean_of;
use crate::model::weights::Table;
use crate::model::{Layout, Loader, Parameters, Pieces};

#[expect(clippy::large_enum_variant, reason = "a network has two")]
pub enum Embedding {
    /// Left in the weight file, so that a run reads only the rows that its text uses.
    Mapped(Table),
    Resident(Tensor<2>),
}

impl Embedding {
    pub fn load(loader: &mut Loader, name: &str, shape: [usize; 2]) -> Result<Self> {
        Ok(match loader.packing() {
            Some(_) => Self::Mapped(loader.weights.table(name, shape)?),
            None => Self::Resident(loader.matrix(name, shape)?),
        })
    }

    pub fn rows(&self, ids: &[usize], device: &Device) -> Tensor<2> {
        match self {
            Self::Mapped(table) => Host::tensor(table.rows(ids.iter().copied()), [ids.len(), table.shape[1]]),
            Self::Resident(table) => table.clone().select(0, indices(ids, [ids.len()], device)),
        }
    }
}

/// Averages each of `states`, `[pieces, width]`, over every word's pieces, and joins the results side by side.
pub fn pool_words(states: Vec<Tensor<2>>, batch: &[&Pieces], pieces: &Layout, words: &Layout) -> Tensor<2> {
    let (width, device) = (states[0].dims()[1], states[0].device());
    let shape = [words.rows(), states.len() * width];
    let Some(stride) = pieces.stride() else {
        let states: Vec<Host> = states.into_iter().map(Host::new).collect();
        let mut pooled = vec![0.0; shape[0] * shape[1]];
        let mut means = pooled.chunks_exact_mut(width);
        for (sequence, rows) in batch.iter().zip(pieces.sequences()) {
            for word in &sequence.words {
                for (state, mean) in states.iter().zip(&mut means) {
                    mean_of(&state.values()[(rows.start + word.start) * width..][..word.len() * width], mean);
                }
            }
        }
        return Host::tensor(pooled, shape);
    };
    let (mut owners, mut shares) = (vec![0; pieces.rows()], vec![0.0; pieces.rows()]);
    for (sequence, rows) in batch.iter().zip(pieces.sequences()) {
        for (index, word) in sequence.words.iter().enumerate() {
            owners[rows.clone()][word.clone()].fill(index);
            shares[rows.clone()][word.clone()].fill(1.0 / word.len() as f32);
        }
    }
    let (count, square) = (pieces.count(), [pieces.count(), stride, stride]);
    let positions = indices(&Vec::from_iter(0..stride), [1, stride, 1], &device).expand(square);
    let belongs = indices(&owners, [count, 1, stride], &device).expand(square).equal(positions).float();
    let averaging = belongs * floats(shares, [count, 1, stride], &device);
    averaging.matmul(Tensor::cat(states, 1).reshape([count, stride, shape[1]])).reshape(shape)
}
