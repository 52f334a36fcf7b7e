//! Zero-shot, weakly supervised and supervised systems, on one split.

mod perturb;
mod plot;
mod report;
mod split;

use std::fmt;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Instant;

pub use report::Comparison;
use report::{Figure, Outcome};
pub use split::Split;

use super::data::stratified;
use super::extract_all;
use super::labelled::{Input, first_label, precision_and_recall};
use crate::engine::{Engine, Mode, ModelChoice, Options, Role, probability};
use crate::error::{Error, Result};
use crate::io::labelled::{LabelledArgument, LabelledRecord, Labelling};
use crate::model::ModelSource;
use crate::task::event::UNTYPED;
use crate::train::task::{Lesson, Recipe, check, distil, train};
use crate::triple::Task;
use crate::weak::{Supervisor, WeakOptions};

const USUAL_SYSTEMS: &str = "zero-shot,weak,1%,10%,100%,10%+weak,100%+weak";

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Comparing")]
pub struct CompareOptions {
    /// Train on the suite's labels, and compare zero-shot, weakly supervised and supervised systems
    #[arg(long, conflicts_with_all = ["save", "predictions", "every_mode", "half"])]
    pub compare: bool,
    /// The systems: zero-shot, weak, a share of the labels, or a share with the weak ones
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = USUAL_SYSTEMS, requires = "compare")]
    systems: Vec<System>,
    /// Ready weak labels, from `t2t label` [default: those of --rules and --kb, or else the zero-shot mode's]
    #[arg(long, value_name = "FILE", requires = "compare", conflicts_with_all = ["rules", "kb", "zero_shot"])]
    weak: Option<PathBuf>,
    /// More records to label weakly, besides the training text
    #[arg(long, value_name = "FILE", requires = "compare", conflicts_with = "weak")]
    unlabelled: Option<PathBuf>,
    /// Train on a seeded sample of this many records
    #[arg(long, value_name = "N", requires = "compare")]
    train_records: Option<NonZeroUsize>,
    /// Also score each system with the names of entities swapped
    #[arg(long, requires = "compare")]
    perturb: bool,
    /// Flip this share of the training labels, from 0 to 1
    #[arg(long, value_name = "X", value_parser = probability, requires = "compare")]
    noise: Option<f32>,
    #[command(flatten)]
    pub voters: WeakOptions,
    #[command(flatten)]
    pub recipe: Recipe,
}

/// What a system learns from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct System {
    /// Of the training labels.
    percent: f64,
    is_weak: bool,
}

impl FromStr for System {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let share =
            |text: &str| text.strip_suffix('%')?.parse().ok().filter(|percent| *percent > 0.0 && *percent <= 100.0);
        let (percent, is_weak) = match text.trim() {
            "zero-shot" => (Some(0.0), false),
            "weak" => (Some(0.0), true),
            text => (share(text.trim_end_matches("+weak")), text.ends_with("+weak")),
        };
        Ok(Self { percent: percent.ok_or("give zero-shot, weak, or a share such as 10% or 10%+weak")?, is_weak })
    }
}

impl fmt::Display for System {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.percent, self.is_weak) {
            (0.0, is_weak) => f.write_str(if is_weak { "weak" } else { "zero-shot" }),
            (percent, is_weak) => write!(f, "{percent}%{}", if is_weak { "+weak" } else { "" }),
        }
    }
}

/// `options` are the zero-shot system's. Without other voters, that system gives the weak labels.
pub fn compare(
    mut split: Split,
    options: &Options,
    own: &CompareOptions,
    report: &(dyn Fn(String) + Sync),
) -> Result<Comparison> {
    let options = Options { task: split.scoring.task, ..options.clone() };
    check(options.task, &own.recipe)?;
    if options.trained_model()?.is_some() {
        return Err(Error::Options("--compare trains its own models; leave --model out, or --compare".into()));
    }
    let named = Options { schema: options.schema.clone().or(split.built_in.clone()), ..options.clone() };
    let supervisor = (!own.voters.is_empty()).then(|| Supervisor::new(&own.voters, &named)).transpose()?;
    split.extra.extend(own.unlabelled.as_deref().map(LabelledRecord::read).transpose()?.into_iter().flatten());
    let leaked = split.without_test_texts();
    if leaked > 0 {
        report(format!("left out {leaked} training records whose text is also scored"));
    }
    if let Some(limit) = own.train_records {
        split.train = stratified(split.train, limit.get(), first_label);
    }
    let tests = Vec::from_iter(
        [split.test.clone()].into_iter().chain(own.perturb.then(|| perturb::swap_names(&split.test, options.task))),
    );
    let gold =
        own.noise.map_or_else(|| split.train.clone(), |share| perturb::flip_labels(&split.train, options.task, share));
    let taught = split.taught_schema(&gold)?;
    let (mut weak, mut outcomes) = (None, Vec::new());
    let folder = tempfile::tempdir().map_err(|error| Error::output("a temporary folder", error))?;
    for &system in &own.systems {
        let count = (gold.len() as f64 * system.percent / 100.0).ceil() as usize;
        let mut lessons = stratified(gold.clone(), count, first_label)
            .into_iter()
            .map(|it| split.lesson(it))
            .collect::<Result<Vec<_>>>()?;
        if system.is_weak {
            if weak.is_none() {
                weak = Some(weak_lessons(&split, &options, own, supervisor.as_ref(), report)?);
            }
            lessons.extend(weak.iter().flatten().cloned());
        }
        let (started, mut options) = (Instant::now(), options.clone());
        let is_trained = system.is_weak || system.percent > 0.0;
        if is_trained {
            let report = |line| report(format!("{system}: {line}"));
            match train(lessons, (&options, &taught), &own.recipe, folder.path(), &report) {
                // A small sample may have no label at all.
                Err(Error::Options(cause)) if system.percent < 100.0 && own.systems.len() > 1 => {
                    report(format!("not trained: {cause}"));
                    continue;
                }
                trained => trained?,
            };
            options = student(options, folder.path());
        }
        let training_seconds = is_trained.then(|| started.elapsed().as_secs_f64());
        let outcome = Outcome { labelled: count, training_seconds, ..split.outcome(system, &options, &tests)? };
        report(format!("{system}: {:.1}", outcome.score.value));
        outcomes.push(outcome);
    }
    Ok(Comparison::new(&split, outcomes))
}

