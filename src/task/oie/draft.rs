//! A triple as positions of words in a passage, before it is given offsets.

use super::Style;
use super::meaning::Meaning;
use crate::rank::Candidate;
use crate::search::Path;
use crate::syntax::{Arc, Dep, Reading, Traits};

/// A word of a relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    Word(usize),
    Implied(&'static str),
}

impl Term {
    pub fn word(self) -> Option<usize> {
        match self {
            Self::Word(word) => Some(word),
            Self::Implied(_) => None,
        }
    }
}

/// A step of the path behind a triple.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub step: &'static str,
    pub from: usize,
    pub to: usize,
    pub arc: Option<Arc>,
    pub attention: f32,
    pub score: f32,
}

impl Link {
    /// `describe` gives the name and the arc of a walk's kind of hop.
    pub(super) fn along<K: Copy>(path: &Path<K>, describe: impl Fn(K) -> (&'static str, Option<Arc>)) -> Vec<Self> {
        let links = path.words().zip(&path.hops).map(|(from, hop)| {
            let (step, arc) = describe(hop.kind);
            Self { step, from, to: hop.word, arc, attention: hop.attention, score: hop.score }
        });
        links.collect()
    }
}

/// Each slot has its words in the order in which they are to be read, without punctuation.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub subject: Vec<usize>,
    pub relation: Vec<Term>,
    pub object: Vec<usize>,
    /// The head words of the subject and the object, where these are single mentions.
    pub heads: [Option<usize>; 2],
    /// The head of the clause that states the triple.
    pub predicate: usize,
    pub meaning: Meaning,
    /// The likeliest of the paths that give these words.
    pub trail: Vec<Link>,
    /// The product of the arcs' probabilities, summed over those paths.
    pub support: f32,
    /// The log-odds that the grammar's steps add.
    pub prior: f32,
    pub score: f32,
    /// The named terms that add up to the score's log-odds.
    pub log_odds: Vec<(&'static str, f32)>,
}

impl Draft {
    pub fn relation_words(&self) -> impl Iterator<Item = usize> {
        self.relation.iter().filter_map(|term| term.word())
    }

    pub fn has_word(&self, word: usize) -> bool {
        self.subject.contains(&word) || self.object.contains(&word) || self.relation.contains(&Term::Word(word))
    }

    pub fn has_same_words(&self, other: &Self) -> bool {
        (&self.subject, &self.relation, &self.object) == (&other.subject, &other.relation, &other.object)
    }

    /// The log-odds that the attention along the path adds.
    pub fn attention(&self) -> f32 {
        self.trail.iter().map(|link| link.attention).sum()
    }

    /// What stands in for the ranker where there is none. The head is surer than it is right, so it is held back.
    pub fn path_log_odds(&self) -> f32 {
        let probability = 0.85 * self.support;
        (probability / (1.0 - probability)).ln()
    }

    pub fn candidate(&self, style: Style) -> Candidate {
        Candidate {
            slots: [self.subject.clone(), self.relation_words().collect(), self.object.clone()],
            arcs: self.trail.iter().filter_map(|link| link.arc).collect(),
            support: self.support,
            is_full: style == Style::Full,
        }
    }

    /// Completes any word that a slot cuts at a hyphen, then checks that the slots make a triple.
    pub(super) fn finish(mut self, reading: &Reading) -> Option<Self> {
        let hyphens = (1..reading.tree.words().end.saturating_sub(1))
            .filter(|&word| reading.form(word) == "-" && reading.words.glued[word] && reading.words.glued[word + 1]);
        let joins = hyphens.clone().map(|at| (at - 1, at + 1)).chain(hyphens.rev().map(|at| (at + 1, at - 1)));
        for (inside, other) in joins {
            let is_free = !self.has_word(other);
            let holds = join(&mut self.subject, (inside, other), is_free)
                && join(&mut self.object, (inside, other), is_free)
                && join(&mut self.relation, (Term::Word(inside), Term::Word(other)), is_free);
            if !holds {
                return None;
            }
        }
        for slot in [&mut self.subject, &mut self.object] {
            let is_joint = |word: &usize| reading.tree.dep(*word) == Dep::Cc;
            slot.drain(..slot.iter().take_while(|word| is_joint(word)).count());
            slot.pop_if(|word| is_joint(word));
        }
        let is_content = |&word: &usize| {
            !reading.is(word, Traits::PUNCT | Traits::ADP | Traits::CCONJ | Traits::SCONJ | Traits::PART)
        };
        let has_verb = self.relation.iter().any(|term| {
            term.word()
                .is_none_or(|word| reading.is(word, Traits::VERB | Traits::AUX) || reading.tree.dep(word) == Dep::Cop)
        });
        let overlaps =
            self.subject.iter().any(|&word| self.object.contains(&word) || self.relation.contains(&Term::Word(word)))
                || self.relation_words().any(|word| self.object.contains(&word));
        let has_arguments =
            self.subject.iter().any(is_content) && (self.object.is_empty() || self.object.iter().any(is_content));
        (has_verb && has_arguments && !overlaps).then_some(self)
    }
}

/// Puts `other` beside `inside`, if the slot has that. Fails if another slot has `other`.
fn join<T: Copy + Ord>(slot: &mut Vec<T>, (inside, other): (T, T), is_free: bool) -> bool {
    match slot.iter().position(|&word| word == inside) {
        Some(place) if is_free => slot.insert(place + usize::from(other > inside), other),
        Some(_) => return slot.contains(&other),
        None => {}
    }
    true
}
