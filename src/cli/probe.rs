//! `t2t probe`

use std::io::{IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde::Serialize;

use super::chart::{self, Column};
use super::{report, tell};
use crate::engine::{ModelChoice, ModelOptions};
use crate::error::{Error, Result};
use crate::io::{open_text, read_list};
use crate::model::{DeviceChoice, Precision};
use crate::output::{Destination, OutputFormat, ReportFormat, write_json_line};
use crate::probe::{Ensemble, Prober, Question, Reply, Scoring, Template, TemplateSet, read_facts};
use crate::triple::FORMAT_VERSION;

/// Subjects that are answered before any is written.
const SUBJECTS_AT_ONCE: usize = 768;
const DEFAULT_SETS: [&str; 2] = ["wikidata", "commonsense"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Texts with [MASK] where an answer goes, each asked by itself
    #[arg(value_name = "CLOZE", required_unless_present_any = ["template", "relation"])]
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
    #[command(flatten)]
    output: OutputArguments,
    #[command(flatten)]
    models: ModelArguments,
}

#[derive(clap::Args)]
pub struct OutputArguments {
    /// How to write answers [default: a chart on a terminal and JSON Lines elsewhere]
    #[arg(long, value_enum)]
    format: Option<ReportFormat>,
    /// Write here instead of to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl OutputArguments {
    /// Also says whether a chart is wanted.
    pub fn open(&self, inputs: &[PathBuf]) -> Result<(Destination, bool)> {
        let by_default = match self.output.as_ref().filter(|_| self.format.is_none()) {
            None => std::io::stdout().is_terminal(),
            Some(path) => match OutputFormat::from_path(path) {
                Some(OutputFormat::Table) => true,
                Some(OutputFormat::Jsonl) => false,
                None if path.exists() && !path.is_file() => false,
                _ => return Err(Error::Options(format!("end {} in .jsonl or .txt, or give --format", path.display()))),
            },
        };
        let is_chart = self.format.map_or(by_default, |format| format == ReportFormat::Table);
        Ok((Destination::open(self.output.as_deref(), inputs)?, is_chart))
    }
}

#[derive(clap::Args)]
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

#[derive(Serialize)]
struct Line<'a> {
    v: u32,
    model: &'a str,
    /// With the first template, if there are several.
    cloze: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    subject: Option<&'a str>,
    #[serde(flatten)]
    reply: &'a Reply,
}

/// A file's entries, or else those of a list with commas.
pub fn list_or_file(text: &str) -> Result<Vec<String>> {
    let path = Path::new(text);
    let is_missing_file = !text.contains(',')
        && ["txt", "csv", "tsv", "jsonl"].iter().any(|ending| path.extension().is_some_and(|own| own == *ending));
    let mut all = match path.exists() && !path.is_dir() || is_missing_file {
        true => read_list(path, None)?,
        false => text.split(',').map(str::trim).filter(|entry| !entry.is_empty()).map(str::to_owned).collect(),
    };
    // So that their order does not matter.
    all.sort_unstable();
    all.dedup();
    if all.is_empty() { Err(Error::Options(format!("--candidates {text:?} lists nothing"))) } else { Ok(all) }
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let (sets, mut subjects) = (arguments.sets()?, arguments.subject.clone());
    if let Some(path) = &arguments.subjects {
        subjects.extend(read_list(path, arguments.subject_field.as_deref())?);
        if subjects.is_empty() {
            return Err(Error::input(path.display(), "it lists no subject"));
        }
    }
    let questions = arguments.questions(&sets)?;
    let facts = arguments.train.as_deref().map(read_facts).transpose()?.unwrap_or_default();
    let names = arguments
        .relation
        .iter()
        .flat_map(|name| sets.iter().filter_map(|set| Some(set.find(name)?.0)).chain([name.as_str()]));
    let names = Vec::from_iter(names);
    let facts = Vec::from_iter(
        facts
            .iter()
            .filter(|fact| names.is_empty() || fact.relation.as_ref().is_none_or(|own| names.contains(&own.as_str()))),
    );
    if let Some(path) = &arguments.train {
        let cause = match () {
            () if facts.is_empty() => Some("it has no fact of this relation"),
            () if names.is_empty() && facts.iter().any(|fact| fact.relation != facts[0].relation) => {
                Some("it has several relations; choose one with --relation")
            }
            () => None,
        };
        cause.map_or(Ok(()), |cause| Err(Error::input(path.display(), cause)))?;
    }
    let (mut out, is_chart) = arguments.output.open(&arguments.inputs())?;
    let (probers, mut status) = (Prober::all(&(&arguments.models).into())?, ExitCode::SUCCESS);
    let subjects =
        if arguments.has_subjects() { Vec::from_iter(subjects.iter().map(String::as_str)) } else { vec![""] };
    for question in questions {
        let mut own = Vec::from_iter(probers.iter().map(|prober| (prober, question.suited_to(prober))));
        for (prober, question) in own.iter_mut().filter(|_| arguments.train.is_some()) {
            let used = question.train(prober, &facts, arguments.train_limit.get())?;
            let Ensemble { templates, mix, .. } = &question.ensemble;
            tell(format_args!("{}: read {used} of {} training facts, and chose", prober.name, facts.len()));
            templates.iter().zip(&mix.templates).for_each(|(template, weight)| {
                tell(format_args!("  {weight:.2}  {}", chart::shown(&template.to_string())))
            });
        }
        let mut waiting = Vec::from_iter(subjects.chunks(SUBJECTS_AT_ONCE).rev());
        while let Some(subjects) = waiting.pop() {
            let replies = own.iter().map(|(prober, question)| question.ask(prober, subjects));
            match replies.collect::<Result<Vec<_>>>() {
                Ok(replies) => {
                    write(&mut out, is_chart, &own, subjects, &replies).map_err(|error| out.failed(error))?
                }
                // Halving finds the subject at fault, and the others are answered.
                Err(Error::Input { .. }) if subjects.len() > 1 => {
                    waiting.extend(subjects.chunks(subjects.len().div_ceil(2)).rev())
                }
                Err(error) => status = report(error)?,
            }
        }
    }
    out.finish().map(|()| status)
}

