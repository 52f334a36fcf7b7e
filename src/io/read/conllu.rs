//! CoNLL-U, for its sentences and words. The annotation is not used.

use std::ops::Range;
use std::sync::Arc;

use super::{Document, Piece};
use crate::document::Sentence;
use crate::error::{Error, Result};
use crate::io::limits::{SENTENCE_BYTES, check_size};
use crate::io::lines::Lines;
use crate::io::open::Text;

/// A document's text is its sentences, one a line.
pub struct Treebank {
    name: String,
    lines: Lines,
    doc: Arc<str>,
    sentences: usize,
    chars: usize,
    /// The first bad line of the current document, and how many sentences have one. An error ends a document.
    fault: Option<(usize, String, usize)>,
    waiting: Option<Piece>,
}

/// The lines between two blank ones.
#[derive(Default)]
struct Block {
    new_doc: Option<String>,
    /// The `# text` comment.
    stated: String,
    tokens: Vec<Token>,
    bytes: usize,
    fault: Option<(usize, String)>,
}

struct Token {
    ids: Range<usize>,
    form: String,
    /// Of a token such as "don't", which is several.
    words: Vec<String>,
    has_space_after: bool,
}

impl Treebank {
    pub fn new(name: String, text: Text) -> Self {
        let doc = name.as_str().into();
        Self { name, lines: Lines::new(text), doc, sentences: 0, chars: 0, fault: None, waiting: None }
    }

    fn read_block(&mut self) -> Block {
        let mut block = Block::default();
        while !self.lines.is_done() {
            let line = self.lines.read_line(SENTENCE_BYTES);
            if line.as_ref().is_ok_and(|line| line.trim().is_empty()) {
                break;
            }
            if block.fault.is_none() {
                let added = line.and_then(|line| block.add(&line, || format!("{}:{}", self.name, self.lines.number())));
                block.fault = added.err().map(|cause| (self.lines.number(), cause));
            }
        }
        block
    }

    fn piece(&mut self, block: Block) -> Option<Piece> {
        if let Some((line, cause)) = block.fault {
            self.fault.get_or_insert((line, cause, 0)).2 += 1;
            return None;
        }
        let (text, word_bytes) = block.aligned().or_else(|| block.spelled())?;
        let (doc, index, char_start) = (self.doc.clone(), self.sentences, self.chars);
        (self.sentences, self.chars) = (index + 1, char_start + text.chars().count() + 1);
        let (starts, line) = ((index == 0).then(|| Document::named(&doc)), format!("{text}\n"));
        let sentence = Sentence { doc, index, char_start, text, word_bytes, given: None, page: None, hints: None };
        Some(Piece { starts, text: line, sentences: Some(vec![sentence]), is_last: false })
    }

    fn take_error(&mut self) -> Option<Error> {
        let (line, cause, count) = self.fault.take()?;
        Some(Error::input(format!("{}:{line}", self.name), format!("{cause}; sentences left out: {count}")))
    }
}

impl Iterator for Treebank {
    type Item = Result<Piece>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.waiting.is_none() && !self.lines.is_done() {
            let (mut block, mut error) = (self.read_block(), None);
            if let Some(doc) = block.new_doc.take() {
                (self.doc, self.sentences, self.chars) = (doc.into(), 0, 0);
                error = self.take_error();
            }
            self.waiting = self.piece(block);
            if error.is_some() {
                return error.map(Err);
            }
        }
        self.waiting.take().map(Ok).or_else(|| self.take_error().map(Err))
    }
}

impl Block {
    fn add(&mut self, line: &str, place: impl Fn() -> String) -> Result<(), String> {
        if let Some(comment) = line.strip_prefix('#') {
            let (key, value) = comment.split_once('=').unwrap_or((comment, ""));
            match (key.trim(), value.trim()) {
                ("newdoc" | "newdoc id", "") => self.new_doc = Some(place()),
                ("newdoc id" | "newdoc_id", id) => self.new_doc = Some(id.to_owned()),
                ("text", text) => self.stated = text.to_owned(),
                _ => {}
            }
            return Ok(());
        }
        let columns = Vec::from_iter(line.trim().split('\t').map(str::trim));
        let [id, form, _, _, _, _, _, _, _, misc] = columns[..] else {
            return Err(format!("CoNLL-U has 10 columns between tabs, and this line has {}", columns.len()));
        };
        // An empty node is not in the text.
        if id.contains('.') {
            return Ok(());
        }
        self.bytes += form.len() + 1;
        check_size("the sentence", self.bytes as u64, SENTENCE_BYTES)?;
        let (first, last) = id.split_once('-').unwrap_or((id, id));
        let expected = self.tokens.last().map_or(1, |token| token.ids.end);
        match (first.parse::<usize>(), last.parse::<usize>(), self.tokens.last_mut()) {
            _ if form.is_empty() => return Err("the word is empty".into()),
            (Ok(first), Ok(last), _) if first == expected => {
                let has_space_after = !misc.split('|').any(|entry| entry == "SpaceAfter=No");
                self.tokens.push(Token {
                    ids: first..last.saturating_add(1),
                    form: form.to_owned(),
                    words: Vec::new(),
                    has_space_after,
                });
            }
            (Ok(first), _, Some(token)) if token.ids.len() > 1 && token.ids.contains(&first) => {
                token.words.push(form.to_owned());
            }
            _ => return Err(format!("expected word {expected}, not `{id:.20}`; is a blank line missing?")),
        }
        Ok(())
    }

    /// The stated text and its words, if it holds just the tokens.
    fn aligned(&self) -> Option<(String, Vec<Range<usize>>)> {
        let (mut rest, mut words) = (self.stated.as_str(), Vec::new());
        for token in &self.tokens {
            rest = rest.trim_start();
            token.place(self.stated.len() - rest.len(), &mut words);
            rest = rest.strip_prefix(&token.form)?;
        }
        (rest.is_empty() && !words.is_empty()).then(|| (self.stated.clone(), words))
    }

    fn spelled(&self) -> Option<(String, Vec<Range<usize>>)> {
        let (mut text, mut words) = (String::new(), Vec::new());
        for token in &self.tokens {
            token.place(text.len(), &mut words);
            text.extend([token.form.as_str(), if token.has_space_after { " " } else { "" }]);
        }
        text.truncate(words.last()?.end);
        Some((text, words))
    }
}

impl Token {
    /// Adds the bytes of its words. One that is not their sum, as "du" is not "de le", stays whole.
    fn place(&self, mut start: usize, bytes: &mut Vec<Range<usize>>) {
        let words = if self.words.concat() == self.form { &self.words[..] } else { std::slice::from_ref(&self.form) };
        for word in words {
            bytes.push(start..start + word.len());
            start += word.len();
        }
    }
}
