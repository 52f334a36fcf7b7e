//! Lists of names: one a line, or one column of a table.

use std::io::{BufRead, Write};
use std::path::Path;

use super::open::{open_text, open_unpacked};
use super::read::{self, Input, Isolation};
use super::{InputFormat, InputOptions};
use crate::error::{Error, Result};

/// In order of preference.
const USUAL_FIELDS: [&str; 7] = ["subject", "sub_label", "name", "entity", "person", "candidate", "text"];

/// Blank entries are passed over. A table of one column needs no header.
pub fn read_list(path: &Path, field: Option<&str>) -> Result<Vec<String>> {
    use InputFormat::*;
    let format = InputFormat::by_ending(path).filter(|format| matches!(format, Csv | Tsv | Json | Jsonl | Parquet));
    let all = match (format, field) {
        (Some(format), Some(field)) => entries(pieces(path, format, &[field])?)?,
        (Some(format), None) => match pieces(path, format, &USUAL_FIELDS) {
            Err(_) if matches!(format, Csv | Tsv) && has_one_column(path)? => only_column(path)?,
            pieces => entries(pieces?)?,
        },
        (None, Some(_)) => {
            return Err(Error::input(path.display(), "has no columns; end a table's name in .csv or .tsv"));
        }
        (None, None) => entries(pieces(path, Lines, &[])?)?,
    };
    let cleaned = all.iter().map(|entry| Vec::from_iter(entry.split_whitespace()).join(" "));
    Ok(cleaned.filter(|entry| !entry.is_empty()).collect())
}

fn pieces(path: &Path, input_format: InputFormat, fields: &[&str]) -> Result<read::Pieces> {
    let mut fields = fields.iter().map(|&field| field.to_owned());
    let (text_field, other_text_fields) = (fields.next(), fields.collect());
    let input = Input {
        name: path.display().to_string(),
        bytes: open_unpacked(path, Default::default())?,
        file: None,
        options: InputOptions { input_format, text_field, other_text_fields, ..InputOptions::default() },
        reads_mentions: false,
    };
    let reworded = |cause: String| Error::input(path.display(), cause.replace("--text-field", "--subject-field"));
    read::pieces(input, &Isolation::default()).map_err(reworded)
}

fn entries(pieces: read::Pieces) -> Result<Vec<String>> {
    let mut entries: Vec<String> = Vec::new();
    for piece in pieces {
        let piece = piece?;
        entries.extend(piece.starts.map(|_| String::new()));
        entries.last_mut().into_iter().for_each(|entry| entry.push_str(&piece.text));
    }
    Ok(entries)
}

fn has_one_column(path: &Path) -> Result<bool> {
    let first = open_text(path)?.lines().map_while(std::io::Result::ok).find(|line| !line.trim().is_empty());
    let is_one_cell =
        |line: String| line.split('"').step_by(2).all(|unquoted| !unquoted.contains([',', ';', '\t', '|']));
    Ok(first.is_some_and(is_one_cell))
}

fn only_column(path: &Path) -> Result<Vec<String>> {
    let note = "has no header such as `name`, so its first row is taken for an entry";
    let _ = writeln!(std::io::stderr(), "note: {} {note}", path.display());
    let unquoted = |line: String| match line.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) => inner.replace("\"\"", "\""),
        None => line,
    };
    Ok(entries(pieces(path, InputFormat::Lines, &[])?)?.into_iter().map(unquoted).collect())
}
