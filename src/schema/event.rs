//! The event types of a schema, their roles, and the checks that they must pass. `docs/events.md` describes each key.

use std::collections::{BTreeMap, BTreeSet};

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};
use toml::de::DeValue;

use super::label::placeholders;
use super::{SchemaFile, check_name};

/// A wording has to share a model's window with its text.
const LONGEST_WORDING: usize = 400;
/// Each gap in an alias or a cue multiplies the ways in which it may match.
const MOST_GAPS: usize = 3;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A type of event. `docs/events.md` has an example.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EventEntry {
    /// What completes "This text mentions ...".
    pub description: Option<String>,
    /// Trigger words. `*` stands for any letters, or alone for a few words.
    #[serde(skip_serializing_if = "is_default")]
    pub aliases: Vec<String>,
    /// Sentences of which one must follow from the text, in place of the description.
    #[serde(skip_serializing_if = "is_default")]
    pub hypotheses: Vec<String>,
    /// A sentence with each role in braces.
    pub template: Option<String>,
    /// The sentence as a whole states the event.
    #[serde(skip_serializing_if = "is_default")]
    pub whole_sentence: bool,
    /// The least score, in place of 0.5.
    pub threshold: Option<f64>,
    /// By name.
    #[serde(skip_serializing_if = "is_default")]
    pub roles: BTreeMap<String, RoleEntry>,
}

/// A role of an event.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RoleEntry {
    /// The allowed entity types, with their descendants.
    pub types: Option<Vec<String>>,
    /// For `qa`. They may have `{trigger}`.
    pub questions: Option<Vec<String>>,
    /// Statements with `{argument}`, for `nli` and `generate`.
    pub templates: Option<Vec<String>>,
    /// What its argument may be to the trigger.
    pub grammar: Option<Vec<Function>>,
    /// Words before the argument, or around `{argument}`.
    pub cues: Option<Vec<String>>,
    /// A regular expression, whose matches are the only candidates.
    pub pattern: Option<String>,
    /// Another role, whose argument this one may share or lie in.
    pub part_of: Option<String>,
    /// It may have more than one argument.
    pub several: Option<bool>,
    /// An event without it is dropped.
    pub required: Option<bool>,
    /// The least score, in place of 0.5.
    pub threshold: Option<f64>,
}

/// What a phrase is to a trigger, whatever the voice, and whether that is a verb or a noun.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Function {
    /// Who or what acts.
    Subject,
    /// Who or what is acted on.
    Object,
    /// The subject of a verb that has no object.
    Intransitive,
    /// When it happens.
    Time,
}

/// A sequence of events that make up a larger one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProcessEntry {
    /// What it is, in words.
    pub description: Option<String>,
    /// The types of event that count towards it. None means any.
    #[serde(skip_serializing_if = "is_default")]
    pub steps: Vec<String>,
    /// The least score, in place of 0.5.
    pub threshold: Option<f64>,
}

/// The keys that lead to a place in the file, and what is wrong there.
type Fault<'a> = (Vec<&'a str>, String);

impl EventEntry {
    /// Those that it lists, and those of its template.
    pub fn role_names(&self) -> BTreeSet<&str> {
        self.roles.keys().map(String::as_str).chain(self.template.iter().flat_map(|text| placeholders(text))).collect()
    }

    fn check(&self, file: &SchemaFile) -> Result<(), Fault<'_>> {
        let at = |key| move |cause| (vec![key], cause);
        self.description.iter().try_for_each(|text| check_length(text)).map_err(at("description"))?;
        self.aliases.iter().try_for_each(|text| check_words(text, &[])).map_err(at("aliases"))?;
        self.hypotheses.iter().try_for_each(|text| check_slots(text, &[], &[])).map_err(at("hypotheses"))?;
        self.template.iter().try_for_each(|text| check_template(text)).map_err(at("template"))?;
        check_threshold(self.threshold).map_err(at("threshold"))?;
        let names = self.role_names();
        let parent =
            |name: &str| [&self.roles, &file.roles].into_iter().find_map(|roles| roles.get(name)?.part_of.as_deref());
        for &name in &names {
            check_name(name).map_err(|cause| (vec!["roles", name], cause))?;
            if let Some(role) = self.roles.get(name) {
                role.check(file).map_err(|(key, cause)| (vec!["roles", name, key], cause))?;
            }
            if let Some(whole) = parent(name).filter(|whole| !names.contains(whole) || parent(whole).is_some()) {
                let cause =
                    format!("`{name}` is part of `{whole}`, which must be a role of this event and no part itself");
                return Err((vec!["roles", name, "part_of"], cause));
            }
        }
        Ok(())
    }
}

