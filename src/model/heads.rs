//! Pretrained models with their own task heads.

use burn::tensor::activation::{gelu, log_softmax, relu, tanh};
use burn::tensor::{FloatDType, Tensor};

use super::card::Card;
use super::layers::{Activation, LayerNorm, Linear, Memory, indices, read_floats};
use super::{Checkpoint, Compute, Encoder, Loader, ModelSource, Parameters, Pieces, Precision, Seq2Seq, Tokenizer};
use super::{bart, bert, deberta};
use crate::error::{Error, Result};

fn length(pieces: &Pieces) -> usize {
    pieces.ids.len()
}

fn rows_of(values: Tensor<2>) -> Result<Vec<Vec<f32>>> {
    let width = values.dims()[1];
    Ok(read_floats(values)?.chunks(width).map(<[f32]>::to_vec).collect())
}

/// One row of each sequence, given its position there.
fn pick(Memory { rows, layout }: Memory, positions: impl Iterator<Item = usize>) -> Tensor<2> {
    let chosen = Vec::from_iter(layout.sequences().iter().zip(positions).map(|(rows, position)| rows.start + position));
    let device = rows.device();
    rows.select(0, indices(&chosen, [chosen.len()], &device))
}

/// A head's few rows are not worth rounding.
fn exact(loader: &mut Loader, name: &str, inputs: usize, outputs: usize) -> Result<Linear> {
    let weight = loader.matrix(&format!("{name}.weight"), [outputs, inputs])?;
    let bias = loader.matrix(&format!("{name}.bias"), [1, outputs])?;
    Ok(Linear::new(weight, bias, loader.packing().map(|_| Precision::F32)))
}

/// A sentence encoder that was trained for mean pooling.
pub struct Embedder(pub Encoder);

impl Embedder {
    pub fn load(source: &ModelSource, compute: &Compute) -> Result<Self> {
        Encoder::whole(&Checkpoint::open(source)?, compute).map(Self)
    }

    /// The sum of each sequence's states.
    pub fn sums(&self, sequences: &[Pieces]) -> Result<Vec<Vec<f32>>> {
        self.0.compute().in_batches(sequences, length, |batch| {
            let Memory { rows, layout } = self.0.last_states(batch);
            let (width, states) = (rows.dims()[1], read_floats(rows)?);
            let sum = |rows: &std::ops::Range<usize>| {
                let mut sum = vec![0.0; width];
                states[rows.start * width..rows.end * width]
                    .chunks(width)
                    .for_each(|row| super::kernels::rows::add_to(&mut sum, row));
                sum
            };
            Ok(layout.sequences()[..batch.len()].iter().map(sum).collect())
        })
    }
}

#[expect(clippy::large_enum_variant, reason = "a run has one")]
enum Body {
    Encoder(Encoder),
    Bart(Seq2Seq),
}

/// A model that classifies a text or a pair, such as an NLI model.
pub struct Classifier {
    body: Body,
    pool: Linear,
    squash: fn(Tensor<2>) -> Tensor<2>,
    output: Linear,
    /// In lower case and in the order of the logits, as the checkpoint's configuration has them.
    pub labels: Vec<String>,
    compute: Compute,
}

impl Classifier {
    pub fn load(source: &ModelSource, compute: &Compute) -> Result<Self> {
        let card = Card::read(source, &[&bert::MODEL_TYPES[..], &[bart::MODEL_TYPE]].concat())?;
        let (pool, squash, output): (_, fn(_) -> _, _) = match card.kind() {
            "bert" => ("bert.pooler.dense", tanh, "classifier"),
            "distilbert" => ("pre_classifier", relu, "classifier"),
            deberta::MODEL_TYPE => ("pooler.dense", gelu, "classifier"),
            bart::MODEL_TYPE => ("classification_head.dense", tanh, "classification_head.out_proj"),
            _ => ("classifier.dense", tanh, "classifier.out_proj"),
        };
        let (loader, labels) = (&mut Loader { weights: &card.weights()?, compute }, card.labels());
        if !loader.weights.contains(&format!("{output}.weight")) {
            return Err(Error::model(source, "it has no classification head; choose a model trained for NLI"));
        }
        let (body, width) = if card.kind() == bart::MODEL_TYPE {
            (Body::Bart(Seq2Seq::of(&card, compute)?), card.parse::<bart::Config>()?.d_model)
        } else {
            let checkpoint = Checkpoint::of(&card)?;
            (Body::Encoder(Encoder::whole(&checkpoint, compute)?), checkpoint.width())
        };
        let (pool, output) = (exact(loader, pool, width, width)?, exact(loader, output, width, labels.len())?);
        Ok(Self { body, pool, squash, output, labels, compute: compute.clone() })
    }

