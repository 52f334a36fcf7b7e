//! Triples through t2t's own writers, so that Python has no second idea of a column, a graph or a page.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use t2t::Error;
use t2t::graph::{Base, Builder, Entities, Format, Overrides};
use t2t::output::{OutputFormat, TripleWriter};
use t2t::view::{Page, write_html};

use crate::blocking;
use crate::triple::Triple;

type Triples<'py> = Vec<Bound<'py, Triple>>;

fn copied(triples: &Triples<'_>) -> Vec<t2t::triple::Triple> {
    triples.iter().map(|triple| triple.get().0.clone()).collect()
}

#[pyfunction]
pub fn parquet<'py>(py: Python<'py>, triples: Triples<'py>) -> PyResult<Bound<'py, PyBytes>> {
    let triples = Vec::from_iter(triples.iter().map(|triple| &triple.get().0));
    let mut writer = TripleWriter::new(Vec::new(), OutputFormat::Parquet, None);
    py.detach(|| {
        triples.into_iter().try_for_each(|triple| writer.write(std::slice::from_ref(triple)).map(drop))?;
        writer.finish()
    })?;
    Ok(PyBytes::new(py, writer.get_ref()))
}

/// Node-link JSON, and the warnings.
#[pyfunction]
pub fn graph(
    py: Python<'_>,
    triples: Triples<'_>,
    entities: Option<PathBuf>,
    overrides: Option<PathBuf>,
) -> PyResult<(Vec<u8>, Vec<String>)> {
    let triples = copied(&triples);
    blocking::run(py, 1, move || {
        let (mut builder, mut json) = (Builder::default(), Vec::new());
        builder.entities = entities.as_deref().map(Entities::open).transpose()?.unwrap_or_default();
        builder.overrides = overrides.as_deref().map(Overrides::open).transpose()?.unwrap_or_default();
        triples.into_iter().for_each(|triple| builder.add(&triple));
        let graph = builder.build();
        graph.write(Format::Json, 0, &Base::default(), &mut json).map_err(|error| Error::output("the graph", error))?;
        Ok((json, graph.warnings))
    })
}

/// HTML, and the warnings.
#[pyfunction]
pub fn page(py: Python<'_>, triples: Triples<'_>, title: String) -> PyResult<(Vec<u8>, Vec<String>)> {
    let triples = copied(&triples);
    blocking::run(py, 1, move || {
        let (mut page, mut html) = (Page::default(), Vec::new());
        triples.into_iter().try_for_each(|triple| page.add(triple))?;
        let data = page.finish(title);
        write_html(&data, &mut html).map_err(|error| Error::output("the page", error))?;
        Ok((html, data.warnings))
    })
}
