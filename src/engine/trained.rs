//! The engine of a model that a user has trained, and the parses from which one learns.

use std::path::Path;
use std::sync::Arc;

use super::languages::Pipelines;
use super::pipeline::Purpose;
use super::{DocumentStage, Engine, Mode, ModelChoice, Models, Naming, Options, Role};
use crate::document::Sentence;
use crate::error::{Error, Result};
use crate::learned::{Description, MODEL_FILE, Model, SYNTAX_PREFIX};
use crate::model::{ModelSource, Weights};
use crate::parallel::{Pace, map_chunks};
use crate::schema::SchemaFile;
use crate::task::labelled::Survey;

impl Options {
    /// The folder among its models that `t2t train --task` wrote, if there is one.
    pub fn trained_model(&self) -> Result<Option<&Path>> {
        let sources = Vec::from_iter(self.models.sources(Role::Mode(Mode::Auto)));
        let folder = sources.iter().find_map(|source| match source {
            ModelSource::Folder(folder) if is_trained(folder) => Some(folder.as_path()),
            _ => None,
        });
        match folder {
            Some(_) if sources.len() > 1 => Err(Error::Options("a trained model runs alone; give one --model".into())),
            folder => Ok(folder),
        }
    }
}

/// Its copy of the syntax head tells one that has lost its weights.
fn is_trained(folder: &Path) -> bool {
    let mut names = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    names.any(|name| name == MODEL_FILE || name.to_string_lossy().starts_with(SYNTAX_PREFIX))
}

/// `schema` may leave out some of the model's labels, and give thresholds and constraints.
pub fn engine(
    folder: &Path,
    options: &Options,
    schema: Option<&SchemaFile>,
    input_bytes: Option<u64>,
) -> Result<Engine> {
    let damaged = || {
        Error::model(folder.display(), format!("its {MODEL_FILE} is missing or damaged; copy it again, or train again"))
    };
    let weights = Weights::open(&folder.join(MODEL_FILE)).map_err(|_| damaged())?;
    let description = Description::read(&weights)?;
    if weights.checksum() != description.checksum {
        return Err(damaged());
    }
    if let Some(cause) = objection(&description, options, schema) {
        return Err(Error::Options(cause));
    }
    options.check()?;
    let mut options = Options { models: options.models.in_language(description.language), ..options.clone() };
    options.models.models.retain(|choice| choice.role != Role::Mode(Mode::Auto));
    let source = ModelSource::Folder(folder.join(&description.syntax));
    options.models.models.push(ModelChoice { role: Role::Syntax, source });
    let (models, file) = (Models::find(&options.models, input_bytes)?, schema.unwrap_or(&description.schema).clone());
    let model = Arc::new(Model::load(&weights, description, file, options.selection(), &models.compute)?);
    Ok(Engine {
        documents: model.needs_documents().then(|| DocumentStage::new(model.clone(), &options)),
        pipeline: Arc::new(pipelines(&options, &models, Some(model))?),
        pace: Pace { threads: options.models.threads(), chunk: models.compute.chunk_sentences() },
        naming: Naming::load(&options, &models)?,
    })
}

/// Why the model cannot run as asked, if it cannot.
fn objection(description: &Description, options: &Options, schema: Option<&SchemaFile>) -> Option<String> {
    let unused = [
        ("--mode", options.mode != Mode::Auto),
        ("--shortlist", options.shortlist.is_some()),
        ("--max-distance", options.max_distance.is_some()),
        ("--model syntax=", options.models.sources(Role::Syntax).next().is_some()),
    ];
    if options.task != description.task {
        Some(format!("the model was trained for another task; give --task {}", description.task.name()))
    } else if let Some((flag, _)) = unused.iter().find(|(_, is_given)| *is_given) {
        Some(format!("{flag} is not for a trained model; leave it out"))
    } else if options.models.lang.is_some_and(|language| language != description.language) {
        Some(format!("the model reads {}; leave --lang out", description.language.name()))
    } else {
        let label = description.first_unknown(schema?)?;
        Some(format!("the model was not trained on the label `{label}`; leave the schema out, or train again"))
    }
}

fn pipelines(options: &Options, models: &Models, model: Option<Arc<Model>>) -> Result<Pipelines> {
    // The thresholds are the model's, and no business of the open triples that mark what is denied.
    let open = Options { min_score: None, top_k: None, ..options.clone() };
    Pipelines::load(models, &open, options.task, move |_, _| Ok(Purpose::Trained(model.clone())))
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
