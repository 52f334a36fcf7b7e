//! The benchmarks of events.

mod phee;
mod wikievents;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub use phee::score_phee;
use serde::de::DeserializeOwned;
pub use wikievents::score_wikievents;

use super::data::{locate, stratified};
use super::labelled::Row;
use super::{Run, by_document, extract_all, system};
use crate::document::Sentence;
use crate::engine::{Engine, Options};
use crate::error::Result;
use crate::io::parse::read_json_lines;
use crate::task::event::Wording;
use crate::triple::{Task, Triple};

/// Code points.
type Span = [usize; 2];

/// A file's records, or a sample of them, and a name for those.
fn read<T: DeserializeOwned>(run: &Run) -> Result<(Vec<T>, String)> {
    let (path, mut records) = (locate(run.data, &["test.jsonl", "test.json", "dev.jsonl", "dev.json"])?, Vec::new());
    read_json_lines(&path, |record| {
        records.push(record);
        Ok(())
    })?;
    let mut split = Path::new(path.file_stem().unwrap_or_default()).with_extension("").display().to_string();
    if let Some(count) = run.limit.filter(|&count| count < records.len()) {
        records = stratified(records, count, |_| ());
        split += &format!(", a sample of {count}");
    }
    Ok((records, split))
}

/// The triples of each document. `schema` serves unless the options name another.
fn extract(run: &Run, schema: &str, sentences: Vec<Sentence>) -> Result<BTreeMap<String, Vec<Triple>>> {
    let mut options = Options { task: Task::Event, ..run.options.clone() };
    if options.labels.is_none() {
        options.schema.get_or_insert_with(|| schema.to_owned());
    }
    run.triples(|| extract_all(&Engine::new(&options)?, sentences)).map(by_document)
}

/// A triple's event type, its role, and its argument, if it has one in the text.
fn filled(triple: &Triple) -> Option<(&str, &str, Span)> {
    let span = [triple.object.start?, triple.object.end?];
    Some((triple.subject.kind.as_deref()?, &triple.relation.text, span))
}

/// In percent.
fn f1<T: Ord>(found: &BTreeSet<T>, gold: &BTreeSet<T>) -> f64 {
    200.0 * found.intersection(gold).count() as f64 / (found.len() + gold.len()).max(1) as f64
}

fn row<const N: usize>(system: String, score: f64, parts: [(&str, f64); N]) -> Row {
    Row { system, score, parts: parts.into_iter().map(|(name, score)| (name.to_owned(), score)).collect() }
}

fn english() -> &'static Wording {
    Wording::of(crate::syntax::Language::English)
}
