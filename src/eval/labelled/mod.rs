//! The benchmarks of the schema tasks.

mod own;
mod read;
mod report;
mod scoring;
mod smartdata;
mod webnlg;

use std::collections::BTreeMap;

pub use read::Dataset;
pub use report::{LabelledReport, Row};
pub use scoring::{Average, Choice, Input, Scoring, Tally, precision_and_recall};
pub use webnlg::score_verifier;

use super::data::{mean, stratified};
use super::extract_all;
use crate::engine::{Engine, Options};
use crate::error::Result;
use crate::io::labelled::LabelledRecord;
use crate::schema::SchemaFile;
use crate::triple::{Task, Triple};

/// Records with one schema. CrossNER has one for each domain, and the other sets one in all.
#[derive(Clone)]
pub struct Part {
    pub name: String,
    pub schema: SchemaFile,
    /// Their names differ.
    pub records: Vec<LabelledRecord>,
}

#[derive(Clone)]
pub struct LabelledGold {
    pub dataset: Dataset,
    pub scoring: Scoring,
    pub split: String,
    pub parts: Vec<Part>,
}

/// By which a sample keeps the labels' shares.
pub fn first_label(record: &LabelledRecord) -> Option<String> {
    let of_mentions = record.mentions.iter().flat_map(|mention| mention.labelling.label.iter().chain(&mention.types));
    let own =
        (record.relations.iter().map(|pair| &pair.labelling)).chain(record.events.iter().map(|event| &event.labelling));
    let is_of_mentions =
        record.pairs.as_ref().is_none_or(Vec::is_empty) && record.relations.is_empty() && record.events.is_empty();
    own.filter_map(|labelling| labelling.label.as_ref()).chain(of_mentions.filter(|_| is_of_mentions)).min().cloned()
}

impl LabelledGold {
    /// A seeded sample, in which each first label keeps its share. The parts share `count` equally.
    pub fn limit(mut self, count: usize) -> Self {
        let (count, before) = (count.div_ceil(self.parts.len()), self.items());
        for Part { records, .. } in &mut self.parts {
            *records = stratified(std::mem::take(records), count, first_label);
        }
        if self.items() < before {
            self.split += &format!(", a sample of {}", self.items());
        }
        self
    }

    fn items(&self) -> usize {
        self.parts.iter().map(|part| part.records.len()).sum()
    }

    /// A schema that the options name replaces the set's own.
    pub fn with_schema_of(mut self, options: &Options) -> Result<Self> {
        if options.schema.is_some() || options.labels.is_some() {
            let schema = Options { task: self.scoring.task, ..options.clone() }.schema_file()?;
            self.parts.iter_mut().for_each(|part| part.schema = schema.clone());
        }
        Ok(self)
    }

    /// Every scored triple.
    pub fn extract(&self, options: &Options) -> Result<Vec<Triple>> {
        let (options, mut triples) = (self.scoring.options(options), Vec::new());
        for part in &self.parts {
            let sentences =
                part.records.iter().map(|record| self.scoring.sentences(record)).collect::<Result<Vec<_>>>()?;
            triples.extend(extract_all(&Engine::with_schema(&options, &part.schema, None)?, sentences.concat())?);
        }
        Ok(triples)
    }

    /// The set's headline figure, in percent, for the triples that reach `min_score` or else their label's threshold.
    pub fn score(&self, system: String, triples: &[Triple], min_score: Option<f32>) -> Row {
        let of_part = |Part { name, schema, records }: &Part| {
            (name.clone(), self.scoring.measure(self.scoring.tallies(records, schema, triples, min_score).iter()))
        };
        let all = Vec::from_iter(self.parts.iter().map(of_part));
        let parts = match &all[..] {
            [(_, [triggers, arguments])] if self.scoring.task == Task::Event => {
                BTreeMap::from([("triggers".into(), *triggers), ("arguments".into(), *arguments)])
            }
            [_] => BTreeMap::new(),
            _ => all.iter().map(|(name, scores)| (name.clone(), scores[0])).collect(),
        };
        Row { system, score: mean(all.iter().map(|(_, scores)| scores[0])), parts }
    }

    pub fn report(&self, mut rows: Vec<Row>) -> LabelledReport {
        if self.dataset == Dataset::Smartdata {
            let system = "each trigger is a jam at the nearest mention".into();
            rows.push(self.score(system, &smartdata::trivial(&self.parts[0].records), None));
        }
        let metric = if self.dataset == Dataset::Crossner { "mean_f1" } else { self.scoring.metric() };
        LabelledReport::new(self.dataset.name(), metric, &self.split, self.items(), rows)
    }
}
