//! Plain text, and the formats that have a document a line.

use super::{Document, Piece};
use crate::error::{Error, Result};
use crate::io::lines::{After, Lines};
use crate::io::open::Text;

/// Text as it arrives, so that neither a file nor a line is held whole.
pub struct Plain {
    name: String,
    lines: Lines,
    /// Each line is a document.
    is_by_line: bool,
    is_open: bool,
    /// Reported after the text before it, so that the sentences there do not depend on how reads fall.
    error: Option<Error>,
}

impl Plain {
    pub fn new(name: String, text: Text, is_by_line: bool) -> Self {
        Self { name, lines: Lines::new(text), is_by_line, is_open: false, error: None }
    }

    fn place(&self) -> String {
        format!("{}:{}", self.name, self.lines.number())
    }

    /// `None` for a blank document.
    fn read_piece(&mut self) -> Option<Piece> {
        let mut text = String::new();
        let after = self.lines.read_piece(&mut text);
        let is_last = matches!(after, Ok(After::End)) || (self.is_by_line && matches!(after, Ok(After::NextLine)));
        let was_open = std::mem::replace(&mut self.is_open, !is_last && after.is_ok());
        if let Err(fault) = after {
            if self.is_by_line {
                self.lines.skip_rest_of_line()
            } else {
                self.lines.skip_rest_of_input()
            }
            self.error = Some(Error::input(self.place(), fault));
        }
        if self.is_by_line {
            text.truncate(text.trim_end_matches(['\r', '\n']).len());
        }
        if !was_open && !self.is_open && text.trim().is_empty() {
            return None;
        }
        let starts =
            (!was_open).then(|| Document::named(&if self.is_by_line { self.place() } else { self.name.clone() }));
        Some(Piece { starts, text, sentences: None, is_last })
    }
}

impl Iterator for Plain {
    type Item = Result<Piece>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.error.is_none() && !self.lines.is_done() {
            if let Some(piece) = self.read_piece() {
                return Some(Ok(piece));
            }
        }
        self.error.take().map(Err)
    }
}

/// Gives `parse` each line that is not blank, and its place. A bad line is an error of its own.
pub fn map_lines<T, F>(name: String, text: Text, max_bytes: u64, parse: F) -> impl Iterator<Item = Result<T>> + Send
where
    F: Fn(String, &str) -> Result<T, String> + Send,
{
    let mut lines = Lines::new(text);
    std::iter::from_fn(move || {
        while !lines.is_done() {
            let line = lines.read_line(max_bytes);
            if !line.as_ref().is_ok_and(|line| line.trim().is_empty()) {
                let place = format!("{name}:{}", lines.number());
                return Some(line.and_then(|line| parse(line, &place)).map_err(|cause| Error::input(place, cause)));
            }
        }
        None
    })
}
