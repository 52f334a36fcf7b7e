//! From the pieces of text that a format gives to sentences, and to the copy of the text that offsets refer to.

use std::io::{self, BufWriter, Write};

use super::read::{Document, Piece, Pieces};
use crate::document::Sentence;
use crate::error::{Error, Result};
use crate::text::SentenceSplitter;

#[derive(Default)]
pub(super) struct Reader {
    pieces: Option<Pieces>,
    document: Document,
    splitter: Option<SentenceSplitter>,
    /// Sentences that the format itself has marked.
    given: std::vec::IntoIter<Sentence>,
    copy: Option<TextCopy>,
}

impl Reader {
    pub fn start(&mut self, pieces: Pieces) {
        self.pieces = Some(pieces);
    }

    pub fn copy_text_to(&mut self, place: String, sink: Box<dyn Write + Send>) {
        self.copy = Some(TextCopy { place, out: BufWriter::new(sink), is_open: false });
    }

    pub fn finish(&mut self) -> Result<()> {
        let Some(mut copy) = self.copy.take() else { return Ok(()) };
        copy.close().and_then(|()| copy.out.flush()).map_err(|error| Error::output(copy.place, error))
    }

    fn take(&mut self, piece: Piece) -> Result<()> {
        if let Some(copy) = &mut self.copy {
            copy.write(&piece).map_err(|error| Error::output(&copy.place, error))?;
        }
        if let Some(document) = piece.starts {
            self.splitter = Some(SentenceSplitter::new(document.id.clone()));
            self.document = document;
        }
        match (piece.sentences, &mut self.splitter) {
            (Some(sentences), _) => self.given = sentences.into_iter(),
            (None, Some(splitter)) => {
                splitter.push(&piece.text);
                if piece.is_last {
                    splitter.finish();
                }
            }
            (None, None) => {}
        }
        Ok(())
    }
}

impl Iterator for Reader {
    type Item = Result<Sentence>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(sentence) = self.given.next().or_else(|| self.splitter.as_mut()?.next_sentence()) {
                let Document { pages, hints, .. } = &self.document;
                let started = &pages[..pages.partition_point(|&(start, _)| start <= sentence.char_start)];
                let page = started.last().map(|&(_, page)| page);
                return Some(Ok(Sentence { page, hints: hints.clone(), ..sentence }));
            }
            let piece = self.pieces.as_mut()?.next();
            let Some(piece) = piece else {
                self.pieces = None;
                return None;
            };
            if let Err(error) = piece.and_then(|piece| self.take(piece)) {
                return Some(Err(error));
            }
        }
    }
}

/// Writes `{"id", "text"}` a piece at a time, so that no document is held whole.
struct TextCopy {
    place: String,
    out: BufWriter<Box<dyn Write + Send>>,
    /// A line has been started, and its text not closed.
    is_open: bool,
}

impl TextCopy {
    fn write(&mut self, piece: &Piece) -> io::Result<()> {
        if let Some(document) = &piece.starts {
            self.close()?;
            write!(self.out, r#"{{"id":"{}","text":""#, escaped(&document.id))?;
            self.is_open = true;
        }
        self.out.write_all(escaped(&piece.text).as_bytes())
    }

    fn close(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.is_open) { self.out.write_all(b"\"}\n") } else { Ok(()) }
    }
}

/// The inside of a JSON string, with nothing that a reader of lines could take for the end of one.
fn escaped(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    let inside = quoted[1..quoted.len() - 1].to_owned();
    ['\u{85}', '\u{2028}', '\u{2029}'].into_iter().fold(inside, |text, end| match text.contains(end) {
        true => text.replace(end, &format!("\\u{:04x}", u32::from(end))),
        false => text,
    })
}
