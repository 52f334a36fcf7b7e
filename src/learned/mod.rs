//! Models that a user has trained on labels of their own: the folder that holds one, and its triples.
//!
//! One network serves every task. It reads each sentence once, then classifies spans and pairs of spans.

mod decode;
mod description;
mod doubt;
mod events;
mod items;
mod network;
mod window;

use std::path::Path;
use std::sync::Arc;

pub use description::{Description, MODEL_FILE, Part};
pub use doubt::{Abstention, Doubt, Gauge};
pub use items::{Items, Span, Stretch};
pub use network::{Classifier, HIDDEN, Reader};
pub use window::Window;

use crate::document::Sentence;
use crate::engine::{Engine, Mode, Options, Role};
use crate::error::{Error, Result};
use crate::model::layers::{floats, read_floats};
use crate::model::{Checkpoint, Compute, Encoder, HeadMix, Loader, ModelSource, Pieces, Precision, Weights};
use crate::schema::{Schema, SchemaFile};
use crate::task::labelled::{Consistency, Outline, Selection};
use crate::triple::Task;

pub struct Model {
    description: Description,
    encoder: Encoder,
    reader: Reader,
    /// By [`Part`]. They run on the CPU, a sentence at a time.
    classifiers: [Option<Classifier>; 3],
    gauge: Option<Gauge>,
    /// The one that it was trained with, or the user's narrower one.
    file: SchemaFile,
    schema: Schema,
    consistency: Consistency,
    selection: Selection,
}

/// The folder among the options' models that `t2t train --task` wrote.
pub fn chosen(options: &Options) -> Result<Option<&Path>> {
    let open = options.models.models.iter().filter(|choice| choice.role == Role::Mode(Mode::Auto));
    let mut folders = open.clone().filter_map(|choice| match &choice.source {
        ModelSource::Folder(folder) if folder.join(MODEL_FILE).is_file() => Some(folder.as_path()),
        _ => None,
    });
    match folders.next() {
        Some(_) if open.count() > 1 => Err(Error::Options("a trained model runs alone; give one --model".into())),
        folder => Ok(folder),
    }
}

/// `schema` may leave out some of the model's labels, and give thresholds and constraints.
pub fn engine(
    folder: &Path,
    options: &Options,
    schema: Option<&SchemaFile>,
    input_bytes: Option<u64>,
) -> Result<Engine> {
    let weights = Weights::open(&folder.join(MODEL_FILE))?;
    let description = Description::read(&weights)?;
    let refuse = |cause: String| Err(Error::model(folder.display(), cause));
    let unused = [
        ("--mode", options.mode != Mode::Auto),
        ("--shortlist", options.shortlist.is_some()),
        ("--max-distance", options.max_distance.is_some()),
        ("--model syntax=", options.models.models.iter().any(|choice| choice.role == Role::Syntax)),
    ];
    if options.task != description.task {
        return refuse(format!("it was trained for another task; give --task {}", description.task.name()));
    } else if let Some((flag, _)) = unused.iter().find(|(_, is_given)| *is_given) {
        return refuse(format!("{flag} is not for a trained model; leave it out"));
    } else if options.models.lang.is_some_and(|language| language != description.language) {
        return refuse(format!("it reads {}; leave --lang out", description.language.name()));
    } else if let Some(label) = schema.and_then(|schema| description.first_unknown(schema)) {
        return refuse(format!("it was not trained on the label `{label}`; leave the schema out, or train again"));
    }
    let (language, syntax) = (description.language, folder.join(&description.syntax));
    Engine::for_trained(options, (language, &syntax), input_bytes, |compute| {
        let file = schema.unwrap_or(&description.schema).clone();
        Ok(Arc::new(Model::load(&weights, description, file, options.selection(), compute)?))
    })
}

impl Model {
    fn load(
        weights: &Weights,
        description: Description,
        file: SchemaFile,
        selection: Selection,
        compute: &Compute,
    ) -> Result<Self> {
        let checkpoint = Checkpoint::open(&description.encoder.parse()?)?;
        if checkpoint.fingerprint()? != description.encoder_fingerprint {
            let cause = format!("its encoder, {}, has changed; restore it, or train again", description.encoder);
            return Err(weights.error(cause));
        }
        let on_cpu = Compute::cpu(if compute.is_gpu() { Precision::F32 } else { compute.precision() });
        let host = &mut Loader { weights, compute: &on_cpu };
        let [mentions, triggers, pairs] = Part::ALL.map(|part| Classifier::load(host, &description, part));
        Ok(Self {
            encoder: Encoder::load(&checkpoint, &description.layers, compute)?,
            reader: Reader::load(&mut Loader { weights, compute }, &description, &checkpoint)?,
            classifiers: [mentions?, triggers?, pairs?],
            gauge: description.abstention.map(|it| Gauge::load(host, &description, it.doubt)).transpose()?,
            schema: Schema::new(&file),
            consistency: Consistency::new(&file),
            description,
            file,
            selection,
        })
    }

    fn task(&self) -> Task {
        self.description.task
    }

    fn read(&self, mut sentences: Vec<(&Sentence, &mut Outline)>) -> Result<()> {
        let windows = sentences.iter().enumerate().flat_map(|(owner, (sentence, _))| {
            Window::all(&Vec::from_iter(sentence.words()), &self.encoder).into_iter().map(move |it| (owner, it))
        });
        let (windows, Description { syntax_width, width, .. }) = (Vec::from_iter(windows), &self.description);
        let read = |batch: &[&(usize, Window)]| {
            let pieces: Vec<&Pieces> = batch.iter().map(|(_, window)| &window.pieces).collect();
            let encoded = self.encoder.encode(&pieces, &HeadMix::default());
            let (layout, device) = (&encoded.words, encoded.vectors.device());
            let mut syntax = vec![0.0; layout.rows() * syntax_width];
            for ((owner, Window { words, .. }), rows) in batch.iter().copied().zip(layout.sequences()) {
                let own = &sentences[*owner].1.vectors[words.start * syntax_width..words.end * syntax_width];
                syntax[rows.start * syntax_width..rows.end * syntax_width].copy_from_slice(own);
            }
            let syntax = floats(syntax, [layout.rows(), *syntax_width], &device);
            let tuned = self.reader.tuned(encoded.last, &pieces, &encoded.pieces, layout);
            let shapes = layout.spread(0, batch.iter().map(|(_, window)| window.shapes.iter().copied()));
            let inputs = [encoded.vectors, syntax].into_iter().chain(tuned).collect();
            let states = read_floats(self.reader.states(inputs, &shapes, layout, |states| states))?;
            let own = layout.sequences().iter().take(batch.len());
            Ok(own.map(|rows| states[rows.start * width..rows.end * width].to_vec()).collect())
        };
        let states = self.encoder.compute().in_batches(&windows, |(_, window)| window.pieces.ids.len(), read)?;
        sentences.iter_mut().for_each(|(_, outline)| outline.vectors.clear());
        windows.iter().zip(states).for_each(|((owner, _), states)| sentences[*owner].1.vectors.extend(states));
        Ok(())
    }
}
