//! Dictionary forms of English words, by the lists and rules of `prompts/en/lemmas.toml`.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Regex, RegexSet};
use serde::Deserialize;

use crate::text::normal_form;

#[derive(Deserialize)]
struct Entry {
    tags: Vec<String>,
    irregular: String,
    #[serde(default)]
    rules: Vec<[String; 2]>,
}

struct Class {
    tags: Vec<String>,
    irregular: HashMap<String, String>,
    endings: RegexSet,
    rules: Vec<(Regex, String)>,
}

impl Class {
    fn new(Entry { tags, irregular, rules }: Entry) -> Result<Self, regex::Error> {
        let forms = irregular.split_whitespace().flat_map(|entry| {
            let (lemma, forms) = entry.split_once(':').unwrap_or((entry, entry));
            forms.split(',').map(move |form| (form.to_owned(), lemma.to_owned()))
        });
        let patterns = Vec::from_iter(rules.iter().map(|[pattern, _]| format!("(?x)^(?:{pattern})$")));
        let rules = patterns.iter().zip(rules).map(|(pattern, [_, lemma])| Ok((Regex::new(pattern)?, lemma)));
        let rules = rules.collect::<Result<_, _>>()?;
        Ok(Self { tags, irregular: forms.collect(), endings: RegexSet::new(patterns)?, rules })
    }

    fn lemma(&self, word: &str) -> Option<String> {
        self.irregular.get(word).cloned().or_else(|| {
            let (pattern, lemma) = &self.rules[self.endings.matches(word).iter().next()?];
            Some(pattern.replace(word, lemma).into_owned())
        })
    }
}

static CLASSES: LazyLock<Vec<Class>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        class: Vec<Entry>,
    }
    let file: File = toml::from_str(include_str!("../../prompts/en/lemmas.toml")).expect("the lemmas are valid");
    file.class.into_iter().map(|entry| Class::new(entry).expect("the rules are valid")).collect()
});

/// The dictionary form of a word whose Universal Dependencies class is `tag`: in lower case, unless it is a name.
///
/// ```
/// use t2t::output::lemma::lemma;
/// assert_eq!([lemma("Saw", "VERB"), lemma("saws", "NOUN"), lemma("Leeds", "PROPN")], ["see", "saw", "Leeds"]);
/// ```
pub fn lemma(word: &str, tag: &str) -> String {
    if matches!(tag, "PROPN" | "PUNCT" | "SYM" | "X") {
        return word.to_owned();
    }
    let word = normal_form(word);
    let mut classes = CLASSES.iter().filter(|class| class.tags.iter().any(|known| known == tag));
    classes.find_map(|class| class.lemma(&word)).unwrap_or_else(|| word.into_owned())
}
