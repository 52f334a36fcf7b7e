//! The benchmarks of the schema tasks.

mod read;
mod report;
mod webnlg;

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;

pub use read::Dataset;
pub use report::{LabelledReport, Row};
pub use webnlg::score_verifier;

use crate::document::Sentence;
use crate::engine::{Engine, Extracted, Options};
use crate::error::{Error, Result};
use crate::schema::SchemaFile;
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
        for Part { items, .. } in self.parts.iter_mut().filter(|part| part.items.len() > count) {
            fastrand::Rng::with_seed(0).shuffle(items);
            items.sort_by_cached_key(|item| item.facts.first().map(|fact| fact.0.clone()));
            *items = (0..count).map(|rank| items[(2 * rank + 1) * items.len() / (2 * count)].clone()).collect();
        }
        self.split += &format!(", a sample of {}", self.items().count());
        self
    }

    fn items(&self) -> impl Iterator<Item = &Item> {
        self.parts.iter().flat_map(|part| &part.items)
    }

    /// Every scored triple. A schema that the options name replaces the set's own.
    pub fn extract(&self, options: &Options) -> Result<Vec<Triple>> {
        let options = Options {
            task: self.dataset.task(),
            min_score: Some(0.0),
            top_k: options.top_k.or(NonZeroUsize::new(1).filter(|_| self.dataset != Dataset::Ufet)),
            ..options.clone()
        };
        let chosen =
            (options.schema.is_some() || options.labels.is_some()).then(|| options.schema_file()).transpose()?;
        let mut triples = Vec::new();
        for part in &self.parts {
            let engine = Engine::with_schema(&options, chosen.as_ref().unwrap_or(&part.schema), None)?;
            let sentences = Vec::from_iter(part.items.iter().flat_map(|item| item.sentences.clone()).map(Ok));
            for extracted in engine.extract(sentences.into_iter()) {
                match extracted {
                    Ok(Extracted::Triples(found)) => triples.extend(found),
                    // A text that t2t refuses counts as missed.
                    Ok(_) | Err(Error::Input { .. }) => {}
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(triples)
    }

    /// The set's headline figure, in percent, for the triples that reach `threshold`.
    pub fn score(&self, system: String, triples: &[Triple], threshold: f32) -> Row {
        let threshold = if self.dataset == Dataset::Fewrel { 0.0 } else { threshold };
        let mut by_doc: BTreeMap<&str, Vec<&Triple>> = BTreeMap::new();
        for triple in triples.iter().filter(|triple| triple.score >= threshold && !triple.negated) {
            by_doc.entry(&triple.doc).or_default().push(triple);
        }
        let predicted = |item: &Item| {
            let mut own =
                item.sentences.first().and_then(|sentence| by_doc.get(&*sentence.doc)).cloned().unwrap_or_default();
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
            let pairs = Vec::from_iter(part.items.iter().map(|item| (predicted(item), &item.facts)));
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

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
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
