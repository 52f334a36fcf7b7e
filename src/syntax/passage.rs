//! The words that the head reads at one time: a sentence, or a window of a very long one.

use std::borrow::Cow;
use std::ops::Range;

use super::{Language, Lexicon};
use crate::model::{Encoder, Pieces};
use crate::text::{normal_form, windows};

/// The most pieces in a passage. The cost of a piece grows with the length, and treebanks teach nothing longer.
pub const WINDOW: usize = 256;
/// The encoder's two marks, and a full stop.
const EXTRA_PIECES: usize = 3;
/// Words are told apart by having 1, 2, 3 or more pieces, and by having a digit.
pub const SHAPES: usize = 8;

/// The head always sees a final stop, and no capitals unless they are grammar, so that neither can change the facts.
#[derive(Clone, Debug)]
pub struct Passage {
    /// Which of the sentence's words these are.
    pub range: Range<usize>,
    pub language: Language,
    /// Their normal forms.
    pub words: Vec<String>,
    /// With one more word at the end, if the stop had to be supplied.
    pub pieces: Pieces,
}

impl Passage {
    /// Covers a sentence's words with as few passages as fit the encoder.
    pub fn split<'a>(words: impl IntoIterator<Item = &'a str>, language: Language, encoder: &Encoder) -> Vec<Self> {
        let spelled = Vec::from_iter(words);
        let whole = Self::new(0, &spelled, language, encoder);
        let window = WINDOW.min(encoder.window());
        if whole.pieces.ids.len() <= window {
            return vec![whole];
        }
        let words: Vec<&str> = whole.words.iter().map(String::as_str).collect();
        let costs: Vec<usize> = whole.pieces.words[..words.len()].iter().map(Range::len).collect();
        let ranges = windows(&words, &costs, window - EXTRA_PIECES);
        ranges.into_iter().map(|range| Self::new(range.start, &spelled[range], language, encoder)).collect()
    }

    /// A sentence as one passage, if it fits.
    pub fn whole<'a>(words: impl IntoIterator<Item = &'a str>, language: Language, encoder: &Encoder) -> Option<Self> {
        <[Self; 1]>::try_from(Self::split(words, language, encoder)).ok().map(|[passage]| passage)
    }

    /// The same passage as if its full stop had been supplied, so that the stop's own arc cannot sway the tree.
    pub fn without_stop(mut self) -> Self {
        if self.words.len() > 1 && self.words.pop_if(|word| word == ".").is_some() {
            self.range.end -= 1;
        }
        self
    }

    fn new(start: usize, spelled: &[&str], language: Language, encoder: &Encoder) -> Self {
        let words: Vec<String> = spelled.iter().map(|word| normal_form(word).into_owned()).collect();
        let mut closing = words.iter().rev().take_while(|word| !word.contains(char::is_alphanumeric));
        let stop = (!closing.any(|word| word.contains(['.', '!', '?']))).then_some(".");
        let (lexicon, has_case) = (Lexicon::of(language), spelled.iter().any(|word| word.contains(char::is_lowercase)));
        let shown = words.iter().zip(spelled).enumerate().map(|(place, (word, own))| match has_case {
            true if language.has_telling_capitals() => recased(word, own),
            true if place > 0 && is_among_lower_case(spelled, place) => {
                lexicon.stand_in(spelled[place - 1], own).unwrap_or(word).into()
            }
            _ => word.into(),
        });
        let shown = Vec::from_iter(shown);
        let pieces = encoder.tokenizer.encode(shown.iter().map(|word| as_read(word)).chain(stop));
        Self { range: start..start + words.len(), language, words, pieces }
    }

    /// For each word of `pieces`, a number below [`SHAPES`]. It shows what averaging the pieces hides.
    pub fn shapes(&self) -> impl Iterator<Item = usize> {
        self.pieces.words.iter().enumerate().map(|(index, pieces)| {
            let has_digit = self.words.get(index).is_some_and(|word| word.contains(|c: char| c.is_ascii_digit()));
            2 * (pieces.len().min(SHAPES / 2) - 1) + usize::from(has_digit)
        })
    }
}

/// Whether a word is in capitals by itself, unlike the "AS" of "SOLD AS SEEN".
fn is_among_lower_case(spelled: &[&str], place: usize) -> bool {
    let is_capitals =
        |word: &&str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'/');
    is_capitals(&spelled[place]) && !spelled.get(place + 1).is_some_and(is_capitals)
}

/// A normal form with the capitals that the text gave it.
fn recased<'a>(word: &'a str, spelled: &str) -> Cow<'a, str> {
    if !spelled.contains(char::is_uppercase) {
        return word.into();
    }
    let mut capitals = spelled.chars().filter(|c| c.is_alphabetic()).map(char::is_uppercase);
    let recase = |c: char| match c.is_alphabetic() && capitals.next() == Some(true) {
        true => c.to_uppercase().next().unwrap_or(c),
        false => c,
    };
    word.chars().map(recase).collect()
}

/// The encoder knows no emoji, and would take one for a name. It knows an asterisk for a decoration.
fn as_read(word: &str) -> &str {
    const FIRST_ARROW: char = '\u{2190}';
    if word.starts_with(|c: char| c >= FIRST_ARROW && !c.is_alphanumeric()) { "*" } else { word }
}
