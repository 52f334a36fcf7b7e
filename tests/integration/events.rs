use std::collections::BTreeSet;

use serde_json::json;
use t2t::triple::{Modality, Triple};

use crate::common::{extract_with, run, slots, t2t, write};

fn events(flags: &str, input: &str) -> Vec<Triple> {
    extract_with(&format!("--task event {flags}"), input).triples()
}

/// The triple with this trigger and relation whose object has `object` in it.
#[track_caller]
fn find<'a>(triples: &'a [Triple], [trigger, relation, object]: [&str; 3]) -> &'a Triple {
    let found = triples.iter().find(|it| slots(it)[..2] == [trigger, relation] && it.object.text.contains(object));
    found.unwrap_or_else(|| {
        panic!("no {:?} in {:?}", [trigger, relation, object], Vec::from_iter(triples.iter().map(slots)))
    })
}

fn record(text: &str, mentions: &[(&str, &str)]) -> String {
    let mention = |(words, kind): &(&str, &str)| {
        let start = text[..text.find(words).unwrap()].chars().count();
        json!({"start": start, "end": start + words.chars().count(), "type": kind})
    };
    format!("{}\n", json!({"text": text, "mentions": Vec::from_iter(mentions.iter().map(mention))}))
}

#[test]
fn news_has_triggers_arguments_and_marks() {
    let lines = [
        "Café Norvik bought Telmar for $40 million in March 2021.",
        "The arrest of Omar Haddad in Lyon surprised his neighbours.",
        "Brightwell did not acquire Lumen Labs.",
        "Orbis plans to sue Kestrel Air.",
        "The cat slept on the warm windowsill all afternoon.",
        "A bomb exploded in Kabul on Monday. Twelve people were killed.",
        "Police arrested Ana Ruiz and Tom Berg.",
    ];
    let triples = events("--input-format lines --explain", &lines.join("\n"));
    let bought = [["is a", "acquisition"], ["buyer", "Café Norvik"], ["acquired", "Telmar"], ["price", "$40 million"]];
    let groups = BTreeSet::from_iter(bought.map(|[role, object]| find(&triples, ["bought", role, object]).group));
    assert!(groups.len() == 1 && !groups.contains(&None));
    assert_eq!(find(&triples, ["bought", "time", "March 2021"]).object.value.as_deref(), Some("2021-03"));
    assert_eq!(find(&triples, ["arrest", "suspect", "Omar Haddad"]).object.text, "Omar Haddad");
    assert!(find(&triples, ["acquire", "buyer", "Brightwell"]).negated);
    assert_eq!(find(&triples, ["sue", "defendant", "Kestrel Air"]).modality, Some(Modality::Possible));
    assert!(triples.iter().all(|triple| !triple.sentence.text.contains("cat")));
    assert_eq!(find(&triples, ["killed", "place", "Kabul"]).sentence.index, 1);
    for suspect in ["Ana Ruiz", "Tom Berg"] {
        assert_eq!(find(&triples, ["arrested", "suspect", suspect]).object.text, suspect);
    }
    for triple in &triples {
        let line = lines[triple.doc.rsplit(':').next().unwrap().parse::<usize>().unwrap() - 1];
        for argument in [&triple.subject, &triple.object] {
            let Some((start, end)) = argument.start.zip(argument.end) else { continue };
            assert_eq!(String::from_iter(line.chars().take(end).skip(start)), argument.text);
        }
        assert!(triple.explain.as_ref().unwrap().asked.is_some());
    }
}

#[test]
fn each_mode_fills_the_roles_of_a_template() {
    let folder = tempfile::tempdir().unwrap();
    let schema = "[events.loan]\naliases = ['lend']\ntemplate = '{lender} lent {item} to {borrower}'";
    let schema = write(folder.path(), "loan.toml", schema);
    for flags in ["--mode qa", "--mode nli", "--mode generate", "--preset fast"] {
        let triples = events(&format!("--schema {} {flags}", schema.display()), "The museum lent a painting to Ana.");
        for [role, object] in [["lender", "museum"], ["item", "painting"], ["borrower", "Ana"]] {
            find(&triples, ["lent", role, object]);
        }
    }
}

#[test]
fn bare_labels_get_general_roles() {
    let triples = events("--labels theft,wedding", "Two men stole a necklace in Paris.");
    for [role, object] in [["is a", "theft"], ["agent", "Two men"], ["patient", "necklace"], ["place", "Paris"]] {
        find(&triples, ["stole", role, object]);
    }
    assert!(triples.iter().all(|triple| triple.subject.kind.as_deref() == Some("theft")));
}

#[test]
fn drug_effects_have_roles_within_roles() {
    let triples = events("--schema phee", "A 54-year-old woman developed hepatitis after taking oral isoniazid.");
    let wanted = [["effect", "hepatitis"], ["drug", "isoniazid"], ["age", "54-year-old"], ["subject", "woman"]];
    wanted.into_iter().for_each(|[role, object]| _ = find(&triples, ["developed", role, object]));
}

#[test]
fn german_events_are_found_on_given_mentions() {
    let text = "A7 Richtung Kassel zwischen Göttingen und Northeim 4 km Stau wegen Bauarbeiten";
    let mentions = [
        ("A7", "location-street", "location"),
        ("Kassel", "location-city", "direction"),
        ("Göttingen", "location", "start_loc"),
        ("Northeim", "location", "end_loc"),
        ("4 km", "distance", "jam_length"),
        ("Bauarbeiten", "trigger", "cause"),
    ];
    let given = Vec::from_iter(mentions.iter().map(|it| (it.0, it.1)).chain([("Stau", "trigger")]));
    let triples = events("--schema mobility --input-format jsonl", &record(text, &given));
    let wanted = mentions.iter().map(|it| ["Stau", it.2, it.0]).chain([["Stau", "is a", "TrafficJam"]]);
    assert_eq!(BTreeSet::from_iter(triples.iter().map(slots)), wanted.collect());
}

