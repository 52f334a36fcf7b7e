//! Raw text into sentences and words, with offsets that point back into it.

mod boundary;
mod colour;
mod given;
mod lexicon;
mod normal;
mod screen;
mod splitter;
#[cfg(test)]
mod tests;
mod windows;
mod words;

pub(crate) use colour::masked;
pub use given::{GivenMention, with_mentions};
pub use normal::normal_form;
pub use screen::{Verdict, leans_foreign, screen};
pub use splitter::{MAX_SENTENCE_BYTES, SentenceSplitter, sentences, tokenised};
pub use windows::windows;
pub use words::split_words;
