//! Checking triples against a text. The findings cross as JSON.

use std::sync::Arc;

use pyo3::prelude::*;
use t2t::engine::{self, ModelOptions};
use t2t::schema::{LabelKind, Schema, SchemaFile};

use crate::{blocking, options};

#[pyclass(frozen, module = "t2t._native")]
pub struct Verifier {
    verifier: Arc<engine::Verifier>,
    threads: usize,
}

#[pymethods]
impl Verifier {
    #[new]
    fn new(py: Python<'_>, named: &str, schema: Option<String>) -> PyResult<Self> {
        let options: ModelOptions = options(named)?;
        let threads = options.threads();
        blocking::run(py, threads, move || {
            let schema = schema.map(|name| SchemaFile::open(&name, LabelKind::Relation)).transpose()?;
            Ok(Self { verifier: Arc::new(engine::Verifier::new(&options, schema.as_ref().map(Schema::new))?), threads })
        })
    }

    fn verify(&self, py: Python<'_>, text: String, triples: Vec<[String; 3]>) -> PyResult<String> {
        let verifier = self.verifier.clone();
        let findings = blocking::run(py, self.threads, move || verifier.verify(&text, &triples))?;
        Ok(serde_json::to_string(&findings).expect("they are plain data"))
    }
}
