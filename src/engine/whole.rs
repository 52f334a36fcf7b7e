//! The stage after the pipeline, for the tasks that read a whole document at a time.

use std::sync::Arc;

use rayon::ThreadPool;

use super::document::Step;
use super::{Extracted, Options, annotation};
use crate::error::Result;
use crate::parallel::{Pace, map_chunks_with_breaks, pool};
use crate::task::document::{DocumentTask, Parsed};

/// A document's parses are held until its end, at about 15 kB a sentence.
pub const MOST_SENTENCES: usize = 50_000;
const DOCUMENTS_AT_ONCE: usize = 3;

#[derive(Clone)]
pub struct DocumentStage {
    task: Arc<dyn DocumentTask>,
    threads: usize,
    date: Option<jiff::civil::Date>,
}

impl DocumentStage {
    pub fn new(task: Arc<dyn DocumentTask>, options: &Options) -> Self {
        Self { task, threads: options.models.threads(), date: options.date }
    }

    pub fn run(self, steps: impl Iterator<Item = Step> + Send + 'static) -> impl Iterator<Item = Result<Extracted>> {
        let pace = Pace { threads: self.threads, chunk: DOCUMENTS_AT_ONCE };
        // Shared by a stream's documents, so that one long one gets every thread, and holds up no other stream.
        let pool = pool(self.threads);
        let finish = move |step| match step {
            Step::Ready(result) => vec![result],
            Step::Whole(sentences) => {
                self.read(&pool, &sentences).map_or_else(|error| vec![Err(error)], |all| all.map(Ok).collect())
            }
        };
        let work = move |steps: Vec<Step>| Vec::from_iter(steps.into_iter().flat_map(&finish));
        map_chunks_with_breaks(steps, pace, |step| matches!(step, Step::Ready(_)), work).flatten()
    }

    fn read(&self, pool: &ThreadPool, sentences: &[Parsed]) -> Result<impl Iterator<Item = Extracted> + use<>> {
        let found = pool.install(|| self.task.triples(sentences));
        let mut triples = found.map_err(|error| error.within(&sentences[0].sentence.doc))?;
        triples.sort_by_key(|triple| triple.sentence.index);
        for triple in &mut triples {
            let place = sentences.binary_search_by_key(&triple.sentence.index, |parsed| parsed.sentence.index);
            let Ok(Parsed { sentence, language, words, .. }) = place.map(|place| &sentences[place]) else { continue };
            annotation::add_values(triple, *language, sentence.date().or(self.date));
            (triple.page, triple.words) = (sentence.page, words.clone());
        }
        let runs = triples.chunk_by(|one, other| one.sentence.index == other.sentence.index);
        let (lengths, mut triples) = (Vec::from_iter(runs.map(<[_]>::len)), triples.into_iter());
        Ok(lengths.into_iter().map(move |length| Extracted::Triples(triples.by_ref().take(length).collect())))
    }
}
