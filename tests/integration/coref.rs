use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::json;
use t2t::engine::{Engine, Extracted, Options};
use t2t::triple::{Argument, Task, Triple};

use crate::common::{extract_with, run, t2t, write};

fn links(text: &str) -> Vec<Triple> {
    static ENGINE: LazyLock<Engine> =
        LazyLock::new(|| Engine::new(&Options { task: Task::Coref, explain: true, ..Options::default() }).unwrap());
    ENGINE.extract_text("test", text).unwrap()
}

/// Each cluster's mentions with bars between, the one that stands for it first.
fn clusters(triples: &[Triple]) -> Vec<String> {
    let mut groups = BTreeMap::new();
    for Triple { group, subject, object, .. } in triples {
        *groups.entry(group.unwrap()).or_insert_with(|| object.text.clone()) += &format!(" | {}", subject.text);
    }
    groups.into_values().collect()
}

#[test]
fn names_pronouns_and_descriptions_cluster() {
    let cases: [(&str, &[&str]); 7] = [
        (
            "Zoë Marsh met Tomas Berg in Malmö. She thanked him for his letter. Berg left early.",
            &["Zoë Marsh | She", "Tomas Berg | him | his | Berg"],
        ),
        ("Norvane Inc. makes pumps. The company opened a factory in May.", &["Norvane Inc. | The company"]),
        ("A ship left the harbour at dawn. It sank that night. The ship was never found.", &["A ship | It | The ship"]),
        ("Anna and Peter bought a farm. They keep bees.", &["Anna and Peter | They"]),
        ("In her first year, Helen Marsh found two comets.", &["Helen Marsh | her"]),
        ("Mr Okafor sold the shop. Mrs Okafor objected.", &[]),
        ("The match began at noon. It is likely that the pitch was wet.", &[]),
    ];
    for (text, wanted) in cases {
        let triples = links(text);
        assert_eq!(clusters(&triples), wanted, "{text}");
        for Argument { text: words, start, end, .. } in triples.iter().flat_map(|link| [&link.subject, &link.object]) {
            assert_eq!(String::from_iter(text.chars().take(end.unwrap()).skip(start.unwrap())), *words);
        }
    }
}

#[test]
fn explained_terms_add_up_to_the_score() {
    let link = links("Paul Okafor phoned Tomas Berg because he needed advice.").remove(0);
    let explanation = link.explain.unwrap();
    let log_odds: f32 = explanation.log_odds.values().sum();
    assert!((1.0 / (1.0 + (-log_odds).exp()) - link.score).abs() < 1e-3, "{explanation:?}");
    assert_eq!(explanation.asked.unwrap(), "Who needed advice?");
}

#[test]
fn event_cases() {
    let cases = include_str!("../cases/event-coreference.txt").lines().filter_map(|line| line.split_once('\t'));
    let wrong = Vec::from_iter(cases.filter(|(label, marked)| {
        let ends = Vec::from_iter(marked.match_indices(']').zip([1, 3]).map(|((end, _), marks)| Some(end - marks)));
        let triples = links(&marked.replace(['[', ']'], ""));
        let group =
            |end| triples.iter().find(|link| link.subject.end == end || link.object.end == end).map(|link| link.group);
        (group(ends[0]).is_some() && group(ends[0]) == group(ends[1])) != (*label == "same")
    }));
    println!("{} of 40 wrong: {wrong:#?}", wrong.len());
    assert!(wrong.len() <= 6, "{wrong:#?}");
}

#[test]
fn given_mentions_are_the_only_ones_in_either_mode() {
    let text = "Dr Helen Marsh promoted Tomas Berg. She paid him well. The promotion was deserved.";
    let mentions =
        [("Dr Helen Marsh", Some("person")), ("promoted", None), ("She", None), ("him", None), ("The promotion", None)];
    let mentions = mentions.map(|(words, kind)| {
        let start = text.find(words).unwrap();
        json!({"start": start, "end": start + words.len(), "type": kind})
    });
    let record = json!({"id": "a", "text": text, "mentions": mentions}).to_string();
    for mode in ["qa", "nli"] {
        let triples = extract_with(&format!("--task coref --input-format jsonl --mode {mode}"), &record).triples();
        assert_eq!(clusters(&triples), ["Dr Helen Marsh | She", "promoted | The promotion"], "{mode}");
        assert_eq!(triples[0].object.kind.as_deref(), Some("person"));
        assert_eq!([&triples[0].relation.text, &triples[1].relation.text], ["refers to", "is the same event as"]);
    }
}

#[test]
fn unused_flags_are_refused() {
    for flag in ["--labels a", "--top-k 2", "--mode embed"] {
        run(&mut t2t(&format!("extract --task coref {flag}")), "").failed(2, &["the task coref"]);
    }
}

#[test]
fn the_accurate_preset_names_arguments_and_keeps_its_options() {
    let input = "The prize went to Helen Marsh. She discovered comets and asteroids.\nShe sold the telescope.";
    let named = |flags: &str| {
        let triples = extract_with(&format!("--input-format lines --style full {flags}"), input).triples();
        let pronouns = triples.into_iter().filter(|triple| triple.subject.text == "She");
        Vec::from_iter(pronouns.map(|triple| format!("{:?} {}", triple.subject.entity, triple.object.text)))
    };
    assert_eq!(named("--preset accurate"), ["Some(\"Helen Marsh\") comets and asteroids", "None the telescope"]);
    assert_eq!(named(""), ["None comets and asteroids", "None the telescope"]);
}

#[test]
fn the_accurate_preset_streams_an_endless_document() {
    let mut options = Options::default();
    options.models.preset = t2t::engine::Preset::Accurate;
    let first = t2t::text::sentences("endless", "Helen Marsh discovered two comets.").remove(0);
    let endless = (0..).map(move |index| Ok(t2t::document::Sentence { index, ..first.clone() }));
    let results = Engine::new(&options).unwrap().extract(endless).map(Result::unwrap);
    let mut results = results.skip_while(|result| matches!(result, Extracted::Pause { .. }));
    assert!(matches!(results.next(), Some(Extracted::Triples(_))));
    // A run that resumed there would have forgotten the names.
    let pause = results.find(|result| matches!(result, Extracted::Pause { .. }));
    assert!(matches!(pause, Some(Extracted::Pause { bookmark: None, .. })), "{pause:?}");
}

#[test]
fn gap_is_scored_on_both_names() {
    let folder = tempfile::tempdir().unwrap();
    let text = "Helen Marsh hired Tomas Berg. She paid him well.";
    let item = |id, pronoun, at, gold: [&str; 2]| {
        format!("{id}\t{text}\t{pronoun}\t{at}\tHelen Marsh\t0\t{}\tTomas Berg\t18\t{}\tx\n", gold[0], gold[1])
    };
    let bench = |items: &str| run(t2t("bench gap --json --data").arg(write(folder.path(), "gap.tsv", items)), "");
    // The third item's label is wrong, so two of three links are right and none is missed.
    let items = item("a", "She", 30, ["TRUE", "FALSE"])
        + &item("b", "him", 39, ["FALSE", "TRUE"])
        + &item("c", "She", 30, ["FALSE"; 2]);
    let report: serde_json::Value = serde_json::from_str(&bench(&items).succeeded().out).unwrap();
    assert_eq!([&report["score"], &report["rows"][1]["score"]], [80.0, 40.0]);
    bench(&item("a", "She", 31, ["TRUE", "FALSE"])).failed(2, &["gap.tsv:1", "`She` is not at offset 31"]);
}
