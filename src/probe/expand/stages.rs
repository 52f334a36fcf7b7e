//! Measuring the terms of the candidates' scores, from the cheapest to the costliest.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::naming::{self, Guess, list};
use super::profile::{Profile, Shared, centred, cloze, likeness};
use super::table::{Table, Term};
use super::{Candidate, Expander, wording};
use crate::error::Result;
use crate::probe::ensemble::mean;

/// Texts that a thread embeds at a time.
const TEXTS_AT_ONCE: usize = 512;
/// A noun with this confidence finds the place better than the bare names do, and names the class.
const TRUSTED_NOUN: f32 = 0.3;
const NAMING_CONFIDENCE: f32 = 0.7;
/// The probability that rival names must have for a candidate to count as theirs.
const LEAST_DOUBT: f32 = 0.3;
/// Log-likelihoods below this are all alike.
const LEAST_LIKELIHOOD: f32 = -20.0;
/// That of a word which is neither likely nor unlikely for a class. One mask says nothing of a longer name.
const PLAIN_LIKELIHOOD: f32 = -6.0;

/// What is known of the seeds' class.
pub struct Class {
    plural: String,
    noun: Option<Guess>,
    place: Option<Guess>,
}

impl Class {
    pub fn name(&self) -> String {
        match self.place.as_ref().filter(|place| place.confidence >= NAMING_CONFIDENCE) {
            Some(place) => wording().placed_class.replace("{class}", &self.plural).replace("{place}", &place.word),
            None => self.plural.clone(),
        }
    }

    fn worded(&self, pattern: &str) -> String {
        let word = |guess: &Option<Guess>| guess.as_ref().map_or(String::new(), |guess| guess.word.clone());
        pattern.replace("{noun}", &word(&self.noun)).replace("{place}", &word(&self.place))
    }

    fn noun_confidence(&self) -> f32 {
        self.noun.as_ref().map_or(0.0, |noun| noun.confidence)
    }
}

fn vectors(profiles: &[Arc<Profile>]) -> Vec<Vec<f32>> {
    centred(profiles.iter().map(|profile| profile.vector.as_slice()))
}

impl Expander {
    fn embedded(&mut self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let new = Vec::from_iter(texts.iter().copied().filter(|text| !self.embeddings.contains_key(*text)));
        let embed = || {
            new.par_chunks(TEXTS_AT_ONCE)
                .map(|texts| self.vectors.of(texts.iter().copied()))
                .collect::<Result<Vec<_>>>()
        };
        let found = self.profiler.prober.threads.install(embed)?;
        self.embeddings.extend(found.into_iter().flatten().map(|(text, vector)| (text.to_owned(), Arc::new(vector))));
        Ok(centred(texts.iter().map(|text| self.embeddings[*text].as_slice())))
    }

    /// The masked model reads only the seeds and the background.
    pub(super) fn by_lists(&mut self, table: &mut Table) -> Result<()> {
        let (texts, pattern) = (table.texts(), &wording().next[0]);
        table.set(Term::Embedding, likeness(&self.embedded(&table.with_background())?, table.seeds));
        let lists = [list(&texts[..table.seeds], false)]
            .into_iter()
            .chain(wording().background.iter().map(|all| list(all, false)));
        let found = self.profiler.distributions(&Vec::from_iter(lists.map(|list| cloze(pattern, &list))))?;
        let lifts = Vec::from_iter(texts.iter().map(|text| {
            let ids = self.profiler.prober.spelling(text, true);
            let usual = found.iter().map(|all| all[ids[0] as usize].exp()).sum::<f32>() / found.len() as f32;
            ((found[0][ids[0] as usize] - (usual + 1e-5).ln()).max(LEAST_LIKELIHOOD), ids.len() == 1)
        }));
        table.set(Term::Next, lifts.iter().map(|lift| lift.0));
        table.set(Term::NextWhole, lifts.iter().map(|&(lift, is_whole)| lift * f32::from(is_whole)));
        Ok(())
    }

    pub(super) fn by_members(&mut self, table: &mut Table) -> Result<Class> {
        let (texts, seeds, [of_class, of_member, of_place]) = (table.with_background(), table.seeds, &wording().member);
        let (classes, places) = (self.profiler.of_texts(of_class, &texts)?, self.profiler.of_texts(of_place, &texts)?);
        let views = [
            (Term::Embedding, self.embedded(&texts)?),
            (Term::LikeClass, vectors(&classes)),
            (Term::LikeMember, vectors(&self.profiler.of_texts(of_member, &texts)?)),
            (Term::LikePlace, vectors(&places)),
        ];
        let noun = naming::noun(&mut self.profiler, &texts[..seeds])?;
        let confidence = noun.as_ref().map_or(0.0, |noun| noun.1.confidence);
        for (term, view) in views {
            let (weight, cosines) = (self.weights.of(term), likeness(&view, seeds));
            let scale = (weight * (1.0 + confidence * self.weights.of(Term::NounLikeness))).max(0.0).sqrt();
            for ((row, vector), cosine) in table.rows.iter_mut().zip(view).zip(cosines) {
                row.terms[term as usize] = cosine;
                row.terms[Term::NounLikeness as usize] += confidence * weight * cosine;
                row.vector.extend(vector.iter().map(|value| scale * value));
            }
        }
        let shared = Shared::new(&classes, seeds, None);
        table.set(Term::SharedClass, classes.iter().map(|profile| shared.lift(profile, 0.3)));
        let together = self.profiler.distributions(&[cloze(of_place, &list(&texts[..seeds], true))])?;
        let shared = Shared::new(&places, seeds, Some(&together[0]));
        table.set(Term::SharedPlace, places.iter().map(|profile| shared.lift(profile, 1.0)));
        let plural = match &noun {
            Some((plural, _)) if confidence == 1.0 => plural.clone(),
            _ => naming::class(&mut self.profiler, &texts[..seeds])?,
        };
        Ok(Class {
            plural,
            noun: noun.map(|noun| noun.1),
            place: naming::place(&self.profiler.prober, &shared, &texts[..seeds]),
        })
    }

