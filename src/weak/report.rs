//! What each voter did, and how the label model and majority vote compare.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Instant;

use rayon::prelude::*;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::votes::{NONE, Posteriors, Voter, Votes};
use crate::io::labelled::LABELLED_VERSION;
use crate::output::is_terminal_control;

/// The account of a run. Shares are in percent.
#[derive(Debug, Serialize)]
pub struct Report {
    /// The format's version.
    pub v: u32,
    /// One for each kind of item that was labelled.
    pub tables: Vec<Table>,
    /// The patterns that each function with seeds has learned.
    pub learned: BTreeMap<String, Vec<String>>,
    /// What was passed over, and why.
    pub notes: Vec<String>,
}

impl Default for Report {
    fn default() -> Self {
        Self { v: LABELLED_VERSION, tables: Vec::new(), learned: BTreeMap::new(), notes: Vec::new() }
    }
}

/// The votes on one kind of item.
#[derive(Debug, Serialize)]
pub struct Table {
    /// `mention`, `relation`, `trigger` or `role`; for a vote matrix, `row`.
    pub kind: &'static str,
    /// The candidates.
    pub items: usize,
    /// Of the items, those with a vote.
    pub coverage: f64,
    /// In the order in which they were declared.
    pub functions: Vec<FunctionRow>,
    /// What the label model decided.
    pub label_model: Outcome,
    /// What majority vote would have decided.
    pub majority_vote: Outcome,
    /// The time that the label model took to learn and to label.
    pub seconds: f64,
}

/// One voter.
#[derive(Debug, Serialize)]
pub struct FunctionRow {
    /// Its name in the rules, or its source.
    pub name: String,
    /// How many it gave.
    pub votes: usize,
    /// Of all items, those on which it voted.
    pub coverage: f64,
    /// Those on which another vote was cast too.
    pub overlap: f64,
    /// Those on which another vote differs.
    pub conflict: f64,
    /// Of its votes, those that the label model expects to be right.
    pub estimated: Option<f64>,
    /// Of its votes on items with gold, those that are right.
    pub accuracy: Option<f64>,
}

/// The labels of one way of combining votes. In the scores, a tie counts as its expected value.
#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    /// The items that got each label, or the default.
    pub labels: BTreeMap<String, usize>,
    /// The items on which labels tie.
    pub ties: usize,
    /// On the items that have both gold and a vote or a default.
    pub accuracy: Option<f64>,
    /// Over all labels but `none`. Gold that was no candidate counts as missed.
    pub f1: Option<f64>,
}

/// The true labels, as far as they are known.
#[derive(Default)]
pub(super) struct Truth<'a> {
    /// For each item, its labels, or nothing if they are unknown. It may be empty if there is no gold.
    pub labels: Vec<Vec<&'a str>>,
    /// How many things have a label other than `none`, be they items or not.
    pub positives: usize,
}

impl Truth<'_> {
    fn of(&self, item: usize) -> Option<&[&str]> {
        self.labels.get(item).map(Vec::as_slice).filter(|labels| !labels.is_empty())
    }
}

fn percent(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| 100.0 * part / whole)
}

impl Table {
    /// Runs the label model, then majority vote. `default` is the label of an item with no vote.
    pub(super) fn decide(
        kind: &'static str,
        votes: &Votes,
        truth: &Truth,
        default: Option<&str>,
    ) -> ([Posteriors; 2], Self) {
        let start = Instant::now();
        let (model, items) = (votes.model(), votes.items);
        let (seconds, majority) = (start.elapsed().as_secs_f64(), votes.majority());
        let (mut cast, share) = (vec![0_u8; items], |count: usize| percent(count as f64, items as f64).unwrap_or(0.0));
        votes.voters.iter().flat_map(Voter::iter).for_each(|(item, _)| cast[item] = cast[item].saturating_add(1));
        let is_split = Vec::from_iter((0..items).map(|item| majority.of(item).filter(|own| own.1 > 0.0).count() > 1));
        let row = |voter: &Voter| {
            let ([mut votes, mut overlaps, mut conflicts, mut judged, mut right], mut expected) = ([0; 5], 0.0);
            for (label, items) in &voter.votes {
                let probability = model.of_label(label);
                votes += items.len();
                for item in items.iter().map(|&item| item as usize) {
                    overlaps += usize::from(cast[item] > 1);
                    conflicts += usize::from(is_split[item]);
                    expected += f64::from(probability(item));
                    judged += usize::from(truth.of(item).is_some());
                    right += usize::from(truth.of(item).is_some_and(|gold| gold.contains(&label.as_str())));
                }
            }
            FunctionRow {
                name: voter.name.clone(),
                votes,
                coverage: share(votes),
                overlap: share(overlaps),
                conflict: share(conflicts),
                estimated: percent(expected, votes as f64),
                accuracy: percent(right as f64, judged as f64),
            }
        };
        let [label_model, majority_vote] = [&model, &majority].map(|own| Outcome::new(own, items, truth, default));
        let coverage = share(cast.iter().filter(|&&count| count > 0).count());
        let functions = votes.voters.par_iter().map(row).collect();
        ([model, majority], Self { kind, items, coverage, functions, label_model, majority_vote, seconds })
    }
}

