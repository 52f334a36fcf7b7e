//! Each architecture and its head against `transformers`. `tests/fixtures/heads.py` writes the fixture.

use serde::Deserialize;
use t2t::model::heads::{Classifier, SpanReader};
use t2t::model::{Compute, Continuations, Decoder, MaskFiller, Masked, ModelSource, Pieces, Precision, Tokenizer};

#[derive(Deserialize)]
struct Fixture {
    texts: Vec<String>,
    hypothesis: String,
    question: String,
    outputs: Vec<String>,
    models: Vec<Model>,
}

#[derive(Deserialize)]
struct Model {
    kind: String,
    source: String,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    ids: Vec<u32>,
    values: Vec<f32>,
}

/// The inputs, and the values for each, with the texts as one batch.
fn run(fixture: &Fixture, kind: &str, source: &ModelSource, compute: &Compute) -> (Vec<Pieces>, Vec<Vec<f32>>) {
    let pair = |tokenizer: &Tokenizer, first: &str, second: &str| {
        tokenizer.marked(&tokenizer.text(first), Some(&tokenizer.text(second)))
    };
    let each = |input: &dyn Fn(&String) -> Pieces| Vec::from_iter(fixture.texts.iter().map(input));
    match kind {
        "classifier" => {
            let model = Classifier::load(source, compute).unwrap();
            let inputs = each(&|text| pair(model.tokenizer().0, text, &fixture.hypothesis));
            (inputs.clone(), model.logits(&inputs).unwrap())
        }
        "reader" => {
            let model = SpanReader::load(source, compute).unwrap();
            let inputs = each(&|text| pair(&model.encoder.tokenizer, &fixture.question, text));
            (inputs.clone(), model.logits(&inputs).unwrap().iter().map(|logits| logits.concat()).collect())
        }
        "filler" => {
            let model = MaskFiller::load(source, compute).unwrap();
            let inputs = each(&|text| pair(model.tokenizer(), text, &fixture.hypothesis));
            let mut masked =
                Vec::from_iter(inputs.iter().map(|input| Masked { pieces: input.clone(), asked: vec![1] }));
            masked.iter_mut().for_each(|masked| masked.pieces.ids[1] = model.mask);
            let scores = model
                .read(&masked, |number, _, all| Vec::from_iter(inputs[number].ids.iter().map(|&id| all[id as usize])));
            (inputs, scores.unwrap().concat())
        }
        _ => {
            let model = Decoder::load(source, compute).unwrap();
            let marked = |text: &String| model.tokenizer.marked(&model.tokenizer.text(text), None);
            let (inputs, outputs) =
                (each(&marked), Vec::from_iter(fixture.outputs.iter().map(|output| marked(output).ids)));
            let scores = model.score(&Vec::from_iter(inputs.iter().map(|input| Continuations {
                input: input.clone(),
                given: vec![model.start()],
                outputs: outputs.clone(),
            })));
            (inputs, scores.unwrap().iter().map(|scores| scores.concat()).collect())
        }
    }
}

fn compare(wanted: impl Fn(&str) -> bool, compute: &Compute, tolerance: f32) {
    let fixture: Fixture = serde_json::from_str(include_str!("../fixtures/heads.json")).unwrap();
    let models = Vec::from_iter(fixture.models.iter().filter(|model| wanted(&model.source)));
    assert!(!models.is_empty());
    for Model { kind, source, cases } in models {
        let (inputs, values) = run(&fixture, kind, &source.parse().unwrap(), compute);
        for ((case, input), found) in cases.iter().zip(inputs).zip(values) {
            assert_eq!(input.ids, case.ids, "{source}");
            let is_close = case.values.iter().zip(&found).all(|(wanted, found)| (wanted - found).abs() < tolerance);
            assert!(is_close && found.len() >= case.values.len(), "{source}: {found:.3?} for {:?}", case.values);
        }
    }
}

#[test]
fn every_architecture_matches_transformers() {
    compare(|_| true, &Compute::cpu(Precision::F32), 2e-3);
}

#[test]
fn the_default_nli_model_stays_close_in_int8() {
    compare(|source| source.contains("deberta"), &Compute::cpu(Precision::Int8), 1.2);
}
