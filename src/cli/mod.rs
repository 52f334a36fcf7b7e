//! The command line: parse, call, print.

mod bench;
mod extract;
mod models;
mod schema;
mod train;
mod verify;

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::error::Error;

/// Some documents failed, and the rest were done.
const PARTLY_FAILED: u8 = 1;
const COULD_NOT_RUN: u8 = 2;

#[derive(Parser)]
#[command(version, about, max_term_width = 120)]
enum Command {
    /// Extract triples from text
    Extract(extract::Arguments),
    /// Say whether texts support or contradict given triples
    Verify(verify::Arguments),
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
    /// Train a syntax head or a ranker
    #[command(subcommand)]
    Train(train::Command),
}

pub fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Extract(arguments) => extract::run(arguments),
        Command::Verify(arguments) => verify::run(arguments),
        Command::Schema(command) => schema::run(command),
        Command::Models { command } => {
            models::run(command.unwrap_or(models::Command::List)).map(|()| ExitCode::SUCCESS)
        }
        Command::Bench(arguments) => bench::run(arguments).map(|()| ExitCode::SUCCESS),
        Command::Train(command) => train::run(command).map(|()| ExitCode::SUCCESS),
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

fn print(line: impl Display) -> crate::Result<()> {
    writeln!(std::io::stdout(), "{line}").map_err(|error| Error::output("standard output", error))
}

/// Writes to standard error. Unlike `eprintln!`, it does not panic when that is closed.
fn tell(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "{message}");
}
