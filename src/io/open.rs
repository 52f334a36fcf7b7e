//! Opening files as text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::limits::{FREE_INFLATED_BYTES, check_inflation};
use crate::error::{Error, Result};

pub(super) const BUFFER_BYTES: usize = 64 << 10;

pub(super) type Bytes = Box<dyn Read + Send>;
pub(super) type Text = Box<dyn BufRead + Send>;

/// Opens a file as UTF-8, unpacking `.gz` and `.zst`, dropping a byte order mark and converting UTF-16 that has one.
///
/// Invalid UTF-8 is passed on, not replaced, so that the caller can name its line.
pub fn open_text(path: &Path) -> Result<Box<dyn BufRead + Send>> {
    Ok(decode(open_unpacked(path, Arc::default())?, None))
}

/// Adds to `count` the bytes as they are stored, so that progress can be set against the sizes of files.
pub(super) fn open_unpacked(path: &Path, count: Arc<AtomicU64>) -> Result<Bytes> {
    if path.is_dir() {
        return Err(Error::input(path.display(), "is a folder, where a file is needed"));
    }
    let open = |count| {
        let bytes = Box::new(Counted { bytes: File::open(path)?, count });
        match Packing::of(path) {
            Some(packing) => packing.unpack(bytes),
            None => Ok(bytes as Bytes),
        }
    };
    let failed = |error| Error::input(path.display(), error);
    // Unpacking is far faster than extraction, so a trial refuses a bomb minutes sooner. Other faults wait their turn.
    if Packing::of(path).is_some() && path.is_file() {
        let mut trial = open(Arc::default()).map_err(failed)?.take(2 * FREE_INFLATED_BYTES);
        if let Some(error) = io::copy(&mut trial, &mut io::sink()).err().filter(|e| e.kind() == ErrorKind::FileTooLarge)
        {
            return Err(failed(error));
        }
    }
    open(count).map_err(failed)
}

/// A byte order mark overrides `encoding`.
pub(super) fn decode(bytes: impl Read + Send + 'static, encoding: Option<&'static Encoding>) -> Text {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.utf8_passthru(true).strip_bom(true);
    if let Some(encoding) = encoding.filter(|&encoding| encoding != UTF_8) {
        builder.encoding(Some(encoding)).bom_override(true).utf8_passthru(false);
    }
    Box::new(BufReader::with_capacity(BUFFER_BYTES, builder.build(bytes)))
}

#[derive(Clone, Copy)]
pub(super) enum Packing {
    Gzip,
    Zstd,
}

impl Packing {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "gz" => Some(Self::Gzip),
            "zst" | "zstd" => Some(Self::Zstd),
            _ => None,
        }
    }

    fn unpack(self, bytes: Bytes) -> io::Result<Bytes> {
        let packed = Arc::<AtomicU64>::default();
        let input = BufReader::new(Counted { bytes, count: packed.clone() });
        let bytes: Bytes = match self {
            Self::Gzip => Box::new(MultiGzDecoder::new(input)),
            Self::Zstd => Box::new(zstd::Decoder::with_buffer(input)?),
        };
        Ok(Box::new(Unpacked { bytes, packed, unpacked: 0 }))
    }
}

struct Unpacked {
    bytes: Bytes,
    packed: Arc<AtomicU64>,
    unpacked: u64,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.bytes.read(buffer).map_err(|e| io::Error::new(e.kind(), format!("cannot unpack it: {e}")))?;
        self.unpacked += len as u64;
        let checked = check_inflation(self.packed.load(Ordering::Relaxed), self.unpacked);
        checked.map(|()| len).map_err(|cause| io::Error::new(ErrorKind::FileTooLarge, cause))
    }
}

pub(super) struct Counted<R> {
    pub bytes: R,
    pub count: Arc<AtomicU64>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.bytes.read(buffer)?;
        self.count.fetch_add(len as u64, Ordering::Relaxed);
        Ok(len)
    }
}
