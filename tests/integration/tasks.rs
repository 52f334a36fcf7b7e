//! The schema tasks and `t2t verify`, on real models.

use serde_json::{Value, json};
use t2t::triple::{Modality, Triple};

use crate::common::{extract_with, run, slots, t2t, write};

const DEALS: &str = "--task relation --input-format lines --labels works_for,acquired,based_in";

fn facts(triples: &[Triple]) -> Vec<[&str; 3]> {
    triples.iter().map(slots).collect()
}

/// A JSON line whose mentions are the first occurrences of `names`.
fn with_pairs(text: &str, names: &[&str], pairs: Value) -> String {
    let mention = |name: &&str| {
        let start = text[..text.find(name).unwrap()].chars().count();
        json!({"start": start, "end": start + name.chars().count()})
    };
    json!({"id": "a", "text": text, "mentions": Vec::from_iter(names.iter().map(mention)), "pairs": pairs}).to_string()
}

#[test]
fn relations_have_their_direction_and_marks() {
    let text = "Teltix was bought by Norvane.\nNorvane never acquired Teltix.\nAnalysts say that Norvane acquired Teltix.\n\
                If Norvane buys Teltix, prices will rise.\nNorvane plans to acquire Teltix.";
    let triples = extract_with(DEALS, text).triples();
    assert_eq!(facts(&triples), [["Norvane", "acquired", "Teltix"]; 4]);
    let marks = Vec::from_iter(triples.iter().map(|triple| (triple.negated, triple.modality)));
    assert_eq!(
        marks,
        [(false, None), (true, None), (false, Some(Modality::Reported)), (false, Some(Modality::Conditional))]
    );
    let typed = extract_with("--task relation", "Teltix was bought by Norvane.").triples();
    assert_eq!(facts(&typed), [["Norvane", "acquired", "Teltix"]]);
    let fast = extract_with(&format!("{DEALS} --preset fast"), "Teltix was bought by Norvane.").triples();
    assert_eq!(facts(&fast), [["Norvane", "acquired", "Teltix"]]);
}

#[test]
fn names_that_merely_co_occur_have_no_relation() {
    let triples = extract_with(DEALS, include_str!("../cases/co-occurrence.txt")).triples();
    // Buying a kettle is acquiring one.
    let false_ones = Vec::from_iter(facts(&triples).into_iter().filter(|fact| fact[2] != "kettle"));
    assert!(false_ones.len() <= 3, "{false_ones:?}");
}

#[test]
fn every_mode_chooses_the_right_label_whatever_their_order() {
    let line =
        with_pairs("🚀 In 2019 Norvane acquired Teltix for a large sum.", &["Norvane", "Teltix"], json!([[0, 1]]));
    for mode in ["auto", "attention", "embed", "prompt", "nli", "qa", "generate --model google/flan-t5-small"] {
        let with_labels = |labels: &str| {
            extract_with(
                &format!(
                    "--task relation --input-format jsonl --min-score 0 --top-k 3 --explain --mode {mode} --labels {labels}"
                ),
                &line,
            )
        };
        let run = with_labels("acquired,place_of_birth,org:founded_by");
        assert_eq!(facts(&run.triples())[0], ["Norvane", "acquired", "Teltix"], "{mode}");
        assert!(run.triples()[0].explain.as_ref().is_some_and(|explanation| explanation.asked.is_some()), "{mode}");
        assert_eq!(with_labels("org:founded_by,place_of_birth,acquired").out, run.out, "{mode}");
    }
}

#[test]
fn a_schema_constrains_types_and_adds_inverses() {
    let folder = tempfile::tempdir().unwrap();
    let schema = "[entities.person]\n[entities.company]\n\
                  [relations.works_for]\nsubject = ['person']\nobject = ['company']\ninverse = 'employs'\n\
                  [relations.employs]\nsubject = ['company']\nobject = ['person']\n\
                  [relations.married_to]\nsubject = ['person']\nobject = ['person']\nsymmetric = true\n";
    let text = "Helen Marsh works for Siemens. Anna Berg is married to Peter Jones.";
    let run =
        run(t2t("extract --task relation --schema").arg(write(folder.path(), "firms.toml", schema)), text).succeeded();
    let triples = run.triples();
    assert_eq!(facts(&triples)[..2], [["Helen Marsh", "works_for", "Siemens"], ["Siemens", "employs", "Helen Marsh"]]);
    assert_eq!(
        [&triples[0].subject.kind, &triples[0].object.kind].map(Option::as_deref),
        [Some("person"), Some("company")]
    );
    assert_eq!(Vec::from_iter(triples[2..].iter().map(|triple| triple.relation.text.as_str())), ["married_to"]);
}

