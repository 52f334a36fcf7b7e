//! Templates, the clozes that they make, and sets of them.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::io::parse::read_json_lines;
use crate::schema::{LabelKind, Schema, SchemaFile};

const SUBJECT: &str = "[X]";
const SLOTS: [&str; 2] = ["[MASK]", "[Y]"];
/// T5 has a hundred marks for gaps, and the fillings of several slots multiply.
const MOST_SLOTS: usize = 8;

/// A text with one or more slots.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cloze {
    /// A passage that the model reads first. It may be empty.
    pub context: String,
    /// The text around the slots.
    pub parts: Vec<String>,
}

impl Cloze {
    /// The number of gaps.
    pub fn slots(&self) -> usize {
        self.parts.len() - 1
    }
}

impl fmt::Display for Cloze {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.parts.join(SLOTS[0]))
    }
}

/// A cloze that may have a place for a subject, written `[X]`. A slot is written `[MASK]` or `[Y]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template {
    parts: Vec<String>,
}

impl FromStr for Template {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts =
            Vec::from_iter(text.trim().split(SLOTS[0]).flat_map(|part| part.split(SLOTS[1])).map(str::to_owned));
        match parts.len() - 1 {
            0 => Err(format!("{text:.200?} has no slot; write [MASK] or [Y] where the answer goes")),
            1..=MOST_SLOTS => Ok(Self { parts }),
            slots => Err(format!("a template may have {MOST_SLOTS} slots, and this has {slots}")),
        }
    }
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.parts.join(SLOTS[usize::from(self.has_subject())]))
    }
}

impl Template {
    /// Whether it has an `[X]`.
    pub fn has_subject(&self) -> bool {
        self.parts.iter().any(|part| part.contains(SUBJECT))
    }

    /// The number of gaps.
    pub fn slots(&self) -> usize {
        self.parts.len() - 1
    }

    /// No word follows its one slot, so a model that reads from left to right sees all of it.
    pub fn ends_in_slot(&self) -> bool {
        matches!(&self.parts[..], [_, last] if !last.contains(char::is_alphanumeric))
    }

    /// Spaces aside.
    pub fn is_like(&self, other: &Self) -> bool {
        self.to_string().replace(' ', "") == other.to_string().replace(' ', "")
    }

    /// A slot's mark in the subject stays text.
    pub fn cloze(&self, subject: &str, context: &str) -> Cloze {
        let parts = self.parts.iter().map(|part| part.replace(SUBJECT, subject)).collect();
        Cloze { context: context.trim().to_owned(), parts }
    }
}

/// Each relation's paraphrases.
#[derive(Clone, Debug, Default)]
pub struct TemplateSet {
    by_relation: BTreeMap<String, Vec<Template>>,
    /// The relation of each label or alias, in lower case.
    aliases: BTreeMap<String, String>,
}

impl TemplateSet {
    /// A built-in set, a schema, or JSON Lines in the form of LAMA's `relations.jsonl`.
    pub fn open(name: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Line {
            relation: String,
            #[serde(alias = "pattern")]
            template: String,
            label: Option<String>,
        }
        let mut set = Self::default();
        if name.to_lowercase().contains(".json") {
            read_json_lines(Path::new(name), |Line { relation, template, label }| {
                set.add(&relation, &template, label.as_slice())
            })?;
            return if set.by_relation.is_empty() { Err(Error::input(name, "it has no template")) } else { Ok(set) };
        }
        for label in Schema::new(&SchemaFile::open(name, LabelKind::Relation)?).relations {
            for template in &label.templates {
                let template = template.replace("{subject}", SUBJECT).replace("{object}", SLOTS[1]);
                set.add(&label.name, &template, &label.aliases).map_err(|cause| Error::input(name, cause))?;
            }
        }
        Ok(set)
    }

    fn add(&mut self, relation: &str, text: &str, aliases: &[String]) -> Result<(), String> {
        let template: Template = text.parse()?;
        if !template.has_subject() || template.slots() > 1 {
            return Err(format!("{text:.200?} must have [X] for the subject, and one [Y] for the answer"));
        }
        self.by_relation.entry(relation.to_owned()).or_default().push(template);
        for alias in aliases {
            self.aliases.entry(alias.to_lowercase()).or_insert_with(|| relation.to_owned());
        }
        Ok(())
    }

    /// A relation's own name and its templates, by that name or by an alias.
    pub fn find(&self, relation: &str) -> Option<(&str, &[Template])> {
        let by_alias = || self.by_relation.get_key_value(self.aliases.get(&relation.to_lowercase().replace('_', " "))?);
        let (name, templates) = self.by_relation.get_key_value(relation).or_else(by_alias)?;
        Some((name, templates))
    }

    /// The id of each relation.
    pub fn relations(&self) -> impl Iterator<Item = &str> {
        self.by_relation.keys().map(String::as_str)
    }

    /// A relation's templates in all of `sets`, each once.
    pub fn pooled(sets: &[Self], relation: &str) -> Vec<Template> {
        let mut pool: Vec<Template> = Vec::new();
        for template in sets.iter().filter_map(|set| set.find(relation)).flat_map(|(_, templates)| templates) {
            pool.extend(pool.iter().all(|known| !known.is_like(template)).then(|| template.clone()));
        }
        pool
    }
}
