//! The benchmarks of the task `temporal`.

mod mctaco;
mod temprel;
mod tracie;

use std::collections::BTreeMap;

pub use mctaco::score_mctaco;
pub use temprel::score_temprel;
pub use tracie::score_tracie;

use super::data::mean;
use super::labelled::{LabelledReport, Row};
use super::{Run, by_document, extract_all};
use crate::document::Sentence;
use crate::engine::{Engine, Options};
use crate::error::{Error, Result};
use crate::triple::{Task, Triple};

/// By document. With no `vague` among the labels, every pair gets an order.
fn extract(run: &Run, labels: &[&str], sentences: Vec<Sentence>) -> Result<BTreeMap<String, Vec<Triple>>> {
    let options = Options { task: Task::Temporal, labels: Some(labels.join(",")), ..run.options.clone() };
    run.triples(|| extract_all(&Engine::new(&options)?, sentences)).map(by_document)
}

/// From each item's part of the set, and its score from 0 to 1.
fn row<'a>(system: &str, scores: impl Iterator<Item = (&'a str, f64)>) -> Row {
    let mut parts: BTreeMap<String, Vec<f64>> = BTreeMap::new();
    scores.for_each(|(part, score)| parts.entry(part.to_lowercase()).or_default().push(100.0 * score));
    let score = mean(parts.values().flatten().copied());
    Row { system: system.to_owned(), score, parts: parts.into_iter().map(|(part, all)| (part, mean(all))).collect() }
}

fn report(
    suite: &str,
    metric: &'static str,
    file: &std::path::Path,
    items: usize,
    rows: Vec<Row>,
) -> Result<LabelledReport> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let report = LabelledReport::new(suite.to_owned(), metric, name.split('.').next().unwrap_or_default(), items, rows);
    if items > 0 { Ok(report) } else { Err(Error::input(file.display(), "has no items")) }
}
