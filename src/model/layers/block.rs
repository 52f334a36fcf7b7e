//! A transformer layer, from which every pretrained architecture is built.

use burn::tensor::Tensor;

use super::{Activation, Attention, Bias, LayerNorm, Linear, Memory, RmsNorm};
use crate::error::Result;
use crate::model::{Layout, Parameters};

#[derive(Clone, Copy)]
pub struct BlockShape {
    pub width: usize,
    pub heads: usize,
    /// Of all heads together.
    pub attention_width: usize,
    pub inner: usize,
    pub activation: Activation,
    pub epsilon: f32,
    /// What the products of queries and keys are multiplied by.
    pub scale: f32,
    pub kind: BlockKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    /// A layer norm after each sum, and biases.
    Bert,
    /// An RMS norm before each part, and no biases.
    T5,
}

/// The names of a layer's parts within it.
#[derive(Clone, Copy)]
pub struct BlockNames {
    /// Query, key, value, merge and norm.
    pub attention: [&'static str; 5],
    /// The same, for a decoder's attention to its encoder.
    pub recall: Option<[&'static str; 5]>,
    pub expand: &'static str,
    /// Multiplies the activation, if there is one.
    pub gate: Option<&'static str>,
    pub contract: &'static str,
    pub norm: &'static str,
}

#[expect(clippy::large_enum_variant, reason = "a network has a few dozen")]
enum Norm {
    After(LayerNorm),
    Before(RmsNorm),
}

impl Norm {
    /// Adds what `part` makes of `state` to it.
    fn around(&self, state: Tensor<2>, part: impl FnOnce(Tensor<2>) -> Tensor<2>) -> Tensor<2> {
        match self {
            Self::After(norm) => norm.of_sum(part(state.clone()), state),
            Self::Before(norm) => part(norm.forward(state.clone())) + state,
        }
    }
}

struct Recall {
    query: Linear,
    key_value: Linear,
    merge: Linear,
    norm: Norm,
}

struct FeedForward {
    expand: Linear,
    gate: Option<Linear>,
    contract: Linear,
    norm: Norm,
}

pub struct Block {
    pub query_key_value: Linear,
    merge: Linear,
    norm: Norm,
    recall: Option<Recall>,
    feed_forward: Option<FeedForward>,
    shape: BlockShape,
}

/// Loads the parts of one layer.
struct Parts<'a, P> {
    parameters: &'a mut P,
    layer: &'a str,
    shape: BlockShape,
}

impl<P: Parameters> Parts<'_, P> {
    fn linear(&mut self, parts: &[&str], inputs: usize, outputs: usize) -> Result<Linear> {
        let names = Vec::from_iter(parts.iter().map(|part| format!("{}.{part}", self.layer)));
        match self.shape.kind {
            BlockKind::Bert => Linear::joined(self.parameters, &names, inputs, outputs),
            BlockKind::T5 => Linear::joined_without_bias(self.parameters, &names, inputs, outputs),
        }
    }

    fn norm(&mut self, part: &str) -> Result<Norm> {
        let (name, BlockShape { width, epsilon, .. }) = (format!("{}.{part}", self.layer), self.shape);
        Ok(match self.shape.kind {
            BlockKind::Bert => Norm::After(LayerNorm::load(self.parameters, &name, width, epsilon)?),
            BlockKind::T5 => Norm::Before(RmsNorm::load(self.parameters, &name, width, epsilon)?),
        })
    }
}

impl Block {
    pub fn load(parameters: &mut impl Parameters, layer: &str, names: BlockNames, shape: BlockShape) -> Result<Self> {
        let mut block = Self::load_attention(parameters, layer, names, shape)?;
        let (mut parts, BlockShape { width, inner, .. }) = (Parts { parameters, layer, shape }, shape);
        block.feed_forward = Some(FeedForward {
            expand: parts.linear(&[names.expand], width, inner)?.then(shape.activation),
            gate: names.gate.map(|gate| parts.linear(&[gate], width, inner)).transpose()?,
            contract: parts.linear(&[names.contract], inner, width)?,
            norm: parts.norm(names.norm)?,
        });
        Ok(block)
    }

    /// A layer without its feed-forward block.
    pub fn load_attention(
        parameters: &mut impl Parameters,
        layer: &str,
        names: BlockNames,
        shape: BlockShape,
    ) -> Result<Self> {
        let (mut parts, BlockShape { width, attention_width, .. }) = (Parts { parameters, layer, shape }, shape);
        let recall = names.recall.map(|[query, key, value, merge, norm]| {
            Ok(Recall {
                query: parts.linear(&[query], width, attention_width)?,
                key_value: parts.linear(&[key, value], width, attention_width)?,
                merge: parts.linear(&[merge], attention_width, width)?,
                norm: parts.norm(norm)?,
            })
        });
        let [query, key, value, merge, norm] = names.attention;
        Ok(Self {
            recall: recall.transpose()?,
            query_key_value: parts.linear(&[query, key, value], width, attention_width)?,
            merge: parts.linear(&[merge], attention_width, width)?,
            norm: parts.norm(norm)?,
            feed_forward: None,
            shape,
        })
    }

    fn attention<'a>(&self, layout: &'a Layout, bias: Bias<'a>, mix: &'a [&'a [f32]]) -> Attention<'a> {
        Attention { heads: self.shape.heads, scale: self.shape.scale, layout, bias, mix }
    }

    /// Self-attention. Also gives the maps that `mix` asks for.
    pub fn attend(
        &self,
        state: Tensor<2>,
        layout: &Layout,
        bias: Bias,
        mix: &[&[f32]],
    ) -> (Tensor<2>, Option<Tensor<1>>) {
        let mut maps = None;
        let state = self.norm.around(state, |state| {
            let context;
            (context, maps) = self.attention(layout, bias, mix).run(self.query_key_value.forward(state), None);
            self.merge.forward(context)
        });
        (state, maps)
    }

    /// A decoder's attention to `memory`, the encoder's states. Other layers pass the state on.
    pub fn recall(&self, state: Tensor<2>, layout: &Layout, memory: &Memory) -> Tensor<2> {
        let Some(Recall { query, key_value, merge, norm }) = &self.recall else { return state };
        let memory = Memory { rows: key_value.forward(memory.rows.clone()), layout: memory.layout.clone() };
        norm.around(state, |state| {
            merge.forward(self.attention(layout, Bias::None, &[]).run(query.forward(state), Some(memory)).0)
        })
    }

    /// The feed-forward block, if it was loaded.
    pub fn feed(&self, state: Tensor<2>) -> Tensor<2> {
        let Some(FeedForward { expand, gate, contract, norm }) = &self.feed_forward else { return state };
        norm.around(state, |state| {
            let active = expand.forward(state.clone());
            contract.forward(gate.iter().fold(active, |active, gate| active * gate.forward(state.clone())))
        })
    }
}
