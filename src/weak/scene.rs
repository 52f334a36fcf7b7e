//! A record as the voters see it, and the items on which they vote.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::words::{self, Word};
use crate::document::{Sentence, overlap};
use crate::error::Result;
use crate::io::labelled::{LabelledRecord, Labelling};
use crate::syntax::Tree;

/// Patterns see no more than this many words on either side of an item.
const CONTEXT: usize = 60;

pub struct Scene<'a> {
    pub record: &'a LabelledRecord,
    pub sentences: Vec<Sentence>,
    pub words: Vec<Word>,
    /// The given ones come first, in their order.
    pub mentions: Vec<Mention>,
    /// The mentions that start at each word.
    starts: BTreeMap<usize, Vec<usize>>,
    /// In order. Empty unless a rule has a path.
    pub parses: Vec<Parse>,
}

pub struct Parse {
    /// The code points and the form of each of the parser's words.
    pub words: Vec<(Range<usize>, String)>,
    pub tree: Tree,
}

pub struct Mention {
    pub chars: Range<usize>,
    pub words: Range<usize>,
    /// Absent until it has been judged.
    pub labelling: Option<Labelling>,
    /// For `typing`.
    pub types: Vec<String>,
    pub source: Source,
    /// The input gives it or the parser finds it, so a zero-shot voter has considered it.
    pub is_considered: bool,
    /// It lost to a mention that overlaps it.
    pub is_dropped: bool,
}

/// In order of precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Given,
    /// A zero-shot voter's pair or argument.
    Extracted,
    /// A name of the knowledge base.
    Known,
    /// The parser's, or a rule's.
    Proposed,
}

/// Something to label. One that is a single mention has it in both slots.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Item<'a> {
    pub scene: usize,
    /// The subject and the object, or the trigger and the argument.
    pub slots: [usize; 2],
    /// For a role, the type of its event.
    pub event: Option<&'a str>,
}

impl Item<'_> {
    pub fn single(scene: usize, mention: usize) -> Self {
        Self { scene, slots: [mention; 2], event: None }
    }

    /// Whether two pairs have the same first mention.
    pub fn is_sibling(&self, other: &Self) -> bool {
        (self.scene, self.slots[0]) == (other.scene, other.slots[0])
    }
}

/// How far apart the mentions of a pair are, or may be.
#[derive(Clone, Copy)]
pub struct Reach {
    /// Between them.
    pub words: usize,
    /// 0 within one sentence.
    pub sentences: usize,
}

impl Reach {
    pub fn allows(self, distance: Self) -> bool {
        distance.words <= self.words && distance.sentences <= self.sentences
    }
}

impl Mention {
    pub fn kind(&self) -> Option<&str> {
        self.labelling.as_ref()?.label.as_deref()
    }
}

impl<'a> Scene<'a> {
    /// Where the types of mentions are the labels, `keeps_types` is false and they are not read.
    pub fn new(record: &'a LabelledRecord, keeps_types: bool) -> Result<Self> {
        let mut sentences = match record.mentions.is_empty() && record.pairs.is_none() {
            true => crate::text::sentences(&record.id, &record.text),
            false => record.sentences()?,
        };
        let given = sentences.iter_mut().flat_map(|sentence| &mut sentence.given).flat_map(|given| &mut given.mentions);
        given.for_each(|(_, kind)| _ = kind.take_if(|_| !keeps_types));
        let cuts = HashSet::<usize>::from_iter(record.mentions.iter().flat_map(|given| [given.start, given.end]));
        let mut words = words::split(&record.text, char::is_alphanumeric, |at| cuts.contains(&at));
        for word in &mut words {
            word.sentence = sentences.partition_point(|sentence| sentence.char_start <= word.chars.start);
        }
        let mut scene =
            Self { record, sentences, words, mentions: Vec::new(), starts: BTreeMap::new(), parses: vec![] };
        for (index, given) in record.mentions.iter().enumerate() {
            // A mention of only the `#` of a hashtag goes by the word after it.
            let words = scene.words_of(&(given.start..given.end));
            let words = words.start..words.end.max(words.start + 1);
            if words.end > scene.words.len() {
                return Err(record.fault(format_args!("mention {index} has no word in it")));
            }
            scene.push(given.start..given.end, words, Source::Given);
            scene.mentions[index].labelling =
                given.labelling.label.as_ref().filter(|_| keeps_types).map(Labelling::sure);
        }
        Ok(scene)
    }

