//! `t2t expand`

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use serde::Serialize;

use super::chart::{self, Column};
use super::probe::OutputArguments;
use super::{report, tell};
use crate::engine::ModelOptions;
use crate::error::Result;
use crate::io::{InputOptions, Inputs};
use crate::output::write_json_line;
use crate::probe::expand::{Candidate, Expander, Expansion, mentions};
use crate::request::{ModelArguments, list_or_file};
use crate::triple::FORMAT_VERSION;

#[derive(clap::Args)]
pub struct Arguments {
    /// A few members of a class
    #[arg(value_name = "SEED", required = true)]
    seeds: Vec<String>,
    /// Rank these: a list with commas between, or a file [default: words of the model's vocabulary]
    #[arg(long, value_name = "LIST|FILE")]
    candidates: Option<String>,
    /// Rank the names, or noun phrases, in this file or folder; it may be repeated
    #[arg(long, value_name = "FILE|DIR", conflicts_with = "candidates")]
    corpus: Vec<PathBuf>,
    /// The column or key that holds the text of a corpus's record [default: text]
    #[arg(long, value_name = "NAME", requires = "corpus")]
    text_field: Option<String>,
    /// Members to give
    #[arg(long, value_name = "K", default_value = "20")]
    top_k: NonZeroUsize,
    #[command(flatten)]
    output: OutputArguments,
    #[command(flatten)]
    models: ModelArguments,
}

#[derive(Serialize)]
struct Line<'a> {
    v: u32,
    model: &'a str,
    seeds: &'a [&'a str],
    #[serde(flatten)]
    expansion: &'a Expansion,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let (seeds, count) = (Vec::from_iter(arguments.seeds.iter().map(String::as_str)), arguments.top_k.get());
    let listed = arguments.candidates.as_deref().map(list_or_file).transpose()?;
    let reading = InputOptions { text_field: arguments.text_field, ..InputOptions::default() };
    let corpus = (!arguments.corpus.is_empty()).then(|| Inputs::new(&arguments.corpus, &reading));
    let files = corpus.iter().flat_map(Inputs::files).cloned().chain(arguments.candidates.map(PathBuf::from));
    let (mut out, is_chart) = arguments.output.open(&Vec::from_iter(files))?;
    let (options, mut status) = (ModelOptions::from(&arguments.models), ExitCode::SUCCESS);
    let mut expander = Expander::new(&options)?;
    let candidates = match (listed, corpus) {
        (Some(listed), _) => listed.into_iter().map(Candidate::from).collect(),
        (_, Some(corpus)) => {
            let mut found = mentions(&seeds, corpus, &options, |error| report(error).map(|failed| status = failed))?;
            let unread = found.extract_if(.., |candidate| !expander.reads(&candidate.text)).count();
            if unread > 0 {
                tell(format_args!(
                    "note: {unread} mentions are left out as too long, or as the model cannot spell them"
                ));
            }
            found
        }
        _ => expander.proposals(&seeds, count)?,
    };
    let expansion = expander.expand(&seeds, &candidates, count)?;
    if expansion.members.is_empty() {
        tell("warning: there is no candidate besides the seeds");
    }
    let written = if is_chart {
        let rivals = Some(&expansion.rivals).filter(|rivals| !rivals.is_empty());
        let title = rivals.map_or(String::new(), |rivals| format!("rather than {}", rivals.join(", ")));
        let bars = expansion.members.iter().map(|member| (member.text.as_str(), member.score)).collect();
        chart::write(&mut out, &expansion.class, &[Column { title, bars }])
    } else {
        write_json_line(
            &mut out,
            &Line { v: FORMAT_VERSION, model: expander.name(), seeds: &seeds, expansion: &expansion },
        )
    };
    written.and_then(|()| out.flush()).map_err(|error| out.failed(error))?;
    out.finish().map(|()| status)
}
