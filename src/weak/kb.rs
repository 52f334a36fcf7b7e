//! Distant supervision: what is known of some names votes wherever a text has them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use super::function::Level;
use super::rows::{Field, field, for_each_row, is_named};
use super::rules::{labels, unknown};
use super::scene::{Item, Reach, Scene};
use super::votes::Voter;
use super::words::Names;
use super::{NONE, WeakOptions};
use crate::error::{Error, Result};
use crate::io::parse::Parsed;
use crate::schema::{SchemaFile, plain_words};

const SUBJECT: [&str; 5] = ["subject", "head", "name", "title", "entity"];
const RELATION: [&str; 3] = ["relation", "predicate", "property"];
const OBJECT: [&str; 3] = ["object", "tail", "value"];
/// As a column or as a relation.
const TYPE: [&str; 3] = ["type", "is a", "is_a"];
const EVENT: [&str; 1] = ["event"];
/// One value alone, such as a road, does not tell which event a text is about.
const LEAST_VALUES: usize = 2;

/// Names are held by their keys.
#[derive(Default)]
pub struct Knowledge {
    pub names: Names,
    pub notes: Vec<String>,
    types: HashMap<String, BTreeSet<String>>,
    /// By subject, then object.
    facts: HashMap<String, HashMap<String, BTreeSet<String>>>,
    /// The subjects and objects of facts.
    related: HashSet<String>,
    /// The type of each known event.
    events: Vec<String>,
    /// The events in which a name has a role, with that role.
    parts: HashMap<String, Vec<(usize, String)>>,
}

/// The schema's labels of one level, by their names and aliases as plain words.
struct Labels {
    what: &'static str,
    names: BTreeSet<String>,
    by_words: HashMap<String, String>,
}

impl Labels {
    fn new(schema: &SchemaFile, level: Level) -> Self {
        let (what, names) = labels(schema, level);
        let entries = schema.relations.iter().filter(|_| level == Level::Relation);
        let mut aliases = BTreeMap::<_, BTreeSet<&str>>::new();
        for (name, alias) in entries.flat_map(|(name, entry)| entry.aliases.iter().map(move |alias| (name, alias))) {
            aliases.entry(alias.as_str()).or_default().insert(name);
        }
        let aliases = aliases
            .into_iter()
            .filter(|(_, own)| own.len() == 1)
            .filter_map(|(alias, own)| Some((alias, *own.first()?)));
        let all = aliases.chain(names.iter().map(|&name| (name, name)));
        let by_words = all.map(|(words, name)| (plain_words(words).to_lowercase(), name.to_owned())).collect();
        Self { what, by_words, names: names.into_iter().map(str::to_owned).collect() }
    }

    fn get(&self, name: &str) -> Option<&String> {
        self.names.get(name).or_else(|| self.by_words.get(&plain_words(name).to_lowercase()))
    }

    fn require(&self, name: &str) -> Parsed<String> {
        self.get(name).cloned().ok_or_else(|| unknown(name, self.what, &self.names))
    }
}

impl Knowledge {
    /// `labels_mentions` says that the types of mentions are the labels, so that the schema must have them.
    pub fn read(options: &WeakOptions, schema: &SchemaFile, labels_mentions: bool) -> Result<Self> {
        let mut knowledge = Self::default();
        for path in &options.kb {
            knowledge.add_file(path, options.kb_encoding.as_deref(), schema, labels_mentions).map_err(|error| {
                match error {
                    Error::Input { place, cause } => Error::input(place, cause.replace("--encoding", "--kb-encoding")),
                    other => other,
                }
            })?;
        }
        Ok(knowledge)
    }

    fn add_file(
        &mut self,
        path: &Path,
        encoding: Option<&str>,
        schema: &SchemaFile,
        labels_mentions: bool,
    ) -> Result<()> {
        let [types, relations, events, roles] =
            [Level::Mention, Level::Relation, Level::Trigger, Level::Role].map(|level| Labels::new(schema, level));
        let kind =
            |name: &str| if types.names.is_empty() && !labels_mentions { Ok(name.into()) } else { types.require(name) };
        let (mut unused, mut used) = (BTreeSet::new(), 0);
        for_each_row(path, encoding, |_, row| {
            let own = |names: &[&str]| field(row, names);
            let event = own(&EVENT).filter(|event| !event.1.is_empty() && !events.names.is_empty());
            let subject = own(&SUBJECT).filter(|_| event.is_none());
            let key = event.or(subject).ok_or("a row needs a `subject`, a `name` or an `event`")?;
            let values = match (own(&RELATION), own(&OBJECT)) {
                (Some((_, relation)), Some((_, object))) if event.is_none() => {
                    if [key.1, relation, object].contains(&"") {
                        return Err("a fact needs a subject, a relation and an object".into());
                    }
                    let objects = row.iter().filter(|field| is_named(field, &OBJECT)).map(|field| (relation, field.1));
                    if !is_named(&(relation, object), &TYPE) {
                        relations.require(relation)?;
                    }
                    Vec::from_iter(objects)
                }
                _ => row.iter().copied().filter(|field| field.0 != key.0 && !field.1.is_empty()).collect(),
            };
            if key.1.is_empty() {
                return Err(format!("the row has no `{}`", key.0));
            }
            let event = event.map(|event| events.require(event.1)).transpose()?;
            self.events.extend(event.clone());
            for value @ (column, text) in values {
                let role = event.as_ref().and_then(|event| {
                    roles.get(column).filter(|role| schema.events[event].role_names().contains(role.as_str()))
                });
                match (role, relations.get(column).filter(|_| event.is_none())) {
                    (Some(role), _) => {
                        self.parts
                            .entry(self.names.add(text, false))
                            .or_default()
                            .push((self.events.len() - 1, role.clone()));
                    }
                    (_, Some(relation)) => self.add_fact(schema, (relation, text), key.1),
                    _ if event.is_none() && is_named(&value, &TYPE) => {
                        self.types.entry(self.names.add(key.1, false)).or_default().insert(kind(text)?);
                    }
                    _ => {
                        unused.extend((!is_named(&value, &["id", ""])).then(|| column.to_owned()));
                        continue;
                    }
                }
                used += 1;
            }
            Ok(())
        })?;
        let unused = Vec::from_iter(unused).join(", ");
        if used == 0 {
            let cause =
                "has no facts; give the columns subject, relation and object, or name and the schema's relations";
            return Err(Error::input(
                path.display(),
                if unused.is_empty() { cause.into() } else { format!("{cause}, not {unused}") },
            ));
        }
        let note = format!("{}: fields that are not used, as the schema has no such label: {unused}", path.display());
        self.notes.extend((!unused.is_empty()).then_some(note));
        Ok(())
    }

