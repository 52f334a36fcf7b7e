//! The one entry point: sentences in, triples out.

mod annotation;
mod catalogue;
mod coref;
mod document;
mod event;
mod languages;
mod models;
mod naming;
mod options;
mod pipeline;
mod resume;
mod schema;
mod temporal;
mod trained;
mod verify;
mod whole;

use std::sync::Arc;

pub use crate::mode::Mode;
pub use crate::model::{DeviceChoice, ModelSource, Precision};
use crate::schema::SchemaFile;
pub use catalogue::{CATALOGUE, DefaultModel, default_model, default_model_in};
pub use document::Extracted;
use document::{Step, Tracker};
use languages::Pipelines;
pub use models::Models;
use naming::Naming;
pub use options::probability;
pub use options::{Ablation, ModelChoice, ModelOptions, Options, Preset, Role};
use pipeline::Purpose;
pub use resume::Bookmark;
pub use trained::surveyed;
pub use verify::{Finding, Verdict, Verifier};
use whole::DocumentStage;

use crate::document::Sentence;
use crate::error::Result;
use crate::parallel::{Pace, map_chunks_with_breaks};
use crate::task::document::DocumentTask;
use crate::task::labelled::Consistency;
pub use crate::task::oie::Style;
use crate::triple::{Task, Triple};

/// Loaded models and their settings. Clones share them.
#[derive(Clone)]
pub struct Engine {
    pipeline: Arc<Pipelines>,
    pace: Pace,
    naming: Option<Naming>,
    documents: Option<DocumentStage>,
}

impl Engine {
    /// Loads the models, downloading any that are not cached.
    pub fn new(options: &Options) -> Result<Self> {
        Self::for_input(options, None)
    }

    /// As [`new`](Self::new). Knowing the input's size lets the `auto` device take a GPU where that gains.
    pub fn for_input(options: &Options, input_bytes: Option<u64>) -> Result<Self> {
        if let Some(folder) = options.trained_model()? {
            let is_named = options.schema.is_some() || options.labels.is_some();
            let schema = is_named.then(|| options.schema_file()).transpose()?;
            return trained::engine(folder, options, schema.as_ref(), input_bytes);
        }
        match options.task {
            Task::Oie => options.check()?,
            Task::Temporal => return options.check().and_then(|()| temporal::engine(options, input_bytes)),
            Task::Coref => return coref::engine(options, input_bytes),
            _ => return Self::with_schema(options, &options.schema_file()?, input_bytes),
        }
        let models = Models::find(&options.models, input_bytes)?;
        let pace = Pace { threads: options.models.threads(), chunk: models.compute.chunk_sentences() };
        Ok(Self {
            pipeline: Arc::new(Pipelines::load(&models, options, options.task, |_, _| Ok(Purpose::Open))?),
            pace,
            naming: Naming::load(options, &models)?,
            documents: None,
        })
    }

    /// For a schema task, with `schema` in place of the one that the options name.
    pub fn with_schema(options: &Options, schema: &SchemaFile, input_bytes: Option<u64>) -> Result<Self> {
        if let Some(folder) = options.trained_model()? {
            return trained::engine(folder, options, Some(schema), input_bytes);
        }
        options.check()?;
        if options.task == Task::Event {
            return event::engine(options, schema, input_bytes);
        }
        let mut options = options.clone();
        let is_fast = options.models.preset == Preset::Fast;
        options.models = options.models.with_default_role(match options.mode {
            Mode::Auto if is_fast => Mode::Embed,
            Mode::Auto if options.task == Task::Fact => Mode::Qa,
            Mode::Auto => Mode::Nli,
            mode => mode,
        });
        options.settle_precision();
        let models = Models::find(&options.models, input_bytes)?;
        if options.task == Task::Fact {
            return Self::for_documents(&options, &models, Arc::new(options.fact_finder(schema, &models.compute)?));
        }
        let whole = Some(Consistency::new(schema)).filter(|it| options.task == Task::Relation && it.needs_document());
        let schema = schema.clone();
        let purpose =
            move |options: &Options, models: &Models| options.labeller(&schema, &models.compute).map(Purpose::Labelled);
        // A sentence takes long, so threads take few at a time.
        let pace = Pace { threads: options.models.threads(), chunk: if is_fast { 16 } else { 2 } };
        Ok(Self {
            pipeline: Arc::new(Pipelines::load(&models, &options, options.task, purpose)?),
            pace,
            naming: Naming::load(&options, &models)?,
            documents: whole.map(|consistency| DocumentStage::new(Arc::new(consistency), &options)),
        })
    }

    /// Gives each document to `task`, with the open triples that the default options find in it.
    pub fn for_documents(options: &Options, models: &Models, task: Arc<dyn DocumentTask>) -> Result<Self> {
        let open = Options {
            models: options.models.clone(),
            keep_words: options.keep_words,
            date: options.date,
            ..Options::default()
        };
        let (pipeline, threads) =
            (Pipelines::load(models, &open, options.task, |_, _| Ok(Purpose::Documents))?, options.models.threads());
        let pace = Pace { threads, chunk: models.compute.chunk_sentences() };
        Ok(Self {
            pipeline: Arc::new(pipeline),
            pace,
            naming: Naming::load(options, models)?,
            documents: Some(DocumentStage::new(task, options)),
        })
    }

    /// The triples of one text, named `doc`.
    pub fn extract_text(&self, doc: &str, text: &str) -> Result<Vec<Triple>> {
        let mut triples = Vec::new();
        for extracted in self.extract(crate::text::sentences(doc, text).into_iter().map(Ok)) {
            if let Extracted::Triples(found) = extracted? {
                triples.extend(found);
            }
        }
        Ok(triples)
    }

    /// Streams results in the input's order. Memory is constant, unless the task reads whole documents.
    ///
    /// An [`Error::Input`](crate::Error::Input) ends only its own document, and the stream goes on after it.
    pub fn extract<I>(&self, sentences: I) -> impl Iterator<Item = Result<Extracted>> + use<I>
    where
        I: Iterator<Item = Result<Sentence>> + Send + 'static,
    {
        self.extract_after(Tracker::new(self.documents.is_some()), sentences)
    }

    fn extract_after<I>(&self, mut tracker: Tracker, sentences: I) -> impl Iterator<Item = Result<Extracted>> + use<I>
    where
        I: Iterator<Item = Result<Sentence>> + Send + 'static,
    {
        let pipeline = self.pipeline.clone();
        let sentences = pipeline.guess(sentences, tracker.last_guess());
        let chunks = map_chunks_with_breaks(sentences, self.pace, Result::is_err, move |chunk| pipeline.run(chunk));
        let chunks: Box<dyn Iterator<Item = _> + Send> = match self.naming.clone() {
            Some(naming) => Box::new(naming.run(chunks)),
            None => Box::new(chunks),
        };
        let follow = if self.naming.is_some() { Naming::follow } else { Tracker::follow };
        let steps = chunks.map(Some).chain([None]).flat_map(move |chunk| follow(&mut tracker, chunk));
        match self.documents.clone() {
            Some(stage) => Box::new(stage.run(steps)) as Box<dyn Iterator<Item = _> + Send>,
            None => Box::new(steps.filter_map(Step::ready)),
        }
    }
}
