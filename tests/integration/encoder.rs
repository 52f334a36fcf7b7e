//! The encoder against `transformers`. `tests/fixtures/encoder.py` writes the fixture.

use serde::Deserialize;
use t2t::model::layers::read_floats;
use t2t::model::{Checkpoint, Compute, Depth, Encoder, HeadMix, Pieces, Precision};

#[derive(Deserialize)]
struct Model {
    model: String,
    revision: String,
    sentences: Vec<Sentence>,
}

#[derive(Deserialize)]
struct Sentence {
    words: Vec<String>,
    ids: Vec<u32>,
    layers: Vec<Layer>,
}

/// One row for each piece.
#[derive(Deserialize)]
struct Layer {
    layer: usize,
    hidden: Vec<Vec<f32>>,
    attention: Vec<Vec<f32>>,
    first_head: Vec<Vec<f32>>,
}

/// Compares tokens, then each layer in turn, so that the first difference is the one reported.
fn compare(index: usize, precision: Precision, [hidden_tolerance, attention_tolerance]: [f32; 2]) {
    let models: Vec<Model> = serde_json::from_str(include_str!("../fixtures/encoder.json")).unwrap();
    let Model { model, revision, sentences } = &models[index];
    let checkpoint = Checkpoint::open(&format!("{model}@{revision}").parse().unwrap()).unwrap();
    for (place, layer) in sentences[0].layers.iter().map(|layer| layer.layer).enumerate() {
        let encoder = Encoder::load(&checkpoint, &[Depth::whole(layer)], &Compute::cpu(precision)).unwrap();
        let piece_by_piece = |sentence: &Sentence| {
            let ids = encoder.tokenizer.encode(sentence.words.iter().map(String::as_str)).ids;
            assert_eq!(ids, sentence.ids, "{model}: {:?}", sentence.words);
            Pieces { words: (0..ids.len()).map(|piece| piece..piece + 1).collect(), ids, second: None }
        };
        let pieces: Vec<Pieces> = sentences.iter().map(piece_by_piece).collect();
        let mut mix = HeadMix::last_layer(layer, checkpoint.heads());
        mix.channels.push(HeadMix::separate(encoder.heads()).channels.remove((layer - 1) * checkpoint.heads()));
        let batch = Vec::from_iter(&pieces);
        let encoded = encoder.encode(&batch, &mix);
        let (maps, vectors) = (encoded.attention(&batch).unwrap(), read_floats(encoded.vectors).unwrap());
        let mut rows = vectors.chunks(encoder.width());
        for (sentence, map) in sentences.iter().zip(maps) {
            let (expected, name) = (&sentence.layers[place], format!("{model}, layer {layer}, {:?}", sentence.words));
            for (wanted, found) in expected.hidden.iter().zip(&mut rows) {
                let is_close = wanted.iter().zip(found).all(|(one, other)| (one - other).abs() < hidden_tolerance);
                assert!(is_close, "{name}: {:?} for {wanted:?}", &found[..wanted.len()]);
            }
            for (channel, wanted) in [&expected.attention, &expected.first_head].into_iter().enumerate() {
                for (from, to) in (0..wanted.len()).flat_map(|from| (0..wanted.len()).map(move |to| (from, to))) {
                    let difference = map.paid(channel, from, to) - wanted[from][to];
                    assert!(difference.abs() < attention_tolerance, "{name}: {from} to {to} is off by {difference}");
                }
            }
        }
    }
}

#[test]
fn minilm_matches_transformers() {
    compare(0, Precision::F32, [2e-4, 1e-4]);
}

#[test]
fn bert_matches_transformers() {
    compare(1, Precision::F32, [2e-4, 1e-4]);
}

#[test]
fn int8_stays_close() {
    compare(0, Precision::Int8, [0.3, 0.1]);
}
