//! The file of rules, and the checks that it must pass. `docs/weak-supervision.md` describes each key.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use regex::Regex;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;
use unicode_normalization::UnicodeNormalization;

use super::NONE;
use super::function::{Context, Function, Level, Only, Wording};
use super::pattern::{Pattern, Types, Vocabulary, lineage};
use super::scene::Reach;
use super::words::{Names, key_of};
use crate::error::{Error, Result};
use crate::io::parse::Parsed;
use crate::io::{open_text, read_list};
use crate::schema::SchemaFile;

const VERSION: u32 = 1;
const USUAL_REACH: Reach = Reach { words: 60, sentences: 0 };
/// How many names a message lists.
const NAMES_SHOWN: usize = 60;

/// Which of the parser's mentions are candidates, in a record that gives none.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Find {
    Nothing,
    Names,
    Phrases,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    v: Option<Spanned<u32>>,
    find: Option<Find>,
    within: Option<usize>,
    sentences: Option<usize>,
    defaults: BTreeMap<Level, Spanned<String>>,
    terms: BTreeMap<String, Spanned<String>>,
    mention: Vec<Spanned<Entry>>,
    relation: Vec<Spanned<Entry>>,
    trigger: Vec<Spanned<Entry>>,
    role: Vec<Spanned<Entry>>,
}

type Key<T = Texts> = Option<Spanned<T>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: Key<String>,
    label: Spanned<String>,
    keywords: Key,
    regex: Key,
    names: Key,
    gazetteer: Key,
    ignore_case: Key<bool>,
    pattern: Key,
    path: Key,
    when: Key,
    unless: Key,
    unless_path: Key,
    types: Key,
    subject: Key,
    object: Key,
    events: Key,
    within: Key<usize>,
    sentences: Key<usize>,
    only: Key<Only>,
    seeds: Key<Vec<Spanned<Vec<String>>>>,
}

/// One string or a list of them. A lone string has the place of its key.
struct Texts(Vec<Spanned<String>>);

impl<'de> Deserialize<'de> for Texts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Texts {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string, or a list of at least one")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(Self(vec![Spanned::new(0..0, text.to_owned())]))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(text) = list.next_element()? {
            self.0.push(text);
        }
        if self.0.is_empty() { Err(serde::de::Error::invalid_length(0, &self)) } else { Ok(self) }
    }
}

/// A file that has been read, but not yet set against a schema.
#[derive(Default)]
pub struct RulesFile {
    path: PathBuf,
    text: String,
    file: File,
}

pub struct Rules {
    pub functions: Vec<Function>,
    pub defaults: BTreeMap<Level, String>,
    pub find: Option<Find>,
    /// Of the pairs that are candidates.
    pub reach: Reach,
    /// The gazetteers.
    pub files: Vec<PathBuf>,
}

/// The message for a name that is not among those `known`.
pub fn unknown(name: &str, what: &str, known: impl IntoIterator<Item = impl Display>) -> String {
    let mut known = Vec::from_iter(known.into_iter().take(NAMES_SHOWN + 1).map(|name| name.to_string()));
    known.iter_mut().skip(NAMES_SHOWN).for_each(|more| *more = "...".into());
    let remedy = if known.is_empty() { "there are none".into() } else { format!("give one of {}", known.join(", ")) };
    format!("`{name:.80}` is not {what}; {remedy}")
}

impl RulesFile {
    pub fn open(path: &Path) -> Result<Self> {
        let text = std::io::read_to_string(open_text(path)?).map_err(|error| Error::input(path.display(), error))?;
        let mut rules = Self { path: path.to_owned(), text, file: File::default() };
        rules.file = toml::from_str(&rules.text)
            .map_err(|error| rules.fault(error.span().map_or(0, |span| span.start), error.message()))?;
        match rules.file.v.as_ref().filter(|v| *v.get_ref() > VERSION) {
            Some(v) => {
                Err(rules.fault(v.span().start, format!("this is version {v} of the format; a later t2t reads it")))
            }
            None => Ok(rules),
        }
    }

