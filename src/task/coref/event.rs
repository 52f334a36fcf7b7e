//! Mentions of events, and which earlier one each repeats. That is asked as entailment.

use std::collections::BTreeSet;
use std::ops::Range;

use rayon::prelude::*;
use rust_stemmers::{Algorithm, Stemmer};

use super::ask::SUREST;
use super::axes::Axes;
use super::english::{ENGLISH, Terms};
use super::mention::Locator;
use crate::document::Sentence;
use crate::error::Result;
use crate::mode::Entailment;
use crate::model::kernels::rows::dot;
use crate::odds::logistic;
use crate::schema::fill;
use crate::syntax::{Dep, Extent, Reading, SUBJECTS, Traits};
use crate::task::document::ParsedPassage;
use crate::task::oie::Renderer;
use crate::triple::Explanation;

/// Segments within which an event is told of again.
const REACH: usize = 8;
const MOST_CANDIDATES: usize = 2;
/// The least cosine between triggers that are asked about.
const SURE_NOUN: f32 = 0.25;
const DOUBTFUL_NOUN: f32 = 0.45;
const VERB_AFTER_VERB: f32 = 0.5;
const OTHER_PAIR: f32 = 0.65;
/// The least place of an unlisted noun on the axis of events, and of one with the verb's own stem.
const LEAST_EVENTNESS: [f32; 2] = [0.4, -0.7];
const SURELY_EVENT: f32 = 0.8;
/// Triggers whose vectors are held at a time.
const AT_ONCE: usize = 512;

pub struct Event {
    /// The number of its segment in the document.
    pub segment: usize,
    /// Of its sentence.
    pub bytes: Range<usize>,
    pub given: Option<usize>,
    trigger: String,
    stem: String,
    is_noun: bool,
    /// A verb, or a noun that is listed as an event's.
    is_plain: bool,
    /// It may be one that has been told of: not "a strike", "the next strike" or "struck again".
    may_repeat: bool,
    /// An infinitive, which a verb that tells what happened does not repeat.
    is_aim: bool,
    /// The words that tell of it, and the least that they say.
    premise: String,
    statement: String,
    /// Its years, its named days and months, and its named places.
    setting: [BTreeSet<String>; 3],
}

/// The events of a passage: those among its given mentions, if its sentence has any.
pub fn events(sentence: &Sentence, parsed: &ParsedPassage, segment: usize) -> Vec<Event> {
    let (locator, stemmer, lists) =
        (Locator::new(sentence, parsed), Stemmer::create(Algorithm::English), &ENGLISH.words);
    parsed.read(sentence, |reading, renderer| {
        let (tree, given) = (&reading.tree, locator.given(reading));
        let event = |head: usize| {
            let given = given.iter().find(|given| given.2 == head).map(|given| given.0);
            let (trigger, is_noun) = (reading.form(head), reading.is(head, Traits::NOUN));
            let stem = stemmer.stem(trigger).into_owned();
            let is_event = match is_noun {
                true => {
                    tree.dep(head) != Dep::Compound
                        && !reading.is(head, Traits::TIME | Traits::ROLE | Traits::BOUND)
                        && (!reading.is(head, Traits::PLURAL) || lists.events.has(&stem) || given.is_some())
                }
                false => {
                    reading.is(head, Traits::VERB)
                        && !matches!(tree.dep(head), Dep::Amod | Dep::Case | Dep::Compound)
                        && !reading.is(head, Traits::HAS_CLAUSE | Traits::HAS_CONTROL)
                        && (!reading.is(head, Traits::REPORTING) || reading.is(head, Traits::HAS_OBJECT))
                        && !reading.is_negated(head)
                        && !lists.states.has(&stem)
                }
            };
            if !is_event || sentence.given.is_some() && given.is_none() {
                return None;
            }
            let is_known = |word: usize| tree.dep(word) == Dep::NmodPoss || lists.definite.has(reading.form(word));
            // A verb in the plain present or the infinitive tells of a habit or an aim.
            let is_particular = match is_noun {
                true => tree.by(head, [Dep::Det, Dep::NmodPoss]).any(is_known),
                false => {
                    (reading.is(head, Traits::PAST | Traits::HAS_AUXILIARY)
                        || !reading.is(head, Traits::FINITE | Traits::INFINITIVE))
                        && (subject(reading, head).is_some() || reading.is(head, Traits::HAS_OBJECT))
                }
            };
            let mut modifiers = tree.by(head, [Dep::Det, Dep::Amod, Dep::Advmod]);
            let top = tree
                .ancestry(head)
                .find(|&word| !is_noun || tree.head(word) == word || reading.is(word, Traits::HAS_SUBJECT));
            let top = subject(reading, top?).map_or(top?, |subject| tree.head(subject));
            let (first, last) = reading.edges(top);
            let bytes = locator.bytes(&(head..head + 1));
            Some(Event {
                segment,
                bytes: locator.start() + bytes.start..locator.start() + bytes.end,
                may_repeat: is_particular && !modifiers.any(|word| lists.novel.has(reading.form(word))),
                premise: locator.text()[locator.bytes(&(first..last + 1))].to_owned() + ".",
                statement: statement(reading, renderer, head, is_noun),
                setting: setting(reading, head),
                is_plain: !is_noun || lists.events.has(trigger) || lists.events.has(&stem),
                is_aim: !is_particular && reading.is(head, Traits::INFINITIVE),
                trigger: trigger.to_owned(),
                given,
                stem,
                is_noun,
            })
        };
        tree.words().filter_map(event).collect()
    })
}

