//! `prompts/en/time.toml`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserialize;

/// What words say of one event against another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cue {
    Earlier,
    Later,
    Together,
    Whole,
    Cause,
    Effect,
    /// Neither is the other's cause or part.
    Unrelated,
    MaybeCause,
    MaybeWhole,
}

/// What the text may state of an event, and the model else estimates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Aspect {
    Duration,
    Frequency,
    Time,
}

impl Aspect {
    pub const ALL: [Self; 3] = [Self::Duration, Self::Frequency, Self::Time];

    pub fn relation(self) -> &'static str {
        ["duration", "frequency", "typical time"][self as usize]
    }
}

#[derive(Deserialize)]
#[serde(from = "String")]
pub struct List(HashSet<String>);

impl From<String> for List {
    fn from(entries: String) -> Self {
        Self(entries.split('|').map(str::to_owned).collect())
    }
}

impl List {
    pub fn has(&self, entry: &str) -> bool {
        self.0.contains(entry)
    }

    pub fn ends(&self, word: &str) -> bool {
        self.0.iter().any(|ending| word.ends_with(ending))
    }
}

#[derive(Deserialize)]
pub struct Lists {
    pub states: List,
    pub happening: List,
    pub light: List,
    pub degrees: List,
    pub periods: List,
    pub phases: List,
    pub saying: List,
    pub future: List,
    pub prospective: List,
    pub perfect: List,
    pub pluperfect: List,
    pub past: List,
    pub events: List,
    pub endings: List,
    pub things: List,
    pub timing: List,
}

#[derive(Deserialize)]
pub struct Wording {
    pub after: [String; 2],
    pub cause: [String; 2],
    pub subevent: [String; 2],
    pub happened: String,
    pub happen: String,
    pub passive: String,
    pub was: String,
    pub somebody: String,
    pub article: String,
}

#[derive(Deserialize)]
pub struct Scale {
    pub questions: [String; 2],
    pub cloze: String,
    /// What is added to each answer's logit, against the model's liking for some words whatever the event.
    pub biases: Vec<f32>,
    pub answers: Vec<(String, String, f64)>,
}

#[derive(Deserialize)]
pub struct Words {
    pub weights: HashMap<String, HashMap<String, f32>>,
    pub wording: Wording,
    pub scales: BTreeMap<Aspect, Scale>,
    pub lists: Lists,
    pub markers: BTreeMap<Cue, List>,
    pub verbs: BTreeMap<Cue, List>,
    pub dating: BTreeMap<String, List>,
    pub lengths: Numbers,
    pub counts: Numbers,
    pub hours: Numbers,
    parts: BTreeMap<String, String>,
    patterns: BTreeMap<Aspect, Vec<String>>,
    adverbials: BTreeMap<Cue, String>,
}

#[derive(Deserialize)]
pub struct Numbers(BTreeMap<String, f64>);

impl Numbers {
    pub fn get(&self, word: &str) -> Option<f64> {
        self.0.iter().find(|(words, _)| words.split('|').any(|known| known == word)).map(|(_, number)| *number)
    }
}

pub static WORDS: LazyLock<Words> =
    LazyLock::new(|| toml::from_str(include_str!("../../../prompts/en/time.toml")).expect("the lists are valid"));

pub static PATTERNS: LazyLock<Vec<(Aspect, Pattern)>> = LazyLock::new(|| {
    WORDS.patterns.iter().flat_map(|(&aspect, all)| all.iter().map(move |text| (aspect, Pattern::new(text)))).collect()
});

pub static ADVERBIALS: LazyLock<Vec<(Cue, Pattern)>> =
    LazyLock::new(|| WORDS.adverbials.iter().map(|(&cue, text)| (cue, Pattern::new(text))).collect());

/// Matches whole words, in any case and with any white space between them.
pub struct Pattern(Regex);

impl Pattern {
    fn new(text: &str) -> Self {
        let expand = |text: &String| {
            let expanded =
                WORDS.parts.iter().fold(text.clone(), |text, (name, part)| text.replace(&format!("<{name}>"), part));
            (expanded != *text).then_some(expanded)
        };
        let text = std::iter::successors(Some(text.to_owned()), expand).last().unwrap_or_default();
        // Classes of ASCII alone compile several times faster.
        let text =
            text.replace(r"\w", "[a-z]").replace(r"\d", "[0-9]").replace(r"\b", r"(?-u:\b)").replace(' ', r"(?:\s+)");
        Self(Regex::new(&format!(r"(?i)(?-u:\b)(?:{text})(?-u:\b{{end-half}})")).expect("the patterns are valid"))
    }

    /// The bytes of each match's object. A match with the group "not" is none.
    pub fn find<'a>(&self, text: &'a str) -> impl Iterator<Item = (Range<usize>, Captures<'a>)> {
        let found = self.0.captures_iter(text).filter(|found| found.name("not").is_none());
        found.filter_map(|found| Some((found.name("it").or(found.get(0))?.range(), found)))
    }
}

/// The keys of the lists that have an entry.
pub fn keys_of<'a, K>(lists: &'a BTreeMap<K, List>, entry: &str) -> Vec<&'a K> {
    lists.iter().filter(|(_, list)| list.has(entry)).map(|(key, _)| key).collect()
}
