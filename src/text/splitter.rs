//! Splitting a stream of text into sentences, in constant memory and linear time.

use std::ops::Range;
use std::sync::Arc;

use unicode_segmentation::UnicodeSegmentation;

use super::boundary::{Ahead, Gap};
use super::colour::{masked, unfinished_code_len};
use super::normal::{is_line_break, is_space};
use super::windows::Cut;
use super::words::{prefix_len, runs, split_words};
use crate::document::Sentence;

/// A longer stretch with no sentence end is cut at its best boundary.
pub const MAX_SENTENCE_BYTES: usize = 3000;
/// The most that is cut off such a stretch. What is left is long enough to be known for a piece of a list.
const MAX_PIECE_BYTES: usize = 2000;

/// The sentences of a text that is in memory.
pub fn sentences(doc: &str, text: &str) -> Vec<Sentence> {
    let mut splitter = SentenceSplitter::new(doc.into());
    splitter.push(text);
    splitter.finish();
    std::iter::from_fn(|| splitter.next_sentence()).collect()
}

/// One sentence from a line that is already split into words at spaces, or `None` if the line is blank.
pub fn tokenised(doc: &str, line: &str) -> Option<Sentence> {
    sentence_of(doc.into(), line, runs(&masked(line)).collect())
}

/// The part of `text` from its first word to its last, as the first sentence of a document that starts with `text`.
fn sentence_of(doc: Arc<str>, text: &str, mut word_bytes: Vec<Range<usize>>) -> Option<Sentence> {
    let (start, end) = (word_bytes.first()?.start, word_bytes.last()?.end);
    for word in &mut word_bytes {
        *word = word.start - start..word.end - start;
    }
    Some(Sentence {
        doc,
        index: 0,
        char_start: text[..start].chars().count(),
        text: text[start..end].into(),
        word_bytes,
        given: None,
        page: None,
        hints: None,
    })
}

/// Splits one document that arrives in chunks. The sentences do not depend on where the chunks end.
///
/// Only spaces, bullets, item numbers, and footnote and heading marks lie between sentences.
pub struct SentenceSplitter {
    doc: Arc<str>,
    original: String,
    /// `original` with its colour codes masked, and without one that may not have arrived whole.
    buffer: String,
    is_finished: bool,
    /// Bytes of `buffer` that are done with.
    start: usize,
    /// Bytes after `start` in which the current sentence does not end.
    scanned: usize,
    /// Code points before `start` in the document.
    chars: usize,
    /// Code points before `start` on its line.
    column: usize,
    in_heading: bool,
    index: usize,
}

impl SentenceSplitter {
    /// For one document of this name.
    pub fn new(doc: Arc<str>) -> Self {
        Self {
            doc,
            original: String::new(),
            buffer: String::new(),
            is_finished: false,
            start: 0,
            scanned: 0,
            chars: 0,
            column: 0,
            in_heading: false,
            index: 0,
        }
    }

    /// Adds text. Memory stays bounded if the sentences are taken before the next call.
    pub fn push(&mut self, chunk: &str) {
        self.buffer.drain(..self.start);
        self.original.drain(..self.start);
        self.start = 0;
        self.original.push_str(chunk);
        let new = &self.original[self.buffer.len()..];
        self.buffer.push_str(&masked(&new[..new.len() - unfinished_code_len(new)]));
    }

    /// Marks the end of the document, which completes its last sentence.
    pub fn finish(&mut self) {
        self.buffer.push_str(&self.original[self.buffer.len()..]);
        self.is_finished = true;
    }

    /// The next sentence that is known to be complete.
    pub fn next_sentence(&mut self) -> Option<Sentence> {
        loop {
            if self.scanned == 0 {
                self.skip_to_sentence()?;
            }
            let len = self.sentence_len()?;
            let text = &self.buffer[self.start..][..len];
            let words = without_note_marks(text, split_words(text));
            let sentence = sentence_of(self.doc.clone(), &self.original[self.start..][..len], words);
            let chars = self.chars;
            self.advance(len);
            (self.scanned, self.in_heading) = (0, false);
            if let Some(mut sentence) = sentence {
                sentence.char_start += chars;
                sentence.index = self.index;
                self.index += 1;
                return Some(sentence);
            }
        }
    }

