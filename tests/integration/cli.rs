//! The flags of `t2t extract` and `t2t bench`.

use crate::common::{EXAMPLE, extract_with, run, slots, t2t, write};

const FISHER: &str = "Born in Glasgow, Fisher is a graduate of the London Opera Centre.";

#[test]
fn a_triple_has_the_documented_shape() {
    let run = extract_with("--task oie", FISHER);
    let mut found: serde_json::Value = serde_json::from_str(run.out.lines().last().unwrap()).unwrap();
    assert!(found["score"].take().as_f64().unwrap() > 0.5);
    let wanted = serde_json::json!({
        "v": 1, "task": "oie", "doc": "stdin", "score": null, "group": 1,
        "sentence": {"index": 0, "start": 0, "end": 65, "text": FISHER},
        "subject": {"text": "Fisher", "start": 17, "end": 23},
        "relation": {"text": "is a graduate of", "spans": [[24, 40]]},
        "object": {"text": "the London Opera Centre", "start": 41, "end": 64},
    });
    assert_eq!(found, wanted);
}

#[test]
fn the_full_style_gives_one_triple_a_clause() {
    let triples = extract_with("--style full", "The shop sells maps and books in Leeds. The baby slept.").triples();
    let wanted = [["The shop", "sells", "maps and books in Leeds"], ["The baby", "slept", ""]];
    assert_eq!(Vec::from_iter(triples.iter().map(slots)), wanted);
}

#[test]
fn scores_decide_what_is_kept() {
    let all = extract_with("--min-score 0", EXAMPLE).triples();
    let sure = extract_with("--min-score 0.9", EXAMPLE).triples();
    assert!(!sure.is_empty() && sure.len() < all.len() && sure.iter().all(|triple| triple.score >= 0.9));
    let best = extract_with("--min-score 0 --top-k 1", EXAMPLE).triples();
    let sentences = all.chunk_by(|one, other| one.sentence == other.sentence);
    let highest = sentences.map(|triples| triples.iter().map(|triple| triple.score).fold(0.0, f32::max));
    assert!(best.iter().map(|triple| triple.score).eq(highest));
}

#[test]
fn the_beam_and_attention_decide_the_output() {
    let usual = extract_with("--min-score 0", EXAMPLE).triples();
    assert!(extract_with("--min-score 0 --beam 1", EXAMPLE).triples().len() < usual.len());
    for part in ["attention", "rivals", "ranker"] {
        assert!(extract_with(&format!("--min-score 0 --without {part}"), EXAMPLE).triples() != usual, "{part}");
    }
}

#[test]
fn explain_shows_the_path() {
    let explanation = extract_with("--explain", FISHER).triples().pop().unwrap().explain.unwrap();
    let steps = explanation.path.iter().map(|step| (step.step.as_str(), step.to.as_str()));
    assert_eq!(Vec::from_iter(steps), [("subject", "graduate"), ("copula", "graduate"), ("noun-phrase", "Centre")]);
    assert!(extract_with("--explain --format table", FISHER).out.contains("path score"));
}

#[test]
fn every_preset_reads_a_plain_sentence() {
    for preset in ["fast", "balanced", "accurate", "deepex"] {
        let triples = extract_with(&format!("--preset {preset}"), "Helen Marsh founded the club.").triples();
        assert!(triples.iter().any(|triple| slots(triple) == ["Helen Marsh", "founded", "the club"]), "{preset}");
    }
}

#[test]
fn each_line_is_a_document() {
    let triples = extract_with("--input-format lines", "Marie Curie moved to Paris\n\nShe studied physics\n").triples();
    let places = triples.iter().map(|triple| (&*triple.doc, triple.subject.start, triple.subject.entity.is_some()));
    assert_eq!(Vec::from_iter(places), [("stdin:1", Some(0), false), ("stdin:3", Some(0), false)]);
}

#[test]
fn the_summary_counts_what_was_done_and_skipped() {
    let lines = [FISHER, "| 1 | 2 | 3 | 4 |", "\0", "Teltix may buy Norvane."].join("\n");
    let run = run(&mut t2t("extract --input-format lines --format ollie"), &lines);
    let summary = "3 documents, 3 sentences, 2 triples; skipped 1 sentence as tables, code, lists or references; \
                   left out 1 triple that the text does not assert; 1 error, named above\n";
    assert_eq!(run.failed(1, &["stdin:3", summary]).out.lines().count(), 2);
    assert_eq!(extract_with("--quiet", FISHER).err, "");
}

#[test]
fn completions_and_the_manual_know_the_flags() {
    for choice in ["bash", "zsh", "fish", "powershell", "elvish", "man"] {
        let text = run(t2t("completions").arg(choice), "").succeeded().out;
        assert!(["extract", "resume", "predictions"].iter().all(|word| text.contains(word)), "{choice}");
    }
    run(&mut t2t("completions csh"), "").failed(2, &["bash", "man"]);
}

#[test]
fn bench_scores_a_run_and_its_saved_predictions_alike() {
    let folder = tempfile::tempdir().unwrap();
    let gold = "Helen Marsh founded the club .\tfounded\tHelen Marsh\tthe club\nList of figures\tis\tList\tfigures\n";
    write(folder.path(), "dev.tsv", gold);
    for flags in ["--save saved.jsonl --plot plot.svg", "--predictions saved.jsonl"] {
        let run = run(t2t(&format!("bench carb --data dev.tsv --json {flags}")).current_dir(&folder), "").succeeded();
        let report: serde_json::Value = serde_json::from_str(&run.out).unwrap();
        assert_eq!([&report["precision"], &report["recall"]], [100.0, 50.0], "{flags}");
    }
    assert!(std::fs::read_to_string(folder.path().join("plot.svg")).unwrap().contains("<svg"));
}