fn student(teacher: Options, folder: &Path) -> Options {
    let mut options =
        Options { mode: Mode::Auto, schema: None, labels: None, shortlist: None, max_distance: None, ..teacher };
    options.models.models =
        vec![ModelChoice { role: Role::Mode(Mode::Auto), source: ModelSource::Folder(folder.into()) }];
    options
}

fn weak_lessons(
    split: &Split,
    options: &Options,
    own: &CompareOptions,
    supervisor: Option<&Supervisor>,
    report: &dyn Fn(String),
) -> Result<Vec<Lesson>> {
    let unlabelled =
        Vec::from_iter(split.train.iter().chain(&split.extra).map(|record| split.scoring.unlabelled(record)));
    let mut records = match (&own.weak, supervisor) {
        (Some(path), _) => LabelledRecord::read(path)?,
        (_, Some(supervisor)) => {
            let (records, summary) = supervisor.label(&unlabelled, &[])?;
            summary.notes.iter().for_each(|note| report(format!("weak: {note}")));
            records
        }
        (None, None) => {
            let sentences =
                unlabelled.iter().map(|record| split.scoring.sentences(record)).collect::<Result<Vec<_>>>()?.concat();
            report(format!("weak: labelling {} sentences with the zero-shot mode", sentences.len()));
            return distil(sentences, (options, &split.schema), &|_| {}, &mut |error| {
                report(format!("warning: {error}"))
            });
        }
    };
    records.retain(|record| split.is_asked(record));
    let mut lessons = records.into_iter().map(Lesson::new).collect::<Result<Vec<_>>>()?;
    if own.weak.is_some() {
        // The file's documents may be cut otherwise than the scored ones.
        let scored = split.test.iter().flat_map(|record| crate::text::sentences("", &record.text));
        let scored =
            scored.map(|sentence| sentence.text).chain(split.test.iter().map(|it| it.text.trim().to_owned())).collect();
        let leaked = lessons.iter_mut().map(|lesson| lesson.leave_out(&scored)).sum::<usize>();
        report(format!("weak: left out {leaked} sentences that are also scored"));
    }
    Ok(lessons)
}

impl Split {
    /// Where every trigger is given, a record without one has nothing to teach.
    fn is_asked(&self, record: &LabelledRecord) -> bool {
        self.scoring.input != Input::Triggers || self.scoring.sentences(record).is_ok_and(|own| !own.is_empty())
    }

    fn lesson(&self, mut record: LabelledRecord) -> Result<Lesson> {
        if !self.is_asked(&record) {
            record = LabelledRecord::default();
        }
        if self.scoring.input == Input::Triggers {
            let is_piece = |argument: &mut LabelledArgument| argument.labelling == Labelling::sure(UNTYPED);
            record.events.retain_mut(|event| event.arguments.extract_if(.., is_piece).count() > 0);
        }
        Lesson::new(record)
    }

    /// `tests` are the scored records, and perhaps the same with other names.
    fn outcome(&self, system: System, options: &Options, tests: &[Vec<LabelledRecord>]) -> Result<Outcome> {
        let asked = self.scoring.options(options);
        let engine = match asked.trained_model()? {
            Some(_) => Engine::new(&asked)?,
            None => Engine::with_schema(&asked, &self.schema, None)?,
        };
        let run = |records: &Vec<LabelledRecord>| {
            let sentences =
                records.iter().map(|record| self.scoring.sentences(record)).collect::<Result<Vec<_>>>()?.concat();
            let (count, started) = (sentences.len(), Instant::now());
            let triples = extract_all(&engine, sentences)?;
            let speed = count as f64 / started.elapsed().as_secs_f64();
            Ok((self.scoring.tallies(records, &self.schema, &triples, self.scoring.threshold(options)), speed))
        };
        let runs = tests.iter().map(run).collect::<Result<Vec<_>>>()?;
        let (tallies, sentences_per_second) = &runs[0];
        let ([score, arguments], [precision, recall]) =
            (Figure::of(self.scoring, tallies), precision_and_recall(tallies));
        let has_arguments = self.scoring.task == Task::Event;
        let perturbed = runs.get(1).map(|(tallies, _)| Figure::of(self.scoring, tallies)[usize::from(has_arguments)]);
        Ok(Outcome {
            system: system.to_string(),
            is_weak: system.is_weak,
            labelled: 0,
            score,
            arguments: has_arguments.then_some(arguments),
            perturbed,
            precision,
            recall,
            sentences_per_second: *sentences_per_second,
            training_seconds: None,
        })
    }
}
