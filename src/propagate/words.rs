//! The patterns and word lists of `prompts/en/hearst.toml`, which explains each.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::output::lemma::lemma;

pub static WORDS: LazyLock<Words> =
    LazyLock::new(|| toml::from_str(include_str!("../../prompts/en/hearst.toml")).expect("the patterns are valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Words {
    pub relations: HashSet<String>,
    pub copulas: HashSet<String>,
    pub articles: HashSet<String>,
    pub definite: String,
    pub of: String,
    pub ends_class: List,
    pub other: HashSet<String>,
    pub naming: HashSet<String>,
    pub named_with_of: List,
    pub sorts: List,
    pub vague: List,
    pub empty_attributes: List,
    pub empty_headers: List,
    pub examples: Vec<Marker>,
    pub weights: Weights,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Marker {
    pub words: String,
    pub after: Option<String>,
    pub weight: f32,
    #[serde(default)]
    pub plural: bool,
    #[serde(default)]
    pub verb: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Weights {
    pub other: f32,
    pub copula: f32,
    pub apposition: f32,
    pub list: f32,
}

#[derive(Deserialize)]
#[serde(from = "String")]
pub struct List(HashSet<String>);

impl From<String> for List {
    fn from(words: String) -> Self {
        Self(words.split_whitespace().map(str::to_owned).collect())
    }
}

impl List {
    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }

    /// In the singular or the plural.
    pub fn has_noun(&self, word: &str) -> bool {
        self.has(&lemma(word, "NOUN"))
    }
}
