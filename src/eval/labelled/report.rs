//! The result of a schema benchmark: a row for each mode that ran, beside published ones.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::eval::Baseline;

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub system: String,
    /// In percent.
    pub score: f64,
    /// Of each domain, where there are several.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub parts: BTreeMap<String, f64>,
}

#[derive(Debug, Serialize)]
pub struct LabelledReport {
    suite: String,
    metric: &'static str,
    /// That of the first row.
    score: f64,
    split: String,
    /// The split is not a test split, so the figures support no claim to beat a published one.
    development: bool,
    items: usize,
    rows: Vec<Row>,
    baselines: Vec<Baseline>,
}

impl LabelledReport {
    pub fn new(suite: String, metric: &'static str, split: &str, items: usize, rows: Vec<Row>) -> Self {
        let (score, baselines) = (rows.first().map_or(0.0, |row| row.score), Baseline::published(&suite).collect());
        Self {
            suite,
            metric,
            score,
            split: split.to_owned(),
            development: !split.to_lowercase().contains("test"),
            items,
            rows,
            baselines,
        }
    }
}

impl fmt::Display for LabelledReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { suite, split, items, metric, .. } = self;
        writeln!(
            f,
            "{suite} {split}{}: {items} items\n",
            if self.development { " (development figures)" } else { "" }
        )?;
        let systems =
            self.rows.iter().map(|row| &row.system).chain(self.baselines.iter().map(|baseline| &baseline.system));
        let width = systems.map(|system| system.chars().count()).max().unwrap_or(0);
        write!(f, "{:width$}  {metric:>8}", "System")?;
        for Row { system, score, parts } in &self.rows {
            write!(f, "\n{system:width$}  {score:8.1}")?;
            parts
                .iter()
                .try_for_each(|(name, score)| write!(f, "  {} {score:.1}", name.rsplit('-').next().unwrap_or(name)))?;
        }
        self.baselines.iter().try_for_each(|Baseline { system, f1, kind, split, source, .. }| {
            write!(f, "\n{system:width$}  {:8.1}  {}; {split}; {source}", f1.unwrap_or(f64::NAN), kind.name())
        })
    }
}
