//! From the options of a schema task to its labels and recipes.

use clap::ValueEnum;

use super::{Mode, Options, Preset};
use crate::error::{Error, Result};
use crate::mode::{Judge, Question, Recipe};
use crate::model::{Compute, Precision};
use crate::schema::{LabelKind, Schema, SchemaFile};
use crate::task::fact::FactFinder;
use crate::task::labelled::{Consistency, Labeller, Selection};
use crate::text::Language;
use crate::triple::Task;

const DEFAULT_SCHEMA: &str = "general";
const GERMAN_DEFAULT: &str = "general-de";

impl Task {
    /// Of the tasks that one recipe answers.
    pub(super) fn question(self) -> Option<Question> {
        match self {
            Self::Oie | Self::Event | Self::Temporal | Self::Coref => None,
            Self::Relation => Some(Question::Relation),
            Self::Typing => Some(Question::Typing),
            Self::Ner => Some(Question::Ner),
            Self::Fact => Some(Question::Fact),
        }
    }

    /// The modes that can answer its questions.
    pub fn modes(self) -> Vec<Mode> {
        let is_offered = |mode: &Mode| match (self, self.question()) {
            (_, Some(question)) => Recipe::named(question, &mode.name()).is_some(),
            (Self::Event, _) => super::event::MODES.contains(mode),
            (Self::Temporal, _) => super::temporal::MODES.contains(mode),
            (Self::Coref, _) => super::coref::MODES.contains(mode),
            _ => matches!(mode, Mode::Auto | Mode::Attention),
        };
        Mode::value_variants().iter().copied().filter(is_offered).collect()
    }

    /// What a bare list of labels holds for this task.
    pub fn label_kind(self) -> LabelKind {
        if matches!(self, Self::Relation | Self::Fact) { LabelKind::Relation } else { LabelKind::Entity }
    }
}

impl Options {
    /// The schema that `--schema` or `--labels` gives, or else the default one.
    pub fn schema_file(&self) -> Result<SchemaFile> {
        if self.task == Task::Event {
            return super::event::schema(self);
        }
        let kind = self.task.label_kind();
        let mut file =
            SchemaFile::chosen(self.labels.as_deref(), self.schema.as_deref().unwrap_or(DEFAULT_SCHEMA), kind, false)?;
        if file.entries_mut(kind).is_empty() {
            let table = if kind == LabelKind::Relation { "relations" } else { "entities" };
            return Err(Error::Options(format!(
                "the schema has no {table}; give some with --labels, or as [{table}.NAME]"
            )));
        }
        Ok(file)
    }

    /// Refuses options that do not go together.
    pub(super) fn check(&self) -> Result<()> {
        let (modes, is_open) = (self.task.modes(), self.task == Task::Oie);
        let task = self.task.name();
        if !modes.contains(&self.mode) {
            let names = Vec::from_iter(modes.iter().map(|mode| mode.name())).join(", ");
            return Err(Error::Options(format!(
                "the task {task} has no mode {}; its modes are {names}",
                self.mode.name()
            )));
        }
        let misplaced = [
            ("--schema", is_open && self.schema.is_some()),
            ("--labels", is_open && self.labels.is_some()),
            ("--shortlist", is_open && self.shortlist.is_some()),
            ("--min-margin", is_open && self.min_margin.is_some()),
            ("--max-distance", is_open && self.max_distance.is_some()),
            ("--nested", self.task != Task::Ner && self.nested),
            ("--subject", !matches!(self.task, Task::Fact | Task::Temporal) && !self.subjects.is_empty()),
            ("--max-distance", self.task == Task::Fact && self.max_distance.is_some()),
            ("--style", !is_open && self.style.is_some()),
            ("--preset deepex", !is_open && self.models.preset == Preset::Deepex),
        ];
        self.refuse(&misplaced)
    }

    /// Takes the flags that the task has no use for, each with whether it is given.
    pub(super) fn refuse(&self, flags: &[(&str, bool)]) -> Result<()> {
        let Some((flag, _)) = flags.iter().find(|(_, is_given)| *is_given) else { return Ok(()) };
        let task = self.task.name();
        Err(Error::Options(format!("{flag} is not for the task {task}; leave it out, or choose another --task")))
    }

