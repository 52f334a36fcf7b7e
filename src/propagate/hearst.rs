//! Edges from text: Hearst patterns (COLING 1992), copulas, appositions and lists, on the parser's reading.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::names::unnamed_class;
use super::sources::{Failed, MOST_NAME_WORDS};
use super::words::{Marker, WORDS, has_noun};
use super::{Builder, Skipped};
use crate::document::Sentence;
use crate::engine::{Engine, Extracted, ModelOptions, Models, Options};
use crate::error::{Error, Result};
use crate::syntax::{Dep, Language, Lexicon, Reading, SUBJECTS, Traits};
use crate::task::document::{DocumentTask, Parsed, in_short_runs};
use crate::task::oie::Renderer;
use crate::triple::{Argument, Relation, Task, Triple};

/// Two things are often joined for another reason than being alike.
const LEAST_LIST_ITEMS: usize = 3;
const NOUNS: Traits = Traits::NOUN.with(Traits::PROPN);

impl Builder {
    /// Parses English sentences, and adds the pairs that they state and the lists that they hold.
    pub fn add_text(
        &mut self,
        sentences: impl Iterator<Item = Result<Sentence>> + Send + 'static,
        models: &ModelOptions,
        skipped: &mut Skipped,
        failed: Failed,
    ) -> Result<()> {
        let (options, task) = (Options { models: models.clone(), ..Options::default() }, Arc::<Patterns>::default());
        let engine = Engine::for_documents(&options, &Models::find(models, None)?, task.clone())?;
        for extracted in engine.extract(in_short_runs(sentences)) {
            match extracted {
                Ok(Extracted::Triples(triples)) => triples.iter().try_for_each(|it| {
                    self.add(&it.subject.text, &it.object.text, it.score).map_err(|cause| Error::input(&it.doc, cause))
                })?,
                Ok(Extracted::Foreign { sentences, .. }) => skipped.sentences += sentences,
                Ok(_) => {}
                Err(error) => failed(error)?,
            }
        }
        skipped.sentences += task.foreign.load(Ordering::Relaxed);
        Ok(())
    }
}

#[derive(Default)]
struct Patterns {
    foreign: AtomicUsize,
}

impl DocumentTask for Patterns {
    fn triples(&self, sentences: &[Parsed]) -> Result<Vec<Triple>> {
        let mut triples = Vec::new();
        for Parsed { sentence, language, passages, .. } in sentences {
            if *language != Language::English {
                self.foreign.fetch_add(1, Ordering::Relaxed);
                continue;
            }
            // A heading in capitals shows no names.
            let passages = if sentence.text.contains(char::is_lowercase) { &passages[..] } else { &[] };
            let edges =
                passages.iter().flat_map(|it| it.read(sentence, |reading, text| Finder { reading, text }.edges()));
            triples.extend(edges.map(|(instance, class, weight)| {
                let [instance, class] = [instance, class].map(|text| Argument { text, ..Argument::default() });
                let slots = (instance, Relation::default(), class);
                Triple::new(Task::Typing, sentence.doc.clone(), Arc::new(sentence.evidence()), slots, weight)
            }));
        }
        Ok(triples)
    }
}

/// The classes that a phrase in lower case names: "european countries" and "countries".
pub fn class_names(words: &[&str]) -> Vec<String> {
    let is_word = |word: &str| word.chars().all(|c| c.is_alphanumeric() || "-.'’&/".contains(c));
    let Some(&head) = words.last().filter(|head| head.starts_with(char::is_alphabetic) && is_word(head)) else {
        return Vec::new();
    };
    let start =
        words.iter().rposition(|word| WORDS.empty_attributes.has(word) || WORDS.ends_class.has(word) || !is_word(word));
    let words = &words[start.map_or(0, |start| start + 1)..];
    let whole = (words.len() > 1 && words.len() <= MOST_NAME_WORDS).then(|| words.join(" "));
    let is_telling = !(words.is_empty() || has_noun(&WORDS.vague, head) || has_noun(&WORDS.sorts, head));
    whole.into_iter().chain(is_telling.then(|| head.to_owned())).collect()
}

pub fn is_pronoun(text: &str) -> bool {
    let is_acronym = text.len() > 1 && !text.contains(char::is_lowercase);
    let kinds = Traits::PERSONAL | Traits::DEICTIC | Traits::RELATIVE_WORD | Traits::VAGUE;
    !is_acronym && Lexicon::english().traits(&text.to_lowercase()).any(kinds)
}

