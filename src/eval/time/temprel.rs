//! The order of given pairs of events. The events of one context are given together, and decoded together.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::{extract, report, row};
use crate::error::{Error, Result};
use crate::eval::data::{locate, stratified};
use crate::eval::labelled::LabelledReport;
use crate::eval::{Run, system};
use crate::io::parse::read_json_lines;
use crate::task::temporal::{AFTER, BEFORE, EQUAL};
use crate::text::{GivenMention, with_mentions};
use crate::triple::Triple;

#[derive(Clone, Deserialize)]
struct Pair {
    tokens: Vec<String>,
    e1: usize,
    e2: usize,
    label: String,
}

impl Pair {
    /// In code points, with spaces between the tokens.
    fn spans(&self) -> [[usize; 2]; 2] {
        let start = |token: usize| self.tokens[..token].iter().map(|token| token.chars().count() + 1).sum::<usize>();
        [self.e1, self.e2].map(|token| [start(token), start(token + 1) - 1])
    }
}

pub fn score_temprel(run: &Run) -> Result<LabelledReport> {
    let (file, mut pairs) = (locate(run.data, &["test.jsonl", "dev.jsonl", "tcr.jsonl"])?, Vec::new());
    // By text: its name as a document, and its events.
    let mut contexts: BTreeMap<String, (String, BTreeSet<[usize; 2]>)> = BTreeMap::new();
    read_json_lines(&file, |pair: Pair| {
        if pair.e1.max(pair.e2) >= pair.tokens.len() {
            return Err(format!("e1 and e2 must name two of the {} tokens, counting from 0", pair.tokens.len()));
        }
        let name = contexts.len().to_string();
        contexts.entry(pair.tokens.join(" ")).or_insert((name, BTreeSet::new())).1.extend(pair.spans());
        pairs.push(pair);
        Ok(())
    })?;
    let pairs = stratified(pairs, run.limit.unwrap_or(usize::MAX), |pair| pair.label.clone());
    let mut sentences = Vec::new();
    for text in BTreeSet::from_iter(pairs.iter().map(|pair| pair.tokens.join(" "))) {
        let (name, events) = &contexts[&text];
        let mentions = Vec::from_iter(events.iter().map(|&[start, end]| GivenMention { start, end, kind: None }));
        sentences
            .extend(with_mentions(name, &text, &mentions, None).map_err(|cause| Error::input(file.display(), cause))?);
    }
    let found = extract(run, &[BEFORE, AFTER, EQUAL], sentences)?;
    let scored = |system: &str, answer: &dyn Fn(&Triple) -> &str| {
        let is_right = |pair: &Pair| {
            let (triples, [one, other]) =
                (found.get(&*contexts[&pair.tokens.join(" ")].0), pair.spans().map(|span| Some(span[0])));
            let label = triples.into_iter().flatten().find_map(|triple| {
                match ([triple.subject.start, triple.object.start], answer(triple)) {
                    (starts, label) if starts == [one, other] => Some(label),
                    (starts, _) if starts != [other, one] => None,
                    (_, BEFORE) => Some(AFTER),
                    (_, AFTER) => Some(BEFORE),
                    (_, label) => Some(label),
                }
            });
            label.is_some_and(|label| label.eq_ignore_ascii_case(&pair.label))
        };
        row(system, pairs.iter().map(|pair| (&*pair.label, f64::from(is_right(pair)))))
    };
    let rows = vec![
        scored(&system(run), &|triple| &triple.relation.text),
        scored("the same, without constrained decoding", &before_decoding),
        row(
            "always \"before\"",
            pairs.iter().map(|pair| (&*pair.label, f64::from(pair.label.eq_ignore_ascii_case(BEFORE)))),
        ),
    ];
    report("temprel", "accuracy", &file, pairs.len(), rows)
}

/// The relation that a triple's pair had at first.
fn before_decoding(triple: &Triple) -> &str {
    let added = triple.decoding.iter().filter(|decoding| !decoding.follows_from.is_empty());
    let mut replaced = added.flat_map(|decoding| &decoding.overrules);
    let own = replaced.find(|cited| (&cited.subject, &cited.object) == (&triple.subject.text, &triple.object.text));
    own.map_or(&triple.relation.text, |cited| &cited.relation)
}
