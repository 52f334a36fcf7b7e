//! A schema's event types, roles and processes, with every wording filled in.

use std::collections::BTreeMap;

use regex::Regex;

use super::pattern::{ARGUMENT, Pattern};
use super::recipe::{Wording, has};
use crate::error::Result;
use crate::mode::Vectors;
use crate::model::kernels::rows::dot;
use crate::schema::{EventEntry, Function, RoleEntry, SchemaFile, fill, plain_words};

pub struct Ontology {
    pub events: Vec<EventType>,
    pub entities: BTreeMap<String, Gloss>,
    pub processes: Vec<Process>,
}

/// The vectors of the texts that describe a label.
pub struct Gloss(Vec<Vec<f32>>);

pub struct EventType {
    pub name: String,
    pub aliases: Vec<Pattern>,
    /// Its name, description and aliases.
    pub gloss: Gloss,
    pub hypotheses: Vec<String>,
    pub whole_sentence: bool,
    pub threshold: Option<f64>,
    pub roles: Vec<Role>,
}

pub struct Role {
    pub name: String,
    /// With their descendants. Without any, all are allowed.
    pub types: Vec<String>,
    pub questions: Vec<String>,
    pub templates: Vec<String>,
    pub grammar: Vec<Function>,
    pub cues: Vec<Pattern>,
    pub pattern: Option<Regex>,
    pub part_of: Option<String>,
    pub several: bool,
    pub required: bool,
    pub threshold: Option<f64>,
}

pub struct Process {
    pub name: String,
    pub gloss: Gloss,
    pub hypothesis: String,
    pub steps: Vec<String>,
    pub threshold: Option<f64>,
}

impl Gloss {
    fn new<'a>(vectors: &Vectors, words: &'a str, others: impl IntoIterator<Item = &'a String>) -> Result<Self> {
        let texts = std::iter::once(words).chain(others.into_iter().map(String::as_str));
        let texts = Vec::from_iter(texts.map(|text| text.replace('*', "")));
        Ok(Self(vectors.of(texts.iter().map(String::as_str))?.into_values().collect()))
    }

    /// The cosine to the nearest of its texts.
    pub fn nearness(&self, vector: &[f32]) -> f32 {
        self.0.iter().map(|own| dot(own, vector)).fold(-1.0, f32::max)
    }
}

impl Ontology {
    pub fn new(file: &SchemaFile, wording: &Wording, vectors: &Vectors) -> Result<Self> {
        let events = file.events.iter().map(|(name, entry)| EventType::new(name, entry, file, wording, vectors));
        let entities = file.entities.iter().map(|(name, entry)| {
            let words = plain_words(name);
            let gloss = Gloss::new(vectors, &words, entry.aliases.iter().chain(&entry.description))?;
            Ok((name.clone(), gloss))
        });
        let processes = file.processes.iter().map(|(name, entry)| {
            let words = plain_words(name);
            let gloss = entry.description.as_ref().map_or(words.clone(), |text| format!("{words}: {text}"));
            Ok(Process {
                name: name.clone(),
                gloss: Gloss::new(vectors, &gloss, [])?,
                hypothesis: fill(&wording.process, &[("label", &words), ("gloss", &gloss)]),
                steps: entry.steps.clone(),
                threshold: entry.threshold,
            })
        });
        Ok(Self {
            events: events.collect::<Result<_>>()?,
            entities: entities.collect::<Result<_>>()?,
            processes: processes.collect::<Result<_>>()?,
        })
    }

    pub fn event(&self, name: &str) -> Option<&EventType> {
        Some(&self.events[self.events.binary_search_by(|kind| kind.name.as_str().cmp(name)).ok()?])
    }
}

