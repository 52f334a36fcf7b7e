//! The sentences of a document that speak of a subject, and the phrases in them that could be its object.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use crate::mode::{Filler, Slot, Term};
use crate::schema::Label;
use crate::syntax::{Lexicon, Reading, Traits};
use crate::task::document::Parsed;
use crate::task::labelled::{Kind, Mention};
use crate::text::split_words;

/// Sentences between a mention of a person and a pronoun for them.
const MOST_SKIPPED: usize = 3;
const GENDERS: Traits = Traits::MALE.with(Traits::FEMALE);

/// A sentence that speaks of a subject.
pub struct Place<'a> {
    pub parsed: &'a Parsed,
    /// The subject's words there, if it has any.
    pub words: Option<Range<usize>>,
    /// The sentence, after the last one to name the subject if it does not do so itself.
    pub text: String,
    /// All the phrases of the sentence that could be an object.
    phrases: &'a [Mention],
}

/// Names, noun phrases and pronouns, then the single words that are none of those but could be an object.
pub fn phrases(Parsed { sentence, passages, .. }: &Parsed) -> Vec<Mention> {
    let mut all = Vec::new();
    for passage in passages {
        let start = passage.passage.range.start;
        let mut found = passage.read(sentence, |reading, _| Mention::all(sentence, reading, start));
        for (word, tag) in (start..).zip(&passage.tags) {
            let is_content = tag.any(Traits::NOUN | Traits::PROPN | Traits::ADJ | Traits::NUM);
            if is_content && found.iter().all(|mention| mention.words != (word..word + 1)) {
                found.push(Mention::new(sentence, word..word + 1, Kind::Word));
            }
        }
        all.extend(found);
    }
    all
}

impl<'a> Place<'a> {
    /// The byte of `text` at which the sentence starts.
    pub fn start(&self) -> usize {
        self.text.len() - self.parsed.sentence.text.len()
    }

    pub fn is_subject(&self, subject: &str, bytes: &Range<usize>) -> bool {
        let own = self.words.as_ref().map(|words| self.parsed.sentence.bytes_of(words));
        let covers = |own: Range<usize>| bytes.start <= own.start + self.start() && own.end + self.start() <= bytes.end;
        own.is_some_and(covers) || self.text[bytes.clone()].eq_ignore_ascii_case(subject)
    }

    pub fn slot(&'a self, subject: &'a str, label: &'a Label) -> Slot<'a> {
        let (Parsed { sentence, survey, .. }, start) = (self.parsed, self.start());
        let own = self.words.clone().map(|words| Mention::new(sentence, words, Kind::Given));
        let filler = |phrase: &Mention| {
            let mut filler = Filler::new(start + phrase.bytes.start..start + phrase.bytes.end, label);
            let is_within =
                |outer: &Mention| outer.bytes.start <= phrase.bytes.start && phrase.bytes.end <= outer.bytes.end;
            let is_part = |name: &Mention| name.kind == Kind::Name && name.bytes != phrase.bytes && is_within(name);
            let terms = &mut filler.answer.terms;
            terms[Term::CommonNoun] = f32::from(phrase.is_common_noun());
            terms[Term::PartOfName] = f32::from(self.phrases.iter().any(is_part));
            terms[Term::PartOfSubject] = f32::from(own.as_ref().is_some_and(is_within));
            filler.link = own.as_ref().map(|own| survey.link(sentence, [own, phrase]));
            filler
        };
        let fillers = self.phrases.iter().filter(|phrase| phrase.kind != Kind::Pronoun).map(filler);
        let fillers = fillers.filter(|filler| !self.is_subject(subject, &filler.bytes)).collect();
        Slot { text: &self.text, within: start..self.text.len(), subject, label, fillers }
    }
}

/// Where each word and name of a document stands, so that finding a subject costs no more than its mentions.
pub struct Index<'a> {
    sentences: &'a [Parsed],
    phrases: &'a [Vec<Mention>],
    /// By a word in lower case, the sentences that have it, or a pronoun for a name that ends in it.
    by_word: HashMap<String, Vec<usize>>,
}

fn lowered(text: &str) -> Vec<String> {
    let words = split_words(text).into_iter().map(|bytes| text[bytes].to_lowercase());
    words.filter(|word| word.contains(char::is_alphanumeric)).collect()
}

impl<'a> Index<'a> {
    pub fn new(sentences: &'a [Parsed], phrases: &'a [Vec<Mention>]) -> Self {
        let mut by_word: HashMap<String, Vec<usize>> = HashMap::new();
        for (number, Parsed { sentence, entities, .. }) in sentences.iter().enumerate() {
            let referents = entities.iter().filter_map(|(_, name)| lowered(name).pop());
            for word in BTreeSet::from_iter(sentence.words().map(str::to_lowercase).chain(referents)) {
                by_word.entry(word).or_default().push(number);
            }
        }
        Self { sentences, phrases, by_word }
    }

