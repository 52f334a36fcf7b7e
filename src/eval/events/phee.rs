//! PHEE: drug effects in single sentences. Nothing is given, and a word counts with its event's type and its role.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Span, extract, f1, filled, read, row, system};
use crate::error::Result;
use crate::eval::Run;
use crate::eval::labelled::LabelledReport;
use crate::text::sentences;

const MAIN_ROLES: [&str; 3] = ["subject", "treatment", "effect"];

#[derive(Deserialize)]
struct Record {
    id: String,
    context: String,
    annotations: Vec<Annotation>,
}

#[derive(Deserialize)]
struct Annotation {
    events: Vec<Map<String, Value>>,
}

/// Each mention is some pieces.
#[derive(Deserialize)]
struct Mentions {
    text: Vec<Vec<String>>,
    start: Vec<Vec<usize>>,
}

/// An event type, a role, and a span.
type Filled = (String, String, Span);
/// A record, an event type, a role, and the start of a word.
type Token = (usize, String, String, usize);

impl Record {
    /// Named as in the built-in schema.
    fn arguments(&self) -> Vec<Filled> {
        let mut found = Vec::new();
        for event in self.annotations.iter().take(1).flat_map(|annotation| &annotation.events) {
            let kind = event.get("event_type").and_then(Value::as_str).unwrap_or_default().to_lowercase();
            for (whole, value) in event.iter().map(|(key, value)| (key.to_lowercase(), value)) {
                let parts = value.as_object().into_iter().flatten().map(|(key, value)| match key.to_lowercase() {
                    part if part == "disorder" => (format!("{whole}_{part}"), value),
                    part if part == "freq" => ("frequency".to_owned(), value),
                    part => (part, value),
                });
                for (role, value) in parts.chain([(whole.clone(), value)]).filter(|_| MAIN_ROLES.contains(&&*whole)) {
                    let Ok(Mentions { text, start }) = Mentions::deserialize(value) else { continue };
                    let pieces = text.iter().flatten().zip(start.into_iter().flatten());
                    found.extend(
                        pieces.map(|(text, start)| (kind.clone(), role.clone(), [start, start + text.chars().count()])),
                    );
                }
            }
        }
        found
    }

    /// Where each run of letters and digits in a span starts.
    fn words(&self, [start, end]: Span) -> Vec<usize> {
        let is_letter = Vec::from_iter(self.context.chars().map(char::is_alphanumeric));
        let opens = |&at: &usize| is_letter[at] && (at == start || !is_letter[at - 1]);
        (start..end.min(is_letter.len())).filter(opens).collect()
    }
}

pub fn score_phee(run: &Run) -> Result<LabelledReport> {
    let (records, split) = read::<Record>(run)?;
    let triples =
        extract(run, "phee", records.iter().flat_map(|record| sentences(&record.id, &record.context)).collect())?;
    let tokens = |arguments: &dyn Fn(&Record) -> Vec<Filled>| {
        let mut tokens = BTreeSet::<Token>::new();
        for (number, record) in records.iter().enumerate() {
            for (kind, role, span) in arguments(record) {
                tokens.extend(record.words(span).into_iter().map(|word| (number, kind.clone(), role.clone(), word)));
            }
        }
        tokens
    };
    let gold = tokens(&Record::arguments);
    let found = tokens(&|record| {
        let own = triples.get(&record.id).into_iter().flatten().filter_map(filled);
        own.map(|(kind, role, span)| (kind.to_owned(), role.to_owned(), span)).collect()
    });
    let trivial = tokens(&|_| vec![("adverse_event".into(), "effect".into(), [0, usize::MAX])]);
    let scored = |system, found: &BTreeSet<Token>| {
        let of = |is_main| {
            let own = |all: &BTreeSet<Token>| {
                all.iter().filter(|token| MAIN_ROLES.contains(&&*token.2) == is_main).cloned().collect()
            };
            f1::<Token>(&own(found), &own(&gold))
        };
        row(system, f1(found, &gold), [("main", of(true)), ("parts", of(false))])
    };
    let rows = vec![scored(system(run), &found), scored("every word is an adverse effect".into(), &trivial)];
    Ok(LabelledReport::new("phee".into(), "token_f1", &split, records.len(), rows))
}
