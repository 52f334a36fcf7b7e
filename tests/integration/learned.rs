//! Training a model of one's own, and running it.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use t2t::triple::Triple;

use crate::common::{Run, extract_with, run, slots, t2t, write};

const PEOPLE: [&str; 7] = ["Nora Vik", "Tom Ashby", "Inés Roca", "Omar Haddad", "Lena Brandt", "Paul Ng", "Ada Moss"];
const FIRMS: [&str; 11] = [
    "Brightline",
    "Kestrel Foods",
    "Norvex",
    "Halden Marine",
    "Quillon",
    "Siemens",
    "Oakfield",
    "Nokia",
    "Redwater Mills",
    "Stonebridge",
    "Fiat",
];
/// A clause, and what it says of its person and firm.
const CLAUSES: [(&str, Option<&str>); 6] = [
    ("founded", Some("founder")),
    ("set up", Some("founder")),
    ("works for", Some("staff")),
    ("is employed by", Some("staff")),
    ("read about", None),
    ("walked past", None),
];
const QUICKLY: &str = "--depth 1 --epochs 12 --threads 1";
const UNSEEN: &str = "Zoë Hart founded Tidewater. Karl Lund works for Fenwick Steel. Mia Stone walked past Orbix.";

/// They serve every task.
fn records() -> Vec<Value> {
    let record = |number: usize| {
        let (person, firm, (verb, label)) = (PEOPLE[number % 7], FIRMS[number % 11], CLAUSES[number % 6]);
        let (first, second) = (person.chars().count() + 1, person.chars().count() + verb.len() + 2);
        let mentions = [(0, first - 1, "person"), (second, second + firm.len(), "firm")];
        json!({
            "text": format!("{person} {verb} {firm}."),
            "mentions": mentions.map(|(start, end, kind)| json!({"start": start, "end": end, "type": kind})),
            "relations": Vec::from_iter(label.map(|label| json!({"subject": 0, "object": 1, "type": label}))),
        })
    };
    (0..120).map(record).collect()
}

fn save(folder: &Path, records: &[Value]) -> PathBuf {
    write(folder, "train.jsonl", String::from_iter(records.iter().map(|record| format!("{record}\n"))))
}

fn train(folder: &Path, flags: &str, records: &[Value]) -> Run {
    let (data, model) = (save(folder, records), folder.join("model"));
    run(t2t(&format!("train {flags}")).arg(data).arg("-o").arg(model), "")
}

fn extract(folder: &Path, flags: &str, text: &str) -> Vec<Triple> {
    extract_with(&format!("{flags} --model {}", folder.join("model").display()), text).triples()
}

fn facts(triples: &[Triple]) -> Vec<[&str; 3]> {
    triples.iter().map(slots).collect()
}

#[test]
fn relations_are_learnt_with_their_mentions() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    train(folder, &format!("--task relation {QUICKLY}"), &records()).succeeded();
    let triples = extract(folder, "--task relation", UNSEEN);
    assert_eq!(facts(&triples), [["Zoë Hart", "founder", "Tidewater"], ["Karl Lund", "staff", "Fenwick Steel"]]);
    assert_eq!((triples[1].subject.start, triples[1].object.kind.as_deref()), (Some(28), Some("firm")));

    let alone = extract(folder, "--task relation --batch-size 1", "Karl Lund works for Fenwick Steel.");
    assert_eq!(alone[0].score, triples[1].score);
    assert_eq!(facts(&extract(folder, "--task relation --labels staff", UNSEEN)), facts(&triples[1..]));
    let denied = extract(folder, "--task relation --min-score 0 --top-k 1", "Karl Lund never founded Norvex.");
    assert!(!denied.is_empty() && denied.iter().all(|triple| triple.negated), "{denied:?}");

    let misused = |flags: &str| run(t2t(&format!("extract {flags} --model")).arg(folder.join("model")), UNSEEN);
    misused("").failed(2, &["--task relation"]);
    misused("--task relation --labels owner").failed(2, &["`owner`"]);
    misused("--task relation --mode nli").failed(2, &["--mode"]);
    let mut weights = std::fs::read(folder.join("model/task.safetensors")).unwrap();
    *weights.last_mut().unwrap() ^= 1;
    write(folder, "model/task.safetensors", weights);
    misused("--task relation").failed(2, &["damaged"]);
}

