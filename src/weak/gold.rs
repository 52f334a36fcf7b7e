//! Labelled records, against which the report scores votes.

use std::collections::{BTreeSet, HashMap};

use super::NONE;
use super::function::Level;
use super::report::Truth;
use super::scene::{Item, Scene};
use crate::error::{Error, Result};
use crate::io::labelled::{LabelledRecord, Labelling};

/// For each scene, the gold record that has its text.
pub struct Gold<'a>(Vec<Option<&'a LabelledRecord>>);

impl<'a> Gold<'a> {
    pub fn new(records: &'a [LabelledRecord], scenes: &[Scene], notes: &mut Vec<String>) -> Result<Self> {
        // A text may come twice, with other pairs in question, so the same name goes first.
        let by_name = HashMap::<_, _>::from_iter(records.iter().rev().map(|gold| ((&gold.id, &gold.text), gold)));
        let by_text = HashMap::<_, _>::from_iter(records.iter().rev().map(|gold| (&gold.text, gold)));
        let own = |Scene { record, .. }: &Scene| {
            by_name.get(&(&record.id, &record.text)).or(by_text.get(&record.text)).copied()
        };
        let texts = BTreeSet::from_iter(scenes.iter().map(|scene| &scene.record.text));
        match records.iter().filter(|gold| !texts.contains(&gold.text)).count() {
            0 => {}
            all if all == records.len() => {
                return Err(Error::Options(
                    "no gold record has the text of an input; give the gold file as an input too".into(),
                ));
            }
            count => notes.push(format!("gold records that are not scored, as no input has their text: {count}")),
        }
        Ok(Self(scenes.iter().map(own).collect()))
    }

    pub fn truth(&self, level: Level, scenes: &[Scene], items: &[Item]) -> Truth<'a> {
        let mut listed = HashMap::<_, BTreeSet<&str>>::new();
        for (index, gold) in self.0.iter().enumerate().filter_map(|(index, gold)| Some((index, (*gold)?))) {
            let mut add = |slots: [usize; 2], labelling: &'a Labelling, types: &'a [String]| {
                let words =
                    slots.map(|slot| scenes[index].words_of(&(gold.mentions[slot].start..gold.mentions[slot].end)));
                let labels = labelling.weighted().filter(|label| label.1 > 0.5).map(|label| label.0);
                listed.entry((index, words)).or_default().extend(labels.chain(types.iter().map(String::as_str)));
            };
            match level {
                Level::Mention => {
                    (0..).zip(&gold.mentions).for_each(|(slot, own)| add([slot; 2], &own.labelling, &own.types))
                }
                Level::Relation => {
                    gold.relations.iter().for_each(|own| add([own.subject, own.object], &own.labelling, &[]))
                }
                Level::Trigger => gold.events.iter().for_each(|own| add([own.trigger; 2], &own.labelling, &[])),
                Level::Role => gold.events.iter().for_each(|event| {
                    event.arguments.iter().for_each(|own| add([event.trigger, own.mention], &own.labelling, &[]));
                }),
            }
        }
        let labels =
            |item: &Item| match (self.0[item.scene], listed.get(&(item.scene, scenes[item.scene].spans(item.slots)))) {
                (_, Some(labels)) if !labels.is_empty() => labels.iter().copied().collect(),
                (Some(gold), own) if own.is_some() || !gold.partial => vec![NONE],
                _ => Vec::new(),
            };
        Truth {
            labels: items.iter().map(labels).collect(),
            positives: listed.values().flatten().filter(|&&label| label != NONE).count(),
        }
    }
}