    fn line(&self, byte: usize) -> usize {
        self.text[..byte].matches('\n').count() + 1
    }

    fn fault(&self, byte: usize, cause: impl Display) -> Error {
        Error::input(format_args!("{}:{}", self.path.display(), self.line(byte)), cause)
    }

    fn entries(&self) -> impl Iterator<Item = (Level, &Spanned<Entry>)> {
        let File { mention, relation, trigger, role, .. } = &self.file;
        let all =
            [(Level::Mention, mention), (Level::Relation, relation), (Level::Trigger, trigger), (Level::Role, role)];
        all.into_iter().flat_map(|(level, entries)| entries.iter().map(move |entry| (level, entry)))
    }

    /// The last of the levels for which it has a function.
    pub fn level(&self) -> Option<Level> {
        self.entries().map(|(level, _)| level).max()
    }

    /// `labels_mentions` says that the types of mentions are the labels, so that the schema must have them.
    pub fn compile(&self, schema: &SchemaFile, labels_mentions: bool) -> Result<Rules> {
        let File { find, within, sentences, defaults, terms, .. } = &self.file;
        let reach =
            Reach { words: within.unwrap_or(USUAL_REACH.words), sentences: sentences.unwrap_or(USUAL_REACH.sentences) };
        let mut rules =
            Rules { functions: Vec::new(), defaults: BTreeMap::new(), find: *find, reach, files: Vec::new() };
        let label = |level, label: &Spanned<String>| {
            let is_free = level == Level::Mention && schema.entities.is_empty() && !labels_mentions;
            let (what, known) = labels(schema, level);
            match label.get_ref().as_str() {
                name if is_free || name == NONE || known.contains(name) => Ok(name.to_owned()),
                name => Err(self.fault(label.span().start, unknown(name, what, known.into_iter().chain([NONE])))),
            }
        };
        for (&level, default) in defaults {
            rules.defaults.insert(level, label(level, default)?);
        }
        let texts = BTreeMap::from_iter(terms.iter().map(|(name, term)| (name.clone(), term.get_ref().clone())));
        for (name, term) in terms {
            Pattern::term(name, schema, &texts).map_err(|cause| self.fault(term.span().start, cause))?;
        }
        let mut names = BTreeSet::new();
        for (level, entry) in self.entries() {
            let (start, entry) = (entry.span().start, entry.get_ref());
            let label = label(level, &entry.label)?;
            let name = entry
                .name
                .as_ref()
                .map_or_else(|| format!("{label}:{}", self.line(start)), |name| name.get_ref().clone());
            if let Some(given) = entry.name.as_ref().filter(|_| !names.insert((level, name.clone()))) {
                return Err(self.fault(given.span().start, format!("another [[{}]] is named `{name}`", level.name())));
            }
            self.check_keys(level, entry)?;
            let vocabulary = Vocabulary { schema, slots: level.slots(), terms: &texts };
            let function = self.function((name, level, label), entry, &vocabulary, &mut rules)?;
            let is_bare = function.wording.is_empty() && function.context.is_empty() && function.when.is_empty();
            let is_limited =
                entry.unless.is_some() || entry.within.is_some() || entry.sentences.is_some() || entry.only.is_some();
            if is_bare
                && !is_limited
                && entry.unless_path.is_none()
                && entry.seeds.is_none()
                && function.types.iter().all(Types::is_any)
            {
                return Err(
                    self.fault(start, "this function has no condition; give it one, such as `keywords` or `pattern`")
                );
            }
            rules.functions.push(function);
        }
        Ok(rules)
    }

