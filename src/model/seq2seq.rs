//! Encoder-decoder models. They score given outputs, and generate none.

use burn::tensor::activation::log_softmax;
use burn::tensor::{FloatDType, Tensor};

use super::card::Card;
use super::layers::{Bias, Block, Embedding, Linear, Memory, floats, indices, read_floats};
use super::layout::MASKED;
use super::trie::Trie;
use super::{Compute, Layout, Loader, ModelSource, Pieces, Tokenizer, bart, t5};
use crate::error::Result;

/// The decoder's rows that are turned into distributions at a time, which bounds their memory.
const HEAD_ROWS: usize = 128;

/// What an architecture puts around its layers, in its encoder or its decoder.
pub(super) trait Frame: Send + Sync {
    fn enter(&self, pieces: Tensor<2>, positions: &[usize]) -> Tensor<2>;

    /// For a key's position less a query's.
    fn bias(&self, head: usize, distance: isize) -> f32;

    fn leave(&self, state: Tensor<2>) -> Tensor<2>;
}

pub(super) struct Stack {
    pub frame: Box<dyn Frame>,
    pub layers: Vec<Block>,
    pub heads: usize,
}

pub(super) struct Network {
    pub pieces: Embedding,
    pub encoder: Stack,
    pub decoder: Stack,
    pub language_head: Linear,
    pub vocabulary: usize,
    pub start: u32,
    pub window: usize,
}

pub struct Seq2Seq {
    pub tokenizer: Tokenizer,
    network: Network,
    compute: Compute,
}

impl Seq2Seq {
    pub fn load(source: &ModelSource, compute: &Compute) -> Result<Self> {
        Self::of(&Card::read(source, &[t5::MODEL_TYPE, bart::MODEL_TYPE])?, compute)
    }

    pub(super) fn of(card: &Card, compute: &Compute) -> Result<Self> {
        let loader = &mut Loader { weights: &card.weights()?, compute };
        let network = if card.kind() == t5::MODEL_TYPE { t5::load(card, loader)? } else { bart::load(card, loader)? };
        Ok(Self { tokenizer: Tokenizer::load(&card.source, network.vocabulary)?, network, compute: compute.clone() })
    }

    pub fn window(&self) -> usize {
        self.network.window
    }

    /// The log-probability of each piece of each output, for each input and its outputs.
    pub fn score(&self, questions: &[(Pieces, Vec<Vec<u32>>)]) -> Result<Vec<Vec<Vec<f32>>>> {
        let questions =
            Vec::from_iter(questions.iter().map(|(input, outputs)| (input, Trie::new(self.network.start, outputs))));
        let length = |(input, trie): &(&Pieces, Trie)| input.ids.len().max(trie.ids.len());
        self.compute.in_batches(&questions, length, |batch| {
            let (inputs, tries): (Vec<&Pieces>, Vec<&Trie>) = batch.iter().map(|(input, trie)| (*input, trie)).unzip();
            let Memory { rows: states, layout } = self.decode(&inputs, &tries);
            let nodes = tries.iter().zip(layout.sequences()).flat_map(|(trie, rows)| {
                (0..trie.ids.len()).map(|node| (rows.start + trie.parent(node), trie.ids[node] as usize))
            });
            let mut of_nodes = Vec::new();
            for nodes in Vec::from_iter(nodes).chunks(HEAD_ROWS) {
                let ((parents, ids), device): ((Vec<_>, Vec<_>), _) = (nodes.iter().copied().unzip(), states.device());
                let logits = self
                    .network
                    .language_head
                    .forward(states.clone().select(0, indices(&parents, [ids.len()], &device)));
                let all = log_softmax(logits.cast(FloatDType::F32), 1);
                of_nodes.extend(read_floats(all.gather(1, indices(&ids, [ids.len(), 1], &device)))?);
            }
            let mut rest = of_nodes.as_slice();
            let scores = tries.iter().map(|trie| {
                let own = rest.split_off(..trie.ids.len()).expect("each node has a score");
                let along =
                    |&end: &usize| Vec::from_iter(trie.ancestry(end).take(trie.depths[end]).map(|node| own[node]));
                trie.ends.iter().map(along).map(|scores| scores.into_iter().rev().collect()).collect()
            });
            Ok(scores.collect())
        })
    }

