//! `t2t graph`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::{read_all, tell};
use crate::engine::probability;
use crate::error::{Error, Result};
use crate::graph::{Base, Builder, Entities, Format, Overrides};
use crate::output::{Destination, read_triples};

#[derive(clap::Args)]
pub struct Arguments {
    /// JSON Lines from `t2t extract`
    #[arg(value_name = "FILE", default_value = "-")]
    inputs: Vec<PathBuf>,
    /// Where to write; its ending gives the format
    #[arg(short, long, value_name = "FILE|DIR")]
    output: Option<PathBuf>,
    /// How to write the graph [default: by the ending of --output, else turtle]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Your own entities to link mentions to: CSV or JSON Lines with id, name, aliases, description and type
    #[arg(long, value_name = "FILE")]
    entities: Option<PathBuf>,
    /// Corrections of merges: TOML with `merge` and `split` rules
    #[arg(long, value_name = "FILE")]
    overrides: Option<PathBuf>,
    /// Leave out triples that score less
    #[arg(long, value_name = "X", default_value_t = 0.0, value_parser = probability)]
    min_score: f32,
    /// What the IRIs of an RDF format start with [default: urn:t2t:]
    #[arg(long, value_name = "IRI")]
    base: Option<Base>,
}

impl Arguments {
    fn format(&self) -> Result<Format> {
        match (self.format, &self.output) {
            (Some(format), _) => Ok(format),
            (None, None) => Ok(Format::Turtle),
            (None, Some(path)) => Format::of_path(path).ok_or_else(|| {
                let endings = ".ttl, .nt, .jsonld, .graphml, .json or .dot";
                Error::Options(format!(
                    "cannot tell the format of {}; end it in {endings}, or give --format",
                    path.display()
                ))
            }),
        }
    }

    fn destinations(&self, format: Format) -> Result<Vec<Destination>> {
        let inputs = Vec::from_iter(self.inputs.iter().chain(&self.entities).chain(&self.overrides).cloned());
        let Some(files) = format.files() else { return Ok(vec![Destination::open(self.output.as_deref(), &inputs)?]) };
        let folder: &Path = self
            .output
            .as_ref()
            .ok_or_else(|| Error::Options("this format is two files; give a folder with -o".into()))?;
        std::fs::create_dir_all(folder).map_err(|error| Error::output(folder.display(), error))?;
        files.iter().map(|name| Destination::open(Some(&folder.join(name)), &inputs)).collect()
    }
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let (format, mut builder) = (arguments.format()?, Builder::default());
    builder.entities = arguments.entities.as_deref().map(Entities::open).transpose()?.unwrap_or_default();
    builder.overrides = arguments.overrides.as_deref().map(Overrides::open).transpose()?.unwrap_or_default();
    let mut destinations = arguments.destinations(format)?;

    let (mut status, mut read, mut weak) = (ExitCode::SUCCESS, 0, 0);
    read_all(&arguments.inputs, read_triples, &mut status, |triple| {
        read += 1;
        if triple.score < arguments.min_score {
            weak += 1
        } else {
            builder.add(&triple)
        }
        Ok(())
    })?;
    if read == 0 && status != ExitCode::SUCCESS {
        return Err(Error::Options("no triple could be read, so nothing was written".into()));
    }

    let (graph, base) = (builder.build(), arguments.base.unwrap_or_default());
    for (part, out) in destinations.iter_mut().enumerate() {
        graph.write(format, part, &base, out).map_err(|error| out.failed(error))?;
    }
    destinations.into_iter().try_for_each(Destination::finish)?;
    graph.warnings.iter().for_each(|warning| tell(format_args!("warning: {warning}")));
    let count = |test: fn(&crate::graph::Edge) -> bool| graph.edges.iter().filter(|edge| test(edge)).count();
    let below = if weak > 0 { format!(" ({weak} below --min-score)") } else { String::new() };
    tell(format_args!(
        "{read} triples{below}: {} nodes, {} edges, of which {} not asserted and {} contradicted",
        graph.nodes.len(),
        graph.edges.len(),
        count(|edge| !edge.is_asserted()),
        count(|edge| edge.contradiction),
    ));
    // The system takes back millions of small allocations faster than their owners do.
    std::mem::forget(graph);
    Ok(status)
}
