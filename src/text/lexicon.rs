//! The word lists of `prompts/*/text.toml`.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Deserialize;
use whatlang::Lang;

use super::{Language, normal_form};

/// No entry is longer, even when spelled with curly apostrophes, so longer words need no look-up.
const LONGEST_ENTRY_BYTES: usize = 16;

/// A word list. The data file says what each is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum List {
    Titles,
    Abbreviations,
    FirmEndings,
    Offices,
    FiniteVerbs,
    BeforeNumbers,
    BeforeOrdinals,
    AfterOrdinals,
    NotInitials,
    Prefixes,
    Clitics,
    Units,
    Emoticons,
    Openers,
    Binders,
    Coordinators,
    Subordinators,
    SpeechVerbs,
    FunctionWords,
    CommonWords,
    DoubtfulVerbs,
    SharedWords,
    Foreign,
}

/// What the lists say about one word.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    lists: u32,
    /// For a word such as "cannot", the bytes of its first part.
    pub fused_at: Option<u8>,
}

impl Entry {
    pub fn is_in(self, list: List) -> bool {
        self.lists & (1 << list as u32) != 0
    }

    pub fn is_function_word(self) -> bool {
        [List::FunctionWords, List::Openers, List::Binders, List::Coordinators, List::Subordinators]
            .into_iter()
            .any(|list| self.is_in(list))
    }
}

pub(super) struct Lexicon {
    entries: HashMap<String, Entry>,
    endings: Vec<String>,
    past: Option<String>,
    /// The languages whose words are in [`List::Foreign`].
    pub foreign_languages: Vec<Lang>,
}

#[derive(Deserialize)]
struct File {
    lists: BTreeMap<List, String>,
    words: Words,
    #[serde(default)]
    foreign: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Words {
    endings: String,
    past: Option<String>,
    #[serde(default)]
    fused: String,
}

/// By language.
static LEXICONS: [LazyLock<Lexicon>; 2] = [
    LazyLock::new(|| read(include_str!("../../prompts/en/text.toml"))),
    LazyLock::new(|| read(include_str!("../../prompts/de/text.toml"))),
];

fn read(text: &str) -> Lexicon {
    let file: File = toml::from_str(text).expect("the built-in lists are valid");
    let mut entries = HashMap::<String, Entry>::with_capacity(1024);
    let foreign = file.foreign.values().map(|words| (&List::Foreign, words));
    for (&list, words) in file.lists.iter().chain(foreign) {
        for word in words.split_whitespace() {
            entries.entry(word.to_owned()).or_default().lists |= 1 << list as u32;
        }
    }
    for word in file.words.fused.split_whitespace() {
        entries.entry(word.replace('|', "")).or_default().fused_at = word.find('|').map(|at| at as u8);
    }
    Lexicon {
        entries,
        endings: file.words.endings.split_whitespace().map(str::to_owned).collect(),
        past: file.words.past,
        foreign_languages: file.foreign.keys().filter_map(Lang::from_code).collect(),
    }
}

impl Lexicon {
    pub fn of(language: Language) -> &'static Self {
        &LEXICONS[language as usize]
    }

    /// The entry of a word in any case.
    pub fn look_up(&self, word: &str) -> Entry {
        if word.len() > LONGEST_ENTRY_BYTES {
            return Entry::default();
        }
        self.entries.get(&*normal_form(word)).copied().unwrap_or_default()
    }

    /// As far as the lists and its ending show.
    pub fn is_finite_verb(&self, word: &str) -> bool {
        let entry = self.look_up(word);
        entry.is_in(List::FiniteVerbs)
            || entry.is_in(List::SpeechVerbs)
            || self.past.iter().any(|past| word.ends_with(past))
    }

    /// Whether a word is listed as one of the language's own, or ends as they do.
    pub fn has(&self, word: &str, entry: Entry) -> bool {
        let has_ending = |ending: &String| {
            word.len() >= ending.len() + 3
                && word.as_bytes()[word.len() - ending.len()..].eq_ignore_ascii_case(ending.as_bytes())
        };
        entry.is_function_word() || entry.is_in(List::CommonWords) || self.endings.iter().any(has_ending)
    }
}

/// In the English lists, by which all text is first split into words.
pub(super) fn look_up(word: &str) -> Entry {
    Lexicon::of(Language::English).look_up(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_can_be_found() {
        for word in LEXICONS.iter().flat_map(|lexicon| lexicon.entries.keys()) {
            assert!(word.len() <= LONGEST_ENTRY_BYTES && normal_form(word) == *word, "{word}");
        }
    }
}