#[test]
fn a_given_trigger_keeps_its_type_and_is_the_only_one() {
    let input = record("Police nabbed the driver after he killed a cyclist.", &[("nabbed", "arrest")]);
    let triples = events("--input-format jsonl", &input);
    find(&triples, ["nabbed", "suspect", "driver"]);
    assert!(triples.iter().all(|triple| triple.subject.text == "nabbed"));
}

#[test]
fn chains_get_their_process_types() {
    let cases = include_str!("../cases/processes.txt").lines().filter(|line| !line.starts_with('#'));
    let cases = Vec::from_iter(cases.map(|line| Vec::from_iter(line.split(" | "))));
    let input = Vec::from_iter(cases.iter().map(|case| case[2])).join("\n");
    let triples = events("--schema tests/cases/processes.toml --input-format lines", &input);
    let is_right = |(case, line): &(&Vec<&str>, usize)| {
        let is_found = triples.iter().any(|it| it.doc.ends_with(&format!(":{line}")) && it.object.text == case[1]);
        is_found == (case[0] == "yes")
    };
    let right = cases.iter().zip(1..).filter(is_right).count();
    assert!(cases.len() == 40 && right >= 34, "{right} of {}", cases.len());
}

#[test]
fn a_bad_schema_is_refused_with_its_line() {
    let folder = tempfile::tempdir().unwrap();
    for (schema, line, cause) in [
        ("[events.a]\n[events.a.roles.b]\n\ntypes = ['city']", 4, "`city` is not an entity type"),
        ("[events.a]\nroles.b = { templates = ['It rained.'] }", 2, "must have {argument}"),
        ("[events.a]\n\nroles.b.questions = ['Who {subject}?']", 3, "cannot have {subject}"),
        ("[events.a]\ntemplate = '{b} met {b}'", 2, "each role once"),
        ("[events.a]\nroles.b.part_of = 'c'", 2, "must be a role of this event"),
        ("[events.a]\n[roles.b]\npattern = '('", 3, "unclosed group"),
        ("[events.a]\naliases = ['*']", 2, "must have a word"),
        ("[events.a]\nroles.b.grammar = ['verb']", 2, "subject"),
        ("[events.a]\n[processes.p]\nsteps = ['b']", 3, "`b` is not an event type"),
        ("\nlanguage = 'fr'", 2, "`en` or `de`"),
    ] {
        let mut command = t2t("extract --task event --schema");
        run(command.arg(write(folder.path(), "bad.toml", schema)), "").failed(2, &[&format!("bad.toml:{line}"), cause]);
    }
    run(&mut t2t("extract --task event --schema conll04"), "").failed(2, &["has no events"]);
    run(&mut t2t("extract --task event --schema mobility --lang en"), "").failed(2, &["is for German"]);
}

#[test]
fn the_benchmarks_score_saved_triples() {
    let (folder, text) = (tempfile::tempdir().unwrap(), "Aspirin caused severe rash");
    let triple = |doc: &str, kind: &str, role: &str, [start, end]: [usize; 2]| {
        json!({"v": 1, "task": "event", "doc": doc, "sentence": {"index": 0, "start": 0, "end": 26, "text": text},
            "subject": {"text": "caused", "start": 8, "end": 14, "type": kind}, "relation": {"text": role},
            "object": {"text": &text[start..end], "start": start, "end": end}, "score": 1.0})
    };
    let piece = |text: &str, start: usize| json!({"text": [[text]], "start": [[start]]});
    let phee = json!({"id": "a", "context": text, "annotations": [{"events": [{"event_type": "Adverse_event",
        "Trigger": piece("caused", 8), "Effect": piece("severe rash", 15), "Treatment": piece("Aspirin", 0)}]}]});
    let tokens = Vec::from_iter(text.split(' ').map(|token| json!([token, 0, 0])));
    let wikievents = json!({"doc_id": "a", "sentences": [[tokens, text]], "entity_mentions": [{"id": "m", "start": 3, "end": 4}],
        "event_mentions": [{"event_type": "X", "trigger": {"start": 1, "end": 2}, "arguments": [{"entity_id": "m", "role": "R"}]}]});
    let smartdata = json!({"id": "a", "text": text, "entities": [], "events": [
        {"type": "Delay", "args": [{"role": "trigger", "start": 8, "end": 14}]},
        {"type": "Accident", "args": [{"role": "trigger", "start": 0, "end": 7}]},
        {"type": "Strike", "args": [{"role": "trigger", "start": 15, "end": 21}]}]});
    for (suite, gold, found, score) in [
        ("phee", phee, triple("a", "adverse_event", "effect", [22, 26]), 50.0),
        ("wikievents", wikievents, triple("a", "X", "R", [15, 26]), 100.0),
        ("smartdata", smartdata, triple("smartdata:1", "Delay", "cause", [0, 7]), 200.0 / 3.0),
    ] {
        let mut command = t2t(&format!("bench {suite} --json --data"));
        command.arg(write(folder.path(), "dev.jsonl", gold.to_string()));
        command.arg("--predictions").arg(write(folder.path(), "found.jsonl", found.to_string()));
        let report: serde_json::Value = serde_json::from_str(&run(&mut command, "").succeeded().out).unwrap();
        assert!((report["score"].as_f64().unwrap() - score).abs() < 0.1, "{suite}: {report}");
    }
}
