//! The benchmarks of probes, facts and set expansion.

mod bear;
mod conceptnet;
mod evidence;
mod expansion;
mod lama;
mod page;
mod report;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use bear::score_bear;
pub use conceptnet::score_conceptnet;
pub use evidence::score_facts;
pub use expansion::score_expansion;
pub use lama::score_lama;
pub use report::ProbingReport;

use crate::error::{Error, Result};
use crate::probe::{Fact, Scoring};

const RANK_METRICS: [&str; 3] = ["p_at_1", "p_at_10", "mrr"];
const MAJORITY: &str = "the commonest answer";

/// The flags of `t2t bench` that only these suites take.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Probes")]
pub struct ProbingOptions {
    /// More templates, for rows of ensembles: a built-in set, a schema, or a file like LAMA's relations.jsonl
    #[arg(long, value_name = "NAME|FILE")]
    pub templates: Vec<String>,
    /// For LAMA, facts on which to choose, weigh and calibrate templates, or a folder with facts.jsonl and templates.jsonl
    #[arg(long, value_name = "PATH")]
    pub train: Option<PathBuf>,
    /// The training facts of each relation that the model reads [default: 100]
    #[arg(long, value_name = "N", requires = "train")]
    pub train_limit: Option<std::num::NonZeroUsize>,
    /// For LAMA, rank only these words, one a line, such as its common vocabulary
    #[arg(long, value_name = "FILE")]
    pub vocabulary: Option<PathBuf>,
    /// For BEAR, what is added up for an answer [default: statement]
    #[arg(long, value_enum)]
    pub scoring: Option<Scoring>,
    /// Write a page that compares the models
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
}

impl ProbingOptions {
    /// Refuses the flags that are not among `taken`.
    pub fn allow(&self, taken: &[&str]) -> Result<()> {
        let given = [
            ("--templates", !self.templates.is_empty()),
            ("--train", self.train.is_some()),
            ("--vocabulary", self.vocabulary.is_some()),
            ("--scoring", self.scoring.is_some()),
            ("--report", self.report.is_some()),
        ];
        match given.into_iter().find(|(flag, is_given)| *is_given && !taken.contains(flag)) {
            Some((flag, _)) => Err(Error::Options(format!("{flag} is not for this suite; leave it out"))),
            None => Ok(()),
        }
    }
}

/// [`RANK_METRICS`] of the right answer among scored ones. Of equals, the earlier leads.
fn ranked(scores: &[f32], right: usize) -> Vec<f64> {
    let (before, after) = scores.split_at(right);
    let ahead = before.iter().filter(|&&score| score >= after[0]).count()
        + after.iter().filter(|&&score| score > after[0]).count();
    vec![f64::from(ahead < 1), f64::from(ahead < 10), ((ahead + 1) as f64).recip()]
}

/// [`RANK_METRICS`] of each fact, when answers are ranked by their `counts`, which have every fact's.
fn by_majority(counts: &BTreeMap<String, f32>, facts: &[Fact]) -> Vec<Vec<f64>> {
    let (names, scores): (Vec<&String>, Vec<f32>) = counts.iter().unzip();
    facts.iter().map(|fact| ranked(&scores, names.partition_point(|&name| *name < fact.object))).collect()
}

/// `path` itself, or the JSON Lines files in that folder, each with the name before its first stop.
fn json_files(path: &Path) -> Result<Vec<(String, PathBuf)>> {
    let walk = walkdir::WalkDir::new(path).follow_links(true).max_depth(1).sort_by_file_name().into_iter();
    let entries = walk.collect::<walkdir::Result<Vec<_>>>().map_err(|error| Error::input(path.display(), error))?;
    let files = entries.into_iter().filter_map(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_wanted = entry.depth() == 0 || name.contains(".jsonl") && !name.starts_with('.');
        (is_wanted && entry.file_type().is_file())
            .then(|| (name.split('.').next().unwrap_or_default().to_owned(), entry.into_path()))
    });
    Ok(files.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_count_ties_against_the_later_answer() {
        assert_eq!(ranked(&[0.5, 0.9, 0.5], 2), [0.0, 1.0, 1.0 / 3.0]);
        assert_eq!(ranked(&[0.9, 0.9], 0), [1.0, 1.0, 1.0]);
    }
}