    /// With the most pieces in a sequence.
    pub fn tokenizer(&self) -> (&Tokenizer, usize) {
        match &self.body {
            Body::Encoder(encoder) => (&encoder.tokenizer, encoder.window()),
            Body::Bart(bart) => (&bart.tokenizer, bart.window()),
        }
    }

    pub fn logits(&self, sequences: &[Pieces]) -> Result<Vec<Vec<f32>>> {
        self.compute.in_batches(sequences, length, |batch| {
            let summaries = match &self.body {
                Body::Encoder(encoder) => pick(encoder.last_states(batch), batch.iter().map(|_| 0)),
                Body::Bart(bart) => bart.summaries(batch),
            };
            rows_of(self.output.forward((self.squash)(self.pool.forward(summaries))))
        })
    }
}

/// An extractive question-answering model.
pub struct SpanReader {
    pub encoder: Encoder,
    output: Linear,
}

impl SpanReader {
    pub fn load(source: &ModelSource, compute: &Compute) -> Result<Self> {
        let checkpoint = Checkpoint::open(source)?;
        if !checkpoint.weights.contains("qa_outputs.weight") {
            return Err(Error::model(source, "it has no head for answers; choose a model trained on SQuAD 2"));
        }
        let output = exact(&mut Loader { weights: &checkpoint.weights, compute }, "qa_outputs", checkpoint.width(), 2)?;
        Ok(Self { encoder: Encoder::whole(&checkpoint, compute)?, output })
    }

    /// For each piece, the logits that the answer starts and ends there. The first piece stands for no answer.
    pub fn logits(&self, sequences: &[Pieces]) -> Result<Vec<Vec<[f32; 2]>>> {
        self.encoder.compute().in_batches(sequences, length, |batch| {
            let Memory { rows, layout } = self.encoder.last_states(batch);
            let logits = read_floats(self.output.forward(rows))?;
            Ok(layout.sequences()[..batch.len()]
                .iter()
                .map(|rows| logits.as_chunks().0[rows.clone()].to_vec())
                .collect())
        })
    }
}

/// A masked language model.
pub struct MaskFiller {
    pub encoder: Encoder,
    pub mask: u32,
    transform: Linear,
    norm: LayerNorm,
    vocabulary: Linear,
}

impl MaskFiller {
    pub fn load(source: &ModelSource, compute: &Compute) -> Result<Self> {
        let checkpoint = Checkpoint::open(source)?;
        let Checkpoint { config, weights, .. } = &checkpoint;
        let [transform, norm, bias] = match config.model_type.as_str() {
            "bert" => {
                ["cls.predictions.transform.dense", "cls.predictions.transform.LayerNorm", "cls.predictions.bias"]
            }
            "distilbert" => ["vocab_transform", "vocab_layer_norm", "vocab_projector.bias"],
            _ => ["lm_head.dense", "lm_head.layer_norm", "lm_head.bias"],
        };
        let headless = || Error::model(source, "it has no language head; choose a masked language model");
        if !weights.contains(bias) {
            return Err(headless());
        }
        let (loader, width, encoder) =
            (&mut Loader { weights, compute }, config.hidden_size, Encoder::whole(&checkpoint, compute)?);
        let pieces = loader.matrix(&config.tensor_name(weights, bert::WORD_EMBEDDINGS), [config.vocab_size, width])?;
        Ok(Self {
            mask: encoder.tokenizer.mask().ok_or_else(headless)?,
            transform: exact(loader, transform, width, width)?.then(Activation::Gelu),
            norm: LayerNorm::load(loader, norm, width, config.epsilon())?,
            vocabulary: Linear::new(pieces, loader.matrix(bias, [1, config.vocab_size])?, loader.packing()),
            encoder,
        })
    }

    /// The log-probability of every piece of the vocabulary, at each sequence's first mask.
    pub fn log_probabilities(&self, sequences: &[Pieces]) -> Result<Vec<Vec<f32>>> {
        self.encoder.compute().in_batches(sequences, length, |batch| {
            let masks = batch.iter().map(|pieces| pieces.ids.iter().position(|&id| id == self.mask).unwrap_or(0));
            let states = self.norm.forward(self.transform.forward(pick(self.encoder.last_states(batch), masks)));
            rows_of(log_softmax(self.vocabulary.forward(states).cast(FloatDType::F32), 1))
        })
    }
}