    /// The mentions that the input gives, or else the names.
    pub fn subjects(&self) -> BTreeSet<&'a str> {
        let mut subjects = BTreeSet::new();
        for (parsed, phrases) in self.sentences.iter().zip(self.phrases) {
            let Some(given) = &parsed.sentence.given else {
                subjects.extend(
                    phrases.iter().filter(|phrase| phrase.kind == Kind::Name).map(|name| referent(parsed, name)),
                );
                continue;
            };
            let is_subject =
                |number: &usize| given.pairs.as_ref().is_none_or(|pairs| pairs.iter().any(|pair| pair[0] == *number));
            let text = |number: usize| &parsed.sentence.text[given.mentions[number].0.clone()];
            subjects.extend((0..given.mentions.len()).filter(is_subject).map(text));
        }
        subjects
    }

    /// A document that `is_about` a subject is read whole if it never names it.
    pub fn places(&self, subject: &str, is_about: bool) -> Vec<Place<'a>> {
        let (wanted, mut places) = (lowered(subject), Vec::new());
        let numbers = wanted.last().and_then(|word| self.by_word.get(word)).into_iter().flatten();
        let named = Vec::from_iter(numbers.filter_map(|&number| Some((number, self.mention(number, &wanted)?))));
        let place = |number: usize, words, context: Option<usize>| {
            let texts = context.into_iter().chain([number]).map(|number| self.sentences[number].sentence.text.as_str());
            Place {
                parsed: &self.sentences[number],
                words,
                text: Vec::from_iter(texts).join(" "),
                phrases: &self.phrases[number],
            }
        };
        let mut naming = None;
        for (rank, (number, (words, is_named))) in named.iter().enumerate() {
            naming = if *is_named { Some(*number) } else { naming };
            places.push(place(*number, Some(words.clone()), naming.filter(|_| !is_named)));
            // The resolver leaves a pronoun open when in doubt, and the models may settle it.
            let next = named.get(rank + 1).map_or(self.sentences.len(), |next| next.0);
            let open = self.open_pronouns(number + 1..next).into_iter();
            places.extend(open.map(|(number, words)| place(number, Some(words), naming)));
        }
        if places.is_empty() && is_about {
            places.extend((0..self.sentences.len()).map(|number| place(number, None, None)));
        }
        places
    }

    /// The words by which a sentence speaks of a subject, and whether they name it.
    fn mention(&self, number: usize, wanted: &[String]) -> Option<(Range<usize>, bool)> {
        let parsed = &self.sentences[number];
        let words = parsed.sentence.words().map(str::to_lowercase).enumerate();
        let words = Vec::from_iter(words.filter(|(_, word)| word.contains(char::is_alphanumeric)));
        let spelt = words.windows(wanted.len()).find(|run| run.iter().map(|(_, word)| word).eq(wanted));
        let is_same = |phrase: &&Mention| {
            let name = lowered(referent(parsed, phrase));
            let has_all = |some: &[String], all: &[String]| some.iter().all(|word| all.contains(word));
            name.last() == wanted.last() && (has_all(&name, wanted) || has_all(wanted, &name))
        };
        let akin = || {
            self.phrases[number].iter().filter(|phrase| matches!(phrase.kind, Kind::Name | Kind::Pronoun)).find(is_same)
        };
        let spelt = spelt.map(|run| (run[0].0..run[run.len() - 1].0 + 1, true));
        spelt.or_else(|| akin().map(|phrase| (phrase.words.clone(), phrase.kind == Kind::Name)))
    }

    /// The first in each of `numbers`, while the talk may be of one subject. "He" and "she" reach past sentences of things.
    fn open_pronouns(&self, numbers: Range<usize>) -> Vec<(usize, Range<usize>)> {
        let (mut found, mut skipped) = (Vec::new(), 0);
        for number in numbers {
            let parsed = &self.sentences[number];
            let is_open = |phrase: &&Mention| {
                let form = parsed.sentence.text[phrase.bytes.clone()].to_lowercase();
                phrase.kind == Kind::Pronoun
                    && parsed.entities.iter().all(|(word, _)| !phrase.words.contains(word))
                    && (skipped == 0 || Lexicon::of(parsed.language).traits(&form).any(GENDERS))
            };
            match self.phrases[number].iter().find(is_open) {
                Some(pronoun) => found.push((number, pronoun.words.clone())),
                None if skipped < MOST_SKIPPED && !has_person(parsed) => skipped += 1,
                None => break,
            }
        }
        found
    }
}

/// Whether a sentence has a word for a person, or a name that acts or is acted on.
fn has_person(Parsed { sentence, passages, .. }: &Parsed) -> bool {
    let is_person = |reading: &Reading, word| {
        let is_actor = reading.is(word, Traits::PROPN) && !reading.is(word, Traits::HAS_MARKER | Traits::TIME);
        is_actor || reading.is(word, GENDERS | Traits::ROLE | Traits::HONORIFIC | Traits::FULL_NAME)
    };
    passages.iter().any(|it| it.read(sentence, |reading, _| reading.tree.words().any(|word| is_person(reading, word))))
}

/// The name that a phrase refers to, or else its own text.
fn referent<'a>(parsed: &'a Parsed, phrase: &Mention) -> &'a str {
    let resolved = parsed.entities.iter().find(|(word, _)| phrase.words.contains(word));
    resolved.map_or(&parsed.sentence.text[phrase.bytes.clone()], |(_, name)| name)
}
