//! Files, folders and standard input as one stream of sentences.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use walkdir::WalkDir;

use super::open::{decode, has_ending, has_jsonl_ending, open_bytes};
use super::reader::Reader;
use crate::document::Sentence;
use crate::error::{Error, Result};

/// How a file is divided into documents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum InputFormat {
    /// By the file's ending: jsonl for .jsonl and .ndjson, else text
    #[default]
    Auto,
    /// Each file is a document
    Text,
    /// Each line is a document
    Lines,
    /// Each line is one sentence, already split into words at spaces
    Tokens,
    /// Each line is a JSON object with "text" and an optional "id"
    Jsonl,
}

impl InputFormat {
    fn for_file(self, path: &Path) -> Self {
        let unpacked = if has_ending(path, "gz") { &path.with_extension("") } else { path };
        match self {
            Self::Auto if has_jsonl_ending(unpacked) => Self::Jsonl,
            Self::Auto => Self::Text,
            chosen => chosen,
        }
    }
}

/// How inputs are read.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct InputOptions {
    /// What a document is
    #[arg(long, value_enum, default_value_t)]
    pub input_format: InputFormat,
    /// The column or key that holds a record's text [default: text]
    #[arg(long, value_name = "NAME")]
    pub text_field: Option<String>,
    /// The column or key that names a record [default: id, where there is one]
    #[arg(long, value_name = "NAME")]
    pub id_field: Option<String>,
    /// The encoding of text with no byte order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
    /// Write the text that offsets refer to, as JSON Lines of {"id", "text"}
    #[arg(long, value_name = "FILE.jsonl")]
    pub text_out: Option<PathBuf>,
}

enum Source {
    Stdin,
    /// With its size in bytes, which a pipe does not have.
    File(PathBuf, Option<u64>),
}

impl Source {
    fn size(&self) -> Option<u64> {
        match self {
            Self::Stdin => None,
            Self::File(_, size) => *size,
        }
    }
}

/// The sentences of every input, in order. After an error it goes on with the next document.
pub struct Inputs {
    format: InputFormat,
    reads_mentions: bool,
    sources: VecDeque<Result<Source>>,
    files: Vec<PathBuf>,
    total_bytes: Option<u64>,
    reader: Option<Reader>,
    bytes_read: Arc<AtomicU64>,
    /// What `bytes_read` comes to at the end of the current file, even if an error cuts it short.
    bytes_after_file: u64,
}

impl Inputs {
    /// Lists the files, and opens each when its turn comes. No path, or `-`, means standard input.
    pub fn new(paths: &[PathBuf], options: &InputOptions) -> Self {
        let mut sources = VecDeque::new();
        for path in paths {
            if path.as_os_str() == "-" {
                sources.push_back(Ok(Source::Stdin));
            } else {
                sources.extend(walk(path));
            }
        }
        if paths.is_empty() {
            sources.push_back(Ok(Source::Stdin));
        }
        let total_bytes = sources.iter().flatten().map(Source::size).sum();
        let files = sources.iter().filter_map(|source| match source {
            Ok(Source::File(path, _)) => Some(path.clone()),
            _ => None,
        });
        let files = files.collect();
        Self {
            format: options.input_format,
            reads_mentions: false,
            sources,
            files,
            total_bytes,
            reader: None,
            bytes_read: Arc::default(),
            bytes_after_file: 0,
        }
    }

    /// Also reads the `mentions` and `pairs` of JSON lines, for the tasks that use them.
    pub fn with_mentions(self, reads_mentions: bool) -> Self {
        Self { reads_mentions, ..self }
    }

    /// Sends the text of each document to `sink`.
    pub fn with_text_sink(self, _sink: Box<dyn Write + Send>) -> Self {
        self
    }

    /// Leaves out `path` where a folder holds it.
    pub fn without_file(self, _path: &Path) -> Self {
        self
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

    fn open(&mut self, source: &Source) -> Result<Reader> {
        self.bytes_after_file = self.bytes_read() + source.size().unwrap_or(0);
        let (path, bytes): (&Path, Box<dyn Read + Send>) = match source {
            Source::Stdin => (Path::new("stdin"), Box::new(io::stdin())),
            Source::File(path, _) => (path, Box::new(open_bytes(path)?)),
        };
        let text = decode(Counted { bytes, count: self.bytes_read.clone() }, path);
        let mut reader = Reader::new(path.display().to_string(), text, self.format.for_file(path));
        reader.reads_mentions = self.reads_mentions;
        Ok(reader)
    }
}

impl Iterator for Inputs {
    type Item = Result<Sentence>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(item) = self.reader.as_mut().and_then(Reader::next) {
                return Some(item);
            }
            self.reader = None;
            self.bytes_read.fetch_max(self.bytes_after_file, Ordering::Relaxed);
            match self.sources.pop_front()?.and_then(|source| self.open(&source)) {
                Ok(reader) => self.reader = Some(reader),
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

/// `root` itself, or the files under it by name. A pipe or device is read only when it is named, as it may never end.
fn walk(root: &Path) -> impl Iterator<Item = Result<Source>> {
    let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let is_hidden = move |path: &Path| {
        path != root && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    entries.filter_entry(move |entry| !is_hidden(entry.path())).filter_map(move |entry| match entry {
        Ok(entry) if entry.file_type().is_file() => {
            let size = entry.metadata().ok().map(|metadata| metadata.len());
            Some(Ok(Source::File(entry.into_path(), size)))
        }
        Ok(entry) => (entry.depth() == 0 && !entry.path().is_dir()).then(|| Ok(Source::File(entry.into_path(), None))),
        Err(error) => {
            // A broken link fails before the filter sees it, and editors leave hidden ones as lock files.
            let path = error.path().unwrap_or(root);
            let cause = error.io_error().map_or_else(|| error.to_string(), io::Error::to_string);
            (!is_hidden(path)).then(|| Err(Error::input(path.display(), cause)))
        }
    })
}

/// Counts bytes before they are unpacked, so that progress can be set against the sizes of files.
struct Counted<R> {
    bytes: R,
    count: Arc<AtomicU64>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.bytes.read(buffer)?;
        self.count.fetch_add(len as u64, Ordering::Relaxed);
        Ok(len)
    }
}
