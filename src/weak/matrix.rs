//! A ready vote matrix: a row for each item, and a column for each labelling function.

use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;

use super::report::{Report, Table, Truth};
use super::rows::{Field, field, for_each_row, is_named};
use super::votes::{NONE, Voter, Votes};
use crate::error::{Error, Result};
use crate::io::labelled::{LABELLED_VERSION, Labelling};

/// pandas writes its index under no name.
const ID: [&str; 2] = ["id", ""];
const GOLD: [&str; 2] = ["gold", "label"];
const TEXT: [&str; 1] = ["text"];

/// A file's votes, with the names and any true labels of its rows.
#[derive(Default)]
pub struct Matrix {
    votes: Votes,
    ids: Vec<String>,
    gold: Vec<Option<String>>,
}

/// What the label model makes of a row.
#[derive(Serialize)]
pub struct LabelledRow<'a> {
    v: u32,
    id: &'a str,
    #[serde(flatten)]
    labelling: Labelling,
    /// Absent on a tie.
    #[serde(skip_serializing_if = "Option::is_none")]
    majority: Option<String>,
}

/// `None` for an abstention. A column with gaps comes out of pandas and spreadsheets as decimals.
fn vote(cell: &str) -> Option<&str> {
    let is_whole =
        |(whole, zeros): &(&str, &str)| zeros.bytes().all(|byte| byte == b'0') && whole.parse::<i64>().is_ok();
    let cell = cell.split_once(['.', ',']).filter(is_whole).map_or(cell, |(whole, _)| whole);
    (!matches!(cell, "" | "-1" | "−1" | "NA" | "NaN" | "nan" | "#N/A")).then_some(cell)
}

impl Matrix {
    /// Reads CSV, TSV or JSON Lines. If `labels` has any, any other but `none` is an error.
    pub fn read(path: &Path, labels: &[&str]) -> Result<Self> {
        let (mut matrix, mut columns) = (Self::default(), HashMap::new());
        // A table's rows all have the same names, which then need no look-up.
        let (mut names, mut voters) = (Vec::<String>::new(), Vec::new());
        let checked = |&(name, cell): &Field| match vote(cell) {
            Some(label) if !labels.is_empty() && label != NONE && !labels.contains(&label) => {
                Err(format!("`{label}` in the column `{name}` is not a label; the labels are {}", labels.join(", ")))
            }
            _ => Ok(()),
        };
        for_each_row(path, |line, row| {
            if !names.iter().eq(row.iter().map(|field| field.0)) {
                names = row.iter().map(|field| field.0.to_owned()).collect();
                voters = matrix.voters_of(row, &mut columns)?;
            }
            let item = matrix.ids.len();
            for (field, voter) in row.iter().zip(&voters) {
                if let (Some(voter), Some(label)) = (voter, vote(field.1)) {
                    checked(field)?;
                    matrix.votes.voters[*voter].vote(item, label);
                }
            }
            let gold = field(row, &GOLD);
            gold.iter().try_for_each(checked)?;
            matrix.gold.push(gold.and_then(|gold| vote(gold.1)).map(str::to_owned));
            let id = field(row, &ID).map(|id| id.1).filter(|id| !id.is_empty());
            matrix.ids.push(id.map_or_else(|| format!("{}:{line}", path.display()), str::to_owned));
            Ok(())
        })?;
        matrix.votes.items = matrix.ids.len();
        match matrix.votes.voters.is_empty() {
            true => Err(Error::input(path.display(), "has no votes; give a header, then a row for each item")),
            false => Ok(matrix),
        }
    }

    /// For each field, the voter that it belongs to. A name that repeats, as in a list, is numbered.
    fn voters_of(&mut self, row: &[Field], known: &mut HashMap<String, usize>) -> Result<Vec<Option<usize>>, String> {
        let is_counted = row.iter().skip(1).zip(0..).all(|(field, column)| field.0 == column.to_string());
        let is_indexed = is_counted && row.first().is_some_and(|field| field.0.is_empty());
        if !is_indexed
            && !row.is_empty()
            && row.iter().all(|field| vote(field.0).is_none_or(|it| it.parse::<f64>().is_ok()))
        {
            return Err("the row above has numbers, not names; add a header that names each function".into());
        }
        let mut seen = HashMap::new();
        let voters = row.iter().map(|field| {
            let number = *seen.entry(field.0).and_modify(|number| *number += 1).or_insert(1);
            let name = if number == 1 { field.0.to_owned() } else { format!("{} {number}", field.0) };
            if [&ID[..], &GOLD, &TEXT].iter().any(|names| is_named(field, names)) {
                return None;
            }
            Some(*known.entry(name).or_insert_with_key(|name| {
                self.votes.voters.push(Voter::new(name, []));
                self.votes.voters.len() - 1
            }))
        });
        Ok(voters.collect())
    }

    /// Every row in order, and the report.
    pub fn label(&self) -> (impl Iterator<Item = LabelledRow<'_>>, Report) {
        let labels = Vec::from_iter(self.gold.iter().map(|gold| Vec::from_iter(gold.as_deref())));
        let truth = Truth { positives: self.gold.iter().flatten().filter(|&gold| gold != NONE).count(), labels };
        let ((model, table), majority) = (Table::decide("row", &self.votes, &truth, None), self.votes.majority());
        let rows = self.ids.iter().enumerate().map(move |(item, id)| LabelledRow {
            v: LABELLED_VERSION,
            id,
            labelling: model.labelling(item).unwrap_or_default(),
            majority: majority.best(item).next().filter(|_| majority.best(item).count() == 1).map(str::to_owned),
        });
        (rows, Report { tables: vec![table], ..Report::default() })
    }
}
