//! `t2t label`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use serde::Serialize;

use super::{report, tell};
use crate::engine::{ModelOptions, Options, probability};
use crate::error::{Error, Result};
use crate::io::labelled::LabelledRecord;
use crate::io::{InputOptions, Inputs};
use crate::output::{Destination, Target, write_json_line};
use crate::parallel::pool;
use crate::triple::Task;
use crate::weak::{Matrix, Report, Supervisor, WeakOptions};

#[derive(clap::Args)]
#[command(mut_arg("text_out", |flag| flag.hide(true)))]
pub struct Arguments {
    /// Files, folders or globs [default: standard input]
    #[arg(value_name = "FILE|DIR")]
    inputs: Vec<PathBuf>,
    /// Write the labelled records here, as JSON Lines, instead of to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to label: ner, typing, relation or event [default: by the rules, the facts and the schema]
    #[arg(long, value_enum, hide_possible_values = true)]
    task: Option<Task>,
    /// A built-in schema, a TOML file, or a .txt file with one label a line
    #[arg(long, value_name = "NAME|FILE")]
    schema: Option<String>,
    /// Labels with commas between, in place of a schema
    #[arg(long, value_name = "LABELS", conflicts_with = "schema")]
    labels: Option<String>,
    /// Labelled records of some of the texts, used only to score the votes
    #[arg(long, value_name = "FILE")]
    gold: Option<PathBuf>,
    /// A ready vote matrix in place of texts: a column for each function, and optionally `id` and `gold`
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["inputs", "task", "schema", "gold", "rules", "kb", "zero_shot", "min_score"])]
    votes: Option<PathBuf>,
    /// Also write the report here, as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// The score that a zero-shot voter needs for a label, from 0 to 1 [default: 0.5]
    #[arg(long, value_name = "X", value_parser = probability, requires = "zero_shot")]
    min_score: Option<f32>,
    /// Show no report; errors and notes are still shown
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    reading: InputOptions,
    #[command(flatten)]
    voters: WeakOptions,
    #[command(flatten)]
    models: ModelOptions,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments { task, schema, labels, min_score, models, .. } = &arguments;
    if arguments.reading.text_out.is_some() {
        return Err(Error::Options("each labelled record has its text; leave --text-out out".into()));
    }
    if let Some(path) = &arguments.votes {
        let outputs = arguments.outputs(std::slice::from_ref(path))?;
        let matrix = Matrix::read(
            path,
            arguments.reading.encoding.as_deref(),
            &Vec::from_iter(labels.iter().flat_map(|labels| labels.split(',')).map(str::trim)),
        )?;
        let (rows, report) = pool(models.threads()).install(|| matrix.label());
        return arguments.write(outputs, rows, &report).map(|()| ExitCode::SUCCESS);
    }
    if *task == Some(Task::Oie) {
        return Err(Error::Options("open triples have no labels; give ner, typing, relation or event".into()));
    }
    let (schema, labels, models) = (schema.clone(), labels.clone(), models.clone());
    let options =
        Options { task: task.unwrap_or_default(), schema, labels, min_score: *min_score, models, ..Options::default() };
    let supervisor = Supervisor::new(&arguments.voters, &options)?;
    let gold = arguments.gold.as_deref().map(LabelledRecord::read).transpose()?.unwrap_or_default();
    let inputs = Inputs::new(&arguments.inputs, &arguments.reading).with_mentions(true);
    let outputs = arguments.outputs(&[inputs.files(), &supervisor.files(), arguments.gold.as_slice()].concat())?;
    let (mut records, mut status) = (Vec::new(), ExitCode::SUCCESS);
    for record in inputs.records() {
        match record {
            Ok(record) => records.push(record),
            Err(error) => status = report(error)?,
        }
    }
    // An earlier output is worth more than an empty one.
    if records.is_empty() && status != ExitCode::SUCCESS {
        return Ok(status);
    }
    let (labelled, report) = supervisor.label(&records, &gold)?;
    arguments.write(outputs, labelled.iter(), &report).map(|()| status)
}

impl Arguments {
    /// For the labels and for the report. They are opened first, so that a bad path costs no work.
    fn outputs(&self, sources: &[PathBuf]) -> Result<(Destination, Option<Destination>)> {
        if self.report.is_some() && Target::of(self.report.as_deref())? == Target::of(self.output.as_deref())? {
            return Err(Error::Options("--report and the labels need a file each".into()));
        }
        let report = self.report.as_deref().map(|path| Destination::open(Some(path), sources)).transpose()?;
        Ok((Destination::open(self.output.as_deref(), sources)?, report))
    }

    fn write(
        &self,
        (labels, json): (Destination, Option<Destination>),
        lines: impl Iterator<Item = impl Serialize>,
        report: &Report,
    ) -> Result<()> {
        write_lines(labels, lines)?;
        json.map_or(Ok(()), |out| write_lines(out, [report].into_iter()))?;
        if !self.quiet {
            tell(report);
        }
        report.notes.iter().for_each(|note| tell(format_args!("note: {note}")));
        Ok(())
    }
}

fn write_lines(mut out: Destination, mut lines: impl Iterator<Item = impl Serialize>) -> Result<()> {
    let written = lines.try_for_each(|line| write_json_line(&mut out, &line)).and_then(|()| out.flush());
    written.map_err(|error| out.failed(error))?;
    out.finish()
}
