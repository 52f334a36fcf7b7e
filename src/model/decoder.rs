//! Causal and encoder-decoder models. They score given outputs, which share the work on what they start with.

use burn::tensor::Tensor;

use super::card::Card;
use super::layers::{Embedding, Memory};
use super::stack::{Rows, Stack};
use super::trie::Trie;
use super::{Compute, LanguageHead, Loader, ModelSource, Pieces, Tokenizer, bart, gpt2, llama, t5};
use crate::error::Result;

pub(super) const MODEL_TYPES: [&str; 4] = [t5::MODEL_TYPE, bart::MODEL_TYPE, gpt2::MODEL_TYPE, llama::MODEL_TYPE];
/// The pieces of a trie beyond those given. Attention within it costs the square of its size.
const TRIE_PIECES: usize = 160;

pub(super) struct Network {
    pub pieces: Embedding,
    pub encoder: Option<Stack>,
    pub decoder: Stack,
    pub head: LanguageHead,
    pub start: u32,
    pub window: usize,
}

/// Some ways in which a decoder might go on.
#[derive(Clone, Debug)]
pub struct Continuations {
    /// For the encoder, if there is one.
    pub input: Pieces,
    /// What the decoder has read: at least one piece.
    pub given: Vec<u32>,
    pub outputs: Vec<Vec<u32>>,
}

pub struct Decoder {
    pub tokenizer: Tokenizer,
    network: Network,
    compute: Compute,
}

/// Some of one request's outputs.
struct Branching<'a> {
    input: &'a Pieces,
    trie: Trie,
    /// The nodes whose distributions are read, in order, each with a request, one of its outputs, and a length of that.
    readings: Vec<(usize, [usize; 3])>,
}

impl Decoder {
    /// One that has an encoder.
    pub fn load(source: &ModelSource, compute: &Compute) -> Result<Self> {
        Self::of(&Card::read(source, &MODEL_TYPES[..2])?, compute)
    }

    pub(super) fn of(card: &Card, compute: &Compute) -> Result<Self> {
        let load = match card.kind() {
            t5::MODEL_TYPE => t5::load,
            bart::MODEL_TYPE => bart::load,
            gpt2::MODEL_TYPE => gpt2::load,
            _ => llama::load,
        };
        let network = load(card, &mut Loader { weights: &card.weights()?, compute })?;
        let tokenizer = Tokenizer::load(&card.source, network.head.vocabulary)?;
        Ok(Self { tokenizer, network, compute: compute.clone() })
    }

    pub fn window(&self) -> usize {
        self.network.window
    }

    /// The mark from which it decodes a text.
    pub fn start(&self) -> u32 {
        self.network.start
    }

    /// The log-probability of each piece of each output of each request.
    pub fn score(&self, requests: &[Continuations]) -> Result<Vec<Vec<Vec<f32>>>> {
        self.read(
            requests,
            |output| 0..output.len(),
            |[request, output, length], all| all[requests[request].outputs[output][length] as usize],
        )
    }

    /// What `read` makes of the log-probabilities of the piece after each output, given the request's number and its own.
    pub fn next<R>(&self, requests: &[Continuations], read: impl Fn(usize, usize, &[f32]) -> R) -> Result<Vec<Vec<R>>> {
        let whole = |output: &[u32]| output.len()..output.len() + 1;
        let found = self.read(requests, whole, |[request, output, _], all| read(request, output, all))?;
        Ok(found.into_iter().map(|outputs| outputs.into_iter().flatten().collect()).collect())
    }