impl RoleEntry {
    /// With the keys that it lacks taken from `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            types: self.types.or(other.types),
            questions: self.questions.or(other.questions),
            templates: self.templates.or(other.templates),
            grammar: self.grammar.or(other.grammar),
            cues: self.cues.or(other.cues),
            pattern: self.pattern.or(other.pattern),
            part_of: self.part_of.or(other.part_of),
            several: self.several.or(other.several),
            required: self.required.or(other.required),
            threshold: self.threshold.or(other.threshold),
        }
    }

    /// Its `pattern`, compiled.
    pub fn regex(&self) -> Result<Option<Regex>, regex::Error> {
        self.pattern.as_ref().map(|text| RegexBuilder::new(text).case_insensitive(true).build()).transpose()
    }

    fn check(&self, file: &SchemaFile) -> Result<(), (&'static str, String)> {
        if let Some(unknown) = self.types.iter().flatten().find(|name| !file.entities.contains_key(*name)) {
            let cause = format!("`{unknown}` is not an entity type; add [entities.{unknown}], or correct the name");
            return Err(("types", cause));
        }
        let wordings: [(_, _, &[_]); 2] =
            [("questions", &self.questions, &[]), ("templates", &self.templates, &["argument"])];
        for (key, texts, needed) in wordings {
            if texts.as_ref().is_some_and(Vec::is_empty) {
                return Err((key, format!("give at least one, or leave `{key}` out")));
            }
            let mut texts = texts.iter().flatten();
            texts.try_for_each(|text| check_slots(text, needed, &["trigger"])).map_err(|cause| (key, cause))?;
        }
        let mut cues = self.cues.iter().flatten();
        cues.try_for_each(|text| check_words(text, &["argument"])).map_err(|cause| ("cues", cause))?;
        self.regex().map_err(|error| ("pattern", error.to_string()))?;
        check_threshold(self.threshold).map_err(|cause| ("threshold", cause))
    }
}

impl ProcessEntry {
    fn check(&self, file: &SchemaFile) -> Result<(), (&'static str, String)> {
        if let Some(unknown) = self.steps.iter().find(|name| !file.events.contains_key(*name)) {
            let cause = format!("`{unknown}` is not an event type; add [events.{unknown}], or correct the name");
            return Err(("steps", cause));
        }
        self.description.iter().try_for_each(|text| check_length(text)).map_err(|cause| ("description", cause))?;
        check_threshold(self.threshold).map_err(|cause| ("threshold", cause))
    }
}

/// A fault is the byte of `text` at which it stands, and its cause.
pub(super) fn check(file: &SchemaFile, text: &str) -> Result<(), (usize, String)> {
    let at = |table, name, keys: &[&str], cause| (position(text, &[&[table, name], keys].concat()), cause);
    for (name, role) in &file.roles {
        role.check(file).map_err(|(key, cause)| at("roles", name, &[key], cause))?;
    }
    for (name, event) in &file.events {
        check_name(name).map_err(|cause| at("events", name, &[], cause))?;
        event.check(file).map_err(|(keys, cause)| at("events", name, &keys, cause))?;
    }
    for (name, process) in &file.processes {
        check_name(name).map_err(|cause| at("processes", name, &[], cause))?;
        process.check(file).map_err(|(key, cause)| at("processes", name, &[key], cause))?;
    }
    Ok(())
}

/// The byte of the last of some nested keys that the file has.
pub(super) fn position(text: &str, keys: &[&str]) -> usize {
    let Ok(root) = toml::de::DeTable::parse(text) else { return 0 };
    let (mut table, mut byte) = (Some(root.get_ref()), 0);
    for key in keys {
        let Some((name, value)) = table.into_iter().flatten().find(|(name, _)| name.get_ref() == key) else { break };
        (table, byte) = (DeValue::as_table(value.get_ref()), name.span().start);
    }
    byte
}

fn check_threshold(threshold: Option<f64>) -> Result<(), String> {
    let is_valid = threshold.is_none_or(|threshold| (0.0..=1.0).contains(&threshold));
    is_valid.then_some(()).ok_or_else(|| "give a threshold from 0 to 1".into())
}

fn check_length(text: &str) -> Result<(), String> {
    match text.len() {
        _ if text.trim().is_empty() => Err("a wording cannot be blank".into()),
        ..=LONGEST_WORDING => Ok(()),
        length => Err(format!("a wording may have {LONGEST_WORDING} bytes, and this has {length}")),
    }
}

fn check_slots(text: &str, needed: &[&str], allowed: &[&str]) -> Result<(), String> {
    check_length(text)?;
    if let Some(name) = needed.iter().find(|name| !text.contains(&format!("{{{name}}}"))) {
        return Err(format!("{text:?} must have {{{name}}}"));
    }
    let known = [needed, allowed].concat();
    match placeholders(text).find(|name| !known.contains(name)) {
        Some(_) if known.is_empty() => Err(format!("{text:?} must have no placeholder")),
        Some(name) => Err(format!("{text:?} cannot have {{{name}}}; it may have {{{}}}", known.join("} and {"))),
        None => Ok(()),
    }
}

/// An alias or a cue.
fn check_words(text: &str, allowed: &[&str]) -> Result<(), String> {
    check_slots(text, &[], allowed)?;
    let is_blank = text.replace("{argument}", "").chars().all(|c| c == '*' || c.is_whitespace());
    let is_valid = !is_blank && text.split_whitespace().filter(|word| *word == "*").count() <= MOST_GAPS;
    is_valid.then_some(()).ok_or_else(|| format!("{text:?} must have a word, and at most {MOST_GAPS} gaps"))
}

fn check_template(text: &str) -> Result<(), String> {
    check_length(text)?;
    let (names, mut seen) = (Vec::from_iter(placeholders(text)), BTreeSet::new());
    if names.is_empty() || names.iter().any(|name| !text.contains(&format!("{{{name}}}")) || !seen.insert(*name)) {
        return Err(format!("{text:?} must have each role once, in braces: \"{{buyer}} bought {{company}}\""));
    }
    names.into_iter().try_for_each(check_name)
}
