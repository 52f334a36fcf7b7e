//! Writing triples in each format.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::json::write_json_line;
use super::parquet::Parquet;
use super::table::Table;
use super::{spreadsheet, stanford};
use crate::triple::Triple;

const BUFFER_BYTES: usize = 64 << 10;

/// How triples are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum OutputFormat {
    /// Columns to read, under the sentence that states them
    Table,
    /// One JSON object a line
    Jsonl,
    /// One row a triple, with commas
    Csv,
    /// One row a triple, with tabs
    Tsv,
    /// One row a triple, in typed columns
    Parquet,
    /// Stanford OpenIE's: confidence, subject, relation and object, with tabs
    Default,
    /// Stanford OpenIE's: `1.000: (subject; relation; object)`
    Ollie,
    /// Stanford OpenIE's: 17 columns, with words, tags and lemmas
    Reverb,
}

impl OutputFormat {
    /// The endings that [`from_path`](Self::from_path) knows, for messages.
    pub const ENDINGS: &str = ".jsonl, .csv, .tsv, .parquet or .txt";

    /// By the ending of a file's name.
    pub fn from_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "jsonl" | "ndjson" => Some(Self::Jsonl),
            "csv" => Some(Self::Csv),
            "tsv" => Some(Self::Tsv),
            "parquet" => Some(Self::Parquet),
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

/// Streams triples into `W`. Call [`flush`](Self::flush) when a reader waits, and [`finish`](Self::finish) at the end.
pub struct TripleWriter<W: Write> {
    out: BufWriter<W>,
    format: OutputFormat,
    /// Any header has been written.
    has_begun: bool,
    table: Table,
    parquet: Option<Parquet>,
}

impl<W: Write> TripleWriter<W> {
    /// `width` is the terminal's, in columns. Without one a table is 100 columns wide.
    pub fn new(out: W, format: OutputFormat, width: Option<usize>) -> Self {
        let (out, parquet) = (BufWriter::with_capacity(BUFFER_BYTES, out), format == OutputFormat::Parquet);
        Self { out, format, has_begun: false, table: Table::new(width), parquet: parquet.then(Parquet::new) }
    }

    /// For an `out` that may hold triples already, and so its header.
    pub(super) fn continuing(self, has_begun: bool) -> Self {
        Self { has_begun, ..self }
    }

    /// Gives the number written. Stanford's layouts leave out what would read as a fact and is none.
    pub fn write(&mut self, triples: &[Triple]) -> io::Result<usize> {
        let (out, has_begun) = (&mut self.out, &mut self.has_begun);
        let mut begin = || !std::mem::replace(has_begun, true);
        match self.format {
            OutputFormat::Table => triples
                .chunk_by(|one, other| one.doc == other.doc && one.sentence == other.sentence)
                .try_for_each(|triples| self.table.write(out, triples, begin()))?,
            OutputFormat::Jsonl => triples.iter().try_for_each(|triple| write_json_line(out, triple))?,
            OutputFormat::Csv => spreadsheet::write(out, triples, b',', begin())?,
            OutputFormat::Tsv => spreadsheet::write(out, triples, b'\t', begin())?,
            OutputFormat::Parquet => self.parquet.iter_mut().try_for_each(|parquet| parquet.write(out, triples))?,
            OutputFormat::Default => return stanford::write(out, triples, stanford::default),
            OutputFormat::Ollie => return stanford::write(out, triples, stanford::ollie),
            OutputFormat::Reverb => return stanford::write(out, triples, stanford::reverb),
        }
        Ok(triples.len())
    }

    /// Hands on what has been written so far.
    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// Writes what the format needs at its end.
    pub fn finish(&mut self) -> io::Result<()> {
        // A file with no rows still has its header.
        self.write(&[])?;
        self.parquet.take().map_or(Ok(()), |parquet| parquet.finish(&mut self.out))?;
        self.flush()
    }

    /// The writer underneath.
    pub fn get_ref(&self) -> &W {
        self.out.get_ref()
    }

    /// Drops what has not been flushed.
    pub fn into_inner(self) -> W {
        self.out.into_parts().0
    }
}
