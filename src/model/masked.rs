//! Masked language models.

use burn::tensor::Tensor;

use super::card::Card;
use super::layers::{Activation, Embedding, LayerNorm, Linear, Norm, read_floats};
use super::stack::Stack;
use super::{Checkpoint, Compute, Encoder, LanguageHead, Layout, Loader, ModelSource, Pieces, Tokenizer};
use super::{bert, modernbert};
use crate::error::Result;

/// A sequence, and the positions in it that are asked about.
#[derive(Clone, Debug)]
pub struct Masked {
    pub pieces: Pieces,
    pub asked: Vec<usize>,
}

#[expect(clippy::large_enum_variant, reason = "a run has one")]
pub(super) enum Body {
    Bert(Encoder),
    Modern { tokenizer: Tokenizer, pieces: Embedding, stack: Stack, window: usize },
}

pub struct MaskFiller {
    body: Body,
    head: LanguageHead,
    compute: Compute,
    pub mask: u32,
}

impl MaskFiller {
    pub(super) fn model_types() -> Vec<&'static str> {
        [&bert::MODEL_TYPES[..], &[modernbert::MODEL_TYPE]].concat()
    }

    pub fn load(source: &ModelSource, compute: &Compute) -> Result<Self> {
        Self::of(&Card::read(source, &Self::model_types())?, compute)
    }

    pub(super) fn of(card: &Card, compute: &Compute) -> Result<Self> {
        card.check_language_head()?;
        let loader = &mut Loader { weights: &card.weights()?, compute };
        let (body, head) = if card.kind() == modernbert::MODEL_TYPE {
            modernbert::load(card, loader)?
        } else {
            load_bert(card, loader)?
        };
        let mut model = Self { body, head, compute: compute.clone(), mask: 0 };
        model.mask = model.tokenizer().mask().ok_or_else(|| card.headless())?;
        Ok(model)
    }

    pub fn tokenizer(&self) -> &Tokenizer {
        match &self.body {
            Body::Bert(Encoder { tokenizer, .. }) | Body::Modern { tokenizer, .. } => tokenizer,
        }
    }

    /// The most pieces in a sequence, its marks included.
    pub fn window(&self) -> usize {
        match &self.body {
            Body::Bert(encoder) => encoder.window(),
            Body::Modern { window, .. } => *window,
        }
    }

    /// What `read` makes of the log-probabilities at each asked position, given its sequence's number and the position.
    pub fn read<R>(&self, sequences: &[Masked], read: impl Fn(usize, usize, &[f32]) -> R) -> Result<Vec<Vec<R>>> {
        let numbered = Vec::from_iter(sequences.iter().enumerate());
        self.compute.in_batches(
            &numbered,
            |(_, masked)| masked.pieces.ids.len(),
            |batch| {
                let owners = batch.iter().enumerate().flat_map(|(place, &&(number, masked))| {
                    masked.asked.iter().map(move |&position| (place, number, position))
                });
                let (owners, mut results) = (Vec::from_iter(owners), Vec::from_iter(batch.iter().map(|_| Vec::new())));
                self.head.read(self.states(&Vec::from_iter(batch.iter().map(|(_, masked)| *masked))), |row, all| {
                    let (place, number, position) = owners[row];
                    results[place].push(read(number, position, all));
                })?;
                Ok(results)
            },
        )
    }

    /// For sequences with one asked position: what `read` makes of the vector that the model predicts from, and of
    /// the log-probabilities.
    pub fn read_with_vectors<R>(&self, sequences: &[Masked], read: impl Fn(&[f32], &[f32]) -> R) -> Result<Vec<R>> {
        self.compute.in_batches(
            sequences,
            |masked| masked.pieces.ids.len(),
            |batch| {
                let (states, mut results) = (self.states(batch), Vec::new());
                let (width, vectors) = (states.dims()[1], read_floats(self.head.queries(states.clone()))?);
                self.head.read(states, |row, all| results.push(read(&vectors[row * width..][..width], all)))?;
                Ok(results)
            },
        )
    }

    /// A row for each asked position.
    fn states(&self, batch: &[&Masked]) -> Tensor<2> {
        let inputs = Vec::from_iter(batch.iter().map(|masked| &masked.pieces));
        let layout: Layout = self.compute.layout(inputs.iter().map(|pieces| pieces.ids.len()).collect());
        let asked = batch.iter().zip(layout.sequences());
        let wanted = Vec::from_iter(asked.flat_map(|(masked, rows)| masked.asked.iter().map(|at| rows.start + at)));
        match &self.body {
            Body::Bert(encoder) => encoder.last_rows(&inputs, &layout, Some(&wanted)),
            Body::Modern { pieces, stack, .. } => {
                let pieces = pieces.rows(&Pieces::spread(&inputs, &layout), self.compute.device());
                stack.encode(pieces, &layout, Some(&wanted))
            }
        }
    }
}

fn load_bert(card: &Card, loader: &mut Loader) -> Result<(Body, LanguageHead)> {
    let [transform, norm, output, bias] = match card.kind() {
        "bert" => [
            "cls.predictions.transform.dense",
            "cls.predictions.transform.LayerNorm",
            "cls.predictions.decoder.weight",
            "cls.predictions.bias",
        ],
        "distilbert" => ["vocab_transform", "vocab_layer_norm", "vocab_projector.weight", "vocab_projector.bias"],
        _ => ["lm_head.dense", "lm_head.layer_norm", "lm_head.decoder.weight", "lm_head.bias"],
    };
    if !loader.weights.contains(bias) {
        return Err(card.headless());
    }
    let checkpoint = Checkpoint::of(card)?;
    let (config, width, compute) = (&checkpoint.config, checkpoint.width(), loader.compute);
    let output = card.output_table(output, &config.tensor_name(loader.weights, bert::WORD_EMBEDDINGS));
    let head = || {
        let transform = Linear::exact(loader, transform, [width, width], true)?.then(Activation::Gelu);
        let norm = Norm::Layer(LayerNorm::load(loader, norm, width, config.epsilon())?);
        Result::<_>::Ok(LanguageHead::load(loader, [&output, bias], [config.vocab_size, width])?.after(transform, norm))
    };
    let (encoder, head) = rayon::join(|| Encoder::whole(&checkpoint, compute), head);
    Ok((Body::Bert(encoder?), head?))
}
