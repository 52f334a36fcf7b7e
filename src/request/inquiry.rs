//! The options of a probe, and the questions that they come to.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::engine::{ModelChoice, ModelOptions};
use crate::error::{Error, Result};
use crate::io::{open_text, read_list};
use crate::model::{DeviceChoice, Precision};
use crate::probe::{Ensemble, Fact, Question, Scoring, Template, TemplateSet, read_facts};

const DEFAULT_SETS: [&str; 2] = ["wikidata", "commonsense"];

/// What a probe asks. The flags of `t2t probe` are these fields.
#[derive(Clone, clap::Args)]
pub struct ProbeOptions {
    /// Texts with [MASK] where an answer goes, each asked by itself
    #[arg(value_name = "CLOZE")]
    clozes: Vec<Template>,
    /// A text with [X] for the subject and [Y] for the answer; several answer together
    #[arg(long, value_name = "TEXT", conflicts_with = "clozes")]
    template: Vec<Template>,
    /// Ask with this relation's templates, by its id or name
    #[arg(long, value_name = "NAME", conflicts_with = "clozes")]
    relation: Option<String>,
    /// Where they are: a built-in set, a schema, or a file like LAMA's relations.jsonl [default: wikidata, commonsense]
    #[arg(long, value_name = "NAME|FILE", requires = "relation")]
    templates: Vec<String>,
    /// What [X] stands for
    #[arg(long, value_name = "NAME")]
    subject: Vec<String>,
    /// A table of subjects, or a list with one a line
    #[arg(long, value_name = "FILE")]
    subjects: Option<PathBuf>,
    /// Their column [default: subject, sub_label, name, or the only one]
    #[arg(long, value_name = "NAME", requires = "subjects")]
    subject_field: Option<String>,
    /// Rank these answers alone: a list with commas between, or a file
    #[arg(long, value_name = "LIST|FILE")]
    candidates: Option<String>,
    /// What is added up for a candidate
    #[arg(long, value_enum, default_value_t, requires = "candidates")]
    scoring: Scoring,
    /// The most tokens in an answer from the vocabulary
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=8), conflicts_with = "candidates")]
    max_tokens: u8,
    /// A passage that the model reads first
    #[arg(long, value_name = "TEXT")]
    context: Option<String>,
    /// The same, from a file
    #[arg(long, value_name = "FILE", conflicts_with = "context")]
    context_file: Option<PathBuf>,
    /// Correct for the answers that a template favours whatever its subject
    #[arg(long)]
    calibrate: bool,
    /// Choose, weigh and calibrate the templates on these facts: JSON Lines of {"sub_label", "obj_label"}
    #[arg(long, value_name = "FILE")]
    train: Option<PathBuf>,
    /// The training facts that the model reads
    #[arg(long, value_name = "N", default_value = "100", requires = "train")]
    train_limit: NonZeroUsize,
    /// Answers to give
    #[arg(long, value_name = "K", default_value = "5")]
    top_k: NonZeroUsize,
    /// In place of `candidates`: a list that came as one, so that no entry is split or taken for a file.
    #[arg(skip)]
    listed: Option<Vec<String>>,
}

/// Which language models answer, and where.
#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Models")]
pub struct ModelArguments {
    /// A language model; `probe` puts several side by side [default: see `t2t models`]
    #[arg(long = "model", value_name = "ID[@REVISION]|DIR")]
    models: Vec<ModelChoice>,
    /// Where the networks run
    #[arg(long, value_enum, default_value_t)]
    device: DeviceChoice,
    /// The kind of arithmetic; for `probe`, auto is f32
    #[arg(long, value_enum, default_value_t)]
    precision: Precision,
    /// Threads that run the models [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Tokens in a batch [default: 512 on the CPU, 32768 on a GPU]
    #[arg(long, value_name = "PIECES")]
    batch_size: Option<NonZeroUsize>,
}

impl From<&ModelArguments> for ModelOptions {
    fn from(&ModelArguments { ref models, device, precision, threads, batch_size }: &ModelArguments) -> Self {
        Self { models: models.clone(), device, precision, threads, batch_size, ..Self::default() }
    }
}

