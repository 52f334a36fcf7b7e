//! Runs `tests/cases/oie.txt`, which describes its format.

use t2t::triple::{Argument, Triple};

use crate::common::{extract, slots};

pub struct Case {
    kind: &'static str,
    pub text: String,
    demands: Vec<&'static str>,
}

pub fn cases() -> Vec<Case> {
    let (mut kind, mut cases) = ("", Vec::<Case>::new());
    for line in include_str!("../cases/oie.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.chars().next() {
            Some('[') => kind = line,
            Some('+' | '-' | '=') => cases.last_mut().unwrap().demands.push(line),
            _ => cases.push(Case { kind, text: unescape(line), demands: Vec::new() }),
        }
    }
    cases
}

fn unescape(text: &str) -> String {
    text.replace("\\r", "\r").replace("\\n", "\n")
}

fn marks(triple: &Triple) -> String {
    let span = |key: &str, span: &Option<Argument>| span.as_ref().map(|span| format!("{key}={}", span.text));
    let marks = [
        triple.negated.then(|| "negated".to_owned()),
        triple.modality.map(|modality| format!("{modality:?}").to_lowercase()),
        span("source", &triple.source),
        span("condition", &triple.condition),
    ];
    Vec::from_iter(marks.into_iter().flatten()).join("; ")
}

fn matches(pattern: &str, triple: &Triple) -> bool {
    let wanted: Vec<&str> = pattern.split(" | ").collect();
    let entities = [triple.subject.entity.as_deref(), None, triple.object.entity.as_deref()];
    let fits = |slot: usize| match wanted[slot].strip_prefix('@') {
        Some(entity) => entities[slot] == Some(entity),
        None => wanted[slot] == "_" || wanted[slot] == slots(triple)[slot],
    };
    (0..3).all(fits) && marks(triple) == wanted.get(3).copied().unwrap_or("")
}

fn holds(demand: &str, triples: &[Triple]) -> bool {
    let (sign, pattern) = (&demand[..1], unescape(&demand[2..]));
    match sign {
        "=" => triples.len() <= pattern.parse().unwrap(),
        _ => triples.iter().any(|triple| matches(&pattern, triple)) == (sign == "+"),
    }
}

#[test]
fn every_case_holds() {
    let mut faults = String::new();
    for Case { kind, text, demands } in cases() {
        let triples = extract(&text);
        let broken: Vec<&str> = demands.iter().copied().filter(|demand| !holds(demand, &triples)).collect();
        assert!(!demands.is_empty(), "{text:?} demands nothing");
        if !broken.is_empty() {
            let found: Vec<_> = triples.iter().map(|triple| (slots(triple), marks(triple))).collect();
            faults += &format!("\n{kind} {text:?}\n  wanted {broken:?}\n  found {found:?}");
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn what_is_not_prose_gives_nothing() {
    let list = Vec::from_iter((0..3000).map(|item| format!("item {item}"))).join(", ");
    let texts = [
        "| city | people |\n|---|---|\n| Lyon is big | 522,000 |\n| Nice has beaches | 342,000 |",
        "fn main() {\n    let total = items.iter().map(|item| item.price).sum::<u32>();\n}",
        "Okafor, N. and Lindqvist, P. (2011). The growth of river cities. Journal of Geography, 12(3), 45-67.",
        &format!("The shop sells {list}."),
    ];
    for text in texts {
        assert_eq!(extract(text), [], "{text:.80}");
    }
}

#[test]
fn a_sentence_longer_than_the_window_is_read_to_its_end() {
    let text = "the gardener planted a tree beside the old stone wall; ".repeat(40) + "Helen Marsh founded the club.";
    let triples = extract(&text);
    assert!(triples.iter().any(|triple| slots(triple) == ["Helen Marsh", "founded", "the club"]));
    assert!(triples.iter().filter(|triple| triple.relation.text == "planted").count() >= 30);
}
