//! The options of input, and which format a file has.

use std::path::Path;

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use super::open::Packing;

const DEFAULT_TIMEOUT_SECONDS: u64 = 60;

/// How inputs are read.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
pub struct InputOptions {
    /// What the inputs are
    #[arg(long, value_enum, default_value_t)]
    pub input_format: InputFormat,
    /// The column or key that holds a record's text [default: text]
    #[arg(long, value_name = "NAME")]
    pub text_field: Option<String>,
    /// What holds the text instead, in order of preference, where the first record lacks `text_field`.
    #[arg(skip)]
    pub other_text_fields: Vec<String>,
    /// The column or key that names a record [default: id, where there is one]
    #[arg(long, value_name = "NAME")]
    pub id_field: Option<String>,
    /// The encoding of text with no byte order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = encoding_name)]
    pub encoding: Option<String>,
    /// Give up a Markdown, HTML, DOCX, PDF or Parquet document that takes longer to read
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT_SECONDS)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    pub read_timeout: u64,
    /// Write the text that offsets refer to, as JSON Lines of {"id", "text"}
    #[arg(long, value_name = "FILE.jsonl")]
    #[serde(skip)]
    pub text_out: Option<std::path::PathBuf>,
}

impl Default for InputOptions {
    fn default() -> Self {
        Self {
            input_format: InputFormat::Auto,
            text_field: None,
            other_text_fields: Vec::new(),
            id_field: None,
            encoding: None,
            read_timeout: DEFAULT_TIMEOUT_SECONDS,
            text_out: None,
        }
    }
}

impl InputOptions {
    pub(super) fn encoding(&self) -> Result<Option<&'static Encoding>, String> {
        self.encoding.as_deref().map(encoding).transpose()
    }
}

fn encoding(name: &str) -> Result<&'static Encoding, String> {
    // Python spells them "latin-1" and "shift_jis".
    let spellings = [name.to_owned(), name.replace('_', "-"), name.replace(['-', '_'], "")];
    let found = spellings.iter().find_map(|name| Encoding::for_label_no_replacement(name.as_bytes()));
    found.ok_or_else(|| format!("{name} is not a known encoding; try windows-1252, macintosh, utf-16le or shift_jis"))
}

fn encoding_name(name: &str) -> Result<String, String> {
    encoding(name).map(|encoding| encoding.name().to_owned())
}

/// How a file is divided into documents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
pub enum InputFormat {
    /// By each file's ending
    #[default]
    Auto,
    /// Plain text: each file is a document
    Text,
    /// Each line is a document
    Lines,
    /// Each line is one sentence, already split into words at spaces
    Tokens,
    /// Each line is a JSON object with "text" and an optional "id"
    Jsonl,
    /// An array of such objects, or one
    Json,
    /// Each row is a document
    Csv,
    /// Each row is a document
    Tsv,
    /// Each row is a document
    Parquet,
    /// Sentences and words as a treebank gives them
    Conllu,
    /// CommonMark, with tables and footnotes
    #[value(alias = "md")]
    Markdown,
    /// A web page, without its scripts and navigation
    Html,
    /// A Word document
    Docx,
    /// A PDF that has a text layer
    Pdf,
}

impl InputFormat {
    /// `None` for an ending that t2t does not know, and `Auto` where there is none.
    pub(super) fn by_ending(path: &Path) -> Option<Self> {
        let unpacked = if Packing::of(path).is_some() { &path.with_extension("") } else { path };
        let ending = unpacked.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        Some(match ending.as_str() {
            "txt" | "text" | "rst" | "adoc" | "org" => Self::Text,
            "jsonl" | "ndjson" => Self::Jsonl,
            "json" => Self::Json,
            "csv" => Self::Csv,
            "tsv" | "tab" => Self::Tsv,
            "parquet" | "pq" => Self::Parquet,
            "conllu" => Self::Conllu,
            "md" | "markdown" | "mdown" | "mdx" => Self::Markdown,
            "html" | "htm" | "xhtml" => Self::Html,
            "docx" | "docm" => Self::Docx,
            "pdf" => Self::Pdf,
            // "report.2019" and "Dr. Ames" have none.
            _ if ending.contains(' ') || !ending.contains(char::is_alphabetic) => Self::Auto,
            _ => return None,
        })
    }

    /// For bytes that would otherwise be taken for plain text. Fails with what they are, if they are known not to be.
    pub(super) fn by_signature(start: &[u8]) -> Result<Self, &'static str> {
        let markup = start.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(start).trim_ascii_start();
        let opens = |tag: &str| markup.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag.as_bytes()));
        match start {
            [b'%', b'P', b'D', b'F', b'-', ..] => Ok(Self::Pdf),
            [b'P', b'K', 3, 4, ..] => Ok(Self::Docx),
            [b'P', b'A', b'R', b'1', 0x15, ..] => Ok(Self::Parquet),
            [0x1F, 0x8B, ..] | [0x28, 0xB5, 0x2F, 0xFD, ..] => Err("packed; unpack it, or end its name in .gz or .zst"),
            [0xD0, 0xCF, 0x11, 0xE0, ..] => Err(OLD_OFFICE),
            [0x89, b'P', b'N', b'G', ..] | [0xFF, 0xD8, 0xFF, ..] => Err("a picture, not text; run OCR on it first"),
            _ if opens("{\\rtf") => Err("RTF, which t2t does not read; save it as DOCX or text"),
            _ if opens("%!PS") => Err("PostScript, which t2t does not read; convert it to PDF"),
            _ if opens("<!doctype html") || opens("<html") => Ok(Self::Html),
            _ => Ok(Self::Text),
        }
    }
}

/// Office keeps both in the same kind of container.
pub(super) const OLD_OFFICE: &str = "an encrypted or old Office file; save it as DOCX or CSV, without a password";
