//! The network: a reader that gives each word a state, and classifiers of spans and pairs.

use burn::tensor::Tensor;
use burn::tensor::activation::{relu, sigmoid, softmax};

use super::items::{ANCHORS, FEATURES, STEP_FEATURES, STEPS, VALUES};
use super::window::SHAPES;
use super::{Description, Items, Part};
use crate::error::Result;
use crate::model::layers::{BiLstm, Linear, pick_rows, pool_words};
use crate::model::{Checkpoint, Layout, Parameters, Pieces, UpperLayers};

/// The width of a classifier's hidden layer.
pub const HIDDEN: usize = 128;

pub struct Reader {
    upper: Option<UpperLayers>,
    /// Of the frozen layers' vectors, the syntax head's, and any tuned layers'.
    projections: Vec<Linear>,
    shapes: Tensor<2>,
    context: BiLstm,
}

impl Reader {
    pub fn load(parameters: &mut impl Parameters, description: &Description, encoder: &Checkpoint) -> Result<Self> {
        let Description { layers, tuned, syntax_width, width, .. } = description;
        let frozen = layers.iter().map(|depth| depth.layers()).max().unwrap_or(0);
        let inputs =
            [("frozen", layers.len() * encoder.width()), ("syntax", *syntax_width), ("tuned", encoder.width())];
        let inputs = inputs.into_iter().take(if *tuned > 0 { 3 } else { 2 });
        let projections =
            inputs.map(|(name, inputs)| Linear::load(parameters, &format!("reader.{name}"), inputs, *width));
        Ok(Self {
            projections: projections.collect::<Result<_>>()?,
            upper: (*tuned > 0).then(|| UpperLayers::load(encoder, parameters, frozen..frozen + tuned)).transpose()?,
            shapes: parameters.matrix("reader.shape.bias", [SHAPES, *width])?,
            context: BiLstm::load(parameters, "reader.context", *width)?,
        })
    }

    /// The words' vectors after any tuned layers, from the pieces' last frozen states.
    pub fn tuned(&self, last: Tensor<2>, batch: &[&Pieces], pieces: &Layout, words: &Layout) -> Option<Tensor<2>> {
        self.upper.as_ref().map(|upper| pool_words(vec![upper.forward(last, pieces)], batch, pieces, words))
    }

    /// `[words, width]`. `inputs` has a matrix for each projection, and `noise` is training's dropout.
    pub fn states(
        &self,
        inputs: Vec<Tensor<2>>,
        shapes: &[usize],
        layout: &Layout,
        mut noise: impl FnMut(Tensor<2>) -> Tensor<2>,
    ) -> Tensor<2> {
        let projected = self.projections.iter().zip(inputs).map(|(projection, input)| projection.forward(input));
        let states = projected.fold(pick_rows(self.shapes.clone(), shapes), |sum, part| sum + part);
        let context = self.context.forward(noise(states.clone()), layout);
        noise(context + states)
    }
}

pub struct Classifier {
    anchors: Vec<Linear>,
    features: Tensor<2>,
    steps: Option<Steps>,
    output: Linear,
    is_exclusive: bool,
}

/// Reads the words along a pair's path and between its spans.
struct Steps {
    project: Linear,
    features: Tensor<2>,
    merge: Linear,
}

impl Classifier {
    /// `None` if the model has no such part.
    pub fn load(parameters: &mut impl Parameters, description: &Description, part: Part) -> Result<Option<Self>> {
        if !description.has(part) {
            return Ok(None);
        }
        let name = |own: &str| format!("{}.{own}", part.name());
        let (width, arity) = (description.width, usize::from(part == Part::Pairs));
        let anchors =
            (0..ANCHORS[arity]).map(|at| Linear::load(parameters, &name(&format!("anchor.{at}")), width, HIDDEN));
        let anchors = anchors.collect::<Result<_>>()?;
        let steps = (part == Part::Pairs).then(|| {
            Ok(Steps {
                project: Linear::load(parameters, &name("step"), width, HIDDEN)?,
                features: parameters.matrix(&name("step.feature.bias"), [STEP_FEATURES, HIDDEN])?,
                merge: Linear::load(parameters, &name("merge"), 2 * HIDDEN, HIDDEN)?,
            })
        });
        Ok(Some(Self {
            anchors,
            steps: steps.transpose()?,
            features: parameters.matrix(&name("feature.bias"), [FEATURES[arity] * VALUES, HIDDEN])?,
            output: Linear::exact(parameters, &name("output"), [description.labels(part).len() + 1, HIDDEN], true)?,
            is_exclusive: description.is_exclusive(),
        }))
    }

    /// `[items, HIDDEN]`, for at least one item.
    pub fn hidden(&self, states: &Tensor<2>, items: &Items) -> Tensor<2> {
        let column =
            |all: &[usize], at: usize| Vec::from_iter(all[at..].iter().step_by(all.len() / items.count).copied());
        let anchors = self.anchors.iter().enumerate().map(|(at, anchor)| match column(&items.anchors, at) {
            // Each row's product is the same either way.
            words if words.len() < states.dims()[0] => anchor.forward(pick_rows(states.clone(), &words)),
            words => pick_rows(anchor.forward(states.clone()), &words),
        });
        let features = (0..items.features.len() / items.count)
            .map(|at| pick_rows(self.features.clone(), &column(&items.features, at)));
        let steps = self.steps.iter().map(|Steps { project, features, merge }| {
            let steps = pick_rows(project.forward(states.clone()), &items.steps)
                + pick_rows(features.clone(), &items.step_features);
            let strongest = steps.reshape([2 * items.count, STEPS, HIDDEN]).max_dim(1);
            merge.forward(relu(strongest.reshape([items.count, 2 * HIDDEN])))
        });
        relu(anchors.chain(features).chain(steps).reduce(|sum, part| sum + part).expect("there are anchors"))
    }

    /// `[items, classes]`
    pub fn logits(&self, hidden: Tensor<2>) -> Tensor<2> {
        self.output.forward(hidden)
    }

    pub fn probabilities(&self, logits: Tensor<2>) -> Tensor<2> {
        if self.is_exclusive { softmax(logits, 1) } else { sigmoid(logits) }
    }
}
