//! A pretrained encoder as the rest of t2t sees it: pieces in, word vectors and attention between words out.

use std::ops::Range;

use burn::tensor::Tensor;

use super::bert::{self, Bert, Config, HeadMix};
use super::card::Card;
use super::layers::{Memory, pool_words, read_floats};
use super::{Compute, Depth, Layout, Loader, ModelSource, Pieces, Tokenizer, Weights};
use crate::error::{Error, Result};

/// A model's files, checked but not yet loaded.
pub struct Checkpoint {
    pub source: ModelSource,
    pub(super) config: Config,
    pub(super) weights: Weights,
}

impl Checkpoint {
    pub fn open(source: &ModelSource) -> Result<Self> {
        Self::of(&Card::read(source, &bert::MODEL_TYPES)?)
    }

    pub(super) fn of(card: &Card) -> Result<Self> {
        let config: Config = card.parse()?;
        if let Some(objection) = config.objection() {
            return Err(card.unsupported(objection));
        }
        Ok(Self { source: card.source.clone(), config, weights: card.weights()? })
    }

    pub fn depth(&self) -> usize {
        self.config.num_hidden_layers
    }

    /// Attention heads in each layer.
    pub fn heads(&self) -> usize {
        self.config.num_attention_heads
    }

    pub fn width(&self) -> usize {
        self.config.hidden_size
    }

    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    /// Equal for two copies of a model, wherever they are kept.
    pub fn fingerprint(&self) -> Result<String> {
        self.config.fingerprint(&self.weights)
    }
}

pub struct Encoder {
    pub tokenizer: Tokenizer,
    network: Bert,
    config: Config,
    layers: Vec<Depth>,
    compute: Compute,
}

/// A batch after the encoder, still on the device.
pub struct Encoded {
    /// `[words, width]`: the chosen layers side by side, averaged over each word's pieces.
    pub vectors: Tensor<2>,
    pub words: Layout,
    /// `[pieces, width]`: the deepest state, from which further layers go on.
    pub last: Tensor<2>,
    pub pieces: Layout,
    attention: Option<Tensor<1>>,
    channels: usize,
}

impl Encoder {
    /// `layers` are those whose states make a word's vector. No later one is loaded.
    pub fn load(checkpoint: &Checkpoint, layers: &[Depth], compute: &Compute) -> Result<Self> {
        let Checkpoint { source, config, weights } = checkpoint;
        let depth = layers.iter().copied().max().filter(|depth| depth.layers() <= checkpoint.depth());
        let depth = depth.ok_or_else(|| Error::model(source, format!("it has layers 0 to {}", checkpoint.depth())))?;
        // The two take about equally long, and together are most of a short run.
        let (tokenizer, network) = std::thread::scope(|scope| {
            let tokenizer = scope.spawn(|| Tokenizer::load(source, config.vocab_size));
            let network = Bert::load(config, &mut Loader { weights, compute }, depth);
            (tokenizer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), network)
        });
        let (config, layers, compute) = (config.clone(), layers.to_vec(), compute.clone());
        Ok(Self { tokenizer: tokenizer?, network: network?, config, layers, compute })
    }

    /// The most pieces in a sequence, its two marks included.
    pub fn window(&self) -> usize {
        self.config.window()
    }

    /// The layers whose attention runs.
    pub fn depth(&self) -> usize {
        self.layers.iter().map(|depth| depth.layers()).max().unwrap_or(0)
    }

    /// Attention heads in all the loaded layers.
    pub fn heads(&self) -> usize {
        self.depth() * self.config.num_attention_heads
    }

    /// The length of a word's vector.
    pub fn width(&self) -> usize {
        self.layers.len() * self.config.hidden_size
    }

    /// Multiplications and additions in the matrix products for one sequence, the last layer counted whole.
    pub fn operations(&self, pieces: usize) -> usize {
        self.depth() * self.config.layer_operations(pieces)
    }

    pub fn compute(&self) -> &Compute {
        &self.compute
    }

    /// The last state of every piece, `[pieces, width]`.
    pub(super) fn last_states(&self, batch: &[&Pieces]) -> Memory {
        let layout = self.compute.layout(batch.iter().map(|pieces| pieces.ids.len()).collect());
        Memory { rows: self.last_rows(batch, &layout, None), layout }
    }

    /// The last state of the `wanted` rows, or of all.
    pub(super) fn last_rows(&self, batch: &[&Pieces], layout: &Layout, wanted: Option<&[usize]>) -> Tensor<2> {
        self.network.forward(batch, layout, &HeadMix::default(), wanted).states.pop().expect("there are the embeddings")
    }

    /// All the layers of a model, for one of its own heads to read.
    pub(super) fn whole(checkpoint: &Checkpoint, compute: &Compute) -> Result<Self> {
        Self::load(checkpoint, &[Depth::whole(checkpoint.depth())], compute)
    }

    pub fn encode(&self, batch: &[&Pieces], mix: &HeadMix) -> Encoded {
        let pieces = self.compute.layout(batch.iter().map(|pieces| pieces.ids.len()).collect());
        let words = pieces.with_lengths(batch.iter().map(|pieces| pieces.words.len()));
        let output = self.network.forward(batch, &pieces, mix, None);
        let states = self.layers.iter().map(|depth| output.states[depth.halves].clone()).collect();
        let vectors = pool_words(states, batch, &pieces, &words);
        let last = output.states[self.layers.iter().map(|depth| depth.halves).max().unwrap_or(0)].clone();
        Encoded { vectors, words, last, pieces, attention: output.attention, channels: mix.channels.len() }
    }
}

impl Encoded {
    /// Reads back a map for each sequence of the batch that was encoded.
    pub fn attention(&self, batch: &[&Pieces]) -> Result<Vec<AttentionMap>> {
        let Some(maps) = &self.attention else { return Ok(vec![AttentionMap::default(); batch.len()]) };
        let maps = read_floats(maps.clone())?;
        let mut rest = maps.as_slice();
        let split = batch.iter().map(|pieces| {
            let side = self.words.stride().unwrap_or(pieces.ids.len());
            let values;
            (values, rest) = rest.split_at(self.channels * side * side);
            AttentionMap { values: values.to_vec(), side, words: pieces.words.clone() }
        });
        Ok(split.collect())
    }
}

/// The attention within one sequence. The default map has none.
#[derive(Clone, Debug, Default)]
pub struct AttentionMap {
    /// `[channel, attending piece, attended piece]`
    values: Vec<f32>,
    side: usize,
    words: Vec<Range<usize>>,
}

impl AttentionMap {
    pub fn channels(&self) -> usize {
        self.values.len().checked_div(self.side * self.side).unwrap_or(0)
    }

    /// What the pieces of the word `from` pay, on average, to the whole of the word `to`.
    pub fn paid(&self, channel: usize, from: usize, to: usize) -> f32 {
        if self.values.is_empty() {
            return 0.0;
        }
        let row = |piece: usize| &self.values[(channel * self.side + piece) * self.side..][self.words[to].clone()];
        self.words[from].clone().flat_map(row).sum::<f32>() / self.words[from].len() as f32
    }

    /// The attention that two words pay each other.
    pub fn between(&self, channel: usize, one: usize, other: usize) -> f32 {
        self.paid(channel, one, other) + self.paid(channel, other, one)
    }
}
