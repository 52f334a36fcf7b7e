//! JSON Lines.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::table::is_terminal_control;

/// Writes a value as one line of JSON.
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
