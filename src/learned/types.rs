//! A trained model's named entities and types.

use super::decode::{Reading, named};
use super::{Model, Part, Span};
use crate::document::Sentence;
use crate::error::Result;
use crate::schema::Wording;
use crate::task::document::argument;
use crate::task::labelled::{Kind, Survey};
use crate::triple::{Argument, Task, Triple};

impl Model {
    pub(super) fn types(&self, sentence: &Sentence, survey: &Survey, reading: &Reading) -> Result<Vec<Triple>> {
        let select =
            |own: &[f32]| self.select(Part::Mentions, own, |label| Some(self.file.entities.get(label)?.threshold));
        let typed = if self.task() == Task::Ner && sentence.given.is_none() {
            let found = self.search(reading, select)?.into_iter();
            Vec::from_iter(found.map(|(span, chosen)| (sentence.bytes_of(&span.words), chosen)))
        } else {
            let mut mentions = Vec::from_iter(survey.mentions.iter().filter(|mention| mention.kind != Kind::InnerName));
            mentions.sort_by_key(|mention| (mention.bytes.start, std::cmp::Reverse(mention.bytes.end)));
            let spans = Vec::from_iter(mentions.iter().map(|mention| Span { words: mention.words.clone(), kind: 0 }));
            let choose = |_: &Span, own: &[f32]| {
                select(&if self.task() == Task::Ner { given_a_label(own) } else { own.to_vec() })
            };
            let answers =
                self.classify((Part::Mentions, reading), &spans, |spans| reading.stretch.span_items(spans), choose)?;
            mentions.iter().map(|mention| mention.bytes.clone()).zip(answers).collect()
        };
        let triples = typed.iter().flat_map(|(bytes, chosen)| {
            chosen.iter().map(|&(class, score)| {
                let label = self.name(Part::Mentions, class);
                let subject = Argument { kind: Some(label.to_owned()), ..argument(sentence, bytes.clone()) };
                self.triple(sentence, (subject, &Wording::english().wording.is_a, named(label)), score)
            })
        });
        Ok(triples.collect())
    }
}

/// The probabilities for a mention that the input vouches for.
fn given_a_label(probabilities: &[f32]) -> Vec<f32> {
    let total = probabilities[1..].iter().sum::<f32>().max(f32::MIN_POSITIVE);
    [0.0].into_iter().chain(probabilities[1..].iter().map(|own| own / total)).collect()
}
