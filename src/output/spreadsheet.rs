//! Triples as rows of CSV or TSV.

use std::borrow::Cow;

/// A cell that a spreadsheet shows as text: an apostrophe goes before whatever would start a formula.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_number = text.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    if is_formula && !(is_number && text.parse::<f64>().is_ok()) { format!("'{text}").into() } else { text.into() }
}
