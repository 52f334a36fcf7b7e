//! What a masked language model takes to be typical of an event: how long, how often, and at what time of day.

use super::words::{Aspect, WORDS};
use crate::error::Result;
use crate::model::{MaskFiller, Masked};
use crate::odds::softmax;
use crate::schema::Slots;

const MASK: &str = "{mask}";
/// The model spreads its guesses wider than people do.
const SHARPNESS: f32 = 1.5;
/// Pieces: the marks, the mask, and the end of a cloze.
const RESERVED: usize = 8;

pub struct Typical(pub MaskFiller);

pub struct Estimate {
    aspect: Aspect,
    /// Of each answer on the aspect's scale.
    probabilities: Vec<f32>,
    pub cloze: String,
}

impl Estimate {
    /// The answer, and the probability that it is right. Lengths of time need be so only to within one step.
    pub fn answer(&self) -> (&'static str, f32) {
        let (all, answers) = (&self.probabilities, &WORDS.scales[&self.aspect].answers);
        if self.aspect == Aspect::Time {
            let best = (0..all.len()).max_by(|&one, &other| all[one].total_cmp(&all[other])).unwrap_or(0);
            return (&answers[best].1, all[best]);
        }
        let median = (0..all.len()).find(|&place| all[..=place].iter().sum::<f32>() >= 0.5).unwrap_or(0);
        (&answers[median].1, all[median.saturating_sub(1)..all.len().min(median + 2)].iter().sum::<f32>().min(1.0))
    }

    /// The expected logarithm, to the base 10, of the seconds of a duration or between two times.
    pub fn magnitude(&self) -> f64 {
        let answers = WORDS.scales[&self.aspect].answers.iter().zip(&self.probabilities);
        answers.map(|(answer, &probability)| answer.2.log10() * f64::from(probability)).sum()
    }

    /// Of the part of the day that is nearest to an hour.
    pub fn probability_at(&self, hour: f64) -> f32 {
        let distance = |middle: f64| 12.0 - ((middle - hour).rem_euclid(24.0) - 12.0).abs();
        let answers = WORDS.scales[&self.aspect].answers.iter().zip(&self.probabilities);
        answers.min_by(|one, other| distance(one.0.2).total_cmp(&distance(other.0.2))).map_or(0.0, |answer| *answer.1)
    }
}

impl Typical {
    /// For each aspect, with a context and a question about it.
    pub fn estimate(&self, asked: &[(Aspect, &str, &str)]) -> Result<Vec<Estimate>> {
        let tokenizer = self.0.tokenizer();
        let masked = |&(aspect, context, question): &(Aspect, &str, &str)| {
            let (before, after) = WORDS.scales[&aspect].cloze.split_once(MASK).expect("a cloze has a mask");
            let before =
                tokenizer.text(Slots { context, subject: question, ..Slots::default() }.fill(before).trim_end());
            let before = &before[before.len().saturating_sub(self.0.window() - RESERVED)..];
            let pieces = tokenizer.marked(&[before, &[self.0.mask], &tokenizer.text(after)].concat(), None);
            Masked { pieces, asked: vec![tokenizer.leading_marks().len() + before.len()] }
        };
        let found = self.0.read(&Vec::from_iter(asked.iter().map(masked)), |number, _, all| {
            let (aspect, _, question) = asked[number];
            let scale = &WORDS.scales[&aspect];
            let logits =
                scale.answers.iter().zip(&scale.biases).map(|(answer, bias)| {
                    bias + SHARPNESS * all[tokenizer.text(&format!(" {}", answer.0))[0] as usize]
                });
            let cloze = Slots { subject: question, ..Slots::default() }.fill(&scale.cloze).trim().to_owned();
            Estimate { aspect, probabilities: softmax(logits), cloze }
        })?;
        Ok(found.into_iter().flatten().collect())
    }
}
