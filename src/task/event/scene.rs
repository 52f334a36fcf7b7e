//! A passage with its words and phrases: the unit in which triggers and arguments are looked for.

use std::ops::Range;

use super::recipe::{Wording, has};
use crate::output::lemma::lemma;
use crate::syntax::{Dep, Deps, Extent, Language, Reading, Traits};
use crate::task::document::{Parsed, ParsedPassage, argument};
use crate::triple::Argument;

const INSIDE_PHRASE: Deps = Deps::of(&[Dep::Compound, Dep::Flat, Dep::Amod, Dep::Nummod, Dep::NmodDesc, Dep::Fixed]);
/// No phrase starts or ends with one of these.
const LINKING: Traits = Traits::ADP.with(Traits::CCONJ).with(Traits::SCONJ).with(Traits::AUX).with(Traits::PART);

/// Its bytes count from the start of `text`, and its words from the start of the passage.
pub struct Scene<'a> {
    pub parsed: &'a Parsed,
    pub passage: &'a ParsedPassage,
    /// The byte of the sentence at which `text` starts.
    start: usize,
    pub text: &'a str,
    pub words: Vec<Word<'a>>,
    pub given: Vec<Given<'a>>,
}

pub struct Word<'a> {
    pub bytes: Range<usize>,
    pub form: &'a str,
    pub lemma: String,
    pub traits: Traits,
    /// An article, a quotation mark or the like, which may stand between a cue and its argument.
    pub is_filler: bool,
    /// The phrase that it heads.
    pub phrase: Range<usize>,
    /// Whether that is a noun phrase, and no mere part of one.
    pub is_mention: bool,
    /// Itself, or the noun that a relative word stands for.
    pub referent: usize,
    /// The first word under it.
    edge: usize,
    depth: usize,
}

/// A mention that the input gives.
pub struct Given<'a> {
    pub bytes: Range<usize>,
    pub words: Range<usize>,
    pub kind: Option<&'a str>,
}

impl<'a> Scene<'a> {
    pub fn all(parsed: &'a Parsed, wording: &Wording) -> Vec<Self> {
        let sentence = &parsed.sentence;
        let starts = parsed.passages.iter().skip(1).map(|next| sentence.word_bytes[next.passage.range.start].start);
        let ends = starts.chain([sentence.text.len()]);
        let mut start = 0;
        let scene = |(passage, end)| Self::new(parsed, passage, std::mem::replace(&mut start, end)..end, wording);
        parsed.passages.iter().zip(ends).map(scene).collect()
    }

    fn new(parsed: &'a Parsed, passage: &'a ParsedPassage, bytes: Range<usize>, wording: &Wording) -> Self {
        let (sentence, start) = (&parsed.sentence, bytes.start);
        let shifted = |bytes: &Range<usize>| bytes.start - start..bytes.end - start;
        let words = passage.read(sentence, |reading, _| {
            let word = |(word, form): (usize, &'a String)| {
                let (traits, tree) = (reading.traits(word), &reading.tree);
                let class = traits.word_class().names().next().filter(|_| parsed.language == Language::English);
                Word {
                    bytes: shifted(&sentence.word_bytes[passage.passage.range.start + word]),
                    form,
                    lemma: class.map_or_else(|| form.clone(), |class| lemma(form, class)),
                    traits,
                    is_filler: has(&wording.articles, form),
                    phrase: phrase(reading, word),
                    is_mention: traits.any(Traits::NOMINAL) && !INSIDE_PHRASE.has(tree.dep(word)),
                    referent: reading.antecedent(word).unwrap_or(word),
                    edge: reading.edges(word).0,
                    depth: tree.ancestry(word).count(),
                }
            };
            Vec::from_iter(passage.passage.words.iter().enumerate().map(word))
        });
        let mentions = sentence.given.iter().flat_map(|given| &given.mentions);
        let own = Vec::from_iter(mentions.filter(|(mention, _)| bytes.contains(&mention.start)));
        let end = own.iter().map(|(mention, _)| mention.end).fold(bytes.end, usize::max);
        let mut scene = Self { parsed, passage, start, text: &sentence.text[start..end], words, given: Vec::new() };
        for (mention, kind) in own {
            let (bytes, last) = (shifted(mention), scene.words.len() - 1);
            let words = scene.words_of(&bytes);
            let words = words.start.min(last)..words.end.clamp(words.start.min(last) + 1, last + 1);
            scene.given.push(Given { bytes, words, kind: kind.as_deref() });
        }
        scene.given.sort_by_key(|given| (given.bytes.start, given.bytes.end, given.kind));
        scene
    }

    pub fn is(&self, word: usize, traits: Traits) -> bool {
        self.words[word].traits.any(traits)
    }

    pub fn bytes_of(&self, words: &Range<usize>) -> Range<usize> {
        self.words[words.start].bytes.start..self.words[words.end - 1].bytes.end
    }

    /// The words that some bytes touch.
    pub fn words_of(&self, bytes: &Range<usize>) -> Range<usize> {
        let first = self.words.partition_point(|word| word.bytes.end <= bytes.start);
        first..self.words.partition_point(|word| word.bytes.start < bytes.end)
    }