    fn add_fact(&mut self, schema: &SchemaFile, (relation, object): Field, subject: &str) {
        let [subject, object] = [subject, object].map(|name| self.names.add(name, false));
        let entry = &schema.relations[relation];
        let inverses = schema.relations.iter().filter(|(name, other)| {
            other.inverse.as_deref() == Some(relation)
                || entry.inverse.as_ref() == Some(name)
                || entry.symmetric && *name == relation
        });
        let reversed = inverses.map(|(name, _)| (&object, name.as_str(), &subject));
        for (subject, relation, object) in reversed.chain([(&subject, relation, &object)]) {
            self.facts
                .entry(subject.clone())
                .or_default()
                .entry(object.clone())
                .or_default()
                .insert(relation.to_owned());
        }
        self.related.extend([subject, object]);
    }

    /// The last of the levels at which it votes.
    pub fn level(&self) -> Option<Level> {
        [Level::Role, Level::Relation, Level::Mention].into_iter().find(|&level| self.votes_at(level))
    }

    pub fn votes_at(&self, level: Level) -> bool {
        match level {
            Level::Mention => !self.types.is_empty(),
            Level::Relation => !self.facts.is_empty(),
            Level::Trigger | Level::Role => !self.events.is_empty(),
        }
    }

    pub fn voters(&self, level: Level, scenes: &[Scene], items: &[Item], reach: Reach) -> Vec<Voter> {
        match level {
            _ if !self.votes_at(level) => Vec::new(),
            Level::Mention => {
                let types = items.iter().map(|item| self.types.get(&scenes[item.scene].key(item.slots[0])));
                let votes = types
                    .enumerate()
                    .flat_map(|(item, own)| own.into_iter().flatten().map(move |kind| (item, &**kind)));
                vec![Voter::new("kb types", votes)]
            }
            Level::Relation => self.fact_voters(scenes, items),
            Level::Trigger | Level::Role => vec![self.event_voter(scenes, items, reach)],
        }
    }

    /// One for each relation, since a pair's being in one sentence says more for some than for others.
    fn fact_voters(&self, scenes: &[Scene], items: &[Item]) -> Vec<Voter> {
        let relations = BTreeSet::from_iter(self.facts.values().flat_map(HashMap::values).flatten());
        let mut voters =
            BTreeMap::from_iter(relations.into_iter().map(|name| (name, Voter::new(format!("kb {name}"), []))));
        let mut unrelated = Voter::new("kb unrelated", []);
        for (index, item) in items.iter().enumerate() {
            let [subject, object] = item.slots.map(|slot| scenes[item.scene].key(slot));
            let known = self.facts.get(&subject).and_then(|objects| objects.get(&object));
            for relation in known.into_iter().flatten() {
                voters.entry(relation).and_modify(|voter| voter.vote(index, relation));
            }
            if known.is_none() && self.related.contains(&subject) && self.related.contains(&object) {
                unrelated.vote(index, NONE);
            }
        }
        voters.into_values().chain([unrelated]).collect()
    }

    /// A trigger stands for the known events of which the most values are near it.
    fn event_voter(&self, scenes: &[Scene], items: &[Item], reach: Reach) -> Voter {
        let (mut voter, mut index) = (Voter::new("kb events", []), 0);
        for siblings in items.chunk_by(Item::is_sibling) {
            let (scene, Item { slots: [trigger, _], event: kind, .. }) = (&scenes[siblings[0].scene], siblings[0]);
            let keys = BTreeSet::from_iter(scene.near(trigger, reach).map(|mention| scene.key(mention)));
            let mut values = HashMap::<usize, BTreeSet<&str>>::new();
            for key in &keys {
                let events = self.parts.get(key).into_iter().flatten().map(|part| part.0);
                let events = events.filter(|&event| kind.is_none_or(|kind| kind == self.events[event]));
                events.for_each(|event| _ = values.entry(event).or_default().insert(key));
            }
            let most = values.values().map(BTreeSet::len).fold(LEAST_VALUES, usize::max);
            values.retain(|_, own| own.len() == most);
            for item in siblings {
                match kind {
                    None => values.keys().for_each(|&event| voter.vote(index, &self.events[event])),
                    Some(_) => {
                        let parts = self.parts.get(&scene.key(item.slots[1])).into_iter().flatten();
                        parts.filter(|part| values.contains_key(&part.0)).for_each(|part| voter.vote(index, &part.1));
                    }
                }
                index += 1;
            }
        }
        voter
    }
}