    fn check_keys(&self, level: Level, entry: &Entry) -> Result<()> {
        use Level::*;
        macro_rules! keys {
            ($($($key:ident)+: $levels:expr;)*) => { [$($((stringify!($key), entry.$key.as_ref().map(Spanned::span), &$levels[..])),+),*] };
        }
        let keys = keys! {
            names gazetteer ignore_case: [Mention, Trigger, Role];
            types: [Trigger, Role];
            subject object seeds: [Relation];
            events: [Role];
            within sentences only: [Relation, Role];
        };
        match keys.into_iter().find(|(_, span, levels)| span.is_some() && !levels.contains(&level)) {
            Some((key, Some(span), levels)) => {
                let owners = Vec::from_iter(levels.iter().map(|level| format!("[[{}]]", level.name()))).join(", ");
                Err(self.fault(span.start, format!("a [[{}]] has no `{key}`; that is for {owners}", level.name())))
            }
            _ => Ok(()),
        }
    }

    /// Makes something of each string of a key. A failure is an error at that string's line.
    fn each<T>(&self, key: &Key, mut make: impl FnMut(&str) -> Parsed<T>) -> Result<Vec<T>> {
        let texts = key
            .iter()
            .flat_map(|key| key.get_ref().0.iter().map(|text| (text.span().start.max(key.span().start), text)));
        texts.map(|(byte, text)| make(text.get_ref()).map_err(|cause| self.fault(byte, cause))).collect()
    }

    fn function(
        &self,
        (name, level, label): (String, Level, String),
        entry: &Entry,
        vocabulary: &Vocabulary,
        rules: &mut Rules,
    ) -> Result<Function> {
        let schema = vocabulary.schema;
        let bad = |what: &str, text: &str, cause: String| format!("the {what} {text:.80?} is bad: {cause}");
        let patterns =
            |key| self.each(key, |text| Pattern::new(text, vocabulary).map_err(|cause| bad("pattern", text, cause)));
        let paths = |key| {
            self.each(key, |text| super::path::Path::new(text, vocabulary).map_err(|cause| bad("path", text, cause)))
        };
        let mut types = [Types::default(), Types::default()];
        for (key, slot) in [(&entry.subject, 0), (&entry.object, 1), (&entry.types, 1)] {
            self.each(key, |name| types[slot].add(name, schema))?;
        }
        let relation = schema.relations.get(&label).filter(|_| level == Level::Relation);
        let excluded = [relation.map(|own| &own.subject), relation.map(|own| &own.object)].map(|wanted| {
            let wanted = wanted.filter(|wanted| !wanted.is_empty());
            let fits = |kind: &str| {
                wanted.is_none_or(|wanted| lineage(schema, kind).any(|own| wanted.iter().any(|name| name == own)))
            };
            schema.entities.keys().filter(|kind| !fits(kind)).cloned().collect()
        });
        let has_context = entry.pattern.is_some() || entry.path.is_some() || entry.seeds.is_some();
        let is_ambiguous = relation.is_some_and(|own| !own.symmetric) && !has_context;
        let has_role = |event: &&String| label == NONE || schema.events[*event].role_names().contains(label.as_str());
        let possible = BTreeSet::from_iter(schema.events.keys().filter(has_role).cloned());
        let events = self.each(&entry.events, |event| {
            let what =
                if label == NONE { "an event type".to_owned() } else { format!("an event type with the role {label}") };
            possible.get(event).cloned().ok_or_else(|| unknown(event, &what, &possible))
        })?;
        let limit = |key: &Key<usize>, name: &str, most: usize| match key {
            Some(own) if *own.get_ref() > most => Err(self.fault(
                own.span().start,
                format!("candidates reach only {most}; raise `{name}` at the top of the file"),
            )),
            own => Ok(own.as_ref().map_or(usize::MAX, |own| *own.get_ref())),
        };
        let reach = Reach {
            words: limit(&entry.within, "within", rules.reach.words)?,
            sentences: limit(&entry.sentences, "sentences", rules.reach.sentences)?,
        };
        let seeds = entry.seeds.iter().flat_map(Spanned::get_ref).map(|seed| match &seed.get_ref()[..] {
            [subject, object] if seed.get_ref().iter().all(|name| !key_of(name).is_empty()) => {
                Ok([key_of(subject), key_of(object)])
            }
            _ => Err(self.fault(seed.span().start, "a seed is a subject and an object, as in [\"Ada\", \"Acme\"]")),
        });
        if let Some(seeds) = entry.seeds.as_ref().filter(|seeds| seeds.get_ref().is_empty()) {
            return Err(self.fault(seeds.span().start, "give at least one seed"));
        }
        Ok(Function {
            events: if events.is_empty() { possible } else { events.into_iter().collect() },
            wording: Wording {
                keywords: self.each(&entry.keywords, |text| {
                    Pattern::keyword(text).map_err(|cause| bad("keyword", text, cause))
                })?,
                regexes: self
                    .each(&entry.regex, |text| regexes(text).map_err(|cause| bad("regular expression", text, cause)))?,
                names: self.names(entry, &mut rules.files)?,
            },
            context: Context { patterns: patterns(&entry.pattern)?, paths: paths(&entry.path)? },
            when: patterns(&entry.when)?,
            unless: Context { patterns: patterns(&entry.unless)?, paths: paths(&entry.unless_path)? },
            only: entry.only.as_ref().map(|only| *only.get_ref()),
            seeds: seeds.collect::<Result<_>>()?,
            name,
            level,
            label,
            types,
            excluded,
            is_ambiguous,
            reach,
        })
    }

