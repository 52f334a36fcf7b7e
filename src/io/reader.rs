//! The sentences of one file, in each input format.

use std::fmt::Display;
use std::io::BufRead;

use serde_json::Value;

use super::InputFormat;
use super::lines::{After, Lines};
use crate::document::Sentence;
use crate::error::{Error, Result};
use crate::text::{GivenMention, SentenceSplitter, tokenised, with_mentions};

/// A JSON line is held whole, in up to three copies.
const MAX_JSON_LINE_BYTES: usize = 32 << 20;
/// A `tokens` line is one sentence, and each of its triples repeats it.
const MAX_TOKENS_LINE_BYTES: usize = 64 << 10;

pub(super) struct Reader {
    name: String,
    format: InputFormat,
    /// Whether a JSON line's mentions and pairs are wanted.
    pub reads_mentions: bool,
    /// The sentences of a document that came with its mentions.
    given: std::vec::IntoIter<Sentence>,
    lines: Lines,
    /// The current document.
    splitter: Option<SentenceSplitter>,
    /// More of the current document is still to be read.
    is_open: bool,
    /// Reported after the complete sentences before it, so that those do not depend on how reads fall.
    error: Option<Error>,
    text: String,
}

impl Reader {
    pub fn new(name: String, input: Box<dyn BufRead + Send>, format: InputFormat) -> Self {
        Self {
            name,
            format,
            reads_mentions: false,
            given: Vec::new().into_iter(),
            lines: Lines::new(input),
            splitter: None,
            is_open: false,
            error: None,
            text: String::new(),
        }
    }

    fn place(&self) -> String {
        format!("{}:{}", self.name, self.lines.number())
    }

    /// Gives up the current document.
    fn fail(&mut self, cause: impl Display) -> Error {
        self.is_open = false;
        match self.format {
            InputFormat::Auto | InputFormat::Text => self.lines.skip_rest_of_input(),
            _ => self.lines.skip_rest_of_line(),
        }
        Error::input(self.place(), cause)
    }

    /// Passes one piece of a `text` or `lines` document to the splitter.
    fn stream_piece(&mut self) -> Result<()> {
        let by_line = self.format == InputFormat::Lines;
        let after = self.lines.read_piece(&mut self.text);
        if !self.is_open {
            let doc = if by_line { self.place() } else { self.name.clone() };
            self.splitter = Some(SentenceSplitter::new(doc.into()));
        }
        let is_last = matches!(after, Ok(After::End)) || (by_line && matches!(after, Ok(After::NextLine)));
        self.is_open = !is_last;
        if let Some(splitter) = &mut self.splitter {
            splitter.push(&self.text);
            if is_last {
                splitter.finish();
            }
        }
        after.map(drop).map_err(|fault| self.fail(fault))
    }

    fn read_line(&mut self, max_bytes: usize) -> Result<()> {
        loop {
            let after = self.lines.read_piece(&mut self.text).map_err(|fault| self.fail(fault))?;
            if self.text.len() > max_bytes {
                return Err(self.fail(format_args!(
                    "the line is longer than this format's limit of {max_bytes} bytes; \
                     split it, or give plain text with --input-format text or lines"
                )));
            }
            if after != After::MoreOfLine {
                return Ok(());
            }
        }
    }

    fn read_tokens(&mut self) -> Result<Option<Sentence>> {
        self.read_line(MAX_TOKENS_LINE_BYTES)?;
        Ok(tokenised(&self.place(), &self.text))
    }

    fn read_record(&mut self) -> Result<()> {
        self.splitter = None;
        self.read_line(MAX_JSON_LINE_BYTES)?;
        if self.text.trim().is_empty() {
            return Ok(());
        }
        let (id, text) = parse_record(self.text.trim_end()).map_err(|cause| self.fail(cause))?;
        let doc = id.unwrap_or_else(|| self.place());
        if self.reads_mentions
            && let Some(sentences) = given_sentences(&self.text, &doc, &text).map_err(|cause| self.fail(cause))?
        {
            self.given = sentences.into_iter();
            return Ok(());
        }
        let mut splitter = SentenceSplitter::new(doc.into());
        splitter.push(&text);
        splitter.finish();
        self.splitter = Some(splitter);
        Ok(())
    }
}

impl Iterator for Reader {
    type Item = Result<Sentence>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(sentence) =
                self.splitter.as_mut().and_then(SentenceSplitter::next_sentence).or_else(|| self.given.next())
            {
                return Some(Ok(sentence));
            }
            if self.error.is_some() || self.lines.is_done() {
                return self.error.take().map(Err);
            }
            self.text.clear();
            self.error = match self.format {
                InputFormat::Auto | InputFormat::Text | InputFormat::Lines => self.stream_piece().err(),
                InputFormat::Jsonl => self.read_record().err(),
                InputFormat::Tokens => match self.read_tokens().transpose() {
                    None => None,
                    item => return item,
                },
            };
        }
    }
}

/// `None` if the line gives no mentions.
fn given_sentences(line: &str, doc: &str, text: &str) -> Result<Option<Vec<Sentence>>, String> {
    #[derive(serde::Deserialize)]
    struct Record {
        mentions: Option<Vec<GivenMention>>,
        pairs: Option<Vec<[usize; 2]>>,
    }
    const EXPECTED: &str = r#"write "mentions": [{"start": 0, "end": 5}] and "pairs": [[0, 1]]"#;
    match serde_json::from_str(line).map_err(|error| json_fault(&error, EXPECTED))? {
        Record { mentions: None, pairs: None } => Ok(None),
        Record { mentions, pairs } => {
            with_mentions(doc, text, &mentions.unwrap_or_default(), pairs.as_deref()).map(Some)
        }
    }
}

pub(super) fn json_fault(error: &serde_json::Error, expected: &str) -> String {
    format!("{}; {expected}", error.to_string().replace(" at line 1 column ", " at column "))
}

/// The id, if there is one, and the text of a JSON line.
pub(super) fn parse_record(line: &str) -> Result<(Option<String>, String), String> {
    #[derive(serde::Deserialize)]
    struct Record {
        id: Option<Value>,
        text: String,
    }
    const EXPECTED: &str = r#"each line must be an object like {"id": "a", "text": "..."}"#;
    // Serde would take an array for the fields in order.
    if !line.trim_start().starts_with('{') {
        return Err(format!("not a JSON object; {EXPECTED}"));
    }
    let record: Record = serde_json::from_str(line).map_err(|error| json_fault(&error, EXPECTED))?;
    match record.id {
        None => Ok((None, record.text)),
        Some(Value::String(id)) => Ok((Some(id), record.text)),
        Some(Value::Number(id)) => Ok((Some(id.to_string()), record.text)),
        Some(_) => Err(format!("\"id\" is neither a string nor a number; {EXPECTED}")),
    }
}
