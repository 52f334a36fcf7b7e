//! Other systems' figures, to print beside ours.

use serde::{Deserialize, Serialize};

/// One system's result on one suite. Figures are in percent, and F1 is at the system's best threshold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    #[serde(skip_serializing)]
    pub suite: String,
    pub system: String,
    pub kind: Kind,
    pub split: String,
    pub f1: Option<f64>,
    pub auc: Option<f64>,
    pub source: String,
}

/// Where a system's knowledge of the task comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Supervised,
    RuleBased,
    ZeroShot,
    /// No extraction at all: shows what the scorer gives away.
    Trivial,
}

impl Kind {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Supervised => "supervised",
            Self::RuleBased => "rule-based",
            Self::ZeroShot => "zero-shot",
            Self::Trivial => "trivial",
        }
    }
}

impl Baseline {
    pub(super) fn published(suite: &str) -> impl Iterator<Item = Self> {
        #[derive(Deserialize)]
        struct File {
            baseline: Vec<Baseline>,
        }
        let file: File = toml::from_str(include_str!("baselines.toml")).expect("the built-in baselines are valid");
        file.baseline.into_iter().filter(move |baseline| baseline.suite.eq_ignore_ascii_case(suite))
    }

    pub(super) fn repeat_sentence(split: &str, f1: f64) -> Self {
        Self {
            suite: "oie2016".into(),
            system: "Repeat the whole sentence".into(),
            kind: Kind::Trivial,
            split: split.into(),
            f1: Some(f1),
            auc: None,
            source: "computed in this run".into(),
        }
    }
}