/// Its own, or that of the first verb in its list.
fn subject(reading: &Reading, verb: usize) -> Option<usize> {
    [verb, reading.first_conjunct(verb)].into_iter().find_map(|verb| reading.tree.first(verb, SUBJECTS))
}

fn statement(reading: &Reading, renderer: &Renderer, head: usize, is_noun: bool) -> String {
    let (tree, wording, text) = (&reading.tree, &ENGLISH.wording, |words: &[usize]| renderer.argument(words).text);
    if is_noun {
        let words =
            reading.mention(head, Extent::Restricted, &Vec::from_iter(tree.by(head, [Dep::Det, Dep::NmodPoss])));
        return fill(&wording.event, &[("noun", &text(&words))]);
    }
    let doer = subject(reading, head).map(|subject| reading.antecedent(subject).unwrap_or(subject));
    // "He served" is true of too many events.
    let is_vague = doer.is_none_or(|doer| !reading.is(doer, Traits::NOUN) && !reading.is(head, Traits::PASSIVE));
    let phrase =
        reading.complements(head).find(|&word| word > head && is_vague && !reading.is(head, Traits::HAS_OBJECT));
    let doer = doer.map_or(wording.someone.clone(), |doer| text(&reading.list(doer, Extent::Genitive, &[head])));
    let mut words = reading.verb_group(head);
    // In "arrested and questioned the student", the object serves both.
    words.extend(
        reading
            .complements(head)
            .filter(|&word| tree.dep(word) == Dep::Obj)
            .flat_map(|object| reading.list(object, Extent::Genitive, &[])),
    );
    words.extend(
        phrase
            .into_iter()
            .flat_map(|phrase| [reading.marker(phrase, Dep::Case), reading.mention(phrase, Extent::Core, &[])])
            .flatten(),
    );
    fill(&wording.hypothesis, &[("before", &(doer + " ")), ("word", &text(&words)), ("after", "")])
}

fn setting(reading: &Reading, head: usize) -> [BTreeSet<String>; 3] {
    let mut setting: [BTreeSet<String>; 3] = Default::default();
    for phrase in reading.tree.by(head, [Dep::Obl, Dep::OblUnmarked, Dep::Nmod, Dep::Compound, Dep::Nummod]) {
        for word in reading.clause(phrase, &[]) {
            let part = match reading.form(word) {
                form if form.len() == 4 && form.parse::<u16>().is_ok() => 0,
                _ if reading.traits(word).all(Traits::PROPN | Traits::TIME) => 1,
                _ if reading.is(word, Traits::PROPN) && reading.has(word, Dep::Case, Traits::LOCATING) => 2,
                _ => continue,
            };
            setting[part].insert(reading.form(word).to_owned());
        }
    }
    setting
}

