//! Each family of language models against `transformers`. `tests/fixtures/probe.py` writes the fixture.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use t2t::engine::ModelOptions;
use t2t::model::ModelSource;
use t2t::probe::{Prober, Question};

use crate::common::{run, t2t, write};

#[derive(Deserialize)]
struct Fixture {
    cloze: String,
    context: String,
    candidates: Vec<String>,
    models: Vec<Model>,
}

#[derive(Deserialize)]
struct Model {
    source: String,
    changes: Map<String, Value>,
    /// From the vocabulary, the same after the context, and from the candidates.
    answers: [Vec<(String, f32)>; 3],
}

/// A copy of a model with `changes` in its configuration and its weights in three shards.
fn sharded(source: &ModelSource, changes: &Map<String, Value>, folder: &Path) {
    let read = |file: &str| std::fs::read(source.require(file).unwrap()).unwrap();
    let mut config: Map<String, Value> = serde_json::from_slice(&read("config.json")).unwrap();
    config.extend(changes.clone());
    write(folder, "config.json", json!(config).to_string());
    write(folder, "tokenizer.json", read("tokenizer.json"));
    let (bytes, mut index) = (read("model.safetensors"), BTreeMap::new());
    let tensors = safetensors::SafeTensors::deserialize(&bytes).unwrap().tensors();
    for (number, shard) in tensors.chunks(tensors.len().div_ceil(3)).enumerate() {
        let file = format!("model-{number}.safetensors");
        write(folder, &file, safetensors::serialize(shard.to_vec(), None).unwrap());
        index.extend(shard.iter().map(|(name, _)| (name, file.clone())));
    }
    write(folder, "model.safetensors.index.json", json!({ "weight_map": index }).to_string());
}

#[test]
fn every_family_matches_transformers() {
    let fixture: Fixture = serde_json::from_str(include_str!("../fixtures/probe.json")).unwrap();
    let plain = Question { top_k: 3, ..Question::new(vec![fixture.cloze.parse().unwrap()]) };
    let all = [
        plain.clone(),
        Question { context: fixture.context, ..plain.clone() },
        Question { candidates: fixture.candidates, ..plain },
    ];
    for Model { mut source, changes, answers } in fixture.models {
        let folder = tempfile::tempdir().unwrap();
        if !changes.is_empty() {
            sharded(&source.parse().unwrap(), &changes, folder.path());
            source = folder.path().display().to_string();
        }
        let probers =
            Prober::all(&ModelOptions { models: vec![source.parse().unwrap()], ..ModelOptions::default() }).unwrap();
        for (question, wanted) in all.iter().zip(answers) {
            let found = question.ask(&probers[0], &[""]).unwrap().remove(0).answers;
            let agrees = found
                .iter()
                .zip(&wanted)
                .all(|(found, (text, score))| found.answer == *text && (found.log_probability - score).abs() < 1e-3);
            assert!(agrees && found.len() == wanted.len(), "{source}: {found:?} for {wanted:?}");
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn rotary_positions_match_on_a_gpu() {
    let fixture: Fixture = serde_json::from_str(include_str!("../fixtures/probe.json")).unwrap();
    let model = fixture.models.iter().find(|model| model.source.contains("SmolLM2")).unwrap();
    let mut command = t2t(&format!("probe --device gpu --batch-size 32 --model {}", model.source));
    let reply: Value = serde_json::from_str(&run(command.arg(&fixture.cloze), "").succeeded().out).unwrap();
    let (best, (text, score)) = (&reply["answers"][0], &model.answers[0][0]);
    assert!(
        best["answer"] == *text && (best["log_probability"].as_f64().unwrap() as f32 - score).abs() < 1e-3,
        "{best}"
    );
}