    /// Reads the distribution after each of an output's `lengths`. No piece beyond the longest is decoded.
    fn read<R>(
        &self,
        requests: &[Continuations],
        lengths: impl Fn(&[u32]) -> std::ops::Range<usize>,
        read: impl Fn([usize; 3], &[f32]) -> R,
    ) -> Result<Vec<Vec<Vec<R>>>> {
        let mut branchings: Vec<Branching> = Vec::new();
        for (request, Continuations { input, given, outputs }) in requests.iter().enumerate() {
            let (first, mut order) = (branchings.len(), Vec::from_iter(0..outputs.len()));
            order.sort_by_key(|&output| &outputs[output]);
            let most = given.len() + TRIE_PIECES.max(given.len() + input.ids.len());
            for output in order {
                if branchings[first..].last().is_none_or(|last| last.trie.ids.len() >= most) {
                    branchings.push(Branching { input, trie: Trie::new(given), readings: Vec::new() });
                }
                let Branching { trie, readings, .. } = branchings.last_mut().expect("one was just pushed");
                let (wanted, mut node) = (lengths(&outputs[output]), given.len() - 1);
                for length in 0..wanted.end {
                    node = outputs[output][..length].last().map_or(node, |&id| trie.child(node, id));
                    readings.extend(wanted.contains(&length).then_some((node, [request, output, length])));
                }
            }
        }
        branchings.retain(|branching| !branching.readings.is_empty());
        // An output's nodes grow with its length, so its readings stay in order.
        branchings.iter_mut().for_each(|branching| branching.readings.sort_unstable());
        let size = |branching: &Branching| branching.input.ids.len().max(branching.trie.ids.len());
        let found = self.compute.in_batches(&branchings, size, |batch| {
            let rows = batch.iter().enumerate().flat_map(|(place, branching)| {
                branching.readings.chunk_by(|one, other| one.0 == other.0).map(move |readings| (place, readings))
            });
            let (rows, mut found) = (Vec::from_iter(rows), Vec::from_iter(batch.iter().map(|_| Vec::new())));
            let (inputs, tries): (Vec<_>, Vec<_>) = batch.iter().map(|one| (one.input, &one.trie)).unzip();
            let states = self.decode(&inputs, &tries, rows.iter().map(|(place, readings)| (*place, readings[0].0)));
            self.network.head.read(states, |row, all| {
                found[rows[row].0].extend(rows[row].1.iter().map(|&(_, key)| (key, read(key, all))));
            })?;
            Ok(found)
        })?;
        let empty = |request: &Continuations| Vec::from_iter(request.outputs.iter().map(|_| Vec::new()));
        let mut results = Vec::from_iter(requests.iter().map(empty));
        found.into_iter().flatten().for_each(|([request, output, _], result)| results[request][output].push(result));
        Ok(results)
    }

    /// `[inputs, width]`: the decoder's last state when it is given its own input, from which BART classifies.
    pub(super) fn summaries(&self, batch: &[&Pieces]) -> Tensor<2> {
        let shifted = |input: &&Pieces| Trie::new(&[&[self.network.start], &input.ids[..input.ids.len() - 1]].concat());
        let tries = Vec::from_iter(batch.iter().map(shifted));
        self.decode(batch, &Vec::from_iter(&tries), tries.iter().map(|trie| trie.ids.len() - 1).enumerate())
    }

    /// A row for each of `wanted`, which is a trie and a node of it.
    fn decode(&self, inputs: &[&Pieces], tries: &[&Trie], wanted: impl Iterator<Item = (usize, usize)>) -> Tensor<2> {
        let (Network { pieces, encoder, decoder, .. }, device) = (&self.network, self.compute.device());
        // A padded batch needs one count of sequences on both sides.
        let sizes = inputs.iter().zip(tries).map(|(input, trie)| input.ids.len().max(trie.ids.len()));
        let both = self.compute.layout(sizes.collect());
        let memory = encoder.as_ref().map(|encoder| {
            let layout = both.with_lengths(inputs.iter().map(|input| input.ids.len()));
            Memory {
                rows: encoder.encode(pieces.rows(&Pieces::spread(inputs, &layout), device), &layout, None),
                layout,
            }
        });
        let layout = &both.with_lengths(tries.iter().map(|trie| trie.ids.len()));
        let ids = layout.spread(0, tries.iter().map(|trie| trie.ids.iter().map(|&id| id as usize)));
        let rows = Rows {
            layout,
            positions: &layout.spread(0, tries.iter().map(|trie| trie.depths.iter().copied())),
            keys: |trie: usize, node| tries[trie].ancestry(node),
            wanted: Some(&Vec::from_iter(wanted.map(|(trie, node)| layout.sequences()[trie].start + node))),
        };
        decoder.run(pieces.rows(&ids, device), rows, memory.as_ref())
    }
}
