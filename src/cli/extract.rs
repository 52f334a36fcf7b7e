//! `t2t extract`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::{Deserialize, Serialize};

use super::{PARTLY_FAILED, tell};
use crate::engine::{Bookmark, Engine, Extracted, Options};
use crate::error::{Error, Result};
use crate::io::{InputOptions, Inputs};
use crate::model::ModelSource;
use crate::output::{
    Destination, Fingerprint, Journal, OutputFormat, SharedDestination, Summary, Target, TripleWriter, holds_triples,
};
use crate::triple::Task;

#[derive(clap::Args)]
pub struct Arguments {
    /// Files, folders or globs [default: standard input]
    #[arg(value_name = "FILE|DIR")]
    inputs: Vec<PathBuf>,
    /// Write here instead of to standard output; the file is replaced only when the run is done
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How to write triples [default: by the ending of -o, else a table on a terminal and JSON Lines elsewhere]
    #[arg(long, value_enum)]
    format: Option<OutputFormat>,
    /// Go on from where a run with the same inputs and options was stopped, if one was
    #[arg(long, requires = "output")]
    resume: bool,
    /// Show no progress and no closing summary; errors and skips are still reported
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    reading: InputOptions,
    #[command(flatten)]
    options: Options,
}

/// How far a run has come. Each checkpoint saves it.
#[derive(Default, Serialize, Deserialize)]
struct Progress {
    bookmark: Bookmark,
    summary: Summary,
    /// The errors and warnings since the last checkpoint, for a resumed run to repeat.
    messages: Vec<String>,
    /// Those that the run began with.
    threads: usize,
}

struct Run {
    writer: TripleWriter<Destination>,
    journal: Option<Journal>,
    progress: Progress,
}

pub fn run(mut arguments: Arguments) -> Result<ExitCode> {
    let target = Target::of(arguments.output.as_deref())?;
    let format = arguments.format(&target)?;
    arguments.options.keep_words = format == OutputFormat::Reverb;
    let mut inputs = arguments.inputs(&target);
    let sources = [inputs.files(), &arguments.schema_file(), &arguments.model_files()].concat();
    target.spare(&sources)?;
    let text_out = arguments.text_out(&target, &sources)?;
    if let Some(text_out) = &text_out {
        inputs = inputs.with_text_sink(text_out.sink());
    }
    let mut run = Run::open(&arguments, &target, format, &inputs)?;
    if text_out.is_some() {
        run.progress.bookmark = run.progress.bookmark.rereading();
    }

    // Triples that scroll by on the terminal are their own sign of progress.
    let is_shown = !(arguments.quiet || target == Target::Stdout && std::io::stdout().is_terminal());
    let bar = if is_shown { progress_bar(inputs.total_bytes()) } else { ProgressBar::hidden() };
    let extracted = run.extract(&arguments.options, inputs, &bar);
    bar.finish_and_clear();

    let (summary, is_resumable) = (run.progress.summary, run.journal.as_ref().is_some_and(Journal::has_checkpoint));
    let is_lost = summary.errors > 0 && summary.triples == 0;
    let earlier = arguments.output.as_ref().filter(|path| is_lost && target != Target::Stdout && path.is_file());
    let finished = extracted.and_then(|()| match earlier {
        Some(path) => {
            tell(format_args!("note: {} is left as it was, since the run gave errors and no triples", path.display()));
            run.journal.iter().for_each(|journal| journal.set_kept(run.writer.get_ref(), false));
            Ok(())
        }
        None => text_out.map_or(Ok(()), SharedDestination::finish).and_then(|()| run.finish()),
    });
    if finished.is_err() && is_resumable {
        tell("note: the work so far is kept; run the same command with --resume to go on");
    }
    finished?;
    if !arguments.quiet || summary.not_prose + summary.left_out > 0 {
        tell(summary);
    }
    Ok(if summary.errors > 0 { ExitCode::from(PARTLY_FAILED) } else { ExitCode::SUCCESS })
}

impl Run {
    /// Any run from files to a file can be resumed, whether or not it began with `--resume`.
    fn open(arguments: &Arguments, target: &Target, format: OutputFormat, inputs: &Inputs) -> Result<Self> {
        let mut progress = Progress { threads: arguments.options.models.threads(), ..Progress::default() };
        let (writer, journal) = match (&arguments.output, target, inputs.total_bytes()) {
            (Some(path), Target::File(target), Some(_)) => {
                let restore = |mut saved: Progress| {
                    saved.messages.drain(..).for_each(tell);
                    progress = saved;
                };
                let fingerprint = arguments.fingerprint(format, inputs);
                let (journal, writer) = Journal::open((path, target), format, &fingerprint, arguments.resume, restore)?;
                if journal.has_checkpoint() && !arguments.quiet {
                    tell(format_args!("resuming after {} triples", progress.summary.triples));
                }
                (writer, Some(journal))
            }
            _ if arguments.resume => {
                let cause = "--resume needs files to read and a file to write, since a pipe cannot be gone back to";
                return Err(Error::Options(cause.into()));
            }
            _ => {
                let size = terminal_size::terminal_size_of(std::io::stdout()).filter(|_| *target == Target::Stdout);
                let out = Destination::open(arguments.output.as_deref(), &[])?;
                (TripleWriter::new(out, format, size.map(|(width, _)| usize::from(width.0))), None)
            }
        };
        Ok(Self { writer, journal, progress })
    }

