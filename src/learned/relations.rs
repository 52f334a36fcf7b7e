//! A trained model's relations.

use super::decode::{Found, Reading};
use super::{Model, Part, Span};
use crate::document::Sentence;
use crate::error::Result;
use crate::schema::Entry;
use crate::task::labelled::{Kind, Mention, Survey, without_repeats};
use crate::triple::Triple;

impl Model {
    pub(super) fn relations(&self, sentence: &Sentence, survey: &Survey, reading: &Reading) -> Result<Vec<Triple>> {
        let (mentions, pairs) = if sentence.given.is_none() && self.description.has(Part::Mentions) {
            let mentions = self.arguments(sentence, reading)?;
            let all = (0..mentions.len()).flat_map(|one| (0..mentions.len()).map(move |other| [one, other]));
            let pairs = Vec::from_iter(all.filter(|[one, other]| one != other));
            (mentions, pairs)
        } else {
            (self.surveyed(survey, reading)?, survey.pairs(sentence))
        };
        let (spans, pairs) = (
            spans(&mentions),
            Vec::from_iter(pairs.into_iter().map(|pair| (pair, self.description.pair_mark(sentence)))),
        );
        let choose = |(pair, _): &([usize; 2], usize), own: &[f32]| {
            let fits = |entry: &&Entry| {
                let mut slots = [&entry.subject, &entry.object].into_iter().zip(pair);
                slots.all(|(wanted, &index)| self.schema.admits(wanted, mentions[index].kind.as_deref()))
            };
            self.select(Part::Pairs, own, |label| Some(self.file.relations.get(label).filter(fits)?.threshold))
        };
        let answers =
            self.classify((Part::Pairs, reading), &pairs, |pairs| reading.stretch.pair_items(&spans, pairs), choose)?;
        let mut triples = Vec::new();
        for ((pair, _), chosen) in pairs.iter().zip(answers).filter(|(_, chosen)| !chosen.is_empty()) {
            let [subject, object] = pair.map(|index| &mentions[index]);
            let [one, other] = [subject, object].map(|Found { span, .. }| Mention {
                head: Some(reading.stretch.head(&span.words)),
                ..Mention::new(sentence, span.words.clone(), Kind::Given)
            });
            triples.extend(chosen.into_iter().map(|(class, score)| {
                let slots = (subject.argument(sentence), self.name(Part::Pairs, class), object.argument(sentence));
                survey
                    .marks_of_pair([&one, &other])
                    .into_iter()
                    .fold(self.triple(sentence, slots, score), Triple::with_marks_of)
            }));
        }
        if sentence.given.as_ref().is_none_or(|given| given.pairs.is_none()) {
            triples.sort_by(|one, other| other.score.total_cmp(&one.score));
            without_repeats(&mut triples, &self.schema);
        }
        triples.sort_by_key(|triple| (triple.subject.start, triple.object.start));
        if self.consistency.needs_document() { Ok(triples) } else { self.consistency.decode(triples) }
    }
}

fn spans(mentions: &[Found]) -> Vec<Span> {
    mentions.iter().map(|mention| mention.span.clone()).collect()
}
