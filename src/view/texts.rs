//! The whole texts of documents, one JSON object a line.

use std::io::BufRead;
use std::path::Path;

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::io::open_text;

const EXPECTED: &str = r#"give lines of {"id": "a", "text": "..."}, as `t2t extract --text-out` writes"#;

/// A document's whole text, to show around its triples.
pub struct Text {
    /// The `doc` of its triples.
    pub id: String,
    /// That which their offsets refer to.
    pub text: String,
}

#[derive(Deserialize)]
struct Record {
    id: Option<Id>,
    text: String,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "the id is neither a string nor a number")]
enum Id {
    Name(String),
    Number(serde_json::Number),
}

/// A bad line is an error of its own, and reading goes on after it. As in `extract`, a line's place stands for no id.
pub fn read_texts(path: &Path) -> Result<impl Iterator<Item = Result<Text>> + use<>> {
    let mut lines = open_text(path)?.split(b'\n').zip(1_usize..);
    let (name, mut is_readable) = (path.display().to_string(), true);
    Ok(std::iter::from_fn(move || {
        let is_blank = |line: &Vec<u8>| line.trim_ascii().is_empty();
        let (line, number) = is_readable.then(|| lines.find(|(line, _)| !line.as_ref().is_ok_and(is_blank)))??;
        is_readable = line.is_ok();
        let place = format!("{name}:{number}");
        Some(line.map_err(|error| Error::input(&place, error)).and_then(|line| parse(&line, place)))
    }))
}

fn parse(line: &[u8], place: String) -> Result<Text> {
    let Record { id, text } = serde_json::from_slice(line).map_err(|error| {
        Error::input(&place, format!("{}; {EXPECTED}", error.to_string().replace("line 1 column", "column")))
    })?;
    let id = match id {
        Some(Id::Name(name)) => name,
        Some(Id::Number(number)) => number.to_string(),
        None => place,
    };
    Ok(Text { id, text })
}