#[test]
fn a_model_of_given_pairs_does_not_label_every_pair_of_raw_text() {
    let (folder, mut records) = (tempfile::tempdir().unwrap(), records());
    records.retain(|record| record["relations"] != json!([]));
    for (record, town) in records.iter_mut().zip(["Oslo", "Leeds", "Lyon"].iter().cycle()) {
        record["pairs"] = json!([[0, 1]]);
        record["text"] = record["text"].as_str().unwrap().replace('.', &format!(" in {town}.")).into();
    }
    train(folder.path(), &format!("--task relation {QUICKLY}"), &records).succeeded();
    let triples = extract(folder.path(), "--task relation", "Zoë Hart founded Tidewater in Bergen.");
    assert_eq!(facts(&triples), [["Zoë Hart", "founder", "Tidewater"]]);
}

#[test]
fn entities_are_learnt_by_tuned_layers_from_probable_labels() {
    let (folder, mut records) = (tempfile::tempdir().unwrap(), records());
    for record in &mut records {
        record["partial"] = true.into();
        record["mentions"][0]["probabilities"] = json!({"person": 0.8, "firm": 0.15});
    }
    train(folder.path(), &format!("--task ner --fine-tune 1 {QUICKLY}"), &records).succeeded();
    let triples = extract(folder.path(), "--task ner", "Zoë Hart founded Oakfield.");
    assert_eq!(facts(&triples), [["Zoë Hart", "is a", "person"], ["Oakfield", "is a", "firm"]]);
    assert!(triples[0].score < 0.95, "{triples:?}");
}

#[test]
fn a_mention_may_have_several_types() {
    let (folder, mut records) = (tempfile::tempdir().unwrap(), records());
    for record in records.iter_mut().filter(|record| record["relations"][0]["type"] == "founder") {
        record["mentions"][0]["types"] = json!(["founder"]);
    }
    train(folder.path(), &format!("--task typing --mask-mentions --focal {QUICKLY}"), &records).succeeded();
    let triples = extract(folder.path(), "--task typing", UNSEEN);
    let mut types =
        Vec::from_iter(facts(&triples).into_iter().filter(|fact| fact[2] != "firm").map(|it| [it[0], it[2]]));
    types.sort_unstable();
    assert_eq!(
        types,
        [["Karl Lund", "person"], ["Mia Stone", "person"], ["Zoë Hart", "founder"], ["Zoë Hart", "person"]]
    );
}

#[test]
fn events_are_learnt_with_triggers_and_roles() {
    let (folder, mut records) = (tempfile::tempdir().unwrap(), records());
    for record in records.iter_mut().filter(|record| record["relations"][0]["type"] == "founder") {
        let [start, end] =
            [record["mentions"][0]["end"].as_u64().unwrap() + 1, record["mentions"][1]["start"].as_u64().unwrap() - 1];
        record["mentions"].as_array_mut().unwrap().push(json!({"start": start, "end": end}));
        let arguments = json!([{"mention": 0, "role": "agent"}, {"mention": 1, "role": "company"}]);
        record["events"] = json!([{"trigger": 2, "type": "Start", "arguments": arguments}]);
    }
    train(folder.path(), &format!("--task event {QUICKLY}"), &records).succeeded();
    let triples = extract(folder.path(), "--task event", "Zoë Hart founded Tidewater.");
    let wanted = [["founded", "is a", "Start"], ["founded", "agent", "Zoë Hart"], ["founded", "company", "Tidewater"]];
    assert_eq!(facts(&triples), wanted);
    assert!(triples.iter().all(|triple| triple.group == Some(0)));
    let two = extract(folder.path(), "--task event", "Zoë Hart founded Tidewater. Karl Lund set up Nokia.");
    assert_eq!((two.len(), facts(&two[..3])), (6, wanted.to_vec()));
    assert_eq!(extract(folder.path(), "--task event", "Mia Stone walked past Orbix."), []);
}

#[test]
fn wrong_labels_are_listed_first() {
    let (folder, mut records) = (tempfile::tempdir().unwrap(), records());
    records[12]["relations"][0]["type"] = "staff".into();
    let list = folder.path().join("suspects.jsonl");
    let flags = format!("--task relation --suspects {} --constraint-loss {QUICKLY}", list.display());
    train(folder.path(), &flags, &records).succeeded();
    let first: Value = serde_json::from_str(std::fs::read_to_string(list).unwrap().lines().next().unwrap()).unwrap();
    assert!(first["place"].as_str().unwrap().ends_with("train.jsonl:13"), "{first}");
    assert_eq!(
        [&first["given"], &first["suggested"], &first["mentions"][1]["text"]],
        ["staff", "founder", "Kestrel Foods"]
    );
}

