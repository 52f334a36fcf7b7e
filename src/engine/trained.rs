//! The engine of a model that a user has trained, and the parses from which one learns.

use std::path::Path;
use std::sync::Arc;

use super::languages::Pipelines;
use super::pipeline::Purpose;
use super::{DocumentStage, Engine, Mode, ModelChoice, Models, Naming, Options, Role};
use crate::document::Sentence;
use crate::error::Result;
use crate::model::{Compute, ModelSource};
use crate::parallel::{Pace, map_chunks};
use crate::syntax::Language;
use crate::task::labelled::Survey;
use crate::task::trained::TrainedTask;

impl Engine {
    /// `syntax` is the folder of the head whose parses the model learnt from.
    #[doc(hidden)]
    pub fn for_trained(
        options: &Options,
        (language, syntax): (Language, &Path),
        input_bytes: Option<u64>,
        load: impl FnOnce(&Compute) -> Result<Arc<dyn TrainedTask>>,
    ) -> Result<Self> {
        let mut options = Options { models: options.models.in_language(language), ..options.clone() };
        options.models.models.retain(|choice| choice.role != Role::Mode(Mode::Auto));
        options.models.models.push(ModelChoice { role: Role::Syntax, source: ModelSource::Folder(syntax.into()) });
        let models = Models::find(&options.models, input_bytes)?;
        let task = load(&models.compute)?;
        Ok(Self {
            documents: task.needs_documents().then(|| DocumentStage::new(task.clone(), &options)),
            pipeline: Arc::new(pipelines(&options, &models, Some(task))?),
            pace: Pace { threads: options.models.threads(), chunk: models.compute.chunk_sentences() },
            naming: Naming::load(&options, &models)?,
        })
    }
}

fn pipelines(options: &Options, models: &Models, task: Option<Arc<dyn TrainedTask>>) -> Result<Pipelines> {
    // The thresholds are the model's, and no business of the open triples that mark what is denied.
    let open = Options { min_score: None, top_k: None, ..options.clone() };
    Pipelines::load(models, &open, options.task, move |_, _| Ok(Purpose::Trained(task.clone())))
}

/// Each sentence as a trained model will meet it, with its survey unless the engine would skip it.
#[doc(hidden)]
pub fn surveyed(
    options: &Options,
    models: &Models,
    sentences: Vec<Sentence>,
) -> Result<Vec<(Sentence, Option<Survey>)>> {
    let pipelines = pipelines(options, models, None)?;
    let pace = Pace { threads: options.models.threads(), chunk: models.compute.chunk_sentences() };
    let sentences = pipelines.guess(sentences.into_iter().map(Ok), options.models.language());
    let analysed = map_chunks(sentences, pace, move |chunk| pipelines.run(chunk)).flatten();
    analysed.map(|analysed| analysed.map(|analysed| (analysed.sentence, analysed.survey))).collect()
}
