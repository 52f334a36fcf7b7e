//! Choosing and weighing templates on facts whose answers are known.

use std::collections::{BTreeMap, BTreeSet};

use super::ensemble::{Background, add_share, prior_terms};
use super::{Choices, Ensemble, Fact, Mix, Prober, Template, best, normalise};
use crate::error::Result;
use crate::model::kernels::rows::dot;

/// Each template costs a pass for every subject.
const MOST_TEMPLATES: usize = 4;
/// The wrong answers that an example takes from each ranking.
const RIVALS: usize = 20;
/// Facts whose readings are held at a time.
const FACTS_AT_ONCE: usize = 32;
/// After the templates' terms come the content-free one and the prior's two.
const OTHER_TERMS: usize = 3;
const STEPS: usize = 200;
const RATE: f32 = 0.03;
/// Of the squared weights, against the loss summed over the facts.
const PENALTY: f32 = 1.0;

pub struct Training {
    pub ensemble: Ensemble,
    /// The same templates weighed with no correction, and with the content-free one alone.
    pub plainer: [Mix; 2],
    /// The facts that the model read.
    pub used: usize,
}

/// A row of terms for each rival, the right answer's being first.
type Example = Vec<Vec<f32>>;

/// The model reads a seeded sample of `sample` facts, and all are counted. `None` if no answer is among the choices.
pub fn fit(
    prober: &Prober,
    pool: Vec<Template>,
    facts: &[&Fact],
    choices: Choices,
    sample: usize,
) -> Result<Option<Training>> {
    let mut counts = BTreeMap::<String, f32>::new();
    facts.iter().for_each(|fact| *counts.entry(fact.object.clone()).or_default() += 1.0);
    let mut known = Vec::from_iter(
        facts.iter().filter_map(|fact| Some((fact.subject.as_str(), prober.place(&fact.object, choices)?))),
    );
    // So that the order of the file does not matter.
    known.sort_unstable();
    fastrand::Rng::with_seed(0).shuffle(&mut known);
    known.truncate(sample);
    if known.is_empty() {
        return Ok(None);
    }
    let mut ensemble = Ensemble { counts, ..Ensemble::untrained(pool, true) };
    let (background, mut examples) = (ensemble.background(prober, choices)?, Vec::new());
    for known in known.chunks(FACTS_AT_ONCE) {
        let readings = ensemble.read(prober, &Vec::from_iter(known.iter().map(|fact| fact.0)), "", choices)?;
        examples.extend(readings.iter().zip(known).map(|(readings, fact)| example(readings, &background, fact.1)));
    }
    let all = ensemble.templates.len();
    let first = descend(&examples, &Vec::from_iter(0..all), OTHER_TERMS);
    let mut kept = best(&first.templates, MOST_TEMPLATES);
    kept.truncate(first.templates.iter().filter(|&&weight| weight > 0.0).count().max(1));
    ensemble.templates = kept.iter().map(|&place| ensemble.templates[place].clone()).collect();
    ensemble.mix = descend(&examples, &kept, OTHER_TERMS);
    Ok(Some(Training { ensemble, plainer: [0, 1].map(|others| descend(&examples, &kept, others)), used: known.len() }))
}

fn example(readings: &[Vec<f32>], Background { blank, counts }: &Background, right: usize) -> Example {
    // Too much calibration favours rare pieces, so those must be among the rivals.
    let mut lifts = Vec::from_iter(blank.iter().map(|score| -score));
    readings.iter().for_each(|scores| add_share(&mut lifts, (readings.len() as f32).recip(), scores));
    let ranked = readings.iter().chain([&lifts]).flat_map(|scores| best(scores, RIVALS));
    let rivals = BTreeSet::from_iter(ranked.chain((0..counts.len()).filter(|&place| counts[place] > 0.0)));
    let terms = |place: usize| {
        // A fact must not count towards its own answer.
        let prior = prior_terms(counts[place] - f32::from(place == right));
        readings.iter().map(|scores| scores[place]).chain([blank[place]]).chain(prior).collect()
    };
    [right].into_iter().chain(rivals.into_iter().filter(|&place| place != right)).map(terms).collect()
}

/// The weights that make the right answers likeliest, by Adam, using some templates and the first `others` other terms.
fn descend(examples: &[Example], templates: &[usize], others: usize) -> Mix {
    let width = examples[0][0].len();
    let blank = width - OTHER_TERMS;
    let (mut weights, mut mean, mut square) = (vec![0.0; width], vec![0.0; width], vec![0.0; width]);
    templates.iter().for_each(|&place| weights[place] = (templates.len() as f32).recip());
    for step in 1..=STEPS as i32 {
        let mut gradient = Vec::from_iter(weights.iter().map(|weight| PENALTY * weight));
        for rivals in examples {
            let mut scores = Vec::from_iter(rivals.iter().map(|terms| dot(terms, &weights)));
            normalise(&mut scores);
            rivals.iter().zip(scores).for_each(|(terms, score)| add_share(&mut gradient, score.exp(), terms));
            add_share(&mut gradient, -1.0, &rivals[0]);
        }
        for place in templates.iter().copied().chain(blank..blank + others) {
            mean[place] += 0.1 * (gradient[place] - mean[place]);
            square[place] += 0.01 * (gradient[place].powi(2) - square[place]);
            let size: f32 = square[place] / (1.0 - 0.99f32.powi(step));
            let moved = weights[place] - RATE * mean[place] / (1.0 - 0.9f32.powi(step)) / (size.sqrt() + 1e-8);
            weights[place] = if place == blank { moved.min(0.0) } else { moved.max(0.0) };
        }
    }
    Mix {
        templates: templates.iter().map(|&place| weights[place]).collect(),
        blank: weights[blank],
        prior: [weights[blank + 1], weights[blank + 2]],
    }
}
