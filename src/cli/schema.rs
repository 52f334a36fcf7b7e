//! `t2t schema`

use std::path::PathBuf;
use std::process::ExitCode;

use super::{print, report, tell};
use crate::engine::{Engine, Extracted, ModelOptions, Options};
use crate::error::{Error, Result};
use crate::io::{InputOptions, Inputs, read_statements};
use crate::schema::{BUILT_IN, LabelKind, SchemaFile};
use crate::train::schema::{Drafter, tune};
use crate::triple::Task;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the built-in schemas, or check and print one
    Show {
        #[arg(value_name = "NAME|FILE")]
        schema: Option<String>,
    },
    /// Print a schema of the commonest relations between names in some text
    Draft {
        /// Files or folders [default: standard input]
        #[arg(value_name = "FILE|DIR")]
        inputs: Vec<PathBuf>,
        /// The most relations to give
        #[arg(long, value_name = "N", default_value_t = 20)]
        relations: usize,
        #[command(flatten)]
        models: ModelOptions,
    },
    /// Print a schema with the thresholds that do best on labelled examples
    Tune {
        /// JSON Lines of {"text", "triples": [[subject, relation, object]]}, with all the triples of each text
        #[arg(value_name = "FILE")]
        examples: PathBuf,
        #[command(flatten)]
        options: Options,
    },
}

pub fn run(command: Command) -> Result<ExitCode> {
    let mut status = ExitCode::SUCCESS;
    let file = match command {
        Command::Show { schema: None } => return print(BUILT_IN.map(|(name, _)| name).join("\n")).map(|()| status),
        Command::Show { schema: Some(name) } => SchemaFile::open(&name, LabelKind::Entity)?,
        Command::Draft { inputs, relations, models } => {
            let (inputs, vectors, mut drafter) =
                (Inputs::new(&inputs, &InputOptions::default()), models.vectors()?, Drafter::default());
            for extracted in
                Engine::for_input(&Options { models, ..Options::default() }, inputs.total_bytes())?.extract(inputs)
            {
                match extracted {
                    Ok(Extracted::Triples(triples)) => triples.iter().for_each(|triple| drafter.add(triple)),
                    Ok(_) => {}
                    Err(error) => status = report(error)?,
                }
            }
            let file = drafter.draft(&vectors, relations)?;
            if file.relations.is_empty() {
                tell("warning: the text states no relation between two names");
            }
            file
        }
        Command::Tune { examples, mut options } => {
            options.task = if options.task == Task::Oie { Task::Relation } else { options.task };
            if matches!(options.task, Task::Event | Task::Temporal | Task::Coref) {
                return Err(Error::Options(
                    "only entity types and relations can be tuned; choose another --task".into(),
                ));
            }
            tune(&options, &read_statements(&examples)?.collect::<Result<Vec<_>>>()?)?
        }
    };
    print(toml::to_string(&file).expect("a schema is plain data").trim_end()).map(|()| status)
}
