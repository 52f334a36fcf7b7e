//! A trained head on its encoder: passages in, soft parses out.

use rten_simd::SimdOp;
use serde::{Deserialize, Serialize};

use super::eisner::{best_tree, marginals};
use super::{CANDIDATE_HEADS, Dep, Language, Network, Passage, Size, Traits, Tree};
use crate::error::{Error, Result};
use crate::model::kernels::lstm::UNIT_MULTIPLE;
use crate::model::layers::{read_floats, read_indices};
use crate::model::{AttentionMap, Checkpoint, Compute, Depth, Encoder, HeadMix, Loader, ModelSource, Pieces, Weights};

pub const HEAD_FILE: &str = "syntax.safetensors";
/// An arc off the best tree is kept if it is at least this likely.
const LEAST_PROBABILITY: f32 = 0.04;
/// The probability given to a head outside a word's candidates, where the tree needs one.
const FALLBACK_PROBABILITY: f32 = 1e-5;

/// What a head's file says of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Description {
    pub version: u32,
    #[serde(default)]
    pub language: Language,
    /// `ID@REVISION` or a folder.
    pub encoder: String,
    pub encoder_fingerprint: String,
    /// The encoder layers that make a word's vector.
    pub layers: Vec<Depth>,
    pub size: Size,
    pub tags: Vec<String>,
    pub relations: Vec<String>,
    /// The data that it learnt from, and the licence that follows from it.
    pub provenance: String,
}

impl Description {
    pub const VERSION: u32 = 1;
}

/// A head's file, checked but not yet loaded.
pub struct Head {
    pub weights: Weights,
    pub description: Description,
}

impl Head {
    pub fn new(weights: Weights) -> Result<Self> {
        let description: Description = weights.description()?;
        let Description { version, size, tags, relations, .. } = &description;
        if *version > Description::VERSION {
            return Err(weights.error(format!("its format, version {version}, needs a newer t2t")));
        }
        if (tags.len(), relations.len()) != (size.tags, size.relations) || !size.width.is_multiple_of(2 * UNIT_MULTIPLE)
        {
            return Err(weights.error("its description does not fit its network; train it again"));
        }
        Ok(Self { weights, description })
    }

    pub fn encoder(&self) -> Result<ModelSource> {
        self.description.encoder.parse()
    }

    pub fn was_trained_on(&self, checkpoint: &Checkpoint) -> Result<bool> {
        Ok(checkpoint.fingerprint()? == self.description.encoder_fingerprint)
    }

    pub fn fingerprint(&self) -> Result<String> {
        let Size { tags, width, .. } = self.description.size;
        Ok(self.weights.table("tags.weight", [tags, width])?.digest())
    }
}

/// A labelled arc that the head finds plausible.
#[derive(Clone, Copy, Debug)]
pub struct Arc {
    pub dependent: usize,
    pub head: usize,
    pub dep: Dep,
    /// Of the head and the relation together.
    pub probability: f32,
}

/// What one pass of the encoder and the head says of a passage.
#[derive(Clone, Debug)]
pub struct Parse {
    pub tags: Vec<Traits>,
    /// Each word's likeliest heads and their probabilities.
    pub heads: Vec<[(usize, f32); CANDIDATE_HEADS]>,
    pub tree: Tree,
    /// The arc of each word in `tree`, then the rivals of those arcs.
    pub arcs: Vec<Arc>,
    /// `[words, width]`: the head's word vectors.
    pub vectors: Vec<f32>,
    pub attention: AttentionMap,
}

pub struct Parser {
    pub language: Language,
    pub encoder: Encoder,
    network: Network,
    width: usize,
    tags: Vec<Traits>,
    relations: Vec<Dep>,
}

/// A passage's rows of the network's outputs.
struct Scores<'a> {
    tags: &'a [i32],
    heads: &'a [i32],
    probabilities: &'a [f32],
    relations: &'a mut [f32],
}

impl Parser {
    pub fn load(head: &Head, checkpoint: &Checkpoint, compute: &Compute) -> Result<Self> {
        let Description { encoder, layers, size, tags, relations, .. } = &head.description;
        if !head.was_trained_on(checkpoint)? {
            let remedy = "use that one, or train a head for this one with `t2t train syntax`";
            return Err(Error::model(
                &checkpoint.source,
                format!("the syntax head was trained on {encoder}; {remedy}"),
            ));
        }
        Ok(Self {
            language: head.description.language,
            encoder: Encoder::load(checkpoint, layers, compute)?,
            network: Network::load(&mut Loader { weights: &head.weights, compute }, *size)?,
            width: size.width,
            tags: tags.iter().map(|tag| Traits::from_tag(tag)).collect(),
            relations: relations.iter().map(|name| Dep::named(name).unwrap_or(Dep::Unspecified)).collect(),
        })
    }

