//! Triples as rows of CSV or TSV.

use std::borrow::Cow;
use std::io::{self, Write};

use super::columns::COLUMNS;
use crate::triple::Triple;

/// A cell that a spreadsheet shows as text: an apostrophe goes before whatever would start a formula.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_number =
        || text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-')) && text.parse::<f64>().is_ok();
    if is_formula && !is_number() { format!("'{text}").into() } else { text.into() }
}

pub(super) fn write(out: &mut impl Write, triples: &[Triple], delimiter: u8, has_header: bool) -> io::Result<()> {
    // Into memory, since the csv writer would flush `out` when it is dropped.
    let mut rows = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    if has_header {
        rows.write_record(COLUMNS.map(|(name, _)| name))?;
    }
    for triple in triples {
        for (_, column) in COLUMNS {
            rows.write_field(spreadsheet_text(&column.text(triple).unwrap_or_default()).as_bytes())?;
        }
        rows.write_record(None::<&[u8]>)?;
    }
    rows.flush()?;
    out.write_all(rows.get_ref())
}
