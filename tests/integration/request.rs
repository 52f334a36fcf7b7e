//! The layer that the server and Python share.

use std::sync::mpsc::channel;

use serde_json::{Value, json};
use t2t::engine::Options;
use t2t::request::{Extractor, Outcome, ProbeOptions, options};

use crate::common::{EXAMPLE, extract, extract_with};

fn read(map: Value) -> t2t::Result<Options> {
    options(map.as_object().unwrap())
}

#[test]
fn options_by_name_are_the_flags() {
    let named = json!({
        "task": "ner", "labels": ["-a", "b c"], "min_score": 0.25, "top-k": "2", "nested": true, "explain": false,
        "style": null, "subjects": ["x, y", "--z"], "model": {"nli": "owner/name"}
    });
    let own = read(named).unwrap();
    assert_eq!((own.labels.as_deref(), own.min_score, own.top_k()), (Some("-a,b c"), Some(0.25), Some(2)));
    assert_eq!((own.nested, own.explain, own.style), (true, false, None));
    assert_eq!(own.subjects, ["x, y", "--z"]);
    assert_eq!(own.models.models[0].source.to_string(), "owner/name");
    for (map, message) in [
        (json!({"min_score": 2}), "give a number from 0 to 1"),
        (json!({"min_scor": 1}), "the options are task, mode"),
        (json!({"labels": ["a, b"]}), "comma"),
        (json!({"labels": "a", "schema": "general"}), "cannot be used with"),
        (json!({"explain": "yes"}), "true or false"),
        (json!({"help": true}), "not an option"),
    ] {
        let error = read(map).unwrap_err().to_string();
        assert!(error.contains(message) && !error.contains("Usage"), "{error}");
    }
    let both = json!({"clozes": "A [MASK].", "candidates": ["a"], "max_tokens": 2});
    assert!(ProbeOptions::from_map(both.as_object().unwrap()).is_err());
}

#[test]
fn each_document_has_one_outcome_whatever_its_neighbours() {
    let french = "Il pleut beaucoup dans la ville et les gens sont tristes.";
    let documents = [
        Ok(json!("")),
        Ok(json!({"id": "test", "text": EXAMPLE})),
        Ok(json!({"id": "test", "text": EXAMPLE})),
        Ok(json!({"id": 7, "body": "A dog barks."})),
        Err("it is bytes".to_owned()),
        Ok(json!(french)),
        Ok(json!(format!("Ada founded Norvane. Norvane bought Teltix. {french}\n\nx = f(3); y[2] = {{}}"))),
        Ok(json!({"text": null})),
    ];
    let extractor = Extractor::new(&Options::default()).unwrap();
    let all: Vec<Outcome> = extractor.extract(documents.into_iter()).map(Result::unwrap).collect();
    assert_eq!(Vec::from_iter(all.iter().map(|one| &one.id)), ["0", "test", "test", "7", "4", "5", "6", "7"]);
    let failed = Vec::from_iter((0..all.len()).filter(|&place| all[place].error.is_some()));
    assert_eq!(failed, [3, 4, 5]);
    assert_eq!([&all[1].triples, &all[2].triples], [&extract(EXAMPLE); 2]);
    assert_eq!((all[6].triples.len(), all[6].sentences, all[6].not_prose, all[6].foreign["French"]), (2, 4, 1, 1));
}

#[test]
fn a_document_is_answered_before_the_next_comes() {
    let record = json!({"id": "a", "text": "On Monday, Ada left before Bo arrived.", "date": "2024-05-08"});
    for (flags, named) in
        [("", json!({})), ("--task temporal --preset fast", json!({"task": "temporal", "preset": "fast"}))]
    {
        let expected = extract_with(&format!("--input-format jsonl {flags}"), &record.to_string()).triples();
        assert!(!expected.is_empty());
        let (feed, documents) = channel();
        let mut outcomes = Extractor::new(&read(named).unwrap()).unwrap().extract(documents.into_iter());
        for _ in 0..2 {
            feed.send(Ok(record.clone())).unwrap();
            assert_eq!(outcomes.next().unwrap().unwrap().triples, expected);
        }
    }
}

#[test]
fn dropping_the_stream_lets_go_of_an_endless_source() {
    let (alive, gone) = channel::<()>();
    let endless = std::iter::repeat_with(move || {
        let _ = &alive;
        Ok(json!("Ada founded Norvane."))
    });
    assert_eq!(Extractor::new(&Options::default()).unwrap().extract(endless).take(3).count(), 3);
    assert!(gone.recv().is_err());
}
