//! Writing triples.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::table::{Table, is_terminal_control};
use crate::triple::Triple;

const BUFFER_BYTES: usize = 64 << 10;

/// How triples are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum OutputFormat {
    /// Columns to read, under the sentence that states them
    Table,
    /// One JSON object a line
    Jsonl,
}

impl OutputFormat {
    /// The format that a file's ending names: `.jsonl` or `.ndjson`, or `.txt` for a table.
    pub fn from_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "jsonl" | "ndjson" => Some(Self::Jsonl),
            "txt" => Some(Self::Table),
            _ => None,
        }
    }
}

/// How a command writes results that are not triples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ReportFormat {
    /// Columns to read
    Table,
    /// One JSON object a line
    Jsonl,
}

/// Streams triples into `W`. It buffers, so call [`Self::flush`] when a reader waits, and at the end.
pub struct TripleWriter<W: Write> {
    out: BufWriter<W>,
    format: OutputFormat,
    table: Table,
}

impl<W: Write> TripleWriter<W> {
    /// `width` is the terminal's, in columns. Without one a table is 100 columns wide.
    pub fn new(out: W, format: OutputFormat, width: Option<usize>) -> Self {
        Self { out: BufWriter::with_capacity(BUFFER_BYTES, out), format, table: Table::new(width) }
    }

    pub fn write(&mut self, triples: &[Triple]) -> io::Result<()> {
        triples.iter().try_for_each(|triple| match self.format {
            OutputFormat::Table => self.table.write(&mut self.out, triple),
            OutputFormat::Jsonl => write_json_line(&mut self.out, triple),
        })
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

pub fn write_json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *out, OneLine))?;
    out.write_all(b"\n")
}

/// Compact JSON that also escapes what some readers take for a line end, and what a terminal would obey.
struct OneLine;

impl Formatter for OneLine {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        let mut written = 0;
        if !fragment.is_ascii() {
            let needs_escape = |&(_, c): &(usize, char)| is_terminal_control(c) || matches!(c, '\u{2028}' | '\u{2029}');
            for (at, c) in fragment.char_indices().filter(needs_escape) {
                write!(out, "{}\\u{:04x}", &fragment[written..at], u32::from(c))?;
                written = at + c.len_utf8();
            }
        }
        out.write_all(&fragment.as_bytes()[written..])
    }
}
