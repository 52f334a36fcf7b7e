//! Paraphrases that answer together, and the correction for what a model says whatever the subject.

use super::{Choices, Prober, Template, best, blank_subjects};
use crate::error::Result;

/// The share of the content-free score that is taken away, where no training facts choose it.
const UNTRAINED_BLANK: f32 = -0.5;

/// Templates that answer together.
#[derive(Clone, Debug)]
pub struct Ensemble {
    /// Each with one slot, if there are several.
    pub templates: Vec<Template>,
    /// How their answers are weighed.
    pub mix: Mix,
}

/// The weights of an answer's terms. Their sum is its score.
#[derive(Clone, Debug)]
pub struct Mix {
    /// Of its log-likelihood under each template.
    pub templates: Vec<f32>,
    /// Of the mean of those with a content-free subject.
    pub blank: f32,
}

impl Ensemble {
    /// With equal weights.
    pub fn untrained(templates: Vec<Template>, is_calibrated: bool) -> Self {
        let weights = vec![(templates.len() as f32).recip(); templates.len()];
        let mix = Mix { templates: weights, blank: if is_calibrated { UNTRAINED_BLANK } else { 0.0 } };
        Self { templates, mix }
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

    /// Each choice's mean log-likelihood with content-free subjects.
    pub fn blank(&self, prober: &Prober, choices: Choices) -> Result<Vec<f32>> {
        let subjects = Vec::from_iter(blank_subjects().iter().map(String::as_str));
        Ok(mean(self.read(prober, &subjects, "", choices)?.concat().iter().map(Vec::as_slice)))
    }
}

impl Mix {
    /// Each choice's score, from one subject's readings. Without calibration, `blank` may be empty.
    pub fn combine(&self, readings: &[Vec<f32>], blank: &[f32]) -> Vec<f32> {
        let mut scores = vec![0.0; readings[0].len()];
        self.templates.iter().zip(readings).for_each(|(&weight, reading)| add_share(&mut scores, weight, reading));
        add_share(&mut scores, self.blank, blank);
        scores
    }
}

pub fn mean<'a>(vectors: impl ExactSizeIterator<Item = &'a [f32]> + Clone) -> Vec<f32> {
    let (mut mean, share) = (vec![0.0; vectors.clone().next().map_or(0, <[f32]>::len)], (vectors.len() as f32).recip());
    vectors.for_each(|vector| add_share(&mut mean, share, vector));
    mean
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
