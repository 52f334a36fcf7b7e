//! `t2t train`

use std::io::BufWriter;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::tell;
use crate::engine::{CATALOGUE, ModelOptions, Models};
use crate::error::{Error, Result};
use crate::io::{InputOptions, Inputs};
use crate::model::{Checkpoint, ModelSource};
use crate::parallel::on_one_thread;
use crate::syntax::conllu::{self, Annotated};
use crate::train::{annotate, ranker, syntax};

#[derive(clap::Subcommand)]
pub enum Command {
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
pub struct Files {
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

pub fn run(command: Command) -> Result<()> {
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
