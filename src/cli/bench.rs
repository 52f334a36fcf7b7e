//! `t2t bench`

use std::fmt::Display;
use std::io::{BufRead, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::engine::{Engine, Models, Options, Style, Verifier};
use crate::error::{Error, Result};
use crate::eval::compare::{CompareOptions, Split, compare};
use crate::eval::data::locate;
use crate::eval::labelled::{Dataset, LabelledGold, LabelledReport, score_verifier};
use crate::eval::probing::{self, ProbingOptions};
use crate::eval::{
    Gold, Half, Prediction, Run, Suite, events, extract_all, gap, read_predictions, score_syntax, time, time_encoder,
};
use crate::io::open_text;
use crate::output::Destination;
use crate::probe::Prober;
use crate::probe::expand::Expander;
use crate::syntax::conllu;
use crate::text::tokenised;
use crate::train::task::Recipe;
use crate::triple::{Task, Triple};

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
    /// Cloze probes with answers of one token; with --task fact, finding each answer in its sentence
    Lama,
    /// Cloze probes with a list of answers for each relation
    Bear,
    /// The commonsense templates, on true and corrupted triples
    Conceptnet,
    /// `t2t expand`, ranking the members of all classes
    SetExpansion,
    /// Arguments of drug effects
    Phee,
    /// Arguments of given triggers, across a document
    Wikievents,
    /// German mobility events, on given mentions
    Smartdata,
    /// Your own labelled records, for --task relation, ner, typing or event
    Labelled,
    /// The order of given pairs of events
    Temprel,
    /// The order of a story's events, of which one is implicit
    Tracie,
    /// Common sense about durations, frequencies, times and order
    Mctaco,
    /// Which of two names a pronoun refers to
    Gap,
    /// The label model of `t2t label`, on ready votes
    Wrench,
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
    /// Draw precision against recall, or with --compare the score against the labels
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// For a schema task, give a row for each of its modes
    #[arg(long, conflicts_with_all = ["mode", "save", "predictions"])]
    every_mode: bool,
    /// For FewRel, use only the names and descriptions in its pid2name.json
    #[arg(long)]
    published_labels: bool,
    /// For your own records, give the systems the gold mentions
    #[arg(long)]
    given_mentions: bool,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    probing: ProbingOptions,
    #[command(flatten)]
    comparing: CompareOptions,
}

pub fn run(arguments: Arguments) -> Result<()> {
    arguments.probing.allow(match arguments.suite {
        Benchmark::Lama if arguments.options.task != Task::Fact => {
            &["--report", "--templates", "--train", "--vocabulary"]
        }
        Benchmark::Bear => &["--report", "--scoring"],
        Benchmark::Conceptnet => &["--report", "--templates"],
        Benchmark::Lama | Benchmark::SetExpansion => &["--report"],
        _ => &[],
    })?;
    arguments.refuse_training_flags()?;
    let (suite, style) = match arguments.suite {
        Benchmark::Lama | Benchmark::Bear | Benchmark::Conceptnet | Benchmark::SetExpansion => {
            return arguments.probes();
        }
        Benchmark::Carb => (Suite::Carb, Style::Full),
        Benchmark::Benchie => (Suite::Benchie, Style::Compact),
        Benchmark::Oie2016 => (Suite::Oie2016, Style::Full),
        Benchmark::Fewrel => return arguments.labelled(Dataset::Fewrel),
        Benchmark::Semeval => return arguments.labelled(Dataset::Semeval),
        Benchmark::Conll04 => return arguments.labelled(Dataset::Conll04),
        Benchmark::Tacred => return arguments.labelled(Dataset::Tacred),
        Benchmark::Ufet => return arguments.labelled(Dataset::Ufet),
        Benchmark::Crossner => return arguments.labelled(Dataset::Crossner),
        Benchmark::Phee => return arguments.scored_by(events::score_phee),
        Benchmark::Wikievents => return arguments.scored_by(events::score_wikievents),
        Benchmark::Smartdata => return arguments.labelled(Dataset::Smartdata),
        Benchmark::Labelled => return arguments.labelled(Dataset::Labelled),
        Benchmark::Temprel => return arguments.scored_by(time::score_temprel),
        Benchmark::Tracie => return arguments.scored_by(time::score_tracie),
        Benchmark::Mctaco => return arguments.scored_by(time::score_mctaco),
        Benchmark::Gap => return arguments.scored_by(gap::score_gap),
        Benchmark::Wrench => return arguments.scored_by(crate::eval::wrench::score_wrench),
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
            let mut options = arguments.options.models.clone();
            options.lang = options.lang.or(options.models.is_empty().then(|| conllu::language(&treebank)));
            return arguments.print(score_syntax(&treebank, &Models::find(&options, None)?.parser()?)?);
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
            let triples =
                arguments.run().triples(|| extract(&gold, &Options { min_score: Some(0.0), ..options.clone() }))?;
            gold.score(&Vec::from_iter(triples.iter().map(Prediction::from)), options.min_score())
        }
    };
    fill(arguments.open(arguments.plot.as_deref())?, || report.plot_svg())?;
    arguments.print(report)
}

