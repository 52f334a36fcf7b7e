//! A document's events, and what its words say of them, before any model is asked.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use jiff::civil;

use super::clause::{Clauses, IN_PHRASE, Phrase, Role, Tense};
use super::dates::{Calendar, Dated};
use super::measure;
use super::words::{ADVERBIALS, Aspect, Cue, PATTERNS, WORDS};
use crate::document::Sentence;
use crate::syntax::{Dep, Traits};
use crate::task::document::Parsed;
use crate::task::oie::Meaning;
use crate::triple::Modality;

/// The words on either side of an event that the models read with it.
const CONTEXT: usize = 40;

pub struct Event<'a> {
    pub sentence: &'a Sentence,
    /// Its sentence's place among those that were read.
    pub place: usize,
    pub bytes: Range<usize>,
    /// Its place among the sentence's given mentions.
    pub given: Option<usize>,
    pub phrase: Phrase,
    pub tense: Option<Tense>,
    pub is_noun: bool,
    pub is_saying: bool,
    /// It is what its sentence, or what is said in it, is mainly about.
    pub is_main: bool,
    pub is_denied: bool,
    pub modality: Option<Modality>,
    pub governor: Option<(usize, Role)>,
    /// The verb of saying whose content it is.
    pub said_by: Option<usize>,
    pub dates: Vec<Dated>,
    pub stated: Vec<(Aspect, Range<usize>)>,
    pub hour: Option<f64>,
}

impl Event<'_> {
    /// Bytes of its sentence.
    pub fn context(&self) -> Range<usize> {
        let words = self.sentence.words_of(&self.bytes);
        self.sentence
            .bytes_of(&(words.start.saturating_sub(CONTEXT)..self.sentence.word_bytes.len().min(words.end + CONTEXT)))
    }
}

/// Events are numbered in the text's order.
pub struct Story<'a> {
    pub events: Vec<Event<'a>>,
    /// What the text says of the first event against the second.
    pub cues: BTreeSet<([usize; 2], Cue)>,
    calendar: Calendar,
    last_main: Option<usize>,
}

/// A passage, and the events among its words.
pub(super) struct Scene<'a> {
    pub clauses: &'a Clauses<'a>,
    pub sentence: &'a Sentence,
    /// Its first word in the sentence.
    pub start: usize,
    events: BTreeMap<usize, usize>,
}