#[test]
fn a_given_pair_may_span_sentences_of_a_long_document() {
    let filler = "The weather was mild and the harbour was quiet. ".repeat(80);
    let text = format!("{filler}Norvane made its bid in May. It then acquired Teltix. {filler}");
    let line = with_pairs(&text, &["Norvane", "Teltix"], json!([[0, 1], [1, 0]]));
    let triples = extract_with("--task relation --input-format jsonl --labels acquired", &line).triples();
    assert_eq!(facts(&triples), [["Norvane", "acquired", "Teltix"]]);
    assert_eq!(triples[0].sentence.text, "Norvane made its bid in May. It then acquired Teltix.");
}

#[test]
fn a_span_outside_its_text_is_named_and_the_rest_is_done() {
    let bad = json!({"text": "Too short.", "mentions": [{"start": 4, "end": 40}]});
    let lines = format!("{bad}\n{}", with_pairs("Oslo is cold.", &["Oslo"], json!(null)));
    let run =
        run(&mut t2t("extract --task ner --preset fast --labels city --min-score 0 --input-format jsonl"), &lines);
    assert_eq!(facts(&run.failed(1, &["stdin:1", "mention 0, from 4 to 40"]).triples()), [["Oslo", "is a", "city"]]);
}

#[test]
fn ner_finds_names_and_terms_and_abstains_from_the_rest() {
    let text = "Aspirin, made by Bayer in Berlin, relieves arthritis, said Helen Marsh. She prescribes drugs.";
    let triples = extract_with("--task ner --labels drug,disease,company", text).triples();
    assert_eq!(
        facts(&triples),
        [["Aspirin", "is a", "drug"], ["Bayer", "is a", "company"], ["arthritis", "is a", "disease"]]
    );

    let names = |flags: &str| {
        let triples = extract_with(
            &format!("--task ner --labels university,city {flags}"),
            "She studied at the University of Toronto.",
        )
        .triples();
        Vec::from_iter(triples.into_iter().map(|triple| triple.subject.text))
    };
    assert_eq!(names(""), ["University of Toronto"]);
    assert_eq!(names("--nested"), ["University of Toronto", "Toronto"]);
}

#[test]
fn a_type_brings_its_parents() {
    let line =
        with_pairs("Marie Curie won two Nobel Prizes for her research in physics.", &["Marie Curie"], json!(null));
    let triples = extract_with("--task typing --schema ufet --input-format jsonl", &line).triples();
    let score = |label: &str| triples.iter().find(|triple| triple.object.text == label).map(|triple| triple.score);
    assert!(
        score("scientist").is_some() && score("person") >= score("scientist") && score("city").is_none(),
        "{:?}",
        facts(&triples)
    );
}

#[test]
fn margin_and_distance_abstain() {
    let line = with_pairs("Oslo is cold.", &["Oslo"], json!(null));
    let count = |flags: &str| {
        extract_with(
            &format!("--task ner --mode embed --labels city,town --min-score 0 --input-format jsonl {flags}"),
            &line,
        )
        .triples()
        .len()
    };
    assert_eq!(["", "--min-margin 0.9", "--max-distance 0.1"].map(count), [1, 0, 0]);
}

#[test]
fn verify_tells_support_from_contradiction_and_silence() {
    let triples = json!([
        ["Norvane", "acquired", "Teltix"],
        ["Teltix", "acquired", "Norvane"],
        {"subject": "Norvane", "relation": "based_in", "object": "Lima"},
        ["Norvane", "foundedBy", "Mara_Quill"],
        ["Paris", "capital of", "France"],
    ]);
    let line =
        json!({"text": "Ëa, it rained. Norvane bought Teltix in 2019. Norvane is based in Oslo.", "triples": triples});
    let run = run(&mut t2t("verify"), &format!("{{\n{line}")).failed(1, &["stdin:1"]);
    let found = Vec::from_iter(run.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    let verdicts = Vec::from_iter(found.iter().map(|line| line["verdict"].as_str().unwrap()));
    assert_eq!(verdicts, ["supported", "contradicted", "contradicted", "silent", "silent"]);
    assert_eq!(
        found[0]["evidence"],
        json!({"index": 1, "start": 15, "end": 45, "text": "Norvane bought Teltix in 2019."})
    );
}