/// An earlier mention of the same event.
pub struct Repeat {
    pub earlier: usize,
    pub score: f32,
    pub explanation: Explanation,
}

/// The likeliest for each of a document's events.
pub fn repeats(events: &[Event], axes: &Axes, nli: &Entailment) -> Result<Vec<Option<Repeat>>> {
    let first = |later: usize| events.partition_point(|event| event.segment + REACH < events[later].segment);
    let mut found = Vec::new();
    for start in (0..events.len()).step_by(AT_ONCE) {
        let end = events.len().min(start + AT_ONCE);
        let known = axes.vectors.of(events[first(start)..end].iter().map(|event| &*event.trigger))?;
        let eventness = |event: &Event| match &known[&*event.trigger] {
            _ if event.is_plain => 1.0,
            vector if axes.person.place(vector) > 0.5 => -1.0,
            vector => axes.event.place(vector),
        };
        let best = (start..end).into_par_iter().map(|later| {
            let event = &events[later];
            let candidates = (first(later)..later).rev().filter(|&earlier| event.could_repeat(&events[earlier]));
            let mut candidates = Vec::from_iter(candidates.filter_map(|earlier| {
                let other = &events[earlier];
                let cosine = dot(&known[&*event.trigger], &known[&*other.trigger]);
                let similarity = if event.stem == other.stem { cosine.max(0.9) } else { cosine };
                let terms = vec![
                    ("similarity", similarity),
                    ("sentences_back", (event.segment - other.segment) as f32),
                    ("bias", 1.0),
                ];
                let is_derived = event.stem == other.stem && event.is_noun != other.is_noun;
                let is_alike = similarity
                    >= event.least_similarity(other, [event, other].map(|event| eventness(event) >= SURELY_EVENT));
                (is_alike && eventness(event).min(eventness(other)) >= LEAST_EVENTNESS[usize::from(is_derived)])
                    .then_some((earlier, terms))
            }));
            candidates.sort_by(|one, other| ENGLISH.events.total(&other.1).total_cmp(&ENGLISH.events.total(&one.1)));
            let asked = candidates
                .into_iter()
                .take(MOST_CANDIDATES)
                .map(|(earlier, terms)| event.ask(events, earlier, terms, nli));
            Ok(asked.collect::<Result<Vec<_>>>()?.into_iter().max_by(|one, other| one.score.total_cmp(&other.score)))
        });
        found.extend(best.collect::<Result<Vec<_>>>()?);
    }
    Ok(found)
}

impl Event {
    fn could_repeat(&self, earlier: &Self) -> bool {
        let differs =
            |(one, other): (&BTreeSet<_>, &BTreeSet<_>)| !one.is_empty() && !other.is_empty() && one.is_disjoint(other);
        self.may_repeat
            && earlier.segment < self.segment
            && (self.is_noun || !earlier.is_aim)
            && !self.setting.iter().zip(&earlier.setting).any(differs)
    }

    fn least_similarity(&self, earlier: &Self, are_sure: [bool; 2]) -> f32 {
        match (self.is_noun, earlier.is_noun) {
            (true, _) if are_sure == [true; 2] => SURE_NOUN,
            (true, _) if are_sure.contains(&true) => DOUBTFUL_NOUN,
            (false, false) => VERB_AFTER_VERB,
            _ => OTHER_PAIR,
        }
    }

    /// A verb says more than a noun, so between the two it is the premise.
    fn ask(&self, events: &[Self], earlier: usize, mut terms: Terms, nli: &Entailment) -> Result<Repeat> {
        let other = &events[earlier];
        let (premise, hypothesis) = if other.is_noun && !self.is_noun { (self, other) } else { (other, self) };
        let entails = nli.infer(&[(premise.premise.clone(), hypothesis.statement.clone())])?[0].entails;
        terms.push(("nli", entails.clamp(-SUREST, SUREST)));
        let log_odds = ENGLISH.events.weighed(&terms).collect();
        let explanation = Explanation { asked: Some(hypothesis.statement.clone()), log_odds, ..Explanation::default() };
        Ok(Repeat { earlier, score: logistic(ENGLISH.events.total(&terms)), explanation })
    }
}
