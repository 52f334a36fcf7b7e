//! Which of a suite's records are trained on, and which are scored.

use std::collections::HashSet;
use std::path::Path;

use crate::error::{Error, Result};
use crate::eval::data::{locate, stratified};
use crate::eval::labelled::{Dataset, LabelledGold, Part, Scoring, first_label};
use crate::io::labelled::LabelledRecord;
use crate::schema::SchemaFile;
use crate::train::task::schema_of;

const TRAINING_FILES: [&str; 6] =
    ["train.jsonl", "train.json", "train.conll", "train.txt", "TRAIN_FILE.TXT", "conll04_train.json"];
/// SmartData's tweets, whose own labels are partly weak and are not read.
const UNLABELLED_FILES: [&str; 1] = ["daystream.jsonl"];

pub struct Split {
    pub(super) suite: String,
    pub(super) name: String,
    pub(super) scoring: Scoring,
    pub(super) schema: SchemaFile,
    /// The name of the suite's own schema.
    pub(super) built_in: Option<String>,
    pub(super) train: Vec<LabelledRecord>,
    /// Only their text and given mentions are used.
    pub(super) extra: Vec<LabelledRecord>,
    pub(super) test: Vec<LabelledRecord>,
}

impl Split {
    /// A folder's training file is used if another file there is scored. Otherwise some records are kept aside.
    pub fn new(
        dataset: Dataset,
        data: &Path,
        limit: Option<usize>,
        read: impl Fn(&Path) -> Result<LabelledGold>,
    ) -> Result<Self> {
        let single = |gold: LabelledGold| match <[Part; 1]>::try_from(gold.parts) {
            Ok([part]) => Ok((part, gold.scoring, gold.split)),
            Err(_) => Err(Error::Options("--compare takes one domain; give its folder, such as crossner/music".into())),
        };
        let (Part { mut schema, records, name: part }, scoring, mut name) = single(read(data)?)?;
        let scored = locate(data, dataset.file_names())?;
        let beside = |names: &[&str]| {
            locate(data, names).ok().filter(|file| *file != scored).map(|file| single(read(&file)?)).transpose()
        };
        let (train, mut test) = match beside(&TRAINING_FILES)? {
            Some((part, ..)) => {
                // Without a schema, each file knows only the labels that it uses.
                if dataset == Dataset::Labelled {
                    add_labels(&mut schema, part.schema);
                }
                (part.records, records)
            }
            None => {
                let (one_in, words) = match dataset {
                    Dataset::Fewrel => (2, "half"),
                    Dataset::Semeval => (10, "a tenth"),
                    _ => (5, "a fifth"),
                };
                let test = stratified(records.clone(), records.len().div_ceil(one_in), first_label);
                let names = HashSet::<_>::from_iter(test.iter().map(|record| &record.id));
                name = format!("{words} of {name}, kept aside");
                (records.into_iter().filter(|record| !names.contains(&record.id)).collect(), test)
            }
        };
        if let Some(limit) = limit.filter(|&limit| limit < test.len()) {
            (test, name) = (stratified(test, limit, first_label), format!("{name}, a sample of {limit}"));
        }
        let extra = if dataset == Dataset::Smartdata { beside(&UNLABELLED_FILES)? } else { None };
        let extra = extra.map(|(part, ..)| part.records).unwrap_or_default();
        Ok(Self {
            suite: dataset.name(),
            name,
            scoring,
            schema,
            built_in: dataset.schema_name(&part),
            train,
            extra,
            test,
        })
    }

    /// A suite's own schema leaves out labels that have no wording, such as "misc", which examples can still teach.
    pub(super) fn taught_schema(&self, gold: &[LabelledRecord]) -> Result<SchemaFile> {
        let mut schema =
            if self.built_in.is_some() { schema_of(self.scoring.task, gold)? } else { SchemaFile::default() };
        add_labels(&mut schema, self.schema.clone());
        Ok(schema)
    }

    /// Gives the number of records that it took out.
    pub(super) fn without_test_texts(&mut self) -> usize {
        remove_texts(&mut self.train, &self.test) + remove_texts(&mut self.extra, &self.test)
    }
}

fn remove_texts(records: &mut Vec<LabelledRecord>, scored: &[LabelledRecord]) -> usize {
    let texts = HashSet::<_>::from_iter(scored.iter().map(|record| record.text.trim()));
    records.extract_if(.., |record| texts.contains(record.text.trim())).count()
}

fn add_labels(schema: &mut SchemaFile, other: SchemaFile) {
    schema.language = other.language;
    schema.entities.extend(other.entities);
    schema.relations.extend(other.relations);
    for (name, mut event) in other.events {
        for (role, entry) in schema.events.remove(&name).unwrap_or_default().roles {
            event.roles.entry(role).or_insert(entry);
        }
        schema.events.insert(name, event);
    }
}
