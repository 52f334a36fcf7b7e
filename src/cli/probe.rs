//! `t2t probe`

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::chart::{self, Column};
use super::{report, tell};
use crate::error::{Error, Result};
use crate::output::{Destination, OutputFormat, ReportFormat, write_json_line};
use crate::probe::Prober;
use crate::request::{ModelArguments, Probe, ProbeLine, ProbeOptions, Trained};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("question").args(["clozes", "template", "relation"]).required(true).multiple(true)))]
pub struct Arguments {
    #[command(flatten)]
    options: ProbeOptions,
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
    pub fn path(&self) -> Option<&Path> {
        self.output.as_deref()
    }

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

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let inquiry = arguments.options.inquiry()?;
    let texts = inquiry.texts()?;
    let (mut out, is_chart) = arguments.output.open(&arguments.options.files())?;
    let probe = Probe::new(inquiry, Prober::all(&(&arguments.models).into())?.into())?;
    for Trained { model, read, facts, templates } in probe.trained() {
        tell(format_args!("{model}: read {read} of {facts} training facts, and chose"));
        templates.iter().for_each(|(template, weight)| tell(format_args!("  {weight:.2}  {}", chart::shown(template))));
    }
    let mut status = ExitCode::SUCCESS;
    for lines in probe.ask(&texts) {
        match lines {
            Ok(lines) => write(&mut out, is_chart, &lines).map_err(|error| out.failed(error))?,
            Err(error) => status = report(error)?,
        }
    }
    out.finish().map(|()| status)
}

/// `lines` has one for each model.
fn write(out: &mut impl Write, is_chart: bool, lines: &[ProbeLine]) -> std::io::Result<()> {
    if is_chart {
        let columns = lines.iter().map(|ProbeLine { model, reply, .. }| Column {
            title: reply.consistency.map_or(model.clone(), |share| format!("{model} (consistency {share:.2})")),
            bars: reply.answers.iter().map(|answer| (answer.answer.as_str(), answer.probability)).collect(),
        });
        chart::write(out, &lines[0].cloze, &Vec::from_iter(columns))?;
    } else {
        lines.iter().try_for_each(|line| write_json_line(out, line))?;
    }
    out.flush()
}
