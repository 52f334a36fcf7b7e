//! Weak supervision: rules, known facts and zero-shot modes vote, and a label model weighs their votes.

mod bootstrap;
mod function;
mod gold;
mod kb;
mod matrix;
mod model;
mod parse;
mod path;
mod pattern;
mod report;
mod rows;
mod rules;
mod run;
mod scene;
mod votes;
mod words;
mod zero_shot;

use std::path::PathBuf;

use function::{Function, Level};
use gold::Gold;
use kb::Knowledge;
pub use matrix::{LabelledRow, Matrix};
use rayon::prelude::*;
pub use report::{FunctionRow, Outcome, Report, Table};
use rules::{Find, Rules, RulesFile};
use run::Run;
use scene::Scene;
pub use votes::{NONE, Posteriors, Voter, Votes};
use zero_shot::ZeroShot;

use crate::engine::{Mode, Options, Role};
use crate::error::{Error, Result};
use crate::io::labelled::LabelledRecord;
use crate::schema::SchemaFile;
use crate::task::labelled::Kind;
use crate::triple::Task;

/// Who votes.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Weak supervision")]
pub struct WeakOptions {
    /// Labelling functions, in TOML
    #[arg(long, value_name = "FILE")]
    pub rules: Option<PathBuf>,
    /// Known facts, types, infobox records or events, as CSV, TSV or JSON Lines; may be repeated
    #[arg(long, value_name = "FILE")]
    pub kb: Vec<PathBuf>,
    /// The encoding of those tables, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME", requires = "kb")]
    pub kb_encoding: Option<String>,
    /// A zero-shot mode as one more voter; may be repeated
    #[arg(long, value_enum, value_name = "MODE", value_delimiter = ',')]
    pub zero_shot: Vec<Mode>,
}

impl WeakOptions {
    /// Whether they name no voter.
    pub fn is_empty(&self) -> bool {
        self.rules.is_none() && self.kb.is_empty() && self.zero_shot.is_empty()
    }
}

/// Voters that have been read and checked. No model is loaded until one is needed.
pub struct Supervisor {
    task: Task,
    schema: SchemaFile,
    rules: Rules,
    knowledge: Knowledge,
    voters: WeakOptions,
    options: Options,
}

impl Supervisor {
    /// `options` give the schema and the models. If their task is `oie`, it follows from the voters and the schema.
    pub fn new(voters: &WeakOptions, options: &Options) -> Result<Self> {
        if voters.is_empty() {
            return Err(Error::Options("nothing votes; give --rules, --kb or --zero-shot".into()));
        }
        let file = voters.rules.as_deref().map(RulesFile::open).transpose()?.unwrap_or_default();
        let chosen = match (options.task, file.level()) {
            (task @ (Task::Ner | Task::Typing | Task::Relation | Task::Event), _) => Some(task),
            (Task::Oie, level) => level.filter(|&level| level > Level::Mention || voters.kb.is_empty()).map(task_of),
            _ => return Err(Error::Options("weak labels are for the tasks ner, typing, relation and event".into())),
        };
        let schema = schema(options, chosen.unwrap_or(if voters.kb.is_empty() { Task::Ner } else { Task::Relation }))?;
        let knowledge = Knowledge::read(voters, &schema, matches!(chosen, Some(Task::Ner | Task::Typing)))?;
        let task = chosen.or(knowledge.level().map(task_of)).unwrap_or(match () {
            () if !schema.events.is_empty() => Task::Event,
            () if !schema.relations.is_empty() => Task::Relation,
            () => Task::Ner,
        });
        let rules = file.compile(&schema, matches!(task, Task::Ner | Task::Typing))?;
        let level = match task {
            Task::Event => Level::Trigger,
            Task::Relation => Level::Relation,
            _ => Level::Mention,
        };
        if voters.zero_shot.is_empty()
            && !knowledge.votes_at(level)
            && rules.functions.iter().all(|own| own.level != level)
        {
            return Err(Error::Options(format!(
                "nothing votes for the task {}; give rules with a [[{}]], or choose another --task",
                task.name(),
                level.name()
            )));
        }
        let mut voters = voters.clone();
        voters.zero_shot.sort_by_key(|mode| mode.name());
        voters.zero_shot.dedup();
        Ok(Self { task, schema, rules, knowledge, voters, options: Options { task, ..options.clone() } })
    }

    /// What it labels.
    pub fn task(&self) -> Task {
        self.task
    }

    /// The files that it has read, which no output may replace.
    pub fn files(&self) -> Vec<PathBuf> {
        let schema = self.options.schema.iter().map(PathBuf::from).filter(|path| path.is_file());
        self.voters.rules.iter().chain(&self.voters.kb).chain(&self.rules.files).cloned().chain(schema).collect()
    }

    /// A partial record for each of `records`, and the report, which `gold` adds scores to.
    ///
    /// Of a record it reads the text, the spans of mentions and the pairs, and for relations and events the types of mentions.
    pub fn label(&self, records: &[LabelledRecord], gold: &[LabelledRecord]) -> Result<(Vec<LabelledRecord>, Report)> {
        let pool = crate::parallel::pool(self.options.models.threads());
        let mut report = Report { notes: self.knowledge.notes.clone(), ..Report::default() };
        let scene = |record| Scene::new(record, !self.labels_mentions());
        let mut scenes = pool.install(|| records.par_iter().map(scene).collect::<Result<Vec<_>>>())?;
        let gold = Gold::new(gold, &scenes, &mut report.notes)?;
        let mut models = self.options.models.clone();
        models.lang = models.lang.or(self.schema.language);
        models.models.retain(|choice| choice.role == Role::Syntax);
        parse::parse(&mut scenes, &models, self.used().any(Function::has_paths), self.kinds())?;
        let zero_shot = self
            .voters
            .zero_shot
            .iter()
            .map(|&mode| ZeroShot::run(&Options { mode, ..self.options.clone() }, &mut scenes, &mut report.notes));
        let zero_shot = zero_shot.collect::<Result<_>>()?;
        Ok(pool.install(|| Run { supervisor: self, scenes, zero_shot, gold, report }.finish()))
    }

    fn labels_mentions(&self) -> bool {
        matches!(self.task, Task::Ner | Task::Typing)
    }

    /// The functions that the task has a use for.
    fn used(&self) -> impl Iterator<Item = &Function> {
        self.rules.functions.iter().filter(|own| own.level == Level::Mention || task_of(own.level) == self.task)
    }

    /// The parser's mentions that are candidates.
    fn kinds(&self) -> &'static [Kind] {
        let is_needed = !self.voters.zero_shot.is_empty() || self.used().any(Function::needs_mentions);
        let usual = if matches!(self.task, Task::Typing | Task::Event) { Find::Phrases } else { Find::Names };
        match self.rules.find.unwrap_or(if is_needed { usual } else { Find::Nothing }) {
            Find::Nothing => &[],
            Find::Names => &[Kind::Name],
            Find::Phrases => &[Kind::Name, Kind::Term, Kind::Phrase],
        }
    }
}

fn task_of(level: Level) -> Task {
    match level {
        Level::Mention => Task::Ner,
        Level::Relation => Task::Relation,
        Level::Trigger | Level::Role => Task::Event,
    }
}

/// Bare labels are those of `task`.
fn schema(options: &Options, task: Task) -> Result<SchemaFile> {
    if options.labels.is_none() && options.schema.is_none() {
        return Err(Error::Options("give the labels, with --schema or --labels".into()));
    }
    let name = options.schema.as_deref().unwrap_or_default();
    SchemaFile::chosen(options.labels.as_deref(), name, task.label_kind(), task == Task::Event)
}
