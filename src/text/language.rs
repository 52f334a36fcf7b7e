//! The languages that t2t reads. Each has a head, and word lists in its folder of `prompts/`.

use serde::{Deserialize, Serialize};

use super::guess::Evidence;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, clap::ValueEnum,
)]
/// A language that t2t reads.
pub enum Language {
    /// English
    #[default]
    #[serde(rename = "en")]
    #[value(name = "en")]
    English,
    /// German
    #[serde(rename = "de")]
    #[value(name = "de")]
    German,
}

impl Language {
    /// In the order of the variants.
    pub const ALL: [Self; 2] = [Self::English, Self::German];

    /// In English.
    pub fn name(self) -> &'static str {
        ["English", "German"][self as usize]
    }

    /// As ISO 639-1 and `--lang` have it.
    pub fn code(self) -> &'static str {
        ["en", "de"][self as usize]
    }

    /// English, unless the words show another.
    pub fn of_words<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        if Evidence::of(words.into_iter()).is_german() { Self::German } else { Self::English }
    }

    /// The language in which some labels and their descriptions are to be worded, for a text in this one.
    pub fn of_labels(self, labels: &str) -> Self {
        let evidence = Evidence::of_text(labels);
        if evidence.english > evidence.german { Self::English } else { self }
    }

    /// Whether capitals show a word's class, so that the head should see them.
    pub fn has_telling_capitals(self) -> bool {
        self == Self::German
    }
}
