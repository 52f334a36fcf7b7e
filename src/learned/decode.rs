//! From a trained model's word states to labels and mentions, which every task needs.

use std::collections::BTreeMap;
use std::ops::Range;

use burn::tensor::{Device, Tensor};

use super::{Items, Model, Part, Span, Stretch};
use crate::document::{Sentence, overlap};
use crate::error::Result;
use crate::model::layers::{floats, read_floats};
use crate::syntax::Dep;
use crate::task::document::{DocumentTask, Parsed, argument};
use crate::task::labelled::{Labelled, Mention, Outline, Survey};
use crate::triple::{Argument, Explanation, Relation, Task, Triple};

/// Items classified at a time, which bounds the memory that a sentence with very many mentions takes.
const ITEMS_AT_ONCE: usize = 1024;
/// A span is taken for an argument at lower odds than a name needs, since its pair must be accepted too.
const LEAST_ARGUMENT: f32 = 0.3;
/// Most of a mention's many types are each less likely than not.
const LEAST_TYPE: f64 = 0.25;

/// Sentences that the model has read.
pub(super) struct Reading {
    pub stretch: Stretch,
    /// `[words, width]`
    states: Tensor<2>,
}

/// A class and its probability.
pub(super) type Choice = (usize, f32);

/// A mention, with its place in its sentence.
#[derive(Clone)]
pub(super) struct Found {
    pub span: Span,
    pub bytes: Range<usize>,
    /// As the input or the model names it.
    pub kind: Option<String>,
}

impl Model {
    /// The triples of a sentence that it has read. Events are found in the whole document instead.
    pub fn label(&self, sentence: &Sentence, survey: &Survey) -> Result<Vec<Labelled>> {
        let reading = self.reading([&survey.outline]);
        let triples = match self.task() {
            Task::Relation => self.relations(sentence, survey, &reading)?,
            _ => self.types(sentence, survey, &reading)?,
        };
        let head = |argument: &Argument| {
            let byte = |offset: usize| {
                sentence.text.char_indices().nth(offset - sentence.char_start).map_or(sentence.text.len(), |it| it.0)
            };
            let head = reading.stretch.head(&sentence.words_of(&(byte(argument.start?)..byte(argument.end?))));
            // A full stop lies in no passage.
            (survey.outline.deps[head] != Dep::Punct).then_some(head)
        };
        Ok(triples
            .into_iter()
            .map(|triple| {
                let heads = [&triple.subject, &triple.object].map(head);
                (triple, heads)
            })
            .collect())
    }

    pub fn needs_documents(&self) -> bool {
        self.task() == Task::Event || self.task() == Task::Relation && self.consistency.needs_document()
    }
}

impl DocumentTask for Model {
    fn triples(&self, sentences: &[Parsed]) -> Result<Vec<Triple>> {
        if self.task() != Task::Event {
            return self.consistency.triples(sentences);
        }
        self.document_events(sentences)
    }
}

