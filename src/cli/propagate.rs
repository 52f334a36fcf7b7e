//! `t2t propagate`

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde::Serialize;

use super::chart::{self, Column};
use super::probe::OutputArguments;
use super::{report, tell};
use crate::engine::{ModelOptions, Preset};
use crate::error::{Error, Result};
use crate::io::{InputFormat, InputOptions, Inputs, list_files};
use crate::output::{Destination, OutputFormat, Target, write_json_line};
use crate::parallel::pool;
use crate::propagate::{Builder, Graph, Propagation, Ranked, Seeds, Selection, Settings, Skipped};
use crate::syntax::Language;
use crate::triple::FORMAT_VERSION;

#[derive(clap::Args)]
pub struct Arguments {
    /// English text: files, folders or globs [default: standard input, if there is no other source]
    #[arg(value_name = "FILE|DIR")]
    texts: Vec<PathBuf>,
    /// "is a" triples: JSON Lines from `t2t extract`, or a table of subject, relation and object
    #[arg(long, value_name = "FILE|DIR")]
    triples: Vec<PathBuf>,
    /// CSV, TSV or HTML files, whose columns are classes
    #[arg(long, value_name = "FILE|DIR")]
    tables: Vec<PathBuf>,
    /// A table of instance, class and, if not all weigh 1, weight
    #[arg(long, value_name = "FILE|DIR")]
    edges: Vec<PathBuf>,
    /// A class and some of its instances; it may be repeated [default: every class, seeded by its name alone]
    #[arg(long, value_name = "CLASS=A,B")]
    seed: Vec<String>,
    /// The same from a table of instance and class
    #[arg(long, value_name = "FILE")]
    seeds: Option<PathBuf>,
    /// Give the instances of this class, and similar classes; it may be repeated [default: of every class]
    #[arg(long, value_name = "NAME")]
    class: Vec<String>,
    /// Give the classes of this instance; it may be repeated
    #[arg(long, value_name = "NAME")]
    instance: Vec<String>,
    /// Give the classes of every instance
    #[arg(long, conflicts_with = "instance")]
    every_instance: bool,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    output: OutputArguments,
    /// Also write the graph, for --edges to read
    #[arg(long, value_name = "FILE.tsv")]
    edges_out: Option<PathBuf>,
    /// What the texts are
    #[arg(long, value_enum, default_value_t)]
    input_format: InputFormat,
    /// The column or key that holds a record's text [default: text]
    #[arg(long, value_name = "NAME")]
    text_field: Option<String>,
    /// The encoding of files with no byte order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The parser's trade between speed and accuracy
    #[arg(long, value_enum, default_value_t)]
    preset: Preset,
    /// Threads that parse and propagate [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

#[derive(Serialize)]
struct Line<T> {
    v: u32,
    #[serde(flatten)]
    found: T,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let (seeds, texts, mut status) = (arguments.seeds()?, arguments.texts(), ExitCode::SUCCESS);
    let mut failed = |error| report(error).map(|failed| status = failed);
    let mut listed = |paths: &[PathBuf]| -> Result<Vec<PathBuf>> {
        list_files(paths)
            .into_iter()
            .filter_map(|file| file.map(Some).or_else(|e| failed(e).map(|()| None)).transpose())
            .collect()
    };
    let files = [listed(&arguments.triples)?, listed(&arguments.tables)?, listed(&arguments.edges)?];
    let read = texts.iter().flat_map(Inputs::files).chain(files.iter().flatten()).chain(&arguments.seeds);
    let read = Vec::from_iter(read.cloned());
    let (mut out, is_chart) = arguments.output.open(&read)?;
    let edges_out = arguments.edges_out.as_deref().map(|path| arguments.open_edges(path, &read)).transpose()?;

    let (preset, threads) = (arguments.preset, arguments.threads);
    let models = ModelOptions { lang: Some(Language::English), preset, threads, ..ModelOptions::default() };
    let (builder, threads) = (arguments.read(texts, &files, &models, &mut failed)?, pool(models.threads()));
    let graph = threads.install(|| builder.build());
    describe(&graph)?;
    if let Some((mut out, delimiter)) = edges_out {
        graph.write_edges(&mut out, delimiter).map_err(|error| out.failed(error))?;
        out.finish()?;
    }

