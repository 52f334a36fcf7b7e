//! From documents to exactly one result a document.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::engine::{Engine, Extracted, Options};
use crate::error::{Error, Result};
use crate::io::{InputOptions, Records, Sentences};
use crate::triple::{Task, Triple};

/// An engine for strings and records. Clones share its models.
#[derive(Clone)]
pub struct Extractor {
    engine: Engine,
    records: Arc<Records>,
    reads_mentions: bool,
}

/// A document that is ready for the engine, or the reason why it is not.
pub struct Document {
    /// The record's own, or else its place.
    pub id: String,
    /// They are split only as they are asked for.
    pub sentences: Result<Sentences>,
}

/// All that one document gave.
#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    /// The record's own, or else its place, counting from 0.
    pub id: String,
    /// As on the command line, the sentences that were read give theirs even if there is an error.
    pub triples: Vec<Triple>,
    /// The first [`Error::Input`] that it met.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "as_message")]
    pub error: Option<Error>,
    /// Its sentences, with those that were skipped.
    pub sentences: usize,
    /// Sentences that were skipped as tables, code and the like.
    #[serde(skip_serializing_if = "is_zero")]
    pub not_prose: usize,
    /// Sentences that were skipped for their language, by its name. If most were, there is an error instead.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub foreign: BTreeMap<&'static str, usize>,
}

fn as_message<S: Serializer>(error: &Option<Error>, serializer: S) -> Result<S::Ok, S::Error> {
    error.as_ref().map(Error::to_string).serialize(serializer)
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Extractor {
    /// Loads the models, downloading any that are not cached.
    pub fn new(options: &Options) -> Result<Self> {
        Ok(Self::around(Engine::new(options)?, options.task))
    }

    /// For an engine that was made for `task` in another way.
    pub fn around(engine: Engine, task: Task) -> Self {
        let reads_mentions = task != Task::Oie;
        Self { engine, records: Arc::new(Records::new(&InputOptions::default(), reads_mentions)), reads_mentions }
    }

    /// Names the fields of a record, as `--text-field` and `--id-field` do.
    pub fn with_fields(self, text_field: Option<String>, id_field: Option<String>) -> Self {
        let options = InputOptions { text_field, id_field, ..InputOptions::default() };
        Self { records: Arc::new(Records::new(&options, self.reads_mentions)), ..self }
    }

    /// Reads a string, or a record as JSON Lines have them. `place` names it if it has no id.
    pub fn document(&self, document: Value, place: &str) -> Document {
        let (id, sentences) = self.records.read(document, place);
        Document { id, sentences }
    }

    /// One outcome for each string or record, in order. An `Err` is the cause for which the caller could not give one.
    ///
    /// `documents` is read on another thread, a little ahead of the results. Documents are batched together, but none
    /// waits for the next. Dropping the stream stops the work. An error that is no document's fault ends it.
    pub fn extract<I>(&self, documents: I) -> impl Iterator<Item = Result<Outcome>> + Send + use<I>
    where
        I: Iterator<Item = Result<Value, String>> + Send + 'static,
    {
        let reader = self.clone();
        let documents = documents.enumerate().map(move |(place, document)| match document {
            Ok(document) => (reader.document(document, &place.to_string()), ()),
            Err(cause) => (Document { id: place.to_string(), sentences: Err(Error::input(place, cause)) }, ()),
        });
        self.extract_tagged(documents).map(|tagged| tagged.map(|(outcome, ())| outcome))
    }

    /// As [`extract`](Self::extract), for documents that are read already. Each tag comes back with its outcome.
    pub fn extract_tagged<T, I>(&self, documents: I) -> impl Iterator<Item = Result<(Outcome, T)>> + Send + use<T, I>
    where
        T: Send + 'static,
        I: Iterator<Item = (Document, T)> + Send + 'static,
    {
        let (begin, begun) = channel();
        let sentences = documents.enumerate().flat_map(move |(number, (Document { id, sentences }, tag))| {
            let _ = begin.send((id, tag));
            let sentences = sentences.unwrap_or_else(|error| Box::new(std::iter::once(Err(error))));
            // The engine closes a document at an error and passes that on in its place, so one with no cause is a seal.
            sentences.chain([Err(Error::input(number, ""))])
        });
        let mut stream = Some(Outcomes { extracted: self.engine.extract(sentences), begun, sealed: 0 });
        std::iter::from_fn(move || {
            let outcome = stream.as_mut()?.read().transpose();
            stream.take_if(|_| !matches!(outcome, Some(Ok(_))));
            outcome
        })
    }
}

struct Outcomes<I, T> {
    extracted: I,
    begun: Receiver<(String, T)>,
    sealed: usize,
}

impl<I: Iterator<Item = Result<Extracted>>, T> Outcomes<I, T> {
    fn read(&mut self) -> Result<Option<(Outcome, T)>> {
        let mut outcome = Outcome::default();
        for extracted in &mut self.extracted {
            match extracted {
                Ok(Extracted::Triples(triples)) => outcome.triples.extend(triples),
                Ok(Extracted::Foreign { language, sentences, .. }) => {
                    *outcome.foreign.entry(language).or_default() += sentences
                }
                Ok(Extracted::End { sentences, not_prose, .. }) => {
                    outcome.sentences += sentences;
                    outcome.not_prose += not_prose;
                }
                Ok(Extracted::Pause { .. }) => {}
                Err(Error::Input { place, cause }) if cause.is_empty() && place != self.sealed.to_string() => break,
                Err(Error::Input { cause, .. }) if cause.is_empty() => {
                    self.sealed += 1;
                    return Ok(self.begun.recv().ok().map(|(id, tag)| (Outcome { id, ..outcome }, tag)));
                }
                Err(error @ Error::Input { .. }) => drop(outcome.error.get_or_insert(error)),
                Err(error) => return Err(error),
            }
        }
        // A batch that fails as a whole loses its seals, and then results could go to the wrong documents.
        outcome.error.map_or(Ok(None), Err)
    }
}
