//! The benchmarks of the schema tasks.

mod read;
mod report;
mod webnlg;

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;

pub use read::Dataset;
pub use report::{LabelledReport, Row};
pub use webnlg::score_verifier;

use super::data::{mean, stratified};
use super::extract_all;
use crate::document::Sentence;
use crate::engine::{Engine, Options};
use crate::error::Result;
use crate::schema::SchemaFile;
use crate::task::labelled::DEFAULT_THRESHOLD;
use crate::triple::{Argument, Task, Triple};

/// A label, and the code points of its subject and of any object.
type Fact = (String, [usize; 2], Option<[usize; 2]>);

/// A text, as the sentences that go into the engine, and its facts.
#[derive(Clone)]
pub struct Item {
    sentences: Vec<Sentence>,
    facts: BTreeSet<Fact>,
}

/// Items with one schema. CrossNER has one for each domain, and the other sets one in all.
pub struct Part {
    name: String,
    schema: SchemaFile,
    items: Vec<Item>,
}

pub struct LabelledGold {
    dataset: Dataset,
    split: String,
    parts: Vec<Part>,
}

impl LabelledGold {
    /// A seeded sample, in which each first label keeps its share. The parts share `count` equally.
    pub fn limit(mut self, count: usize) -> Self {
        let count = count.div_ceil(self.parts.len());
        for Part { items, .. } in &mut self.parts {
            *items = stratified(std::mem::take(items), count, |item| item.facts.first().map(|fact| fact.0.clone()));
        }
        self.split += &format!(", a sample of {}", self.items().count());
        self
    }

    fn items(&self) -> impl Iterator<Item = &Item> {
        self.parts.iter().flat_map(|part| &part.items)
    }

    /// A schema that the options name replaces the set's own.
    pub fn with_schema_of(mut self, options: &Options) -> Result<Self> {
        if options.schema.is_some() || options.labels.is_some() {
            let schema = Options { task: self.dataset.task(), ..options.clone() }.schema_file()?;
            self.parts.iter_mut().for_each(|part| part.schema = schema.clone());
        }
        Ok(self)
    }

    /// Every scored triple.
    pub fn extract(&self, options: &Options) -> Result<Vec<Triple>> {
        let options = Options {
            task: self.dataset.task(),
            min_score: Some(0.0),
            top_k: options.top_k.or(NonZeroUsize::new(1).filter(|_| self.dataset != Dataset::Ufet)),
            ..options.clone()
        };
        let mut triples = Vec::new();
        for part in &self.parts {
            let engine = Engine::with_schema(&options, &part.schema, None)?;
            triples.extend(extract_all(&engine, part.items.iter().flat_map(|item| item.sentences.clone()).collect())?);
        }
        Ok(triples)
    }

    /// The set's headline figure, in percent, for the triples that reach `min_score` or else their label's threshold.
    pub fn score(&self, system: String, triples: &[Triple], min_score: Option<f32>) -> Row {
        let min_score = if self.dataset == Dataset::Fewrel { Some(0.0) } else { min_score };
        let mut by_doc: BTreeMap<&str, Vec<&Triple>> = BTreeMap::new();
        for triple in triples.iter().filter(|triple| !triple.negated) {
            by_doc.entry(&triple.doc).or_default().push(triple);
        }
        let predicted = |item: &Item, schema: &SchemaFile| {
            let mut own =
                item.sentences.first().and_then(|sentence| by_doc.get(&*sentence.doc)).cloned().unwrap_or_default();
            own.retain(|triple| {
                let entries = if triple.task == Task::Relation { &schema.relations } else { &schema.entities };
                let own = entries.get(&fact(triple).0).and_then(|entry| entry.threshold).map(|own| own as f32);
                triple.score >= min_score.or(own).unwrap_or(DEFAULT_THRESHOLD)
            });
            own.sort_by(|one, other| other.score.total_cmp(&one.score));
            // These ask for one label an item, whichever way round.
            own.truncate(if matches!(self.dataset, Dataset::Fewrel | Dataset::Semeval | Dataset::Tacred) {
                1
            } else {
                usize::MAX
            });
            BTreeSet::from_iter(own.into_iter().map(fact))
        };
        let of_part = |part: &Part| {
            let pairs = Vec::from_iter(part.items.iter().map(|item| (predicted(item, &part.schema), &item.facts)));
            (part.name.clone(), 100.0 * measure(self.dataset, &pairs))
        };
        let parts = Vec::from_iter(self.parts.iter().map(of_part));
        Row {
            system,
            score: mean(parts.iter().map(|part| part.1)),
            parts: if parts.len() > 1 { parts.into_iter().collect() } else { BTreeMap::new() },
        }
    }

    pub fn report(&self, rows: Vec<Row>) -> LabelledReport {
        LabelledReport::new(self.dataset.name(), self.dataset.metric(), &self.split, self.items().count(), rows)
    }
}

fn fact(triple: &Triple) -> Fact {
    let span = |argument: &Argument| Some([argument.start?, argument.end?]);
    let label = if triple.task == Task::Relation { &triple.relation.text } else { &triple.object.text };
    (label.clone(), span(&triple.subject).unwrap_or_default(), span(&triple.object))
}

/// Takes each item's predicted and true facts.
fn measure(dataset: Dataset, items: &[(BTreeSet<Fact>, &BTreeSet<Fact>)]) -> f64 {
    let f1_of = |wanted: &dyn Fn(&&Fact) -> bool| {
        let right: usize = items.iter().map(|(found, gold)| found.intersection(gold).filter(wanted).count()).sum();
        let all: usize = items.iter().map(|(found, gold)| found.iter().chain(*gold).filter(wanted).count()).sum();
        2.0 * right as f64 / all.max(1) as f64
    };
    match dataset {
        Dataset::Fewrel | Dataset::Semeval => {
            let labels = BTreeSet::from_iter(items.iter().flat_map(|(_, gold)| *gold).map(|fact| &fact.0));
            mean(labels.into_iter().map(|label| f1_of(&|fact| fact.0 == *label)))
        }
        // As Choi et al. define it: from the means of each item's precision and recall.
        Dataset::Ufet => {
            let share = |some: &BTreeSet<Fact>, other| {
                (!some.is_empty()).then(|| some.intersection(other).count() as f64 / some.len() as f64)
            };
            let precision = mean(items.iter().filter_map(|(found, gold)| share(found, gold)));
            let recall = mean(items.iter().filter_map(|(found, gold)| share(gold, found)));
            2.0 * precision * recall / (precision + recall).max(f64::MIN_POSITIVE)
        }
        Dataset::Conll04 | Dataset::Tacred | Dataset::Crossner => f1_of(&|_| true),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_set_has_its_own_average() {
        let facts = |labels: &str| BTreeSet::from_iter(labels.chars().map(|label| (label.to_string(), [0, 1], None)));
        let gold = ["a", "a", "b", "ab"].map(facts);
        let items = Vec::from_iter(["a", "b", "", "a"].map(facts).into_iter().zip(&gold));
        for (dataset, wanted) in [(Dataset::Tacred, 0.5), (Dataset::Fewrel, 0.4), (Dataset::Ufet, 0.48)] {
            assert!((measure(dataset, &items) - wanted).abs() < 1e-9, "{dataset:?}");
        }
    }
}