impl Outcome {
    fn new(posteriors: &Posteriors, items: usize, truth: &Truth, default: Option<&str>) -> Self {
        let (mut labels, mut ties, mut best) = (BTreeMap::new(), 0, Vec::new());
        let [mut judged, mut right, mut found, mut hits] = [0.0; 4];
        for item in 0..items {
            best.clear();
            best.extend(posteriors.best(item));
            best.extend(default.filter(|_| best.is_empty()));
            match best[..] {
                [] => {}
                [label] => *labels.entry(label).or_default() += 1,
                _ => ties += 1,
            }
            let Some(gold) = truth.of(item) else { continue };
            for label in &best {
                let chance = 1.0 / best.len() as f64;
                let (is_right, is_label) = (f64::from(gold.contains(label)), f64::from(*label != NONE));
                (judged, right) = (judged + chance, right + chance * is_right);
                (found, hits) = (found + chance * is_label, hits + chance * is_right * is_label);
            }
        }
        Self {
            labels: labels.into_iter().map(|(label, count)| (label.to_owned(), count)).collect(),
            ties,
            accuracy: percent(right, judged),
            f1: percent(2.0 * hits, found + truth.positives as f64).filter(|_| truth.positives > 0),
        }
    }
}

fn shown(text: &str) -> String {
    text.replace(is_terminal_control, " ")
}

fn figure(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| format!("{value:.1}"))
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {} items, {:.1}% with a vote\n", self.kind, self.items, self.coverage)?;
        let outcomes = [("label model", &self.label_model), ("majority vote", &self.majority_vote)];
        let names = self.functions.iter().map(|row| shown(&row.name).width());
        let width = names.chain(outcomes.map(|(name, _)| name.len())).max().unwrap_or(0);
        let has_gold = self.label_model.accuracy.is_some();
        let mut line = |name: &str, cells: &[String], scores: &[String]| {
            write!(f, "{name}{}", " ".repeat(width - name.width()))?;
            cells.iter().chain(scores.iter().filter(|_| has_gold)).try_for_each(|cell| write!(f, " {cell:>9}"))?;
            writeln!(f)
        };
        let titles = ["votes", "coverage", "overlap", "conflict", "estimated"];
        line("function", &titles.map(String::from), &["accuracy".into()])?;
        for row in &self.functions {
            let [coverage, overlap, conflict] = [row.coverage, row.overlap, row.conflict].map(Some).map(figure);
            let cells = [row.votes.to_string(), coverage, overlap, conflict, figure(row.estimated)];
            line(&shown(&row.name), &cells, &[figure(row.accuracy)])?;
        }
        line("", &[], &[])?;
        line("", &["labelled", NONE, "ties"].map(String::from), &["accuracy", "F1"].map(String::from))?;
        outcomes.into_iter().try_for_each(|(name, outcome)| {
            let none = outcome.labels.get(NONE).copied().unwrap_or(0);
            let cells = [outcome.labels.values().sum::<usize>() - none, none, outcome.ties];
            line(name, &cells.map(|count| count.to_string()), &[outcome.accuracy, outcome.f1].map(figure))
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let learned = self.learned.iter().map(|(name, patterns)| {
            let lines = patterns.iter().map(|pattern| format!("  {}\n", shown(pattern)));
            format!("patterns that {} learned: {}\n{}", shown(name), patterns.len(), String::from_iter(lines))
        });
        let parts = Vec::from_iter(self.tables.iter().map(Table::to_string).chain(learned));
        let text = parts.join("\n");
        f.write_str(&Vec::from_iter(text.lines().map(str::trim_end)).join("\n"))
    }
}
