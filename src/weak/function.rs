//! A labelling function: one label, and the conditions under which it votes for it.

use std::collections::BTreeSet;
use std::ops::Range;

use rayon::prelude::*;
use regex::Regex;
use serde::Deserialize;

use super::NONE;
use super::path::Path;
use super::pattern::{Pattern, Types};
use super::scene::{Item, Reach, Scene};
use super::words::Names;
use crate::task::event::UNTYPED;

/// What a function labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Mention,
    Relation,
    Trigger,
    Role,
}

impl Level {
    pub fn name(self) -> &'static str {
        ["mention", "relation", "trigger", "role"][self as usize]
    }

    pub fn slots(self) -> &'static [&'static str] {
        match self {
            Self::Mention => &["mention"],
            Self::Trigger => &["trigger"],
            Self::Relation => &["subject", "object"],
            Self::Role => &["trigger", "argument"],
        }
    }
}

/// Of the pairs that share their first mention and meet all else, the one that gets the vote.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Only {
    Nearest,
    First,
}

/// What an item's own words must be. Any of them will do.
#[derive(Default)]
pub struct Wording {
    pub keywords: Vec<Pattern>,
    /// Each as it searches a text, and as it matches the whole of one.
    pub regexes: Vec<[Regex; 2]>,
    pub names: Option<Names>,
}

/// Patterns and paths. Any of them will do.
#[derive(Default)]
pub struct Context {
    pub patterns: Vec<Pattern>,
    pub paths: Vec<Path>,
}

pub struct Function {
    pub name: String,
    pub level: Level,
    pub label: String,
    pub types: [Types; 2],
    /// The types that the schema rules out for a relation's subject and object.
    pub excluded: [BTreeSet<String>; 2],
    /// Only the words between two mentions speak for it, and they do not tell which is the subject.
    pub is_ambiguous: bool,
    /// For a role, the event types in which it votes.
    pub events: BTreeSet<String>,
    pub reach: Reach,
    pub wording: Wording,
    pub context: Context,
    /// Each of these must match too.
    pub when: Vec<Pattern>,
    pub unless: Context,
    pub only: Option<Only>,
    /// The keys of subjects and objects from which it learns patterns.
    pub seeds: Vec<[String; 2]>,
}

impl Wording {
    pub fn is_empty(&self) -> bool {
        self.keywords.is_empty() && self.regexes.is_empty() && self.names.is_none()
    }

    /// The words that it would take for a mention.
    pub fn find(&self, scene: &Scene) -> Vec<Range<usize>> {
        let matches = self.regexes.iter().flat_map(|[search, _]| search.find_iter(&scene.record.text));
        let matches = matches.map(|found| {
            let first = scene.words.partition_point(|word| word.bytes.end <= found.start());
            first..scene.words.partition_point(|word| word.bytes.start < found.end())
        });
        let names = self.names.iter().flat_map(|names| names.find(&scene.words));
        self.keywords.iter().flat_map(|keyword| keyword.find(scene)).chain(matches).chain(names).collect()
    }

    fn admits(&self, scene: &Scene, slots: [usize; 2], level: Level) -> bool {
        let is_between = level == Level::Relation;
        let words = if is_between { scene.between(slots) } else { scene.mentions[slots[1]].words.clone() };
        self.is_empty()
            || self.keywords.iter().any(|keyword| keyword.occurs(scene, slots, words.clone()))
            || self.regexes.iter().any(|regexes| regexes[usize::from(!is_between)].is_match(scene.text(&words)))
            || self.names.as_ref().is_some_and(|names| names.has(&scene.key(slots[1])))
    }
}

impl Context {
    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty() && self.paths.is_empty()
    }

    fn occurs(&self, scene: &Scene, slots: [usize; 2]) -> bool {
        self.patterns.iter().any(|pattern| pattern.occurs(scene, slots, scene.context(slots)))
            || self.paths.iter().any(|path| path.occurs(scene, slots))
    }
}

impl Function {
    pub fn has_paths(&self) -> bool {
        !(self.context.paths.is_empty() && self.unless.paths.is_empty())
    }

    fn is_typed(&self, slot: usize) -> bool {
        let Context { patterns, paths } = &self.context;
        let in_context = patterns.iter().all(|own| own.types(slot)) && paths.iter().all(|own| own.types(slot));
        !self.types[slot].is_any() || in_context && !self.context.is_empty()
    }

    /// Whether the words that it matches become mentions, where none are given.
    pub fn finds(&self) -> bool {
        self.label != NONE && self.level != Level::Relation && !self.wording.is_empty() && !self.is_typed(1)
    }

    /// Whether it would label a mention that no rule has found or typed.
    pub fn needs_mentions(&self) -> bool {
        self.label != NONE
            && match self.level {
                Level::Relation => !(self.is_typed(0) && self.is_typed(1)),
                Level::Trigger => false,
                Level::Mention | Level::Role => self.wording.is_empty() && !self.is_typed(1),
            }
    }

    fn admits(&self, scene: &Scene, Item { slots, event, .. }: Item) -> bool {
        let mentions = slots.map(|slot| &scene.mentions[slot]);
        let is_own_type = self.level != Level::Trigger || !self.types[1].is_any() || !scene.is_given();
        self.types.iter().zip(mentions).all(|(types, mention)| types.admits(mention))
            && (is_own_type || mentions[0].kind().is_none_or(|kind| kind == UNTYPED))
            && self
                .excluded
                .iter()
                .zip(mentions)
                .all(|(types, own)| own.kind().is_none_or(|kind| !types.contains(kind)))
            && event.is_none_or(|event| self.events.contains(event))
            && self.reach.allows(scene.distance(slots))
            && self.wording.admits(scene, slots, self.level)
            && (self.context.is_empty() || self.context.occurs(scene, slots))
            && self.when.iter().all(|pattern| pattern.occurs(scene, slots, scene.context(slots)))
            && !self.unless.occurs(scene, slots)
    }

    /// The items that meet its conditions, in order. Those with the same first mention must be adjacent.
    pub fn select(&self, scenes: &[Scene], items: &[Item]) -> Vec<usize> {
        let admits = |&index: &usize| self.admits(&scenes[items[index].scene], items[index]);
        let mut admitted: Vec<usize> = (0..items.len()).into_par_iter().filter(admits).collect();
        if self.is_ambiguous {
            let pairs = BTreeSet::from_iter(admitted.iter().map(|&index| (items[index].scene, items[index].slots)));
            admitted.retain(|&index| {
                let Item { scene, slots: [subject, object], .. } = items[index];
                let [one, other] = scenes[scene].spans([subject, object]);
                one.start <= other.start || !pairs.contains(&(scene, [object, subject]))
            });
        }
        let Some(only) = self.only else { return admitted };
        let rank = |&index: &usize| {
            let (scene, slots) = (&scenes[items[index].scene], items[index].slots);
            let distance = scene.distance(slots);
            let own = &scene.mentions[slots[1]].chars;
            (matches!(only, Only::Nearest).then_some((distance.sentences, distance.words)), own.start, own.end)
        };
        let siblings = admitted.chunk_by(|&one, &other| items[one].is_sibling(&items[other]));
        siblings.filter_map(|own| own.iter().copied().min_by_key(rank)).collect()
    }
}
