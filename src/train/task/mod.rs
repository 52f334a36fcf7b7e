//! Training a model for a schema task on a user's labels, sure or probable.

mod abstain;
mod constraint;
mod denoise;
mod distil;
mod example;
mod fit;
mod folder;
mod labels;
mod questions;

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::Path;

pub use denoise::{Denoise, Suspect};
pub use distil::distil;
use example::Example;
use fit::Trainer;
pub use folder::Folder;
pub use labels::schema_of;

use crate::document::Sentence;
use crate::engine::{Models, Options, default_model_in, surveyed};
use crate::error::{Error, Result};
use crate::io::labelled::LabelledRecord;
use crate::learned::{Description, Doubt};
use crate::model::{Checkpoint, Compute, Depth, Encoder, ModelSource, Precision};
use crate::parallel::pool;
use crate::schema::SchemaFile;
use crate::syntax::{Dep, Language};
use crate::triple::Task;

/// More layers than these cost more time than they gain.
const DEEP: usize = 6;
const WIDTH: usize = 192;

/// How a model is trained.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Training")]
#[group(id = "training")]
pub struct Recipe {
    /// The pretrained encoder that the model reads with [default: the language's MiniLM]
    #[arg(long, value_name = "ID[@REVISION]|DIR")]
    pub encoder: Option<ModelSource>,
    /// How many of the encoder's layers run [default: 0, its embeddings; 6 for typing, or with --encoder or --fine-tune]
    #[arg(long, value_name = "LAYERS")]
    pub depth: Option<usize>,
    /// Fine-tune the top ones of those layers, in place of freezing them
    #[arg(long, value_name = "LAYERS", default_value_t = 0)]
    pub fine_tune: usize,
    /// Passes over the labels [default: 6, and more for few labels]
    #[arg(long, value_name = "N")]
    pub epochs: Option<NonZeroUsize>,
    /// How to keep wrong labels from being learnt
    #[arg(long, value_enum, value_name = "METHOD")]
    pub denoise: Option<Denoise>,
    /// Use the focal loss, which attends to the hard examples
    #[arg(long)]
    pub focal: bool,
    /// Also learn from each text with its mentions masked, so that the model reads the context
    #[arg(long)]
    pub mask_mentions: bool,
    /// Penalise relations that break the schema's types and constraints
    #[arg(long)]
    pub constraint_loss: bool,
    /// Make the model give no label where it is in doubt, by this measure
    #[arg(long, value_enum, value_name = "MEASURE")]
    pub abstain: Option<Doubt>,
    /// The share of its labels that --abstain withholds on text like the training text [default: 0.1]
    #[arg(long, value_name = "X", value_parser = crate::engine::probability, requires = "abstain")]
    pub abstain_share: Option<f32>,
    /// Equal seeds give equal models
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

/// A document and its labels. The record's offsets point into the sentences.
#[derive(Clone)]
pub struct Lesson {
    record: LabelledRecord,
    sentences: Vec<Sentence>,
}

impl Lesson {
    /// Fails at the record's place if its mentions do not fit its text.
    pub fn new(record: LabelledRecord) -> Result<Self> {
        // A relation joins the sentences that it spans, as a given pair does.
        let pairs = Vec::from_iter(record.relations.iter().map(|pair| [pair.subject, pair.object]));
        let pairs = [pairs, record.pairs.clone().unwrap_or_default()].concat();
        let mut sentences = LabelledRecord { pairs: Some(pairs), ..record.clone() }.sentences()?;
        for given in sentences.iter_mut().flat_map(|sentence| &mut sentence.given) {
            given.pairs.take_if(|_| record.pairs.is_none());
            given.pairs.iter_mut().for_each(|pairs| {
                pairs.sort_unstable();
                pairs.dedup();
            });
        }
        Ok(Self { record, sentences })
    }