/// `replies` is by model, then by subject.
fn write(
    out: &mut impl Write,
    is_chart: bool,
    asked: &[(&Prober, Question)],
    subjects: &[&str],
    replies: &[Vec<Reply>],
) -> std::io::Result<()> {
    for (number, &subject) in subjects.iter().enumerate() {
        let cloze = |question: &Question| question.ensemble.templates[0].cloze(subject, "").to_string();
        let replies =
            asked.iter().zip(replies).map(|((prober, question), replies)| (&prober.name, question, &replies[number]));
        if is_chart {
            let columns = replies.map(|(model, _, Reply { answers, consistency })| Column {
                title: consistency.map_or(model.clone(), |share| format!("{model} (consistency {share:.2})")),
                bars: answers.iter().map(|answer| (answer.answer.as_str(), answer.probability)).collect(),
            });
            chart::write(out, &cloze(&asked[0].1), &Vec::from_iter(columns))?;
            continue;
        }
        for (model, question, reply) in replies {
            let subject = Some(subject).filter(|subject| !subject.is_empty());
            write_json_line(out, &Line { v: FORMAT_VERSION, model, cloze: &cloze(question), subject, reply })?;
        }
    }
    out.flush()
}

impl Arguments {
    fn has_subjects(&self) -> bool {
        !self.subject.is_empty() || self.subjects.is_some()
    }

    fn inputs(&self) -> Vec<PathBuf> {
        let named = self.templates.iter().chain(&self.candidates).map(PathBuf::from);
        named.chain([&self.subjects, &self.context_file, &self.train].into_iter().flatten().cloned()).collect()
    }

    fn sets(&self) -> Result<Vec<TemplateSet>> {
        let defaults = DEFAULT_SETS.into_iter().filter(|_| self.relation.is_some() && self.templates.is_empty());
        self.templates.iter().map(String::as_str).chain(defaults).map(TemplateSet::open).collect()
    }

    fn questions(&self, sets: &[TemplateSet]) -> Result<Vec<Question>> {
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
        for template in together.iter().chain(&self.clozes) {
            let remedy = match (template.has_subject(), self.has_subjects()) {
                (true, false) => "has [X]; say what it stands for with --subject or --subjects",
                (false, true) => "has no place for the subjects; write [X] where they go",
                (false, false) if self.calibrate || self.train.is_some() => {
                    "has no [X], which --calibrate and --train need"
                }
                _ => continue,
            };
            return Err(Error::Options(format!("{:.200?} {remedy}", template.to_string())));
        }
        let read = |path: &PathBuf| {
            std::io::read_to_string(open_text(path)?).map_err(|error| Error::input(path.display(), error))
        };
        let context = self.context_file.as_ref().map(read).transpose()?.or(self.context.clone()).unwrap_or_default();
        let candidates = self.candidates.as_deref().map(list_or_file).transpose()?.unwrap_or_default();
        let groups =
            self.clozes.iter().map(|cloze| vec![cloze.clone()]).chain(Some(together).filter(|all| !all.is_empty()));
        let question = |templates| Question {
            ensemble: Ensemble::untrained(templates, self.calibrate),
            // Line ends differ between systems, and mean nothing in a passage.
            context: Vec::from_iter(context.split_whitespace()).join(" "),
            candidates: candidates.clone(),
            scoring: self.scoring,
            most_pieces: self.max_tokens.into(),
            top_k: self.top_k.get(),
        };
        Ok(groups.map(question).collect())
    }
}
