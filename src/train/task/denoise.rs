//! Finding wrong labels by what models that have not seen them say.

use std::collections::HashMap;
use std::ops::Range;

use rayon::prelude::*;
use serde::Serialize;

use super::example::Example;
use super::fit::Trainer;
use super::questions::Target;
use crate::error::{Error, Result};
use crate::learned::Part;
use crate::task::document::argument;
use crate::triple::Argument;

const FOLDS: usize = 3;
/// A label is listed if another is this many times as likely.
const SUSPECT_ODDS: f32 = 4.0;

/// How to keep wrong labels from being learnt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Denoise {
    /// Two networks learn together and must agree; twice the work
    #[value(alias = "coregularize")]
    Coregularise,
    /// Labels that models of the other folds reject count for less; three times the work
    Crossweigh,
}

/// A label that is probably wrong.
#[derive(Debug, Serialize)]
pub struct Suspect {
    /// The record's file and line.
    pub place: String,
    /// Its document.
    pub doc: String,
    /// The sentence of the mention, trigger or subject.
    pub sentence: String,
    /// The mention or trigger, or a pair's subject and object.
    pub mentions: Vec<Argument>,
    /// The given label, if it has one.
    pub given: Option<String>,
    /// Its probability by a model that did not see it.
    pub probability: f32,
    /// That model's choice.
    pub suggested: Option<String>,
    /// The probability of that.
    pub suggested_probability: f32,
}

/// Weighs each of the task's labels by how well a model of the other folds agrees with it.
pub fn crossweigh(trainer: &Trainer, examples: &mut [Example]) -> Result<Vec<Suspect>> {
    let (description, part) = (trainer.description, trainer.description.main_part());
    let mut sources = Vec::from_iter(examples.iter().map(|example| example.source));
    sources.dedup();
    if sources.len() < FOLDS {
        return Err(Error::Options(format!(
            "--denoise crossweigh needs at least {FOLDS} labelled sentences; give more"
        )));
    }
    // Files are often in an order that repeats, which would keep a label to one fold.
    fastrand::Rng::with_seed(trainer.recipe.seed).shuffle(&mut sources);
    let folds = HashMap::<_, _>::from_iter(sources.into_iter().zip((0..FOLDS).cycle()));
    let fold_of = |example: &Example| folds[&example.source];
    let judge = |fold: usize| {
        let (held, rest): (Vec<&Example>, Vec<&Example>) =
            examples.iter().partition(|example| fold_of(example) == fold);
        let mut learner = trainer.fit(&rest, &format!("fold {} of {FOLDS}, ", fold + 1))?;
        let mut verdicts = Vec::new();
        trainer.inspect(&mut learner, &held, |batch, answers| {
            let (all, classes) = (answers.probabilities()?, answers.logits.dims()[1]);
            let own = super::fit::targets(batch, part).zip(all.chunks(classes));
            verdicts.extend(own.map(|(target, own)| Verdict::new(target, own, description.is_exclusive())));
            Ok(())
        })?;
        Ok(verdicts.into_iter())
    };
    let (mut verdicts, mut suspects) = ((0..FOLDS).into_par_iter().map(judge).collect::<Result<Vec<_>>>()?, Vec::new());
    for example in examples {
        let count = example.part(part).items.count;
        for (row, verdict) in verdicts[fold_of(example)].by_ref().take(count).enumerate() {
            let weight = &mut example.exercise.parts[part as usize].targets[row].weight;
            let was_judged = *weight == 1.0;
            *weight *= verdict.trust();
            if verdict.best.1 > SUSPECT_ODDS * verdict.given.1 && was_judged && !example.is_masked() {
                let name = |class: usize| Some(description.labels(part)[class.checked_sub(1)?].clone());
                let (sentence, mentions) = example.mentions_of(part, row);
                suspects.push(Suspect {
                    place: example.place.clone(),
                    doc: example.sentences[0].doc.to_string(),
                    sentence,
                    mentions,
                    given: name(verdict.given.0),
                    probability: verdict.given.1,
                    suggested: name(verdict.best.0),
                    suggested_probability: verdict.best.1,
                });
            }
        }
    }
    let lead = |suspect: &Suspect| suspect.suggested_probability - suspect.probability;
    suspects.sort_by(|one, other| lead(other).total_cmp(&lead(one)));
    Ok(suspects)
}

/// Classes, with their probabilities by a model that has not seen the item.
struct Verdict {
    given: (usize, f32),
    best: (usize, f32),
}

impl Verdict {
    fn new(target: &Target, probabilities: &[f32], is_exclusive: bool) -> Self {
        let best = |all: &mut dyn Iterator<Item = (usize, f32)>| {
            all.max_by(|one, other| one.1.total_cmp(&other.1)).unwrap_or_default()
        };
        let none = 1.0 - target.labels.iter().map(|(_, share)| share).sum::<f32>();
        let mut shares = target.labels.iter().copied().chain([(0, none)]);
        let (class, chosen) = (best(&mut shares).0, best(&mut probabilities.iter().copied().enumerate()));
        let given = match is_exclusive {
            true => (class, probabilities[class]),
            // Of several types, the one that it is surest of.
            false if target.labels.is_empty() => (0, 1.0 - chosen.1),
            false => best(&mut target.labels.iter().map(|&(class, _)| (class, probabilities[class]))),
        };
        Self { given, best: chosen }
    }

    fn trust(&self) -> f32 {
        (self.given.1 / self.best.1.max(f32::MIN_POSITIVE)).min(1.0)
    }
}

impl Example {
    /// An item's sentence, and its spans.
    fn mentions_of(&self, part: Part, row: usize) -> (String, Vec<Argument>) {
        let items = &self.part(part).items;
        let anchors = items.anchors.chunks(items.anchors.len() / items.count).nth(row).unwrap_or_default();
        let locate = |mut words: Range<usize>| {
            for sentence in &self.sentences {
                match words.start.checked_sub(sentence.word_bytes.len()) {
                    Some(start) => words = start..start + words.len(),
                    None => return Some((sentence, argument(sentence, sentence.bytes_of(&words)))),
                }
            }
            None
        };
        let (sentences, mentions): (Vec<_>, _) =
            anchors.chunks_exact(2).filter_map(|ends| locate(ends[0]..ends[1] + 1)).unzip();
        (sentences.first().map(|sentence| sentence.text.clone()).unwrap_or_default(), mentions)
    }
}
