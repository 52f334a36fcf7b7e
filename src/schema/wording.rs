//! `prompts/*/labels.toml`, and the grammar of a bare label.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::text::{Language, WordList};

#[derive(Deserialize)]
#[doc(hidden)]
pub struct Wording {
    #[serde(default)]
    pub(super) language: Language,
    pub blank: Blank,
    pub wording: Fixed,
    pub(super) entity: Patterns,
    verb: Patterns,
    predicate: Patterns,
    noun: Patterns,
    pub(super) dealing: Option<Dealing>,
    words: Words,
}

#[derive(Deserialize)]
pub(super) struct Dealing {
    pub template: String,
    pub question: String,
    pub prepositions: WordList,
    pub verbs: WordList,
}

#[derive(Deserialize)]
pub struct Blank {
    pub context: String,
    pub subject: String,
    pub object: String,
    pub mentions: String,
    pub mention: String,
}

#[derive(Deserialize)]
pub struct Fixed {
    pub is_a: String,
    pub summary: String,
    pub answer: String,
    pub anything: String,
    pub(super) background: Vec<String>,
    pub(super) gloss: String,
}

#[derive(Deserialize)]
pub(super) struct Patterns {
    pub template: String,
    pub question: String,
    #[serde(default)]
    pub paraphrases: Vec<String>,
    #[serde(default)]
    pub clozes: Vec<String>,
}

#[derive(Deserialize)]
struct Words {
    prepositions: String,
    agent: String,
    auxiliaries: String,
    verbs: String,
    participles: String,
    intransitive: String,
    plurals: String,
    #[serde(default)]
    verb_endings: String,
    #[serde(default)]
    copulas: String,
}

/// What a relation's name is, grammatically.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// "works for"
    Verb,
    /// "based in"
    Predicate,
    /// "place of birth"
    Noun,
}

fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

impl Wording {
    pub fn english() -> &'static Self {
        Self::of(Language::English)
    }

    pub fn of(language: Language) -> &'static Self {
        static ALL: LazyLock<[Wording; 2]> = LazyLock::new(|| {
            [include_str!("../../prompts/en/labels.toml"), include_str!("../../prompts/de/labels.toml")]
                .map(|text| toml::from_str(text).expect("the wordings are valid"))
        });
        &ALL[language as usize]
    }

    /// Gives a lone word the capital that a noun needs.
    pub(super) fn as_noun(&self, words: String) -> String {
        match words.chars().next().filter(|_| self.language.has_telling_capitals() && !words.contains(' ')) {
            Some(first) => first.to_uppercase().chain(words.chars().skip(1)).collect(),
            None => words,
        }
    }

    /// A name as [`plain_words`], with the capitals that it gives them where those tell a noun from a verb.
    pub fn spoken(&self, name: &str) -> String {
        let words = plain_words(name);
        let spelled = |word: &str| {
            let mut parts = name.split(|c: char| c.is_whitespace() || "_:/#".contains(c));
            parts.find(|part| part.to_lowercase() == word).unwrap_or(word).to_owned()
        };
        if self.language.has_telling_capitals() {
            Vec::from_iter(words.split(' ').map(spelled)).join(" ")
        } else {
            words
        }
    }

    pub(super) fn patterns(&self, form: Form) -> &Patterns {
        match form {
            Form::Verb => &self.verb,
            Form::Predicate => &self.predicate,
            Form::Noun => &self.noun,
        }
    }

    /// Takes a name as it is [`spoken`](Self::spoken).
    pub fn form(&self, label: &str) -> Form {
        let (lists, words) = (&self.words, Vec::from_iter(label.split(' ')));
        let (first, last) = (words[0], words[words.len() - 1]);
        let is_open = has(&lists.prepositions, last);
        let is_present = first.ends_with('s')
            && lists.verb_endings.is_empty()
            && !["ss", "us", "is"].iter().any(|ending| first.ends_with(ending))
            && !has(&lists.plurals, first);
        let is_past = first.ends_with("ed") || has(&lists.participles, first);
        let is_finite = !is_past
            && first.starts_with(char::is_lowercase)
            && lists.verb_endings.split_whitespace().any(|ending| first.ends_with(ending));
        if is_finite || has(&lists.auxiliaries, first) || has(&lists.intransitive, first) && is_open {
            Form::Verb
        } else if is_open {
            let is_verb = is_present && last != "of"
                || has(&lists.verbs, first) && !is_past
                || has(&lists.verbs, first.trim_end_matches('s')) && is_present;
            if is_verb { Form::Verb } else { Form::Predicate }
        } else if words.len() == 1 && (is_present || is_past || has(&lists.verbs, first)) {
            Form::Verb
        } else if (is_past || is_present) && words.len() > 2 && has(&lists.prepositions, words[1]) && words[1] != "of" {
            if is_past { Form::Predicate } else { Form::Verb }
        } else {
            Form::Noun
        }
    }

    /// Whether a phrase is passive, so that its object does the deed.
    pub fn is_passive(&self, phrase: &str) -> bool {
        let is_noun = self.language.has_telling_capitals() && phrase.starts_with(char::is_uppercase)
            || phrase.split(' ').any(|word| has(&self.words.copulas, word));
        !is_noun && phrase.rsplit(' ').next().is_some_and(|last| last.eq_ignore_ascii_case(&self.words.agent))
    }

    /// The word that carries a label's meaning.
    pub(super) fn key_word<'a>(&self, label: &'a str, form: Form) -> &'a str {
        let is_content = |word: &&str| !has(&self.words.prepositions, word) && !has(&self.words.auxiliaries, word);
        let mut words = label.split(' ').filter(is_content);
        if form == Form::Noun { words.next_back() } else { words.next() }.unwrap_or(label)
    }
}

/// A name such as `org:founded_by`, `/people/person/placeOfBirth` or `Work_For`, as words in lower case.
pub fn plain_words(name: &str) -> String {
    let is_phrase = name.contains(' ');
    let own = name.rsplit([':', '/', '#']).find(|part| part.contains(char::is_alphanumeric)).filter(|_| !is_phrase);
    let (mut words, mut previous) = (String::new(), ' ');
    for letter in own.unwrap_or(name).chars() {
        words.extend((letter.is_uppercase() && previous.is_lowercase() && !is_phrase).then_some(' '));
        words.extend(if letter == '_' { ' ' } else { letter }.to_lowercase());
        previous = letter;
    }
    Vec::from_iter(words.split_whitespace()).join(" ")
}
