//! The word lists of `prompts/en/graph.toml`, which explains each.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::LazyLock;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use crate::syntax::{Lexicon, Traits};
use crate::text::normal_form;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum List {
    Pronoun,
    Article,
    Indefinite,
    Function,
    Particle,
    Conjunction,
    Inseparable,
    Generation,
    Generic,
    Relational,
    Anaphoric,
    Homograph,
    Singular,
    Personal,
    Given,
    Frequent,
    Surname,
    Negator,
    Idle,
    Adverb,
    Verb,
    Linking,
    Counted,
    Modal,
    Stative,
    Intransitive,
    Past,
    Unchanged,
    Dating,
}

#[derive(Deserialize)]
pub struct File {
    pub lists: BTreeMap<List, String>,
    pub contractions: HashMap<String, String>,
    pub grammar: Grammar,
    pub relations: Relations,
    legal: BTreeMap<String, String>,
    senses: BTreeMap<String, String>,
    fields: BTreeMap<String, String>,
    names: Names,
    cities: BTreeMap<String, String>,
}

#[derive(Deserialize)]
pub struct Grammar {
    pub be: String,
    pub have: String,
    pub r#do: String,
    pub will: String,
    pub by: String,
    pub present: HashMap<String, String>,
    pub singular: HashMap<String, String>,
    pub negative_ending: String,
    pub present_ending: String,
    pub progressive_ending: String,
    pub adverb_ending: String,
    pub age_ending: String,
    pub possessive_ending: String,
    pub ceasing: [String; 2],
    pub not_plural: Vec<String>,
    pub to_present: Vec<[String; 2]>,
    pub to_past: Vec<[String; 2]>,
}

#[derive(Deserialize)]
pub struct Relations {
    pub conjugated: Vec<String>,
    pub fixed: Vec<String>,
    pub named: Vec<String>,
    pub symmetric: Vec<String>,
    pub naming: Vec<String>,
    pub copulas: Vec<String>,
    pub opposite: Vec<[String; 2]>,
    pub one_way: Vec<String>,
    pub dated: Vec<Vec<String>>,
    pub one_subject: Vec<String>,
}

#[derive(Deserialize)]
struct Names {
    same: Vec<String>,
    regions: String,
}

pub static FILE: LazyLock<File> =
    LazyLock::new(|| toml::from_str(include_str!("../../prompts/en/graph.toml")).expect("the graph's lists are valid"));

/// Keys of `senses` that the rules speak of.
pub const PERSON: &str = "person";
pub const ORGANISATION: &str = "organisation";
pub const PLACE: &str = "place";

/// What the lists say about one word.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    lists: u32,
    pub legal: Option<&'static str>,
    pub sense: Option<&'static str>,
    pub field: Option<&'static str>,
}

impl Entry {
    pub fn is(self, list: List) -> bool {
        self.lists >> list as u32 & 1 == 1
    }

    pub fn is_function(self) -> bool {
        self.is(List::Function) || self.is(List::Pronoun) || self.is(List::Article)
    }

    pub fn is_surname(self) -> bool {
        self.is(List::Surname) || self.is(List::Frequent)
    }
}

static ENTRIES: LazyLock<HashMap<&str, Entry>> = LazyLock::new(|| {
    let mut entries = HashMap::<&str, Entry>::new();
    let mut each = |words: &'static str, set: &dyn Fn(&mut Entry)| {
        words.split_whitespace().for_each(|word| set(entries.entry(word).or_default()));
    };
    FILE.lists.iter().for_each(|(&list, words)| each(words, &|entry| entry.lists |= 1 << list as u32));
    FILE.legal.iter().for_each(|(form, words)| each(words, &|entry| entry.legal = Some(form)));
    FILE.senses.iter().for_each(|(sense, words)| each(words, &|entry| entry.sense = Some(sense)));
    for (field, words) in &FILE.fields {
        each(words, &|entry| (entry.sense, entry.field) = (Some(PERSON), Some(field.as_str())));
    }
    entries
});

pub fn look_up(word: &str) -> Entry {
    ENTRIES.get(word).copied().unwrap_or_default()
}

pub fn traits(word: &str) -> Traits {
    Lexicon::english().traits(word)
}

/// Well-known names, by their folded form.
pub struct Gazetteer {
    /// The first name of the line.
    pub same: HashMap<String, &'static str>,
    pub regions: HashSet<&'static str>,
    /// The regions in which the best-known town of a name lies.
    pub cities: HashMap<&'static str, Vec<&'static str>>,
}

pub static GAZETTEER: LazyLock<Gazetteer> = LazyLock::new(|| {
    let items = |list: &'static String| list.split(',').map(str::trim);
    let same = FILE.names.same.iter().flat_map(|line| items(line).map(fold).zip(items(line).take(1).cycle()));
    let cities =
        FILE.cities.iter().flat_map(|(regions, towns)| items(towns).map(|town| (town, items(regions).collect())));
    Gazetteer {
        same: same.collect(),
        regions: FILE.cities.keys().chain([&FILE.names.regions]).flat_map(items).collect(),
        cities: cities.collect(),
    }
});

impl Gazetteer {
    /// Washington and Georgia are regions after a comma, and may be anything alone.
    pub fn is_place(&self, key: &str) -> bool {
        let entry = look_up(key);
        (self.regions.contains(key) || self.cities.contains_key(key)) && !entry.is_surname() && !entry.is(List::Given)
    }
}

/// One spelling for texts that differ in case, accents, dots, hyphens, quotation marks or spacing.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        let word = normal_form(word);
        let plain =
            if word.is_ascii() { word } else { word.nfkd().filter(|c| !('\u{300}'..='\u{36F}').contains(c)).collect() };
        for part in
            plain.split(['-', '_']).map(|part| part.trim_matches(['"', '\'', ','])).filter(|part| !part.is_empty())
        {
            if !folded.is_empty() {
                folded.push(' ');
            }
            // "Version 1.1" is not "Version 11".
            let keeps_dots = part.contains(|c: char| c.is_ascii_digit());
            folded.extend(part.chars().filter(|&c| c != '.' || keeps_dots));
        }
    }
    folded
}
