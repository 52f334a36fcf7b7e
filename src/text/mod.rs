//! Raw text into sentences and words, with offsets that point back into it.

mod boundary;
mod colour;
mod given;
mod guess;
mod language;
mod lexicon;
mod list;
mod normal;
mod screen;
mod splitter;
#[cfg(test)]
mod tests;
mod windows;
mod words;

pub(crate) use colour::masked;
pub use given::{GivenMention, with_mentions};
pub use guess::Guesser;
pub use language::Language;
pub use list::WordList;
pub use normal::normal_form;
pub use screen::{Verdict, leans_foreign, screen, screen_in};
pub use splitter::{MAX_SENTENCE_BYTES, SentenceSplitter, sentences, tokenised};
pub use windows::windows;
pub use words::{rejoined, split_words};
