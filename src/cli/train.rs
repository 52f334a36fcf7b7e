//! `t2t train`

use std::io::BufWriter;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressFinish};

use super::{report, tell};
use crate::engine::{CATALOGUE, Mode, ModelOptions, Models, Options, Role};
use crate::error::{Error, Result};
use crate::io::labelled::LabelledRecord;
use crate::io::{InputOptions, Inputs};
use crate::model::{Checkpoint, ModelSource};
use crate::output::{Destination, write_json_line};
use crate::parallel::on_one_thread;
use crate::syntax::conllu::{self, Annotated};
use crate::train::task::{self, Denoise, Lesson};
use crate::train::{annotate, ranker, syntax};
use crate::triple::Task;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, mut_arg("text_out", |flag| flag.hide(true)))]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Labelled records in JSON Lines, sure or from `t2t label`; with --distil, files or folders of any text
    #[arg(value_name = "FILE", required = true)]
    inputs: Vec<PathBuf>,
    /// What the model extracts: relation, ner, typing or event
    #[arg(long, value_enum, required = true, hide_possible_values = true)]
    task: Option<Task>,
    /// The folder to write into; use it with `t2t extract --model DIR`
    #[arg(short, long, value_name = "DIR", required = true)]
    output: Option<PathBuf>,
    /// A built-in schema, a TOML file, or a .txt file with one label a line [default: the records' own labels]
    #[arg(long, value_name = "NAME|FILE")]
    schema: Option<String>,
    /// Labels with commas between, in place of a schema
    #[arg(long, value_name = "LABELS", conflicts_with = "schema")]
    labels: Option<String>,
    /// Label the text with a zero-shot mode first, and learn from that
    #[arg(long, alias = "distill")]
    distil: bool,
    /// The mode that --distil learns from
    #[arg(long, value_enum, default_value_t, requires = "distil")]
    mode: Mode,
    /// List the labels most likely wrong, as JSON Lines; implies --denoise crossweigh
    #[arg(long, value_name = "FILE")]
    suspects: Option<PathBuf>,
    #[command(flatten)]
    recipe: task::Recipe,
    #[command(flatten)]
    reading: InputOptions,
    #[command(flatten)]
    models: ModelOptions,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Train a syntax head on a frozen encoder
    Syntax {
        #[command(flatten)]
        files: Files,
        /// The encoder
        #[arg(long, value_name = "ID[@REVISION]|DIR", default_value = CATALOGUE[0].source)]
        model: ModelSource,
        /// Threads that run the encoder [default: one for each core]
        #[arg(long, value_name = "N")]
        threads: Option<NonZeroUsize>,
        #[command(flatten)]
        recipe: syntax::Recipe,
    },
    /// Train a ranker for a syntax head, on treebanks that the head has not seen
    Ranker {
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        recipe: ranker::Recipe,
        #[command(flatten)]
        models: ModelOptions,
    },
    /// Parse prose into CoNLL-U on standard output, for a smaller head or a ranker to learn from
    Annotate {
        /// Files or folders of text [default: standard input]
        inputs: Vec<PathBuf>,
        #[command(flatten)]
        models: ModelOptions,
    },
}