impl Scene<'_> {
    /// The highest of the passage's words in some bytes.
    fn head(&self, bytes: &Range<usize>) -> Option<usize> {
        let (tree, words) = (&self.clauses.tree, self.sentence.words_of(bytes));
        let words = Some(words).filter(|words| (self.start..self.start + tree.words().end).contains(&words.start))?;
        let own = (words.start - self.start..words.end - self.start).filter(|word| tree.words().contains(word));
        own.min_by_key(|&word| tree.ancestry(word).count())
    }

    /// The event that a word is, or only says to happen.
    fn event(&self, word: usize) -> Option<usize> {
        self.events.get(&word).copied().or_else(|| self.event(self.clauses.stand_in(word)?))
    }

    /// The event that an expression of time, or an adverbial, is about.
    pub fn owner(&self, bytes: &Range<usize>) -> Option<usize> {
        let (clauses, own, head) = (self.clauses, self.sentence.words_of(bytes), self.head(bytes)?);
        let mut below = head;
        for word in clauses.tree.ancestry(head).skip(1) {
            let dep = clauses.tree.dep(std::mem::replace(&mut below, word));
            let is_attribute =
                IN_PHRASE.has(dep) || dep == Dep::NmodPoss || clauses.has(head, Dep::Case, Traits::GENITIVE);
            match self.event(word) {
                Some(event) if !own.contains(&(self.start + word)) => return Some(event),
                _ if clauses.is_predicate(word) => {
                    return self.event(clauses.relating(word).and(clauses.relata(word)[1])?);
                }
                _ if WORDS.lists.periods.has(clauses.form(word)) => {}
                _ if is_attribute && !clauses.is(word, Traits::TIME | Traits::NUM) => return None,
                _ => {}
            }
        }
        None
    }

    /// The nearest event above a word, and the cues on the way to it. Beyond a state, they say nothing of it.
    fn governor(&self, word: usize) -> Option<(usize, Role, Vec<Cue>)> {
        let (clauses, own) = (self.clauses, self.event(word));
        let (mut cues, mut role, mut is_direct) = (Vec::new(), None, true);
        for (below, above) in clauses.tree.ancestry(word).zip(clauses.tree.ancestry(word).skip(1)) {
            let is_listed = clauses.tree.dep(below) == Dep::Conj;
            // The items of a list of nouns share its place, and a verb follows the item before it.
            if is_listed && !clauses.is_predicate(below) {
                continue;
            }
            let is_own = self.event(below) == own;
            if is_own || !clauses.is_predicate(below) && !clauses.is_verb(word) {
                let found = clauses.cues(below);
                if !cues.iter().any(|cue| *cue < Cue::MaybeCause)
                    && (is_own || found.iter().any(|cue| *cue < Cue::MaybeCause))
                {
                    cues = found;
                }
            }
            role = if is_own { Some(clauses.role(below)) } else { role };
            let siblings = clauses.tree.by(above, Dep::Conj).rev().filter(|&other| is_listed && other < below);
            if let Some(event) =
                siblings.chain([above]).filter_map(|other| self.event(other)).find(|&event| Some(event) != own)
            {
                return Some(if is_direct { (event, role?, cues) } else { (event, Role::Other, Vec::new()) });
            }
            is_direct &= !clauses.is_predicate(above) || clauses.is_infinitive(above) || self.event(above) == own;
        }
        None
    }

    fn speaker(&self, word: usize) -> Option<usize> {
        let (clauses, tree) = (self.clauses, &self.clauses.tree);
        let verb = tree.ancestry(word).find_map(|clause| {
            let above = Some(tree.head(clause)).filter(|_| matches!(tree.dep(clause), Dep::Ccomp | Dep::Parataxis));
            let is_remark =
                |&verb: &usize| !clauses.is(verb, Traits::HAS_CLAUSE) && tree.ancestry(word).all(|above| above != verb);
            above
                .into_iter()
                .chain(tree.by(clause, Dep::Parataxis).filter(is_remark))
                .find(|&verb| clauses.is_saying(verb))
        });
        self.event(verb?)
    }

    /// The events of a word, of the phrase that completes it ("a week of rain"), and of the list that it starts.
    fn listed(&self, word: usize) -> Vec<usize> {
        let of_item =
            |item| self.event(item).or_else(|| self.clauses.tree.by(item, Dep::Nmod).find_map(|word| self.event(word)));
        self.clauses.items(word).filter_map(of_item).collect()
    }
}

impl<'a> Story<'a> {
    /// `date` is when the text was written, unless its record says otherwise.
    pub fn read(sentences: &'a [Parsed], date: Option<civil::Date>) -> Self {
        let calendar = Calendar::new(sentences[0].sentence.date().or(date));
        let mut story = Self { events: Vec::new(), cues: BTreeSet::new(), calendar, last_main: None };
        for (place, Parsed { sentence, passages, .. }) in sentences.iter().enumerate() {
            let stated = PATTERNS
                .iter()
                .flat_map(|(aspect, pattern)| pattern.find(&sentence.text).map(|(bytes, _)| (*aspect, bytes)));
            let adverbials = ADVERBIALS
                .iter()
                .flat_map(|(cue, pattern)| pattern.find(&sentence.text).map(|(bytes, _)| (*cue, bytes)));
            let (stated, adverbials) = (Vec::from_iter(stated), Vec::from_iter(adverbials));
            for passage in passages {
                passage.read(sentence, |reading, renderer| {
                    let clauses = &Clauses::new(reading, renderer);
                    let mut scene =
                        Scene { clauses, sentence, start: passage.passage.range.start, events: BTreeMap::new() };
                    story.add_events(&mut scene, sentence, place);
                    story.add_links(&scene, &adverbials, place);
                    story.add_times(&scene, &stated, place);
                });
            }
        }
        story
    }

    pub fn says(&self, pair: [usize; 2], cue: Cue) -> bool {
        self.cues.contains(&(pair, cue))
    }

