//! What a caller may choose. The command line's flags are these same types.

use std::num::NonZeroUsize;
use std::str::FromStr;

use super::catalogue::default_model_in;
use super::models::at_most_one;
use crate::error::{Error, Result};
use crate::mode::{Mode, Vectors};
use crate::model::heads::Embedder;
use crate::model::{Compute, DeviceChoice, ModelSource, Precision};
use crate::syntax::Language;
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
    /// A built-in schema, a TOML file, or a .txt file with one label a line [default: general; news for events]
    #[arg(long, value_name = "NAME|FILE")]
    pub schema: Option<String>,
    /// Labels with commas between, in place of a schema
    #[arg(long, value_name = "LABELS", conflicts_with = "schema")]
    pub labels: Option<String>,
    /// For the task fact, a subject to ask about [default: a record's own, its given mentions, or else every name]; for temporal, an event that the text only implies
    #[arg(long = "subject", value_name = "NAME")]
    pub subjects: Vec<String>,
    /// When the texts were written, for "last Tuesday"; a record's own date comes first
    #[arg(long, value_name = "YYYY-MM-DD")]
    pub date: Option<jiff::civil::Date>,
    /// Labels that the costly models read for each mention or pair [default: by task and mode]
    #[arg(long, value_name = "N")]
    pub shortlist: Option<NonZeroUsize>,
    /// Abstain unless the best label's score leads the next by this much, from 0 to 1
    #[arg(long, value_name = "X", value_parser = probability)]
    pub min_margin: Option<f32>,
    /// Abstain from labels whose embedding is farther than this from the text's, from 0 to 1
    #[arg(long, value_name = "X", value_parser = probability)]
    pub max_distance: Option<f32>,
    /// Also give the entities inside others
    #[arg(long)]
    pub nested: bool,
    /// How much goes into one triple [default: compact]
    #[arg(long, value_enum)]
    pub style: Option<Style>,
    /// Keep triples with at least this score, from 0 to 1 [default: 0.55; 0.4 in the full style; 0 with the deepex preset; 0.5 with a schema]
    #[arg(long, value_name = "X", value_parser = probability)]
    pub min_score: Option<f32>,
    /// Keep the best K triples of each sentence, or with a schema of each mention or pair [default: all; 1 for ner and fact; 3 with the deepex preset]
    #[arg(long, value_name = "K")]
    pub top_k: Option<NonZeroUsize>,
    /// Paths kept at each step of the search [default: 16; 6 with the deepex preset]
    #[arg(long, value_name = "WIDTH")]
    pub beam: Option<NonZeroUsize>,
    /// Show each triple's path, with the scores of its steps
    #[arg(long)]
    pub explain: bool,
    /// Give each triple its sentence's words, with their classes.
    #[arg(skip)]
    pub keep_words: bool,
    /// Turn a part off, to measure what it adds
    #[arg(long, value_enum, value_name = "PART")]
    pub without: Vec<Ablation>,
    /// Which models run, and where.
    #[command(flatten)]
    pub models: ModelOptions,
}

impl Options {
    fn is_deepex(&self) -> bool {
        self.models.preset == Preset::Deepex
    }

    /// The style that applies, given or not.
    pub fn style(&self) -> Style {
        self.style.unwrap_or_default()
    }

    /// The least score of an open triple, given or not.
    pub fn min_score(&self) -> f32 {
        self.min_score.unwrap_or(if self.is_deepex() { 0.0 } else { self.style().default_min_score() })
    }

    /// The most open triples of a sentence, if there is a limit.
    pub fn top_k(&self) -> Option<usize> {
        self.top_k.map(NonZeroUsize::get).or(self.is_deepex().then_some(DEEPEX_TOP_K))
    }

    /// The width of the search, given or not.
    pub fn beam(&self) -> usize {
        self.beam.map_or(if self.is_deepex() { DEEPEX_BEAM } else { DEFAULT_BEAM }, NonZeroUsize::get)
    }
}

