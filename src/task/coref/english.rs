//! The words, wordings and weights of `prompts/en/coref.toml`.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Deserialize;

use crate::text::WordList;

pub static ENGLISH: LazyLock<English> =
    LazyLock::new(|| toml::from_str(include_str!("../../../prompts/en/coref.toml")).expect("the file is valid"));

#[derive(Deserialize)]
pub struct English {
    pub relations: [String; 2],
    pub pronouns: HashMap<String, String>,
    pub words: Lists,
    pub axes: Anchors,
    pub wording: Wording,
    pub prior: Weights,
    pub modes: BTreeMap<String, Recipe>,
    pub events: Weights,
}

#[derive(Deserialize)]
pub struct Lists {
    pub definite: WordList,
    pub kinds: WordList,
    pub bodies: WordList,
    pub novel: WordList,
    pub events: WordList,
    pub states: WordList,
}

#[derive(Deserialize)]
pub struct Anchors {
    pub gender: [Vec<String>; 2],
    pub named_person: [Vec<String>; 2],
    pub person: [Vec<String>; 2],
    pub event: [Vec<String>; 2],
}

#[derive(Deserialize)]
pub struct Wording {
    pub question: String,
    pub hypothesis: String,
    pub asking: [[String; 2]; 2],
    pub possessive: String,
    pub kind: String,
    pub event: String,
    pub someone: String,
}

#[derive(Deserialize)]
pub struct Recipe {
    pub weights: Weights,
    pub none: BTreeMap<Class, f32>,
}

/// Of mentions that need an antecedent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    Person,
    Thing,
    Plural,
    Description,
}

pub type Terms = Vec<(&'static str, f32)>;

#[derive(Deserialize)]
pub struct Weights(BTreeMap<String, f32>);

impl Weights {
    pub fn has(&self, term: &str) -> bool {
        self.0.contains_key(term)
    }

    pub fn weighed<'a>(&'a self, terms: &'a Terms) -> impl Iterator<Item = (String, f32)> {
        terms.iter().map(|&(name, value)| (name.to_owned(), self.0[name] * value))
    }

    pub fn total(&self, terms: &Terms) -> f32 {
        terms.iter().map(|&(name, value)| self.0[name] * value).sum()
    }
}
