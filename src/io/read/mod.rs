//! One reader for each format. Each gives the text of its documents, in pieces.

mod conllu;
mod delimited;
mod docx;
mod html;
mod isolated;
mod json;
mod markdown;
mod parquet;
mod pdf;
mod plain;
mod prose;
mod record;
mod whole;

use std::path::PathBuf;
use std::sync::Arc;

pub(super) use isolated::Isolation;
pub use isolated::{serve_reader, serve_reader_child, set_reader_command};
pub(super) use plain::map_lines;
pub(super) use record::{Layout, Record, position};

use super::limits::{RECORD_BYTES, SENTENCE_BYTES, TEXT_BYTES, copy_within};
use super::open::{Bytes, decode};
use super::{InputFormat, InputOptions, Table};
use crate::document::{Hints, Sentence};
use crate::error::Result;
use crate::text::{GivenMention, tokenised};

/// One file or pipe, unpacked.
pub(super) struct Input {
    pub name: String,
    pub bytes: Bytes,
    /// Where the same bytes can be read in any order.
    pub file: Option<PathBuf>,
    /// With the format of this input.
    pub options: InputOptions,
    pub reads_mentions: bool,
}

/// What is known of a document, besides its text.
#[derive(Default)]
pub struct Document {
    pub id: Arc<str>,
    pub hints: Option<Arc<Hints>>,
    /// In order: the code point at which text from a page starts, and that page's number.
    pub pages: Vec<(usize, u32)>,
    /// As its record gives them.
    pub mentions: Vec<GivenMention>,
    pub pairs: Option<Vec<[usize; 2]>>,
}

impl Document {
    fn named(id: &str) -> Self {
        Self { id: id.into(), ..Self::default() }
    }
}

pub struct Piece {
    /// Without one, the piece goes on with the current document.
    pub starts: Option<Document>,
    pub text: String,
    /// Where the format marks them itself.
    pub sentences: Option<Vec<Sentence>>,
    /// A document that an error cuts short has no last piece, and so loses its unfinished sentence.
    pub is_last: bool,
}

impl Piece {
    fn whole(document: Document, text: String, sentences: Option<Vec<Sentence>>) -> Self {
        Self { starts: Some(document), text, sentences, is_last: true }
    }
}

/// Fails with the cause, if nothing of the input can be read.
pub(super) fn tables(bytes: Bytes, options: &InputOptions) -> Result<Vec<Table>, String> {
    let encoding = options.encoding()?;
    match options.input_format {
        InputFormat::Csv => Ok(vec![delimited::table(decode(bytes, encoding), b',')?]),
        InputFormat::Tsv | InputFormat::Text | InputFormat::Auto => {
            Ok(vec![delimited::table(decode(bytes, encoding), b'\t')?])
        }
        InputFormat::Html => {
            let mut source = Vec::new();
            copy_within("the file", bytes, &mut source, TEXT_BYTES)?;
            html::tables(&whole::page_source(source, encoding)?)
        }
        _ => Err(NO_TABLES.into()),
    }
}

pub(super) const NO_TABLES: &str = "tables are read from CSV, TSV and HTML; save it as one of those";

pub(super) type Pieces = Box<dyn Iterator<Item = Result<Piece>> + Send>;

/// Fails with the cause, if nothing of the input can be read.
pub(super) fn pieces(input: Input, isolation: &Isolation) -> Result<Pieces, String> {
    use InputFormat::*;
    let layout = Layout::of_documents(&input.options, input.reads_mentions);
    let format = input.options.input_format;
    if matches!(format, Markdown | Html | Docx | Pdf | Parquet) {
        return whole::pieces(input, layout, isolation);
    }
    let (name, text) = (input.name, decode(input.bytes, input.options.encoding()?));
    Ok(match format {
        Tokens => Box::new(map_lines(name, text, SENTENCE_BYTES, |line, place| {
            let sentences = Vec::from_iter(tokenised(place, &line));
            Ok(Piece::whole(Document::named(place), line, Some(sentences)))
        })),
        Jsonl => {
            Box::new(map_lines(name, text, RECORD_BYTES, move |line, place| layout.piece(layout.parse(&line)?, place)))
        }
        Json => json::pieces(name, text, layout),
        Csv => delimited::pieces(name, text, layout, b',')?,
        Tsv => delimited::pieces(name, text, layout, b'\t')?,
        Conllu => Box::new(conllu::Treebank::new(name, text)),
        _ => Box::new(plain::Plain::new(name, text, format == Lines)),
    })
}
