//! `t2t extract`

use std::fs::File;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{PARTLY_FAILED, tell};
use crate::engine::{Engine, Extracted, Options};
use crate::error::{Error, Result};
use crate::io::{InputOptions, Inputs};
use crate::output::{OutputFormat, TripleWriter};
use crate::triple::Task;

#[derive(clap::Args)]
pub struct Arguments {
    /// Files or folders [default: standard input]
    #[arg(value_name = "FILE|DIR")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    input: InputOptions,
    /// How to write triples [default: by the ending of -o, else a table on a terminal and JSON Lines elsewhere]
    #[arg(long, value_enum)]
    format: Option<OutputFormat>,
    /// Write here instead of to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let mut inputs =
        Inputs::new(&arguments.inputs, &arguments.input).with_mentions(arguments.options.task != Task::Oie);
    let format = arguments.format(inputs.files())?;
    let engine = Engine::for_input(&arguments.options, inputs.total_bytes())?;

    let place = arguments.output.as_ref().map_or("standard output".into(), |path| path.display().to_string());
    let failed = |error| Error::output(&place, error);
    let (out, width): (Box<dyn Write>, _) = match &arguments.output {
        Some(path) => (Box::new(File::create(path).map_err(failed)?), None),
        None => (Box::new(std::io::stdout()), terminal_size::terminal_size_of(std::io::stdout())),
    };
    // Triples that scroll by on the terminal are their own sign of progress.
    let bar = if width.is_some() { ProgressBar::hidden() } else { progress_bar(inputs.total_bytes()) };
    let mut writer = TripleWriter::new(out, format, width.map(|(width, _)| usize::from(width.0)));

    let reader_bar = bar.clone();
    let sentences = std::iter::from_fn(move || inputs.next().inspect(|_| reader_bar.set_position(inputs.bytes_read())));
    let (mut status, mut skipped) = (ExitCode::SUCCESS, None);
    for extracted in engine.extract(sentences) {
        match extracted {
            Ok(Extracted::Triples(triples)) => writer.write(&triples).map_err(failed)?,
            Ok(Extracted::Pause { sentences, not_prose }) => {
                skipped = (not_prose > 0).then_some((not_prose, sentences));
                writer.flush().map_err(failed)?;
            }
            Ok(Extracted::Foreign { doc, language, sentences }) => {
                bar.suspend(|| tell(format_args!("warning: {doc}: sentences skipped as {language}: {sentences}")));
            }
            Ok(Extracted::End { .. }) => {}
            Err(error @ Error::Input { .. }) => {
                bar.suspend(|| tell(format_args!("error: {error}")));
                status = ExitCode::from(PARTLY_FAILED);
            }
            Err(error) => return Err(error),
        }
    }
    bar.finish_and_clear();
    if let Some((not_prose, sentences)) = skipped {
        tell(format_args!("note: skipped {not_prose} of {sentences} sentences as tables, code, lists or references"));
    }
    Ok(status)
}

impl Arguments {
    /// Also refuses an output that would overwrite one of `inputs`.
    fn format(&self, inputs: &[PathBuf]) -> Result<OutputFormat> {
        let Some(path) = &self.output else {
            let default = if std::io::stdout().is_terminal() { OutputFormat::Table } else { OutputFormat::Jsonl };
            return Ok(self.format.unwrap_or(default));
        };
        if is_among(path, inputs) {
            return Err(Error::Options(format!("{} is also an input; give -o another file", path.display())));
        }
        self.format.or_else(|| OutputFormat::from_path(path)).ok_or_else(|| {
            Error::Options(format!(
                "{} does not show a format; end it in .jsonl or .txt, or give --format",
                path.display()
            ))
        })
    }
}

fn is_among(path: &Path, files: &[PathBuf]) -> bool {
    path.canonicalize().is_ok_and(|path| files.iter().any(|file| file.canonicalize().is_ok_and(|file| file == path)))
}

/// indicatif draws nothing unless standard error is a terminal.
fn progress_bar(total_bytes: Option<u64>) -> ProgressBar {
    let (bar, template) = match total_bytes {
        Some(bytes) => (ProgressBar::new(bytes), "{wide_bar} {bytes}/{total_bytes} {eta}"),
        None => (ProgressBar::no_length(), "{spinner} {bytes} {bytes_per_sec}"),
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}
