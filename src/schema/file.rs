//! A schema as its TOML file has it, and the checks that it must pass.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::LabelKind;
use super::constraint::conflict;
use super::event::{self, EventEntry, ProcessEntry, RoleEntry, position};
use super::label::placeholders;
use crate::error::{Error, Result};
use crate::syntax::Language;

/// A hypothesis has to share a model's window with its text.
const LONGEST_WORDING: usize = 400;

/// A schema as its TOML file has it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SchemaFile {
    /// Of the wordings of its events.
    pub language: Option<Language>,
    /// The entity types, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub entities: BTreeMap<String, Entry>,
    /// The relations, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub relations: BTreeMap<String, Entry>,
    /// The types of event, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub events: BTreeMap<String, EventEntry>,
    /// Wordings that a role has in every event type that lists it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub roles: BTreeMap<String, RoleEntry>,
    /// What a chain of events may amount to.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub processes: BTreeMap<String, ProcessEntry>,
}

/// What a schema says of one label. `docs/schemas.md` describes each key.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    /// Helps the shortlist and the `embed` mode.
    pub description: Option<String>,
    /// Of a type: a broader one.
    pub parent: Option<String>,
    /// The types that a relation allows for its subject. None means any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub subject: Vec<String>,
    /// The same for its object.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub object: Vec<String>,
    /// Other wordings of its name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// Hypotheses with `{subject}`, and for a relation `{object}`. The best one counts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub templates: Vec<String>,
    /// For `qa`. A relation's have `{subject}`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<String>,
    /// A to B gives B to A.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub symmetric: bool,
    /// A to B rules out B to A.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub asymmetric: bool,
    /// A to B and B to C give A to C.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub transitive: bool,
    /// A subject has one object.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub functional: bool,
    /// Another relation, which holds the other way round wherever this one holds.
    pub inverse: Option<String>,
    /// Relations that cannot hold of the same subject and object.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excludes: Vec<String>,
    /// Chains of one or two relations that give this one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub implied_by: Vec<Vec<String>>,
    /// The least score, in place of 0.5.
    pub threshold: Option<f64>,
}

/// A label's key, and what is wrong with it.
type Fault = (&'static str, String);

impl SchemaFile {
    /// Reads and checks TOML. Errors name `place` and a line.
    pub fn parse(place: &str, text: &str) -> Result<Self> {
        let line = |byte: usize| text[..byte].matches('\n').count() + 1;
        let at = |byte: usize, cause: &str| Error::input(format!("{place}:{}", line(byte)), cause);
        let file: Self =
            toml::from_str(text).map_err(|error| at(error.span().map_or(0, |span| span.start), error.message()))?;
        for (table, kind, entries) in
            [("entities", LabelKind::Entity, &file.entities), ("relations", LabelKind::Relation, &file.relations)]
        {
            for (name, entry) in entries {
                file.check(name, entry, kind)
                    .map_err(|(key, cause)| at(position(text, &[table, name, key]), &cause))?;
            }
        }
        if let Some((cause, declarations)) = conflict(&file) {
            let places =
                declarations.iter().map(|(name, key)| (position(text, &["relations", name.as_str(), *key]), name));
            let places = BTreeMap::from_iter(places);
            let quoted = places.iter().map(|(&byte, name)| {
                format!("\n  line {}, in `{name}`: {}", line(byte), text[byte..].lines().next().unwrap_or_default())
            });
            let cause = format!("{cause}; change one of these lines, which conflict:{}", String::from_iter(quoted));
            return Err(at(places.keys().copied().next().unwrap_or(0), &cause));
        }
        event::check(&file, text).map_err(|(byte, cause)| at(byte, &cause))?;
        Ok(file)
    }

    fn check(&self, name: &str, entry: &Entry, kind: LabelKind) -> Result<(), Fault> {
        check_name(name).map_err(|cause| ("", cause))?;
        let of_relations = [
            ("subject", !entry.subject.is_empty()),
            ("object", !entry.object.is_empty()),
            ("symmetric", entry.symmetric),
            ("transitive", entry.transitive),
            ("functional", entry.functional),
            ("inverse", entry.inverse.is_some()),
            ("asymmetric", entry.asymmetric),
            ("excludes", !entry.excludes.is_empty()),
            ("implied_by", !entry.implied_by.is_empty()),
        ];
        let (misplaced, owners, slots, asked): (&[_], _, &[_], &[_]) = match kind {
            LabelKind::Entity => (&of_relations, "relations", &["subject"], &[]),
            LabelKind::Relation => {
                (&[("parent", entry.parent.is_some())], "entities", &["object", "subject"], &["subject"])
            }
        };
        if let Some((key, _)) = misplaced.iter().find(|(_, is_given)| *is_given) {
            return Err((key, format!("only {owners} have `{key}`")));
        }
        for (key, texts, wanted) in [("templates", &entry.templates, slots), ("questions", &entry.questions, asked)] {
            texts.iter().try_for_each(|text| check_wording(text, wanted)).map_err(|cause| (key, cause))?;
        }
        for (key, types) in
            [("subject", &entry.subject[..]), ("object", &entry.object), ("parent", entry.parent.as_slice())]
        {
            if let Some(unknown) = types.iter().find(|name| !self.entities.contains_key(*name)) {
                return Err((
                    key,
                    format!("`{unknown}` is not an entity type; add [entities.{unknown}], or correct the name"),
                ));
            }
        }
        let chained = entry.implied_by.concat();
        for (key, names) in
            [("inverse", entry.inverse.as_slice()), ("excludes", &entry.excludes), ("implied_by", &chained)]
        {
            if let Some(unknown) = names.iter().find(|name| !self.relations.contains_key(*name)) {
                return Err((
                    key,
                    format!("`{unknown}` is not a relation; add [relations.{unknown}], or correct the name"),
                ));
            }
        }
        if entry.implied_by.iter().any(|chain| !(1..=2).contains(&chain.len())) {
            return Err(("implied_by", "a chain has one relation or two; name the parts of a longer one".into()));
        }
        let mut ancestors =
            std::iter::successors(entry.parent.as_ref(), |name| self.entities.get(*name)?.parent.as_ref());
        if ancestors.nth(self.entities.len()).is_some() {
            return Err(("parent", format!("the parents of `{name}` go round in a circle")));
        }
        match entry.threshold {
            Some(threshold) if !(0.0..=1.0).contains(&threshold) => {
                Err(("threshold", "give a threshold from 0 to 1".into()))
            }
            _ => Ok(()),
        }
    }
}

#[doc(hidden)]
pub fn check_name(name: &str) -> Result<(), String> {
    let is_words =
        name.contains(char::is_alphanumeric) && !name.contains(['{', '}']) && name.len() <= LONGEST_WORDING / 2;
    is_words.then_some(()).ok_or_else(|| format!("{name:.60?} cannot be a label; give a few words, without braces"))
}

/// `wanted` is in order of name.
fn check_wording(text: &str, wanted: &[&str]) -> Result<(), String> {
    let mut found = Vec::from_iter(placeholders(text));
    found.sort_unstable();
    found.dedup();
    if text.len() > LONGEST_WORDING {
        return Err(format!("a wording may have {LONGEST_WORDING} bytes, and this has {}", text.len()));
    }
    let names = Vec::from_iter(wanted.iter().rev().map(|name| format!("{{{name}}}")));
    let remedy = if names.is_empty() {
        "no placeholder".to_owned()
    } else {
        format!("{} and no other placeholder", names.join(" and "))
    };
    (found == wanted).then_some(()).ok_or_else(|| format!("{text:?} must have {remedy}"))
}
