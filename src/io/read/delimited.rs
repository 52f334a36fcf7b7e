//! CSV and TSV, as spreadsheets and scripts write them.

use std::io::{self, Cursor, Read};

use csv::{ByteRecord, ReaderBuilder};
use regex::bytes::Regex;

use super::record::Record;
use super::{Layout, Pieces};
use crate::error::Error;
use crate::io::limits::{RECORD_BYTES, check_size};
use crate::io::lines::checked;
use crate::io::open::{Bytes, Text};
use crate::io::table::{Row, Table};

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// Stands in for a delimiter where there is only one column, whose commas need no quotes.
const NO_DELIMITER: u8 = 0x1F;
/// How far into a file the header is looked for.
const HEAD_BYTES: u64 = 256 << 10;
const HEAD_ROWS: usize = 50;
/// Delimiters and line ends in a row, each of which takes far more memory than its byte.
const MAX_SEPARATORS: usize = 1_000_000;

/// `usual` is the delimiter that the format's name suggests.
pub fn pieces(name: String, mut text: Text, layout: Layout, usual: u8) -> Result<Pieces, String> {
    let mut head = Vec::new();
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(|error| error.to_string())?;
    let Some(header) = Header::find(&head, &layout, usual)? else { return Ok(Box::new(std::iter::empty())) };
    let wanted = Vec::from_iter((0..header.names.len()).filter(|&column| layout.wants(&header.names[column])));
    let rows = Rows::new(Box::new(Cursor::new(head).chain(text)), header.delimiter, header.names.len());
    let rows = rows.flatten().skip_while(move |row| row.line <= header.line).filter(|row| !row.is_blank());
    Ok(Box::new(rows.map(move |Row { line, cells }| {
        let place = format!("{name}:{line}");
        let record = cells.and_then(|cells| header.record(cells, &wanted, &layout));
        record.and_then(|record| layout.piece(record, &place)).map_err(|cause| Error::input(place, cause))
    })))
}

/// A table of which no column is known by name. Rows above the header, such as a title, are at most half as wide.
pub fn table(mut text: Text, usual: u8) -> Result<Table, String> {
    let mut head = Vec::new();
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(|error| error.to_string())?;
    // An index column has no name, so the empty cells before the last full one count.
    let width = |cells: Vec<String>| cells.iter().rposition(|cell| !cell.trim().is_empty()).map(|last| last + 1);
    let layouts = DELIMITERS.into_iter().chain([usual]).map(|delimiter| {
        let rows = Rows::new(Box::new(Cursor::new(head.clone())), delimiter, 0).flatten().take(HEAD_ROWS);
        let rows = Vec::from_iter(rows.filter_map(|row| Some((row.line, width(row.cells.ok()?)?))));
        let mut widths = Vec::from_iter(rows.iter().map(|row| row.1));
        widths.sort_unstable();
        let median = widths.get(widths.len() / 2).copied().unwrap_or(0);
        let line = rows.iter().find(|row| 2 * row.1 > median).map_or(0, |row| row.0);
        let alike = widths.iter().filter(|&&width| width == median && median > 1).count();
        let fits = rows.iter().any(|&(at, width)| at == line && width >= median);
        ((fits && median > 1, alike), delimiter, line)
    });
    let (_, delimiter, line) = layouts.max_by_key(|layout| layout.0).expect("there are delimiters");
    let rows = Rows::new(Box::new(Cursor::new(head).chain(text)), delimiter, 0).flatten();
    let mut rows = rows.skip_while(move |row| row.line < line).filter(|row| !row.is_blank());
    let header = rows.next().map(|row| row.cells.map_err(|cause| format!("line {}: {cause}", row.line)));
    let header = header.transpose()?.unwrap_or_default();
    let columns = header.len();
    let checked = move |Row { line, cells }| Row { line, cells: cells.and_then(|it| fitted(it, columns, delimiter)) };
    Ok(Table { header, rows: Box::new(rows.map(checked)) })
}

/// The cells of a row, as many as its header has.
fn fitted(mut cells: Vec<String>, columns: usize, delimiter: u8) -> Result<Vec<String>, String> {
    if cells.iter().skip(columns).any(|cell| !cell.trim().is_empty()) {
        return Err(misfit(cells.len(), columns, delimiter));
    }
    cells.resize(columns, String::new());
    Ok(cells)
}

