//! Streams of documents. The engine asks for more, and Python's own thread fetches them.

use std::collections::BTreeMap;
use std::iter::{from_fn, once};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::sync::{Arc, Mutex};

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use serde_json::Value;
use t2t::Error;
use t2t::engine::Options;
use t2t::io::{InputOptions, Inputs, Records, Sentences};
use t2t::request::{self, Document, Outcome};
use t2t::triple::Task;

use crate::triple::Triple;
use crate::{blocking, exception, exceptions, options};

/// Results that may wait for Python to take them.
const WAITING_EVENTS: usize = 64;

#[pyfunction]
pub fn check_options(named: &str) -> PyResult<()> {
    options::<Options>(named).map(drop)
}

#[pyfunction]
pub fn is_field(name: &str, text_field: Option<String>, id_field: Option<String>) -> bool {
    Records::new(&InputOptions { text_field, id_field, ..InputOptions::default() }, true).wants(name)
}

#[pyclass(frozen, module = "t2t._native")]
pub struct Extractor {
    extractor: request::Extractor,
    task: Task,
}

#[pymethods]
impl Extractor {
    #[new]
    fn new(py: Python<'_>, named: &str, text_field: Option<String>, id_field: Option<String>) -> PyResult<Self> {
        let options: Options = options(named)?;
        blocking::run(py, options.models.threads(), move || {
            let extractor = request::Extractor::new(&options)?.with_fields(text_field, id_field);
            Ok(Self { extractor, task: options.task })
        })
    }

    fn stream(&self) -> Stream {
        let reader = self.extractor.clone();
        Stream::start(self.extractor.clone(), move |events, fed| {
            let batches = from_fn(move || {
                events.send(Event::Hungry).ok()?;
                fed.recv().ok().filter(|batch| !batch.is_empty())
            });
            batches.flatten().enumerate().map(move |(place, given)| given.read(&reader, place.to_string()))
        })
    }

    fn read(&self, paths: Vec<PathBuf>, named: &str) -> PyResult<Stream> {
        let (reading, reads_mentions) = (options::<InputOptions>(named)?, self.task != Task::Oie);
        Ok(Stream::start(self.extractor.clone(), move |_, _| {
            documents(Inputs::new(&paths, &reading).with_mentions(reads_mentions))
        }))
    }
}

/// Each document's sentences must be taken before the next document is. An error stands as a document of its own.
fn documents(inputs: Inputs) -> impl Iterator<Item = Document> {
    let inputs = Arc::new(Mutex::new(inputs.peekable()));
    from_fn(move || {
        let (first, inputs) = (inputs.lock().ok()?.next()?, inputs.clone());
        let rest = from_fn(move || inputs.lock().ok()?.next_if(|next| next.as_ref().is_ok_and(|next| next.index > 0)));
        let id = match &first {
            Ok(sentence) => sentence.doc.to_string(),
            Err(Error::Input { place, .. }) => place.clone(),
            Err(_) => String::new(),
        };
        Some(Document { id, sentences: Ok(Box::new(once(first).chain(rest))) })
    })
}

enum Given {
    Text(String),
    /// As JSON, which is parsed without the GIL.
    Record(Vec<u8>),
    Unreadable {
        id: Option<String>,
        cause: String,
    },
}

impl Given {
    fn of(given: &Bound<'_, PyAny>) -> PyResult<Self> {
        if let Ok(text) = given.cast::<PyString>() {
            let unreadable = |error: PyErr| Self::Unreadable { id: None, cause: error.value(given.py()).to_string() };
            return Ok(text.to_cow().map_or_else(unreadable, |text| Self::Text(text.into_owned())));
        }
        match given.cast::<PyBytes>() {
            Ok(record) => Ok(Self::Record(record.as_bytes().to_vec())),
            Err(_) => given.extract().map(|(id, cause)| Self::Unreadable { id, cause }),
        }
    }

    fn read(self, reader: &request::Extractor, place: String) -> Document {
        let (id, cause) = match self {
            Self::Text(text) => return reader.document(Value::String(text), &place),
            Self::Record(json) => match serde_json::from_slice(&json) {
                Ok(record) => return reader.document(record, &place),
                Err(error) => (place, error.to_string()),
            },
            Self::Unreadable { id, cause } => (id.unwrap_or(place), cause),
        };
        Document { sentences: Err(Error::input(&id, cause)), id }
    }
}

enum Event {
    /// The engine has room for more documents.
    Hungry,
    Done(t2t::Result<Outcome>),
    End,
}

/// Dropping it stops the work.
#[pyclass(frozen, module = "t2t._native")]
pub struct Stream {
    events: Mutex<Receiver<Event>>,
    feed: Sender<Vec<Given>>,
    process: u32,
    _alive: Arc<()>,
}

impl Stream {
    fn start<I: Iterator<Item = Document> + Send + 'static>(
        extractor: request::Extractor,
        documents: impl FnOnce(SyncSender<Event>, Receiver<Vec<Given>>) -> I + Send + 'static,
    ) -> Self {
        let ((sender, events), (feed, fed), alive) = (sync_channel(WAITING_EVENTS), channel(), Arc::new(()));
        let stream = Arc::downgrade(&alive);
        std::thread::spawn(move || {
            let documents = documents(sender.clone(), fed).map_while(move |Document { id, sentences }| {
                // A long document gives no result that would show that nobody is waiting.
                let stream = Some(stream.clone()).filter(|stream| stream.strong_count() > 0)?;
                let cut = |all: Sentences| Box::new(all.take_while(move |_| stream.strong_count() > 0)) as Sentences;
                Some((Document { id, sentences: sentences.map(cut) }, ()))
            });
            let outcomes = extractor.extract_tagged(documents).map(|tagged| Event::Done(tagged.map(|(it, ())| it)));
            let _ = outcomes.chain([Event::End]).try_for_each(|event| sender.send(event).map_err(drop));
        });
        Self { events: Mutex::new(events), feed, process: std::process::id(), _alive: alive }
    }
}

/// The id, triples, error, sentences, sentences that are not prose, and foreign ones.
type Parts = (String, Vec<Triple>, Option<PyErr>, usize, usize, BTreeMap<&'static str, usize>);

#[pymethods]
impl Stream {
    fn feed(&self, documents: Vec<Bound<'_, PyAny>>) -> PyResult<()> {
        // If the engine has stopped, the next event says why.
        let _ = self.feed.send(documents.iter().map(Given::of).collect::<PyResult<_>>()?);
        Ok(())
    }

    fn __iter__(stream: Bound<'_, Self>) -> Bound<'_, Self> {
        stream
    }

    /// Python's `None` asks for a call of `feed`.
    fn __next__(&self, py: Python<'_>) -> PyResult<Option<Option<Parts>>> {
        if std::process::id() != self.process {
            return Err(exceptions::Error::new_err(
                "a stream does not outlast a fork; start a new one in this process",
            ));
        }
        match blocking::receive(py, &self.events)? {
            Event::Hungry => Ok(Some(None)),
            Event::End => Ok(None),
            Event::Done(outcome) => {
                let Outcome { id, triples, error, sentences, not_prose, foreign } = outcome.map_err(exception)?;
                let triples = triples.into_iter().map(Triple).collect();
                Ok(Some(Some((id, triples, error.map(exception), sentences, not_prose, foreign))))
            }
        }
    }
}
