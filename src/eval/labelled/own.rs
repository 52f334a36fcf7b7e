//! A user's own labelled records as a benchmark.

use std::path::Path;

use super::read::split_name;
use super::{Average, Choice, Dataset, Input, LabelledGold, Part, Scoring};
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::io::labelled::LabelledRecord;
use crate::train::task::{Recipe, check, schema_of};
use crate::triple::Task;

impl LabelledGold {
    /// The mentions are given if `gives_mentions`, or if the task or the records' pairs need them.
    pub fn own(file: &Path, options: &Options, gives_mentions: bool) -> Result<Self> {
        let (task, records) = (options.task, LabelledRecord::read(file)?);
        check(task, &Recipe::default())?;
        if records.is_empty() {
            return Err(Error::input(file.display(), "it has no records"));
        }
        let is_given = gives_mentions || task == Task::Typing || records.iter().any(|record| record.pairs.is_some());
        let input = if is_given { Input::Mentions } else { Input::Text };
        let average = if task == Task::Typing { Average::Items } else { Average::Micro };
        let mut part = Part { name: split_name(file), schema: schema_of(task, &records)?, records: Vec::new() };
        for record in records {
            record.sentences()?;
            part.push(record);
        }
        let scoring = Scoring { task, input, average, choice: Choice::Any };
        Ok(Self { dataset: Dataset::Labelled, scoring, split: split_name(file), parts: vec![part] })
    }
}
