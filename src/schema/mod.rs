//! The labels that a user wants, and how each is put into words.

mod constraint;
mod event;
mod file;
mod label;
mod wording;

use std::collections::BTreeMap;
use std::path::Path;

pub use constraint::{Clash, Closure, Constraints, Fact, Origin};
pub use event::{EventEntry, Function, ProcessEntry, RoleEntry};
pub use file::{Entry, SchemaFile, check_name};
pub use label::{Label, Slots, fill};
pub use wording::{Form, Wording, plain_words};

use crate::error::{Error, Result};
use crate::text::Language;

macro_rules! built_in {
    ($($folder:literal: $($name:literal)*;)*) => { [$($(($name, include_str!(concat!("../../", $folder, "/", $name, ".toml")))),*),*] };
}

/// The name and the TOML of each built-in schema.
pub const BUILT_IN: [(&str, &str); 19] = built_in!(
    "prompts/schemas": "general" "general-de" "conll04" "fewrel" "semeval" "tacred" "ufet"
    "crossner-ai" "crossner-literature" "crossner-music" "crossner-politics" "crossner-science"
    "news" "phee" "wikievents" "mobility" "temporal";
    "templates": "wikidata" "commonsense";
);

/// Which table of a schema a label belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelKind {
    /// A type of mention.
    Entity,
    /// A relation between two mentions.
    Relation,
}

/// Labels are in order of name, so that the order in which a user lists them changes nothing.
#[derive(Clone, Debug)]
pub struct Schema {
    /// The entity types.
    pub entities: Vec<Label>,
    /// The relations.
    pub relations: Vec<Label>,
    /// Broad types that are never given out.
    pub background: Vec<Label>,
}

impl SchemaFile {
    /// A built-in schema, a TOML file, or a `.txt` file with one label of `kind` a line.
    pub fn open(name: &str, kind: LabelKind) -> Result<Self> {
        if let Some((name, text)) = BUILT_IN.iter().find(|(built_in, _)| *built_in == name) {
            return Self::parse(name, text);
        }
        let path = Path::new(name);
        if !path.exists() {
            let names = BUILT_IN.map(|(name, _)| name).join(", ");
            return Err(Error::Options(format!("the schema {name} is neither a file nor one of these: {names}")));
        }
        let text = std::io::read_to_string(crate::io::open_text(path)?).map_err(|error| Error::input(name, error))?;
        if text.trim().is_empty() {
            return Err(Error::input(name, "it is empty, and a schema needs labels"));
        }
        match path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("txt")) {
            true => Self::of_names(name, text.split(['\r', '\n']), kind),
            false => Self::parse(name, &text),
        }
    }

    /// From `--labels`, or else the schema `name`. Bare labels are event types if `are_events`, and else of `kind`.
    pub fn chosen(labels: Option<&str>, name: &str, kind: LabelKind, are_events: bool) -> Result<Self> {
        let mut file = match labels {
            Some(labels) => Self::of_names("--labels", labels.split(','), kind)?,
            None => Self::open(name, kind)?,
        };
        if are_events && (labels.is_some() || name.to_lowercase().ends_with(".txt")) {
            let names = std::mem::take(file.entries_mut(kind)).into_keys();
            file.events = names.map(|name| (name, EventEntry::default())).collect();
        }
        Ok(file)
    }

    /// Blank names are passed over, and one that repeats counts once.
    pub fn of_names<'a>(place: &str, names: impl Iterator<Item = &'a str>, kind: LabelKind) -> Result<Self> {
        let mut file = Self::default();
        for name in names.map(str::trim).filter(|name| !name.is_empty()) {
            file::check_name(name).map_err(|cause| Error::input(place, cause))?;
            file.entries_mut(kind).entry(name.to_owned()).or_default();
        }
        Ok(file)
    }

    /// The entity types or the relations, by name.
    pub fn entries_mut(&mut self, kind: LabelKind) -> &mut BTreeMap<String, Entry> {
        match kind {
            LabelKind::Entity => &mut self.entities,
            LabelKind::Relation => &mut self.relations,
        }
    }
}

impl Schema {
    /// Words every label in English.
    pub fn new(file: &SchemaFile) -> Self {
        Self::worded(Wording::english(), file)
    }

    /// Worded in the text's language, unless its labels are plainly English.
    pub fn for_text_in(language: Language, file: &SchemaFile) -> Self {
        let words = file.entities.iter().chain(&file.relations).flat_map(|(name, entry)| {
            [plain_words(name)].into_iter().chain(entry.description.clone()).chain(entry.templates.clone())
        });
        Self::worded(Wording::of(language.of_labels(&Vec::from_iter(words).join(" "))), file)
    }

    fn worded(wording: &'static Wording, file: &SchemaFile) -> Self {
        let entities =
            file.entities.iter().enumerate().map(|(index, (name, entry))| Label::entity(wording, index, name, entry));
        let mut entities = Vec::from_iter(entities);
        for parent in file.entities.values().filter_map(|entry| entry.parent.as_ref()) {
            if let Ok(index) = entities.binary_search_by(|label| label.name.cmp(parent)) {
                entities[index].is_parent = true;
            }
        }
        let relations = file.relations.iter().zip(entities.len()..);
        let relations =
            Vec::from_iter(relations.map(|((name, entry), index)| Label::worded_relation(wording, index, name, entry)));
        let background = wording.wording.background.iter().zip(entities.len() + relations.len()..);
        let background =
            background.map(|(name, index)| Label::entity(wording, index, name, &Entry::default())).collect();
        Self { entities, relations, background }
    }

    /// In order of [`Label::index`].
    pub fn labels(&self) -> impl Iterator<Item = &Label> {
        self.entities.iter().chain(&self.relations).chain(&self.background)
    }

    /// By its name, or else by one of its aliases.
    pub fn relation_called(&self, name: &str) -> Option<&Label> {
        let words = plain_words(name);
        let is_alias = |label: &&Label| label.aliases.iter().any(|alias| alias.eq_ignore_ascii_case(&words));
        self.relations.iter().find(|label| label.name == name).or_else(|| self.relations.iter().find(is_alias))
    }

    /// Whether a mention may fill a slot that takes the `wanted` types. One of an unknown type may fill any.
    pub fn admits(&self, wanted: &[String], kind: Option<&str>) -> bool {
        let mut kinds = kind.into_iter().flat_map(|kind| self.lineage(kind)).peekable();
        wanted.is_empty() || kinds.peek().is_none() || kinds.any(|label| wanted.contains(&label.name))
    }

    /// An entity type, then its parent, and so on.
    pub fn lineage(&self, name: &str) -> impl Iterator<Item = &Label> {
        let named = |name: &str| {
            Some(&self.entities[self.entities.binary_search_by(|label| label.name.as_str().cmp(name)).ok()?])
        };
        std::iter::successors(named(name), move |label| named(label.entry.parent.as_ref()?))
    }
}
