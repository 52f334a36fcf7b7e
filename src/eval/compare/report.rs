//! The result of a comparison: a row for each system, and how many labels zero-shot is worth.

use std::fmt;

use serde::Serialize;

use super::Split;
use crate::eval::labelled::{Scoring, Tally};

const RESAMPLES: usize = 1000;

/// In percent, with its 95% interval from resampling the scored records.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Figure {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Figure {
    /// As [`Scoring::measure`]. Every system gets the same resamples.
    pub fn of(scoring: Scoring, tallies: &[Tally]) -> [Self; 2] {
        let mut random = fastrand::Rng::with_seed(0);
        let mut resample = |_| {
            let drawn = Vec::from_iter(tallies.iter().map(|_| &tallies[random.usize(..tallies.len())]));
            scoring.measure(drawn.into_iter())
        };
        let (values, resampled) = (scoring.measure(tallies.iter()), Vec::from_iter((0..RESAMPLES).map(&mut resample)));
        [0, 1].map(|part| {
            let mut own = Vec::from_iter(resampled.iter().map(|scores| scores[part]));
            own.sort_by(f64::total_cmp);
            Self { value: values[part], low: own[RESAMPLES / 40], high: own[RESAMPLES - 1 - RESAMPLES / 40] }
        })
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} ({:.1} to {:.1})", self.value, self.low, self.high)
    }
}

#[derive(Debug, Serialize)]
pub struct Outcome {
    pub system: String,
    #[serde(rename = "weak")]
    pub is_weak: bool,
    /// The records whose gold labels it learnt from.
    pub labelled: usize,
    pub score: Figure,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Figure>,
    /// With names swapped; for events, that of the arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub perturbed: Option<Figure>,
    pub precision: f64,
    pub recall: f64,
    /// Loading is not counted.
    pub sentences_per_second: f64,
    /// Weak labelling is not counted.
    pub training_seconds: Option<f64>,
}

/// The labelled records at which supervision draws level with zero-shot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Worth {
    FewerThan(usize),
    About(usize),
    MoreThan(usize),
}

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub(super) suite: String,
    pub(super) metric: &'static str,
    /// That of the first row.
    score: f64,
    pub(super) split: String,
    development: bool,
    items: usize,
    pub(super) rows: Vec<Outcome>,
    pub(super) zero_shot_worth: Option<Worth>,
}

impl Comparison {
    pub(super) fn new(split: &Split, rows: Vec<Outcome>) -> Self {
        let zero_shot = rows.iter().find(|row| !row.is_weak && row.labelled == 0).map(|row| row.score.value);
        let curve = Vec::from_iter(curve(&rows, false).into_iter().map(|row| (row.labelled, row.score.value)));
        Self {
            suite: split.suite.clone(),
            metric: split.scoring.metric(),
            score: rows.first().map_or(0.0, |row| row.score.value),
            development: !split.name.to_lowercase().starts_with("test"),
            split: split.name.clone(),
            items: split.test.len(),
            zero_shot_worth: zero_shot.and_then(|score| worth(&curve, score)),
            rows,
        }
    }
}

/// The systems that had gold labels, the fewest first.
pub(super) fn curve(rows: &[Outcome], is_weak: bool) -> Vec<&Outcome> {
    let mut own = Vec::from_iter(rows.iter().filter(|row| row.is_weak == is_weak && row.labelled > 0));
    own.sort_by_key(|row| row.labelled);
    own
}

/// Between two points, a score is taken to grow with the logarithm of the labels.
fn worth(curve: &[(usize, f64)], score: f64) -> Option<Worth> {
    Some(match curve.iter().position(|&(_, own)| own >= score) {
        None => Worth::MoreThan(curve.last()?.0),
        Some(0) => Worth::FewerThan(curve[0].0),
        Some(above) => {
            let [(few, low), (many, high)] = [curve[above - 1], curve[above]];
            Worth::About((few as f64 * (many as f64 / few as f64).powf((score - low) / (high - low))).round() as usize)
        }
    })
}

impl fmt::Display for Worth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (words, count) = match self {
            Self::FewerThan(count) => ("fewer than", count),
            Self::About(count) => ("about", count),
            Self::MoreThan(count) => ("more than", count),
        };
        write!(f, "Zero-shot is worth {words} {count} labelled records")
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { suite, split, items, metric, development, .. } = self;
        writeln!(f, "{suite}, {split}{}: {items} items\n", if *development { " (development figures)" } else { "" })?;
        let column = |title: &str, cell: fn(&Outcome) -> Option<String>| {
            let cells = Vec::from_iter(self.rows.iter().map(cell));
            cells.iter().any(Option::is_some).then(|| {
                Vec::from_iter([title.to_owned()].into_iter().chain(cells.into_iter().map(Option::unwrap_or_default)))
            })
        };
        let columns = [
            column("System", |row| Some(row.system.clone())),
            column("Labelled", |row| Some(row.labelled.to_string())),
            column(&format!("{metric} (95%)"), |row| Some(row.score.to_string())),
            column("Arguments", |row| Some(row.arguments?.to_string())),
            column("Names swapped", |row| Some(row.perturbed?.to_string())),
            column("P / R", |row| Some(format!("{:.1} / {:.1}", row.precision, row.recall))),
            column("Sentences/s", |row| Some(format!("{:.0}", row.sentences_per_second))),
            column("Training", |row| Some(format!("{:.0} s", row.training_seconds?))),
        ];
        for line in 0..=self.rows.len() {
            let cells = columns.iter().flatten().enumerate().map(|(place, cells)| {
                let width = cells.iter().map(String::len).max().unwrap_or(0);
                if place == 0 { format!("{:width$}", cells[line]) } else { format!("  {:>width$}", cells[line]) }
            });
            write!(f, "{}{}", if line > 0 { "\n" } else { "" }, String::from_iter(cells).trim_end())?;
        }
        self.zero_shot_worth.iter().try_for_each(|worth| write!(f, "\n\n{worth}."))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_worth_of_zero_shot_is_read_off_the_curve() {
        let curve = [(10, 20.0), (1000, 60.0)];
        let found = [10.0, 40.0, 70.0].map(|score| worth(&curve, score).unwrap());
        assert_eq!(found, [Worth::FewerThan(10), Worth::About(100), Worth::MoreThan(1000)]);
    }
}
