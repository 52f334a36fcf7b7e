//! A zero-shot mode as one more voter.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::NONE;
use super::function::Level;
use super::scene::{Item, Scene, Source};
use super::votes::Voter;
use crate::document::Sentence;
use crate::engine::{Engine, Extracted, Options};
use crate::error::{Error, Result};
use crate::triple::{Argument, Task, Triple};

/// A scene, and the words of an item's slots.
type Place = (usize, [Range<usize>; 2]);

/// What one mode has extracted.
pub struct ZeroShot {
    name: String,
    task: Task,
    /// By level. The best label comes first.
    labels: [HashMap<Place, Vec<(f32, String)>>; 4],
    /// The scenes that it could not read in full. There, its silence is no vote.
    unread: HashSet<usize>,
}

impl ZeroShot {
    /// Runs the engine, and adds the mentions that it finds to their scenes.
    pub fn run(options: &Options, scenes: &mut [Scene], notes: &mut Vec<String>) -> Result<Self> {
        let name = format!("zero-shot {}", options.mode.name());
        let mut voter = Self { name, task: options.task, labels: Default::default(), unread: HashSet::new() };
        // Records need not have different names, so each goes by its number.
        let sentences = Vec::from_iter(scenes.iter().enumerate().flat_map(|(index, scene)| {
            let doc = Arc::<str>::from(index.to_string());
            scene.sentences.iter().map(move |sentence| Ok(Sentence { doc: doc.clone(), ..sentence.clone() }))
        }));
        let number = |place: &str| place.split(',').next()?.parse::<usize>().ok();
        for extracted in Engine::new(options)?.extract(sentences.into_iter()) {
            let (place, cause) = match extracted {
                Ok(Extracted::Triples(triples)) => {
                    let own = triples.iter().filter(|triple| !triple.negated);
                    own.for_each(|triple| {
                        _ = number(&triple.doc).map(|index| voter.take(triple, index, &mut scenes[index]))
                    });
                    continue;
                }
                Ok(Extracted::Foreign { doc, language, sentences }) => {
                    (doc.to_string(), format!("sentences skipped as {language}: {sentences}"))
                }
                Ok(_) => continue,
                Err(Error::Input { place, cause }) => (place, cause),
                Err(error) => return Err(error),
            };
            let index = number(&place).ok_or_else(|| Error::input(place, &cause))?;
            notes.push(format!("{}: {}: {cause}", scenes[index].record.id, voter.name));
            voter.unread.insert(index);
        }
        let all = voter.labels.iter_mut().flat_map(HashMap::values_mut);
        all.for_each(|labels| labels.sort_by(|one, other| other.0.total_cmp(&one.0).then(one.1.cmp(&other.1))));
        Ok(voter)
    }

    fn take(&mut self, triple: &Triple, index: usize, scene: &mut Scene) -> Option<()> {
        let words = |argument: &Argument| Some(scene.words_of(&(argument.start?..argument.end?)));
        let (subject, object) = (words(&triple.subject)?, words(&triple.object));
        let mut add = |level: Level, slots: [&Range<usize>; 2], label: Option<&String>| {
            let own = label.map(|label| (triple.score, label.clone()));
            self.labels[level as usize].entry((index, slots.map(Range::clone))).or_default().extend(own);
        };
        let source = match (self.task, &object) {
            (Task::Ner | Task::Typing, _) => {
                add(Level::Mention, [&subject; 2], Some(&triple.object.text));
                Source::Proposed
            }
            (Task::Event, None) => {
                add(Level::Trigger, [&subject; 2], triple.subject.kind.as_ref());
                return Some(());
            }
            (task, object) => {
                let (object, is_event) = (object.as_ref()?, task == Task::Event);
                add(
                    if is_event { Level::Role } else { Level::Relation },
                    [&subject, object],
                    Some(&triple.relation.text),
                );
                add(Level::Mention, [object; 2], triple.object.kind.as_ref());
                add(Level::Mention, [&subject; 2], triple.subject.kind.as_ref().filter(|_| !is_event));
                Source::Extracted
            }
        };
        if !scene.is_given() {
            let found = object.into_iter().chain((self.task != Task::Event).then_some(subject));
            found.for_each(|words| _ = scene.add(words, source));
        }
        Some(())
    }

    /// The scenes and words of the items of a level to which it gave a label, in order.
    pub fn places(&self, level: Level) -> Vec<&Place> {
        let mut places = Vec::from_iter(self.labels[level as usize].keys());
        places.sort_by_key(|(scene, slots)| (*scene, slots.clone().map(|words| (words.start, words.end))));
        places
    }

    /// It votes for no label where it has considered an item and given it none.
    pub fn voter(&self, level: Level, scenes: &[Scene], items: &[Item]) -> Voter {
        let mut voter = Voter::new(&self.name, []);
        let is_typing = self.task == Task::Typing;
        for (index, item) in items.iter().enumerate() {
            let scene = &scenes[item.scene];
            let labels = |level: Level, slots| self.labels[level as usize].get(&(item.scene, scene.spans(slots)));
            let own = labels(level, item.slots).map_or(&[][..], Vec::as_slice);
            own.iter().take(if is_typing { usize::MAX } else { 1 }).for_each(|(_, label)| voter.vote(index, label));
            let is_considered =
                |&slot: &usize| scene.mentions[slot].is_considered || scene.mentions[slot].source == Source::Extracted;
            let has_judged = match level {
                Level::Mention => matches!(self.task, Task::Ner | Task::Typing) && is_considered(&item.slots[0]),
                Level::Relation => item.slots.iter().all(is_considered),
                Level::Trigger => true,
                Level::Role => labels(Level::Trigger, [item.slots[0]; 2]).is_some() && is_considered(&item.slots[1]),
            };
            if has_judged && (own.is_empty() || is_typing) && !self.unread.contains(&item.scene) {
                voter.vote(index, NONE);
            }
        }
        voter
    }
}
