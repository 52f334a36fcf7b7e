//! The open extraction benchmarks, and where their gold files lie.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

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
        if !path.is_dir() {
            return Ok(path.to_owned());
        }
        let names: &[&str] = match self {
            Self::Carb => &["test.tsv", "dev.tsv"],
            Self::Benchie => &["test.txt", "dev.txt", "benchie_gold_annotations_en.txt", "gold_en.txt"],
            Self::Oie2016 => &["test.oie", "dev.oie"],
        };
        let mut files = names.iter().flat_map(|name| [path.join(name), path.join(format!("{name}.gz"))]);
        files.find(|file| file.is_file()).ok_or_else(|| {
            let cause = format!("holds none of {}; give the {self} gold file itself", names.join(", "));
            Error::input(path.display(), cause)
        })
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
