//! Local triples into one graph.
//!
//! Which node a mention belongs to is decided from its own document alone, and an id is a hash of that decision.
//! So the graph does not depend on the order of its triples, added documents change no id, and no step compares pairs.

mod build;
mod contradiction;
mod document;
mod entities;
mod export;
mod name;
mod overrides;
mod predicate;
mod words;

use std::sync::Arc;

use serde::Serialize;

pub use build::{Builder, Shape};
pub use entities::Entities;
pub use export::{Base, Format};
pub use overrides::Overrides;

use crate::triple::{self, Modality};
use crate::value::Value;

#[derive(Debug, Default)]
pub struct Graph {
    /// In order of id.
    pub nodes: Vec<Node>,
    /// In order of subject, relation and object.
    pub edges: Vec<Edge>,
    /// One for each triple, in the order added.
    pub evidence: Vec<Evidence>,
    /// What the user should know of the input: overrides that matched nothing, and documents that share a name.
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub struct Node {
    pub id: Arc<str>,
    pub label: Arc<str>,
    pub kind: Kind,
    /// The other ways in which the texts name it, without pronouns.
    pub aliases: Box<[Arc<str>]>,
    /// The labels that schema tasks gave its mentions.
    pub types: Box<[Arc<str>]>,
    pub value: Option<Box<Value>>,
}

/// What a node stands for. Where its mentions differ, the first that applies is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// One of the user's entities.
    Linked,
    /// A term such as "insulin".
    Concept,
    Name,
    /// The label of a type.
    Type,
    Event,
    /// A date or quantity, or the empty object of a clause that has none.
    Value,
    /// Words whose meaning depends on their document, such as "the company".
    Phrase,
    Pronoun,
}

impl Kind {
    pub fn name(self) -> &'static str {
        ["linked", "concept", "name", "type", "event", "value", "phrase", "pronoun"][self as usize]
    }
}

#[derive(Debug)]
pub struct Edge {
    pub id: Box<str>,
    /// An index into `Graph::nodes`, as is `object`.
    pub subject: usize,
    pub object: usize,
    /// The one form of all its paraphrases, with no negation.
    pub relation: Arc<str>,
    /// Its most frequent wording.
    pub label: Arc<str>,
    /// The probability that at least one of its distinct sentences was read rightly.
    pub score: f32,
    pub negated: bool,
    pub modality: Option<Modality>,
    /// Another edge says otherwise.
    pub contradiction: bool,
    /// Indices of triples in the order added, and so into `Graph::evidence`. A triple given twice is here once.
    pub evidence: Box<[usize]>,
}

impl Edge {
    /// The text plainly says so.
    pub fn is_asserted(&self) -> bool {
        !self.negated && self.modality.is_none()
    }

    pub fn modality_name(&self) -> Option<&'static str> {
        self.modality.map(|modality| ["question", "conditional", "reported", "possible"][modality as usize])
    }

    /// `negated` and the modality, where they apply.
    pub fn marks(&self) -> impl Iterator<Item = &'static str> {
        self.negated.then_some("negated").into_iter().chain(self.modality_name())
    }
}

/// What the graph keeps of a triple.
#[derive(Debug, PartialEq, Serialize)]
pub struct Evidence {
    pub doc: Arc<str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    pub sentence: Arc<triple::Evidence>,
    pub subject: Mention,
    pub relation: Arc<str>,
    pub object: Mention,
    pub score: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub condition: Option<Arc<str>>,
    #[serde(skip)]
    shape: Shape,
    #[serde(skip)]
    negated: bool,
    #[serde(skip)]
    modality: Option<Modality>,
    #[serde(skip)]
    group: Option<usize>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Mention {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<usize>,
    pub text: Arc<str>,
    #[serde(skip)]
    entity: Option<Arc<str>>,
    #[serde(skip)]
    kind: Option<Arc<str>>,
    #[serde(skip)]
    value: Option<Arc<str>>,
}

/// A readable stem from `words`, and 64 bits that tell it from all others.
fn id(words: &str, parts: &[&str]) -> String {
    const STEM_BYTES: usize = 32;
    let mut hasher = blake3::Hasher::new();
    for part in [words].iter().chain(parts) {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part.as_bytes());
    }
    let mut id = String::new();
    for word in words.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if id.len() + word.len() > STEM_BYTES {
            break;
        }
        id.extend(word.chars().map(|c| c.to_ascii_lowercase()).chain(['-']));
    }
    id + &hasher.finalize().to_hex()[..16]
}