    fn rest(&self) -> &str {
        &self.buffer[self.start..]
    }

    fn advance(&mut self, bytes: usize) {
        let text = &self.buffer[self.start..][..bytes];
        for c in text.chars() {
            self.chars += 1;
            self.column = if is_line_break(c) { 0 } else { self.column + 1 };
        }
        self.start += bytes;
    }

    /// Passes spaces and list markers. `None` if no sentence has started yet.
    fn skip_to_sentence(&mut self) -> Option<()> {
        loop {
            let spaces = prefix_len(self.rest(), is_space);
            self.in_heading &= !self.rest()[..spaces].contains(is_line_break);
            self.advance(spaces);
            let first = self.rest().chars().next()?;
            match Ahead::new(self.rest(), self.is_finished).marker_len()? {
                0 => return Some(()),
                marker => self.advance(marker),
            }
            self.in_heading |= first == '#';
        }
    }

    /// The bytes of the current sentence. `None` if its end is not known yet.
    fn sentence_len(&mut self) -> Option<usize> {
        let rest = &self.buffer[self.start..];
        let window = &rest[..rest.floor_char_boundary(MAX_SENTENCE_BYTES)];
        while let Some(offset) = window[self.scanned..].find(is_space) {
            self.scanned += offset;
            // Most gaps are one space between two words.
            if let [left, b' ', right, ..] = rest.as_bytes()[self.scanned - 1..]
                && left.is_ascii_alphanumeric()
                && right.is_ascii_graphic()
            {
                self.scanned += 1;
                continue;
            }
            let (before, after) = rest.split_at(self.scanned);
            let ahead = Ahead::new(after, self.is_finished);
            if (Gap { before, ahead, column: self.column, in_heading: self.in_heading }).ends_sentence()? {
                return Some(self.scanned);
            }
            self.scanned += prefix_len(&window[self.scanned..], is_space);
        }
        self.scanned = window.len();
        if window.len() < rest.len() { Some(forced_len(window)) } else { self.is_finished.then_some(rest.len()) }
    }
}

/// The number of a footnote or a page, as in "[12]" and "{12}", is no word of its sentence.
fn without_note_marks(text: &str, mut words: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let is_mark = |three: &[Range<usize>]| match &text.as_bytes()[three[0].start..three[2].end] {
        [b'[', number @ .., b']'] | [b'{', number @ .., b'}'] => {
            number.len() <= 3 && number.iter().all(u8::is_ascii_digit)
        }
        _ => false,
    };
    while let Some(start) = words.windows(3).position(is_mark) {
        words.drain(start..start + 3);
    }
    words
}

/// Where to cut a stretch that holds no sentence end. A piece has at least half its limit, so that time stays linear.
fn forced_len(stretch: &str) -> usize {
    let window = &stretch[..stretch.floor_char_boundary(MAX_PIECE_BYTES)];
    let half = window.ceil_char_boundary(window.len() / 2);
    // Words are split from a space, if there is one, so as not to start inside a word or a grapheme.
    let from = window[..half].rfind(is_space).unwrap_or(0);
    let text = &window[from..];
    let words = split_words(text);
    let cuts = words.windows(2).filter(|pair| from + pair[1].start >= half);
    let best = cuts
        .max_by_key(|pair| (pair[0].end < pair[1].start, Cut::between(&text[pair[0].clone()], &text[pair[1].clone()])));
    let last_grapheme = || window.grapheme_indices(true).next_back().map(|(at, _)| at).filter(|&at| at >= half);
    best.map(|pair| from + pair[1].start).or_else(last_grapheme).unwrap_or(window.len())
}
