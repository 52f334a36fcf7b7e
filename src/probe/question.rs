//! One question, put to one model about any number of subjects.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Answer, Choices, Ensemble, Fact, Prober, Scoring, Template, best, consistency, fit};
use crate::error::{Error, Result};
use crate::odds::normalise;

/// Subjects whose readings are held at a time.
const SUBJECTS_AT_ONCE: usize = 64;

/// What to ask of a model, for any number of subjects.
#[derive(Clone, Debug)]
pub struct Question {
    /// The templates.
    pub ensemble: Ensemble,
    /// A passage that the model reads first, or nothing.
    pub context: String,
    /// Without any, answers come from the vocabulary.
    pub candidates: Vec<String>,
    /// What is added up for a candidate.
    pub scoring: Scoring,
    /// In each slot of an answer from the vocabulary.
    pub most_pieces: usize,
    /// The number of answers to give.
    pub top_k: usize,
}

/// What a model says for one subject.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reply {
    /// Best first.
    pub answers: Vec<Answer>,
    /// The share of pairs of templates that give one best answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub consistency: Option<f32>,
}

impl Question {
    /// For the five likeliest pieces.
    pub fn new(templates: Vec<Template>) -> Self {
        let ensemble = Ensemble::untrained(templates, false);
        Self {
            ensemble,
            context: String::new(),
            candidates: Vec::new(),
            scoring: Scoring::Answer,
            most_pieces: 1,
            top_k: 5,
        }
    }

    fn choices(&self) -> Choices<'_> {
        if self.candidates.is_empty() { Choices::Vocabulary } else { Choices::Listed(&self.candidates, self.scoring) }
    }

    /// A causal model that chooses from its vocabulary is given only the templates that end in their slot, if any do.
    pub fn suited_to(&self, prober: &Prober) -> Self {
        let suited = Vec::from_iter(self.ensemble.templates.iter().filter(|template| template.ends_in_slot()).cloned());
        if !prober.is_causal() || !self.candidates.is_empty() || suited.is_empty() {
            return self.clone();
        }
        Self { ensemble: Ensemble::untrained(suited, self.ensemble.mix.blank != 0.0), ..self.clone() }
    }

    /// Chooses and weighs the templates, and gives the number of facts that the model read for it.
    pub fn train(&mut self, prober: &Prober, facts: &[&Fact], sample: usize) -> Result<usize> {
        let training =
            fit(prober, self.ensemble.templates.clone(), facts, self.choices(), sample)?.ok_or_else(|| {
                let wanted = if self.candidates.is_empty() {
                    "a single piece of its vocabulary"
                } else {
                    "among the candidates"
                };
                Error::model(
                    &prober.name,
                    format!("no training fact has an answer that is {wanted}; list the answers with --candidates"),
                )
            })?;
        self.ensemble = training.ensemble;
        Ok(training.used)
    }

    /// A reply for each subject. A template that has no place for one takes any.
    pub fn ask(&self, prober: &Prober, subjects: &[&str]) -> Result<Vec<Reply>> {
        let Ensemble { templates, mix } = &self.ensemble;
        let clozes = |template: &Template, subjects: &[&str]| {
            Vec::from_iter(subjects.iter().map(|subject| template.cloze(subject, &self.context)))
        };
        if let ([template], 0.0) = (&templates[..], mix.blank) {
            let found = match self.choices() {
                Choices::Vocabulary => prober.fill(&clozes(template, subjects), self.most_pieces, self.top_k)?,
                Choices::Listed(listed, scoring) => {
                    prober.rank(&clozes(template, subjects), listed, scoring, self.top_k)?
                }
            };
            return Ok(found.into_iter().map(|answers| Reply { answers, consistency: None }).collect());
        }
        if templates.iter().any(|template| template.slots() > 1) {
            return Err(Error::Options("ensembles, calibration and training take templates with one slot".into()));
        }
        let is_blind = prober.is_causal() && !templates.iter().all(Template::ends_in_slot);
        if !self.candidates.is_empty() || self.most_pieces == 1 && !is_blind {
            return self.together(prober, subjects, self.choices());
        }
        // Each template proposes answers, and then all judge them.
        let replies = subjects.iter().map(|&subject| {
            let proposed = prober.fill(
                &Vec::from_iter(templates.iter().flat_map(|template| clozes(template, &[subject]))),
                self.most_pieces,
                self.top_k,
            )?;
            let proposed = BTreeSet::from_iter(proposed.into_iter().flatten().map(|answer| answer.answer));
            let listed = Vec::from_iter(proposed.into_iter().filter(|answer| prober.spells(answer)));
            Ok(self.together(prober, &[subject], Choices::Listed(&listed, Scoring::Answer))?.remove(0))
        });
        replies.collect()
    }

    fn together(&self, prober: &Prober, subjects: &[&str], choices: Choices) -> Result<Vec<Reply>> {
        let (mix, mut replies) = (&self.ensemble.mix, Vec::new());
        let blank = if mix.blank == 0.0 { Vec::new() } else { self.ensemble.blank(prober, choices)? };
        for subjects in subjects.chunks(SUBJECTS_AT_ONCE) {
            for readings in self.ensemble.read(prober, subjects, &self.context, choices)? {
                let mut scores = mix.combine(&readings, &blank);
                normalise(&mut scores);
                let answer =
                    |place: usize| Answer::new(vec![prober.choice(place, choices)], scores[place], scores[place]);
                let answers = best(&scores, self.top_k).into_iter().map(answer).collect();
                replies.push(Reply { answers, consistency: consistency(&readings) });
            }
        }
        Ok(replies)
    }
}
