//! What needs a document's sentences in order: names for pronouns, groups, and the account of what was skipped.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::pipeline::{Analysed, Found};
use crate::error::{Error, Result};
use crate::task::oie::Resolver;
use crate::text::{Verdict, leans_foreign};
use crate::triple::Triple;

/// After this many foreign sentences in a row, a doubtful one is taken to be foreign too.
const FOREIGN_RUN: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub enum Extracted {
    /// The triples of one sentence.
    Triples(Vec<Triple>),
    /// Follows a document of which some sentences, but not most, were skipped for their language.
    Foreign { doc: Arc<str>, language: &'static str, sentences: usize },
    /// Follows all else of a document that had a sentence.
    End { doc: Arc<str>, sentences: usize },
    /// All that has been read so far has been given, so it is a good time to flush.
    Pause { sentences: usize, not_prose: usize },
}

#[derive(Default)]
pub struct Tracker {
    document: Option<Document>,
    sentences: usize,
    not_prose: usize,
}

#[derive(Default)]
struct Document {
    name: Arc<str>,
    resolver: Resolver,
    groups: usize,
    sentences: usize,
    english: usize,
    foreign: BTreeMap<&'static str, usize>,
    foreign_run: usize,
}

impl Tracker {
    /// Takes each chunk in order, then `None`.
    pub fn follow(&mut self, chunk: Option<Vec<Result<Analysed>>>) -> Vec<Result<Extracted>> {
        let mut results = Vec::new();
        if chunk.is_none() {
            results.extend(self.document.take().into_iter().flat_map(Document::close));
        }
        for analysed in chunk.into_iter().flatten() {
            if !analysed.as_ref().is_ok_and(|analysed| analysed.sentence.index > 0) {
                results.extend(self.document.take().into_iter().flat_map(Document::close));
            }
            results.extend(analysed.map(|analysed| self.read(analysed)).transpose());
        }
        results.push(Ok(Extracted::Pause { sentences: self.sentences, not_prose: self.not_prose }));
        results
    }

    fn read(&mut self, Analysed { sentence, verdict, passages, .. }: Analysed) -> Option<Extracted> {
        let document =
            self.document.get_or_insert_with(|| Document { name: sentence.doc.clone(), ..Document::default() });
        self.sentences += 1;
        document.sentences += 1;
        self.not_prose += usize::from(verdict == Verdict::NotProse);
        let is_in_doubt = document.foreign_run >= FOREIGN_RUN && leans_foreign(&sentence);
        match (verdict, document.language()) {
            (Verdict::Foreign(language), _) => document.skip(language),
            (Verdict::Prose, Some(language)) if is_in_doubt => document.skip(language),
            (Verdict::Prose, _) => {
                (document.english, document.foreign_run) = (document.english + 1, 0);
                let triples = passages.into_iter().flat_map(|found| document.complete(found));
                let triples = Vec::from_iter(triples.map(|triple| Triple { page: sentence.page, ..triple }));
                return (!triples.is_empty()).then_some(Extracted::Triples(triples));
            }
            (Verdict::NotProse, _) => {}
        }
        // A pronoun after a gap may refer to something inside it.
        document.resolver.resolve(Vec::new());
        None
    }
}

impl Document {
    fn skip(&mut self, language: &'static str) {
        *self.foreign.entry(language).or_default() += 1;
        self.foreign_run += 1;
    }

    fn language(&self) -> Option<&'static str> {
        self.foreign.iter().max_by_key(|&(_, count)| count).map(|(language, _)| *language)
    }

    fn complete(&mut self, Found { facts, mentions, .. }: Found) -> Vec<Triple> {
        let entities = self.resolver.resolve(mentions);
        let mut predicate = None;
        let triples = facts.into_iter().map(|mut fact| {
            let texts = [fact.triple.subject.text.clone(), fact.triple.object.text.clone()];
            for (argument, head) in [&mut fact.triple.subject, &mut fact.triple.object].into_iter().zip(fact.heads) {
                let entity = entities.iter().find(|(word, _)| Some(*word) == head).map(|(_, name)| name);
                argument.entity = entity.filter(|name| !texts.iter().any(|text| text.contains(name.as_str()))).cloned();
            }
            // A clause's facts are adjacent.
            self.groups += usize::from(std::mem::replace(&mut predicate, fact.predicate) != fact.predicate);
            Triple { group: fact.predicate.map(|_| self.groups - 1), ..fact.triple }
        });
        triples.collect()
    }

    fn close(self) -> impl Iterator<Item = Result<Extracted>> {
        let end = Extracted::End { doc: self.name.clone(), sentences: self.sentences };
        self.account().into_iter().chain([Ok(end)])
    }

    fn account(self) -> Option<Result<Extracted>> {
        let (language, sentences) = (self.language()?, self.foreign.values().sum());
        if sentences <= self.english {
            return Some(Ok(Extracted::Foreign { doc: self.name, language, sentences }));
        }
        let total = sentences + self.english;
        let cause =
            format!("skipped {sentences} of {total} sentences, which look like {language}; t2t reads only English");
        Some(Err(Error::input(self.name, cause)))
    }
}
