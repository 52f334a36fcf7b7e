//! What a suite is told about a run.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use crate::document::Sentence;
use crate::engine::{Engine, Extracted, Options};
use crate::error::{Error, Result};
use crate::output::{Destination, read_triples, write_json_line};
use crate::triple::Triple;

#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub data: &'a Path,
    pub limit: Option<usize>,
    pub options: &'a Options,
    /// Triples to score in place of the engine's.
    pub predictions: Option<&'a Path>,
    /// Where to keep the engine's.
    pub save: Option<&'a Path>,
}

impl Run<'_> {
    /// The predictions, or else what `extract` gives, which is saved if that is asked for.
    pub fn triples(&self, extract: impl FnOnce() -> Result<Vec<Triple>>) -> Result<Vec<Triple>> {
        if let Some(path) = self.predictions {
            return read_triples(path)?.collect();
        }
        let out = self.save.map(|path| Destination::open(Some(path), &[self.data.to_owned()])).transpose()?;
        let triples = extract()?;
        if let Some(mut out) = out {
            triples
                .iter()
                .try_for_each(|triple| write_json_line(&mut out, triple))
                .map_err(|error| out.failed(error))?;
            out.finish()?;
        }
        Ok(triples)
    }
}

/// What a report calls the system that gave a run's triples.
pub fn system(run: &Run) -> String {
    let named = run.predictions.or(run.options.trained_model().ok().flatten());
    named.map_or(format!("t2t {}", run.options.mode.name()), |path| path.display().to_string())
}

pub fn by_document<T: Borrow<Triple>>(triples: impl IntoIterator<Item = T>) -> BTreeMap<String, Vec<T>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    triples.into_iter().for_each(|triple| groups.entry(triple.borrow().doc.to_string()).or_default().push(triple));
    groups
}

/// Every triple. A text that t2t refuses is named on standard error, and counts as missed.
pub fn extract_all(engine: &Engine, sentences: Vec<Sentence>) -> Result<Vec<Triple>> {
    let mut triples = Vec::new();
    for extracted in engine.extract(sentences.into_iter().map(Ok)) {
        match extracted {
            Ok(Extracted::Triples(found)) => triples.extend(found),
            Ok(_) => {}
            Err(error @ Error::Input { .. }) => _ = writeln!(std::io::stderr(), "warning: item {error}"),
            Err(error) => return Err(error),
        }
    }
    Ok(triples)
}
