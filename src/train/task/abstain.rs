//! Fitting a model's measure of doubt, and the limit past which it abstains.

use std::collections::HashSet;

use super::example::Example;
use super::fit::{Trainer, targets};
use crate::error::{Error, Result};
use crate::learned::{Abstention, Doubt, Gauge, HIDDEN};
use crate::model::layers::read_floats;
use crate::train::learner::Learner;

const USUAL_SHARE: f32 = 0.1;
/// One document in this many sets the limit, since a model doubts least what it was trained on.
const ONE_IN: usize = 10;
const MASKED_SHARE: f32 = 0.25;
/// Added to the covariance's diagonal, as a share of its mean. Some units never fire.
const SHRINKAGE: f64 = 0.05;

/// Takes some documents out of `examples`.
pub fn keep_aside(examples: &mut Vec<Example>, seed: u64) -> Result<Vec<Example>> {
    let mut sources = Vec::from_iter(examples.iter().map(|example| example.source));
    sources.dedup();
    if sources.len() < 2 * ONE_IN {
        return Err(Error::Options(format!("--abstain needs at least {} labelled sentences; give more", 2 * ONE_IN)));
    }
    fastrand::Rng::with_seed(seed).shuffle(&mut sources);
    let chosen = HashSet::<_>::from_iter(&sources[..sources.len() / ONE_IN]);
    Ok(examples.extract_if(.., |example| chosen.contains(&example.source)).collect())
}

/// Adds the gauge's matrices to the learner's.
pub fn calibrate(
    trainer: &Trainer,
    learner: &mut Learner,
    examples: &[Example],
    aside: &[Example],
) -> Result<Abstention> {
    fn unmasked(examples: &[Example]) -> Vec<&Example> {
        examples.iter().filter(|example| !example.is_masked()).collect()
    }
    let doubt = trainer.recipe.abstain.expect("abstention was asked for");
    match doubt {
        Doubt::Mahalanobis => fit_gaussians(trainer, learner, &unmasked(examples))?,
        Doubt::Dropout => {
            let mut masks = vec![1.0; Gauge::MASKS_SHAPE.iter().product()];
            learner.drop_out(&mut masks, MASKED_SHARE);
            learner.fix(Gauge::MASKS, Gauge::MASKS_SHAPE, masks);
        }
    }
    let (gauge, mut doubts) = (Gauge::load(learner, trainer.description, doubt)?, Vec::new());
    trainer.inspect(learner, &unmasked(aside), |_, answers| {
        for (row, own) in answers.probabilities()?.chunks(answers.logits.dims()[1]).enumerate() {
            if let Some(class) =
                (1..own.len()).filter(|&class| own[class] >= 0.5).max_by(|&one, &other| own[one].total_cmp(&own[other]))
            {
                doubts.push(gauge.doubt(&answers.classifier, answers.hidden.clone().narrow(0, row, 1), class)?);
            }
        }
        Ok(())
    })?;
    doubts.sort_by(f32::total_cmp);
    let kept = (1.0 - trainer.recipe.abstain_share.unwrap_or(USUAL_SHARE)) * doubts.len().saturating_sub(1) as f32;
    let none = || {
        Error::Options(
            "--abstain has nothing to set its limit by, as the model labels nothing; give more labels".into(),
        )
    };
    let limit = *doubts.get(kept.round() as usize).ok_or_else(none)?;
    (trainer.report)(format!("set the limit of doubt on {} labels of documents kept aside", doubts.len()));
    Ok(Abstention { doubt, limit })
}

/// A mean for each class, and one covariance for all.
fn fit_gaussians(trainer: &Trainer, learner: &mut Learner, examples: &[&Example]) -> Result<()> {
    let part = trainer.description.main_part();
    let classes = trainer.description.labels(part).len() + 1;
    let (mut sums, mut counts, mut products) =
        (vec![[0.0; HIDDEN]; classes], vec![0.0; classes], vec![[0.0; HIDDEN]; HIDDEN]);
    let add = |sum: &mut [f64; HIDDEN], own: &[f64], share: f64| {
        sum.iter_mut().zip(own).for_each(|(sum, own)| *sum += share * own)
    };
    trainer.inspect(learner, examples, |batch, answers| {
        let hidden = Vec::from_iter(read_floats(answers.hidden)?.into_iter().map(f64::from));
        for (target, own) in targets(batch, part).zip(hidden.chunks(HIDDEN)) {
            for &(class, share) in &target.labels {
                counts[class] += f64::from(share);
                add(&mut sums[class], own, share.into());
                products.iter_mut().zip(own).for_each(|(row, value)| add(row, own, value * f64::from(share)));
            }
        }
        Ok(())
    })?;
    let means = Vec::from_iter(sums.iter().zip(&counts).map(|(sum, count)| sum.map(|sum| sum / count.max(1e-9))));
    for (mean, count) in means.iter().zip(&counts) {
        products.iter_mut().zip(mean).for_each(|(row, value)| add(row, mean, -value * count));
    }
    let total = counts.iter().sum::<f64>().max(1e-9);
    let floor = SHRINKAGE * (0..HIDDEN).map(|at| products[at][at]).sum::<f64>() / HIDDEN as f64 + 1e-3 * total;
    let covariance =
        |row: usize, column: usize| (products[row][column] + if row == column { floor } else { 0.0 }) / total;
    let whiten = whitening(covariance);
    let white = means.iter().flat_map(|mean| whiten.iter().map(move |row| dot(row, mean) as f32));
    learner.fix(Gauge::MEANS, [classes, HIDDEN], white.collect());
    learner.fix(Gauge::WHITEN, [HIDDEN, HIDDEN], whiten.as_flattened().iter().map(|&value| value as f32).collect());
    Ok(())
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}

/// Rows that are orthonormal under a covariance, by Gram and Schmidt's process.
fn whitening(covariance: impl Fn(usize, usize) -> f64) -> Vec<[f64; HIDDEN]> {
    let matrix =
        Vec::from_iter((0..HIDDEN).map(|row| std::array::from_fn::<_, HIDDEN, _>(|column| covariance(row, column))));
    let mut rows: Vec<[f64; HIDDEN]> = Vec::new();
    for (axis, own) in matrix.iter().enumerate() {
        let mut row = std::array::from_fn(|at| f64::from(at == axis));
        for earlier in &rows {
            let share = dot(earlier, own);
            row.iter_mut().zip(earlier).for_each(|(value, earlier)| *value -= share * earlier);
        }
        let length = dot(&row, own).sqrt();
        rows.push(row.map(|value| value / length));
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whitening_makes_a_covariance_the_identity() {
        let covariance = |row: usize, column: usize| 3.0 * 0.8_f64.powi(row.abs_diff(column) as i32);
        let rows = whitening(covariance);
        for (one, other) in [(0, 0), (0, 1), (5, 90), (127, 127), (126, 127)] {
            let terms = (0..HIDDEN * HIDDEN).map(|at| (at / HIDDEN, at % HIDDEN));
            let product: f64 = terms.map(|(i, j)| rows[one][i] * covariance(i, j) * rows[other][j]).sum();
            assert!((product - f64::from(one == other)).abs() < 1e-9, "{one}, {other}: {product}");
        }
    }
}
