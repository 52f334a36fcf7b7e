//! The extents of names, from capitals and the parse.

use std::ops::Range;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::syntax::{Dep, Reading, Traits};

#[derive(Deserialize)]
struct Lists {
    particles: String,
    genitive: String,
    prepositions: String,
    conjunction: String,
    institutions: String,
    possessors: String,
    #[serde(default)]
    nobility: String,
    #[serde(default)]
    place_endings: String,
}

/// By language.
static LISTS: LazyLock<[Lists; 2]> = LazyLock::new(|| {
    [include_str!("../../../prompts/en/names.toml"), include_str!("../../../prompts/de/names.toml")]
        .map(|text| toml::from_str(text).expect("the lists are valid"))
});
const FUNCTION_WORDS: Traits = Traits::DET
    .with(Traits::ADP)
    .with(Traits::PRON)
    .with(Traits::CCONJ)
    .with(Traits::SCONJ)
    .with(Traits::AUX)
    .with(Traits::ADV);

pub struct Names<'a> {
    reading: &'a Reading<'a>,
    lists: &'static Lists,
    /// As the text spells them.
    words: &'a [&'a str],
    /// Capitals tell nothing in text that has only them, or none.
    has_case: bool,
}

impl<'a> Names<'a> {
    pub fn new(reading: &'a Reading<'a>, words: &'a [&'a str]) -> Self {
        let has = |test: fn(char) -> bool| words.iter().any(|word| word.contains(test));
        Self {
            reading,
            lists: &LISTS[reading.words.language as usize],
            words,
            has_case: has(char::is_lowercase) && has(char::is_uppercase),
        }
    }

    /// The longest names, without titles.
    pub fn whole(&self) -> Vec<Range<usize>> {
        let (mut names, mut next) = (Vec::new(), 0);
        while let Some(start) = (next..self.words.len()).find(|&word| self.is_capital(word)) {
            let mut name = start..start + 1;
            while let Some(end) = self.extension(&name) {
                name.end = end;
            }
            next = name.end;
            if start > 0
                && self.reading.is(start - 1, Traits::NUM)
                && self.is_year(start - 1)
                && name.contains(&self.reading.tree.head(start - 1))
            {
                name.start -= 1;
            }
            let title = name.clone().rev().skip(1).find(|&word| self.is_title(word));
            let owner =
                title.map(|title| name.start..(name.start..title).find(|&word| self.is_office(word)).unwrap_or(title));
            names.extend(
                owner.into_iter().chain(std::iter::once(title.map_or(name.start, |title| title + 1)..name.end)),
            );
        }
        names.retain(|name| self.is_name(name));
        names
    }

    /// The names inside one: the "Toronto" of "University of Toronto".
    pub fn parts(&self, name: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let joints = name.clone().filter(|&word| !self.is_capital(word) && self.reading.is(word, Traits::ADP));
        let starts = joints.filter_map(|joint| (joint..name.end).find(|&word| self.is_capital(word)));
        starts.map(|start| start..name.end).filter(|part| self.is_name(part))
    }

    pub fn is_capital(&self, word: usize) -> bool {
        let (reading, text) = (self.reading, self.words[word]);
        let is_first = |word: usize| (0..word).all(|before| reading.is(before, Traits::PUNCT));
        if !self.has_case || text.starts_with('-') {
            return reading.is(word, Traits::PROPN);
        }
        let opens_name = || {
            let is_followed = self.words.get(word + 1).is_some_and(|next| next.starts_with(char::is_uppercase));
            reading.is(word, Traits::PROPN)
                || is_followed && reading.is(word, Traits::NOUN | Traits::ADJ)
                || text.chars().skip(1).any(char::is_uppercase)
        };
        text.contains(char::is_uppercase) && (!is_first(word) || opens_name()) && !self.is_common_noun(word)
    }

    /// Where every noun has a capital, one is part of a name only after an adjective that has one too, or in a name.
    fn is_common_noun(&self, word: usize) -> bool {
        let (reading, before) = (self.reading, word.saturating_sub(1));
        if !reading.words.language.has_telling_capitals()
            || reading.is(word, Traits::ADJ | Traits::X | Traits::COMPANY_SUFFIX)
        {
            return false;
        }
        let is_of_place = self.lists.place_endings.split_whitespace().any(|end| reading.form(before).ends_with(end));
        let is_named = (before > 0 || word == 1 && reading.is(0, Traits::PROPN))
            && reading.tree.dep(before) == Dep::Amod
            && self.words[before].starts_with(char::is_uppercase)
            && !is_of_place;
        let opens_name = self.is_listed(word, &self.lists.institutions)
            && reading.tree.dependents(word).any(|next| next == word + 1 && reading.is(next, Traits::PROPN));
        let is_acronym = !self.words[word].contains(char::is_lowercase);
        let is_title = self.is_office(word) && reading.tree.first(word, Dep::Appos).is_some();
        is_title
            || !(reading.is(word, Traits::PROPN)
                || is_named
                || opens_name
                || is_acronym
                || reading.tree.dep(word) == Dep::Flat)
    }

    fn is_listed(&self, word: usize, list: &str) -> bool {
        word < self.words.len() && list.split_whitespace().any(|listed| listed == self.reading.form(word))
    }

    fn is_year(&self, word: usize) -> bool {
        self.words[word].len() == 4 && self.words[word].starts_with(['1', '2'])
    }

    fn is_office(&self, word: usize) -> bool {
        self.reading.is(word, Traits::ROLE | Traits::HONORIFIC)
    }

    fn is_title(&self, word: usize) -> bool {
        let heads_person = self.reading.is(self.reading.tree.head(word), Traits::FULL_NAME)
            && self.reading.tree.head(word) == word + 1;
        self.is_capital(word + 1)
            && self.is_office(word)
            && (self.reading.tree.dep(word) == Dep::NmodDesc || heads_person)
    }

    /// Not a lone title, date, pronoun or adjective.
    fn is_name(&self, name: &Range<usize>) -> bool {
        let is_empty = |word| {
            self.reading.is(word, FUNCTION_WORDS | Traits::TIME | Traits::NUM | Traits::PUNCT) || self.is_office(word)
        };
        !name.clone().all(is_empty) && (name.len() > 1 || !self.reading.is(name.start, Traits::ADJ))
    }

    /// Where a name ends if it takes in what follows it.
    fn extension(&self, name: &Range<usize>) -> Option<usize> {
        let (reading, next) = (self.reading, name.end);
        let (form, glued) = (reading.words.forms.get(next)?.as_str(), &reading.words.glued);
        let is_capital =
            |word: usize| word < self.words.len() && self.is_capital(word) && !reading.is(word, Traits::TIME);
        let is_number = reading.is(next, Traits::NUM) && name.contains(&reading.tree.head(next)) && !self.is_year(next);
        // In "gab Müller Schmidt das Buch" two names stand side by side.
        let is_own = || {
            name.contains(&reading.tree.head(next))
                || reading.tree.ancestry(next - 1).take(3).any(|above| above == next || above == next + 1)
        };
        if self.is_capital(next) && (!reading.order().verbs_last || is_own()) || is_number {
            return Some(next + 1);
        }
        let is_institution = name.clone().any(|word| self.is_listed(word, &self.lists.institutions));
        let joins = match form {
            "-" | "/" | "." => glued[next] && glued.get(next + 1) == Some(&true),
            "'s" | "'" => {
                self.is_listed(next - 1, &self.lists.possessors)
                    || self.is_listed(next + 1, &self.lists.institutions) && reading.is(next - 1, Traits::PLURAL)
            }
            _ if self.is_listed(next, &self.lists.genitive) => {
                is_institution
                    || !self.is_office(next - 1) && !name.clone().any(|word| reading.is(word, Traits::FULL_NAME))
            }
            _ if self.is_listed(next, &self.lists.prepositions) => {
                is_institution
                    && (form != "in" || !name.clone().any(|word| reading.is(word, Traits::ADP)))
                    && reading.form(next + 1.min(self.words.len() - 1 - next)) != "the"
            }
            _ if self.is_listed(next, &self.lists.conjunction) => {
                let item = reading.tree.head(next);
                let joint = name.clone().find(|&word| !self.is_capital(word));
                is_institution
                    && joint.is_some_and(|joint| (joint..next).contains(&reading.tree.head(item)))
                    && !(next + 1..self.words.len())
                        .take_while(|&word| is_capital(word))
                        .any(|word| self.is_listed(word, &self.lists.institutions))
            }
            _ if self.is_listed(next, &self.lists.nobility) => reading.is(next - 1, Traits::MALE | Traits::FEMALE),
            _ => self.is_listed(next, &self.lists.particles),
        };
        let after = (next + 1..next + 3).find(|&word| {
            form == "-"
                || ![&self.lists.particles, &self.lists.nobility].iter().any(|list| self.is_listed(word, list))
                || is_capital(word)
        })?;
        let is_numbered = form == "-" && after < self.words.len() && reading.is(after, Traits::NUM);
        (joins && (is_capital(after) || is_numbered)).then_some(after + 1)
    }
}
