//! Where candidates come from: the model's vocabulary, or the mentions of a corpus.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::naming::list;
use super::profile::cloze;
use super::{Expander, wording};
use crate::document::Sentence;
use crate::engine::{Engine, Extracted, ModelOptions, Models, Options};
use crate::error::{Error, Result};
use crate::probe::Cloze;
use crate::task::document::{DocumentTask, Parsed, argument, in_short_runs};
use crate::task::labelled::Kind;
use crate::triple::{Argument, Relation, Task, Triple};

/// Proposed by each pattern, unless more members are asked for.
const PROPOSALS: usize = 60;
const MOST_PIECES: usize = 3;
/// Less likely proposals are mostly words put together at random.
const LEAST_LOG_PROBABILITY: f32 = -10.0;
const MOST_CONTEXTS: usize = 3;
/// Characters on each side of a mention.
const CONTEXT_SIDE: usize = 60;

/// Something that may belong to the class.
#[derive(Clone, Debug, Default)]
pub struct Candidate {
    /// Its name.
    pub text: String,
    /// Sentences of a corpus, with a slot where it stood.
    pub contexts: Vec<Cloze>,
}

impl From<String> for Candidate {
    fn from(text: String) -> Self {
        Self { text, contexts: Vec::new() }
    }
}

/// Names go with names, and common nouns with common nouns, unless the seeds are of both sorts.
fn is_of_a_sort(seeds: &[&str], text: &str) -> bool {
    seeds.iter().any(|seed| seed.starts_with(char::is_lowercase) == text.starts_with(char::is_lowercase))
}

impl Expander {
    /// The words with which the model would go on with a list of the seeds.
    pub fn proposals(&self, seeds: &[&str], count: usize) -> Result<Vec<Candidate>> {
        let (seeds, prober) = (self.checked(seeds, std::iter::empty())?, &self.profiler.prober);
        let clozes = Vec::from_iter(wording().next.iter().map(|pattern| cloze(pattern, &list(&seeds, false))));
        let single = prober.fill(&clozes, 1, PROPOSALS.max(2 * count))?;
        let longer = prober.fill(&clozes, MOST_PIECES, PROPOSALS)?.into_iter().flatten();
        let longer = longer.filter(|answer| answer.log_probability >= LEAST_LOG_PROBABILITY);
        let texts = BTreeSet::from_iter(single.into_iter().flatten().chain(longer).map(|answer| answer.answer));
        // An uncased model gives no capitals.
        let is_cased = prober.spelling("A", true) != prober.spelling("a", true);
        let is_one_item = |text: &String| {
            let words = Vec::from_iter(text.split(' '));
            let is_plain = words.iter().all(|word| word.chars().all(char::is_alphanumeric) && *word != wording().and);
            let has_seed =
                seeds.iter().any(|seed| seed.len() > 2 && text.to_lowercase().contains(&seed.to_lowercase()));
            let is_new = BTreeSet::from_iter(&words).len() == words.len() && !has_seed;
            is_plain
                && is_new
                && text.chars().count() > 1
                && (!is_cased || is_of_a_sort(&seeds, text))
                && self.reads(text)
        };
        Ok(texts.into_iter().filter(is_one_item).map(Candidate::from).collect())
    }
}

struct Mentions;

impl DocumentTask for Mentions {
    fn triples(&self, sentences: &[Parsed]) -> Result<Vec<Triple>> {
        let found = sentences.iter().flat_map(|Parsed { sentence, survey, .. }| {
            let evidence = Arc::new(sentence.evidence());
            let wanted =
                survey.mentions.iter().filter(|mention| matches!(mention.kind, Kind::Name | Kind::Term | Kind::Phrase));
            wanted.map(move |mention| {
                let slots = (argument(sentence, mention.bytes.clone()), Relation::default(), Argument::default());
                Triple::new(Task::Typing, sentence.doc.clone(), evidence.clone(), slots, 1.0)
            })
        });
        Ok(found.collect())
    }
}

/// The names or noun phrases of a corpus that are of the seeds' sort. `failed` is told of each document that is lost.
pub fn mentions(
    seeds: &[&str],
    corpus: impl Iterator<Item = Result<Sentence>> + Send + 'static,
    options: &ModelOptions,
    mut failed: impl FnMut(Error) -> Result<()>,
) -> Result<Vec<Candidate>> {
    let options = Options { models: ModelOptions { models: Vec::new(), ..options.clone() }, ..Options::default() };
    let engine = Engine::for_documents(&options, &Models::find(&options.models, None)?, Arc::new(Mentions))?;
    let mut found = BTreeMap::<String, BTreeSet<Cloze>>::new();
    for extracted in engine.extract(in_short_runs(corpus)) {
        let triples = match extracted {
            Ok(Extracted::Triples(triples)) => triples,
            Ok(_) => continue,
            Err(error) => failed(error).map(|()| Vec::new())?,
        };
        for Triple { subject, sentence, .. } in
            triples.iter().filter(|triple| is_of_a_sort(seeds, &triple.subject.text))
        {
            let [start, end] =
                [subject.start, subject.end].map(|offset| offset.unwrap_or(sentence.start) - sentence.start);
            let before = sentence.text.chars().take(start).skip(start.saturating_sub(CONTEXT_SIDE)).collect();
            let parts = vec![before, sentence.text.chars().skip(end).take(CONTEXT_SIDE).collect()];
            // The first in order of text are kept, so that the order of the documents does not matter.
            let contexts = found.entry(Vec::from_iter(subject.text.split_whitespace()).join(" ")).or_default();
            contexts.insert(Cloze { context: String::new(), parts });
            if contexts.len() > MOST_CONTEXTS {
                contexts.pop_last();
            }
        }
    }
    Ok(found.into_iter().map(|(text, contexts)| Candidate { text, contexts: contexts.into_iter().collect() }).collect())
}