    pub fn is_given(&self) -> bool {
        !self.record.mentions.is_empty() || self.record.pairs.is_some()
    }

    fn push(&mut self, chars: Range<usize>, words: Range<usize>, source: Source) -> usize {
        self.starts.entry(words.start).or_default().push(self.mentions.len());
        let is_considered = source == Source::Given;
        self.mentions.push(Mention {
            chars,
            words,
            labelling: None,
            types: vec![],
            source,
            is_considered,
            is_dropped: false,
        });
        self.mentions.len() - 1
    }

    pub fn mention(&self, words: &Range<usize>) -> Option<usize> {
        self.starting(words.start..words.start + 1).find(|&index| self.mentions[index].words == *words)
    }

    /// The mention of these words, which is added if there is none.
    pub fn add(&mut self, words: Range<usize>, source: Source) -> Option<usize> {
        let own = self.words.get(words.clone())?;
        let chars = own.first()?.chars.start..own.last()?.chars.end;
        let index = self.mention(&words).unwrap_or_else(|| self.push(chars, words, source));
        self.mentions[index].source = self.mentions[index].source.min(source);
        Some(index)
    }

    /// The mentions that start at some words, in the order of the text.
    pub fn starting(&self, words: Range<usize>) -> impl Iterator<Item = usize> {
        let all = self.starts.range(words).flat_map(|(_, mentions)| mentions);
        all.copied().filter(|&index| !self.mentions[index].is_dropped)
    }

    /// The words that some code points touch.
    pub fn words_of(&self, chars: &Range<usize>) -> Range<usize> {
        let first = self.words.partition_point(|word| word.chars.end <= chars.start);
        first..self.words.partition_point(|word| word.chars.start < chars.end).max(first)
    }

    pub fn text(&self, words: &Range<usize>) -> &str {
        match &self.words[words.clone()] {
            [] => "",
            own => &self.record.text[own[0].bytes.start..own[own.len() - 1].bytes.end],
        }
    }

    /// What stands for a mention in a look-up.
    pub fn key(&self, mention: usize) -> String {
        words::key(&self.words[self.mentions[mention].words.clone()])
    }

    pub fn spans(&self, slots: [usize; 2]) -> [Range<usize>; 2] {
        slots.map(|slot| self.mentions[slot].words.clone())
    }

    pub fn between(&self, slots: [usize; 2]) -> Range<usize> {
        let [one, other] = self.spans(slots);
        let start = one.end.min(other.end);
        start..one.start.max(other.start).max(start)
    }

    pub fn distance(&self, slots: [usize; 2]) -> Reach {
        let [one, other] = self.spans(slots).map(|words| self.words[words.start].sentence);
        Reach { words: self.between(slots).len(), sentences: one.abs_diff(other) }
    }

    /// The other mentions within reach of one.
    pub fn near(&self, mention: usize, reach: Reach) -> impl Iterator<Item = usize> {
        let own = &self.mentions[mention].words;
        let around = own.start.saturating_sub(reach.words.saturating_add(CONTEXT))
            ..own.end.saturating_add(reach.words).saturating_add(1);
        self.starting(around).filter(move |&other| {
            !overlap(own, &self.mentions[other].words) && reach.allows(self.distance([mention, other]))
        })
    }

    /// The words of the sentences that an item touches.
    pub fn context(&self, slots: [usize; 2]) -> Range<usize> {
        let [one, other] = self.spans(slots);
        let (start, end) = (one.start.min(other.start), one.end.max(other.end));
        let first = self.words.partition_point(|word| word.sentence < self.words[start].sentence);
        let last = self.words.partition_point(|word| word.sentence <= self.words[end - 1].sentence);
        first.max(start.saturating_sub(CONTEXT))..last.min(end + CONTEXT)
    }
}
