//! What the Python package and the server share: options by name, and one result a document.
//!
//! ```no_run
//! use serde_json::json;
//! use t2t::request::{Extractor, options};
//!
//! let named = json!({"task": "ner", "labels": ["person", "city"], "min_score": 0.6});
//! let extractor = Extractor::new(&options(named.as_object().unwrap())?)?;
//! let documents = [json!("Ada lives in Oslo."), json!({"id": "b", "text": ""})];
//! for outcome in extractor.extract(documents.into_iter().map(Ok)) {
//!     let outcome = outcome?;
//!     println!("{}: {} triples", outcome.id, outcome.triples.len());
//! }
//! # Ok::<(), t2t::Error>(())
//! ```

mod extractor;
mod inquiry;
mod named;
mod probe;

pub use extractor::{Document, Extractor, Outcome};
pub use inquiry::{Inquiry, ModelArguments, ProbeOptions, list_or_file};
pub use named::{Flag, flags, options};
pub use probe::{Probe, ProbeLine, TEXTS_AT_ONCE, Trained};