    /// `[inputs, width]`: the decoder's last state when it is given its own input, from which BART classifies.
    pub(super) fn summaries(&self, batch: &[&Pieces]) -> Tensor<2> {
        let shifted = |input: &&Pieces| Trie::new(self.network.start, &[input.ids[..input.ids.len() - 1].to_vec()]);
        let tries = Vec::from_iter(batch.iter().map(shifted));
        let Memory { rows, layout } = self.decode(batch, &Vec::from_iter(&tries));
        let last = Vec::from_iter(layout.sequences()[..batch.len()].iter().map(|rows| rows.end - 1));
        rows.select(0, indices(&last, [last.len()], self.compute.device()))
    }

    fn decode(&self, inputs: &[&Pieces], tries: &[&Trie]) -> Memory {
        let Network { pieces, encoder, decoder, .. } = &self.network;
        let (device, lengths) = (self.compute.device(), Vec::from_iter(inputs.iter().map(|input| input.ids.len())));
        // A padded batch needs one count of sequences on both sides.
        let both =
            self.compute.layout(lengths.iter().zip(tries).map(|(&length, trie)| length.max(trie.ids.len())).collect());
        let layout = both.with_lengths(lengths.iter().copied());
        let bias =
            encoder.bias(&layout, |sequence, _| (0..lengths[sequence]).map(|key| (key, key)), |_, query| query, device);
        let positions = layout.spread(0, std::iter::repeat(0..));
        let state = encoder.frame.enter(pieces.rows(&Pieces::spread(inputs, &layout), device), &positions);
        let memory = Memory { rows: encoder.run(state, &layout, &bias, None), layout };

        let layout = both.with_lengths(tries.iter().map(|trie| trie.ids.len()));
        let seen =
            |sequence: usize, node| tries[sequence].ancestry(node).map(move |key| (key, tries[sequence].depths[key]));
        let bias = decoder.bias(&layout, seen, |sequence, node| tries[sequence].depths[node], device);
        let ids = layout.spread(0, tries.iter().map(|trie| trie.ids.iter().map(|&id| id as usize)));
        let positions = layout.spread(0, tries.iter().map(|trie| trie.depths.iter().copied()));
        let state = decoder.frame.enter(pieces.rows(&ids, device), &positions);
        Memory { rows: decoder.run(state, &layout, &bias, Some(&memory)), layout }
    }
}

impl Stack {
    /// For [`Bias::Pairs`]. Given a sequence and a query, `seen` lists the keys that it may attend to with their
    /// positions, and `position` gives its own.
    fn bias<K: Iterator<Item = (usize, usize)>>(
        &self,
        layout: &Layout,
        seen: impl Fn(usize, usize) -> K,
        position: impl Fn(usize, usize) -> usize,
        device: &burn::tensor::Device,
    ) -> Tensor<1> {
        let mut values = Vec::new();
        for (sequence, rows) in layout.sequences().iter().enumerate() {
            let (start, side) = (values.len(), layout.stride().unwrap_or(rows.len()));
            values.resize(start + self.heads * side * side, MASKED);
            for query in 0..rows.len() {
                for (key, key_position) in seen(sequence, query) {
                    let distance = key_position as isize - position(sequence, query) as isize;
                    for head in 0..self.heads {
                        values[start + (head * side + key) * side + query] = self.frame.bias(head, distance);
                    }
                }
            }
        }
        let size = values.len();
        floats(values, [size], device)
    }

    fn run(&self, mut state: Tensor<2>, layout: &Layout, bias: &Tensor<1>, memory: Option<&Memory>) -> Tensor<2> {
        for layer in &self.layers {
            state = layer.attend(state, layout, Bias::Pairs(bias), &[]).0;
            state = layer.feed(memory.into_iter().fold(state, |state, memory| layer.recall(state, layout, memory)));
        }
        self.frame.leave(state)
    }
}
