//! SmartData's mobility events. Mentions and the spans of triggers are given, those of other events too.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::{Span, extract, f1, filled, read, row, system};
use crate::error::{Error, Result};
use crate::eval::Run;
use crate::eval::labelled::LabelledReport;
use crate::schema::{LabelKind, SchemaFile};
use crate::task::event::UNTYPED;
use crate::text::{GivenMention, with_mentions};

const SCHEMA: &str = "mobility";

#[derive(Deserialize)]
struct Record {
    id: String,
    text: String,
    entities: Vec<GivenMention>,
    events: Vec<Event>,
}

#[derive(Deserialize)]
struct Event {
    #[serde(rename = "type")]
    kind: String,
    args: Vec<Argument>,
}

#[derive(Deserialize)]
struct Argument {
    role: String,
    start: usize,
    end: usize,
}

/// A record, an event type, a role, and a span.
type Filled<'a> = (usize, &'a str, &'a str, Span);

pub fn score_smartdata(run: &Run) -> Result<LabelledReport> {
    let ((records, split), schema) = (read::<Record>(run)?, SchemaFile::open(SCHEMA, LabelKind::Entity)?);
    let is_trigger = |mention: &&GivenMention| mention.kind.as_deref() == Some(UNTYPED);
    let mut sentences = Vec::new();
    for (number, record) in
        records.iter().enumerate().filter(|(_, record)| record.entities.iter().any(|it| is_trigger(&it)))
    {
        let own = with_mentions(&number.to_string(), &record.text, &record.entities, None);
        sentences.extend(own.map_err(|cause| Error::input(format!("{}: {}", run.data.display(), record.id), cause))?);
    }
    let triples = extract(run, SCHEMA, sentences)?;
    let [mut gold, mut found, mut trivial] = [(); 3].map(|()| BTreeSet::<Filled>::new());
    // A trigger in pieces, such as "fällt ... aus", is one trigger, for which its first piece stands.
    let mut firsts = BTreeMap::new();
    for (number, record) in records.iter().enumerate() {
        for Event { kind, args } in record.events.iter().filter(|event| schema.events.contains_key(&event.kind)) {
            let pieces = args.iter().filter(|arg| arg.role == UNTYPED).map(|arg| [arg.start, arg.end]);
            firsts.extend(pieces.clone().filter_map(|piece| Some(((number, piece), pieces.clone().min()?))));
            gold.extend(args.iter().map(|arg| (number, kind.as_str(), arg.role.as_str(), [arg.start, arg.end])));
        }
        for triple in triples.get(&number.to_string()).into_iter().flatten() {
            let trigger = triple.subject.start.zip(triple.subject.end).zip(triple.subject.kind.as_deref());
            found.extend(trigger.map(|(span, kind)| (number, kind, UNTYPED, span.into())));
            found.extend(filled(triple).map(|(kind, role, span)| (number, kind, role, span)));
        }
        for trigger in record.entities.iter().filter(is_trigger) {
            let others = record.entities.iter().filter(|other| !is_trigger(other));
            let nearest = others.min_by_key(|other| other.start.abs_diff(trigger.start));
            let roles = nearest.map(|nearest| ("location", nearest)).into_iter().chain([(UNTYPED, trigger)]);
            trivial.extend(roles.map(|(role, mention)| (number, "TrafficJam", role, [mention.start, mention.end])));
        }
    }
    let scored = |system, found: &BTreeSet<Filled>| {
        let of = |triggers: bool| {
            let [found, gold] =
                [found, &gold].map(|all| {
                    let own = all.iter().filter(|filled| (filled.2 == UNTYPED) == triggers);
                    let first = |number, span| *firsts.get(&(number, span)).filter(|_| triggers).unwrap_or(&span);
                    BTreeSet::from_iter(own.map(|&(number, kind, role, span)| {
                        (number, kind.to_owned(), role.to_owned(), first(number, span))
                    }))
                });
            f1(&found, &gold)
        };
        row(system, of(true), [("triggers", of(true)), ("arguments", of(false))])
    };
    let rows =
        vec![scored(system(run), &found), scored("each trigger is a jam at the nearest mention".into(), &trivial)];
    Ok(LabelledReport::new("smartdata".into(), "trigger_f1", &split, records.len(), rows))
}
