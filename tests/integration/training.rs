//! Distilling a small head and its ranker from the built-in one, as the shipped weights were.

use crate::cases::cases;
use crate::common::{run, slots, t2t, write};

#[test]
fn a_trained_head_learns_its_treebank_and_refuses_another_encoder() {
    let folder = tempfile::tempdir().unwrap();
    let in_folder = |arguments: &str, input: &str| run(t2t(arguments).current_dir(&folder), input);
    let prose = Vec::from_iter(cases().into_iter().map(|case| case.text)).join("\n\n");
    write(folder.path(), "silver.conllu", in_folder("train annotate", &prose).succeeded().out);

    let recipe = "--layers 1 --width 64 --depth 1 --epochs 80 --dropout 0 --variants 0 --rate 0.01";
    in_folder(&format!("train syntax --data silver.conllu -o head {recipe}"), "").succeeded();
    let report = in_folder("bench syntax --data silver.conllu --model syntax=head --json", "").succeeded().out;
    assert!(serde_json::from_str::<serde_json::Value>(&report).unwrap()["score"].as_f64().unwrap() > 90.0, "{report}");

    in_folder("train ranker --data silver.conllu --model syntax=head -o head --epochs 30", "").succeeded();
    let triples = in_folder("extract --model syntax=head", "Lima is the capital of Peru.").succeeded().triples();
    assert_eq!(Vec::from_iter(triples.iter().map(slots)), [["Lima", "is the capital of", "Peru"]]);

    let other = "google-bert/bert-base-cased@cd5ef92a9fb2f889e972770a36d4ed042daf221e";
    in_folder(&format!("extract --model syntax=head --model syntax={other}"), "").failed(2, &["was trained on"]);
}
