//! `t2t view`

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use super::{read_all, report, tell};
use crate::error::{Error, Result};
use crate::output::{Destination, read_triples};
use crate::view::{Page, read_texts, write_html};

#[derive(clap::Args)]
pub struct Arguments {
    /// Triples, in the JSON Lines of `t2t extract`
    #[arg(value_name = "FILE", default_value = "-")]
    inputs: Vec<PathBuf>,
    /// Show whole documents, from JSON Lines of {"id", "text"} such as `t2t extract --text-out` writes
    #[arg(long, value_name = "FILE")]
    text: Vec<PathBuf>,
    /// The page's heading [default: the names of the files]
    #[arg(long)]
    title: Option<String>,
    /// Write the HTML here instead of to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(Arguments { inputs, text, title, output }: Arguments) -> Result<ExitCode> {
    if output.is_none() && std::io::stdout().is_terminal() {
        return Err(Error::Options("the page is HTML, for a browser; name its file with -o report.html".into()));
    }
    let mut out = Destination::open(output.as_deref(), &[&inputs[..], &text].concat())?;
    let (mut page, mut status) = (Page::default(), ExitCode::SUCCESS);
    read_all(&inputs, read_triples, &mut status, |triple| page.add(triple))?;
    if page.is_empty() && status != ExitCode::SUCCESS {
        return Err(Error::Options("no triple could be read, so no page was written".into()));
    }
    let mut unused = 0;
    read_all(&text, read_texts, &mut status, |text| {
        page.add_text(text).map(|is_used| unused += usize::from(!is_used))
    })?;
    if unused > 0 {
        tell(format_args!("note: left out {unused} of the texts, which no triple comes from"));
    }
    for (doc, sentence) in page.without_text().filter(|_| !text.is_empty()) {
        let (start, end) = (sentence.start, sentence.end);
        let cause = format!("no text with this id has its sentence at {start}..{end}, so it is shown in sentences");
        status = report(Error::input(doc, cause))?;
    }
    let data = page.finish(title.unwrap_or_else(|| default_title(&inputs)));
    data.warnings.iter().for_each(|warning| tell(format_args!("warning: {warning}")));
    write_html(&data, &mut out).map_err(|error| out.failed(error))?;
    out.finish().map(|()| status)
}

fn default_title(inputs: &[PathBuf]) -> String {
    let names = inputs.iter().filter_map(|path| path.file_name()).filter(|name| *name != "-");
    let title = Vec::from_iter(names.map(|name| name.to_string_lossy())).join(", ");
    if title.is_empty() { "Triples".into() } else { title }
}
