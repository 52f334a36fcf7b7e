//! The mentions of entities in one passage, with what its parse says of each.

use std::ops::Range;

use super::axes::{Axes, Nature};
use super::english::ENGLISH;
use crate::document::Sentence;
use crate::error::Result;
use crate::syntax::{Dep, Deps, Reading, SUBJECTS, Traits};
use crate::task::document::ParsedPassage;
use crate::task::{labelled, oie};

/// Words of a mention's clause that a question keeps on each side of it.
const CLAUSE_REACH: usize = 14;
const TELLING: Traits = Traits::ROLE.with(Traits::HONORIFIC).with(Traits::MALE).with(Traits::FEMALE);
const OPENERS: Deps = Deps::of(&[Dep::Mark, Dep::Cc, Dep::Punct]);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Name,
    Pronoun,
    /// "The company", with nothing of its own to say which.
    Definite,
    Phrase,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Subject,
    Object,
    Possessor,
    /// A part of another noun phrase.
    Modifier,
    Oblique,
}

pub struct Mention {
    pub kind: Kind,
    /// Of its segment's text, as is `clause`.
    pub bytes: Range<usize>,
    pub clause: Range<usize>,
    /// Words of the passage, as are `head`, `predicate` and `equal`.
    pub words: Range<usize>,
    pub head: usize,
    pub predicate: usize,
    /// What its predicate depends on.
    pub governor: usize,

    /// The head of the mention that it stands in apposition to, or is said to be.
    pub equal: Option<usize>,
    /// Which of its sentence's given mentions it is.
    pub given: Option<usize>,
    /// Its words in their normal forms, without any determiner.
    pub key: Vec<String>,
    pub titles: Vec<String>,
    pub alias: Option<String>,
    pub traits: Traits,
    pub nature: Nature,
    pub role: Role,
    /// It depends on its predicate directly.
    pub is_argument: bool,
    pub is_prominent: bool,
    pub is_list: bool,
    pub is_quoted: bool,
    pub speaks: bool,
    /// It does what firms do, other than speak.
    pub acts: bool,
}

/// A passage of the text. Its length is bounded, which a sentence's is not.
pub struct Segment {
    pub text: String,
    /// The byte of its sentence at which it starts.
    pub start: usize,
    /// In order.
    pub mentions: Vec<Mention>,
}

/// Turns a passage's words into bytes of its segment.
pub struct Locator<'a> {
    sentence: &'a Sentence,
    words: Range<usize>,
}

impl<'a> Locator<'a> {
    pub fn new(sentence: &'a Sentence, parsed: &ParsedPassage) -> Self {
        Self { sentence, words: parsed.passage.range.clone() }
    }

    pub fn start(&self) -> usize {
        self.sentence.word_bytes[self.words.start].start
    }

    pub fn bytes(&self, words: &Range<usize>) -> Range<usize> {
        let bytes = self.sentence.bytes_of(&(self.words.start + words.start..self.words.start + words.end));
        bytes.start - self.start()..bytes.end - self.start()
    }

    /// With the full stop that a passage leaves out.
    pub fn text(&self) -> &'a str {
        let next = self.sentence.word_bytes.get(self.words.end).map(|word| word.start);
        let end = next
            .map_or(self.sentence.text.len(), |next| next + usize::from(self.sentence.text[next..].starts_with('.')));
        self.sentence.text[self.start()..end].trim_end()
    }

    /// The given mentions that start here: each one's number, words and head.
    pub fn given(&self, reading: &Reading) -> Vec<(usize, Range<usize>, usize)> {
        let all = self.sentence.given.iter().flat_map(|given| &given.mentions).enumerate();
        let own = all.filter_map(|(number, (bytes, _))| {
            let words = Some(self.sentence.words_of(bytes)).filter(|words| self.words.contains(&words.start))?;
            let words = words.start - self.words.start..words.end.min(self.words.end) - self.words.start;
            let head = words.clone().min_by_key(|&word| reading.tree.ancestry(word).count())?;
            Some((number, words, head))
        });
        own.collect()
    }
}

impl Segment {
    pub fn new(sentence: &Sentence, parsed: &ParsedPassage, axes: &Axes) -> Result<Self> {
        let locator = Locator::new(sentence, parsed);
        let mut mentions = parsed.read(sentence, |reading, renderer| {
            let facts = oie::mentions(reading, renderer);
            let mention = |span| Mention::new(reading, &locator, &facts, span);
            Vec::from_iter(spans(reading, &locator).into_iter().map(mention))
        });
        axes.measure(&mut mentions)?;
        Ok(Self { text: locator.text().to_owned(), start: locator.start(), mentions })
    }

    pub fn text_of(&self, mention: &Mention) -> String {
        Vec::from_iter(self.text[mention.bytes.clone()].split_whitespace()).join(" ")
    }
}

struct Span {
    words: Range<usize>,
    head: usize,
    is_name: bool,
    given: Option<usize>,
}

