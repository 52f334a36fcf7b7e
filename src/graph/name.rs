//! What a mention's own words show: whether it is a name, and of what.

use super::words::{Entry, FILE, GAZETTEER, List, ORGANISATION, PERSON, fold, look_up, traits};
use crate::syntax::Traits;

const MOST_NAME_WORDS: usize = 12;
const MOST_TERM_WORDS: usize = 3;
pub const GENDERS: Traits = Traits::MALE.with(Traits::FEMALE);

pub enum Form {
    Pronoun,
    Name(Name),
    /// A noun phrase with no determiner, folded: "insulin", "wolves".
    Term(String),
    /// "The" and a noun phrase, folded.
    Definite(String),
    Phrase,
}

#[derive(Clone, Default)]
pub struct Name {
    /// Folded, without article, titles, legal form or region.
    pub key: String,
    /// As written, without article and titles.
    pub label: String,
    pub has_article: bool,
    pub gender: Traits,
    pub sense: Option<&'static str>,
    pub legal: Option<&'static str>,
    pub region: Option<&'static str>,
}

struct Word<'a> {
    text: &'a str,
    folded: String,
    entry: Entry,
}

impl Word<'_> {
    fn is_capitalised(&self) -> bool {
        self.text.chars().any(char::is_uppercase)
    }

    /// "US" and "WHO" are not "us" and "who".
    fn is_function(&self) -> bool {
        self.entry.is_function() && !(is_acronym(self.text) && GAZETTEER.same.contains_key(&self.folded))
    }

    /// It says what the name after it is: "President", "retailer", "64-year-old".
    fn is_title(&self) -> bool {
        let is_common = !self.is_capitalised();
        let is_role = traits(&self.folded).any(Traits::ROLE | Traits::HONORIFIC) || self.entry.field.is_some();
        is_role && (is_common || !self.entry.is(List::Inseparable) && !self.entry.is_surname())
            || is_common && (self.entry.sense == Some(ORGANISATION) || self.folded.ends_with(&FILE.grammar.age_ending))
    }
}

pub fn is_acronym(text: &str) -> bool {
    text.chars().filter(|c| c.is_uppercase()).count() > 1 && !text.contains(|c: char| c.is_lowercase() || c == ' ')
}

pub fn is_given(word: &str) -> bool {
    let traits = traits(word);
    look_up(word).is(List::Given)
        || traits.any(GENDERS) && !traits.any(Traits::ROLE | Traits::HONORIFIC | Traits::PERSONAL)
}

pub fn is_plural(word: &str) -> bool {
    let grammar = &FILE.grammar;
    word.ends_with(&grammar.present_ending) && !grammar.not_plural.iter().any(|ending| word.ends_with(ending))
}

pub fn last_word(key: &str) -> &str {
    key.rsplit(' ').next().unwrap_or(key)
}

pub fn first_word(key: &str) -> &str {
    key.split(' ').next().unwrap_or(key)
}

/// What a description says its bearer is, by its head: the "river" of "a long river in Peru".
pub fn described(description: &str) -> Entry {
    let folded = fold(description.split([',', ';', '(']).next().unwrap_or_default());
    let words = folded.split(' ').skip_while(|word| look_up(word).is_function());
    let Some(head) = words.take_while(|word| !look_up(word).is_function()).last() else { return Entry::default() };
    let mut entry = look_up(head);
    // Firms are owners, leaders and producers too, so a role alone shows no person.
    entry.sense = entry.sense.or(traits(head).any(GENDERS).then_some(PERSON).filter(|_| !is_given(head)));
    entry
}

impl Form {
    pub fn of(text: &str) -> Self {
        let words = text.split_whitespace().take(MOST_NAME_WORDS + 1).map(|text| {
            let folded = fold(text);
            Word { text, entry: look_up(&folded), folded }
        });
        let words = Vec::from_iter(words);
        let (has_article, rest) = match &words[..] {
            [] => return Self::Phrase,
            [only] if only.is_function() && only.entry.is(List::Pronoun) => return Self::Pronoun,
            [first, rest @ ..] if first.entry.is(List::Article) && !first.entry.is(List::Indefinite) => (true, rest),
            all => (false, all),
        };
        if words.len() > MOST_NAME_WORDS || rest.is_empty() {
            return Self::Phrase;
        }
        if let Some(name) = Name::of(rest, has_article) {
            return Self::Name(name);
        }
        let is_plain = |word: &Word| !word.is_function() && word.folded.starts_with(char::is_alphabetic);
        match (has_article, rest.len() <= MOST_TERM_WORDS && rest.iter().all(is_plain)) {
            (true, _) => Self::Definite(fold(text)),
            (false, true) => Self::Term(fold(text)),
            (false, false) => Self::Phrase,
        }
    }
}

impl Name {
    /// A name that the user gave, which is one whatever its shape.
    pub fn given(text: &str) -> Self {
        match Form::of(text) {
            Form::Name(name) => name,
            _ => Self { key: fold(text), label: text.into(), ..Self::default() },
        }
    }