#[derive(clap::Args)]
struct Files {
    /// Treebanks in CoNLL-U
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    data: Vec<PathBuf>,
    /// The folder to write into; use it with `--model syntax=DIR`
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

impl Files {
    /// Also makes the output folder, so that a bad path fails before the training does its work.
    fn prepare(&self) -> Result<Vec<Annotated>> {
        let treebanks = self.data.iter().map(|path| conllu::read(path)).collect::<Result<Vec<_>>>()?;
        std::fs::create_dir_all(&self.output).map_err(|error| Error::output(self.output.display(), error))?;
        Ok(treebanks.into_iter().flatten().collect())
    }
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments {
        command,
        inputs,
        task,
        output,
        schema,
        labels,
        distil,
        mode,
        suspects,
        mut recipe,
        reading,
        models,
    } = arguments;
    if let Some(command) = command {
        return train_parser(command).map(|()| ExitCode::SUCCESS);
    }
    let (folder, mut status) = (output.unwrap_or_default(), ExitCode::SUCCESS);
    let options = Options { task: task.unwrap_or_default(), schema, labels, mode, models, ..Options::default() };
    if suspects.is_some() && *recipe.denoise.get_or_insert(Denoise::Crossweigh) != Denoise::Crossweigh {
        return Err(Error::Options("--suspects needs --denoise crossweigh".into()));
    } else if !distil && options.models.models.iter().any(|choice| choice.role != Role::Syntax) {
        return Err(Error::Options("--model names the teacher of --distil; give the model's own as --encoder".into()));
    } else if reading.text_out.is_some()
        || !distil && format!("{reading:?}") != format!("{:?}", InputOptions::default())
    {
        return Err(Error::Options(
            "the flags of input are for --distil, and --text-out for extract; leave them out".into(),
        ));
    }
    task::check(options.task, &recipe)?;
    task::Folder::open(&folder)?;
    let list = suspects.as_deref().map(|path| Destination::open(Some(path), &inputs)).transpose()?;
    let (schema, lessons) = if distil {
        let (schema, mut sentences) = (options.schema_file()?, Vec::new());
        for sentence in Inputs::new(&inputs, &reading).with_mentions(true) {
            sentence
                .map(|sentence| sentences.push(sentence))
                .or_else(|error| report(error).map(|failed| status = failed))?;
        }
        tell(format_args!("labelling {} sentences with the mode {}", sentences.len(), mode.name()));
        let bar = ProgressBar::new(sentences.len() as u64).with_finish(ProgressFinish::AndClear);
        let mut failed = |error| status = bar.suspend(|| report(error)).unwrap_or(status);
        let lessons = task::distil(sentences, (&options, &schema), &|done| bar.set_position(done as u64), &mut failed)?;
        (schema, lessons)
    } else {
        let records = inputs.iter().map(|path| LabelledRecord::read(path)).collect::<Result<Vec<_>>>()?.concat();
        let is_named = options.schema.is_some() || options.labels.is_some();
        let schema = if is_named { options.schema_file() } else { task::schema_of(options.task, &records) }?;
        (schema, records.into_iter().map(Lesson::new).collect::<Result<_>>()?)
    };
    let doubted = task::train(lessons, (&options, &schema), &recipe, &folder, &tell)?;
    tell(format_args!(
        "wrote {}; use it with: t2t extract --task {} --model {0}",
        folder.display(),
        options.task.name()
    ));
    if let Some(mut list) = list {
        doubted.iter().try_for_each(|label| write_json_line(&mut list, label)).map_err(|error| list.failed(error))?;
        list.finish()?;
    }
    Ok(status)
}

fn train_parser(command: Command) -> Result<()> {
    match command {
        Command::Syntax { files, model, threads, recipe } => {
            let (treebank, checkpoint) = (files.prepare()?, Checkpoint::open(&model)?);
            let threads = ModelOptions { threads, ..Default::default() }.threads();
            on_one_thread(|| syntax::train(treebank, &checkpoint, &recipe, threads, &files.output, tell))
        }
        Command::Ranker { files, recipe, models } => {
            let (treebank, found) = (files.prepare()?, Models::find(&models, None)?);
            on_one_thread(|| ranker::train(treebank, &found, &recipe, models.threads(), &files.output, tell))
        }
        Command::Annotate { inputs, models } => {
            let inputs = Inputs::new(&inputs, &InputOptions::default());
            let parser = Models::find(&models, inputs.total_bytes())?.parser()?;
            let out = &mut BufWriter::new(std::io::stdout());
            let (written, left_out) = annotate::annotate(inputs, parser, models.threads(), out)?;
            tell(format_args!(
                "parsed {written} sentences; left out {left_out} that were too long, or not prose in the head's language"
            ));
            Ok(())
        }
    }
}