/// The given mentions, and as their rivals those found elsewhere in the passage.
fn spans(reading: &Reading, locator: &Locator) -> Vec<Span> {
    let (tree, start) = (&reading.tree, locator.words.start);
    let pronouns = tree.words().filter(|&word| pronoun(reading, word).is_some());
    let mut spans =
        Vec::from_iter(pronouns.map(|head| Span { words: head..head + 1, head, is_name: false, given: None }));
    for found in labelled::Mention::all(locator.sentence, reading, start) {
        let (Some(head), is_name) = (found.head.map(|head| head - start), found.kind == labelled::Kind::Name) else {
            continue;
        };
        let mut words = found.words.start - start..found.words.end - start;
        if found.is_common_noun() && !reading.is(head, Traits::TIME | Traits::NUM | Traits::SYM | Traits::BOUND) {
            let openers = tree.by(head, [Dep::Det, Dep::NmodPoss]).map(|word| reading.edges(word).0);
            words.start = openers.fold(words.start, usize::min);
        } else if !is_name {
            continue;
        }
        // The "It" of a title is no pronoun.
        spans.retain(|span| !is_name || span.is_name || span.words.len() > 1 || !words.contains(&span.head));
        let last = reading.items(head).last().filter(|&last| last >= words.end && tree.dep(head) != Dep::Conj);
        let last = last.map(|last| tree.by(last, Dep::Flat).fold(last, usize::max));
        spans.push(Span { words: words.clone(), head, is_name, given: None });
        spans.extend(last.map(|last| Span { words: words.start..last + 1, head, is_name: false, given: None }));
    }
    for (number, words, head) in locator.given(reading) {
        let is_list = |words: &Range<usize>| is_list(reading, words, head);
        let is_replaced = |span: &mut Span| {
            let is_same = span.head == head || span.is_name && span.words.contains(&head);
            span.given.is_none()
                && is_same
                && (span.is_name && span.words == words || is_list(&span.words) == is_list(&words))
        };
        let replaced = Vec::from_iter(spans.extract_if(.., is_replaced));
        let is_name = replaced.iter().any(|span| span.is_name) || reading.is(head, Traits::PROPN) && !is_list(&words);
        if is_name || !reading.is(head, Traits::VERB) {
            spans.push(Span { words, head, is_name, given: Some(number) });
        }
    }
    spans.sort_by_key(|span| (span.words.end, span.words.start));
    spans
}

fn is_list(reading: &Reading, words: &Range<usize>, head: usize) -> bool {
    reading.items(head).skip(1).any(|item| words.contains(&item))
}

/// Not the empty "it" of "it rains".
fn pronoun(reading: &Reading, word: usize) -> Option<Traits> {
    let traits = Traits::from_tag(ENGLISH.pronouns.get(reading.form(word))?);
    let is_empty = reading.tree.dep(word) == Dep::Expl
        || SUBJECTS.has(reading.tree.dep(word)) && reading.is(reading.tree.head(word), Traits::IMPERSONAL);
    (!traits.any(Traits::NEUTER) || !is_empty && reading.is(word, Traits::PRON)).then_some(traits)
}

