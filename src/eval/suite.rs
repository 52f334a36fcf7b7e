//! The open extraction benchmarks, and where their gold files lie.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::Result;

/// An open extraction benchmark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Suite {
    /// CaRB: word overlap with whole clauses
    Carb,
    /// BenchIE: exact wordings of single facts
    Benchie,
    /// OIE2016: word overlap, with no penalty for length
    Oie2016,
}

impl Suite {
    /// `path` itself, or the gold file in that folder.
    pub(super) fn gold_file(self, path: &Path) -> Result<PathBuf> {
        let names: &[&str] = match self {
            Self::Carb => &["test.tsv", "dev.tsv"],
            Self::Benchie => &["test.txt", "dev.txt", "benchie_gold_annotations_en.txt", "gold_en.txt"],
            Self::Oie2016 => &["test.oie", "dev.oie"],
        };
        super::data::locate(path, names)
    }
}

impl fmt::Display for Suite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Carb => "CaRB",
            Self::Benchie => "BenchIE",
            Self::Oie2016 => "OIE2016",
        })
    }
}