    /// The highest of some words that can head a phrase.
    pub fn head_of(&self, words: impl Iterator<Item = usize>) -> Option<usize> {
        let words = words.filter(|&word| !self.is_linking(word) && !self.words[word].is_filler);
        words.min_by_key(|&word| self.words[word].depth)
    }

    fn is_linking(&self, word: usize) -> bool {
        let form = self.words[word].form;
        self.is(word, LINKING) || !form.contains(char::is_alphanumeric) && !self.is(word, Traits::SYM)
    }

    /// The length of the path between two words in the tree, on which the items of a list are one.
    pub fn arcs(&self, one: usize, other: usize) -> usize {
        let tree = &self.passage.tree;
        let climb = |from: usize, to: usize| {
            let own = tree.ancestry(from).take_while(|&word| tree.ancestry(to).all(|above| above != word));
            own.filter(|&word| !matches!(tree.dep(word), Dep::Conj | Dep::Appos) || self.is(word, Traits::VERB)).count()
        };
        climb(one, other) + climb(other, one)
    }

    pub fn is_time(&self, head: usize) -> bool {
        let (word, tree) = (&self.words[head], &self.passage.tree);
        let is_year = word.form.len() == 4 && word.form.parse().is_ok_and(|year: u32| (1000..2200).contains(&year));
        let is_day = self.is(head, Traits::NUM) && tree.dependents(head).any(|word| self.is(word, Traits::TIME));
        self.is(head, Traits::TIME) || is_year || is_day
    }

    /// What is left of a phrase on its head's side of the words `apart`, without loose ends.
    pub fn clipped(&self, mut words: Range<usize>, head: usize, apart: &Range<usize>) -> Range<usize> {
        if head < apart.start && apart.start < words.end {
            words.end = apart.start;
        } else if apart.end <= head && words.start < apart.end {
            words.start = apart.end;
        }
        let forms = |words: Range<usize>| self.words[words].iter().map(|word| word.form);
        let closes = |words: &Range<usize>| {
            self.words[words.end - 1].form == ")" && forms(words.clone()).any(|form| form == "(")
        };
        let is_loose = |word: usize| {
            self.is_linking(word)
                || self.words[word].is_filler
                || self.is(word, Traits::ADV) && !self.is(word, Traits::TIME)
        };
        while words.end - 1 > head && is_loose(words.end - 1) && !closes(&words) {
            words.end -= 1;
        }
        while words.start < head && self.is_linking(words.start) {
            words.start += 1;
        }
        words
    }

    pub fn starts_list(&self, head: usize) -> bool {
        self.passage.tree.first(head, Dep::Conj).is_some()
    }

    /// Its text as if it denied nothing.
    pub fn affirmed(&self) -> String {
        self.without((0..self.words.len()).filter(|&word| self.is(word, Traits::NEGATOR | Traits::NEGATIVE)))
    }

    /// Its text with spaces for some words, so that the others keep their bytes.
    pub fn without(&self, words: impl IntoIterator<Item = usize>) -> String {
        let mut text = self.text.to_owned();
        for bytes in words.into_iter().map(|word| &self.words[word].bytes) {
            text.replace_range(bytes.clone(), &" ".repeat(bytes.len()));
        }
        text
    }

    /// The heads and words of the items of the list that `head` starts, as far as `words` reach.
    pub fn items(&self, words: Range<usize>, head: usize) -> Vec<(usize, Range<usize>)> {
        let is_item = |&item: &usize| item > head && words.contains(&item) && self.words[item].is_mention;
        let others = self.passage.tree.by(head, Dep::Conj).filter(is_item);
        let heads = Vec::from_iter(std::iter::once(head).chain(others));
        let start = |index: usize| match heads.get(index) {
            _ if index == 0 => words.start,
            Some(&item) => self.words[item].edge.max(heads[index - 1] + 1),
            None => words.end,
        };
        let item =
            |(index, &item): (usize, &usize)| (item, self.clipped(start(index)..start(index + 1), item, &(0..0)));
        heads.iter().enumerate().map(item).collect()
    }

    pub fn argument(&self, bytes: &Range<usize>) -> Argument {
        argument(&self.parsed.sentence, self.start + bytes.start..self.start + bytes.end)
    }

    /// The name that a pronoun or short form refers to.
    pub fn entity(&self, head: usize) -> Option<&'a str> {
        let head = self.passage.passage.range.start + head;
        self.parsed.entities.iter().find(|(word, _)| *word == head).map(|(_, name)| name.as_str())
    }
}

/// The unbroken stretch of a word's mention, with the rest of any list that it starts.
fn phrase(reading: &Reading, head: usize) -> Range<usize> {
    if !reading.is(head, Traits::NOMINAL) {
        return head..head + 1;
    }
    let words = reading.list(head, Extent::Genitive, &[]);
    let joins = |&one: &usize, &next: &usize| (one + 1..next).all(|word| reading.tree.dep(word) == Dep::Punct);
    let run = words.chunk_by(joins).find(|run| run.contains(&head));
    run.map_or(head..head + 1, |run| run[0]..run[run.len() - 1] + 1)
}
