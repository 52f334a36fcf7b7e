//! Texts with triples that are said of them, one JSON object a line.

use std::path::Path;

use serde::Deserialize;

use super::InputOptions;
use super::limits::RECORD_BYTES;
use super::open::{decode, open_text};
use super::read::{Layout, map_lines};
use crate::error::Result;

const EXPECTED: &str = r#"write "triples": [["subject", "relation", "object"]]"#;

/// A text, and the triples to check against it.
#[derive(Clone, Debug)]
pub struct Statements {
    /// Its id, or else its file and line.
    pub doc: String,
    /// The text itself.
    pub text: String,
    /// Each a subject, a relation and an object.
    pub triples: Vec<[String; 3]>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a triple is not three strings")]
enum Stated {
    Listed([String; 3]),
    Named { subject: String, relation: String, object: String },
}

/// Reads a file, or standard input for `-`. A bad line is an error of its own, and reading goes on after it.
pub fn read_statements(path: &Path) -> Result<impl Iterator<Item = Result<Statements>> + Send + use<>> {
    let (name, text) = match path.as_os_str() == "-" {
        true => ("stdin".to_owned(), decode(std::io::stdin(), None)),
        false => (path.display().to_string(), open_text(path)?),
    };
    let layout = Layout::new(&InputOptions::default(), &["triples"]);
    Ok(map_lines(name, text, RECORD_BYTES, move |line, place| parse(&layout, &line, place)))
}

fn parse(layout: &Layout, line: &str, place: &str) -> Result<Statements, String> {
    let mut record = layout.parse(line)?;
    let (id, text) = layout.id_and_text(&mut record)?;
    let stated: Vec<Stated> = record.parsed("triples", EXPECTED)?.ok_or(format!("there are no triples; {EXPECTED}"))?;
    let triples = Vec::from_iter(stated.into_iter().map(|stated| match stated {
        Stated::Listed(triple) => triple,
        Stated::Named { subject, relation, object } => [subject, relation, object],
    }));
    match triples.iter().position(|triple| triple.iter().any(|slot| slot.trim().is_empty())) {
        Some(index) => Err(format!("triple {index} has an empty part; {EXPECTED}")),
        None => Ok(Statements { doc: id.unwrap_or_else(|| place.to_owned()), text, triples }),
    }
}
