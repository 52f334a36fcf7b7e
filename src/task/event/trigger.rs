//! The words that stand for events, and their types.

use std::ops::Range;

use super::EventFinder;
use super::ontology::EventType;
use super::recipe::Score;
use super::scene::{Given, Scene};
use crate::document::overlap;
use crate::error::Result;
use crate::syntax::{Dep, Traits};

/// The type of a given mention that is a trigger of a type not yet known.
pub const UNTYPED: &str = "trigger";

#[derive(Clone)]
pub struct Trigger<'a> {
    pub bytes: Range<usize>,
    pub words: Range<usize>,
    pub head: usize,
    pub kind: &'a EventType,
    pub score: Score,
    is_alias: bool,
}

impl Trigger<'_> {
    /// The words that no argument may have. One that only stands in for its sentence may be an argument too.
    pub fn reserved(&self) -> Range<usize> {
        if self.kind.whole_sentence && !self.is_alias { 0..0 } else { self.words.clone() }
    }
}

/// Where an alias matches, and its length.
type Match = (Range<usize>, usize);

impl EventFinder {
    pub(super) fn is_trigger(&self, given: &Given) -> bool {
        let is_typed = |kind| self.ontology.event(kind).is_some() && !self.ontology.entities.contains_key(kind);
        given.kind.is_some_and(|kind| kind == UNTYPED || is_typed(kind))
    }

    /// In the order of the text.
    pub(super) fn triggers(&self, scene: &Scene, are_given: bool) -> Result<Vec<Trigger<'_>>> {
        let mut candidates = if are_given { self.given_candidates(scene)? } else { self.candidates(scene)? };
        candidates.retain(|trigger| trigger.score.may_reach(self.threshold(trigger.kind.threshold)));
        candidates
            .sort_by(|one, other| one.words.start.cmp(&other.words.start).then(one.score.best_first(&other.score)));
        let runs = candidates.chunk_by(|one, other| one.words.start == other.words.start);
        let mut candidates = Vec::from_iter(runs.flat_map(|run| run.iter().take(self.shortlist)).cloned());
        // A denied event is found like any other, and marked later.
        let affirmed = scene.affirmed();
        let asked =
            candidates.iter_mut().map(|Trigger { score, kind, .. }| (score, &*affirmed, kind.hypotheses.clone()));
        self.entail(asked)?;

