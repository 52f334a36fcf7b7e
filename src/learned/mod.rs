//! Models that a user has trained on labels of their own: the folder that holds one, and its triples.
//!
//! One network serves every task. It reads each sentence once, then classifies spans and pairs of spans.

mod decode;
mod description;
mod doubt;
mod events;
mod items;
mod network;
mod relations;
mod types;
mod window;

pub use description::{Description, MODEL_FILE, Part, SYNTAX_PREFIX};
pub use doubt::{Abstention, Doubt, Gauge};
pub use items::{Items, Span, Stretch};
pub use network::{Classifier, HIDDEN, Reader};
pub use window::Window;

use crate::document::Sentence;
use crate::error::Result;
use crate::model::layers::{floats, read_floats};
use crate::model::{Checkpoint, Compute, Encoder, HeadMix, Loader, Pieces, Precision, Weights};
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

impl Model {
    /// `file` is the model's own schema, or one with no other labels.
    pub fn load(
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

    /// Puts the model's own word vectors into the outlines.
    pub fn read(&self, mut sentences: Vec<(&Sentence, &mut Outline)>) -> Result<()> {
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
