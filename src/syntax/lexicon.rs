//! The word lists of `prompts/en/words.toml`: all that extraction knows of English beyond the head.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Deserialize;

use super::Traits;

pub struct Lexicon {
    words: HashMap<String, Traits>,
    suffixes: Vec<(String, Traits)>,
    pub implied: Implied,
}

/// Words for relations that a sentence states without any. Verbs are singular, then plural.
#[derive(Deserialize)]
pub struct Implied {
    pub be: [String; 2],
    pub was: [String; 2],
    pub have: [String; 2],
    pub genitive: String,
    pub locative: String,
}

#[derive(Deserialize)]
struct File {
    implied: Implied,
    endings: Vec<[String; 2]>,
    suffixes: BTreeMap<String, String>,
    exact: BTreeMap<String, String>,
    inflected: BTreeMap<String, String>,
}

impl Lexicon {
    pub fn english() -> &'static Self {
        static ENGLISH: LazyLock<Lexicon> = LazyLock::new(|| {
            Lexicon::new(toml::from_str(include_str!("../../prompts/en/words.toml")).expect("the word lists are valid"))
        });
        &ENGLISH
    }

    fn new(file: File) -> Self {
        let named = |name: &str| Traits::named(name).unwrap_or_else(|| panic!("`{name}` is not a trait"));
        let mut words: HashMap<String, Traits> = HashMap::new();
        for (lists, endings) in [(&file.exact, &[][..]), (&file.inflected, &file.endings)] {
            for (name, list) in lists {
                let traits = named(name);
                for word in list.split_whitespace() {
                    let forms = endings.iter().filter_map(|[from, to]| Some(word.strip_suffix(from)?.to_owned() + to));
                    forms.chain([word.to_owned()]).for_each(|form| *words.entry(form).or_default() |= traits);
                }
            }
        }
        let suffixes = file
            .suffixes
            .iter()
            .flat_map(|(name, list)| list.split_whitespace().map(|suffix| (suffix.to_owned(), named(name))));
        Self { words, suffixes: suffixes.collect(), implied: file.implied }
    }

    /// The lists that hold a word, given in its normal form.
    pub fn traits(&self, word: &str) -> Traits {
        let by_ending = self.suffixes.iter().filter(|(suffix, _)| word.ends_with(suffix)).map(|&(_, traits)| traits);
        by_ending.fold(self.words.get(word).copied().unwrap_or_default(), Traits::with)
    }
}