impl Mention {
    fn new(reading: &Reading, locator: &Locator, facts: &[oie::Mention], span: Span) -> Self {
        let (tree, Span { words, is_name, given, .. }) = (&reading.tree, &span);
        let above =
            |word: usize, deps: Deps| tree.ancestry(word).find(|&word| !deps.has(tree.dep(word))).unwrap_or(word);
        let head = if *is_name { above(span.head, Dep::Flat.into()) } else { span.head };
        let (top, known) = (above(head, [Dep::Appos, Dep::Conj].into()), facts.iter().find(|known| known.word == head));
        let (pronoun, is_list) = (
            pronoun(reading, head).filter(|_| !is_name && words.len() == 1),
            !is_name && is_list(reading, words, head),
        );
        let is_content = |&word: &usize| {
            let is_opener = matches!(tree.dep(word), Dep::Det) && word == words.start;
            !is_opener && reading.form(word).contains(char::is_alphanumeric) && !reading.is(word, Traits::PART)
        };
        let mut key = Vec::from_iter(words.clone().filter(is_content).map(|word| reading.form(word).to_owned()));
        if key.is_empty() {
            key.push(reading.form(head).to_owned());
        }
        let titles = tree
            .dependents(head)
            .chain([head])
            .filter(|&word| *is_name && word < words.start && reading.is(word, Traits::NOUN | TELLING));
        let titles = Vec::from_iter(titles.filter(|&word| words.start - word <= 2));
        let traits = match pronoun {
            Some(traits) => traits,
            None if is_list => Traits::PLURAL,
            None if *is_name => {
                let titled =
                    titles.iter().map(|&word| reading.traits(word).only(TELLING)).fold(Traits::NONE, Traits::with);
                let own = reading.traits(words.start).only(Traits::MALE | Traits::FEMALE | Traits::HONORIFIC);
                let last = reading.traits(words.end - 1).only(Traits::COMPANY_SUFFIX | Traits::ORGANISATION);
                let has_article = words.start > 0
                    && tree.dep(words.start - 1) == Dep::Det
                    && titles.is_empty()
                    && (tree.head(words.start - 1) == head || tree.dep(head) == Dep::Compound);
                let article =
                    if has_article { Traits::DET | reading.traits(head).only(Traits::PLURAL) } else { Traits::NONE };
                titled | own | last | article
            }
            None => reading.traits(head).only(TELLING | Traits::PLURAL | Traits::ORGANISATION | Traits::EQUATED),
        };
        let is_definite = tree.by(head, Dep::Det).any(|word| ENGLISH.words.definite.has(reading.form(word)))
            && !is_list
            && !reading.is(head, Traits::COPULAR | Traits::HAS_SUBJECT) | reading.is(head, Traits::HAS_MARKER)
            && !key.iter().any(|word| ENGLISH.words.novel.has(word))
            && tree.dependents(head).all(|word| match tree.dep(word) {
                Dep::Nmod | Dep::Acl | Dep::AclRelcl => reading.is(word, Traits::SET_OFF),
                dep => dep != Dep::Appos,
            });
        let is_predicate = |&word: &usize| reading.is(word, Traits::VERB | Traits::COPULAR | Traits::HAS_SUBJECT);
        let predicate = tree.ancestry(head).skip(1).find(is_predicate).unwrap_or(tree.head(top));
        let equal = match tree.dep(head) {
            _ if is_list || reading.is(head, Traits::ENUMERATED | Traits::BRACKETED | Traits::PLURAL) => None,
            Dep::Appos => Some(tree.head(head)),
            _ => tree.first(head, SUBJECTS).filter(|_| reading.is(head, Traits::EQUATED)),
        };
        let clause = clause(reading, head, words);
        Self {
            kind: match () {
                () if *is_name => Kind::Name,
                () if pronoun.is_some() => Kind::Pronoun,
                () if is_definite => Kind::Definite,
                () => Kind::Phrase,
            },
            role: match tree.dep(top) {
                dep if SUBJECTS.has(dep) => Role::Subject,
                Dep::Obj | Dep::Iobj => Role::Object,
                Dep::NmodPoss => Role::Possessor,
                Dep::Compound | Dep::Amod | Dep::NmodDesc | Dep::Nmod | Dep::NmodUnmarked => Role::Modifier,
                _ => Role::Oblique,
            },
            bytes: locator.bytes(words),
            clause: locator.bytes(&clause),
            words: words.clone(),
            given: *given,
            titles: titles.iter().map(|&word| reading.form(word).to_owned()).collect(),
            alias: known.and_then(|known| known.alias.clone()),
            nature: Nature::default(),

            is_list,
            is_argument: tree.head(top) == predicate,
            is_prominent: reading.is(predicate, Traits::MAIN),
            is_quoted: known.map_or_else(
                || facts.iter().any(|other| other.word == tree.head(head) && other.is_quoted),
                |known| known.is_quoted,
            ),
            speaks: known.is_some_and(|known| known.speaks),
            acts: known.is_some_and(|known| known.is_acting && !known.speaks)
                && reading.is(predicate, Traits::AGENTIVE),
            governor: tree.head(predicate),
            head,
            predicate,
            equal,
            key,
            traits,
        }
    }

    /// Of a noun phrase.
    pub fn noun(&self) -> &str {
        &self.key[self.key.len() - 1]
    }

    /// A definite phrase that may stand for a name.
    pub fn is_description(&self) -> bool {
        self.kind == Kind::Definite
            && !self.traits.any(Traits::PLURAL)
            && (self.traits.any(Traits::ROLE | Traits::ORGANISATION) || ENGLISH.words.kinds.has(self.noun()))
    }
}

/// The words around a mention in the smallest clause that has a subject.
fn clause(reading: &Reading, head: usize, words: &Range<usize>) -> Range<usize> {
    let tree = &reading.tree;
    let is_whole = |&word: &usize| {
        tree.head(word) == word || reading.is(word, Traits::HAS_SUBJECT) && !reading.is(word, Traits::RELATIVE_SUBJECT)
    };
    let predicate = tree.ancestry(head).skip(1).find(is_whole).unwrap_or(head);
    let (first, last) = reading.edges(predicate);
    let subject = tree.first(predicate, SUBJECTS).map_or(first, |subject| reading.edges(subject).0);
    let first = if subject <= words.start { subject.min(predicate) } else { first };
    let first =
        (first.max(words.start.saturating_sub(CLAUSE_REACH))..words.start).find(|&word| !OPENERS.has(tree.dep(word)));
    let others = tree.by(predicate, [Dep::Conj, Dep::Parataxis]).filter(|&word| reading.is(word, Traits::HAS_SUBJECT));
    let next = others.map(|word| reading.edges(word).0).find(|&start| start >= words.end).unwrap_or(last + 1);
    let last = (words.end..next.min(words.end + CLAUSE_REACH)).rfind(|&word| !OPENERS.has(tree.dep(word)));
    first.unwrap_or(words.start)..last.map_or(words.end, |last| last + 1)
}
