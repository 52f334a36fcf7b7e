//! The head's network: word vectors to tags, arcs and relations.

use burn::tensor::activation::relu;
use burn::tensor::{Int, Tensor};
use serde::{Deserialize, Serialize};

use super::passage::SHAPES;
use crate::error::Result;
use crate::model::layers::{Activation, BiLstm, Linear, arc_logits, best_heads, indices};
use crate::model::{Layout, Parameters};

/// Heads kept for each word. Together they hold almost all the probability.
pub const CANDIDATE_HEADS: usize = 3;
/// Signed distances with a bias of their own.
const DISTANCES: usize = 33;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    pub inputs: usize,
    pub width: usize,
    /// BiLSTM layers.
    pub depth: usize,
    pub tags: usize,
    pub relations: usize,
}

pub struct Network {
    project: Linear,
    shapes: Tensor<2>,
    context: Vec<BiLstm>,
    tags: Linear,
    arc_dependent: Linear,
    arc_bilinear: Linear,
    arc_head: Linear,
    distances: Tensor<2>,
    relation_dependent: Linear,
    relation_head: Linear,
    relations: Linear,
}

impl Network {
    pub fn load(parameters: &mut impl Parameters, size: Size) -> Result<Self> {
        let (width, half) = (size.width, size.width / 2);
        let context = (0..size.depth).map(|index| BiLstm::load(parameters, &format!("context.{index}"), width));
        Ok(Self {
            context: context.collect::<Result<_>>()?,
            project: Linear::load(parameters, "project", size.inputs, width)?,
            shapes: parameters.matrix("shape.bias", [SHAPES, width])?,
            tags: Linear::load(parameters, "tags", width, size.tags)?,
            arc_dependent: Linear::load(parameters, "arc.dependent", width, half)?.then(Activation::Relu),
            arc_bilinear: Linear::load(parameters, "arc.bilinear", half, half)?,
            arc_head: Linear::load(parameters, "arc.head", width, half)?.then(Activation::Relu),
            distances: parameters.matrix("arc.distance.bias", [1, DISTANCES])?,
            relation_dependent: Linear::load(parameters, "relation.dependent", width, half)?,
            relation_head: Linear::load(parameters, "relation.head", width, half)?,
            relations: Linear::load(parameters, "relations", half, size.relations)?,
        })
    }

    /// `[words, width]`: each word in its context, from which all else is read. `noise` is training's dropout.
    pub fn states(
        &self,
        vectors: Tensor<2>,
        shapes: &[usize],
        layout: &Layout,
        mut noise: impl FnMut(Tensor<2>) -> Tensor<2>,
    ) -> Tensor<2> {
        let shapes = self.shapes.clone().select(0, indices(shapes, [shapes.len()], &vectors.device()));
        let mut states = self.project.forward(vectors) + shapes;
        for layer in &self.context {
            states = layer.forward(noise(states.clone()), layout) + states;
        }
        noise(states)
    }

    pub fn tag_logits(&self, states: &Tensor<2>) -> Tensor<2> {
        self.tags.forward(states.clone())
    }

    fn arc_views(&self, states: &Tensor<2>) -> (Tensor<2>, Tensor<2>) {
        (self.arc_bilinear.forward(self.arc_dependent.forward(states.clone())), self.arc_head.forward(states.clone()))
    }

    /// `[words, stride]`, for a padded layout. A word that chooses itself is the root.
    pub fn arc_logits(&self, states: &Tensor<2>, layout: &Layout) -> Tensor<2> {
        let (dependents, heads) = self.arc_views(states);
        arc_logits(dependents, heads, self.distances.clone(), layout)
    }

    /// Positions and probabilities, each `[words, CANDIDATE_HEADS]`.
    pub fn best_heads(&self, states: &Tensor<2>, layout: &Layout) -> (Tensor<2, Int>, Tensor<2>) {
        let (dependents, heads) = self.arc_views(states);
        best_heads::<CANDIDATE_HEADS>(dependents, heads, self.distances.clone(), layout)
    }

    /// `[words * count, relations]`, for `[words, count]` heads given as positions in each word's sequence.
    pub fn relation_logits(&self, states: &Tensor<2>, heads: Tensor<2, Int>, layout: &Layout) -> Tensor<2> {
        let ([words, count], half) = (heads.dims(), states.dims()[1] / 2);
        let starts = layout.spread(0, layout.sequences().iter().map(|rows| std::iter::repeat(rows.start)));
        let rows = (heads + indices(&starts, [words, 1], &states.device())).reshape([words * count]);
        let heads = self.relation_head.forward(states.clone()).select(0, rows).reshape([words, count, half]);
        let dependents = self.relation_dependent.forward(states.clone()).reshape([words, 1, half]);
        self.relations.forward(relu(heads + dependents).reshape([words * count, half]))
    }
}
