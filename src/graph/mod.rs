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

/// Merged nodes and edges, with the triples that they came from.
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

/// What one or more mentions stand for.
#[derive(Debug)]
pub struct Node {
    /// The same in every graph that has this node.
    pub id: Arc<str>,
    /// The name to show.
    pub label: Arc<str>,
    /// What it stands for.
    pub kind: Kind,
    /// The other ways in which the texts name it, without pronouns.
    pub aliases: Box<[Arc<str>]>,
    /// The labels that schema tasks gave its mentions.
    pub types: Box<[Arc<str>]>,
    /// The date or quantity that it spells.
    pub value: Option<Box<Value>>,
}

/// What a node stands for. Where its mentions differ, the first that applies is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// One of the user's entities.
    Linked,
    /// A term such as "insulin".
    Concept,
    /// A proper name.
    Name,
    /// The label of a type.
    Type,
    /// An event of the tasks `event` and `temporal`.
    Event,
    /// A date or quantity, or the empty object of a clause that has none.
    Value,
    /// Words whose meaning depends on their document, such as "the company".
    Phrase,
    /// A pronoun whose referent is unknown.
    Pronoun,
}

impl Kind {
    /// As the exports write it.
    pub fn name(self) -> &'static str {
        ["linked", "concept", "name", "type", "event", "value", "phrase", "pronoun"][self as usize]
    }
}

/// All the triples that say one thing of two nodes.
#[derive(Debug)]
pub struct Edge {
    /// The same in every graph that has this edge.
    pub id: Box<str>,
    /// An index into `Graph::nodes`, as is `object`.
    pub subject: usize,
    /// The node that it leads to.
    pub object: usize,
    /// The one form of all its paraphrases, with no negation.
    pub relation: Arc<str>,
    /// Its most frequent wording.
    pub label: Arc<str>,
    /// The probability that at least one of its distinct sentences was read rightly.
    pub score: f32,
    /// The texts deny it.
    pub negated: bool,
    /// Absent when the texts assert it.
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

    /// Its modality, as the exports write it.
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
    /// The name of its document.
    pub doc: Arc<str>,
    /// Counting from 1, in a format that has pages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    /// The sentence that states it.
    pub sentence: Arc<triple::Evidence>,
    /// The subject's words there.
    pub subject: Mention,
    /// In the text's own words.
    pub relation: Arc<str>,
    /// The object's words there.
    pub object: Mention,
    /// The probability that the triple is right.
    pub score: f32,
    /// Who says or believes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Arc<str>>,
    /// What it depends on.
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

/// Where a triple's subject or object stands.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Mention {
    /// In code points of the document.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<usize>,
    /// Just past its last code point.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<usize>,
    /// As the triple has it.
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