    let propagation = threads.install(|| Propagation::run(&graph, &seeds, arguments.settings))?;
    for [seed, class] in &propagation.unknown_seeds {
        tell(format_args!("warning: the graph lacks {seed:?}, a seed of {class:?}"));
    }
    let (selection, asks_instances) = (arguments.selection, arguments.every_instance || !arguments.instance.is_empty());
    let classes = match arguments.class.is_empty() && asks_instances {
        true => Vec::new(),
        false => propagation.classes(&arguments.class, selection)?,
    };
    let mut instances = Vec::new();
    for name in &arguments.instance {
        match propagation.instance(name, selection) {
            Some(instance) => instances.push(instance),
            None => failed(Error::input(format_args!("{name:?}"), "the graph has no such instance"))?,
        }
    }
    let every = arguments.every_instance.then(|| propagation.instances(selection));
    let write = || -> io::Result<()> {
        for found in classes {
            let columns = [("instances", &found.instances[..]), ("similar classes", &found.similar)];
            write(&mut out, is_chart.then_some((found.class, &columns)), &found)?;
        }
        for found in instances.into_iter().chain(every.into_iter().flatten()) {
            write(&mut out, is_chart.then_some((found.instance, &[("classes", &found.classes)])), &found)?;
        }
        out.flush()
    };
    write().map_err(|error| out.failed(error))?;
    out.finish().map(|()| status)
}

/// A heading, and the rankings under it with their titles.
type Chart<'a> = (&'a str, &'a [(&'a str, &'a [Ranked<'a>])]);

fn write(out: &mut Destination, chart: Option<Chart>, found: impl Serialize) -> io::Result<()> {
    let Some((heading, rankings)) = chart else { return write_json_line(out, &Line { v: FORMAT_VERSION, found }) };
    let columns = rankings.iter().map(|(title, ranking)| Column {
        title: format!("{title}, against the best"),
        bars: ranking.iter().map(|entry| (entry.text, entry.score / ranking[0].score)).collect(),
    });
    chart::write(out, heading, &Vec::from_iter(columns))
}

fn describe(graph: &Graph) -> Result<()> {
    let (instances, classes, edges) = (graph.instance_count(), graph.class_count(), graph.edge_count());
    if edges == 0 {
        return Err(Error::Options("the inputs give no instance a class, so nothing was written".into()));
    }
    tell(format_args!("{instances} instances, {classes} classes, {edges} edges"));
    Ok(())
}

impl Arguments {
    fn seeds(&self) -> Result<Seeds> {
        let mut seeds = Seeds::default();
        for seed in &self.seed {
            let (class, instances) = seed.split_once('=').unwrap_or((seed, ""));
            let added = match class.contains(',') && instances.is_empty() {
                true => Err("it names no class".to_owned()),
                false => seeds.add(class, instances.split(',')),
            };
            added.map_err(|cause| Error::Options(format!("--seed {seed:?}: {cause}; write it like tree=oak,elm")))?;
        }
        self.seeds.iter().try_for_each(|path| seeds.read(path, self.encoding.as_deref()))?;
        Ok(seeds)
    }

    fn texts(&self) -> Option<Inputs> {
        let (text_field, encoding) = (self.text_field.clone(), self.encoding.clone());
        let reading = InputOptions { input_format: self.input_format, text_field, encoding, ..InputOptions::default() };
        let has_others = [&self.triples, &self.tables, &self.edges].iter().any(|paths| !paths.is_empty());
        (!self.texts.is_empty() || !has_others).then(|| Inputs::new(&self.texts, &reading))
    }

    /// Also gives the delimiter.
    fn open_edges(&self, path: &Path, read: &[PathBuf]) -> Result<(Destination, u8)> {
        let delimiter = match OutputFormat::from_path(path) {
            Some(OutputFormat::Csv) => b',',
            Some(OutputFormat::Tsv) => b'\t',
            _ => return Err(Error::Options(format!("end {} in .tsv or .csv", path.display()))),
        };
        if Target::of(Some(path))? == Target::of(self.output.path())? {
            return Err(Error::Options("--edges-out and the rankings need a file each".into()));
        }
        Ok((Destination::open(Some(path), read)?, delimiter))
    }

    fn read(
        &self,
        texts: Option<Inputs>,
        [triples, tables, edges]: &[Vec<PathBuf>; 3],
        models: &ModelOptions,
        failed: &mut dyn FnMut(Error) -> Result<()>,
    ) -> Result<Builder> {
        let (mut builder, mut skipped, encoding) = (Builder::default(), Skipped::default(), self.encoding.as_deref());
        for path in triples {
            builder.add_triples(path, encoding, &mut skipped, failed).or_else(&mut *failed)?;
        }
        for path in tables {
            builder.add_tables(path, encoding, &mut skipped, failed).or_else(&mut *failed)?;
        }
        for path in edges {
            builder.add_edges(path, encoding, failed).or_else(&mut *failed)?;
        }
        if let Some(texts) = texts {
            builder.add_text(texts, models, &mut skipped, failed)?;
        }
        let counts = [
            (skipped.triples, "triples that assert no class of a name"),
            (skipped.columns, "columns that are not lists of names"),
            (skipped.cells, "cells that are not names"),
            (skipped.sentences, "sentences that are not in English"),
        ];
        counts.iter().filter(|it| it.0 > 0).for_each(|(count, what)| tell(format_args!("left out: {what}: {count}")));
        Ok(builder)
    }
}
