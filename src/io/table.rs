//! Tables as they stand, with all their columns.

use std::path::Path;

use super::open::{Bytes, open_unpacked};
use super::read::{self, NO_TABLES, position};
use super::{InputFormat, InputOptions};
use crate::error::{Error, Result};

/// A table of a CSV, TSV or HTML file.
pub struct Table {
    /// The name of each column, which may be empty.
    pub header: Vec<String>,
    /// In a CSV or TSV file, each has as many cells as the header. In a page it may have fewer.
    pub rows: Box<dyn Iterator<Item = Row> + Send>,
}

/// A row below the header.
pub struct Row {
    /// Counting from 1: its line in a file, or its place in the table of a page.
    pub line: usize,
    /// Or why they cannot be read.
    pub cells: Result<Vec<String>, String>,
}

impl Row {
    pub(super) fn is_blank(&self) -> bool {
        self.cells.as_ref().is_ok_and(|cells| cells.iter().all(|cell| cell.trim().is_empty()))
    }
}

impl Table {
    /// The column with this name, whatever its case. Fails if there are two.
    pub fn column(&self, name: &str) -> Result<Option<usize>, String> {
        position(self.header.iter().map(String::as_str), name)
    }
}

/// Whether a file's name ends as that of a CSV or TSV file does.
pub fn is_table(path: &Path) -> bool {
    matches!(InputFormat::by_ending(path), Some(InputFormat::Csv | InputFormat::Tsv))
}

/// Reads a file by its ending, or standard input for `-`. `encoding` is that of text with no byte order mark.
pub fn read_tables(path: &Path, encoding: Option<&str>) -> Result<Vec<Table>> {
    let failed = |cause| Error::input(path.display(), cause);
    let bytes: Bytes = match path.as_os_str() == "-" {
        true => Box::new(std::io::stdin()),
        false => open_unpacked(path, Default::default())?,
    };
    let input_format = InputFormat::by_ending(path).ok_or_else(|| failed(NO_TABLES.to_owned()))?;
    let options = InputOptions { input_format, encoding: encoding.map(str::to_owned), ..InputOptions::default() };
    read::tables(bytes, &options).map_err(failed)
}
