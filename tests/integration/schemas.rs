//! Schemas: their errors, their wording, drafting and tuning, and the benchmarks that have one built in.

use serde_json::{Value, json};
use t2t::schema::{BUILT_IN, Entry, Label, LabelKind, SchemaFile, Slots};

use crate::common::{run, t2t, write};

#[test]
fn bare_labels_are_put_into_words() {
    let cases = [
        ("works for", "A works for B."),
        ("acquired", "A acquired B."),
        ("based in", "A is based in B."),
        ("died in", "A died in B."),
        ("Live_In", "A live in B."),
        ("member of", "A is member of B."),
        ("place of birth", "The place of birth of A is B."),
        ("per:siblings", "The siblings of A is B."),
        ("org:founded_by", "A is founded by B."),
        ("/film/runningTime", "The running time of A is B."),
        ("isPartOf", "A is part of B."),
    ];
    for (name, wanted) in cases {
        let slots = Slots { subject: "A", object: "B", ..Slots::default() };
        assert_eq!(slots.fill(&Label::relation(0, name, &Entry::default()).templates[0]), wanted);
    }
    assert_eq!(Slots { subject: "{object}", object: "B", ..Slots::default() }.fill("{subject} {object}"), "{object} B");
}

#[test]
fn every_built_in_schema_is_valid() {
    for (name, _) in BUILT_IN {
        let file = SchemaFile::open(name, LabelKind::Entity).unwrap();
        assert!(file.entities.len() + file.relations.len() + file.roles.len() >= 8, "{name}");
    }
}

#[test]
fn errors_point_at_the_line_and_come_before_any_model() {
    let folder = tempfile::tempdir().unwrap();
    let offline = |flags: &str| {
        let mut command = t2t(&format!("extract {flags}"));
        run(
            command
                .current_dir(&folder)
                .env("HF_HOME", folder.path())
                .env_remove("HF_HUB_CACHE")
                .env("HF_HUB_OFFLINE", "1"),
            "",
        )
    };
    let cases = [
        ("[relations.a]\n\ndescripton = 'x'", "s.toml:3: unknown field `descripton`"),
        ("[relations.a]\naliases = []\nsubject = ['firm']", "s.toml:3: `firm` is not an entity type"),
        ("[relations.a]\ntemplates = ['{subject} ate {objet}.']", "s.toml:2: \"{subject} ate {objet}.\" must have"),
        ("[relations.a]\n[entities.b]\nparent = 'b'", "s.toml:3: the parents of `b` go round"),
        ("[relations.a]\nthreshold = 50", "s.toml:2: give a threshold"),
        ("[entities.a]", "has no relations"),
    ];
    for (schema, message) in cases {
        write(folder.path(), "s.toml", schema);
        offline("--task relation --schema s.toml").failed(2, &[message]);
    }
    offline("--task ner --mode attention").failed(2, &["its modes are auto, embed"]);
    offline("--labels a,b").failed(2, &["--labels is not for the task oie"]);
}

#[test]
fn a_drafted_schema_can_be_tuned_and_used() {
    let folder = tempfile::tempdir().unwrap();
    let in_folder = |arguments: &str, input: &str| run(t2t(arguments).current_dir(&folder), input).succeeded();
    let corpus = "Norvane acquired Teltix. Orbix acquired Belcor. Helen Marsh lives in Oslo. The cat ate the fish.";
    write(folder.path(), "draft.toml", in_folder("schema draft", corpus).out);
    let examples = [
        json!({"text": "Siemens acquired Nokia.", "triples": [["Siemens", "acquired", "Nokia"]]}),
        json!({"text": "Siemens bought Volvo.", "triples": []}),
    ];
    write(folder.path(), "examples.jsonl", format!("{}\n{}", examples[0], examples[1]));
    write(
        folder.path(),
        "tuned.toml",
        in_folder("schema tune examples.jsonl --schema draft.toml --preset fast", "").out,
    );
    let tuned = SchemaFile::open(folder.path().join("tuned.toml").to_str().unwrap(), LabelKind::Relation).unwrap();
    assert_eq!(Vec::from_iter(tuned.relations.keys()), ["acquired", "lives_in"]);
    let count = |schema: &str| {
        let text = "Siemens acquired Nokia. Siemens bought Volvo.";
        in_folder(&format!("extract --task relation --preset fast --schema {schema}"), text).triples().len()
    };
    assert_eq!(["draft.toml", "tuned.toml"].map(count), [2, 1]);
}

#[test]
fn each_benchmark_reads_its_published_form() {
    let folder = tempfile::tempdir().unwrap();
    let words = |text: &'static str| Vec::from_iter(text.split(' '));
    let tacred = |text, relation| {
        json!({"token": words(text), "relation": relation, "subj_start": 0, "subj_end": 1, "subj_type": "PERSON",
               "obj_start": 5, "obj_end": 5, "obj_type": "CITY"})
    };
    let files = [
        ("tacred", json!([tacred("Helen Marsh was born in Oslo .", "per:city_of_birth"), tacred("Helen Marsh has never seen Oslo .", "no_relation")]).to_string()),
        ("fewrel", json!({"P26": [{"tokens": words("Anna married Peter ."), "h": ["anna", "Q1", [[0]]], "t": ["peter", "Q2", [[2]]]}]}).to_string()),
        ("semeval", "1\t\"The <e1>flood</e1> was caused by the <e2>storm</e2>.\"\r\nCause-Effect(e2,e1)\r\nComment:\r\n\r\n".to_owned()),
        ("conll04", json!([{"tokens": words("Helen Marsh works for Siemens ."), "relations": [{"type": "Work_For", "head": 0, "tail": 1}],
                            "entities": [{"type": "Peop", "start": 0, "end": 2}, {"type": "Org", "start": 4, "end": 5}]}]).to_string()),
        ("crossner", "She\tO\nvisited\tO\nNew\tB-country\nZealand\tI-country\n.\tO\n".to_owned()),
        ("ufet", json!({"left_context_token": [], "mention_span": "Oslo", "right_context_token": words("is a city ."), "y_str": ["location", "city"]}).to_string()),
    ];
    let music = folder.path().join("music");
    std::fs::create_dir(&music).unwrap();
    write(&music, "types.txt", "city\nbanana\n");
    for (suite, content) in files {
        let run = run(t2t(&format!("bench {suite} --json --data")).arg(write(&music, "dev", content)), "").succeeded();
        let score = serde_json::from_str::<Value>(&run.out).unwrap()["score"].as_f64().unwrap();
        assert!(score >= if suite == "ufet" { 30.0 } else { 100.0 }, "{suite}: {score}");
    }
}

#[test]
fn models_are_listed_and_downloaded() {
    assert!(run(&mut t2t("models download fast"), "").succeeded().out.contains("all-MiniLM-L6-v2"));
    let list = run(&mut t2t("models"), "").succeeded().out;
    assert!(list.lines().any(|line| line.contains("all-MiniLM-L6-v2") && line.ends_with("87 MiB  yes")), "{list}");
    run(&mut t2t("models download nonsense"), "").failed(2, &["nonsense"]);
}

#[test]
fn a_list_of_labels_may_have_any_line_ends() {
    let folder = tempfile::tempdir().unwrap();
    let path = write(folder.path(), "labels.txt", "\u{feff}drug\rdisease\r\n\ncompany ");
    let file = SchemaFile::open(path.to_str().unwrap(), LabelKind::Entity).unwrap();
    assert_eq!(Vec::from_iter(file.entities.keys()), ["company", "disease", "drug"]);
}
