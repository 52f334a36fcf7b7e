//! The patterns and word lists of `prompts/en/hearst.toml`, which explains each.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::output::lemma::lemma;
use crate::text::WordList;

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
    pub ends_class: WordList,
    pub other: HashSet<String>,
    pub naming: HashSet<String>,
    pub named_with_of: WordList,
    pub sorts: WordList,
    pub vague: WordList,
    pub empty_attributes: WordList,
    pub empty_headers: WordList,
    pub empty_cells: WordList,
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

/// Whether a list has a noun's singular.
pub fn has_noun(list: &WordList, noun: &str) -> bool {
    list.has(&lemma(noun, "NOUN"))
}
