//! Which of t2t's languages a sentence is in, from its own words and the sentence before it in its document.

use super::Language;
use super::lexicon::{Lexicon, List};
use crate::document::Sentence;

/// How many words are of each language alone.
#[derive(Default)]
pub(super) struct Evidence {
    pub english: usize,
    pub german: usize,
    /// Of the German ones, those in lower case that no English name would have: mostly verbs.
    pub verbs: usize,
    pub other: usize,
}

impl Evidence {
    pub fn of<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let (mut evidence, [english, german]) = (Self::default(), Language::ALL.map(Lexicon::of));
        // A single letter may be half of "im", as English rules split it.
        let mut words = words.filter(|word| word.len() > 1 || *word == "a").peekable();
        while let Some(word) = words.next() {
            let (as_english, as_german) = (english.look_up(word), german.look_up(word));
            let is_lower = word.starts_with(char::is_lowercase);
            let is_verb = if as_german.is_in(List::DoubtfulVerbs) {
                is_lower && words.peek().is_some_and(|next| next.starts_with(char::is_uppercase) || is_german(next))
            } else {
                is_lower && !as_german.is_function_word() && is_german(word)
            };
            if is_verb || is_german(word) {
                evidence.german += 1;
                evidence.verbs += usize::from(is_verb);
            } else if as_german.is_in(List::SharedWords) || as_german.is_in(List::DoubtfulVerbs) {
                continue;
            } else if english.has(word, as_english) {
                // "Training" and "Boeing" are German too.
                evidence.english += usize::from(is_lower || as_english.is_function_word());
            } else {
                evidence.other += usize::from(as_english.is_in(List::Foreign));
            }
        }
        evidence
    }

    pub fn of_text(text: &str) -> Self {
        Self::of(text.split(|c: char| !c.is_alphabetic()))
    }

    /// Each English word outweighs a German title, such as "Die Entführung aus dem Serail".
    fn is_plainly_german(&self) -> bool {
        self.german >= 2 + 3 * self.english && self.german > self.other
    }

    pub fn is_german(&self) -> bool {
        self.is_plainly_german() || self.verbs > 0 && self.german > 2 * self.english + self.other
    }
}

fn is_german(word: &str) -> bool {
    let german = Lexicon::of(Language::German);
    let entry = german.look_up(word);
    german.has(word, entry) && !entry.is_in(List::SharedWords) && !entry.is_in(List::DoubtfulVerbs)
}

/// Follows sentences in order.
#[doc(hidden)]
pub struct Guesser {
    /// What the user says the text is in.
    pub chosen: Option<Language>,
    /// The language of the sentence before.
    pub last: Language,
}

impl Guesser {
    /// For a sentence that the screen takes for German, though it was not guessed to be.
    pub fn allows_german(sentence: &Sentence) -> bool {
        let evidence = Evidence::of(sentence.words());
        evidence.german >= 2 * evidence.english
    }

    /// Text in a third language is left for the screen to find.
    pub fn language(&mut self, sentence: &Sentence) -> Language {
        let expected = self.chosen.or(Some(self.last).filter(|_| sentence.index > 0));
        let german = Lexicon::of(Language::German);
        let is_german_word = |word: &str| {
            let entry = german.look_up(word);
            german.has(word, entry) && !entry.is_in(List::SharedWords) || entry.is_in(List::DoubtfulVerbs)
        };
        // Most English sentences need no more than this.
        if expected != Some(Language::German) && !sentence.words().any(is_german_word) {
            self.last = Language::English;
            return Language::English;
        }
        let evidence = Evidence::of(sentence.words());
        let is_german = match expected {
            _ if self.chosen == Some(Language::German) => evidence.english < 3 + 3 * evidence.german,
            Some(Language::German) => evidence.german >= evidence.english,
            _ => evidence.is_german(),
        };
        self.last = if is_german { Language::German } else { Language::English };
        self.last
    }
}