#[test]
fn a_model_abstains_on_text_unlike_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let flags = format!("--task ner --abstain mahalanobis --denoise coregularise {QUICKLY}");
    train(folder.path(), &flags, &records()).succeeded();
    let asked = |text: &str, end: usize| {
        let record = json!({"text": text, "mentions": [{"start": 0, "end": end}]}).to_string();
        extract(folder.path(), "--task ner --input-format jsonl", &record).len()
    };
    assert_eq!(
        [asked("Nora Vik founded Norvex.", 8), asked("Slowly boiling the onions brings out their sugar.", 25)],
        [1, 0]
    );
}

#[test]
fn a_zero_shot_mode_is_distilled() {
    let folder = tempfile::tempdir().unwrap();
    let flags = format!("--task ner --labels person,company --distil --mode embed {QUICKLY}");
    let texts = Vec::from_iter(records().iter().map(|record| json!({"text": record["text"]})));
    train(folder.path(), &flags, &texts).succeeded();
    let text = Vec::from_iter(texts.iter().map(|record| record["text"].as_str().unwrap().replace("founded", "bought")))
        .join(" ");
    let teacher = extract_with("--task ner --labels person,company --mode embed", &text).triples();
    let student = extract(folder.path(), "--task ner", &text);
    let agrees = |own: &&Triple| teacher.iter().any(|other| other.subject == own.subject);
    let agreement = 2.0 * student.iter().filter(agrees).count() as f64 / (student.len() + teacher.len()) as f64;
    assert!(teacher.len() > 100 && agreement > 0.8, "{agreement} of {}", teacher.len());
}

#[test]
fn bad_records_are_errors_at_their_lines() {
    let cases = [
        ("/relations/0/type", json!("owner"), "no relation `owner`"),
        ("/relations/0/object", json!(2), "no mention 2"),
        ("/mentions/1/end", json!(500), "outside the text"),
        ("/relations/0", json!({"subject": 0, "object": 1, "kind": "staff"}), "has no \"type\""),
        ("/relations/0", json!({"subject": 0, "object": 1, "probabilities": {"staff": 0.9, "founder": 0.9}}), "add up"),
        ("/text", json!(7), "expected a string"),
    ];
    for (field, value, cause) in cases {
        let (folder, mut records) = (tempfile::tempdir().unwrap(), records());
        *records[2].pointer_mut(field).unwrap() = value;
        train(folder.path(), "--task relation --labels founder,staff", &records).failed(2, &["train.jsonl:3", cause]);
        assert!(!folder.path().join("model").exists());
    }
}

#[test]
fn an_interrupted_training_leaves_the_earlier_model_whole() {
    let folder = tempfile::tempdir().unwrap();
    train(folder.path(), &format!("--task ner {QUICKLY}"), &records()).succeeded();
    let before = extract(folder.path(), "--task ner", UNSEEN);
    let mut command = t2t("train --task relation --preset fast --depth 1 --epochs 60");
    let mut child =
        command.arg(folder.path().join("train.jsonl")).arg("-o").arg(folder.path().join("model")).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("epoch")));
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success());
    assert!(!before.is_empty() && before == extract(folder.path(), "--task ner", UNSEEN));
}

#[test]
fn systems_are_compared_on_a_users_records() {
    let folder = tempfile::tempdir().unwrap();
    let (data, plot) = (save(folder.path(), &records()), folder.path().join("curve.svg"));
    let flags = format!(
        "bench labelled --task ner --compare --systems zero-shot,2%,100% --mode embed --perturb --json {QUICKLY}"
    );
    let report = run(t2t(&flags).arg("--data").arg(data).arg("--plot").arg(&plot), "").succeeded();
    let report: Value = serde_json::from_str(&report.out).unwrap();
    let rows = report["rows"].as_array().unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row["labelled"].as_u64().unwrap())), [0, 2, 96]);
    let figure = |row: usize, name: &str, part: &str| rows[row][name][part].as_f64().unwrap();
    assert!(figure(2, "score", "low") > 90.0 && figure(0, "score", "low") < figure(0, "score", "high"), "{report}");
    assert!(figure(0, "perturbed", "value") < figure(0, "score", "value"), "{report}");
    assert!(std::fs::read_to_string(plot).unwrap().contains("Zero-shot is worth"));
}
