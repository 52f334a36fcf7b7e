//! `t2t completions`

use std::io::{self, Write};
use std::process::ExitCode;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{CommandFactory, ValueEnum};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct Arguments {
    /// A shell, or `man` for the manual page
    #[arg(value_name = "SHELL|man", value_parser = choices())]
    choice: String,
}

fn choices() -> PossibleValuesParser {
    let shells = Shell::value_variants().iter().filter_map(Shell::to_possible_value);
    PossibleValuesParser::new(shells.chain([PossibleValue::new("man")]))
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    // Into memory, since clap_complete panics when it cannot write.
    let (mut command, mut text) = (super::Command::command(), Vec::new());
    match arguments.choice.parse::<Shell>() {
        Ok(shell) => clap_complete::generate(shell, &mut command, "t2t", &mut text),
        Err(_) => write_manual(command, &mut text).expect("memory can be written"),
    }
    io::stdout().write_all(&text).map_err(|error| Error::output("standard output", error))?;
    Ok(ExitCode::SUCCESS)
}

/// One page for all, in which each command has a section.
fn write_manual(command: clap::Command, out: &mut Vec<u8>) -> io::Result<()> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let page = Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_description_section(out)?;
    page.render_options_section(out)?;
    command.get_subcommands().try_for_each(|command| write_section(command, out))?;
    out.write_all(
        b".SH \"EXIT STATUS\"\n.TP\n0\nAll done.\n.TP\n1\nFinished, but some documents failed, each named.\n\
          .TP\n2\nCould not run.\n.TP\n130\nInterrupted.\n",
    )
}

fn write_section(command: &clap::Command, out: &mut Vec<u8>) -> io::Result<()> {
    let (page, mut parts) = (Man::new(command.clone()), Vec::new());
    page.render_description_section(&mut parts)?;
    page.render_synopsis_section(&mut parts)?;
    page.render_options_section(&mut parts)?;
    let parts = String::from_utf8_lossy(&parts).replace(".SH DESCRIPTION\n", "").replace("\n.SH ", "\n.SS ");
    write!(out, ".SH \"{}\"\n{parts}", command.get_bin_name().unwrap_or_default().to_uppercase())?;
    command.get_subcommands().try_for_each(|command| write_section(command, out))
}
