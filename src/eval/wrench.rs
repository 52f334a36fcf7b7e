//! WRENCH: label models on ready votes. The labels that they give the training split are scored against its gold.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::Run;
use super::data::{locate, mean, stratified};
use super::labelled::{LabelledReport, Row};
use crate::error::{Error, Result};
use crate::io::open_text;
use crate::weak::{Posteriors, Voter, Votes};

const LABELS: &str = "label.json";

#[derive(Deserialize)]
struct Record {
    label: i64,
    /// -1 abstains.
    weak_labels: Vec<i64>,
}

fn read<T: serde::de::DeserializeOwned>(path: &Path) -> Result<BTreeMap<String, T>> {
    serde_json::from_reader(open_text(path)?).map_err(|error| Error::input(path.display(), error))
}

/// `run.data` is a data set's folder, or a folder of them. A tie counts as its expected value, and a row with no vote
/// as a tie of all labels.
pub fn score_wrench(run: &Run) -> Result<LabelledReport> {
    if run.predictions.is_some() || run.save.is_some() {
        return Err(Error::Options("--predictions and --save are for the suites of triples".into()));
    }
    let entries = walkdir::WalkDir::new(run.data).max_depth(1).follow_links(true).sort_by_file_name();
    let folders = entries.into_iter().flatten().map(walkdir::DirEntry::into_path);
    let mut rows = ["t2t label model", "majority vote"].map(|system| Row {
        system: system.into(),
        score: 0.0,
        parts: BTreeMap::new(),
    });
    let mut items = 0;
    for folder in folders.filter(|folder| folder.join(LABELS).is_file()) {
        let labels = read::<String>(&folder.join(LABELS))?.len();
        let records = Vec::from_iter(read::<Record>(&locate(&folder, &["train.json"])?)?.into_values());
        let records = stratified(records, run.limit.unwrap_or(usize::MAX), |record| record.label);
        let functions = records.iter().map(|record| record.weak_labels.len()).max().unwrap_or(0);
        let mut votes = Votes { items: records.len(), voters: vec![Voter::default(); functions] };
        for (item, record) in records.iter().enumerate() {
            let cast = votes.voters.iter_mut().zip(&record.weak_labels).filter(|(_, label)| **label >= 0);
            cast.for_each(|(voter, label)| voter.vote(item, &label.to_string()));
        }
        let accuracy = |posteriors: Posteriors| {
            let credit = |(item, record): (usize, &Record)| posteriors.credit(item, &record.label.to_string());
            100.0 * mean(records.iter().enumerate().map(|own| credit(own).unwrap_or(1.0 / labels as f64)))
        };
        let name = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy();
        for (row, posteriors) in rows.iter_mut().zip([votes.model(), votes.majority()]) {
            row.parts.insert(name.to_string(), accuracy(posteriors));
            row.score = mean(row.parts.values().copied());
        }
        items += records.len();
    }
    match items {
        0 => Err(Error::input(
            run.data.display(),
            format!("holds no data set; give a folder with {LABELS} and train.json, or a folder of such"),
        )),
        _ => Ok(LabelledReport::new("wrench".into(), "accuracy", "train", items, rows.into())),
    }
}