impl EventType {
    fn new(name: &str, entry: &EventEntry, file: &SchemaFile, wording: &Wording, vectors: &Vectors) -> Result<Self> {
        let words = plain_words(&name.replace('.', " "));
        let gloss = entry.description.as_ref().unwrap_or(&words);
        let mut names = entry.role_names();
        if names.is_empty() {
            names.extend(wording.bare_roles.iter().map(String::as_str));
        }
        let mut implied = entry.template.as_ref().map(|text| implied_roles(text, wording)).unwrap_or_default();
        let role = |name: &str| {
            let usual = wording.roles.get(&plain_words(name)).cloned();
            // A template says little of a role that it gives only a preposition.
            let defaults = match implied.remove(name) {
                Some(own) if own.cues.is_none() => [Some(own), None],
                own => [usual, own],
            };
            let layers = [entry.roles.get(name).cloned(), file.roles.get(name).cloned()].into_iter().chain(defaults);
            Role::new(name, layers.flatten().fold(RoleEntry::default(), RoleEntry::or), &words, file, wording)
        };
        Ok(Self {
            name: name.to_owned(),
            aliases: match &entry.aliases[..] {
                [] => vec![Pattern::new(&words)],
                aliases => aliases.iter().map(|text| Pattern::new(text)).collect(),
            },
            gloss: Gloss::new(vectors, &words, entry.aliases.iter().chain(&entry.description))?,
            hypotheses: match &entry.hypotheses[..] {
                [] => vec![fill(&wording.event, &[("gloss", gloss.trim_end_matches('.'))])],
                given => given.to_vec(),
            },
            whole_sentence: entry.whole_sentence,
            threshold: entry.threshold,
            roles: names.into_iter().map(role).collect(),
        })
    }
}

impl Role {
    /// Whether only a model can tell where it stands.
    pub fn is_free(&self) -> bool {
        self.grammar.is_empty() && self.cues.is_empty()
    }

    fn new(name: &str, entry: RoleEntry, event: &str, file: &SchemaFile, wording: &Wording) -> Self {
        let worded = |pattern: &str| vec![fill(pattern, &[("role", &plain_words(name)), ("label", event)])];
        let pattern = entry.regex().expect("the schema was checked");
        let listed = entry.types.unwrap_or_default();
        let is_allowed = |name: &&String| {
            let lineage = std::iter::successors(Some(*name), |name| file.entities.get(*name)?.parent.as_ref());
            lineage.take(file.entities.len()).any(|name| listed.contains(name))
        };
        Self {
            name: name.to_owned(),
            types: file.entities.keys().filter(is_allowed).cloned().collect(),
            questions: entry.questions.unwrap_or_else(|| worded(&wording.question)),
            templates: entry.templates.unwrap_or_else(|| worded(&wording.statement)),
            grammar: entry.grammar.unwrap_or_default(),
            cues: entry.cues.iter().flatten().map(|text| Pattern::cue(text)).collect(),
            pattern,
            part_of: entry.part_of,
            several: entry.several.unwrap_or(false),
            required: entry.required.unwrap_or(false),
            threshold: entry.threshold,
        }
    }
}

/// What a template such as "{buyer} bought {company} for {price}" says of each role: its statement, its question, and
/// its place in a sentence. A role after a preposition is left out of the others' statements.
fn implied_roles<'a>(template: &'a str, wording: &Wording) -> BTreeMap<&'a str, RoleEntry> {
    let (mut slots, mut rest) = (Vec::new(), template.trim_end_matches(['.', ' ']));
    while let Some((before, (name, after))) =
        rest.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    {
        let last = before.split_whitespace().next_back().filter(|word| has(&wording.prepositions, word));
        slots.push((before.trim_end().strip_suffix(last.unwrap_or("")).unwrap_or(before), last, name));
        rest = after;
    }
    let worded = |own: &str, filler: &str| {
        let words = slots.iter().flat_map(|&(before, preposition, name)| match preposition {
            _ if name == own => [before, preposition.unwrap_or(""), filler],
            Some(_) => [before, "", ""],
            None => [before, "", wording.someone.as_str()],
        });
        let text = Vec::from_iter(words.chain([rest]).flat_map(str::split_whitespace)).join(" ");
        let (first, others) = text.split_at(text.chars().next().map_or(0, char::len_utf8));
        first.to_uppercase() + others
    };
    let verb = slots.get(1).map_or(rest, |slot| slot.0).split_whitespace().next();
    let is_passive = verb.is_some_and(|word| has(&wording.passive, word));
    let role = |(index, &(_, preposition, name)): (usize, &(&str, Option<&str>, &'a str))| {
        let grammar = match preposition {
            Some(word) if word == wording.agent => vec![Function::Subject],
            Some(_) => Vec::new(),
            None if index > 0 || is_passive => vec![Function::Object],
            None => vec![Function::Subject, Function::Intransitive],
        };
        let entry = RoleEntry {
            questions: Some(vec![worded(name, &wording.who) + "?"]),
            templates: Some(vec![worded(name, ARGUMENT) + "."]),
            grammar: Some(grammar),
            cues: preposition.map(|word| vec![word.to_owned()]),
            ..RoleEntry::default()
        };
        (name, entry)
    };
    slots.iter().enumerate().map(role).collect()
}