fn misfit(found: usize, expected: usize, delimiter: u8) -> String {
    let delimiter = char::from(delimiter);
    format!(
        "the row has {found} cells and the header {expected}; quote each cell that has {delimiter:?} or a line end in it"
    )
}

struct Header {
    delimiter: u8,
    line: usize,
    names: Vec<String>,
}

impl Header {
    /// The widest row that names the text's column, and has only narrower rows, such as a title, above it.
    fn find(head: &[u8], layout: &Layout, usual: u8) -> Result<Option<Self>, String> {
        let (mut candidates, mut fault) = (Vec::new(), None);
        let is_used = |delimiter: &u8| *delimiter != usual && head.contains(delimiter);
        for delimiter in [usual].into_iter().chain(DELIMITERS.into_iter().filter(is_used)) {
            let mut widest = 0;
            for Row { line, cells } in
                Rows::new(Box::new(Cursor::new(head.to_vec())), delimiter, 0).flatten().take(HEAD_ROWS)
            {
                let Ok(names) = cells.map_err(|cause| fault.get_or_insert((line, cause))) else { continue };
                let width = names.iter().filter(|name| !name.trim().is_empty()).count();
                let has_text = names.iter().any(|name| layout.is_text(name));
                if width > widest || (has_text && width == 1 && widest == 1) {
                    widest = width;
                    candidates.push((has_text, width, Self { delimiter, line, names }));
                }
            }
        }
        let best = candidates.into_iter().rev().max_by_key(|(has_text, width, header)| match has_text {
            true => (true, true, *width, 0),
            // Only to list its names in a message.
            false => (false, *width > 1, usize::MAX - header.line, *width),
        });
        if let Some((line, cause)) = fault
            && best.as_ref().is_none_or(|(has_text, _, header)| !has_text && line <= header.line)
        {
            return Err(format!("line {line}: {cause}"));
        }
        let Some((_, _, mut header)) = best else { return Ok(None) };
        layout.check_columns(&Vec::from_iter(header.names.iter().map(String::as_str)))?;
        if header.names.len() == 1 && usual != b'\t' {
            header.delimiter = NO_DELIMITER;
        }
        Ok(Some(header))
    }

    fn record(&self, cells: Vec<String>, wanted: &[usize], layout: &Layout) -> Result<Record, String> {
        let lacks_text = wanted.iter().any(|&column| column >= cells.len() && layout.is_text(&self.names[column]));
        if lacks_text {
            return Err(misfit(cells.len(), self.names.len(), self.delimiter));
        }
        let mut cells = fitted(cells, self.names.len(), self.delimiter)?;
        let field = |&column: &usize| {
            let (name, cell) = (&self.names[column], std::mem::take(&mut cells[column]));
            (name.clone(), if layout.is_text(name) { cell.into() } else { cell.trim().into() })
        };
        Ok(Record(wanted.iter().map(field).collect()))
    }
}

/// The csv crate accepts any quoting, so that a stray quote would silently swallow rows. This checks it.
struct Rows {
    reader: Option<csv::Reader<Recorded>>,
    record: ByteRecord,
    delimiter: u8,
    columns: usize,
    well_quoted: Option<Regex>,
    /// Of the first byte that is not done with.
    line: usize,
    is_after_return: bool,
}

impl Rows {
    fn new(bytes: Bytes, delimiter: u8, columns: usize) -> Self {
        let reader =
            builder(delimiter).from_reader(Recorded { bytes, delimiter, kept: Vec::new(), done: 0, separators: 0 });
        Self {
            reader: Some(reader),
            record: ByteRecord::new(),
            delimiter,
            columns,
            well_quoted: None,
            line: 1,
            is_after_return: false,
        }
    }

