//! What needs a document's sentences in order: names for pronouns, groups, and the account of what was skipped.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Bookmark;
use super::pipeline::{Analysed, Fact, Found};
use super::whole::MOST_SENTENCES;
use crate::error::{Error, Result};
use crate::task::document::Parsed;
use crate::task::oie::Resolver;
use crate::text::{Language, Verdict, leans_foreign};
use crate::triple::Triple;

/// After this many foreign sentences in a row, a doubtful one is taken to be foreign too.
const FOREIGN_RUN: usize = 2;

/// One item of the stream that [`Engine::extract`](super::Engine::extract) gives.
#[derive(Clone, Debug, PartialEq)]
pub enum Extracted {
    /// The triples of one sentence.
    Triples(Vec<Triple>),
    /// Follows a document of which some sentences, but not most, were skipped for their language.
    Foreign {
        /// The document's name.
        doc: Arc<str>,
        /// The commonest language among them.
        language: &'static str,
        /// How many were skipped.
        sentences: usize,
    },
    /// Follows all else of a document that had a sentence.
    End {
        /// The document's name.
        doc: Arc<str>,
        /// How many it had.
        sentences: usize,
        /// How many of those were skipped as not prose.
        not_prose: usize,
    },
    /// All that has been read so far has been given, so it is a good time to flush.
    /// There is no bookmark inside a document that the task reads whole.
    Pause {
        /// How many the whole run has read.
        sentences: usize,
        /// How many of those were skipped as not prose.
        not_prose: usize,
        /// From where the run can be resumed.
        bookmark: Option<Bookmark>,
    },
}

/// What the tracker hands on.
pub enum Step {
    Ready(Result<Extracted>),
    /// A document's prose, for a task that reads it whole.
    Whole(Vec<Parsed>),
}

impl Step {
    pub fn ready(self) -> Option<Result<Extracted>> {
        if let Self::Ready(result) = self { Some(result) } else { None }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Tracker {
    /// Sentences and errors taken.
    items: usize,
    keeps_documents: bool,
    document: Option<Document>,
    sentences: usize,
    not_prose: usize,
}

#[derive(Default, Serialize, Deserialize)]
struct Document {
    name: Arc<str>,
    resolver: Resolver,
    groups: usize,
    sentences: usize,
    read: usize,
    not_prose: usize,
    #[serde(deserialize_with = "super::resume::languages")]
    foreign: BTreeMap<&'static str, usize>,
    foreign_run: usize,
    last_guess: Language,
    /// Why a language that t2t has a head for was not read.
    refusal: Option<(Language, Arc<str>)>,
    #[serde(skip)]
    kept: Vec<Parsed>,
    is_too_long: bool,
}

impl Tracker {
    pub fn new(keeps_documents: bool) -> Self {
        Self { keeps_documents, ..Self::default() }
    }

    pub fn last_guess(&self) -> Language {
        self.document.as_ref().map(|document| document.last_guess).unwrap_or_default()
    }

    /// Takes each chunk in order, then `None`.
    pub fn follow(&mut self, chunk: Option<Vec<Result<Analysed>>>) -> Vec<Step> {
        let mut results = Vec::new();
        if chunk.is_none() {
            results.extend(self.document.take().into_iter().flat_map(Document::close));
        }
        for analysed in chunk.into_iter().flatten() {
            if !analysed.as_ref().is_ok_and(|analysed| analysed.sentence.index > 0) {
                results.extend(self.document.take().into_iter().flat_map(Document::close));
                results.extend(self.keeps_documents.then(|| self.pause()));
            }
            self.items += 1;
            results.extend(analysed.map(|analysed| self.read(analysed)).transpose().map(Step::Ready));
        }
        results.push(self.pause());
        results
    }

    fn pause(&self) -> Step {
        let doc = self.document.as_ref().map(|document| document.name.clone());
        let bookmark = (doc.is_none() || !self.keeps_documents).then(|| Bookmark::new(self.items, doc, self));
        Step::Ready(Ok(Extracted::Pause { sentences: self.sentences, not_prose: self.not_prose, bookmark }))
    }

    fn read(
        &mut self,
        Analysed { sentence, language, guess, verdict, refusal, passages, survey, words }: Analysed,
    ) -> Option<Extracted> {
        let document =
            self.document.get_or_insert_with(|| Document { name: sentence.doc.clone(), ..Document::default() });
        self.sentences += 1;
        document.sentences += 1;
        document.last_guess = guess;
        self.not_prose += usize::from(verdict == Verdict::NotProse);
        let is_in_doubt =
            language == Language::English && document.foreign_run >= FOREIGN_RUN && leans_foreign(&sentence);
        document.refusal = refusal.map(|cause| (language, cause)).or(document.refusal.take());
        match (verdict, document.language()) {
            (Verdict::Foreign(language), _) => document.skip(language),
            (Verdict::Prose, Some(language)) if is_in_doubt => document.skip(language),
            (Verdict::Prose, _) => {
                (document.read, document.foreign_run) = (document.read + 1, 0);
                let (mut triples, mut entities, mut parses) = (Vec::new(), Vec::new(), Vec::new());
                for Found { words, facts, mentions, entities: known, parsed, .. } in passages {
                    let resolved = known.unwrap_or_else(|| document.resolver.resolve(mentions));
                    triples.extend(document.complete(facts, &resolved));
                    entities.extend(resolved.into_iter().map(|(word, name)| (words.start + word, name)));
                    parses.extend(parsed);
                }
                triples.iter_mut().for_each(|triple| triple.page = sentence.page);
                if self.keeps_documents {
                    let survey = survey.unwrap_or_default();
                    document.keep(Parsed { sentence, language, passages: parses, survey, triples, entities, words });
                    return None;
                }
                return (!triples.is_empty()).then_some(Extracted::Triples(triples));
            }
            (Verdict::NotProse, _) => document.not_prose += 1,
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

    fn keep(&mut self, parsed: Parsed) {
        self.is_too_long |= self.kept.len() == MOST_SENTENCES;
        if self.is_too_long { self.kept = Vec::new() } else { self.kept.push(parsed) }
    }

    /// `entities` are the names that the passage's words refer to.
    fn complete(&mut self, facts: Vec<Fact>, entities: &[(usize, String)]) -> Vec<Triple> {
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

    fn close(mut self) -> impl Iterator<Item = Step> {
        let whole = (!self.kept.is_empty()).then(|| Step::Whole(std::mem::take(&mut self.kept)));
        let end = Extracted::End { doc: self.name.clone(), sentences: self.sentences, not_prose: self.not_prose };
        whole.into_iter().chain(self.account().into_iter().chain([Ok(end)]).map(Step::Ready))
    }

    fn account(self) -> Option<Result<Extracted>> {
        if self.is_too_long {
            let cause = format!(
                "this task reads documents of up to {MOST_SENTENCES} sentences; split it, or give --input-format lines"
            );
            return Some(Err(Error::input(self.name, cause)));
        }
        let (language, sentences) = (self.language()?, self.foreign.values().sum());
        if sentences <= self.read {
            return Some(Ok(Extracted::Foreign { doc: self.name, language, sentences }));
        }
        let total = sentences + self.read;
        let refusal = self.refusal.as_ref().filter(|(refused, _)| refused.name() == language);
        let reason = refusal.map_or("t2t reads only English and German", |(_, cause)| cause);
        let cause = format!("skipped {sentences} of {total} sentences, which look like {language}; {reason}");
        Some(Err(Error::input(self.name, cause)))
    }
}
