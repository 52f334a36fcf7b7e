//! SmartData's mobility events. Mentions and the spans of triggers are given, those of other events too.

use std::sync::Arc;

use serde::Deserialize;

use super::Part;
use crate::io::labelled::{LabelledArgument, LabelledEvent, LabelledMention, LabelledRecord, Labelling};
use crate::task::event::UNTYPED;
use crate::triple::{Argument, Evidence, Relation, Task, Triple};

#[derive(Deserialize)]
struct Record {
    text: String,
    entities: Vec<LabelledMention>,
    events: Vec<Event>,
}

#[derive(Deserialize)]
struct Event {
    #[serde(rename = "type")]
    kind: String,
    args: Vec<Filler>,
}

#[derive(Deserialize)]
struct Filler {
    role: String,
    start: usize,
    end: usize,
}

impl Part {
    pub(super) fn smartdata(&mut self, text: &str) -> Result<(), String> {
        for record in serde_json::Deserializer::from_str(text).into_iter() {
            let Record { text, entities: mut mentions, events } = record.map_err(|error| error.to_string())?;
            let mut event = |Event { kind, args }| {
                let arguments = args.into_iter().map(|Filler { role, start, end }| {
                    let known = mentions.iter().position(|mention| (mention.start, mention.end) == (start, end));
                    mentions.extend(known.is_none().then(|| LabelledMention {
                        start,
                        end,
                        ..LabelledMention::default()
                    }));
                    LabelledArgument { mention: known.unwrap_or(mentions.len() - 1), labelling: Labelling::sure(role) }
                });
                let arguments = Vec::from_iter(arguments);
                let place =
                    |it: &&LabelledArgument| (it.labelling != Labelling::sure(UNTYPED), mentions[it.mention].start);
                Some(LabelledEvent {
                    trigger: arguments.iter().min_by_key(place)?.mention,
                    labelling: Labelling::sure(kind),
                    arguments,
                })
            };
            let events = events
                .into_iter()
                .filter(|event| self.schema.events.contains_key(&event.kind))
                .filter_map(&mut event)
                .collect();
            self.push(LabelledRecord { text, mentions, events, ..LabelledRecord::default() });
        }
        Ok(())
    }
}

/// What needs no model: each trigger is a traffic jam, and the nearest other mention is its location.
pub(super) fn trivial(records: &[LabelledRecord]) -> Vec<Triple> {
    let evidence = Arc::new(Evidence { index: 0, start: 0, end: 0, text: String::new() });
    let argument = |it: &LabelledMention| Argument { start: Some(it.start), end: Some(it.end), ..Argument::default() };
    let mut triples = Vec::new();
    for LabelledRecord { id, mentions, .. } in records {
        let (triggers, others): (Vec<_>, Vec<_>) =
            mentions.iter().partition(|it| it.labelling == Labelling::sure(UNTYPED));
        triples.extend(triggers.into_iter().map(|trigger| {
            let nearest = others.iter().min_by_key(|other| other.start.abs_diff(trigger.start));
            let subject = Argument { kind: Some("TrafficJam".into()), ..argument(trigger) };
            let slots = (
                subject,
                Relation { text: "location".into(), spans: Vec::new() },
                nearest.map(|it| argument(it)).unwrap_or_default(),
            );
            Triple::new(Task::Event, id.as_str().into(), evidence.clone(), slots, 1.0)
        }));
    }
    triples
}
