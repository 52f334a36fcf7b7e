//! Files, folders and standard input as one stream of sentences.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::labelled::{LabelledMention, LabelledRecord, Labelling};
use super::open::{BUFFER_BYTES, Bytes, Counted, Packing, open_unpacked};
use super::read::{self, Document, Input, Isolation, Piece, Pieces};
use super::reader::Reader;
use super::sources::{self, Source};
use super::{InputFormat, InputOptions};
use crate::document::Sentence;
use crate::error::{Error, Result};
use crate::text::GivenMention;

/// The sentences of every input, in order. After an error it goes on with the next document.
pub struct Inputs {
    options: InputOptions,
    reads_mentions: bool,
    sources: VecDeque<Result<Source>>,
    files: Vec<PathBuf>,
    total_bytes: Option<u64>,
    isolation: Isolation,
    reader: Reader,
    bytes_read: Arc<AtomicU64>,
    /// What `bytes_read` comes to at the end of the current file, even if an error cuts it short.
    bytes_after_file: u64,
}

impl Inputs {
    /// Lists the files, and opens each when its turn comes. No path, or `-`, means standard input.
    pub fn new(paths: &[PathBuf], options: &InputOptions) -> Self {
        let inputs = Self {
            options: options.clone(),
            reads_mentions: false,
            sources: sources::list(paths).into(),
            files: Vec::new(),
            total_bytes: None,
            isolation: Isolation::default(),
            reader: Reader::default(),
            bytes_read: Arc::default(),
            bytes_after_file: 0,
        };
        inputs.counted()
    }

    fn counted(mut self) -> Self {
        self.total_bytes = self.sources.iter().flatten().map(Source::size).sum();
        let files = self.sources.iter().filter_map(|source| match source {
            Ok(Source::File { path, .. }) => Some(path.clone()),
            _ => None,
        });
        self.files = files.collect();
        self
    }

    /// Also reads the `mentions` and `pairs` of records, for the tasks that use them.
    pub fn with_mentions(self, reads_mentions: bool) -> Self {
        Self { reads_mentions, ..self }
    }

    /// Writes each document's text to `sink`, as JSON Lines. It is flushed and dropped when the inputs end.
    pub fn with_text_sink(mut self, sink: Box<dyn Write + Send>) -> Self {
        let place = self.options.text_out.as_ref().map_or("the text".into(), |path| path.display().to_string());
        self.reader.copy_text_to(place, sink);
        self
    }

    /// Leaves out `file` where a folder holds it. Where it is named as an input, it stays.
    pub fn without_file(mut self, file: &Path) -> Self {
        let Ok(metadata) = file.metadata() else { return self };
        self.sources.retain(|source| match source {
            Ok(Source::File { path, size, is_in_folder: true }) if *size == Some(metadata.len()) => {
                !(metadata.is_file() && same_file::is_same_file(path, file).unwrap_or(false))
            }
            _ => true,
        });
        self.counted()
    }

    /// The inputs that have not been opened.
    pub fn unopened(&self) -> usize {
        self.sources.len()
    }

    /// Passes over all but the last `count` inputs, without opening them.
    pub fn skip_to_last(&mut self, count: usize) {
        let skipped = self.sources.drain(..self.sources.len().saturating_sub(count));
        self.bytes_after_file += skipped.flatten().filter_map(|source| source.size()).sum::<u64>();
    }

    /// The size of the inputs as stored, unless one is a pipe.
    pub fn total_bytes(&self) -> Option<u64> {
        self.total_bytes
    }

    /// How much of [`Self::total_bytes`] has been read.
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read.load(Ordering::Relaxed)
    }

    /// Every file that is or will be read, those in folders included.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Whole documents in place of sentences, each with the mentions and pairs that it gives and no other labels.
    pub fn records(mut self) -> impl Iterator<Item = Result<LabelledRecord>> {
        let pieces = std::iter::from_fn(move || Some(self.sources.pop_front()?.and_then(|source| self.open(&source))));
        let pieces = pieces.flat_map(|pieces| pieces.unwrap_or_else(|error| Box::new(std::iter::once(Err(error)))));
        let mut pieces = pieces.peekable();
        let mention = |GivenMention { start, end, kind }| LabelledMention {
            start,
            end,
            labelling: kind.map(Labelling::sure).unwrap_or_default(),
            types: Vec::new(),
        };
        std::iter::from_fn(move || {
            Some(pieces.next()?.map(|Piece { starts, mut text, .. }| {
                let goes_on = |piece: &Result<Piece>| piece.as_ref().is_ok_and(|piece| piece.starts.is_none());
                text.extend(std::iter::from_fn(|| pieces.next_if(goes_on)).flatten().map(|piece| piece.text));
                let Document { id, mentions, pairs, .. } = starts.unwrap_or_default();
                let mentions = mentions.into_iter().map(mention).collect();
                LabelledRecord { id: id.to_string(), text, mentions, pairs, ..LabelledRecord::default() }
            }))
        })
    }

    fn open(&mut self, source: &Source) -> Result<Pieces> {
        self.bytes_after_file = self.bytes_read() + source.size().unwrap_or(0);
        let count = self.bytes_read.clone();
        let (path, bytes, is_in_folder): (&Path, Bytes, _) = match source {
            Source::Stdin => (Path::new("stdin"), Box::new(Counted { bytes: io::stdin(), count }), false),
            Source::File { path, is_in_folder, .. } => (path, open_unpacked(path, count)?, *is_in_folder),
        };
        let mut bytes = BufReader::with_capacity(BUFFER_BYTES, bytes);
        let pieces = self.format(path, is_in_folder, &mut bytes).and_then(|format| {
            let is_stored = source.size().is_some() && Packing::of(path).is_none();
            let input = Input {
                name: path.display().to_string(),
                bytes: Box::new(bytes),
                file: is_stored.then(|| path.canonicalize().ok()).flatten(),
                options: InputOptions { input_format: format, ..self.options.clone() },
                reads_mentions: self.reads_mentions,
            };
            read::pieces(input, &self.isolation)
        });
        pieces.map_err(|cause| Error::input(path.display(), cause))
    }

    fn format(&self, path: &Path, is_in_folder: bool, bytes: &mut impl BufRead) -> Result<InputFormat, String> {
        match (self.options.input_format, InputFormat::by_ending(path)) {
            (InputFormat::Auto, None) if is_in_folder => {
                Err("not read, as t2t knows no format with this ending; if it is text, give it by name".into())
            }
            (InputFormat::Auto, None | Some(InputFormat::Auto | InputFormat::Text)) => {
                Ok(InputFormat::by_signature(bytes.fill_buf().map_err(|error| error.to_string())?)?)
            }
            (InputFormat::Auto, Some(format)) | (format, _) => Ok(format),
        }
    }
}

impl Iterator for Inputs {
    type Item = Result<Sentence>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(item) = self.reader.next() {
                return Some(item);
            }
            self.bytes_read.fetch_max(self.bytes_after_file, Ordering::Relaxed);
            let Some(source) = self.sources.pop_front() else { return self.reader.finish().err().map(Err) };
            match source.and_then(|source| self.open(&source)) {
                Ok(pieces) => self.reader.start(pieces),
                Err(error) => return Some(Err(error)),
            }
        }
    }
}
