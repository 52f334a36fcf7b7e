//! A ready vote matrix: a row for each item, and a column for each labelling function.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;

use super::report::{Report, Table, Truth};
use super::rows::{Field, field, for_each_row, is_named};
use super::rules::unknown;
use super::votes::{NONE, Voter, Votes};
use crate::error::{Error, Result};
use crate::io::labelled::{LABELLED_VERSION, Labelling};

/// pandas writes its index under no name.
const ID: [&str; 2] = ["id", ""];
const GOLD: [&str; 2] = ["gold", "label"];
const MISSING: [&str; 5] = ["na", "n/a", "#n/a", "nan", "null"];
const TEXT: [&str; 1] = ["text"];
/// Of one function. Memory grows with rows times labels, and a column of names or texts has a label for each row.
const MOST_LABELS: usize = 1000;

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

/// `None` for an abstention. Whole numbers come out of NumPy, pandas and spreadsheets as decimals too.
fn vote(cell: &str) -> Option<Cow<'_, str>> {
    if matches!(cell, "" | "-1") || MISSING.iter().any(|missing| cell.eq_ignore_ascii_case(missing)) {
        return None;
    }
    let number = (!is_number(cell)).then(|| cell.replace(',', ".").replace('−', "-").parse::<f64>().ok()).flatten();
    match number.filter(|number| number.fract() == 0.0) {
        Some(-1.0) => None,
        Some(whole) => Some(whole.to_string().into()),
        None => Some(cell.into()),
    }
}

fn is_number(label: &str) -> bool {
    label.bytes().all(|byte| byte.is_ascii_digit())
}

impl Matrix {
    /// Reads CSV, TSV or JSON Lines. If `labels` has any, any other but `none` is an error.
    pub fn read(path: &Path, encoding: Option<&str>, labels: &[&str]) -> Result<Self> {
        let (mut matrix, mut columns) = (Self::default(), HashMap::new());
        // A table's rows all have the same names, which then need no look-up.
        let (mut names, mut voters) = (Vec::<String>::new(), Vec::new());
        let mut first = None;
        let mut check = |name: &str, label: &str| match labels {
            _ if label == NONE || labels.contains(&label) => Ok(()),
            [] => match first.get_or_insert_with(|| label.to_owned()) {
                first if is_number(first) == is_number(label) => Ok(()),
                first => Err(format!(
                    "the first label is `{first:.40}`, and the column `{name}` has `{label:.40}`; use only words or only numbers, or give --labels"
                )),
            },
            _ => Err(format!("in the column `{name}`, {}", unknown(label, "a label", labels))),
        };
        for_each_row(path, encoding, |line, row| {
            if !names.iter().eq(row.iter().map(|field| field.0)) {
                names = row.iter().map(|field| field.0.to_owned()).collect();
                voters = matrix.voters_of(row, &mut columns)?;
            }
            let item = matrix.ids.len();
            for (field, voter) in row.iter().zip(&voters) {
                if let (Some(voter), Some(label)) = (voter, vote(field.1)) {
                    check(field.0, &label)?;
                    let voter = &mut matrix.votes.voters[*voter];
                    voter.vote(item, &label);
                    if voter.votes.len() > MOST_LABELS {
                        return Err(format!(
                            "the column `{}` has over {MOST_LABELS} labels; if it holds no votes, leave it out",
                            field.0
                        ));
                    }
                }
            }
            let gold = field(row, &GOLD).and_then(|(name, cell)| Some((name, vote(cell)?)));
            gold.iter().try_for_each(|(name, label)| check(name, label))?;
            matrix.gold.push(gold.map(|(_, label)| label.into_owned()));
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
        let ([model, majority], table) = Table::decide("row", &self.votes, &truth, None);
        let rows = self.ids.iter().enumerate().map(move |(item, id)| LabelledRow {
            v: LABELLED_VERSION,
            id,
            labelling: model.labelling(item).unwrap_or_default(),
            majority: majority.best(item).next().filter(|_| majority.best(item).count() == 1).map(str::to_owned),
        });
        (rows, Report { tables: vec![table], ..Report::default() })
    }
}
