//! The formats that a library parses as a whole file. They are read in isolation, as a bad file can break a parser.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Cursor, Read};

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use super::record::Record;
use super::{Document, Input, Isolation, Layout, Piece, Pieces, docx, html, markdown, parquet, pdf};
use crate::error::Error;
use crate::io::limits::{BINARY_BYTES, TEXT_BYTES, check_size, copy_within};
use crate::io::lines::checked;
use crate::io::open::decode;
use crate::io::{InputFormat, InputOptions};
use crate::text::masked;

#[derive(Serialize, Deserialize)]
pub struct Job {
    file: OsString,
    pub options: InputOptions,
    reads_mentions: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Text { text: String, pages: Vec<(usize, u32)> },
    Row(Result<Record, String>),
    Fault(String),
    Done,
}

pub fn pieces(input: Input, layout: Layout, isolation: &Isolation) -> Result<Pieces, String> {
    let Input { name, bytes, file, options, reads_mentions } = input;
    let mut copy = None;
    let file = match file {
        Some(file) => file,
        None => {
            let made =
                tempfile::NamedTempFile::new().map_err(|error| format!("cannot make a temporary copy: {error}"))?;
            let copy = copy.insert(made);
            copy_within("the file", bytes, copy, size_limit(options.input_format))?;
            copy.path().to_owned()
        }
    };
    let mut rows = 0u64;
    let replies = isolation.run(Job { file: file.into(), options, reads_mentions })?;
    Ok(Box::new(replies.filter_map(move |reply| {
        // The copy lasts as long as the replies.
        let _copy = &copy;
        Some(match reply {
            Reply::Text { text, pages } => Ok(Piece::whole(Document { pages, ..Document::named(&name) }, text, None)),
            Reply::Row(record) => {
                rows += 1;
                let place = format!("{name}#{rows}");
                record.and_then(|record| layout.piece(record, &place)).map_err(|cause| Error::input(place, cause))
            }
            Reply::Fault(cause) => Err(Error::input(&name, cause)),
            Reply::Done => return None,
        })
    })))
}

fn size_limit(format: InputFormat) -> u64 {
    if matches!(format, InputFormat::Markdown | InputFormat::Html) { TEXT_BYTES } else { BINARY_BYTES }
}

impl Job {
    /// Stops early if `send` says that nobody listens.
    pub fn run(&self, send: &mut dyn FnMut(Reply) -> bool) -> Result<(), String> {
        let (format, encoding) = (self.options.input_format, self.options.encoding()?);
        let file = File::open(&self.file).map_err(|error| error.to_string())?;
        let size = file.metadata().map_err(|error| error.to_string())?.len();
        let (text, pages, gaps) = match format {
            InputFormat::Parquet => {
                let layout = Layout::of_documents(&self.options, self.reads_mentions);
                return parquet::read(file, &layout, |record| send(Reply::Row(record)));
            }
            InputFormat::Docx => docx::read(file).map(|(text, gaps)| (text, Vec::new(), gaps))?,
            InputFormat::Pdf => pdf::read(&contents(file, size, format)?)?,
            InputFormat::Html => {
                (html::read(&page_source(contents(file, size, format)?, encoding)?)?, Vec::new(), None)
            }
            _ => (markdown::read(&decoded(contents(file, size, format)?, encoding)?)?, Vec::new(), None),
        };
        check_size("its text", text.len() as u64, TEXT_BYTES)?;
        if text.is_empty() && gaps.is_none() && format != InputFormat::Markdown && size > 0 {
            return Err("it has no text; any that is in pictures or that scripts make is not read".into());
        }
        send(Reply::Text { text, pages });
        gaps.map_or(Ok(()), Err)
    }
}

fn contents(file: File, size: u64, format: InputFormat) -> Result<Vec<u8>, String> {
    check_size("the file", size, size_limit(format))?;
    let mut bytes = Vec::with_capacity(size as usize);
    copy_within("the file", file, &mut bytes, size_limit(format)).map(|()| bytes)
}

pub fn page_source(bytes: Vec<u8>, encoding: Option<&'static Encoding>) -> Result<String, String> {
    let encoding = encoding.or_else(|| html::declared_encoding(&bytes));
    decoded(bytes, encoding)
}

fn decoded(bytes: Vec<u8>, encoding: Option<&'static Encoding>) -> Result<String, String> {
    let mut utf8 = Vec::with_capacity(bytes.len());
    decode(Cursor::new(bytes), encoding).read_to_end(&mut utf8).map_err(|error| error.to_string())?;
    match checked(&utf8) {
        (text, None) => Ok(masked(text).into_owned()),
        (text, Some(fault)) => Err(format!("line {}: {fault}", text.matches('\n').count() + 1)),
    }
}
