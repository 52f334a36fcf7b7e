//! The word lists of `prompts/en/values.toml`, and text as tokens to look up in them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::LazyLock;

use serde::Deserialize;

use super::Bound;
use crate::text::normal_form;

/// The most tokens in an entry.
const LONGEST_ENTRY: usize = 3;

/// Phrases and their meanings.
pub struct Table<T>(HashMap<String, T>);

impl<T: Clone> Table<T> {
    fn new<S: AsRef<str>>(entries: impl IntoIterator<Item = (S, T)>) -> Self {
        let mut table = HashMap::new();
        for (spellings, meaning) in entries {
            table.extend(spellings.as_ref().split('|').map(|spelling| (spelling.to_owned(), meaning.clone())));
        }
        Self(table)
    }

    pub fn get(&self, token: &str) -> Option<T> {
        self.0.get(token).cloned()
    }

    /// Takes the longest entry off the front of `tokens`.
    pub fn take(&self, tokens: &mut &[&str]) -> Option<T> {
        let found = |count: usize| Some((count, self.get(&tokens[..count].join(" "))?));
        let (count, meaning) = (1..=tokens.len().min(LONGEST_ENTRY)).rev().find_map(found)?;
        *tokens = &tokens[count..];
        Some(meaning)
    }
}

pub struct Words {
    /// Counting from 1, as do `weekdays` from Monday.
    pub months: Table<i8>,
    pub weekdays: Table<i8>,
    pub fillers: Table<()>,
    pub ordinals: Table<()>,
    pub articles: Table<()>,
    pub days: Table<i8>,
    pub steps: Table<i8>,
    pub directions: Table<i8>,
    pub shifts: Table<i8>,
    pub sequels: Table<i8>,
    pub bounds: Table<Bound>,
    pub scales: Table<u8>,
    pub money_scales: Table<u8>,
    pub currencies: Table<String>,
    pub units: Table<String>,
    symbols: Table<String>,
    /// Words that can start a value.
    openers: HashSet<String>,
}

#[derive(Deserialize)]
struct File {
    months: Vec<String>,
    weekdays: Vec<String>,
    fillers: String,
    ordinals: String,
    articles: String,
    numerals: String,
    days: BTreeMap<String, i8>,
    steps: BTreeMap<String, i8>,
    directions: BTreeMap<String, i8>,
    shifts: BTreeMap<String, i8>,
    sequels: BTreeMap<String, i8>,
    bounds: BTreeMap<Bound, String>,
    scales: BTreeMap<String, u8>,
    money_scales: BTreeMap<String, u8>,
    currencies: BTreeMap<String, String>,
    units: BTreeMap<String, String>,
    symbols: BTreeMap<String, String>,
}

pub static WORDS: LazyLock<Words> = LazyLock::new(|| {
    let file: File = toml::from_str(include_str!("../../prompts/en/values.toml")).expect("the value lists are valid");
    let opening = [&file.fillers, &file.articles, &file.numerals].into_iter().chain(&file.months).chain(&file.weekdays);
    let opening = opening.chain(file.days.keys()).chain(file.steps.keys()).chain(file.bounds.values());
    let openers = opening.flat_map(|list| list.split('|')).filter_map(|entry| entry.split(' ').next());
    let coded = |(code, spellings): (String, String)| (format!("{spellings}|{}", code.to_lowercase()), code);
    let units = file.units.into_iter().chain(file.symbols.clone());
    Words {
        openers: openers.map(str::to_owned).collect(),
        months: Table::new(file.months.iter().zip(1..)),
        weekdays: Table::new(file.weekdays.iter().zip(1..)),
        fillers: Table::new([(file.fillers, ())]),
        ordinals: Table::new([(file.ordinals, ())]),
        articles: Table::new([(file.articles, ())]),
        days: Table::new(file.days),
        steps: Table::new(file.steps),
        directions: Table::new(file.directions),
        shifts: Table::new(file.shifts),
        sequels: Table::new(file.sequels),
        bounds: Table::new(file.bounds.into_iter().map(|(bound, spellings)| (spellings, bound))),
        scales: Table::new(file.scales),
        money_scales: Table::new(file.money_scales),
        currencies: Table::new(file.currencies.into_iter().map(coded)),
        units: Table::new(units.map(|(unit, spellings)| (spellings, unit))),
        symbols: Table::new(file.symbols.into_iter().map(|(unit, spellings)| (spellings, unit))),
    }
});

impl Words {
    /// A quick test that most texts fail: one with no digit must start as a value does and end as one does.
    pub fn can_open(&self, text: &str) -> bool {
        if text.bytes().any(|byte| byte.is_ascii_digit()) {
            return true;
        }
        let mut words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(normal_form);
        let Some(first) = words.next().filter(|first| self.openers.contains(&**first)) else { return false };
        let last = words.next_back().unwrap_or(first);
        self.openers.contains(&*last) || CLOSERS.contains(&*last)
    }
}

/// The last words of entries.
static CLOSERS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let entries = WORDS.units.0.keys().chain(WORDS.currencies.0.keys()).chain(WORDS.scales.0.keys());
    let entries = entries.chain(WORDS.days.0.keys()).chain(WORDS.directions.0.keys());
    entries.filter_map(|entry| entry.rsplit([' ', '/']).next()).collect()
});

/// Words in their normal form, and numbers with the marks inside them: "US$1,200.50m" is `us$`, `1,200.50` and `m`.
pub fn tokens(text: &str) -> Vec<String> {
    let mut tokens = Vec::new();
    for word in text.split_whitespace() {
        let mut rest = word.trim_end_matches([',', '.']);
        while !rest.is_empty() {
            let is_number = |text: &str| {
                let unsigned = text.strip_prefix(['-', '−']).filter(|_| text.len() == rest.len()).unwrap_or(text);
                unsigned.strip_prefix('.').unwrap_or(unsigned).starts_with(|c: char| c.is_ascii_digit())
            };
            let end = match is_number(rest) {
                true => rest.find(|c: char| !c.is_ascii_digit() && !",./-−".contains(c)),
                false => rest.char_indices().map(|(at, _)| at).find(|&at| is_number(&rest[at..])),
            };
            let (token, after) = rest.split_at(end.unwrap_or(rest.len()));
            let normal = normal_form(token);
            // A symbol keeps its case, and so does a word that differs from one by case alone.
            let is_cased = WORDS.symbols.get(token).or_else(|| WORDS.symbols.get(&normal)).is_some();
            tokens.push(if is_cased { token.to_owned() } else { normal.into_owned() });
            rest = after;
        }
    }
    tokens
}