    pub(super) fn by_noun(&mut self, table: &mut Table, class: &mut Class) -> Result<()> {
        if class.noun.is_none() {
            return Ok(());
        }
        let (texts, confidence) = (table.with_background(), class.noun_confidence());
        let places = self.profiler.of_texts(&class.worded(&wording().place_of_noun), &texts)?;
        let shared = Shared::new(&places, table.seeds, None);
        table.set(Term::NounPlace, places.iter().map(|profile| confidence * shared.lift(profile, 1.0)));
        if confidence >= TRUSTED_NOUN {
            class.place = naming::place(&self.profiler.prober, &shared, &texts[..table.seeds]).or(class.place.take());
        }
        Ok(())
    }

    /// Gives the names of the rival classes.
    pub(super) fn by_class(&mut self, table: &mut Table, class: &Class) -> Result<Vec<String>> {
        let (texts, seeds) = (table.texts(), table.seeds);
        let classes = self.profiler.of_texts(&wording().member[0], &texts)?;
        let rivals = naming::rivals(&self.profiler.prober, &classes[..seeds], &classes[seeds..]);
        let own = self.profiler.prober.spelling(&class.plural, true).first().copied().unwrap_or(0);
        let doubt = |profile: &Arc<Profile>| rivals.iter().map(|&rival| profile.probability(rival)).sum::<f32>();
        table.set(
            Term::Rival,
            classes.iter().map(|profile| f32::from(doubt(profile) > LEAST_DOUBT.max(2.0 * profile.probability(own)))),
        );
        let rivals = Vec::from_iter(rivals.iter().map(|&rival| self.profiler.prober.text(&[rival])));
        let Some(place) = &class.place else { return Ok(rivals) };

        let between = self.profiler.of_texts(&class.worded(&wording().between), &texts)?;
        table.set(
            Term::Between,
            likeness(&vectors(&between), seeds).into_iter().map(|cosine| place.confidence * cosine),
        );
        // Towns are often taken for counties, and the like; the word after each seed tells.
        let noun = class.noun.as_ref().map(|noun| self.profiler.prober.spelling(&noun.word, true)[0]);
        let has_noun = Vec::from_iter(
            between.iter().map(|profile| (noun.map_or(0.0, |noun| profile.probability(noun)) + 0.01).ln()),
        );
        let agreement = (has_noun[..seeds].iter().sum::<f32>() / seeds as f32).exp();
        table.set(Term::HasNoun, has_noun.iter().map(|value| agreement * value));
        let confidences =
            [class.noun_confidence() * agreement.sqrt(), place.confidence * (1.0 - agreement.sqrt()).max(0.0)];
        let clozes = wording().in_place.each_ref().map(|pattern| cloze(&class.worded(pattern), ""));
        let found = self.profiler.distributions(&clozes)?;
        for ((term, confidence), all) in [Term::WithNoun, Term::WithPlace].into_iter().zip(confidences).zip(found) {
            let lift = |text: &&str| match self.profiler.prober.spelling(text, true)[..] {
                [id] => confidence * (all[id as usize].max(LEAST_LIKELIHOOD) - PLAIN_LIKELIHOOD),
                _ => 0.0,
            };
            table.set(term, texts.iter().map(lift));
        }
        Ok(rivals)
    }

    pub(super) fn by_contexts(&mut self, table: &mut Table, candidates: &[Candidate]) -> Result<()> {
        let contexts =
            BTreeMap::from_iter(candidates.iter().map(|candidate| (candidate.text.as_str(), &candidate.contexts[..])));
        let own = Vec::from_iter(table.rows.iter().map(|row| contexts.get(row.text).copied().unwrap_or_default()));
        let seeds = own[..table.seeds].iter().filter(|contexts| !contexts.is_empty()).count();
        if seeds == 0 {
            return Ok(());
        }
        let mut found = self.profiler.of(&own.concat())?.into_iter();
        let means = own.iter().filter(|contexts| !contexts.is_empty()).map(|contexts| {
            mean(Vec::from_iter(found.by_ref().take(contexts.len())).iter().map(|profile| profile.vector.as_slice()))
        });
        let mut cosines = likeness(&centred(Vec::from_iter(means).iter().map(Vec::as_slice)), seeds).into_iter();
        table.set(
            Term::Context,
            own.iter().map(|contexts| if contexts.is_empty() { 0.0 } else { cosines.next().unwrap_or(0.0) }),
        );
        Ok(())
    }
}