/// The head words of a class and of the first of its instances, and the pattern's weight.
type Match = (usize, usize, f32);

struct Finder<'a> {
    reading: &'a Reading<'a>,
    text: &'a Renderer<'a>,
}

impl Finder<'_> {
    /// As (instance, class, weight).
    fn edges(&self) -> Vec<(String, String, f32)> {
        let mut edges = Vec::new();
        for word in self.reading.tree.words() {
            let examples = WORDS.examples.iter().find_map(|marker| self.examples(word, marker));
            let matches = [examples, self.others(word), self.copula(word), self.apposition(word)];
            for (class, first, weight) in matches.into_iter().flatten() {
                let classes = self.classes(class);
                for instance in self.instances(first, class) {
                    let others = classes.iter().filter(|class| !class.eq_ignore_ascii_case(&instance));
                    edges.extend(others.map(|class| (instance.clone(), class.clone(), weight)));
                }
            }
            if self.reading.tree.dep(word) != Dep::Conj && self.reading.items(word).count() >= LEAST_LIST_ITEMS {
                let items = self.reading.items(word).filter(|&item| !self.is_other(item));
                let items = Vec::from_iter(items.filter_map(|item| self.instance(item)));
                if items.len() >= LEAST_LIST_ITEMS {
                    let class = unnamed_class(items.iter().map(String::as_str));
                    edges.extend(items.into_iter().map(|item| (item, class.clone(), WORDS.weights.list)));
                }
            }
        }
        edges
    }

    /// "Countries such as France", where the marker starts at `start`.
    fn examples(&self, start: usize, marker: &Marker) -> Option<Match> {
        let (reading, tree) = (self.reading, &self.reading.tree);
        let end = start + marker.words.split(' ').count();
        if end >= tree.words().end || !(start..end).map(|word| reading.form(word)).eq(marker.words.split(' ')) {
            return None;
        }
        let is_word = |word: &usize| reading.form(*word).contains(char::is_alphanumeric);
        let (before, after) = ((0..start).rfind(is_word)?, (end..tree.words().end).find(is_word)?);
        let first = tree.ancestry(after).take_while(|&word| word >= after).last()?;
        let is_own_marker = |word: usize| word < end || word > first;
        if !tree.by(first, [Dep::Case, Dep::Mark]).all(is_own_marker) || self.is_predicate(first) {
            return None;
        }
        let is_class = |word: usize| {
            let opens = |opener: &String| {
                reading.form(reading.edges(word).0) == opener
                    || tree.dependents(word).any(|it| it < word && reading.form(it) == opener)
            };
            word < start
                && reading.is(word, Traits::NOUN)
                && (reading.is(word, Traits::PLURAL) || !marker.plural && word == before)
                && marker.after.as_ref().is_none_or(opens)
        };
        // "Unlike", "would like" and "does not include"
        if reading.is(start, Traits::NEGATED) || reading.is(first, Traits::NEGATED) {
            return None;
        }
        let attached = match tree.first(start, SUBJECTS) {
            Some(_) if !marker.verb => return None,
            Some(subject) => subject,
            None => tree.head(first),
        };
        let class = [attached, before].into_iter().find(|&word| is_class(word))?;
        // A clause's "like" compares what is done: "he treats dogs like children".
        let is_loose = class != attached && marker.plural && !reading.is(attached, NOUNS);
        (!is_loose || self.is_name(first)).then_some((class, first, marker.weight))
    }

    /// "France, Italy and other countries"
    fn others(&self, class: usize) -> Option<Match> {
        let is_last = self.reading.tree.dep(class) == Dep::Conj && self.reading.tree.first(class, Dep::Cc).is_some();
        (is_last && self.is_other(class)).then(|| (class, self.reading.first_conjunct(class), WORDS.weights.other))
    }

    fn is_other(&self, noun: usize) -> bool {
        self.reading.tree.by(noun, Dep::Amod).any(|word| WORDS.other.contains(self.reading.form(word)))
    }

    /// "Paris is a city", "oaks are trees"
    fn copula(&self, class: usize) -> Option<Match> {
        let (reading, tree) = (self.reading, &self.reading.tree);
        let clause =
            if tree.first(class, [Dep::Cop, Dep::Nsubj]).is_some() { class } else { reading.first_conjunct(class) };
        let (copula, subject) = (tree.first(clause, Dep::Cop)?, tree.first(clause, Dep::Nsubj)?);
        let is_asserted = WORDS.copulas.contains(reading.form(copula))
            && subject < copula
            && !reading.is_negated(class)
            && !reading.has(class, Dep::Det, Traits::NEGATIVE)
            && !reading.has(clause, Dep::Advmod, Traits::POSSIBILITY | Traits::HEARSAY)
            && reading.is(clause, Traits::MAIN) | (tree.dep(clause) == Dep::AclRelcl)
            && !reading.words.forms.iter().any(|word| word == "?");
        let subject = reading.antecedent(subject).unwrap_or(subject);
        let is_general = || {
            let is_indefinite = |word| tree.by(word, Dep::Det).all(|det| reading.is(det, Traits::INDEFINITE));
            let is_definition = reading.has(class, Dep::Det, Traits::INDEFINITE) && !reading.is(copula, Traits::PAST);
            is_definition || is_indefinite(subject) && is_indefinite(class)
        };
        let is_bare = tree.by(class, Dep::Case).all(|marker| marker > class);
        (is_asserted && is_bare && (self.is_name(subject) || is_general())).then_some((
            class,
            subject,
            WORDS.weights.copula,
        ))
    }

    /// "Paris, a city", "the composer Haydn", "a town called Alice", "the city of Paris"
    fn apposition(&self, word: usize) -> Option<Match> {
        let (reading, tree) = (self.reading, &self.reading.tree);
        let head = tree.head(word);
        let (class, name) = match tree.dep(word) {
            Dep::Appos if !self.adjoins(head, word) => return None,
            Dep::Appos if self.is_name(word) => (head, word),
            // In "the king of Spain, a nephew" the parser often takes the nearer noun.
            Dep::Appos if reading.is(word, Traits::BRACKETED) || reading.has(head, Dep::Case, Traits::GENITIVE) => {
                return None;
            }
            Dep::Appos if reading.is(word, Traits::PLURAL) == reading.is(head, Traits::PLURAL) => (word, head),
            Dep::NmodDesc | Dep::Compound if reading.is(word, Traits::ROLE) && word < head => (word, head),
            Dep::Xcomp | Dep::Obj if tree.dep(head) == Dep::Acl && WORDS.naming.contains(reading.form(head)) => {
                (tree.head(head), word)
            }
            Dep::Nmod if self.of_phrase(head) == Some(word) && has_noun(&WORDS.named_with_of, reading.form(head)) => {
                let is_definite = tree.by(head, Dep::Det).any(|det| reading.form(det) == WORDS.definite);
                let is_each = reading.is(head, Traits::PLURAL) == reading.items(word).nth(1).is_some();
                let is_plain =
                    !reading.has(head, Dep::Amod, Traits::SUPERLATIVE) && tree.first(word, Dep::Det).is_none();
                (is_definite && is_each && is_plain).then_some((head, word))?
            }
            _ => return None,
        };
        (self.is_name(name) && !self.is_name(class)).then_some((class, name, WORDS.weights.apposition))
    }

    /// Whether only the rest of a name and a comma, bracket or quotation mark part a noun from a later phrase.
    fn adjoins(&self, noun: usize, later: usize) -> bool {
        let (reading, start) = (self.reading, self.reading.edges(later).0);
        let may_part = |word: usize| match reading.form(word) {
            ":" | "--" => reading.is(noun, Traits::PLURAL),
            form => matches!(form, "," | "(" | "\"" | "'") || self.is_name(noun) && self.is_capitalised(word),
        };
        noun < start && (noun + 1..start).all(may_part) && !reading.is(later, Traits::HAS_MARKER)
    }

    fn is_capitalised(&self, word: usize) -> bool {
        self.text.argument(&[word]).text.contains(char::is_uppercase)
    }

    fn is_predicate(&self, word: usize) -> bool {
        self.reading.is(word, Traits::COPULAR | Traits::HAS_SUBJECT)
    }

    /// The first word of a sentence has a capital anyway, so there the tag decides.
    fn is_name(&self, word: usize) -> bool {
        let is_first = (0..word).all(|before| self.reading.tree.dep(before) == Dep::Punct);
        self.is_capitalised(word) && self.reading.is(word, if is_first { Traits::PROPN } else { NOUNS })
    }

    fn of_phrase(&self, noun: usize) -> Option<usize> {
        let is_next =
            |&phrase: &usize| self.reading.edges(phrase).0 == noun + 1 && self.reading.form(noun + 1) == WORDS.of;
        self.reading.tree.by(noun, Dep::Nmod).find(is_next)
    }

    /// Where the attributes before a noun start, without those that `stops` at and all before them.
    fn start(&self, noun: usize, stops: impl Fn(usize) -> bool) -> usize {
        let (reading, tree) = (self.reading, &self.reading.tree);
        let mut start = noun;
        for word in tree.dependents(noun).rev().filter(|&word| word < noun && tree.dep(word) != Dep::Punct) {
            let is_attribute =
                matches!(tree.dep(word), Dep::Amod | Dep::Compound) && tree.first(word, Dep::Conj).is_none();
            if !is_attribute || stops(word) || reading.form(start - 1) == "," {
                break;
            }
            start = reading.edges(word).0;
        }
        start
    }

    fn classes(&self, noun: usize) -> Vec<String> {
        let reading = self.reading;
        if let Some(sorted) = self.of_phrase(noun).filter(|_| has_noun(&WORDS.sorts, reading.form(noun))) {
            // "A member of the council" is no council.
            let is_whole =
                reading.tree.first(sorted, [Dep::Det, Dep::NmodPoss]).is_some() && !reading.is(sorted, Traits::PLURAL);
            return if is_whole { Vec::new() } else { self.classes(sorted) };
        }
        if !reading.is(noun, Traits::NOUN) || self.is_name(noun) {
            return Vec::new();
        }
        let start = self.start(noun, |word| reading.is(word, Traits::SUPERLATIVE | Traits::COMPARATIVE));
        let phrase = self.phrase(start, noun).to_lowercase().replace(" - ", "-");
        class_names(&Vec::from_iter(phrase.split_whitespace()))
    }

    /// The items of the list that `first` starts, up to `class` if that is one of them.
    fn instances(&self, first: usize, class: usize) -> Vec<String> {
        let items = self.reading.items(first).filter(|&item| (class < first || item < class) && !self.is_other(item));
        // "Paris, a city, and Rome"; "the composer Haydn and his wife"
        let is_single = !self.reading.is(class, Traits::PLURAL) && self.apposition_joins(first, class);
        items.take(if is_single { 1 } else { usize::MAX }).filter_map(|item| self.instance(item)).collect()
    }

    fn apposition_joins(&self, first: usize, class: usize) -> bool {
        [first, class].into_iter().any(|word| self.apposition(word).is_some_and(|it| (it.0, it.1) == (class, first)))
    }

    fn instance(&self, noun: usize) -> Option<String> {
        let (reading, tree) = (self.reading, &self.reading.tree);
        let (start, end) = if self.is_name(noun) {
            let is_title =
                |word| reading.is(word, Traits::ROLE | Traits::HONORIFIC) && reading.is(noun, Traits::FULL_NAME);
            let rest = tree.by(noun, [Dep::Flat, Dep::Nummod, Dep::Compound]).filter(|&word| word > noun);
            let last = rest.map(|word| reading.edges(word).1).max().unwrap_or(noun);
            // "University of Oxford"
            let end = self.of_phrase(noun).filter(|&word| self.is_name(word));
            let end = end.map(|word| tree.by(word, Dep::Flat).next_back().unwrap_or(word));
            // The parser sees no capitals, and so may end a name early.
            let end = end.unwrap_or(last);
            let goes_on = |word: &usize| self.is_capitalised(*word) && reading.is(*word, NOUNS);
            let end = (end + 1..tree.words().end).take_while(goes_on).last().unwrap_or(end);
            (self.start(noun, |word| !self.is_capitalised(word) || is_title(word)), end)
        } else {
            // "His brother" and "the fall of Rome" are no kinds of thing.
            let is_particular =
                tree.first(noun, [Dep::NmodPoss, Dep::Nummod]).is_some() || self.of_phrase(noun).is_some();
            if !reading.is(noun, NOUNS) || is_particular || has_noun(&WORDS.vague, reading.form(noun)) {
                return None;
            }
            (self.start(noun, |word| WORDS.empty_attributes.has(reading.form(word))), noun)
        };
        let phrase = self.phrase(start, end);
        let is_opening = start == 0 && !reading.is(start, Traits::PROPN) && !self.is_name(noun);
        let is_plain =
            end - start < MOST_NAME_WORDS && phrase.contains(char::is_alphabetic) && !phrase.contains(['<', '>']);
        is_plain.then(|| if is_opening { phrase.to_lowercase() } else { phrase })
    }

    fn phrase(&self, start: usize, end: usize) -> String {
        let words = (start..=end).filter(|&word| self.reading.tree.dep(word) != Dep::Punct || word == end);
        self.text.argument(&Vec::from_iter(words)).text
    }
}
