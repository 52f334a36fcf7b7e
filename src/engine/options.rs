//! What a caller may choose. The command line's flags are these same types.

use std::num::NonZeroUsize;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::model::{DeviceChoice, ModelSource, Precision};
use crate::task::oie::{DEEPEX_BEAM, DEEPEX_TOP_K, DEFAULT_BEAM, Style};
use crate::triple::Task;

/// Everything that decides which triples come out. The default is what `t2t extract` uses.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Extraction")]
pub struct Options {
    /// What to extract
    #[arg(long, value_enum, default_value_t)]
    pub task: Task,
    /// Which kind of model answers
    #[arg(long, value_enum, default_value_t)]
    pub mode: Mode,
    /// How much goes into one triple [default: compact]
    #[arg(long, value_enum)]
    pub style: Option<Style>,
    /// Keep triples with at least this score, from 0 to 1 [default: 0.55; 0.4 in the full style; 0 with the deepex preset]
    #[arg(long, value_name = "X", value_parser = probability)]
    pub min_score: Option<f32>,
    /// Keep each sentence's best K triples [default: all; 3 with the deepex preset]
    #[arg(long, value_name = "K")]
    pub top_k: Option<NonZeroUsize>,
    /// Paths kept at each step of the search [default: 16; 6 with the deepex preset]
    #[arg(long, value_name = "WIDTH")]
    pub beam: Option<NonZeroUsize>,
    /// Show each triple's path, with the scores of its steps
    #[arg(long)]
    pub explain: bool,
    /// Turn a part off, to measure what it adds
    #[arg(long, value_enum, value_name = "PART")]
    pub without: Vec<Ablation>,
    #[command(flatten)]
    pub models: ModelOptions,
}

impl Options {
    fn is_deepex(&self) -> bool {
        self.models.preset == Preset::Deepex
    }

    pub fn style(&self) -> Style {
        self.style.unwrap_or_default()
    }

    pub fn min_score(&self) -> f32 {
        self.min_score.unwrap_or(if self.is_deepex() { 0.0 } else { self.style().default_min_score() })
    }

    pub fn top_k(&self) -> Option<usize> {
        self.top_k.map(NonZeroUsize::get).or(self.is_deepex().then_some(DEEPEX_TOP_K))
    }

    pub fn beam(&self) -> usize {
        self.beam.map_or(if self.is_deepex() { DEEPEX_BEAM } else { DEFAULT_BEAM }, NonZeroUsize::get)
    }
}

fn probability(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|score| (0.0..=1.0).contains(score)).ok_or("give a number from 0 to 1")
}

/// How a task's questions are answered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Mode {
    /// The best mode for the task
    #[default]
    Auto,
    /// Attention-guided beam search
    Attention,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Ablation {
    /// Score steps by their arcs alone
    Attention,
    /// Follow only the arcs of the best tree
    Rivals,
    /// Score triples by their paths alone
    Ranker,
}

/// Which models run, and where.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Models")]
pub struct ModelOptions {
    /// The trade between speed and accuracy
    #[arg(long, value_enum, default_value_t)]
    pub preset: Preset,
    /// An encoder to supply the attention; with `syntax=`, a folder from `t2t train` or a copy of the head's encoder
    #[arg(long = "model", value_name = "[ROLE=]ID[@REVISION]|DIR")]
    pub models: Vec<ModelChoice>,
    /// Where the networks run
    #[arg(long, value_enum, default_value_t)]
    pub device: DeviceChoice,
    /// The kind of arithmetic
    #[arg(long, value_enum, default_value_t)]
    pub precision: Precision,
    /// Threads that extract [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Word pieces in a batch [default: 512 on the CPU, 32768 on a GPU]
    #[arg(long, value_name = "PIECES")]
    pub batch_size: Option<NonZeroUsize>,
}

impl ModelOptions {
    pub fn threads(&self) -> usize {
        self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }

    pub(super) fn sources(&self, role: Role) -> impl Iterator<Item = &ModelSource> {
        self.models.iter().filter(move |choice| choice.role == role).map(|choice| &choice.source)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Preset {
    /// The cheapest model
    Fast,
    /// Two encoder layers
    #[default]
    Balanced,
    /// A deeper encoder and a larger head
    Accurate,
    /// The settings of DeepEx (Wang et al., 2021), for comparison
    Deepex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Syntax,
    Attention,
}

/// A model and its part, written `[ROLE=]SOURCE`.
#[derive(Clone, Debug)]
pub struct ModelChoice {
    pub role: Role,
    pub source: ModelSource,
}

impl FromStr for ModelChoice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (role, source) = match text.split_once('=') {
            Some(("syntax", source)) => (Role::Syntax, source),
            Some(("attention", source)) => (Role::Attention, source),
            Some((role, _)) if !std::path::Path::new(text).exists() => {
                return Err(Error::Options(format!("`{role}` is not a role; write syntax=MODEL or attention=MODEL")));
            }
            _ => (Role::Attention, text),
        };
        Ok(Self { role, source: source.parse()? })
    }
}
