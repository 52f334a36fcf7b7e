//! Paraphrases that answer together, and the corrections for what a model says whatever the subject.

use std::collections::BTreeMap;

use super::{Choices, Prober, Template, best, blank_subjects};
use crate::error::Result;

/// The share of the content-free score that is taken away, where no training facts choose it.
const UNTRAINED_BLANK: f32 = -0.5;

#[derive(Clone, Debug)]
pub struct Ensemble {
    pub templates: Vec<Template>,
    pub mix: Mix,
    /// How often each answer was right in training.
    pub counts: BTreeMap<String, f32>,
}

/// The weights of an answer's terms. Their sum is its score.
#[derive(Clone, Debug)]
pub struct Mix {
    /// Of its log-likelihood under each template.
    pub templates: Vec<f32>,
    /// Of the mean of those with a content-free subject.
    pub blank: f32,
    /// Of [`prior_terms`].
    pub prior: [f32; 2],
}

/// Whether an answer was ever right in training, and the logarithm of how often.
pub(super) fn prior_terms(count: f32) -> [f32; 2] {
    [count.min(1.0), count.max(1.0).ln()]
}

/// What is known of each choice before any subject is.
pub struct Background {
    pub(super) blank: Vec<f32>,
    pub(super) counts: Vec<f32>,
}

impl Ensemble {
    /// With equal weights.
    pub fn untrained(templates: Vec<Template>, is_calibrated: bool) -> Self {
        let weights = vec![(templates.len() as f32).recip(); templates.len()];
        let mix = Mix { templates: weights, blank: if is_calibrated { UNTRAINED_BLANK } else { 0.0 }, prior: [0.0; 2] };
        Self { templates, mix, counts: BTreeMap::new() }
    }

    /// `[subject][template][choice]`
    pub fn read(
        &self,
        prober: &Prober,
        subjects: &[&str],
        context: &str,
        choices: Choices,
    ) -> Result<Vec<Vec<Vec<f32>>>> {
        let clozes =
            subjects.iter().flat_map(|subject| self.templates.iter().map(|template| template.cloze(subject, context)));
        let mut found = prober.read(&Vec::from_iter(clozes), choices, |_, scores| scores.to_vec())?.into_iter();
        Ok(subjects.iter().map(|_| found.by_ref().take(self.templates.len()).collect()).collect())
    }

    pub fn background(&self, prober: &Prober, choices: Choices) -> Result<Background> {
        let subjects = Vec::from_iter(blank_subjects().iter().map(String::as_str));
        let readings = self.read(prober, &subjects, "", choices)?.concat();
        let mut background = Background { blank: vec![0.0; readings[0].len()], counts: vec![0.0; readings[0].len()] };
        readings.iter().for_each(|scores| add_share(&mut background.blank, (readings.len() as f32).recip(), scores));
        for (answer, count) in &self.counts {
            prober.place(answer, choices).into_iter().for_each(|place| background.counts[place] += count);
        }
        Ok(background)
    }
}

impl Mix {
    /// The part of each choice's score that no subject changes.
    pub fn offsets(&self, Background { blank, counts }: &Background) -> Vec<f32> {
        let offset = |(blank, &count): (&f32, _)| {
            let [is_seen, often] = prior_terms(count);
            self.blank * blank + self.prior[0] * is_seen + self.prior[1] * often
        };
        blank.iter().zip(counts).map(offset).collect()
    }

    /// Each choice's score, from one subject's readings.
    pub fn combine(&self, offsets: &[f32], readings: &[Vec<f32>]) -> Vec<f32> {
        let mut scores = offsets.to_vec();
        self.templates.iter().zip(readings).for_each(|(&weight, reading)| add_share(&mut scores, weight, reading));
        scores
    }
}

pub(super) fn add_share(sums: &mut [f32], share: f32, values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += share * value);
}

/// The share of pairs of templates whose best answers agree (Elazar et al., 2021). One template has none.
pub fn consistency(readings: &[Vec<f32>]) -> Option<f32> {
    let answers = Vec::from_iter(readings.iter().map(|scores| best(scores, 1)));
    let agreeing =
        answers.iter().flat_map(|one| answers.iter().filter(move |other| one == *other)).count() - answers.len();
    (answers.len() > 1).then(|| agreeing as f32 / (answers.len() * (answers.len() - 1)) as f32)
}
