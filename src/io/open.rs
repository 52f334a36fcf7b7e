//! Opening files as text.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::error::{Error, Result};

const BUFFER_BYTES: usize = 64 << 10;

/// Opens a file as UTF-8, unpacking `.gz`, dropping a byte order mark and converting UTF-16 that has one.
///
/// Invalid UTF-8 is passed on, not replaced, so that the caller can name its line.
pub fn open_text(path: &Path) -> Result<Box<dyn BufRead + Send>> {
    Ok(decode(open_bytes(path)?, path))
}

pub(super) fn open_bytes(path: &Path) -> Result<File> {
    if path.is_dir() {
        return Err(Error::input(path.display(), "is a folder, where a file is needed"));
    }
    File::open(path).map_err(|error| Error::input(path.display(), error))
}

/// The text in `bytes`, which come from `path`.
pub(super) fn decode(bytes: impl Read + Send + 'static, path: &Path) -> Box<dyn BufRead + Send> {
    let bytes: Box<dyn Read + Send> =
        if has_ending(path, "gz") { Box::new(MultiGzDecoder::new(bytes)) } else { Box::new(bytes) };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    Box::new(BufReader::with_capacity(BUFFER_BYTES, text))
}

pub(super) fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(ending))
}

pub(super) fn has_jsonl_ending(path: &Path) -> bool {
    has_ending(path, "jsonl") || has_ending(path, "ndjson")
}
