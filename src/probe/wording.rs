//! `prompts/en/probe.toml`

use std::sync::LazyLock;

use serde::Deserialize;

use super::expand::Weights;

#[derive(Deserialize)]
pub struct Wording {
    pub blank_subjects: Vec<String>,
    pub expand: Expand,
}

#[derive(Deserialize)]
pub struct Expand {
    pub member: [String; 3],
    pub class: Vec<String>,
    pub noun: [String; 2],
    pub place_of_noun: String,
    pub next: Vec<String>,
    pub in_place: [String; 2],
    pub between: String,
    pub and: String,
    pub placed_class: String,
    pub background: Vec<Vec<String>>,
    pub weights: Weights,
}

impl Wording {
    pub fn english() -> &'static Self {
        static ENGLISH: LazyLock<Wording> = LazyLock::new(|| {
            toml::from_str(include_str!("../../prompts/en/probe.toml")).expect("the wordings are valid")
        });
        &ENGLISH
    }
}