    fn extract(&mut self, options: &Options, inputs: Inputs, bar: &ProgressBar) -> Result<()> {
        // `--device auto` goes by the bytes for each thread, and a resumed run must come to the same device.
        let share = inputs.total_bytes().map(|bytes| bytes / self.progress.threads as u64);
        let engine = Engine::for_input(options, share.map(|bytes| bytes * options.models.threads() as u64))?;
        let (reader_bar, from) = (bar.clone(), std::mem::take(&mut self.progress.bookmark));
        for mut extracted in engine.extract_from(inputs, from, move |bytes| reader_bar.set_position(bytes))? {
            let bookmark =
                if let Ok(Extracted::Pause { bookmark, .. }) = &mut extracted { bookmark.take() } else { None };
            if let Some(message) = self.take(extracted)? {
                bar.suspend(|| tell(&message));
                self.progress.messages.extend(self.journal.is_some().then_some(message));
            }
            if let (Some(bookmark), Some(journal)) =
                (bookmark, self.journal.as_mut().filter(|journal| journal.is_due()))
            {
                self.progress.bookmark = bookmark;
                journal.checkpoint(&mut self.writer, &self.progress).map_err(|error| self.failed(error))?;
                self.progress.messages.clear();
            }
        }
        Ok(())
    }

    /// Writes and counts one result. Gives what the user is to be told of it.
    fn take(&mut self, extracted: Result<Extracted>) -> Result<Option<String>> {
        let Self { writer, progress: Progress { summary, .. }, .. } = self;
        match extracted {
            Ok(Extracted::Triples(triples)) => {
                let written = writer.write(&triples).map_err(|error| writer.get_ref().failed(error))?;
                summary.triples += written;
                summary.left_out += triples.len() - written;
            }
            Ok(Extracted::Pause { sentences, not_prose, .. }) => {
                (summary.sentences, summary.not_prose) = (sentences, not_prose);
                writer.flush().map_err(|error| writer.get_ref().failed(error))?;
            }
            Ok(Extracted::End { .. }) => summary.documents += 1,
            Ok(Extracted::Foreign { doc, language, sentences }) => {
                summary.foreign += sentences;
                return Ok(Some(format!("warning: {doc}: sentences skipped as {language}: {sentences}")));
            }
            Err(error @ Error::Input { .. }) => {
                summary.errors += 1;
                return Ok(Some(format!("error: {error}")));
            }
            Err(error) => return Err(error),
        }
        Ok(None)
    }

    fn failed(&self, error: std::io::Error) -> Error {
        self.writer.get_ref().failed(error)
    }

    fn finish(mut self) -> Result<()> {
        self.writer.finish().map_err(|error| self.failed(error))?;
        match self.journal {
            Some(journal) => journal.finish(self.writer.into_inner()),
            None => self.writer.into_inner().finish(),
        }
    }
}

impl Arguments {
    fn format(&self, target: &Target) -> Result<OutputFormat> {
        let is_terminal = *target == Target::Stdout && std::io::stdout().is_terminal();
        match (self.format.or_else(|| OutputFormat::from_path(self.output.as_ref()?)), target) {
            (Some(OutputFormat::Parquet), _) if is_terminal => {
                Err(Error::Options("Parquet is not for a terminal; give -o FILE.parquet".into()))
            }
            (Some(format), _) => Ok(format),
            (None, Target::File(path)) => Err(Error::Options(format!(
                "{} does not show a format; end it in {}, or give --format",
                self.output.as_ref().unwrap_or(path).display(),
                OutputFormat::ENDINGS
            ))),
            (None, _) => Ok(if is_terminal { OutputFormat::Table } else { OutputFormat::Jsonl }),
        }
    }

    /// An earlier result that lies in an input folder is no input. Any other file there is, and is not to be replaced.
    fn inputs(&self, target: &Target) -> Inputs {
        let inputs = Inputs::new(&self.inputs, &self.reading).with_mentions(self.options.task != Task::Oie);
        let own = Vec::from_iter(target.among(inputs.files()).into_iter().filter(|file| holds_triples(file)).cloned());
        own.iter().fold(inputs, |inputs, file| inputs.without_file(file))
    }

    /// It is written anew by a resumed run, as the inputs are read again.
    fn text_out(&self, target: &Target, sources: &[PathBuf]) -> Result<Option<SharedDestination>> {
        let Some(path) = &self.reading.text_out else { return Ok(None) };
        if Target::of(Some(path))? == *target || !target.among(std::slice::from_ref(path)).is_empty() {
            return Err(Error::Options("--text-out and the triples need a file each".into()));
        }
        Ok(Some(SharedDestination::new(Destination::open(Some(path), sources)?)))
    }

    fn schema_file(&self) -> Vec<PathBuf> {
        self.options.schema.iter().map(PathBuf::from).filter(|path| path.is_file()).collect()
    }

    fn model_files(&self) -> Vec<PathBuf> {
        let folders = self.options.models.models.iter().filter_map(|choice| match &choice.source {
            ModelSource::Folder(folder) => Some(walkdir::WalkDir::new(folder).max_depth(2).sort_by_file_name()),
            ModelSource::Hub { .. } => None,
        });
        let is_read = |path: &PathBuf| path.is_file() && OutputFormat::from_path(path).is_none();
        folders.flatten().flatten().map(walkdir::DirEntry::into_path).filter(is_read).collect()
    }

    fn fingerprint(&self, format: OutputFormat, inputs: &Inputs) -> Fingerprint {
        let mut options = self.options.clone();
        options.models.threads = None;
        let reading = InputOptions { text_out: None, ..self.reading.clone() };
        // Weights are too large to hash at the start of every run.
        let stamp = |path: &Path| path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok();
        Fingerprint::default()
            .with_setting("the version of t2t", env!("CARGO_PKG_VERSION"))
            .with_setting("the options", (options, reading, format))
            .with_setting("a model's files", Vec::from_iter(self.model_files().iter().map(|path| stamp(path))))
            .with_files(&self.schema_file())
            .with_files(inputs.files())
    }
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
