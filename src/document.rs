//! Sentences: the unit in which a document streams through the engine.

use std::ops::Range;
use std::sync::Arc;

use crate::triple::Evidence;

/// One sentence of a document. It owns its text, so a document of any size is never held whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sentence {
    /// The document's name: a path, `FILE:LINE`, or the `id` of a JSON line.
    pub doc: Arc<str>,
    /// Position in the document. Index 0 marks the start of a new document, whatever its name.
    pub index: usize,
    /// Code points before the sentence in the document's text.
    pub char_start: usize,
    /// The input from the first word to the last, unchanged.
    pub text: String,
    /// The bytes of each word within `text`: in order, not empty, not overlapping, at least one.
    pub word_bytes: Vec<Range<usize>>,
    /// The mentions that the input marks in it.
    pub given: Option<Given>,
    /// Counting from 1, in a format that has pages.
    pub page: Option<u32>,
    /// Shared by the sentences of a document whose record has any.
    pub hints: Option<Arc<Hints>>,
}

/// What a record says of its document, besides the text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hints {
    /// What the task `fact` asks about.
    pub subject: Option<String>,
    /// The relation that it asks for.
    pub relation: Option<String>,
    /// When the text was written.
    pub date: Option<String>,
}

/// The mentions that the input gives for a sentence, so that none are looked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Given {
    /// Bytes of the sentence's text, and any type.
    pub mentions: Vec<(Range<usize>, Option<String>)>,
    /// Subjects and objects, as indices into `mentions`. Without them, every pair is asked about.
    pub pairs: Option<Vec<[usize; 2]>>,
}

impl Sentence {
    /// The day on which its record says that it was written.
    pub fn date(&self) -> Option<jiff::civil::Date> {
        self.hints.as_ref()?.date.as_ref()?.trim().get(.."YYYY-MM-DD".len())?.parse().ok()
    }

    /// The words as the input spells them.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        self.word_bytes.iter().map(|bytes| &self.text[bytes.clone()])
    }

    /// From the first of some words to the last.
    pub fn bytes_of(&self, words: &Range<usize>) -> Range<usize> {
        self.word_bytes[words.start].start..self.word_bytes[words.end - 1].end
    }

    /// The words that some bytes touch.
    pub fn words_of(&self, bytes: &Range<usize>) -> Range<usize> {
        let first = self.word_bytes.partition_point(|word| word.end <= bytes.start);
        first..self.word_bytes.partition_point(|word| word.start < bytes.end)
    }

    /// The sentence as a triple cites it.
    pub fn evidence(&self) -> Evidence {
        Evidence {
            index: self.index,
            start: self.char_start,
            end: self.char_offset(self.text.len()),
            text: self.text.clone(),
        }
    }

    /// The document offset, in code points, of a byte of `text`.
    pub fn char_offset(&self, byte: usize) -> usize {
        self.char_start + self.text[..byte].chars().count()
    }
}

#[doc(hidden)]
pub fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}
