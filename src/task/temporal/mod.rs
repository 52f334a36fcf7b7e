//! `temporal`: the order, parts and causes of a document's events, and the dates and typical times of each.

mod clause;
mod dates;
mod implied;
pub mod measure;
mod pair;
mod story;
mod typical;
mod words;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use pair::Evidence;
use rayon::prelude::*;
use story::{Event, Story};
pub use typical::{Estimate, Typical};
pub use words::Aspect;
use words::WORDS;

use super::document::{DocumentTask, Parsed, argument};
use super::labelled::DEFAULT_THRESHOLD;
use super::logic::{Decoder, Reach, Scored};
use crate::error::{Error, Result};
use crate::mode::{Entailment, Vectors};
use crate::odds::{logistic, rounded};
use crate::schema::{Constraints, Fact, LabelKind, SchemaFile, Slots};
use crate::triple::{Argument, Explanation, Relation, Task, Triple};

/// Of a score.
const DECIMALS: i32 = 4;
pub const BEFORE: &str = "before";
pub const AFTER: &str = "after";
pub const EQUAL: &str = "equal";
pub const VAGUE: &str = "vague";
pub const SUBEVENT: &str = "subevent of";
pub const CAUSES: &str = "causes";
pub const ENDS: [&str; 2] = ["ends before", "ends after"];
/// All that the task gives.
pub const RELATIONS: [&str; 14] = [
    BEFORE,
    AFTER,
    EQUAL,
    VAGUE,
    SUBEVENT,
    CAUSES,
    ENDS[0],
    ENDS[1],
    dates::DATE,
    "since",
    "until",
    "duration",
    "frequency",
    "typical time",
];
/// Log-odds. An order that is no likelier than this is vague.
const LEAST_ORDER: f32 = 0.85;
/// An implied event is a hypothesis, which has to share a model's window with the text.
const LONGEST_IMPLIED: usize = 600;
/// The type of an object that is neither an event nor a date.
const TIME: &str = "time";
const EVENTS_AT_ONCE: usize = 4;

pub static CONSTRAINTS: LazyLock<Constraints> = LazyLock::new(|| {
    Constraints::new(&SchemaFile::open("temporal", LabelKind::Relation).expect("it is built in").relations)
});

/// Without its models, it gives what the words alone say.
pub struct TemporalFinder {
    pub entailment: Option<Entailment>,
    pub typical: Option<Typical>,
    pub vectors: Option<Vectors>,
    /// The relations that are wanted.
    pub labels: BTreeSet<String>,
    /// Events that a text may only imply, as sentences. If there are none, a record may have one.
    pub implied: Vec<String>,
    pub date: Option<jiff::civil::Date>,
    pub min_score: Option<f32>,
    pub explain: bool,
}