/// A probe's questions, checked and with their files read. No model has been loaded for it.
pub struct Inquiry {
    /// Each is asked about every subject. There are none if each text is a cloze of its own.
    pub(super) questions: Vec<Question>,
    /// What all questions share, with no template.
    pub(super) manner: Question,
    pub(super) facts: Vec<Fact>,
    pub(super) train_limit: usize,
    subjects: Vec<String>,
    clozes: Vec<String>,
}

impl Inquiry {
    /// The subjects or clozes that the options themselves give, for [`Probe::ask`](super::Probe::ask).
    pub fn texts(&self) -> Result<Vec<String>> {
        match self.questions.first().map(|question| &question.ensemble.templates[0]) {
            None if self.clozes.is_empty() => Err(Error::Options("give a cloze, --template or --relation".into())),
            None => Ok(self.clozes.clone()),
            Some(template) if !template.has_subject() => Ok(vec![String::new()]),
            Some(template) if self.subjects.is_empty() => Err(refusal(template, NEEDS_SUBJECTS)),
            Some(_) => Ok(self.subjects.clone()),
        }
    }
}

pub(super) const NEEDS_SUBJECTS: &str = "has [X]; say what it stands for with --subject or --subjects";
pub(super) const TAKES_NO_SUBJECT: &str = "has no place for the subjects; write [X] where they go";

pub(super) fn refusal(template: &Template, remedy: &str) -> Error {
    Error::Options(format!("{:.200?} {remedy}", template.to_string()))
}

impl ProbeOptions {
    /// As [`options`](super::options), with the models' options too. A list of `candidates` is taken as it stands.
    pub fn from_map(map: &Map<String, Value>) -> Result<(Self, ModelOptions)> {
        #[derive(clap::Args)]
        struct Both {
            #[command(flatten)]
            probe: ProbeOptions,
            #[command(flatten)]
            models: ModelArguments,
        }
        let (mut map, mut listed) = (map.clone(), None);
        if let Some(candidates) = map.get_mut("candidates").filter(|candidates| candidates.is_array()) {
            // clap still has to see that there are some, for the flags that need them or exclude them.
            let entries = serde_json::from_value(std::mem::replace(candidates, "".into()));
            listed = Some(entries.map_err(|error| Error::Options(format!("candidates: {error}")))?);
        }
        let Both { probe, models } = super::options(&map)?;
        Ok((Self { listed, ..probe }, (&models).into()))
    }

    /// Every path that it may read.
    pub fn files(&self) -> Vec<PathBuf> {
        let named = self.templates.iter().chain(&self.candidates).map(PathBuf::from);
        named.chain([&self.subjects, &self.context_file, &self.train].into_iter().flatten().cloned()).collect()
    }

    /// Reads the files. The subjects or the clozes may be left out, to be given to [`Probe::ask`](super::Probe::ask).
    pub fn inquiry(&self) -> Result<Inquiry> {
        let (sets, mut subjects) = (self.sets()?, self.subject.clone());
        if let Some(path) = &self.subjects {
            subjects.extend(read_list(path, self.subject_field.as_deref())?);
            if subjects.is_empty() {
                return Err(Error::input(path.display(), "it lists no subject"));
            }
        }
        let (groups, manner) = (self.groups(&sets, !subjects.is_empty())?, self.manner()?);
        let question =
            |templates| Question { ensemble: Ensemble::untrained(templates, self.calibrate), ..manner.clone() };
        Ok(Inquiry {
            questions: groups.into_iter().map(question).collect(),
            facts: self.train.as_deref().map(|path| self.facts(path, &sets)).transpose()?.unwrap_or_default(),
            train_limit: self.train_limit.get(),
            clozes: self.clozes.iter().map(Template::to_string).collect(),
            manner,
            subjects,
        })
    }

    fn sets(&self) -> Result<Vec<TemplateSet>> {
        let defaults = DEFAULT_SETS.into_iter().filter(|_| self.relation.is_some() && self.templates.is_empty());
        self.templates.iter().map(String::as_str).chain(defaults).map(TemplateSet::open).collect()
    }

