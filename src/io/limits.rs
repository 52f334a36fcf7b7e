//! What one document may cost. `docs/input.md` states these.

use std::io::{self, Read};

pub const MIB: u64 = 1 << 20;

/// A JSON line or a row is held whole, in a few copies.
pub const RECORD_BYTES: u64 = 32 * MIB;
/// A `tokens` line or a treebank's sentence is one sentence, and each of its triples repeats it.
pub const SENTENCE_BYTES: u64 = 64 << 10;
/// A Markdown or HTML file, and the text of a DOCX or PDF file.
pub const TEXT_BYTES: u64 = 64 * MIB;
/// A PDF, and any binary format that has to be copied from a pipe.
pub const BINARY_BYTES: u64 = 512 * MIB;
/// The XML of a DOCX part, or the streams of a PDF other than its pictures.
pub const INFLATED_BYTES: u64 = 256 * MIB;
/// Elements within elements. Browsers stop at the same depth.
pub const NESTING: usize = 512;
/// Of the process that reads the formats that are held whole.
pub const READER_MEMORY_BYTES: u64 = 2048 * MIB;

/// A stream of any length may be unpacked, as long as it grows no more than this. Prose grows about 3 times.
const INFLATION: u64 = 200;
/// What may be unpacked whatever the ratio.
pub const FREE_INFLATED_BYTES: u64 = 16 * MIB;

pub fn check_inflation(packed_bytes: u64, unpacked_bytes: u64) -> Result<(), String> {
    match unpacked_bytes > packed_bytes.saturating_mul(INFLATION).saturating_add(FREE_INFLATED_BYTES) {
        true => Err(format!("it unpacks to over {INFLATION} times its size, which is the limit; store it unpacked")),
        false => Ok(()),
    }
}

pub fn check_size(what: &str, bytes: u64, limit: u64) -> Result<(), String> {
    if bytes <= limit {
        return Ok(());
    }
    let limit = if limit < MIB { format!("{} KiB", limit >> 10) } else { format!("{} MiB", limit / MIB) };
    Err(format!("{what} is larger than the limit of {limit}; split it"))
}

pub fn check_nesting(depth: usize) -> Result<(), String> {
    if depth > NESTING { Err(format!("it is nested deeper than the limit of {NESTING} levels")) } else { Ok(()) }
}

/// Copies all of `input`, but gives up as soon as it is past the limit.
pub fn copy_within(what: &str, input: impl Read, out: &mut impl io::Write, limit: u64) -> Result<(), String> {
    let bytes = io::copy(&mut input.take(limit + 1), out).map_err(|error| error.to_string())?;
    check_size(what, bytes, limit)
}
