//! Sets of words in the files of `prompts/`.

use std::collections::HashSet;

use serde::Deserialize;

/// Words that a data file gives as one string, with white space between them.
#[derive(Deserialize)]
#[serde(from = "String")]
#[doc(hidden)]
pub struct WordList(HashSet<String>);

impl From<String> for WordList {
    fn from(words: String) -> Self {
        Self(words.split_whitespace().map(str::to_owned).collect())
    }
}

impl WordList {
    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }
}
