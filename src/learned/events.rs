//! A trained model's events. An argument may lie in a sentence near its trigger's, so they need the document.

use rayon::prelude::*;

use super::decode::{Choice, Found, named};
use super::{Model, Part, Span};
use crate::error::Result;
use crate::task::document::Parsed;
use crate::task::event::{self, Bearing, UNTYPED};
use crate::triple::{Argument, Triple};

impl Model {
    pub(super) fn document_events(&self, sentences: &[Parsed]) -> Result<Vec<Triple>> {
        let given = || sentences.iter().flat_map(|parsed| &parsed.sentence.given).flat_map(|given| &given.mentions);
        let gives = [true, false].map(|triggers| given().any(|(_, kind)| self.is_trigger(kind.as_deref()) == triggers));
        let mentions = sentences.par_iter().map(|parsed| self.event_mentions(parsed, gives));
        let mentions = mentions.collect::<Result<Vec<_>>>()?;
        let events = (0..sentences.len()).into_par_iter().map(|place| self.events(sentences, &mentions, place));
        let events = events.collect::<Result<Vec<_>>>()?.into_iter().flatten().enumerate();
        Ok(events.flat_map(|(group, own)| own.into_iter().map(move |it| Triple { group: Some(group), ..it })).collect())
    }

    fn is_trigger(&self, kind: Option<&str>) -> bool {
        kind.is_some_and(|kind| {
            kind == UNTYPED || self.description.trigger_types.iter().any(|own| own == kind) || self.is_event(kind)
        })
    }

    fn may_fill(&self, mention: &Span) -> bool {
        mention.kind == 0
            || self.description.argument_types.iter().any(|own| own == self.name(Part::Mentions, mention.kind))
    }

    fn is_event(&self, kind: &str) -> bool {
        self.file.events.contains_key(kind) && self.description.class(Part::Mentions, kind).is_none()
    }

    /// `gives` says whether the document gives its triggers, and whether its other mentions. The rest are found.
    fn event_mentions(&self, parsed: &Parsed, gives: [bool; 2]) -> Result<Vec<Found>> {
        let Parsed { sentence, survey, .. } = parsed;
        let reading = self.reading([&survey.outline]);
        let mut mentions = if sentence.given.is_some() { self.surveyed(survey, &reading)? } else { Vec::new() };
        for mention in mentions.iter_mut().filter(|it| it.kind.as_deref().is_some_and(|kind| self.is_event(kind))) {
            mention.span.kind = self.description.class(Part::Mentions, UNTYPED).unwrap_or(mention.span.kind);
        }
        if gives != [true; 2] {
            let mut found = self.arguments(sentence, &reading)?;
            found.retain(|it| {
                !gives[usize::from(!self.is_trigger(it.kind.as_deref()))]
                    && mentions.iter().all(|given| given.bytes != it.bytes)
            });
            mentions.extend(found);
        }
        mentions.sort_by_key(|mention| (mention.bytes.start, mention.bytes.end));
        Ok(mentions)
    }

    /// The triples of each event whose trigger is in the sentence at `place`.
    fn events(&self, sentences: &[Parsed], mentions: &[Vec<Found>], place: usize) -> Result<Vec<Vec<Triple>>> {
        if !mentions[place].iter().any(|mention| self.is_trigger(mention.kind.as_deref())) {
            return Ok(Vec::new());
        }
        let reach = self.description.reach;
        let near = place.saturating_sub(reach)..sentences.len().min(place + reach + 1);
        let reading = self.reading(sentences[near.clone()].iter().map(|parsed| &parsed.survey.outline));
        let (stretch, parsed) = (&reading.stretch, &sentences[place]);
        let all = near.clone().flat_map(|owner| mentions[owner].iter().map(move |mention| (owner, mention)));
        let all = Vec::from_iter(all);
        let spans = Vec::from_iter(all.iter().map(|(owner, Found { span: Span { words, kind }, .. })| {
            let start = stretch.starts[owner - near.start];
            Span { words: start + words.start..start + words.end, kind: *kind }
        }));
        let triggers = Vec::from_iter(
            (0..all.len()).filter(|&index| all[index].0 == place && self.is_trigger(all[index].1.kind.as_deref())),
        );
        let choose = |&index: &usize, own: &[f32]| match all[index].1.kind.as_deref().filter(|kind| self.is_event(kind))
        {
            Some(kind) => Vec::from_iter(self.description.class(Part::Triggers, kind).map(|class| (class, 1.0))),
            None => self.select(Part::Triggers, own, |label| Some(self.file.events.get(label)?.threshold)),
        };
        let items =
            |indices: &[usize]| stretch.span_items(&Vec::from_iter(indices.iter().map(|&index| spans[index].clone())));
        let answers = self.classify((Part::Triggers, &reading), &triggers, items, choose)?;
        let chosen =
            triggers.iter().zip(answers).flat_map(|(&index, chosen)| chosen.into_iter().map(move |it| (index, it)));
        let event = |(index, (class, score)): (usize, Choice)| {
            let (name, trigger) = (self.name(Part::Triggers, class), all[index].1);
            let pairs = Vec::from_iter(
                (0..all.len())
                    .filter(|&other| other != index && self.may_fill(&spans[other]))
                    .map(|other| ([index, other], class)),
            );
            let roles = self.file.events[name].role_names();
            let choose = |_: &_, own: &[f32]| {
                let allowed = own
                    .iter()
                    .copied()
                    .enumerate()
                    .skip(1)
                    .filter(|&(class, _)| roles.contains(self.name(Part::Pairs, class)));
                let best = allowed.max_by(|one, other| one.1.total_cmp(&other.1));
                Vec::from_iter(best.filter(|&(_, score)| score >= self.selection.threshold(None)))
            };
            let answers =
                self.classify((Part::Pairs, &reading), &pairs, |pairs| stretch.pair_items(&spans, pairs), choose)?;
            let arguments = pairs.iter().zip(answers).filter_map(|(([_, other], _), chosen)| {
                let (&(role, own), (owner, mention)) = (chosen.first()?, all[*other]);
                let Parsed { sentence, entities, .. } = &sentences[owner];
                let mut object = mention.argument(sentence);
                let entity = entities
                    .iter()
                    .find(|(word, name)| mention.span.words.contains(word) && !object.text.contains(name));
                object.entity = entity.map(|(_, name)| name.clone());
                Some((self.name(Part::Pairs, role), object, own.min(score)))
            });
            let bearing =
                Bearing::of_word(parsed, stretch.head(&spans[index].words) - stretch.starts[place - near.start]);
            let subject = Argument { kind: Some(name.to_owned()), ..trigger.argument(&parsed.sentence) };
            let typed = (event::Wording::of(parsed.language).is_a.as_str(), named(name), score);
            let triples = [typed].into_iter().chain(arguments).map(|(relation, object, score)| {
                bearing.mark(self.triple(&parsed.sentence, (subject.clone(), relation, object), score))
            });
            Ok(triples.collect())
        };
        chosen.map(event).collect()
    }
}
