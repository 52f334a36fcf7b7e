//! A document as the parser has read it, for the tasks that look beyond one sentence.

use std::ops::Range;
use std::sync::Arc;

use super::labelled::Survey;
use super::oie::Renderer;
use crate::document::Sentence;
use crate::error::Result;
use crate::syntax::{Language, Passage, Reading, Traits, Tree, Words};
use crate::triple::{Argument, Triple, Word};

/// A task that reads a whole document at a time. It runs in a pool of threads, which `par_iter` draws on.
pub trait DocumentTask: Send + Sync {
    /// `sentences` are those of one document that were read as prose, in order. There is at least one.
    fn triples(&self, sentences: &[Parsed]) -> Result<Vec<Triple>>;
}

/// A sentence, with all that the pipeline found in it.
pub struct Parsed {
    pub sentence: Sentence,
    /// The one in which it was read.
    pub language: Language,
    /// One, unless the sentence is very long.
    pub passages: Vec<ParsedPassage>,
    pub survey: Survey,
    /// Its open triples, with pronouns resolved.
    pub triples: Vec<Triple>,
    /// The names that its pronouns and short forms refer to, by their head words.
    pub entities: Vec<(usize, String)>,
    /// For its triples, if the options ask to keep them.
    pub words: Option<Arc<[Word]>>,
}

/// Its words count from the start of the passage.
pub struct ParsedPassage {
    pub passage: Passage,
    pub tags: Vec<Traits>,
    pub tree: Tree,
}

impl ParsedPassage {
    pub fn read<R>(&self, sentence: &Sentence, reader: impl FnOnce(&Reading, &Renderer) -> R) -> R {
        let renderer = Renderer::new(sentence, &self.passage, &self.tags);
        let words = Words::new(&self.passage, &self.tags, renderer.glued());
        reader(&Reading::new(&words, self.tree.clone()), &renderer)
    }
}

/// Cuts long documents into short ones, for a task that needs parses and nothing of their neighbours.
pub fn in_short_runs(sentences: impl Iterator<Item = Result<Sentence>>) -> impl Iterator<Item = Result<Sentence>> {
    const RUN_SENTENCES: usize = 256;
    sentences.map(|it| it.map(|sentence| Sentence { index: sentence.index % RUN_SENTENCES, ..sentence }))
}

/// Some bytes of a sentence's text, with their offsets in the document.
pub fn argument(sentence: &Sentence, bytes: Range<usize>) -> Argument {
    Argument {
        start: Some(sentence.char_offset(bytes.start)),
        end: Some(sentence.char_offset(bytes.end)),
        text: sentence.text[bytes].to_owned(),
        ..Argument::default()
    }
}
