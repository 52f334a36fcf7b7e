//! Pretrained models with their own task heads.

use burn::tensor::Tensor;
use burn::tensor::activation::{gelu, relu, tanh};

use super::card::Card;
use super::layers::{Linear, Memory, read_floats};
use super::{Checkpoint, Compute, Decoder, Encoder, Loader, ModelSource, Pieces, Tokenizer};
use super::{bart, bert, deberta};
use crate::error::{Error, Result};

fn length(pieces: &Pieces) -> usize {
    pieces.ids.len()
}

fn rows_of(values: Tensor<2>) -> Result<Vec<Vec<f32>>> {
    let width = values.dims()[1];
    Ok(read_floats(values)?.chunks(width).map(<[f32]>::to_vec).collect())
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
    Bart(Decoder),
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
            (Body::Bart(Decoder::of(&card, compute)?), card.parse::<bart::Config>()?.d_model)
        } else {
            let checkpoint = Checkpoint::of(&card)?;
            (Body::Encoder(Encoder::whole(&checkpoint, compute)?), checkpoint.width())
        };
        let (pool, output) = (
            Linear::exact(loader, pool, [width, width], true)?,
            Linear::exact(loader, output, [labels.len(), width], true)?,
        );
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
                Body::Encoder(encoder) => {
                    let layout = self.compute.layout(batch.iter().map(|pieces| pieces.ids.len()).collect());
                    let firsts = Vec::from_iter(layout.sequences()[..batch.len()].iter().map(|rows| rows.start));
                    encoder.last_rows(batch, &layout, Some(&firsts))
                }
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
        let output = Linear::exact(
            &mut Loader { weights: &checkpoint.weights, compute },
            "qa_outputs",
            [2, checkpoint.width()],
            true,
        )?;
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