/// `None` for `auto`. Spelling out the path of a field's `Option` keeps clap from taking it for an absent flag.
fn language(text: &str) -> Result<Option<Language>, &'static str> {
    (text != "auto").then(|| clap::ValueEnum::from_str(text, true).or(Err("give auto, en or de"))).transpose()
}

#[doc(hidden)]
pub fn probability(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|score| (0.0..=1.0).contains(score)).ok_or("give a number from 0 to 1")
}

/// A part of open extraction that can be turned off.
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
    /// The language to read; with `auto`, each sentence's own, English or German
    #[arg(long, value_name = "auto|en|de", value_parser = language, default_value = "auto")]
    pub lang: std::option::Option<Language>,
    /// The trade between speed and accuracy
    #[arg(long, value_enum, default_value_t)]
    pub preset: Preset,
    /// A model for the chosen mode or for ROLE, which is a mode or `syntax`; or a folder from `t2t train --task`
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
    /// The language whose models these options name. With `auto`, those of others load when they are met.
    pub fn language(&self) -> Language {
        self.lang.unwrap_or_default()
    }

    /// The same options, for one language.
    pub fn in_language(&self, language: Language) -> Self {
        Self { lang: Some(language), ..self.clone() }
    }

    /// The number of threads, given or not.
    pub fn threads(&self) -> usize {
        self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }

    /// `input_bytes` lets `--device auto` judge whether a GPU is worth starting.
    pub fn compute(&self, input_bytes: Option<u64>) -> Result<Compute> {
        let compute =
            Compute::choose(self.device, self.precision, input_bytes.map(|bytes| bytes / self.threads() as u64))?;
        Ok(self.batch_size.into_iter().fold(compute, |compute, pieces| compute.with_batch_pieces(pieces.get())))
    }

    /// The sentence encoder, on the CPU: it has only a few short texts to read.
    pub fn vectors(&self) -> Result<Vectors> {
        Embedder::load(&self.source_for(Mode::Embed)?, &Compute::cpu(self.precision)).map(Vectors)
    }

    /// Gives the models that have no role to `mode`.
    pub(super) fn with_default_role(&self, mode: Mode) -> Self {
        let mut options = self.clone();
        let open = options.models.iter_mut().filter(|choice| choice.role == Role::Mode(Mode::Auto));
        open.for_each(|choice| choice.role = Role::Mode(mode));
        options
    }

    /// The user's model for a mode, or else the catalogue's for the language.
    pub(super) fn source_for(&self, mode: Mode) -> Result<ModelSource> {
        let chosen = at_most_one(self.sources(Role::Mode(mode)).collect(), &format!("{} model", mode.name()))?;
        chosen.map_or_else(|| default_model_in(self.language(), &mode.name()), |source| Ok(source.clone()))
    }

    pub(super) fn sources(&self, role: Role) -> impl Iterator<Item = &ModelSource> {
        self.models.iter().filter(move |choice| choice.role == role).map(|choice| &choice.source)
    }
}

/// The trade between speed and accuracy.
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

/// What a model is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A syntax head from `t2t train`.
    Syntax,
    /// `Auto` stands for the mode that the run has chosen.
    Mode(Mode),
}

/// A model and its part, written `[ROLE=]SOURCE`.
#[derive(Clone, Debug)]
pub struct ModelChoice {
    /// What it is used for.
    pub role: Role,
    /// A hub's id or a folder.
    pub source: ModelSource,
}

impl FromStr for ModelChoice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (role, source) = match text.split_once('=').filter(|_| !std::path::Path::new(text).exists()) {
            Some(("syntax", source)) => (Role::Syntax, source),
            Some((role, source)) => {
                let roles = "syntax, attention, embed, prompt, nli, qa and generate";
                let unknown = |_| Error::Options(format!("`{role}` is not a role; the roles are {roles}"));
                (Role::Mode(clap::ValueEnum::from_str(role, false).map_err(unknown)?), source)
            }
            None => (Role::Mode(Mode::Auto), text),
        };
        Ok(Self { role, source: source.parse()? })
    }
}
