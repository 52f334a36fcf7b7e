//! Cloze probes and set expansion. Their answers cross as JSON.

use std::sync::Arc;

use pyo3::prelude::*;
use t2t::Error;
use t2t::engine::ModelOptions;
use t2t::probe::expand::{Candidate, Expander};
use t2t::request::{self, ModelArguments, ProbeOptions};

use crate::{blocking, exception, named, options};

#[pyclass(frozen, module = "t2t._native")]
pub struct Prober(Arc<[t2t::probe::Prober]>);

#[pymethods]
impl Prober {
    #[new]
    fn new(py: Python<'_>, named: &str) -> PyResult<Self> {
        let options = ModelOptions::from(&options::<ModelArguments>(named)?);
        if options.models.len() > 1 {
            return Err(exception(Error::Options("a Prober has one model; make one for each".into())));
        }
        blocking::run(py, 1, move || Ok(Self(t2t::probe::Prober::all(&options)?.into())))
    }

    fn probe(&self, py: Python<'_>, question: &str) -> PyResult<Probe> {
        let ((options, _), probers) = (ProbeOptions::from_map(&named(question)?).map_err(exception)?, self.0.clone());
        blocking::run(py, 1, move || Ok(Probe(Arc::new(request::Probe::new(options.inquiry()?, probers)?))))
    }
}

#[pyclass(frozen, module = "t2t._native")]
pub struct Probe(Arc<request::Probe>);

#[pymethods]
impl Probe {
    /// For each text, a line of `t2t probe` or its own error.
    fn ask(&self, py: Python<'_>, texts: Vec<String>) -> PyResult<Vec<(Option<String>, Option<PyErr>)>> {
        let probe = self.0.clone();
        let answers = blocking::run(py, 1, move || Ok(Vec::from_iter(probe.ask(&texts))))?;
        let each = answers.into_iter().map(|lines| match lines {
            Ok(lines) => Ok((serde_json::to_string(&lines[0]).ok(), None)),
            Err(error @ Error::Input { .. }) => Ok((None, Some(exception(error)))),
            Err(error) => Err(exception(error)),
        });
        each.collect()
    }
}

#[pyfunction]
pub fn expand(
    py: Python<'_>,
    seeds: Vec<String>,
    candidates: Option<Vec<String>>,
    count: usize,
    named: &str,
) -> PyResult<String> {
    let options = ModelOptions::from(&options::<ModelArguments>(named)?);
    blocking::run(py, options.threads(), move || {
        let (seeds, mut expander) = (Vec::from_iter(seeds.iter().map(String::as_str)), Expander::new(&options)?);
        let candidates = match candidates {
            Some(listed) => listed.into_iter().map(Candidate::from).collect(),
            None => expander.proposals(&seeds, count)?,
        };
        Ok(serde_json::to_string(&expander.expand(&seeds, &candidates, count)?).expect("it is plain data"))
    })
}
