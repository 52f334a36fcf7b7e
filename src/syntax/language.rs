//! The languages that t2t reads. Each has a head, and word lists in its folder of `prompts/`.

use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, clap::ValueEnum,
)]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    #[value(name = "en")]
    English,
    #[serde(rename = "de")]
    #[value(name = "de")]
    German,
}

impl Language {
    pub const ALL: [Self; 2] = [Self::English, Self::German];

    /// In English.
    pub fn name(self) -> &'static str {
        ["English", "German"][self as usize]
    }

    /// As ISO 639-1 and `--lang` have it.
    pub fn code(self) -> &'static str {
        ["en", "de"][self as usize]
    }

    /// Whether capitals show a word's class, so that the head should see them.
    pub fn has_telling_capitals(self) -> bool {
        self == Self::German
    }
}
