//! Choosing and weighing templates on facts whose answers are known.

use std::collections::BTreeSet;

use super::ensemble::{add_share, mean};
use super::{Choices, Ensemble, Fact, Mix, Prober, Template, best};
use crate::error::Result;
use crate::model::kernels::rows::dot;
use crate::odds::normalise;

/// Each template costs a pass for every subject.
const MOST_TEMPLATES: usize = 5;
/// The wrong answers that an example takes from each ranking.
const RIVALS: usize = 20;
/// Facts whose readings are held at a time.
const FACTS_AT_ONCE: usize = 32;
const STEPS: i32 = 200;
const RATE: f32 = 0.03;
/// Of the squared weights, against the loss summed over the facts.
const PENALTY: f32 = 1.0;

/// What was learnt from known facts.
pub struct Training {
    /// The chosen templates, weighed and calibrated.
    pub ensemble: Ensemble,
    /// The same templates, weighed with no calibration.
    pub uncalibrated: Mix,
    /// The facts that the model read.
    pub used: usize,
}

/// For the right answer and then each rival, its score under each template and then its content-free one.
type Example = Vec<Vec<f32>>;

/// On a seeded sample of up to `sample` facts. `None` if no fact's answer is among the choices.
pub fn fit(
    prober: &Prober,
    pool: Vec<Template>,
    facts: &[&Fact],
    choices: Choices,
    sample: usize,
) -> Result<Option<Training>> {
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
    let all = Ensemble::untrained(pool, true);
    let (blank, mut examples) = (all.blank(prober, choices)?, Vec::new());
    for known in known.chunks(FACTS_AT_ONCE) {
        let readings = all.read(prober, &Vec::from_iter(known.iter().map(|fact| fact.0)), "", choices)?;
        examples.extend(readings.iter().zip(known).map(|(readings, fact)| example(readings, &blank, fact.1)));
    }
    let first = descend(&examples, &Vec::from_iter(0..all.templates.len()), true).templates;
    let kept = best(&first, first.iter().filter(|&&weight| weight > 0.0).count().clamp(1, MOST_TEMPLATES));
    let templates = kept.iter().map(|&place| all.templates[place].clone()).collect();
    let ensemble = Ensemble { templates, mix: descend(&examples, &kept, true) };
    Ok(Some(Training { ensemble, uncalibrated: descend(&examples, &kept, false), used: known.len() }))
}

fn example(readings: &[Vec<f32>], blank: &[f32], right: usize) -> Example {
    // Too much calibration favours rare pieces, so those must be among the rivals.
    let mut lifts = mean(readings.iter().map(Vec::as_slice));
    add_share(&mut lifts, -1.0, blank);
    let rivals = BTreeSet::from_iter(readings.iter().chain([&lifts]).flat_map(|scores| best(scores, RIVALS)));
    let terms = |place: usize| readings.iter().map(|scores| scores[place]).chain([blank[place]]).collect();
    [right].into_iter().chain(rivals.into_iter().filter(|&place| place != right)).map(terms).collect()
}

/// The weights of some templates that make the right answers likeliest, by Adam.
fn descend(examples: &[Example], templates: &[usize], is_calibrated: bool) -> Mix {
    let width = examples[0][0].len();
    let (blank, [mut weights, mut momentum, mut square]) = (width - 1, [(); 3].map(|()| vec![0.0; width]));
    templates.iter().for_each(|&place| weights[place] = (templates.len() as f32).recip());
    for step in 1..=STEPS {
        let mut gradient = Vec::from_iter(weights.iter().map(|weight| PENALTY * weight));
        for rivals in examples {
            let mut scores = Vec::from_iter(rivals.iter().map(|terms| dot(terms, &weights)));
            normalise(&mut scores);
            rivals.iter().zip(scores).for_each(|(terms, score)| add_share(&mut gradient, score.exp(), terms));
            add_share(&mut gradient, -1.0, &rivals[0]);
        }
        for place in templates.iter().copied().chain(is_calibrated.then_some(blank)) {
            momentum[place] += 0.1 * (gradient[place] - momentum[place]);
            square[place] += 0.01 * (gradient[place].powi(2) - square[place]);
            let size = (square[place] / (1.0 - 0.99f32.powi(step))).sqrt() + 1e-8;
            let moved = weights[place] - RATE * momentum[place] / (1.0 - 0.9f32.powi(step)) / size;
            weights[place] = if place == blank { moved.min(0.0) } else { moved.max(0.0) };
        }
    }
    Mix { templates: templates.iter().map(|&place| weights[place]).collect(), blank: weights[blank] }
}