impl Model {
    pub(super) fn reading<'a>(&self, outlines: impl IntoIterator<Item = &'a Outline> + Clone) -> Reading {
        let states = Vec::from_iter(outlines.clone().into_iter().map(|outline| &outline.vectors[..])).concat();
        let shape = [states.len() / self.description.width, self.description.width];
        Reading { stretch: Stretch::new(outlines, &self.description), states: floats(states, shape, &Device::flex()) }
    }

    pub(super) fn name(&self, part: Part, class: usize) -> &str {
        &self.description.labels(part)[class - 1]
    }

    /// For each question, the classes that `choose` takes from its probabilities, less those that the model doubts.
    pub(super) fn classify<T>(
        &self,
        (part, reading): (Part, &Reading),
        questions: &[T],
        items: impl Fn(&[T]) -> Items,
        choose: impl Fn(&T, &[f32]) -> Vec<Choice>,
    ) -> Result<Vec<Vec<Choice>>> {
        let Some(classifier) = &self.classifiers[part as usize] else { return Ok(vec![Vec::new(); questions.len()]) };
        let gauge = self.gauge.as_ref().zip(self.description.abstention);
        let mut answers = Vec::with_capacity(questions.len());
        for questions in questions.chunks(ITEMS_AT_ONCE) {
            let hidden = classifier.hidden(&reading.states, &items(questions));
            let all = read_floats(classifier.probabilities(classifier.logits(hidden.clone())))?;
            for (row, (question, own)) in questions.iter().zip(all.chunks(all.len() / questions.len())).enumerate() {
                let mut chosen = choose(question, own);
                if let Some((gauge, abstention)) = gauge.filter(|_| part == self.description.main_part())
                    && let Some(&(class, _)) = chosen.first()
                    && gauge.doubt(classifier, hidden.clone().narrow(0, row, 1), class)? > abstention.limit
                {
                    chosen.clear();
                }
                answers.push(chosen);
            }
        }
        Ok(answers)
    }

    /// The best labels that pass. `threshold` gives a label's own, or `None` where the label is ruled out.
    pub(super) fn select(
        &self,
        part: Part,
        probabilities: &[f32],
        threshold: impl Fn(&str) -> Option<Option<f64>>,
    ) -> Vec<Choice> {
        let least = (self.task() == Task::Typing).then_some(LEAST_TYPE);
        let passes = |&(class, score): &Choice| {
            threshold(self.name(part, class)).is_some_and(|own| score >= self.selection.threshold(own.or(least)))
        };
        let mut chosen = Vec::from_iter(probabilities.iter().copied().enumerate().skip(1).filter(passes));
        chosen.sort_by(|one, other| other.1.total_cmp(&one.1));
        let is_clear = chosen.first().is_some_and(|&(best, score)| {
            let rivals = probabilities.iter().enumerate().skip(1).filter(|&(class, _)| class != best);
            self.selection.min_margin == 0.0
                || rivals.into_iter().all(|(_, rival)| score - rival >= self.selection.min_margin)
        });
        let usual = if matches!(self.task(), Task::Ner | Task::Event) { 1 } else { usize::MAX };
        chosen.truncate(if is_clear { self.selection.top_k.unwrap_or(usual) } else { 0 });
        chosen
    }

    pub(super) fn triple(
        &self,
        sentence: &Sentence,
        (subject, relation, object): (Argument, &str, Argument),
        score: f32,
    ) -> Triple {
        let slots = (subject, Relation { text: relation.to_owned(), spans: Vec::new() }, object);
        let log_odds = || BTreeMap::from([("trained".to_owned(), (score / (1.0 - score)).ln().clamp(-20.0, 20.0))]);
        Triple {
            explain: self.selection.explain.then(|| Explanation { log_odds: log_odds(), ..Explanation::default() }),
            ..Triple::new(self.task(), sentence.doc.clone(), sentence.evidence().into(), slots, score)
        }
    }

    /// The spans to which `choose` gives a class, the likeliest of any that overlap, in the text's order.
    pub(super) fn search(
        &self,
        reading: &Reading,
        choose: impl Fn(&[f32]) -> Vec<Choice>,
    ) -> Result<Vec<(Span, Vec<Choice>)>> {
        let spans = reading.stretch.spans(self.description.longest_mention);
        let answers = self.classify(
            (Part::Mentions, reading),
            &spans,
            |spans| reading.stretch.span_items(spans),
            |_, own| choose(own),
        )?;
        let mut found = Vec::from_iter(spans.into_iter().zip(answers).filter(|(_, chosen)| !chosen.is_empty()));
        found.sort_by(|one, other| other.1[0].1.total_cmp(&one.1[0].1));
        let mut kept: Vec<(Span, Vec<Choice>)> = Vec::new();
        for (span, chosen) in found {
            let holds = |one: &Range<usize>, other: &Range<usize>| one.start <= other.start && other.end <= one.end;
            let allows = |other: &Range<usize>| {
                !overlap(other, &span.words)
                    || self.selection.nested && (holds(other, &span.words) || holds(&span.words, other))
            };
            if kept.iter().all(|(other, _)| allows(&other.words)) {
                kept.push((span, chosen));
            }
        }
        kept.sort_by_key(|(span, _)| (span.words.start, std::cmp::Reverse(span.words.end)));
        Ok(kept)
    }

    /// The mentions that the model finds, for relations and events.
    pub(super) fn arguments(&self, sentence: &Sentence, reading: &Reading) -> Result<Vec<Found>> {
        let choose =
            |own: &[f32]| Vec::from_iter((1.0 - own[0] >= LEAST_ARGUMENT).then(|| (likeliest(own), 1.0 - own[0])));
        let found = self.search(reading, choose)?.into_iter();
        Ok(found
            .map(|(Span { words, .. }, chosen)| self.found(sentence.bytes_of(&words), words, chosen[0].0))
            .collect())
    }

    fn found(&self, bytes: Range<usize>, words: Range<usize>, class: usize) -> Found {
        let kind = (class > 0).then(|| self.name(Part::Mentions, class)).filter(|name| !name.is_empty());
        Found { span: Span { words, kind: class }, bytes, kind: kind.map(str::to_owned) }
    }

    /// The survey's mentions. The model gives a type to any whose own it does not know.
    pub(super) fn surveyed(&self, survey: &Survey, reading: &Reading) -> Result<Vec<Found>> {
        let spans =
            Vec::from_iter(survey.mentions.iter().map(|mention| Span { words: mention.words.clone(), kind: 0 }));
        let given = |mention: &Mention| self.description.class(Part::Mentions, mention.given_type.as_deref()?);
        let asked = if survey.mentions.iter().all(|mention| given(mention).is_some()) { &[] } else { &spans[..] };
        let answers = self.classify(
            (Part::Mentions, reading),
            asked,
            |spans| reading.stretch.span_items(spans),
            |_, own| vec![(likeliest(own), 1.0)],
        )?;
        let untyped = self.description.class(Part::Mentions, "").unwrap_or(0);
        let found = survey.mentions.iter().enumerate().map(|(index, mention)| {
            let class = given(mention).or_else(|| Some(answers.get(index)?.first()?.0)).unwrap_or(untyped);
            let found = self.found(mention.bytes.clone(), mention.words.clone(), class);
            Found { kind: mention.given_type.clone().or(found.kind), ..found }
        });
        Ok(found.collect())
    }
}

impl Found {
    pub(super) fn argument(&self, sentence: &Sentence) -> Argument {
        Argument { kind: self.kind.clone(), ..argument(sentence, self.bytes.clone()) }
    }
}

pub(super) fn named(label: &str) -> Argument {
    Argument { text: label.to_owned(), ..Argument::default() }
}

/// Of the classes that are labels.
fn likeliest(probabilities: &[f32]) -> usize {
    (1..probabilities.len()).max_by(|&one, &other| probabilities[one].total_cmp(&probabilities[other])).unwrap_or(0)
}
