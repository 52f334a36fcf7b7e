//! `t2t models`

use super::print;
use crate::engine::{CATALOGUE, DefaultModel};
use crate::error::{Error, Result};
use crate::model::{ModelSource, Tokenizer};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the default models, with their sizes and whether they are cached (the default)
    List,
    /// Download models, so that later runs need no network
    Download {
        /// A use from the list, `all`, or a hub id
        #[arg(value_name = "USE|ID", default_value = "balanced")]
        models: Vec<String>,
    },
}

pub fn run(command: Command) -> Result<()> {
    let Command::Download { models } = command else { return list() };
    let sources = models.iter().map(|name| {
        let chosen =
            Vec::from_iter(CATALOGUE.iter().filter(|model| name == "all" || model.uses.contains(&name.as_str())));
        match chosen.is_empty() {
            true if name.contains('/') => Ok(vec![name.parse()?]),
            true => Err(Error::Options(format!(
                "`{name}` is no use that `t2t models` lists, nor a hub id such as OWNER/NAME"
            ))),
            false => chosen.iter().map(|model| model.source.parse()).collect(),
        }
    });
    for source in sources.collect::<Result<Vec<Vec<ModelSource>>>>()?.concat() {
        source.require("config.json")?;
        source.weight_files()?;
        Tokenizer::load(&source, usize::MAX)?;
        print(format_args!("{source} is cached"))?;
    }
    Ok(())
}

fn list() -> Result<()> {
    print(format_args!("{:32}  {:42}  {:10}  {:>8}  Cached", "Use", "Model", "Licence", "Size"))?;
    CATALOGUE.iter().try_for_each(|DefaultModel { uses, source, licence, mebibytes }| {
        let cached = if source.parse::<ModelSource>()?.is_cached("model.safetensors") { "yes" } else { "no" };
        let id = source.split('@').next().unwrap_or(source);
        print(format_args!("{:32}  {id:42}  {licence:10}  {mebibytes:4} MiB  {cached}", uses.join(", ")))
    })
}
