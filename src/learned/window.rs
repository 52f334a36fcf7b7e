//! A sentence as the encoder of a trained model reads it.

use std::ops::Range;

use crate::model::{Encoder, Pieces};
use crate::syntax::WINDOW;
use crate::text::{normal_form, windows};

/// Four kinds of capitals, with or without a digit, in one piece or several.
pub const SHAPES: usize = 16;

pub struct Window {
    /// Which of the sentence's words these are.
    pub words: Range<usize>,
    pub pieces: Pieces,
    /// They show what an uncased encoder, and the mean of a word's pieces, hide.
    pub shapes: Vec<usize>,
}

impl Window {
    /// As few as cover the words.
    pub fn all(spelled: &[&str], encoder: &Encoder) -> Vec<Self> {
        // Quotation marks and dashes come in many forms, which must not change the facts.
        let plain =
            spelled.iter().map(|&word| if word.contains(char::is_uppercase) { word.into() } else { normal_form(word) });
        let plain = Vec::from_iter(plain);
        let plain = Vec::from_iter(plain.iter().map(AsRef::<str>::as_ref));
        let window = |words: Range<usize>| {
            let pieces = encoder.tokenizer.encode(plain[words.clone()].iter().copied());
            let shapes = spelled[words.clone()].iter().zip(&pieces.words).map(|(word, own)| shape(word, own.len()));
            Self { shapes: shapes.collect(), words, pieces }
        };
        let (whole, most) = (window(0..plain.len()), WINDOW.min(encoder.window()));
        if whole.pieces.ids.len() <= most {
            return vec![whole];
        }
        let costs = Vec::from_iter(whole.pieces.words.iter().map(Range::len));
        windows(&plain, &costs, most - 2).into_iter().map(window).collect()
    }
}

fn shape(word: &str, pieces: usize) -> usize {
    let capitals = match (word.starts_with(char::is_uppercase), word.contains(char::is_lowercase)) {
        (false, false) => 0,
        (false, true) => 1,
        (true, true) => 2,
        (true, false) => 3,
    };
    4 * capitals + 2 * usize::from(word.contains(|c: char| c.is_ascii_digit())) + usize::from(pieces > 1)
}
