//! The training loop.

use burn::tensor::Tensor;
use burn::tensor::activation::{log_sigmoid, log_softmax};
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::constraint::Rules;
use super::example::{Encoding, Example};
use super::questions::Target;
use super::{Denoise, Recipe};
use crate::error::Result;
use crate::learned::{Classifier, Description, Items, Part, Reader};
use crate::model::layers::{floats, pick_rows, read_floats};
use crate::model::{Checkpoint, Layout, Pieces};
use crate::parallel::on_one_thread;
use crate::train::learner::Learner;

const BATCH_WORDS: usize = 400;
/// Batches that are sorted by length together, so that tuned layers meet little padding.
const SORTED_BATCHES: usize = 16;
const USUAL_EPOCHS: usize = 6;
/// Few labels get more passes, up to this many steps or passes.
const LEAST_STEPS: usize = 1200;
const MOST_EPOCHS: usize = 60;
const RATE: f64 = 2.5e-3;
const DROPOUT: f32 = 0.25;
const FOCAL_POWER: i32 = 2;
/// The share of a target that co-regularisation takes from the two networks' mean answer, once they know something.
const AGREEMENT: f32 = 0.2;
const AGREEMENT_FROM: f64 = 0.4;

pub struct Trainer<'a> {
    pub description: &'a Description,
    pub encoder: &'a Checkpoint,
    pub recipe: &'a Recipe,
    pub report: &'a (dyn Fn(String) + Sync),
}

/// One classifier's answers for a batch.
pub struct Answers {
    pub part: Part,
    pub classifier: Classifier,
    /// `[items, HIDDEN]`
    pub hidden: Tensor<2>,
    /// `[items, classes]`
    pub logits: Tensor<2>,
}

impl Answers {
    pub fn probabilities(&self) -> Result<Vec<f32>> {
        read_floats(self.classifier.probabilities(self.logits.clone().inner()))
    }
}

pub fn targets<'a>(batch: &[&'a Example], part: Part) -> impl Iterator<Item = &'a Target> {
    batch.iter().flat_map(move |example| &example.part(part).targets)
}

/// Runs of examples with about the same number of words in all.
pub fn batches<'a, 'b>(mut examples: &'b [&'a Example], words: usize) -> Vec<&'b [&'a Example]> {
    let mut batches = Vec::new();
    while !examples.is_empty() {
        let mut total = 0;
        let fitting = examples.iter().take_while(|example| {
            total += example.words();
            total <= words
        });
        batches.extend(examples.split_off(..fitting.count().max(1)));
    }
    batches
}

