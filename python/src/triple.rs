//! A triple stays in Rust, and each part becomes a Python object only when it is asked for.

use std::hash::{DefaultHasher, Hash, Hasher};

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyTuple, PyType};
use serde_json::to_string;
use t2t::Error;
use t2t::triple::{Argument, FORMAT_VERSION, Relation};

use crate::exception;

/// One fact, with its evidence. The attributes are the keys of `t2t extract`'s JSON Lines.
#[pyclass(frozen, eq, module = "t2t")]
#[derive(PartialEq)]
pub struct Triple(pub t2t::triple::Triple);

type Object<'py> = PyResult<Bound<'py, PyAny>>;

fn span<'py>(py: Python<'py>, argument: &Argument) -> Object<'py> {
    static SPAN: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    let Argument { text, start, end, spans, entity, kind, value } = argument;
    let spans = PyTuple::new(py, spans.iter().map(|&[start, end]| (start, end)))?;
    SPAN.import(py, "t2t._types", "Span")?.call1((text, start, end, spans, entity, kind, value))
}

/// As Python reads it from t2t's JSON.
fn loaded(py: Python<'_>, json: serde_json::Result<String>) -> Object<'_> {
    static LOADS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    LOADS.import(py, "json", "loads")?.call1((json.expect("its keys are strings"),))
}

#[pymethods]
impl Triple {
    /// Reads a line of `t2t extract`'s JSON Lines.
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        let triple = serde_json::from_str(json).map_err(|error| exception(Error::input("a triple", error)));
        match triple.map(Self)? {
            triple if triple.0.v <= FORMAT_VERSION => Ok(triple),
            _ => Err(exception(Error::input("a triple", "its format is newer than this t2t; upgrade t2t"))),
        }
    }

    #[getter]
    fn subject<'py>(&self, py: Python<'py>) -> Object<'py> {
        span(py, &self.0.subject)
    }

    #[getter]
    fn relation<'py>(&self, py: Python<'py>) -> Object<'py> {
        let Relation { text, spans } = self.0.relation.clone();
        let (start, end) = (spans.iter().map(|span| span[0]).min(), spans.iter().map(|span| span[1]).max());
        span(py, &Argument { text, start, end, spans, ..Argument::default() })
    }

    #[getter]
    fn object<'py>(&self, py: Python<'py>) -> Object<'py> {
        span(py, &self.0.object)
    }

    #[getter]
    fn source<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.0.source.as_ref().map(|source| span(py, source)).transpose()
    }

    #[getter]
    fn condition<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.0.condition.as_ref().map(|condition| span(py, condition)).transpose()
    }

    #[getter]
    fn sentence<'py>(&self, py: Python<'py>) -> Object<'py> {
        static SENTENCE: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let sentence = &self.0.sentence;
        SENTENCE.import(py, "t2t._types", "Sentence")?.call1((
            sentence.index,
            sentence.start,
            sentence.end,
            &sentence.text,
        ))
    }

    /// By way of its decimals, so that 0.97 is 0.97 here as in JSON.
    #[getter]
    fn score(&self) -> f64 {
        to_string(&self.0.score).ok().and_then(|score| score.parse().ok()).unwrap_or(f64::NAN)
    }

    #[getter]
    fn doc(&self) -> &str {
        &self.0.doc
    }

    #[getter]
    fn negated(&self) -> bool {
        self.0.negated
    }

    #[getter]
    fn estimated(&self) -> bool {
        self.0.estimated
    }

    #[getter]
    fn group(&self) -> Option<usize> {
        self.0.group
    }

    #[getter]
    fn page(&self) -> Option<u32> {
        self.0.page
    }

    #[getter]
    fn task<'py>(&self, py: Python<'py>) -> Object<'py> {
        loaded(py, to_string(&self.0.task))
    }

    #[getter]
    fn modality<'py>(&self, py: Python<'py>) -> Object<'py> {
        loaded(py, to_string(&self.0.modality))
    }

    #[getter]
    fn decoding<'py>(&self, py: Python<'py>) -> Object<'py> {
        loaded(py, to_string(&self.0.decoding))
    }

    #[getter]
    fn explain<'py>(&self, py: Python<'py>) -> Object<'py> {
        loaded(py, to_string(&self.0.explain))
    }

    /// Its line of JSON Lines, without the line end.
    fn to_json(&self) -> String {
        let mut line = Vec::new();
        t2t::output::write_json_line(&mut line, &self.0).expect("a vector takes any line");
        line.pop();
        String::from_utf8(line).expect("JSON is UTF-8")
    }

    /// Its line of JSON Lines, as `json.loads` reads it.
    fn to_dict<'py>(&self, py: Python<'py>) -> Object<'py> {
        loaded(py, to_string(&self.0))
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.to_json(),)
    }

    fn __hash__(&self) -> u64 {
        let (triple, mut hasher) = (&self.0, DefaultHasher::new());
        (&triple.doc, triple.sentence.start, &triple.subject.text, &triple.relation.text, &triple.object.text)
            .hash(&mut hasher);
        hasher.finish()
    }

    fn __repr__(&self) -> String {
        let triple = &self.0;
        let negated = if triple.negated { " negated" } else { "" };
        let modality = triple.modality.map(|modality| format!(" {modality:?}").to_lowercase()).unwrap_or_default();
        let (subject, relation, object) = (&triple.subject.text, &triple.relation.text, &triple.object.text);
        format!("<Triple ({subject:?}, {relation:?}, {object:?}) {:.2}{negated}{modality}>", triple.score)
    }
}
