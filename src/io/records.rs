//! Documents that a program hands over, read as the lines of a JSON Lines file are.

use serde_json::Value;

use super::InputOptions;
use super::limits::{RECORD_BYTES, check_size};
use super::read::{Layout, Record};
use super::reader::Reader;
use crate::document::Sentence;
use crate::error::{Error, Result};

/// A document's sentences, which are split only as they are asked for.
pub type Sentences = Box<dyn Iterator<Item = Result<Sentence>> + Send>;

/// Reads strings and records.
pub struct Records {
    of_records: Layout,
    of_strings: Layout,
}

impl Records {
    /// Of the options, only the names of the fields count.
    pub fn new(options: &InputOptions, reads_mentions: bool) -> Self {
        let of_strings = Layout::new(&InputOptions::default(), &[]);
        Self { of_records: Layout::of_documents(options, reads_mentions), of_strings }
    }

    /// Whether a record's field of this name is read.
    pub fn wants(&self, name: &str) -> bool {
        self.of_records.wants(name)
    }

    /// The document's id, which is `place` if it has none, and its sentences.
    pub fn read(&self, document: Value, place: &str) -> (String, Result<Sentences>) {
        let (layout, fields) = match document {
            Value::String(_) => (&self.of_strings, vec![("text".to_owned(), document)]),
            Value::Object(all) => (&self.of_records, all.into_iter().filter(|(name, _)| self.wants(name)).collect()),
            _ => {
                let cause = r#"a document must be a string, or a record like {"id": "a", "text": "..."}"#;
                return (place.to_owned(), Err(Error::input(place, cause)));
            }
        };
        let bytes = fields.iter().filter_map(|(_, value)| value.as_str()).map(str::len).sum::<usize>();
        let mut record = Record(fields);
        let id = layout.id_of(&mut record).ok().flatten().unwrap_or_else(|| place.to_owned());
        let piece = check_size("a record", bytes as u64, RECORD_BYTES).and_then(|()| layout.piece(record, place));
        let sentences = piece.map_err(|cause| Error::input(&id, cause)).map(|piece| {
            let mut reader = Reader::default();
            reader.start(Box::new(std::iter::once(Ok(piece))));
            Box::new(reader) as Sentences
        });
        (id, sentences)
    }
}