impl Trainer<'_> {
    /// `name` starts each line of the report.
    pub fn fit(&self, examples: &[&Example], name: &str) -> Result<Learner> {
        on_one_thread(|| self.fit_here(examples, name))
    }

    fn fit_here(&self, examples: &[&Example], name: &str) -> Result<Learner> {
        let networks = if self.recipe.denoise == Some(Denoise::Coregularise) { 2 } else { 1 };
        let learner = |own| Learner::new(RATE, 2 * self.recipe.seed + own).above(self.encoder.weights());
        let (mut learners, mut order) = (Vec::from_iter((0..networks).map(learner)), examples.to_vec());
        for part in Part::ALL.into_iter().filter(|&part| self.description.has(part)) {
            let prior = self.prior(examples, part);
            learners
                .iter_mut()
                .for_each(|it| it.fix(&format!("{}.output.bias", part.name()), [1, prior.len()], prior.clone()));
        }
        let mut random = fastrand::Rng::with_seed(self.recipe.seed);
        // With masked copies, an epoch has each text twice.
        let usual_epochs = if self.recipe.mask_mentions { USUAL_EPOCHS * 2 / 3 } else { USUAL_EPOCHS };
        let steps = batches(examples, BATCH_WORDS).len();
        let usual = LEAST_STEPS.div_ceil(steps.max(1)).clamp(usual_epochs, MOST_EPOCHS);
        let epochs = self.recipe.epochs.map_or(usual, Into::into);
        for epoch in 0..epochs {
            random.shuffle(&mut order);
            if self.description.tuned > 0 {
                let run = (SORTED_BATCHES * order.len()).div_ceil(steps);
                order.chunks_mut(run).for_each(|run| run.sort_by_key(|example| example.words()));
            }
            let (mut batches, mut total) = (batches(&order, BATCH_WORDS), 0.0);
            random.shuffle(&mut batches);
            for (index, batch) in batches.iter().enumerate() {
                let progress = (epoch as f64 + (index as f64 + 0.5) / batches.len() as f64) / epochs as f64;
                total += self.step(&mut learners, batch, progress)?;
            }
            if (epoch + 1).is_multiple_of(epochs.div_ceil(10)) || epoch + 1 == epochs {
                (self.report)(format!(
                    "{name}epoch {} of {epochs}: loss {:.3}",
                    epoch + 1,
                    total / batches.len() as f32
                ));
            }
        }
        learners[0].freeze();
        Ok(learners.swap_remove(0))
    }

    /// The logarithm of each class's share. Nearly all spans have no label, and learning that would swamp the first steps.
    fn prior(&self, examples: &[&Example], part: Part) -> Vec<f32> {
        let (mut counts, mut total) = (vec![1.0_f64; self.description.labels(part).len() + 1], 2.0);
        for Target { labels, .. } in targets(examples, part) {
            labels.iter().for_each(|&(class, share)| counts[class] += f64::from(share));
            counts[0] += f64::from(1.0 - labels.iter().map(|(_, share)| share).sum::<f32>()).max(0.0);
            total += 1.0;
        }
        counts.into_iter().map(|count| (count / total).ln() as f32).collect()
    }

    /// Gives the first network's loss.
    fn step(&self, learners: &mut [Learner], batch: &[&Example], progress: f64) -> Result<f32> {
        let answers = learners.iter_mut().map(|learner| self.answer(learner, batch, DROPOUT));
        let answers = answers.collect::<Result<Vec<_>>>()?;
        let agreement = if learners.len() > 1 && progress > AGREEMENT_FROM { AGREEMENT } else { 0.0 };
        let mut losses = vec![Vec::new(); learners.len()];
        for (place, Answers { part, .. }) in answers[0].iter().enumerate() {
            let all = answers.iter().map(|own| own[place].probabilities()).collect::<Result<Vec<_>>>()?;
            let mean = Vec::from_iter(
                (0..all[0].len()).map(|at| all.iter().map(|own| own[at]).sum::<f32>() / all.len() as f32),
            );
            for ((answers, own), losses) in answers.iter().zip(&all).zip(&mut losses) {
                let Answers { classifier, logits, .. } = &answers[place];
                losses.push(self.loss(logits.clone(), targets(batch, *part), own, (&mean, agreement)));
                if *part == Part::Pairs && self.recipe.constraint_loss {
                    losses.extend(Rules::loss(batch, classifier.probabilities(logits.clone())));
                }
            }
        }
        let steps = learners.iter_mut().zip(losses).map(|(learner, losses)| {
            let total = losses.into_iter().reduce(|sum, loss| sum + loss).expect("an example has a question");
            learner.step(total * (20.0 / BATCH_WORDS as f32), progress)
        });
        Ok(steps.collect::<Result<Vec<_>>>()?[0])
    }

    /// The cross-entropy, summed over items. `own` and `mean` are probabilities, laid out as the logits are.
    fn loss<'a>(
        &self,
        logits: Tensor<2>,
        targets: impl Iterator<Item = &'a Target>,
        own: &[f32],
        (mean, agreement): (&[f32], f32),
    ) -> Tensor<1> {
        let (shape @ [_, classes], device, is_exclusive) =
            (logits.dims(), logits.device(), self.description.is_exclusive());
        let [mut held, mut denied] = [(); 2].map(|()| vec![0.0; own.len()]);
        let focus = |probability: f32| if self.recipe.focal { (1.0 - probability).powi(FOCAL_POWER) } else { 1.0 };
        for (row, target) in targets.enumerate() {
            let row = row * classes;
            target.labels.iter().for_each(|&(class, share)| held[row + class] = share);
            held[row] = if is_exclusive { (1.0 - held[row..][..classes].iter().sum::<f32>()).max(0.0) } else { 0.0 };
            // A label that both networks reject counts for less, or they would only agree to be unsure.
            let support = (row..row + classes).map(|at| held[at] * mean[at]).sum::<f32>();
            let best = mean[row..][..classes].iter().copied().fold(f32::MIN_POSITIVE, f32::max);
            let trust = if agreement > 0.0 { (support / best).min(1.0) } else { 1.0 };
            let weight = target.weight * if target.labels.is_empty() && !is_exclusive { 1.0 } else { trust };
            for at in row..row + classes {
                let share = (1.0 - agreement) * held[at] + agreement * mean[at];
                held[at] = -weight * share * focus(own[at]);
                denied[at] = -weight * (1.0 - share) * focus(1.0 - own[at]);
            }
        }
        let [held, denied] = [held, denied].map(|weights| floats(weights, shape, &device));
        match is_exclusive {
            true => (log_softmax(logits, 1) * held).sum(),
            false => (log_sigmoid(logits.clone()) * held + log_sigmoid(-logits) * denied).sum(),
        }
    }

    /// Those of each classifier that the batch has questions for.
    pub fn answer(&self, learner: &mut Learner, batch: &[&Example], dropout: f32) -> Result<Vec<Answers>> {
        let (reader, device) = (Reader::load(learner, self.description, self.encoder)?, learner.device.clone());
        let encodings = Vec::from_iter(batch.iter().flat_map(|example| &example.encodings));
        let lengths = || encodings.iter().map(|encoding| encoding.window.shapes.len());
        let layout = Layout::packed(lengths());
        let matrix = |layout: &Layout, of: &dyn Fn(&Encoding) -> &[f16]| {
            let width = of(encodings[0]).len() / layout.sequences()[0].len();
            let mut values = vec![0.0; layout.rows() * width];
            for (encoding, rows) in encodings.iter().zip(layout.sequences()) {
                of(encoding).convert_to_f32_slice(&mut values[rows.start * width..rows.end * width]);
            }
            (values, [layout.rows(), width])
        };
        let mut inputs = Vec::from_iter([0, 1].map(|source| {
            let (mut values, shape) = matrix(&layout, &|encoding| &encoding.vectors[source]);
            learner.drop_out(&mut values, dropout);
            floats(values, shape, &device)
        }));
        let noise = |learner: &mut Learner, rows: Tensor<2>| {
            let (shape, mut mask) = (rows.dims(), vec![1.0; rows.dims().iter().product()]);
            learner.drop_out(&mut mask, dropout);
            rows * floats(mask, shape, &device)
        };
        if self.description.tuned > 0 {
            let pieces: Vec<&Pieces> = encodings.iter().map(|encoding| &encoding.window.pieces).collect();
            let counts = pieces.iter().map(|pieces| pieces.ids.len());
            let padded = Layout::padded(counts.clone(), counts.max().unwrap_or(0));
            let ((last, shape), words) = (matrix(&padded, &|encoding| &encoding.last), padded.with_lengths(lengths()));
            let real = Vec::from_iter(words.sequences().iter().cloned().flatten());
            let tuned = reader.tuned(floats(last, shape, &device), &pieces, &padded, &words);
            inputs.extend(tuned.map(|rows| noise(learner, pick_rows(rows, &real))));
        }
        let shapes = Vec::from_iter(encodings.iter().flat_map(|encoding| encoding.window.shapes.iter().copied()));
        let states = reader.states(inputs, &shapes, &layout, |rows| noise(learner, rows));
        let mut answers = Vec::new();
        for part in Part::ALL {
            let (mut items, mut offset) = (Items::default(), 0);
            for example in batch {
                items.append(&example.part(part).items, offset);
                offset += example.words();
            }
            if let Some(classifier) = Classifier::load(learner, self.description, part)?.filter(|_| items.count > 0) {
                let hidden = classifier.hidden(&states, &items);
                // Spans are so many that noise on them would be most of the work.
                let is_noisy = items.count < layout.rows();
                let logits = classifier.logits(if is_noisy { noise(learner, hidden.clone()) } else { hidden.clone() });
                answers.push(Answers { part, classifier, hidden, logits });
            }
        }
        Ok(answers)
    }

    /// Gives `take` the answers of the task's own classifier, without dropout, for each batch.
    pub fn inspect(
        &self,
        learner: &mut Learner,
        examples: &[&Example],
        mut take: impl FnMut(&[&Example], Answers) -> Result<()>,
    ) -> Result<()> {
        // Each batch packs the weights anew.
        for batch in batches(examples, 8 * BATCH_WORDS) {
            let mut answers = self.answer(learner, batch, 0.0)?.into_iter();
            answers.find(|it| it.part == self.description.main_part()).map(|it| take(batch, it)).transpose()?;
        }
        Ok(())
    }
}