    fn add_events(&mut self, scene: &mut Scene, sentence: &'a Sentence, place: usize) {
        let (clauses, tree) = (scene.clauses, &scene.clauses.tree);
        let mut found: Vec<(usize, Range<usize>, Option<usize>)> = match &sentence.given {
            Some(given) => {
                let mentions = given.mentions.iter().enumerate();
                mentions
                    .filter_map(|(number, (bytes, _))| Some((scene.head(bytes)?, bytes.clone(), Some(number))))
                    .collect()
            }
            None => {
                let words = tree.words().filter(|&word| clauses.is_event(word));
                words.map(|word| (word, sentence.word_bytes[scene.start + word].clone(), None)).collect()
            }
        };
        found.sort_by_key(|(word, ..)| *word);
        for (word, bytes, given) in found {
            scene.events.entry(word).or_insert(self.events.len());
            let meaning = Meaning::of_word(clauses, word);
            self.events.push(Event {
                sentence,
                place,
                bytes,
                given,
                phrase: clauses.phrase(word),
                tense: clauses.tense(word),
                is_noun: !clauses.is_verb(word),
                is_saying: clauses.is_saying(word),
                is_main: false,
                is_denied: given.is_none() && meaning.negated,
                modality: meaning.modality,
                governor: None,
                said_by: None,
                dates: Vec::new(),
                stated: Vec::new(),
                hour: None,
            });
        }
    }

    fn add_links(&mut self, scene: &Scene, adverbials: &[(Cue, Range<usize>)], place: usize) {
        let (clauses, tree) = (scene.clauses, &scene.clauses.tree);
        let previous = self.last_main.filter(|&event| self.events[event].place + 1 >= place);
        for word in tree.words() {
            let Some(own) = scene.event(word) else { continue };
            let is_top = |clause| match tree.dep(clause) {
                Dep::Root | Dep::Conj | Dep::Parataxis => true,
                dep => dep == Dep::Ccomp && clauses.is_saying(tree.head(clause)),
            };
            self.events[own].is_main |= tree.ancestry(word).all(is_top);
            if let Some((governor, role, cues)) = scene.governor(word) {
                self.events[own].governor.get_or_insert((governor, role));
                self.cues.extend(cues.into_iter().map(|cue| ([own, governor], cue)));
            }
            self.events[own].said_by = self.events[own].said_by.or(scene.speaker(word)).filter(|&verb| verb != own);
        }
        for verb in tree.words() {
            let Some((cue, _)) = clauses.relating(verb) else { continue };
            let [subject, object] = clauses.relata(verb);
            let subjects = match subject {
                Some(word) if clauses.is(word, Traits::DEICTIC | Traits::NEUTER) => Vec::from_iter(previous),
                Some(word) if !scene.listed(word).is_empty() || tree.dep(verb) != Dep::AclRelcl => scene.listed(word),
                _ => Vec::from_iter(
                    tree.ancestry(verb)
                        .find(|&word| word != verb && clauses.is_verb(word))
                        .and_then(|word| scene.event(word)),
                ),
            };
            let cue = if Meaning::of_word(clauses, verb).negated { Cue::Unrelated } else { cue };
            for object in object.into_iter().flat_map(|word| scene.listed(word)) {
                self.cues.extend(
                    subjects.iter().filter(|&&subject| subject != object).map(|&subject| ([subject, object], cue)),
                );
            }
        }
        for (cue, bytes) in adverbials {
            let Some(own) = scene.owner(bytes) else { continue };
            let other = match self.events[own].governor {
                Some((governor, role)) if role != Role::Other && governor < own => Some(governor),
                _ => previous.filter(|_| self.events[own].is_main),
            };
            self.cues.extend(other.map(|other| ([own, other], *cue)));
        }
        let mains =
            scene.events.values().copied().filter(|&event| self.events[event].is_main && !self.events[event].is_denied);
        self.last_main = mains.max_by_key(|&event| (!self.events[event].is_saying, event)).or(self.last_main);
    }

    fn add_times(&mut self, scene: &Scene, stated: &[(Aspect, Range<usize>)], place: usize) {
        for (aspect, bytes) in stated {
            let Some(event) = scene.owner(bytes).map(|event| &mut self.events[event]) else { continue };
            // The patterns come in order of merit.
            if event.stated.iter().all(|(known, _)| known != aspect) {
                event.stated.push((*aspect, bytes.clone()));
                event.hour = event
                    .hour
                    .or(measure::hour(&scene.sentence.text[bytes.clone()]).filter(|_| *aspect == Aspect::Time));
            }
        }
        let is_future =
            |event: usize| matches!(self.events[event].tense, Some(Tense::Future | Tense::Modal | Tense::Present));
        for (event, dated) in self.calendar.read(scene, place, is_future) {
            let is_habit = |(aspect, bytes): &(Aspect, Range<usize>)| {
                *aspect == Aspect::Frequency && bytes.contains(&dated.bytes.start)
            };
            if !stated.iter().any(is_habit) {
                self.events[event].dates.push(dated);
            }
        }
    }
}
