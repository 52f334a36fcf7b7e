//! The result of a benchmark run, as JSON or as a table beside other systems' results.

use std::fmt;

use serde::Serialize;

use super::baseline::Baseline;
use super::curve::{self, Point};
use super::suite::Suite;

/// A system's result on one suite. Figures are in percent, but for the thresholds and the calibration error.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    pub suite: Suite,
    pub metric: &'static str,
    /// F1 at `threshold`.
    pub score: f64,
    /// "t2t", unless the caller renames it for another system's output.
    pub system: String,
    pub split: String,
    /// The split is not a test split, so the figures support no claim to beat a published one.
    pub development: bool,
    pub threshold: f32,
    pub precision: f64,
    pub recall: f64,
    pub best_f1: f64,
    pub best_threshold: f32,
    /// The area under `curve`.
    pub auc: f64,
    /// From 0 to 1, over all predictions. Only for BenchIE, and only if the scores are probabilities.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calibration_error: Option<f64>,
    pub counts: Counts,
    pub baselines: Vec<Baseline>,
    /// One point for each distinct score, highest first.
    #[serde(skip)]
    pub curve: Vec<Point>,
}

/// What was scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub sentences: usize,
    /// Gold tuples, or BenchIE's facts.
    pub facts: usize,
    /// Predictions for the gold's sentences.
    pub predictions: usize,
    /// Those of them that reach the threshold.
    pub kept: usize,
    /// Predictions for other sentences, which cannot be scored.
    pub outside_gold: usize,
}

impl Report {
    pub(super) fn new(suite: Suite, split: &str, counts: Counts, curve: Vec<Point>, threshold: f32) -> Self {
        let point = curve.iter().rfind(|point| point.threshold >= threshold).copied().unwrap_or_default();
        let best = curve.iter().max_by(|a, b| a.f1.total_cmp(&b.f1)).copied().unwrap_or_default();
        Self {
            suite,
            metric: "f1",
            score: point.f1,
            system: "t2t".into(),
            split: split.into(),
            development: !split.split(|c: char| !c.is_alphabetic()).any(|word| word == "test"),
            threshold,
            precision: point.precision,
            recall: point.recall,
            best_f1: best.f1,
            best_threshold: best.threshold,
            auc: curve::area(&curve),
            calibration_error: None,
            counts,
            baselines: Vec::new(),
            curve,
        }
    }

    /// The suite and split, as the table and the plot are headed.
    pub(super) fn title(&self) -> String {
        format!("{} {}{}", self.suite, self.split, if self.development { " (development figures)" } else { "" })
    }

    fn write_table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let figure = |percent: Option<f64>| percent.map_or_else(String::new, |percent| format!("{percent:.1}"));
        let row = |system: &str, f1, auc, kind: &str, split: &str, source: &str| {
            [system.into(), figure(f1), figure(auc), kind.into(), split.into(), source.into()]
        };
        let ours = |system: String, f1, auc| row(&system, Some(f1), auc, "", &self.split, "this run");
        let mut rows = vec![
            ["System", "F1", "AUC", "Kind", "Split", "Source"].map(String::from),
            ours(format!("{} at {:.2}", self.system, self.threshold), self.score, None),
            ours(format!("{} at its best, {:.2}", self.system, self.best_threshold), self.best_f1, Some(self.auc)),
        ];
        rows.extend(self.baselines.iter().map(|b| row(&b.system, b.f1, b.auc, b.kind.name(), &b.split, &b.source)));
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let [systems, kinds, splits] = [0, 3, 4].map(width);
        for [system, f1, auc, kind, split, source] in &rows {
            writeln!(f, "{system:systems$}  {f1:>5}  {auc:>5}  {kind:kinds$}  {split:splits$}  {source}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { threshold, precision, recall, .. } = self;
        let Counts { sentences, facts, predictions, kept, outside_gold } = self.counts;
        writeln!(f, "{}: {sentences} sentences, {facts} facts\n", self.title())?;
        self.write_table(f)?;
        write!(f, "\nAt {threshold:.2}: precision {precision:.1}, recall {recall:.1}, ")?;
        write!(f, "{kept} of {predictions} predictions kept.")?;
        if let Some(error) = self.calibration_error {
            write!(f, "\nExpected calibration error: {error:.3}.")?;
        }
        if outside_gold > 0 {
            write!(f, "\nPredictions not scored, because their sentence is not in the gold: {outside_gold}.")?;
        }
        if self.suite == Suite::Oie2016 {
            write!(f, "\nThis suite's matcher has no penalty for length: compare with the trivial row.")?;
        }
        Ok(())
    }
}
