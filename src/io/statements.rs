//! Texts with triples that are said of them, one JSON object a line.

use std::io::BufRead;
use std::path::Path;

use serde::Deserialize;

use super::open::{decode, open_bytes};
use super::reader::{json_fault, parse_record};
use crate::error::{Error, Result};

const EXPECTED: &str = r#"write "triples": [["subject", "relation", "object"]]"#;

#[derive(Clone, Debug)]
pub struct Statements {
    pub doc: String,
    pub text: String,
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
        true => ("stdin".to_owned(), decode(std::io::stdin(), path)),
        false => (path.display().to_string(), decode(open_bytes(path)?, path)),
    };
    let mut is_broken = false;
    // After a failed read there may be no next line to go on to.
    let lines = text.split(b'\n').take_while(move |line| !std::mem::replace(&mut is_broken, line.is_err()));
    Ok(lines.zip(1..).filter_map(move |(line, number): (_, usize)| {
        let place = format!("{name}:{number}");
        let line = line
            .map_err(|error| error.to_string())
            .and_then(|bytes| String::from_utf8(bytes).map_err(|error| error.to_string()));
        let read = line.and_then(|line| (!line.trim().is_empty()).then(|| parse(&line, &place)).transpose());
        read.map_err(|cause| Error::input(&place, cause)).transpose()
    }))
}

fn parse(line: &str, place: &str) -> Result<Statements, String> {
    #[derive(Deserialize)]
    struct Record {
        triples: Vec<Stated>,
    }
    let (id, text) = parse_record(line)?;
    let record: Record = serde_json::from_str(line).map_err(|error| json_fault(&error, EXPECTED))?;
    let triples = Vec::from_iter(record.triples.into_iter().map(|stated| match stated {
        Stated::Listed(triple) => triple,
        Stated::Named { subject, relation, object } => [subject, relation, object],
    }));
    match triples.iter().position(|triple| triple.iter().any(|slot| slot.trim().is_empty())) {
        Some(index) => Err(format!("triple {index} has an empty part; {EXPECTED}")),
        None => Ok(Statements { doc: id.unwrap_or_else(|| place.to_owned()), text, triples }),
    }
}