    /// The templates of each question.
    fn groups(&self, sets: &[TemplateSet], has_subjects: bool) -> Result<Vec<Vec<Template>>> {
        let mut together = self.template.clone();
        if let Some(relation) = &self.relation {
            together.extend(TemplateSet::pooled(sets, relation));
            if together.is_empty() {
                let known = Vec::from_iter(sets.iter().flat_map(TemplateSet::relations)).join(", ");
                return Err(Error::Options(format!(
                    "no template is for the relation `{relation}`; give --template, or one of these: {known}"
                )));
            }
        }
        let (all, is_tuned) = (|| together.iter().chain(&self.clozes), self.calibrate || self.train.is_some());
        match (all().find(|template| template.has_subject()), all().find(|template| !template.has_subject())) {
            (_, Some(bare)) if has_subjects => Err(refusal(bare, TAKES_NO_SUBJECT)),
            (Some(open), Some(_)) => Err(refusal(open, NEEDS_SUBJECTS)),
            (None, Some(bare)) if is_tuned => Err(refusal(bare, "has no [X], which --calibrate and --train need")),
            (None, None) if is_tuned || has_subjects => {
                Err(Error::Options("subjects, --calibrate and --train need --template or --relation".into()))
            }
            _ if !together.is_empty() => Ok(vec![together]),
            (Some(_), None) => Ok(self.clozes.iter().map(|cloze| vec![cloze.clone()]).collect()),
            (None, _) => Ok(Vec::new()),
        }
    }

    fn manner(&self) -> Result<Question> {
        let read = |path: &PathBuf| {
            std::io::read_to_string(open_text(path)?).map_err(|error| Error::input(path.display(), error))
        };
        let context = self.context_file.as_ref().map(read).transpose()?.or(self.context.clone()).unwrap_or_default();
        let candidates = match (&self.listed, &self.candidates) {
            (Some(listed), _) => distinct(listed.iter().map(String::as_str), "[]")?,
            (None, Some(text)) => list_or_file(text)?,
            (None, None) => Vec::new(),
        };
        Ok(Question {
            // Line ends differ between systems, and mean nothing in a passage.
            context: Vec::from_iter(context.split_whitespace()).join(" "),
            candidates,
            scoring: self.scoring,
            most_pieces: self.max_tokens.into(),
            top_k: self.top_k.get(),
            ..Question::new(Vec::new())
        })
    }

    /// Those of the relation that is asked about.
    fn facts(&self, path: &Path, sets: &[TemplateSet]) -> Result<Vec<Fact>> {
        let own_names = |name| sets.iter().filter_map(move |set| Some(set.find(name)?.0)).chain([name]);
        let names = Vec::from_iter(self.relation.as_deref().into_iter().flat_map(own_names));
        let mut facts = read_facts(path)?;
        facts.retain(|fact| names.is_empty() || fact.relation.as_deref().is_none_or(|own| names.contains(&own)));
        let cause = match facts.first() {
            None => "it has no fact of this relation",
            Some(first) if names.is_empty() && facts.iter().any(|fact| fact.relation != first.relation) => {
                "it has several relations; choose one with --relation"
            }
            Some(_) => return Ok(facts),
        };
        Err(Error::input(path.display(), cause))
    }
}

/// A file's entries, or else those of a list with commas.
pub fn list_or_file(text: &str) -> Result<Vec<String>> {
    let path = Path::new(text);
    let is_missing_file = !text.contains(',')
        && ["txt", "csv", "tsv", "jsonl"].iter().any(|ending| path.extension().is_some_and(|own| own == *ending));
    match path.exists() && !path.is_dir() || is_missing_file {
        true => distinct(read_list(path, None)?.iter().map(String::as_str), text),
        false => distinct(text.split(','), text),
    }
}

/// Sorted, so that their order does not matter.
fn distinct<'a>(entries: impl Iterator<Item = &'a str>, given: &str) -> Result<Vec<String>> {
    let mut all = Vec::from_iter(entries.map(str::trim).filter(|entry| !entry.is_empty()).map(str::to_owned));
    all.sort_unstable();
    all.dedup();
    if all.is_empty() { Err(Error::Options(format!("--candidates {given:?} lists nothing"))) } else { Ok(all) }
}