    /// The length of each of [`Parse::vectors`].
    pub fn width(&self) -> usize {
        self.width
    }

    /// Covers a sentence's words with as few passages as fit the encoder.
    pub fn passages<'a>(&self, words: impl IntoIterator<Item = &'a str>) -> Vec<Passage> {
        Passage::split(words, self.language, &self.encoder)
    }

    pub fn parse(&self, passages: &[Passage], mix: &HeadMix) -> Result<Vec<Parse>> {
        let length = |passage: &Passage| passage.pieces.ids.len();
        self.encoder.compute().in_batches(passages, length, |batch| self.parse_batch(batch, mix))
    }

    fn parse_batch(&self, batch: &[&Passage], mix: &HeadMix) -> Result<Vec<Parse>> {
        let pieces: Vec<&Pieces> = batch.iter().map(|passage| &passage.pieces).collect();
        let encoded = self.encoder.encode(&pieces, mix);
        let layout = &encoded.words;
        let shapes = layout.spread(0, batch.iter().map(|passage| passage.shapes()));
        let states = self.network.states(encoded.vectors.clone(), &shapes, layout, |states| states);
        let tags = self.network.tag_logits(&states).argmax(1);
        let (heads, probabilities) = self.network.best_heads(&states, layout);
        let relations = self.network.relation_logits(&states, heads.clone(), layout);

        let (tags, heads, probabilities) = (read_indices(tags)?, read_indices(heads)?, read_floats(probabilities)?);
        let (mut relations, states) = (read_floats(relations)?, read_floats(states)?);
        let passages = batch.iter().zip(layout.sequences()).zip(encoded.attention(&pieces)?);
        let parses = passages.map(|((passage, rows), attention)| {
            // A stop that was supplied goes no further.
            let rows = |width: usize| rows.start * width..(rows.start + passage.words.len()) * width;
            let scores = Scores {
                tags: &tags[rows(1)],
                heads: &heads[rows(CANDIDATE_HEADS)],
                probabilities: &probabilities[rows(CANDIDATE_HEADS)],
                relations: &mut relations[rows(CANDIDATE_HEADS * self.relations.len())],
            };
            self.decode(scores, states[rows(self.width)].to_vec(), attention)
        });
        Ok(parses.collect())
    }

    fn decode(&self, scores: Scores, vectors: Vec<f32>, attention: AttentionMap) -> Parse {
        let length = scores.tags.len();
        let candidate = |word: usize, slot: usize| match scores.heads[slot] as usize {
            head if head < length => (head, scores.probabilities[slot]),
            _ => (word, 0.0),
        };
        let mut heads: Vec<[(usize, f32); CANDIDATE_HEADS]> = (0..length)
            .map(|word| std::array::from_fn(|rank| candidate(word, word * CANDIDATE_HEADS + rank)))
            .collect();
        let mut weights = vec![FALLBACK_PROBABILITY; length * length];
        for (row, candidates) in weights.chunks_mut(length).zip(&heads) {
            candidates.iter().for_each(|&(head, probability)| row[head] = row[head].max(probability));
        }
        // Each word chose its head alone. Counting only the choices that make a tree together sharpens them.
        let marginals = marginals(&weights, length);
        for (row, candidates) in marginals.chunks(length).zip(&mut heads) {
            candidates
                .iter_mut()
                .filter(|candidate| candidate.1 > 0.0)
                .for_each(|candidate| candidate.1 = row[candidate.0]);
        }
        let best = best_tree(&marginals, length);

        let unlabelled = |(dependent, &head)| Arc { dependent, head, dep: Dep::Unspecified, probability: 0.0 };
        let mut arcs: Vec<Arc> = best.iter().enumerate().map(unlabelled).collect();
        for (slot, shares) in scores.relations.chunks_mut(self.relations.len()).enumerate() {
            let dependent = slot / CANDIDATE_HEADS;
            let (head, of_head) = heads[dependent][slot % CANDIDATE_HEADS];
            if head != best[dependent] && of_head < LEAST_PROBABILITY {
                continue;
            }
            for (share, &dep) in rten_vecmath::Softmax::new_mut(shares).dispatch().iter().zip(&self.relations) {
                let mut arc = Arc { dependent, head, dep, probability: of_head * share };
                if head == best[dependent] && arc.probability > arcs[dependent].probability {
                    std::mem::swap(&mut arc, &mut arcs[dependent]);
                }
                if arc.probability >= LEAST_PROBABILITY {
                    arcs.push(arc);
                }
            }
        }
        let tree = Tree::new(best, arcs[..length].iter().map(|arc| arc.dep).collect()).expect("Eisner gives a tree");
        let tags = scores.tags.iter().map(|&tag| self.tags.get(tag as usize).copied().unwrap_or_default()).collect();
        Parse { tags, heads, tree, arcs, vectors, attention }
    }
}