impl Arguments {
    fn run(&self) -> Run<'_> {
        let (predictions, save) = (self.predictions.as_deref(), self.save.as_deref());
        Run { data: &self.data, limit: self.limit.map(Into::into), options: &self.options, predictions, save }
    }

    fn open(&self, path: Option<&Path>) -> Result<Option<Destination>> {
        path.map(|path| Destination::open(Some(path), std::slice::from_ref(&self.data))).transpose()
    }

    fn scored_by(&self, score: impl FnOnce(&Run) -> Result<LabelledReport>) -> Result<()> {
        if self.plot.is_some() || self.half.is_some() {
            return Err(Error::Options("--plot and --half are for the suites of open triples".into()));
        }
        self.print(score(&self.run())?)
    }

    fn labelled(&self, dataset: Dataset) -> Result<()> {
        let read = |path: &Path| {
            let gold = match dataset {
                Dataset::Labelled => {
                    LabelledGold::own(&locate(path, dataset.file_names())?, &self.options, self.given_mentions)
                }
                _ => LabelledGold::read(dataset, path, self.published_labels),
            };
            gold?.with_schema_of(&self.options)
        };
        if self.comparing.compare {
            let (plot, limit) = (self.open(self.plot.as_deref())?, self.limit.map(Into::into));
            let comparison =
                compare(Split::new(dataset, &self.data, limit, read)?, &self.options, &self.comparing, &super::tell)?;
            fill(plot, || comparison.plot_svg())?;
            return self.print(comparison);
        }
        self.scored_by(|run| {
            let gold = read(run.data)?;
            let gold = run.limit.into_iter().fold(gold, LabelledGold::limit);
            let modes = if self.every_mode { gold.scoring.task.modes() } else { vec![run.options.mode] };
            let rows = modes.into_iter().map(|mode| {
                let run = Run { options: &Options { mode, ..run.options.clone() }, ..*run };
                let triples = run.triples(|| gold.extract(run.options))?;
                Ok(gold.score(crate::eval::system(&run), &triples, gold.scoring.threshold(run.options)))
            });
            Ok(gold.report(rows.collect::<Result<_>>()?))
        })
    }

    fn probes(&self) -> Result<()> {
        self.refuse_triple_flags()?;
        let (data, limit, own) = (&self.data, self.limit.map(Into::into), &self.probing);
        let page = self.open(own.report.as_deref())?;
        let probers = || Prober::all(&self.options.models);
        let report = match self.suite {
            Benchmark::Lama if self.options.task == Task::Fact => probing::score_facts(data, limit, &self.options),
            Benchmark::Lama => probing::score_lama(data, limit, &probers()?, own),
            Benchmark::Bear => probing::score_bear(data, limit, &probers()?, own),
            Benchmark::SetExpansion => probing::score_expansion(data, limit, &mut Expander::new(&self.options.models)?),
            _ => probing::score_conceptnet(data, limit, &probers()?, own),
        }?;
        fill(page, || report.page())?;
        self.print(report)
    }

    fn refuse_training_flags(&self) -> Result<()> {
        use Benchmark::*;
        let has_labels =
            matches!(self.suite, Fewrel | Semeval | Conll04 | Tacred | Ufet | Crossner | Smartdata | Labelled);
        let cause = match self.comparing.compare {
            true if !has_labels => {
                "--compare is for fewrel, semeval, conll04, tacred, ufet, crossner, smartdata and labelled"
            }
            false if self.comparing.recipe != Recipe::default() || !self.comparing.voters.is_empty() => {
                "the flags of training and of weak supervision need --compare"
            }
            _ if self.given_mentions && !matches!(self.suite, Labelled) => "--given-mentions is for the suite labelled",
            _ => return Ok(()),
        };
        Err(Error::Options(cause.into()))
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

fn fill(file: Option<Destination>, content: impl FnOnce() -> String) -> Result<()> {
    let Some(mut file) = file else { return Ok(()) };
    file.write_all(content().as_bytes()).map_err(|error| file.failed(error))?;
    file.finish()
}

fn extract(gold: &Gold, options: &Options) -> Result<Vec<Triple>> {
    let numbered = gold.sentences().into_iter().zip(1..);
    let sentences: Vec<_> =
        numbered.filter_map(|(text, number): (_, usize)| tokenised(&number.to_string(), text)).collect();
    extract_all(&Engine::new(options)?, sentences)
}