    fn of(mut words: &[Word], has_article: bool) -> Option<Self> {
        let mut name = Self { has_article, ..Self::default() };
        // An age or an abbreviation may follow: "Carle, 26", "Food Standards Agency (FSA)".
        if let [.., before, last] = words
            && (before.text.ends_with(',') && last.text.len() < 3 && last.text.parse::<u8>().is_ok()
                || last.text.starts_with('(') && last.text.ends_with(')') && is_acronym(last.text))
        {
            words = &words[..words.len() - 1];
        }
        let lead = words
            .iter()
            .enumerate()
            .take_while(|(at, word)| !word.is_function() || *at == 0 && !word.entry.is(List::Indefinite));
        if let Some((at, title)) = lead.filter(|(at, word)| at + 1 < words.len() && word.is_title()).last()
            && words[at + 1..].iter().all(|word| !word.entry.is(List::Generic) && word.entry.legal.is_none())
            && words[at + 1].is_capitalised()
            // In "Jane Doctor Smith" or "Ann Smith, President Lee", what comes first is no title.
            && words[..at].iter().all(|word| !is_given(&word.folded) && !word.text.ends_with(','))
        {
            name.gender = traits(&title.folded).only(GENDERS);
            name.sense = title.entry.sense.or(Some(PERSON).filter(|_| title.is_capitalised()));
            name.has_article = false;
            words = &words[at + 1..];
        }
        name.label = Vec::from_iter(words.iter().map(|word| word.text)).join(" ").trim_end_matches(',').into();
        if let [rest @ .., last] = words
            && !rest.is_empty()
            && let Some(legal) = last.entry.legal.filter(|_| last.is_capitalised())
        {
            (name.legal, name.sense) = (Some(legal), Some(ORGANISATION));
            words = &rest[..rest.len() - usize::from(rest.len() > 1 && rest[rest.len() - 1].text == "&")];
        } else if let Some(comma) = words[..words.len() - 1].iter().position(|word| word.text.ends_with(',')) {
            match GAZETTEER.regions.get(&*key_of(&words[comma + 1..])) {
                Some(region) if !GAZETTEER.regions.contains(&*key_of(&words[..=comma])) => {
                    (name.region, words) = (Some(*region), &words[..=comma]);
                }
                _ if words[comma + 1].entry.is(List::Generation) => {}
                _ => return None,
            }
        }
        let (first, last) = (words.first()?, words.last()?);
        let is_institution = words.iter().any(|word| word.entry.is(List::Generic));
        let can_join = |word: &Word| {
            word.entry.is(List::Particle) || word.text == "&" || is_institution && word.entry.is(List::Conjunction)
        };
        let fits = |word: &Word| word.is_capitalised() || word.text.starts_with(|c: char| c.is_ascii_digit());
        // "The US President" and "Late March" change their bearer, and "Stephen King" and "Theresa May" do not.
        let is_office = traits(&last.folded).any(Traits::ROLE | Traits::TIME)
            && !last.entry.is_surname()
            && name.gender == Traits::NONE
            && !(words.len() > 1 && is_given(&first.folded))
            || words.len() > 2 && words.windows(2).any(|pair| pair[0].is_title() && pair[1].is_function());
        let is_name = first.is_capitalised() && !first.is_function() && fits(last) && !is_office;
        if !is_name || !words.iter().all(|word| fits(word) || can_join(word)) {
            return None;
        }
        if name.gender == Traits::NONE && words.len() > 1 {
            name.gender = traits(&first.folded).only(GENDERS);
        }
        name.key = key_of(words);
        Some(name).filter(|name| !name.key.is_empty())
    }

    pub fn is_single(&self) -> bool {
        !self.key.contains(' ')
    }

    /// "The Supreme Court", "Table 2".
    pub fn is_generic(&self) -> bool {
        let is_generic = |word: &str| {
            let entry = look_up(word);
            entry.is(List::Generic)
                || entry.is_function()
                || word.len() == 1
                || word.starts_with(|c: char| c.is_ascii_digit())
        };
        self.key.split(' ').all(is_generic) && !GAZETTEER.same.contains_key(&self.key) && !GAZETTEER.is_place(&self.key)
    }

    /// "J. Smith" and "Smith Jr." have only one name in full.
    pub fn is_partial(&self) -> bool {
        let is_full = |word: &&str| {
            let entry = look_up(word);
            word.chars().count() > 1 && !entry.is(List::Generation) && !entry.is(List::Particle)
        };
        let mut full = self.key.split(' ').filter(is_full);
        let first = full.next().unwrap_or_default();
        !self.is_single() && full.next().is_none() && (look_up(first).is_surname() || first_word(&self.key).len() == 1)
    }

    /// Two to four words, of which none is an institution's.
    pub fn could_be_full_name(&self) -> bool {
        let is_odd =
            |word: &str| look_up(word).is(List::Generic) && !look_up(word).is_surname() || look_up(word).is_function();
        (2..=4).contains(&self.key.split(' ').count()) && !self.has_article && !self.key.split(' ').any(is_odd)
    }

    pub fn initials(&self) -> String {
        self.key.split(' ').filter(|word| !look_up(word).is_function()).filter_map(|word| word.chars().next()).collect()
    }
}

/// The folded words, or those of the name that they are a well-known spelling of.
fn key_of(words: &[Word]) -> String {
    let folded = words.iter().map(|word| word.folded.as_str()).filter(|word| !word.is_empty());
    let key = Vec::from_iter(folded).join(" ");
    GAZETTEER.same.get(&key).map_or(key, |usual| fold(usual))
}
