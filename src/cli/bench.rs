//! `t2t bench`

use std::fmt::Display;
use std::fs::File;
use std::io::BufRead;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::engine::{Engine, Extracted, Models, Options, Style, Verifier};
use crate::error::{Error, Result};
use crate::eval::labelled::{Dataset, LabelledGold, score_verifier};
use crate::eval::{Gold, Half, Prediction, Suite, read_predictions, score_syntax, time_encoder};
use crate::io::open_text;
use crate::output::{OutputFormat, TripleWriter};
use crate::syntax::conllu;
use crate::task::labelled::DEFAULT_THRESHOLD;
use crate::text::tokenised;
use crate::triple::Triple;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Benchmark {
    /// Open triples, by word overlap; the style is full unless given
    Carb,
    /// Open triples, by exact facts
    Benchie,
    /// Open triples, by DeepEx's lenient matcher; the style is full unless given
    Oie2016,
    /// Relations of given pairs, one of 16 forced
    Fewrel,
    /// Relations of given pairs of nouns, with their direction (SemEval-2010 task 8)
    Semeval,
    /// Relations from raw text, with exact spans
    Conll04,
    /// Relations of given, typed pairs
    Tacred,
    /// All the types of given mentions, out of 10,331
    Ufet,
    /// Named entities in five domains
    Crossner,
    /// `t2t verify`, with half of the triples corrupted
    Webnlg,
    /// The syntax head, on a treebank in CoNLL-U
    Syntax,
    /// The encoder's speed alone, on a file with one sentence a line
    Encoder,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_enum)]
    suite: Benchmark,
    /// The gold file as published, or the suite's folder
    #[arg(long, value_name = "PATH")]
    data: PathBuf,
    /// Score a seeded sample of this many sentences
    #[arg(long, value_name = "N")]
    limit: Option<std::num::NonZeroUsize>,
    /// Score every other sentence, counting from 1
    #[arg(long, value_enum)]
    half: Option<Half>,
    /// Score these instead of running t2t: its JSON Lines, or the suite's own tab-separated form
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    /// Save every triple, whatever its score, for --predictions
    #[arg(long, value_name = "FILE", conflicts_with = "predictions")]
    save: Option<PathBuf>,
    /// Draw precision against recall
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// For a schema task, give a row for each of its modes
    #[arg(long, conflicts_with_all = ["mode", "save", "predictions"])]
    every_mode: bool,
    /// For FewRel, use only the names and descriptions in its pid2name.json
    #[arg(long)]
    published_labels: bool,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: Options,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let (suite, style) = match arguments.suite {
        Benchmark::Carb => (Suite::Carb, Style::Full),
        Benchmark::Benchie => (Suite::Benchie, Style::Compact),
        Benchmark::Oie2016 => (Suite::Oie2016, Style::Full),
        Benchmark::Fewrel => return arguments.labelled(Dataset::Fewrel),
        Benchmark::Semeval => return arguments.labelled(Dataset::Semeval),
        Benchmark::Conll04 => return arguments.labelled(Dataset::Conll04),
        Benchmark::Tacred => return arguments.labelled(Dataset::Tacred),
        Benchmark::Ufet => return arguments.labelled(Dataset::Ufet),
        Benchmark::Crossner => return arguments.labelled(Dataset::Crossner),
        Benchmark::Webnlg => {
            arguments.refuse_triple_flags()?;
            let (models, limit) = (&arguments.options.models, arguments.limit.map(Into::into));
            return arguments.print(score_verifier(
                &arguments.data,
                limit,
                Verifier::new(models, None)?,
                models.threads(),
            )?);
        }
        Benchmark::Syntax => {
            let treebank = arguments.sample(conllu::read(&arguments.data)?)?;
            return arguments
                .print(score_syntax(&treebank, &Models::find(&arguments.options.models, None)?.parser()?)?);
        }
        Benchmark::Encoder => {
            let lines = open_text(&arguments.data)?.lines().collect::<std::io::Result<_>>();
            let lines = arguments.sample(lines.map_err(|error| Error::input(arguments.data.display(), error))?)?;
            let options = &arguments.options.models;
            return arguments.print(time_encoder(&lines, &Models::find(options, None)?, options.threads())?);
        }
    };
    let options = Options { style: arguments.options.style.or(Some(style)), ..arguments.options.clone() };
    let mut gold = Gold::read(suite, &arguments.data)?;
    if let Some(half) = arguments.half {
        gold = gold.half(half);
    }
    if let Some(limit) = arguments.limit {
        gold = gold.limit(limit.get());
    }
    let report = match &arguments.predictions {
        // Another system's scores need not be probabilities, so t2t's threshold is not theirs.
        Some(path) => {
            let mut report = gold.score(&read_predictions(path)?, options.min_score.unwrap_or(f32::MIN));
            report.system = path.display().to_string();
            report
        }
        None => {
            let triples = extract(&gold, &Options { min_score: Some(0.0), ..options.clone() })?;
            arguments.save.as_ref().map(|path| save(&triples, path)).transpose()?;
            gold.score(&Vec::from_iter(triples.iter().map(Prediction::from)), options.min_score())
        }
    };
    if let Some(path) = &arguments.plot {
        std::fs::write(path, report.plot_svg()).map_err(|error| Error::output(path.display(), error))?;
    }
    arguments.print(report)
}