        candidates.sort_by(|one, other| one.score.best_first(&other.score));
        let mut kept: Vec<Trigger> = Vec::new();
        for (rank, trigger) in candidates.iter().enumerate() {
            let is_certain = trigger.score.log_odds.is_infinite();
            let excludes = |other: &Trigger| {
                overlap(&trigger.bytes, &other.bytes) || trigger.kind.whole_sentence && other.kind.whole_sentence
            };
            let rival =
                candidates[rank + 1..].iter().find(|other| excludes(other) && other.kind.name != trigger.kind.name);
            let lead = trigger.score.probability() - rival.map_or(0.0, |rival| rival.score.probability());
            let passes = trigger.score.probability() >= self.threshold(trigger.kind.threshold);
            if is_certain || passes && lead >= self.selection.min_margin && !kept.iter().any(excludes) {
                kept.push(trigger.clone());
            }
        }
        kept.sort_by_key(|trigger| trigger.bytes.start);
        Ok(kept)
    }

    fn given_candidates(&self, scene: &Scene) -> Result<Vec<Trigger<'_>>> {
        let (mut candidates, mut untyped) = (Vec::new(), Vec::new());
        let trigger = |given: &Given, kind, score| Trigger {
            bytes: given.bytes.clone(),
            ..Trigger::new(scene, given.words.clone(), kind, score, true)
        };
        for given in scene.given.iter().filter(|given| self.is_trigger(given)) {
            match given.kind.and_then(|kind| self.ontology.event(kind)) {
                Some(kind) => candidates.push(trigger(given, kind, Score::certain())),
                None => untyped.push(given),
            }
        }
        let vectors = self.vectors.of(untyped.iter().map(|given| &scene.text[given.bytes.clone()]))?;
        for kind in self.ontology.events.iter().filter(|_| !untyped.is_empty()) {
            let matches = matches(scene, kind);
            for given in &untyped {
                let own = matches.iter().filter(|(words, _)| overlap(words, &given.words));
                let alias = own.map(|(_, length)| *length).max();
                let nearness = kind.gloss.nearness(&vectors[&scene.text[given.bytes.clone()]]);
                let score = self.first_score(scene, &given.words, kind, alias, nearness).with("given", true);
                candidates.push(trigger(given, kind, score));
            }
        }
        Ok(candidates)
    }

    /// For each type, the words that its aliases match, or else the one verb or noun that is most like them.
    fn candidates(&self, scene: &Scene) -> Result<Vec<Trigger<'_>>> {
        let tree = &scene.passage.tree;
        let can_be_event = |word: usize| {
            let is_attribute = matches!(tree.dep(word), Dep::Compound | Dep::Flat | Dep::NmodDesc);
            scene.is(word, Traits::VERB | Traits::NOUN) && !is_attribute && !scene.is(word, Traits::ROLE | Traits::TIME)
        };
        let open = Vec::from_iter(tree.words().filter(|&word| can_be_event(word)));
        let vectors = self.vectors.of(open.iter().map(|&word| scene.words[word].lemma.as_str()).chain([scene.text]))?;
        let mut candidates = Vec::new();
        for kind in &self.ontology.events {
            let nearness = |word: usize| match kind.whole_sentence {
                true => kind.gloss.nearness(&vectors[scene.text]),
                false => kind.gloss.nearness(&vectors[scene.words[word].lemma.as_str()]),
            };
            let mut found =
                Vec::from_iter(matches(scene, kind).into_iter().map(|(words, length)| (words, Some(length))));
            if found.is_empty() {
                let best = match kind.whole_sentence {
                    true => scene.head_of(tree.words()),
                    false => open.iter().copied().max_by(|&one, &other| nearness(one).total_cmp(&nearness(other))),
                };
                found.extend(best.map(|word| (word..word + 1, None)));
            }
            for (words, alias) in found {
                let nearness = if alias.is_some() && !kind.whole_sentence { 1.0 } else { nearness(words.start) };
                let score = self.first_score(scene, &words, kind, alias, nearness);
                let mut trigger = Trigger::new(scene, words, kind, score, alias.is_some());
                let (head, is_linking) = (trigger.head, scene.is(trigger.head, Traits::ADP | Traits::SCONJ));
                trigger.score.add("noun", scene.is(head, Traits::NOUN));
                trigger.score.add("linking", is_linking);
                trigger.score.add("attribute", !can_be_event(head) && !is_linking || tree.dep(head) == Dep::Amod);
                candidates.push(trigger);
            }
        }
        Ok(candidates)
    }

    fn first_score(
        &self,
        scene: &Scene,
        words: &Range<usize>,
        kind: &EventType,
        alias: Option<usize>,
        nearness: f32,
    ) -> Score {
        let roles = self.ontology.events.iter().flat_map(|kind| &kind.roles);
        let mut takers = roles.filter(|role| role.types.iter().any(|kind| kind == UNTYPED));
        Score::new(if kind.whole_sentence { self.recipes.sentences } else { self.recipes.triggers })
            .with("alias", alias.is_some())
            .with("alias-words", alias.map_or(0, |length| length.saturating_sub(1)) as f32)
            .with("embed", nearness)
            .with("argument", takers.any(|role| role.cues.iter().any(|cue| cue.surrounds(&scene.words, words))))
    }
}

impl<'a> Trigger<'a> {
    fn new(scene: &Scene, words: Range<usize>, kind: &'a EventType, score: Score, is_alias: bool) -> Self {
        let head = scene.head_of(words.clone()).unwrap_or(words.start);
        Self { bytes: scene.bytes_of(&words), words, head, kind, score, is_alias }
    }
}

/// The longest at each word.
fn matches(scene: &Scene, kind: &EventType) -> Vec<Match> {
    let at = |start| {
        let found = kind.aliases.iter().filter_map(|alias| Some((alias.at(&scene.words, start)?, alias.length())));
        found.max_by_key(|(words, length)| (*length, words.end))
    };
    (0..scene.words.len()).filter_map(at).collect()
}
