//! Which answers to a question about time are plausible. The task's estimator gets the set's question for its own.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{report, row};
use crate::error::{Error, Result};
use crate::eval::Run;
use crate::eval::data::{locate, stratified};
use crate::eval::labelled::LabelledReport;
use crate::io::parse::{fields, for_each_line};
use crate::mode::Entailment;
use crate::parallel::pool;
use crate::task::temporal::{Aspect, Typical, measure};

/// The powers of ten by which a plausible duration or frequency may differ from the estimate.
const LEEWAY: f64 = 1.3;
/// Most things may happen in these hours, whichever part of the day is likeliest.
const WAKING_HOURS: std::ops::RangeInclusive<f64> = 7.0..=19.0;
const LIKELY_TIME: f32 = 0.8;
/// The log-odds of entailment that an answer on no scale needs. A plausible one is seldom entailed.
const LEAST_ENTAILMENT: f32 = -9.0;

struct Question {
    context: String,
    text: String,
    category: String,
    answers: Vec<(String, bool)>,
}

pub fn score_mctaco(run: &Run) -> Result<LabelledReport> {
    if run.predictions.or(run.save).is_some() {
        return Err(Error::Options(
            "mctaco judges answers and makes no triples; leave out --save and --predictions".into(),
        ));
    }
    let (file, mut all) =
        (locate(run.data, &["test.tsv", "test_9442.tsv", "dev.tsv", "dev_3783.tsv"])?, BTreeMap::<_, Vec<_>>::new());
    for_each_line(&file, |line| {
        let [context, text, answer, label @ ("yes" | "no"), category] = fields(line)[..] else {
            return Err("a line must have a sentence, a question, an answer, yes or no, and a category".into());
        };
        all.entry([context, text, category].map(str::to_owned)).or_default().push((answer.to_owned(), label == "yes"));
        Ok(())
    })?;
    let all = all.into_iter().map(|([context, text, category], answers)| Question { context, text, category, answers });
    let questions = stratified(all.collect(), run.limit.unwrap_or(usize::MAX), |question| question.category.clone());
    let (models, compute) = (&run.options.models, run.options.models.compute(None)?);
    let (typical, entailment) = (models.typical(&compute)?, models.entailment(&compute)?);
    let judged = pool(models.threads()).install(|| {
        questions.par_iter().map(|question| question.judged(&typical, &entailment)).collect::<Result<Vec<_>>>()
    })?;
    let rows = vec![
        row("t2t", questions.iter().zip(judged).map(|(question, judged)| (&*question.category, question.f1(judged)))),
        row("always yes", questions.iter().map(|question| (&*question.category, question.f1(std::iter::repeat(true))))),
    ];
    report("mctaco", "F1", &file, questions.len(), rows)
}

impl Question {
    fn judged(&self, typical: &Typical, entailment: &Entailment) -> Result<Vec<bool>> {
        let category = self.category.to_lowercase();
        let aspect = Aspect::ALL.into_iter().find(|aspect| category.ends_with(aspect.relation()));
        let estimate =
            typical.estimate(&Vec::from_iter(aspect.map(|aspect| (aspect, &*self.context, &*self.text))))?.pop();
        let on_scale = |answer: &str| {
            let estimate = estimate.as_ref()?;
            let is_near = |seconds: f64| (seconds.log10() - estimate.magnitude()).abs() < LEEWAY;
            match aspect? {
                Aspect::Duration => Some(measure::duration(answer).is_some_and(is_near)),
                Aspect::Frequency => measure::period(answer).map(is_near).or(measure::duration(answer).map(|_| false)),
                Aspect::Time => measure::hour(answer)
                    .map(|hour| WAKING_HOURS.contains(&hour) || estimate.probability_at(hour) > LIKELY_TIME),
            }
        };
        let is_plausible = |(answer, _): &(String, bool)| match on_scale(answer) {
            Some(is_plausible) => Ok(is_plausible),
            None => Ok(entailment.infer(&[(self.context.clone(), answer.clone())])?[0].entails > LEAST_ENTAILMENT),
        };
        self.answers.iter().map(is_plausible).collect()
    }

    /// It is 1 if no answer is plausible and none is chosen.
    fn f1(&self, chosen: impl IntoIterator<Item = bool>) -> f64 {
        let (mut right, mut all) = (0.0, 0.0);
        for (&(_, is_plausible), is_chosen) in self.answers.iter().zip(chosen) {
            right += f64::from(is_plausible && is_chosen);
            all += f64::from(is_plausible) + f64::from(is_chosen);
        }
        if all == 0.0 { 1.0 } else { 2.0 * right / all }
    }
}
