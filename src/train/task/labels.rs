//! The labels that a model will know, and the check that the records use no others.

use std::collections::BTreeSet;

use super::Lesson;
use crate::error::{Error, Result};
use crate::io::labelled::{LabelledMention, LabelledRecord, Labelling};
use crate::learned::Description;
use crate::schema::{SchemaFile, check_name};
use crate::task::event::UNTYPED;
use crate::text::split_words;
use crate::triple::Task;

/// Each further word makes a span of every word of every text, so a few very long mentions are not looked for.
const SHARE_OF_MENTIONS_FOUND: f64 = 0.998;
const LONGEST_MENTION: usize = 30;
/// In sentences from its trigger.
const FARTHEST_ARGUMENT: usize = 3;

pub struct Inventory {
    pub labels: [Vec<String>; 3],
    pub longest_mention: usize,
    pub trigger_types: Vec<String>,
    pub argument_types: Vec<String>,
    pub reach: usize,
}

fn names(labelling: &Labelling) -> impl Iterator<Item = &str> {
    labelling.weighted().map(|(name, _)| name)
}

fn types(mention: &LabelledMention) -> impl Iterator<Item = &str> {
    names(&mention.labelling).chain(mention.types.iter().map(String::as_str))
}

/// For records that come with no schema: just the labels that they use.
pub fn schema_of<'a>(task: Task, records: impl IntoIterator<Item = &'a LabelledRecord>) -> Result<SchemaFile> {
    let mut schema = SchemaFile::default();
    for record in records {
        let checked = |name: &str| check_name(name).map(|()| name.to_owned()).map_err(|cause| record.fault(cause));
        for name in record.mentions.iter().flat_map(types) {
            schema.entities.entry(checked(name)?).or_default();
        }
        for name in record.relations.iter().filter(|_| task == Task::Relation).flat_map(|pair| names(&pair.labelling)) {
            schema.relations.entry(checked(name)?).or_default();
        }
        for event in record.events.iter().filter(|_| task == Task::Event) {
            for name in names(&event.labelling) {
                let roles = &mut schema.events.entry(checked(name)?).or_default().roles;
                for role in event.arguments.iter().flat_map(|argument| names(&argument.labelling)) {
                    roles.entry(checked(role)?).or_default();
                }
            }
        }
    }
    Ok(schema)
}

/// A trigger's type, for the model. One that has none, or its event's, is a plain trigger.
pub fn trigger_type<'a>(mention: &'a LabelledMention, schema: &SchemaFile) -> &'a str {
    let own = mention.labelling.label.as_deref();
    own.filter(|own| schema.entities.contains_key(*own) || !schema.events.contains_key(*own)).unwrap_or(UNTYPED)
}

impl Inventory {
    /// A model knows the labels that it has examples of.
    pub fn new(task: Task, schema: &SchemaFile, lessons: &[Lesson]) -> Result<Self> {
        let [mut mentions, mut triggers, mut pairs, mut trigger_types, mut argument_types] =
            [(); 5].map(|()| BTreeSet::<&str>::new());
        let (mut lengths, are_arguments) = (Vec::new(), matches!(task, Task::Relation | Task::Event));
        let mut reach = 0;
        let roles = BTreeSet::from_iter(schema.events.values().flat_map(|event| event.role_names()));
        for lesson @ Lesson { record, .. } in lessons {
            let known = |name, kind: &str, all: &mut dyn Iterator<Item = &str>| {
                let all = Vec::from_iter(all.take(21));
                let listed = all[..all.len().min(20)].join(", ") + if all.len() > 20 { " ..." } else { "" };
                record.fault(format!("the schema has no {kind} `{name}`; add it, or use one of these: {listed}"))
            };
            for name in record.mentions.iter().flat_map(types) {
                match schema.entities.contains_key(name) {
                    false if task == Task::Event && schema.events.contains_key(name) => {}
                    // There a type is input, and as in extraction the schema need not list it.
                    is_listed if is_listed || are_arguments => _ = mentions.insert(name),
                    _ => return Err(known(name, "entity type", &mut schema.entities.keys().map(String::as_str))),
                }
            }
            for name in record.relations.iter().filter(|_| task == Task::Relation).flat_map(|it| names(&it.labelling)) {
                if !schema.relations.contains_key(name) {
                    return Err(known(name, "relation", &mut schema.relations.keys().map(String::as_str)));
                }
                pairs.insert(name);
            }
            for event in record.events.iter().filter(|_| task == Task::Event) {
                trigger_types.insert(trigger_type(&record.mentions[event.trigger], schema));
                for name in names(&event.labelling) {
                    if !schema.events.contains_key(name) {
                        return Err(known(name, "event type", &mut schema.events.keys().map(String::as_str)));
                    }
                    triggers.insert(name);
                }
                for argument in event.arguments.iter().filter(|argument| argument.labelling.label.is_some()) {
                    let [trigger, own] = [event.trigger, argument.mention].map(|index| &record.mentions[index]);
                    let is_trigger = record.events.iter().any(|event| event.trigger == argument.mention);
                    argument_types.insert(if is_trigger {
                        trigger_type(own, schema)
                    } else {
                        own.labelling.label.as_deref().unwrap_or("")
                    });
                    let places = lesson.locate(trigger).zip(lesson.locate(own));
                    reach = reach.max(places.map_or(0, |(one, other)| one.0.abs_diff(other.0)));
                }
                // Probable roles may be those of another of the trigger's probable types.
                let own = event.labelling.label.as_ref().filter(|_| event.labelling.probabilities.is_none());
                let allowed = own.map_or_else(|| roles.clone(), |name| schema.events[name].role_names());
                for name in event.arguments.iter().flat_map(|argument| names(&argument.labelling)) {
                    if !allowed.contains(name) {
                        return Err(known(name, "role, for this event,", &mut allowed.iter().copied()));
                    }
                    pairs.insert(name);
                }
            }
            if lesson.shows_every_mention(task) {
                lengths.extend(record.mentions.iter().filter_map(|mention| {
                    let (place, bytes) = lesson.locate(mention)?;
                    Some(split_words(&lesson.sentences[place].text[bytes]).len())
                }));
            }
        }
        mentions.extend(trigger_types.iter().copied().chain(are_arguments.then_some("")));
        lengths.sort_unstable();
        let longest = lengths.get((lengths.len() as f64 * SHARE_OF_MENTIONS_FOUND) as usize).copied().unwrap_or(0);
        let owned = |names: BTreeSet<&str>| Vec::from_iter(names.into_iter().map(str::to_owned));
        let labels = [mentions, triggers, pairs].map(owned);
        if labels[Description::main_part_of(task) as usize].is_empty() {
            let (task, key) =
                (task.name(), ["mentions", "events", "relations"][Description::main_part_of(task) as usize]);
            let cause = format!("no record has \"{key}\" with a \"type\", or the teacher of --distil found none");
            return Err(Error::Options(format!("there are no labels for the task {task}: {cause}")));
        }
        Ok(Self {
            labels,
            longest_mention: longest.min(LONGEST_MENTION),
            trigger_types: owned(trigger_types),
            argument_types: owned(argument_types),
            reach: reach.min(FARTHEST_ARGUMENT),
        })
    }
}
