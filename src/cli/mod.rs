//! The command line: parse, call, print.

mod bench;
mod chart;
mod completions;
mod expand;
mod extract;
mod graph;
mod label;
mod models;
mod probe;
mod propagate;
mod schema;
mod serve;
mod train;
mod verify;
mod view;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;

use crate::error::{Error, Result};

/// Some documents failed, and the rest were done.
const PARTLY_FAILED: u8 = 1;
const COULD_NOT_RUN: u8 = 2;

#[derive(Parser)]
#[command(version, about, max_term_width = 120)]
enum Command {
    /// Extract triples from text
    Extract(extract::Arguments),
    /// Ask language models to fill in a cloze
    Probe(probe::Arguments),
    /// Grow a few examples into their class
    Expand(expand::Arguments),
    /// Spread class labels from a few seeds over text, triples and tables
    Propagate(propagate::Arguments),
    /// Say whether texts support or contradict given triples
    Verify(verify::Arguments),
    /// Consolidate triples into a knowledge graph
    Graph(graph::Arguments),
    /// Write a page on which to explore triples
    View(view::Arguments),
    /// Answer requests over HTTP, with a page on which to paste text
    Serve(crate::serve::Settings),
    /// Label texts with rules, known facts and zero-shot votes, to train on
    Label(label::Arguments),
    /// Show, draft or tune a schema
    #[command(subcommand)]
    Schema(schema::Command),
    /// List or download the pretrained models
    Models {
        #[command(subcommand)]
        command: Option<models::Command>,
    },
    /// Score t2t, or another system's output, on a benchmark
    Bench(bench::Arguments),
    /// Train a fast model of your own for a task, or a syntax head
    Train(train::Arguments),
    /// Print shell completions, or the man page
    Completions(completions::Arguments),
}

/// Runs a command line, whose first word is the name of the program. For help and for bad flags it exits the process.
pub fn main(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    let outcome = match Command::parse_from(words) {
        Command::Extract(arguments) => extract::run(arguments),
        Command::Probe(arguments) => probe::run(arguments),
        Command::Expand(arguments) => expand::run(arguments),
        Command::Propagate(arguments) => propagate::run(arguments),
        Command::Verify(arguments) => verify::run(arguments),
        Command::Graph(arguments) => graph::run(arguments),
        Command::View(arguments) => view::run(arguments),
        Command::Serve(settings) => serve::run(settings),
        Command::Label(arguments) => label::run(arguments),
        Command::Completions(arguments) => completions::run(arguments),
        Command::Schema(command) => schema::run(command),
        Command::Models { command } => {
            models::run(command.unwrap_or(models::Command::List)).map(|()| ExitCode::SUCCESS)
        }
        Command::Bench(arguments) => bench::run(arguments).map(|()| ExitCode::SUCCESS),
        Command::Train(arguments) => train::run(arguments),
    };
    outcome.unwrap_or_else(|error| match error {
        // The reader, such as `head`, has what it wanted.
        Error::Output { source, .. } if source.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        error => {
            tell(format_args!("error: {error}"));
            ExitCode::from(COULD_NOT_RUN)
        }
    })
}

/// Names a document that failed, so that the run can go on. Any other error is passed up.
fn report(error: Error) -> crate::Result<ExitCode> {
    let Error::Input { .. } = error else { return Err(error) };
    tell(format_args!("error: {error}"));
    Ok(ExitCode::from(PARTLY_FAILED))
}

/// Names each file or line that cannot be read, and goes on.
fn read_all<T, Items: Iterator<Item = Result<T>>>(
    paths: &[PathBuf],
    read: impl Fn(&Path) -> Result<Items>,
    status: &mut ExitCode,
    mut add: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let mut go_on = |outcome: Result<()>| outcome.or_else(|error| report(error).map(|failed| *status = failed));
    for path in paths {
        let outcome = read(path).and_then(|mut items| items.try_for_each(|item| go_on(item.and_then(&mut add))));
        go_on(outcome)?;
    }
    Ok(())
}

fn print(line: impl Display) -> crate::Result<()> {
    writeln!(std::io::stdout(), "{line}").map_err(|error| Error::output("standard output", error))
}

/// Writes to standard error. Unlike `eprintln!`, it does not panic when that is closed.
fn tell(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "{message}");
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    /// clap checks this only in a debug build, and otherwise lets one flag hide the other.
    #[test]
    fn no_command_has_two_flags_of_one_name() {
        for command in super::Command::command().get_subcommands() {
            let mut names = Vec::from_iter(command.get_arguments().map(|flag| flag.get_id().as_str()));
            names.sort_unstable();
            assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None, "in {}", command.get_name());
        }
    }
}