impl Arguments {
    fn labelled(&self, dataset: Dataset) -> Result<()> {
        if self.plot.is_some() || self.half.is_some() {
            return Err(Error::Options("--plot and --half are for the suites of open triples".into()));
        }
        let gold = LabelledGold::read(dataset, &self.data, self.published_labels)?;
        let gold = self.limit.into_iter().fold(gold, |gold, limit| gold.limit(limit.get()));
        let threshold = self.options.min_score.unwrap_or(DEFAULT_THRESHOLD);
        if let Some(path) = &self.predictions {
            let triples = serde_json::Deserializer::from_reader(open_text(path)?)
                .into_iter()
                .collect::<serde_json::Result<Vec<_>>>();
            let triples = triples.map_err(|error| Error::input(path.display(), error))?;
            return self.print(gold.report(vec![gold.score(path.display().to_string(), &triples, threshold)]));
        }
        let modes = if self.every_mode { dataset.task().modes() } else { vec![self.options.mode] };
        let rows = modes.into_iter().map(|mode| {
            let triples = gold.extract(&Options { mode, ..self.options.clone() })?;
            self.save.as_ref().map(|path| save(&triples, path)).transpose()?;
            Ok(gold.score(format!("t2t {}", mode.name()), &triples, threshold))
        });
        self.print(gold.report(rows.collect::<Result<_>>()?))
    }

    fn refuse_triple_flags(&self) -> Result<()> {
        if self.predictions.is_some() || self.save.is_some() || self.plot.is_some() || self.half.is_some() {
            return Err(Error::Options(
                "--predictions, --save, --plot and --half are for the suites of triples".into(),
            ));
        }
        Ok(())
    }

    /// For the suites that score no triples.
    fn sample<T>(&self, mut sentences: Vec<T>) -> Result<Vec<T>> {
        self.refuse_triple_flags()?;
        if let Some(limit) = self.limit {
            fastrand::Rng::with_seed(0).shuffle(&mut sentences);
            sentences.truncate(limit.get());
        }
        Ok(sentences)
    }

    fn print(&self, report: impl Display + Serialize) -> Result<()> {
        let text = if self.json {
            serde_json::to_string(&report).expect("a report is plain data")
        } else {
            report.to_string()
        };
        super::print(text)
    }
}

fn extract(gold: &Gold, options: &Options) -> Result<Vec<Triple>> {
    let numbered = gold.sentences().into_iter().zip(1..);
    let sentences: Vec<_> =
        numbered.filter_map(|(text, number): (_, usize)| tokenised(&number.to_string(), text)).collect();
    let mut triples = Vec::new();
    for extracted in Engine::new(options)?.extract(sentences.into_iter().map(Ok)) {
        match extracted {
            Ok(Extracted::Triples(found)) => triples.extend(found),
            Ok(_) => {}
            // A sentence that t2t refuses counts as missed.
            Err(error @ Error::Input { .. }) => super::tell(format_args!("warning: sentence {error}")),
            Err(error) => return Err(error),
        }
    }
    Ok(triples)
}

fn save(triples: &[Triple], path: &Path) -> Result<()> {
    let write = || {
        let mut writer = TripleWriter::new(File::create(path)?, OutputFormat::Jsonl, None);
        writer.write(triples)?;
        writer.flush()
    };
    write().map_err(|error| Error::output(path.display(), error))
}
