//! Reading triples back from JSON Lines.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use parquet::file::metadata::ParquetMetaDataReader;
use regex::Regex;
use serde::Deserialize;

use super::columns::COLUMNS;
use super::parquet::CREATOR;
use crate::error::{Error, Result};
use crate::io::open_text;
use crate::triple::{FORMAT_VERSION, Triple};

/// Far above the longest line that t2t writes, so that another kind of file is not held whole.
const MAX_LINE_BYTES: u64 = 64 << 20;

/// Reads a file, or standard input for `-`.
///
/// A bad line is an [`Error::Input`], and reading goes on after it. A newer version of the format is an
/// [`Error::Options`], and the last item.
pub fn read_triples(path: &Path) -> Result<impl Iterator<Item = Result<Triple>> + Send + use<>> {
    let (name, input): (_, Box<dyn BufRead + Send>) = match path.as_os_str() == "-" {
        true => {
            let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(std::io::stdin());
            ("stdin".to_owned(), Box::new(BufReader::new(text)))
        }
        false => (path.display().to_string(), open_text(path)?),
    };
    Ok(TripleLines { name, input, line: Vec::new(), number: 0, is_done: false })
}

/// Whether a file is empty or starts as t2t's output does, in any format, and so is no document of the user's.
pub fn holds_triples(path: &Path) -> bool {
    let Ok(file) = File::open(path) else { return false };
    let mut start = Vec::new();
    if (&file).take(1 << 12).read_to_end(&mut start).is_err() {
        return false;
    }
    if start.starts_with(b"PAR1") {
        let metadata = ParquetMetaDataReader::new().parse_and_finish(&file);
        return metadata.is_ok_and(|metadata| metadata.file_metadata().created_by() == Some(CREATOR));
    }
    let starts = [
        r"\z",
        r#"\{"v":\d+,"task":"#,
        r"score +subject.*\n(.*\n)?─{30}",
        &COLUMNS.map(|(name, _)| name).join("[,\t]"),
        r"[01]\.\d{3}(: \(.*; .*; .*\)|(\t[^\t\n]*){3})\n",
        r"[^\t\n]*\t\d+(\t[^\t\n]*){3}(\t\d+){6}\t[01]\.\d{3}\t",
    ];
    let pattern = Regex::new(&format!(r"\A({})", starts.join("|"))).expect("the pattern is valid");
    pattern.is_match(&String::from_utf8_lossy(&start))
}

struct TripleLines {
    name: String,
    input: Box<dyn BufRead + Send>,
    line: Vec<u8>,
    number: usize,
    is_done: bool,
}

impl TripleLines {
    fn place(&self) -> String {
        format!("{}:{}", self.name, self.number)
    }

    /// `None` for a blank line.
    fn read(&mut self) -> Result<Option<Triple>> {
        self.line.clear();
        self.number += 1;
        let read = self.input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut self.line);
        self.is_done = matches!(read, Ok(0) | Err(_));
        if read.map_err(|error| Error::input(self.place(), error))? as u64 == MAX_LINE_BYTES {
            self.is_done = !self.line.ends_with(b"\n") && self.input.skip_until(b'\n').is_err();
            return Err(Error::input(self.place(), format!("not a triple: longer than {MAX_LINE_BYTES} bytes")));
        }
        // Checking the whole line at once is faster than serde's check of each string.
        let line = str::from_utf8(self.line.trim_ascii_end()).map_err(|error| Error::input(self.place(), error))?;
        if line.is_empty() {
            return Ok(None);
        }
        #[derive(Deserialize)]
        struct Versioned {
            v: u32,
        }
        let triple = serde_json::from_str::<Triple>(line);
        let version = match &triple {
            Ok(triple) => triple.v,
            Err(_) => serde_json::from_str(line).map_or(FORMAT_VERSION, |line: Versioned| line.v),
        };
        if version > FORMAT_VERSION {
            self.is_done = true;
            return Err(Error::Options(format!(
                "{}: the triples have format version {version}, and this t2t reads up to {FORMAT_VERSION}; upgrade t2t",
                self.place()
            )));
        }
        triple.map(Some).map_err(|error| {
            let cause = error.to_string().replace(" at line 1 column ", " at column ");
            Error::input(self.place(), format!("not a triple: {cause}; give the JSON Lines of `t2t extract`"))
        })
    }
}

impl Iterator for TripleLines {
    type Item = Result<Triple>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.is_done {
            if let Some(item) = self.read().transpose() {
                return Some(item);
            }
        }
        None
    }
}
