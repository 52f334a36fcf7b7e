//! What a trained model is told of a sentence's parse.

use std::ops::Range;

use super::{Kind, Mention};
use crate::document::Sentence;
use crate::syntax::{Dep, Reading};

/// It has an entry for every word of the sentence.
#[derive(Clone, Default)]
pub struct Outline {
    /// A root is its own head.
    pub heads: Vec<usize>,
    pub deps: Vec<Dep>,
    /// `[words, width]`: the syntax head's, until a trained model puts its own in their place.
    pub vectors: Vec<f32>,
    /// The words of the mentions that the parse suggests, whether or not the input gives any.
    pub phrases: Vec<(Range<usize>, Kind)>,
}

impl Outline {
    /// Takes each passage in turn. `start` is its first word.
    pub fn add(&mut self, sentence: &Sentence, reading: &Reading, vectors: &[f32], start: usize) {
        let (tree, words) = (&reading.tree, sentence.word_bytes.len());
        let width = vectors.len() / tree.words().len();
        if self.heads.is_empty() {
            // A passage leaves out only its full stop.
            (self.heads, self.deps) = (Vec::from_iter(0..words), vec![Dep::Punct; words]);
            self.vectors = vec![0.0; words * width];
        }
        for word in tree.words() {
            (self.heads[start + word], self.deps[start + word]) = (start + tree.head(word), tree.dep(word));
        }
        self.vectors[start * width..][..vectors.len()].copy_from_slice(vectors);
        self.phrases.extend(Mention::all(sentence, reading, start).into_iter().map(|it| (it.words, it.kind)));
    }
}