    /// Takes out the sentences that have one of these texts, and counts them.
    pub fn leave_out(&mut self, texts: &HashSet<String>) -> usize {
        self.sentences.extract_if(.., |sentence| texts.contains(&sentence.text)).count()
    }
}

/// Trains a model for the options' task, and puts it in `folder`. `report` hears of each stage.
///
/// With [`Denoise::Crossweigh`] it gives the labels that are most likely wrong, the worst first.
pub fn train(
    lessons: Vec<Lesson>,
    (options, schema): (&Options, &SchemaFile),
    recipe: &Recipe,
    folder: &Path,
    report: &(dyn Fn(String) + Sync),
) -> Result<Vec<Suspect>> {
    check(options.task, recipe)?;
    let folder = Folder::open(folder)?;
    let words = lessons.iter().flat_map(|lesson| &lesson.sentences).take(1000).flat_map(Sentence::words);
    let language = options.models.lang.or(schema.language).unwrap_or_else(|| Language::of_words(words));
    let mut options =
        Options { task: options.task, models: options.models.in_language(language), ..Options::default() };
    options.models.models.retain(|choice| choice.role == crate::engine::Role::Syntax);
    let inventory = labels::Inventory::new(options.task, schema, &lessons)?;
    let models = Models::find(&options.models, None)?;
    let source = recipe.encoder.clone().map_or_else(|| default_model_in(language, "embed"), Ok)?;
    let checkpoint = Checkpoint::open(&source)?;
    // The syntax head's vectors bring the context. Only types gain much from what deeper frozen layers know.
    let is_deep = recipe.encoder.is_some() || recipe.fine_tune > 0 || options.task == Task::Typing;
    let depth = recipe.depth.unwrap_or(if is_deep { DEEP.max(recipe.fine_tune).min(checkpoint.depth()) } else { 0 });
    if depth > checkpoint.depth() || recipe.fine_tune > depth {
        let most = checkpoint.depth();
        return Err(Error::Options(format!("--depth may be {most} at most, and --fine-tune as much as --depth")));
    }
    let frozen = depth - recipe.fine_tune;
    let mut layers = [frozen / 2, frozen].map(Depth::whole).to_vec();
    layers.dedup();
    let mut description = Description {
        version: Description::VERSION,
        task: options.task,
        language,
        schema: schema.clone(),
        encoder: source.pinned().to_string(),
        encoder_fingerprint: checkpoint.fingerprint()?,
        layers,
        tuned: recipe.fine_tune,
        syntax: folder::syntax_name(&models),
        syntax_width: models.head.description.size.width,
        arcs: Dep::ALL.iter().map(|dep| dep.name().to_owned()).collect(),
        width: WIDTH,
        labels: inventory.labels,
        longest_mention: inventory.longest_mention,
        knows_given_pairs: lessons.iter().any(|lesson| lesson.record.pairs.is_some()),
        trigger_types: inventory.trigger_types,
        argument_types: inventory.argument_types,
        reach: inventory.reach,
        checksum: String::new(),
        abstention: None,
    };
    let encoder = Encoder::load(&checkpoint, &description.layers, &Compute::cpu(Precision::Auto))?;
    let threads = pool(options.models.threads());
    let survey = |sentences| surveyed(&options, &models, sentences);
    let mut examples = Example::all(lessons, survey, (&description, &encoder), recipe, &threads, report)?;

    let trainer = Trainer { description: &description, encoder: &checkpoint, recipe, report };
    let kept_aside = recipe.abstain.map(|_| abstain::keep_aside(&mut examples, recipe.seed)).transpose()?;
    let suspects = match recipe.denoise {
        Some(Denoise::Crossweigh) => threads.install(|| denoise::crossweigh(&trainer, &mut examples))?,
        _ => Vec::new(),
    };
    let mut learner = trainer.fit(&Vec::from_iter(&examples), "")?;
    if let Some(kept_aside) = kept_aside {
        description.abstention = Some(abstain::calibrate(&trainer, &mut learner, &examples, &kept_aside)?);
    }
    description.checksum = learner.checksum()?;
    folder.replace(&models, &learner, &description)?;
    Ok(suspects)
}

/// Refuses what cannot be trained, before any work is done.
pub fn check(task: Task, recipe: &Recipe) -> Result<()> {
    if !matches!(task, Task::Relation | Task::Ner | Task::Typing | Task::Event) {
        return Err(Error::Options("give --task relation, ner, typing or event; no other task is trained".into()));
    }
    if recipe.constraint_loss && task != Task::Relation {
        return Err(Error::Options("--constraint-loss is for the task relation; leave it out".into()));
    }
    Ok(())
}