    fn names(&self, entry: &Entry, files: &mut Vec<PathBuf>) -> Result<Option<Names>> {
        let (mut names, ignores_case) = (Names::default(), entry.ignore_case.as_ref().is_some_and(|it| *it.get_ref()));
        self.each(&entry.names, |name| Ok(names.add(name, ignores_case)))?;
        self.each(&entry.gazetteer, |file| {
            let path = self.path.with_file_name("").join(file);
            let list = read_list(&path, None).map_err(|error| {
                let cause = error.to_string();
                cause
                    .split_once(';')
                    .filter(|(_, remedy)| remedy.contains("--encoding"))
                    .map_or(cause.clone(), |(fault, _)| format!("{fault}; save it as UTF-8"))
            })?;
            if list.is_empty() {
                return Err(format!("{} lists no name", path.display()));
            }
            list.iter().for_each(|name| _ = names.add(name, ignores_case));
            files.push(path);
            Ok(())
        })?;
        Ok((entry.names.is_some() || entry.gazetteer.is_some()).then_some(names))
    }
}

/// What a level's labels are called, and the schema's.
pub fn labels(schema: &SchemaFile, level: Level) -> (&'static str, BTreeSet<&str>) {
    match level {
        Level::Mention => ("an entity type of the schema", schema.entities.keys().map(String::as_str).collect()),
        Level::Relation => ("a relation of the schema", schema.relations.keys().map(String::as_str).collect()),
        Level::Trigger => ("an event type of the schema", schema.events.keys().map(String::as_str).collect()),
        Level::Role => ("a role of the schema", schema.events.values().flat_map(|event| event.role_names()).collect()),
    }
}

/// The first finds whole words in a text, and the second must match all of one.
fn regexes(text: &str) -> Parsed<[Regex; 2]> {
    let text = &text.nfc().collect::<String>();
    let compile = |text: &str| Regex::new(text).map_err(|error| error.to_string());
    if compile(text)?.is_match("") {
        return Err("it matches the empty text".into());
    }
    // A mark needs no boundary beside it. The line end closes any comment of `(?x)`.
    let (edge, own) = (r"(?:\b{start-half}|\b{end-half})", format!("(?:{text}(?x)\n)"));
    Ok([compile(&format!("{edge}{own}{edge}"))?, compile(&format!("^{own}$"))?])
}
