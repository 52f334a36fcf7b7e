//! Files of facts, in LAMA's form.

use std::path::Path;

use serde::Deserialize;

use crate::error::Result;
use crate::io::parse::read_json_lines;

/// A subject and its true object.
#[derive(Clone, Debug, Deserialize)]
pub struct Fact {
    /// What `[X]` stands for.
    #[serde(rename = "sub_label", alias = "subject")]
    pub subject: String,
    /// The right answer.
    #[serde(rename = "obj_label", alias = "object")]
    pub object: String,
    /// Its id or name, in a file of several.
    #[serde(rename = "predicate_id", alias = "relation")]
    pub relation: Option<String>,
    #[serde(default)]
    masked_sentences: Vec<String>,
    #[serde(default)]
    evidences: Vec<Evidence>,
}

#[derive(Clone, Debug, Deserialize)]
struct Evidence {
    masked_sentence: Option<String>,
}

impl Fact {
    /// The first sentence that states it, with the object put back.
    pub fn evidence(&self) -> Option<String> {
        let listed = self.evidences.iter().filter_map(|evidence| evidence.masked_sentence.as_ref());
        Some(self.masked_sentences.iter().chain(listed).next()?.replace("[MASK]", &self.object))
    }
}

/// Reads JSON Lines of `sub_label` and `obj_label`, or `subject` and `object`.
pub fn read_facts(path: &Path) -> Result<Vec<Fact>> {
    let mut facts = Vec::new();
    read_json_lines(path, |fact: Fact| {
        if fact.subject.trim().is_empty() || fact.object.trim().is_empty() {
            return Err("a fact needs a subject and an object that are not empty".into());
        }
        facts.push(fact);
        Ok(())
    })?;
    Ok(facts)
}
