//! `t2t verify`

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use serde::Serialize;

use super::report;
use crate::engine::{Finding, ModelOptions, Verifier};
use crate::error::{Error, Result};
use crate::io::{Statements, read_statements};
use crate::output::{ReportFormat, write_json_line, write_verdict_row};
use crate::parallel::{Pace, map_chunks};
use crate::schema::{LabelKind, Schema, SchemaFile};
use crate::triple::FORMAT_VERSION;

#[derive(clap::Args)]
pub struct Arguments {
    /// JSON Lines of {"id", "text", "triples": [[subject, relation, object]]}
    #[arg(value_name = "FILE", default_value = "-")]
    inputs: Vec<PathBuf>,
    /// Its templates put the relations that it has into words
    #[arg(long, value_name = "NAME|FILE")]
    schema: Option<String>,
    /// How to write verdicts [default: a table on a terminal and JSON Lines elsewhere]
    #[arg(long, value_enum)]
    format: Option<ReportFormat>,
    #[command(flatten)]
    models: ModelOptions,
}

#[derive(Serialize)]
struct Line<'a> {
    v: u32,
    doc: &'a str,
    subject: &'a str,
    relation: &'a str,
    object: &'a str,
    #[serde(flatten)]
    finding: &'a Finding,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let schema = arguments.schema.map(|name| SchemaFile::open(&name, LabelKind::Relation)).transpose()?;
    let verifier = Verifier::new(&arguments.models, schema.as_ref().map(Schema::new))?;
    let texts = arguments.inputs.into_iter().flat_map(|path| match read_statements(&path) {
        Ok(texts) => Box::new(texts) as Box<dyn Iterator<Item = _> + Send>,
        Err(error) => Box::new(std::iter::once(Err(error))),
    });
    let verify = move |text: Result<Statements>| {
        let text = text?;
        Result::<_>::Ok((verifier.verify(&text.text, &text.triples).map_err(|error| error.within(&text.doc))?, text))
    };
    let pace = Pace { threads: arguments.models.threads(), chunk: 1 };
    let (mut out, mut status) = (std::io::stdout(), ExitCode::SUCCESS);
    let is_table = arguments.format.map_or(out.is_terminal(), |format| format == ReportFormat::Table);
    for result in map_chunks(texts, pace, move |chunk| Vec::from_iter(chunk.into_iter().map(&verify))).flatten() {
        match result {
            Ok((findings, Statements { doc, triples, .. })) => {
                let mut lines = Vec::new();
                let written =
                    triples.iter().zip(&findings).try_for_each(
                        |([subject, relation, object], finding)| match is_table {
                            true => {
                                let (verdict, triple) = (
                                    format!("{:?}", finding.verdict).to_lowercase(),
                                    format!("[{doc}] {subject}; {relation}; {object}"),
                                );
                                write_verdict_row(
                                    &mut lines,
                                    [
                                        &verdict,
                                        &triple,
                                        finding.evidence.as_ref().map_or("", |evidence| &evidence.text),
                                    ],
                                )
                            }
                            false => write_json_line(
                                &mut lines,
                                &Line { v: FORMAT_VERSION, doc: &doc, subject, relation, object, finding },
                            ),
                        },
                    );
                written
                    .and_then(|()| out.write_all(&lines))
                    .map_err(|error| Error::output("standard output", error))?;
            }
            Err(error) => status = report(error)?,
        }
    }
    Ok(status)
}