    /// T5's states have outliers, which overflow f16 and leave int8 few steps for the rest.
    pub(super) fn settle_precision(&mut self) {
        if (self.mode, self.models.precision) == (Mode::Generate, Precision::Auto) {
            self.models.precision = Precision::F32;
        }
    }

    fn recipe(&self, question: Question, language: Language) -> Recipe {
        let name = if (self.mode, self.models.preset) == (Mode::Auto, Preset::Fast) {
            "fast".to_owned()
        } else {
            self.mode.name()
        };
        let named = |question, name: &str| Recipe::for_text_in(language, question, name);
        let recipe = named(question, &name).or_else(|| match question {
            Question::Discovery => named(Question::Relation, &name),
            _ => named(question, &Mode::Embed.name()),
        });
        let mut recipe = recipe.expect("every question has the embed mode");
        if self.models.preset == Preset::Accurate {
            recipe.shortlist = recipe.shortlist.map(|length| 2 * length);
        }
        recipe
    }

    pub(super) fn selection(&self) -> Selection {
        Selection {
            min_score: self.min_score,
            top_k: self.top_k(),
            min_margin: self.min_margin.unwrap_or(0.0),
            nested: self.nested,
            explain: self.explain,
        }
    }

    pub(super) fn fact_finder(&self, file: &SchemaFile, compute: &Compute) -> Result<FactFinder> {
        let schema = Schema::new(&SchemaFile { relations: file.relations.clone(), ..SchemaFile::default() });
        if let Some(subject) = self.subjects.iter().find(|subject| !subject.contains(char::is_alphanumeric)) {
            return Err(Error::Options(format!("the subject {subject:?} has no word in it")));
        }
        let mut recipe = self.recipe(Question::Fact, Language::English);
        // Each object that is asked for needs a place on the shortlist.
        let least = recipe.shortlist.map(|length| length.max(self.top_k().unwrap_or(0)));
        recipe.shortlist = self.shortlist.map(std::num::NonZeroUsize::get).or(least);
        let judge = Judge::load(&[&recipe], &schema, |mode| self.models.source_for(mode), compute)?;
        Ok(FactFinder { schema, subjects: self.subjects.clone(), judge, recipe, selection: self.selection() })
    }

    pub(super) fn labeller(&self, file: &SchemaFile, compute: &Compute) -> Result<Labeller> {
        let language = self.models.language();
        let is_default = language == Language::German
            && self.labels.is_none()
            && self.schema.as_ref().is_none_or(|name| name == DEFAULT_SCHEMA)
            && file.entities.keys().eq(SchemaFile::open(DEFAULT_SCHEMA, LabelKind::Entity)?.entities.keys());
        let mut file = if is_default { SchemaFile::open(GERMAN_DEFAULT, LabelKind::Entity)? } else { file.clone() };
        file.relations.retain(|_, _| self.task == Task::Relation);
        let schema = Schema::for_text_in(language, &file);
        // The German recipes for types rest on a cloze that is all German.
        let of_types = schema.entities.first().map_or(language, |label| label.language);
        let recipe = |question| self.recipe(question, if self.task == Task::Relation { language } else { of_types });
        let [recipe, discovery_recipe] =
            [self.task.question().unwrap_or(Question::Relation), Question::Discovery].map(|question| {
                let mut recipe = recipe(question);
                recipe.shortlist = self.shortlist.map(std::num::NonZeroUsize::get).or(recipe.shortlist);
                recipe.max_distance = self.max_distance;
                recipe
            });
        let type_recipe = self.recipe(Question::Ner, of_types);
        let mut recipes = vec![&recipe];
        if self.task == Task::Relation {
            recipes.extend(std::iter::once(&discovery_recipe).chain(schema.entities.first().map(|_| &type_recipe)));
        }
        let judge = Judge::load(&recipes, &schema, |mode| self.models.source_for(mode), compute)?;
        let selection = self.selection();
        let consistency = Some(Consistency::new(&file)).filter(|consistency| !consistency.needs_document());
        Labeller { task: self.task, schema, judge, recipe, discovery_recipe, type_recipe, selection, consistency }
            .with_needed_background()
    }
}