    fn is_well_quoted(&mut self, row: &[u8]) -> bool {
        let delimiter = self.delimiter;
        let compile = || {
            let cell = format!(r#"(?:"(?:[^"]|"")*" *|[^"\x{delimiter:02x}][^\x{delimiter:02x}]*|)"#);
            Regex::new(&format!(r"(?-u)^{cell}(?:\x{delimiter:02x}{cell})*$")).expect("the pattern is valid")
        };
        !row.contains(&b'"') || self.well_quoted.get_or_insert_with(compile).is_match(row)
    }

    /// The lines of `bytes` that are not empty, with their numbers.
    fn number<'a>(&mut self, bytes: &'a [u8]) -> Vec<(usize, &'a [u8])> {
        let mut lines = Vec::new();
        for line in bytes.split_inclusive(is_line_end) {
            let is_ended = line.last().is_some_and(is_line_end);
            lines.extend(
                Some((self.line, &line[..line.len() - usize::from(is_ended)])).filter(|line| !line.1.is_empty()),
            );
            self.line += usize::from(is_ended && !(self.is_after_return && line == b"\n"));
            self.is_after_return = line.ends_with(b"\r");
        }
        lines
    }

    /// A line of a badly quoted row, taken as a row of its own. Many TSV files give quotes no meaning.
    fn alone(&mut self, line: &[u8]) -> Result<Vec<String>, String> {
        let (is_quoted, mut record) = (self.is_well_quoted(line), ByteRecord::new());
        let mut reader = builder(self.delimiter).quoting(is_quoted).from_reader(line);
        reader.read_byte_record(&mut record).map_err(|error| error.to_string())?;
        match (is_quoted || self.delimiter == b'\t') && record.len() >= self.columns {
            true => cells(&record),
            false => Err("a quoted cell is not closed, or has a quote in it that is not doubled".into()),
        }
    }
}

impl Iterator for Rows {
    type Item = Vec<Row>;

    fn next(&mut self) -> Option<Vec<Row>> {
        let reader = self.reader.as_mut()?;
        let start = reader.position().byte();
        match reader.read_byte_record(&mut self.record) {
            Ok(true) => {}
            Ok(false) => return None,
            Err(error) => {
                self.reader = None;
                return Some(vec![Row {
                    line: self.line,
                    cells: Err(format!("{error}; the rest of the file is not read")),
                }]);
            }
        }
        let len = (reader.position().byte() - start) as usize;
        let raw = reader.get_mut().take_recorded(len);
        let lines = self.number(&raw);
        let row = &raw[raw.iter().position(|byte| !is_line_end(byte)).unwrap_or(0)..];
        Some(match self.is_well_quoted(row.strip_suffix(b"\n").or(row.strip_suffix(b"\r")).unwrap_or(row)) {
            true => vec![Row { line: lines.first().map_or(self.line, |line| line.0), cells: cells(&self.record) }],
            false => lines.into_iter().map(|(line, bytes)| Row { line, cells: self.alone(bytes) }).collect(),
        })
    }
}

fn builder(delimiter: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    builder
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn cells(record: &ByteRecord) -> Result<Vec<String>, String> {
    let cell = |bytes| match checked(bytes) {
        (text, None) => Ok(text.to_owned()),
        (_, Some(fault)) => Err(fault.to_string()),
    };
    record.iter().map(cell).collect()
}

/// Keeps the bytes of the row that is being read, which must stay within the limit.
struct Recorded {
    bytes: Bytes,
    delimiter: u8,
    separators: usize,
    kept: Vec<u8>,
    /// Bytes of `kept` that have been taken.
    done: usize,
}

impl Recorded {
    fn take_recorded(&mut self, len: usize) -> Vec<u8> {
        (self.done, self.separators) = (self.done + len, 0);
        self.kept[self.done - len..self.done].to_vec()
    }
}

impl Read for Recorded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.kept.drain(..std::mem::take(&mut self.done));
        check_size("the row", self.kept.len() as u64, RECORD_BYTES).map_err(io::Error::other)?;
        if self.separators > MAX_SEPARATORS {
            return Err(io::Error::other(format!(
                "the row has more delimiters and line ends than the limit of {MAX_SEPARATORS}"
            )));
        }
        let len = self.bytes.read(buffer)?;
        self.separators += buffer[..len].iter().filter(|&byte| *byte == self.delimiter || is_line_end(byte)).count();
        self.kept.extend(&buffer[..len]);
        Ok(len)
    }
}
