//! Timing the encoder alone, to compare it with other runtimes.

use std::fmt::{self, Display};
use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;

use crate::engine::Models;
use crate::error::Result;
use crate::model::layers::read_floats;
use crate::model::{Depth, Encoder, HeadMix, ModelSource, Pieces};
use crate::parallel::{Pace, map_chunks};

#[derive(Debug, Serialize)]
pub struct EncoderReport {
    suite: &'static str,
    metric: &'static str,
    score: f64,
    model: String,
    revision: Option<String>,
    layers: usize,
    pieces: usize,
    operations: usize,
}

/// Loading and tokenising are not timed, nor is a first pass on a GPU, in which it compiles its kernels.
pub fn time_encoder(sentences: &[String], models: &Models, threads: usize) -> Result<EncoderReport> {
    // Whole layers, which is all that other runtimes offer.
    let layers = models.head.description.layers.iter().map(|depth| Depth::whole(depth.layers()));
    let encoder = Arc::new(Encoder::load(&models.encoder, &Vec::from_iter(layers), &models.compute)?);
    let mut pieces: Vec<Pieces> =
        sentences.iter().map(|text| encoder.tokenizer.encode(text.split_whitespace())).collect();
    if let Some(line) = pieces.iter().position(|pieces| pieces.ids.len() > encoder.window()) {
        return Err(crate::Error::input(format!("sentence {}", line + 1), "longer than the encoder's window"));
    }
    let lengths: Vec<usize> = pieces.iter().map(|pieces| pieces.ids.len()).collect();
    if models.compute.is_gpu() {
        encode_all(pieces.clone(), &encoder, threads)?;
    }
    let start = Instant::now();
    encode_all(std::mem::take(&mut pieces), &encoder, threads)?;
    let score = sentences.len() as f64 / start.elapsed().as_secs_f64();
    let (model, revision) = match &models.encoder.source {
        ModelSource::Hub { id, revision } => (id.clone(), revision.clone()),
        folder => (folder.to_string(), None),
    };
    Ok(EncoderReport {
        suite: "encoder",
        metric: "sentences_per_second",
        score,
        model,
        revision,
        layers: encoder.depth(),
        pieces: lengths.iter().sum(),
        operations: lengths.iter().map(|&length| encoder.operations(length)).sum(),
    })
}

fn encode_all(pieces: Vec<Pieces>, encoder: &Arc<Encoder>, threads: usize) -> Result<()> {
    let (encoder, pace) = (encoder.clone(), Pace { threads, chunk: encoder.compute().chunk_sentences() });
    let mix = HeadMix { channels: vec![vec![1.0; encoder.heads()]] };
    let encode = move |chunk: Vec<Pieces>| {
        let done = encoder.compute().in_batches(
            &chunk,
            |pieces| pieces.ids.len(),
            |batch| {
                let encoded = encoder.encode(batch, &mix);
                read_floats(encoded.vectors.clone().narrow(0, 0, 1))?;
                encoded.attention(batch)
            },
        );
        done.map(drop)
    };
    map_chunks(pieces.into_iter(), pace, encode).collect()
}

impl Display for EncoderReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} layers of {}: {:.0} sentences a second", self.layers, self.model, self.score)
    }
}
