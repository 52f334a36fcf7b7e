//! Aliases and cues: words, in which `*` stands for any letters, or on its own for a few words.

use std::ops::Range;

use super::scene::Word;
use crate::text::{normal_form, split_words};

pub const ARGUMENT: &str = "{argument}";
/// Words.
const LONGEST_GAP: usize = 6;

pub struct Pattern(Vec<Piece>);

#[derive(PartialEq)]
enum Piece {
    /// Its parts between stars.
    Word(Vec<String>),
    Gap,
    Argument,
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        let word = |text: &str| Piece::Word(text.split('*').map(|part| normal_form(part).into_owned()).collect());
        let pieces = |chunk: &str| match chunk {
            "*" => vec![Piece::Gap],
            ARGUMENT => vec![Piece::Argument],
            _ if chunk.contains('*') => vec![word(chunk)],
            _ => split_words(chunk).into_iter().map(|bytes| word(&chunk[bytes])).collect(),
        };
        Self(text.replace(ARGUMENT, &format!(" {ARGUMENT} ")).split_whitespace().flat_map(pieces).collect())
    }

    /// A cue that does not place its argument comes before it.
    pub fn cue(text: &str) -> Self {
        if text.contains(ARGUMENT) { Self::new(text) } else { Self::new(&format!("{text} {ARGUMENT}")) }
    }

    /// The words that it spells out. Of two patterns that match, the longer tells more.
    pub fn length(&self) -> usize {
        self.0.iter().filter(|piece| matches!(piece, Piece::Word(_))).count()
    }

    /// The words that it matches from `start` on, as far as its first gap.
    pub fn at(&self, words: &[Word], start: usize) -> Option<Range<usize>> {
        let unbroken = self.0.iter().take_while(|piece| **piece != Piece::Gap).count();
        (unbroken > 0 && matches(&self.0, words, start, &(0..0))).then_some(start..start + unbroken)
    }

    pub fn surrounds(&self, words: &[Word], argument: &Range<usize>) -> bool {
        let earliest = argument.start.saturating_sub(self.0.len() * LONGEST_GAP);
        (earliest..=argument.start).any(|start| matches(&self.0, words, start, argument))
    }
}

fn matches(pieces: &[Piece], words: &[Word], at: usize, argument: &Range<usize>) -> bool {
    let Some((piece, rest)) = pieces.split_first() else { return true };
    match piece {
        _ if at >= words.len() => false,
        Piece::Word(parts) => {
            (spells(parts, words[at].form.trim_start_matches('#')) || spells(parts, &words[at].lemma))
                && matches(rest, words, at + 1, argument)
        }
        Piece::Gap => (1..=LONGEST_GAP).any(|length| matches(rest, words, at + length, argument)),
        Piece::Argument => {
            let is_next =
                words.get(at..argument.start).is_some_and(|between| between.iter().all(|word| word.is_filler));
            is_next && matches(rest, words, argument.end, argument)
        }
    }
}

/// Whether a word is `parts`, with any letters between them.
pub fn spells(parts: &[String], word: &str) -> bool {
    let [first, middle @ .., last] = parts else { return parts[0] == word };
    let inside = word.strip_prefix(first.as_str()).and_then(|rest| rest.strip_suffix(last.as_str()));
    inside
        .and_then(|inside| middle.iter().try_fold(inside, |rest, part| Some(rest.split_once(part.as_str())?.1)))
        .is_some()
}