/// The named terms of some log-odds.
#[derive(Clone)]
pub struct Judgement {
    weights: &'static HashMap<String, f32>,
    terms: Vec<(&'static str, f32)>,
    asked: Option<String>,
}

impl Judgement {
    fn new(name: &str, terms: Vec<(&'static str, f32)>) -> Self {
        Self { weights: &WORDS.weights[name], terms, asked: None }
    }

    fn add(&mut self, term: &'static str, value: f32, asked: String) {
        self.terms.push((term, value));
        self.asked = Some(asked);
    }

    fn weighed(&self) -> impl Iterator<Item = (&'static str, f32)> {
        self.terms.iter().map(|&(name, value)| (name, self.weights[name] * value)).filter(|&(_, term)| term != 0.0)
    }

    fn term(&self, name: &str) -> f32 {
        self.weighed().find(|term| term.0 == name).map_or(0.0, |term| term.1)
    }

    fn log_odds(&self) -> f32 {
        self.weighed().map(|(_, term)| term).sum()
    }

    fn score(&self) -> f32 {
        rounded(logistic(self.log_odds()), DECIMALS)
    }

    /// The likelier of a relation and its opposite, with the judgement for that.
    fn likelier(mut self, [relation, opposite]: [&'static str; 2]) -> (&'static str, Self) {
        if self.log_odds() >= 0.0 {
            return (relation, self);
        }
        self.terms.iter_mut().for_each(|term| term.1 = -term.1);
        (opposite, self)
    }
}

impl DocumentTask for TemporalFinder {
    fn triples(&self, sentences: &[Parsed]) -> Result<Vec<Triple>> {
        let story = Story::read(sentences, self.date);
        let mut triples = self.relations(&story, sentences)?;
        let times = story.events.par_chunks(EVENTS_AT_ONCE).map(|events| self.times(events));
        triples.extend(times.collect::<Result<Vec<_>>>()?.into_iter().flatten());
        triples.retain(|triple| self.wants(&triple.relation.text) && triple.score >= self.min_score.unwrap_or(0.0));
        triples.sort_by_key(|triple| (triple.sentence.index, triple.subject.start));
        Ok(triples)
    }
}

impl TemporalFinder {
    fn wants(&self, relation: &str) -> bool {
        self.labels.contains(relation)
    }

    /// The triples between events, made consistent. Implied events are numbered first.
    fn relations(&self, story: &Story, sentences: &[Parsed]) -> Result<Vec<Triple>> {
        // A table of mail has a column of subjects too, so the record must also ask about order.
        let asks = sentences[0].sentence.hints.as_ref().filter(|hints| hints.relation.as_deref() == Some("before"));
        let hinted = asks.and_then(|hints| hints.subject.as_ref());
        let implied = Vec::from_iter(self.implied.iter().chain(hinted.filter(|_| self.implied.is_empty())));
        let is_wanted = RELATIONS[..6].iter().any(|relation| self.wants(relation));
        let pairs = Vec::from_iter(story.pairs().into_iter().filter(|_| is_wanted));
        let found = pairs.par_iter().map(|&pair| Ok(self.chosen(story, pair, self.evidence(story, pair)?)));
        let mut scored = Vec::from_iter(found.collect::<Result<Vec<_>>>()?.into_iter().flatten());
        scored.iter_mut().for_each(|(fact, _)| fact.pair = fact.pair.map(|event| implied.len() + event));
        for (number, event) in implied.iter().enumerate() {
            scored.extend(self.placed(story, sentences, event, [number, implied.len()])?);
        }
        // A vague order is no evidence against another.
        let (vague, scored): (Vec<_>, Vec<_>) =
            scored.into_iter().partition(|(_, triple)| triple.relation.text == VAGUE);
        let is_order = |fact: &Fact| [BEFORE, AFTER, EQUAL].contains(&CONSTRAINTS.name(fact.relation));
        let ordered = scored.iter().filter(|(fact, _)| is_order(fact)).chain(&vague);
        let ordered = HashSet::<_>::from_iter(ordered.map(|(fact, _)| fact.pair));
        let gives = |fact: Fact| match CONSTRAINTS.name(fact.relation) {
            SUBEVENT => true,
            name => {
                ordered.contains(&fact.pair)
                    && (is_order(&fact) || ENDS.contains(&name) && fact.pair[0] < implied.len())
            }
        };
        let mut decoded = Decoder { constraints: &CONSTRAINTS, reach: Reach::Near, admits: &|_| true, gives: &gives }
            .decode(scored)?;
        let settled = HashSet::<_>::from_iter(
            decoded.iter().filter(|(fact, _)| is_order(fact)).flat_map(|(fact, _)| [fact.pair, fact.reversed().pair]),
        );
        decoded.extend(vague.into_iter().filter(|(fact, _)| !settled.contains(&fact.pair)));
        Ok(decoded
            .into_iter()
            .map(|(fact, triple)| Triple { estimated: fact.pair[0] < implied.len(), ..triple })
            .collect())
    }

    /// A pair gets an order, unless one is part of the other, and perhaps a cause.
    fn chosen(
        &self,
        story: &Story,
        pair: [usize; 2],
        Evidence { before, equal, causes, subevent }: Evidence,
    ) -> Vec<Scored> {
        let scored = |relation, pair: [usize; 2], judgement: &Judgement| {
            let [subject, object] = pair.map(|event| &story.events[event]);
            let later = if subject.place > object.place { subject } else { object };
            let triple = Triple {
                modality: subject.modality.into_iter().chain(object.modality).min(),
                ..self.triple(later, trigger(subject), relation, trigger(object), judgement)
            };
            (fact(relation, pair), triple)
        };
        let best = |relation, [forward, backward]: [Option<Judgement>; 2]| {
            let ways = [(forward, pair), (backward, [pair[1], pair[0]])].into_iter();
            let all = ways.filter_map(|(judgement, way)| Some(scored(relation, way, &judgement?)));
            all.max_by(|one, other| one.1.score.total_cmp(&other.1.score))
                .filter(|(_, triple)| triple.score >= self.min_score.unwrap_or(DEFAULT_THRESHOLD))
        };
        let (cause, part) = (best(CAUSES, causes), best(SUBEVENT, subevent));
        let (relation, likelier) = before.likelier([BEFORE, AFTER]);
        let order = match () {
            () if equal.log_odds() > 0.0 && self.wants(EQUAL) => scored(EQUAL, pair, &equal),
            () if likelier.log_odds() >= LEAST_ORDER || !self.wants(VAGUE) => scored(relation, pair, &likelier),
            () => {
                let (fact, triple) = scored(VAGUE, pair, &likelier);
                let explain =
                    triple.explain.map(|explanation| Explanation { log_odds: BTreeMap::new(), ..explanation });
                (fact, Triple { score: rounded(2.0 - 2.0 * triple.score, DECIMALS), explain, ..triple })
            }
        };
        part.or(Some(order)).into_iter().chain(cause).collect()
    }

    /// An implied event against each main or given one. `numbers` are its own, and that of the story's first event.
    fn placed(&self, story: &Story, sentences: &[Parsed], event: &str, numbers: [usize; 2]) -> Result<Vec<Scored>> {
        let Some((model, vectors)) = self.entailment.as_ref().zip(self.vectors.as_ref()) else {
            return Err(Error::input(
                "",
                "an implied event needs the models; leave out --preset fast, and ask for `before`",
            ));
        };
        if event.len() > LONGEST_IMPLIED || !event.contains(char::is_alphanumeric) {
            return Err(Error::input(
                "",
                format!("give an implied event as one sentence of up to {LONGEST_IMPLIED} bytes"),
            ));
        }
        let (places, mut scored) = (implied::place(event, sentences, model, vectors)?, Vec::new());
        let is_compared = |(_, other): &(usize, &Event)| other.given.is_some() || other.is_main && !other.is_denied;
        for (number, other) in story.events.iter().enumerate().filter(is_compared) {
            for (judgement, relations) in places[other.place].iter().zip([[BEFORE, AFTER], ENDS]) {
                let (relation, judgement) = judgement.clone().likelier(relations);
                let subject = Argument { text: event.trim().to_owned(), ..Argument::default() };
                let triple = self.triple(other, subject, relation, trigger(other), &judgement);
                scored.push((fact(relation, [numbers[0], numbers[1] + number]), triple));
            }
        }
        Ok(scored)
    }

    /// What the text states of some events' times, and the model's estimates of the rest.
    fn times(&self, events: &[Event]) -> Result<Vec<Triple>> {
        let (mut triples, mut open) = (Vec::new(), Vec::new());
        let of = |event: &Event, relation, object: Argument, judgement: &Judgement| {
            let object = Argument { kind: object.kind.or(Some(TIME.to_owned())), ..object };
            Triple {
                negated: event.is_denied,
                modality: event.modality,
                ..self.triple(event, trigger(event), relation, object, judgement)
            }
        };
        let pattern = Judgement::new("stated", vec![("pattern", 1.0)]);
        for event in events {
            for dated in &event.dates {
                let value = dated.value().map(|date| date.to_string());
                triples.push(of(
                    event,
                    dated.relation,
                    Argument {
                        value,
                        kind: Some(dates::DATE.to_owned()),
                        ..argument(event.sentence, dated.bytes.clone())
                    },
                    &pattern,
                ));
            }
            for aspect in Aspect::ALL.into_iter().filter(|aspect| self.wants(aspect.relation())) {
                match event.stated.iter().find(|stated| stated.0 == aspect) {
                    Some((_, bytes)) => {
                        triples.push(of(event, aspect.relation(), argument(event.sentence, bytes.clone()), &pattern))
                    }
                    None if event.is_denied => {}
                    None => {
                        let slots =
                            Slots { subject: &event.phrase.subject, object: &event.phrase.bare, ..Slots::default() };
                        open.push((
                            event,
                            aspect,
                            slots.fill(&WORDS.scales[&aspect].questions[usize::from(event.is_noun)]),
                        ));
                    }
                }
            }
        }
        let Some(model) = &self.typical else { return Ok(triples) };
        let asked = open
            .iter()
            .map(|(event, aspect, question)| (*aspect, &event.sentence.text[event.context()], question.as_str()));
        for (estimate, (event, aspect, _)) in model.estimate(&Vec::from_iter(asked))?.into_iter().zip(&open) {
            let (answer, score) = estimate.answer();
            triples.push(Triple {
                score: rounded(score, DECIMALS),
                estimated: true,
                explain: self.explain.then(|| Explanation { asked: Some(estimate.cloze), ..Explanation::default() }),
                ..of(event, aspect.relation(), Argument { text: answer.to_owned(), ..Argument::default() }, &pattern)
            });
        }
        Ok(triples)
    }

    /// `event` gives it its sentence.
    fn triple(
        &self,
        event: &Event,
        subject: Argument,
        relation: &str,
        object: Argument,
        judgement: &Judgement,
    ) -> Triple {
        let slots = (subject, Relation { text: relation.to_owned(), spans: Vec::new() }, object);
        let log_odds = || judgement.weighed().map(|(name, term)| (name.to_owned(), term)).collect();
        Triple {
            explain: self.explain.then(|| Explanation {
                asked: judgement.asked.clone(),
                log_odds: log_odds(),
                ..Explanation::default()
            }),
            ..Triple::new(
                Task::Temporal,
                event.sentence.doc.clone(),
                Arc::new(event.sentence.evidence()),
                slots,
                judgement.score(),
            )
        }
    }
}

fn trigger(event: &Event) -> Argument {
    argument(event.sentence, event.bytes.clone())
}

fn fact(relation: &str, pair: [usize; 2]) -> Fact {
    Fact { relation: CONSTRAINTS.relation(relation).expect("the built-in schema has it"), pair }
}
