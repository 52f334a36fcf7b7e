//! Reading files of data line by line, where one bad line spoils the whole.

use std::io::BufRead;
use std::path::Path;

use serde::de::DeserializeOwned;

use super::open_text;
use crate::error::{Error, Result};

/// What is wrong with a line. [`for_each_line`] adds the place.
pub type Parsed<T> = Result<T, String>;

/// Gives `parse` each line that is not blank, less trailing white space, and stops at the first bad one.
pub fn for_each_line(path: &Path, mut parse: impl FnMut(&str) -> Parsed<()>) -> Result<()> {
    for_each_numbered_line(path, |_, line| parse(line))
}

/// As [`for_each_line`], with each line's number, counting from 1.
pub fn for_each_numbered_line(path: &Path, parse: impl FnMut(usize, &str) -> Parsed<()>) -> Result<()> {
    for_each_line_of(open_text(path)?, path, parse)
}

/// As [`for_each_numbered_line`], for the text of a file that is already open.
pub fn for_each_line_of(
    text: impl BufRead,
    path: &Path,
    mut parse: impl FnMut(usize, &str) -> Parsed<()>,
) -> Result<()> {
    let mut number = 0;
    for line in text.lines() {
        let at = |number, cause: String| Error::input(format_args!("{}:{number}", path.display()), cause);
        // A carriage return alone ends a line too.
        for line in line.map_err(|error| at(number + 1, error.to_string()))?.trim_end().split('\r') {
            number += 1;
            if !line.trim_end().is_empty() {
                parse(number, line.trim_end()).map_err(|cause| at(number, cause))?;
            }
        }
    }
    Ok(())
}

/// Gives `take` each line's value. A fault, or a cause that it returns, is an error at that line.
pub fn read_json_lines<T: DeserializeOwned>(path: &Path, mut take: impl FnMut(T) -> Parsed<()>) -> Result<()> {
    for_each_line(path, |line| take(json(line)?))
}

/// The value of one line of JSON.
pub fn json<T: DeserializeOwned>(line: &str) -> Parsed<T> {
    serde_json::from_str(line.trim_start()).map_err(|error| {
        let remedy = if error.is_data() { "" } else { "; each line must be one whole JSON object" };
        error.to_string().replace(" at line 1 ", " at ") + remedy
    })
}

/// The tab-separated fields of a line, trimmed.
pub fn fields(line: &str) -> Vec<&str> {
    line.split('\t').map(str::trim).collect()
}
