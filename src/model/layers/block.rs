//! A transformer layer, from which every pretrained architecture is built.

use burn::tensor::Tensor;

use super::{Activation, Attention, Bias, Linear, Memory, Norm, Rotation};
use crate::error::Result;
use crate::model::{Layout, Parameters};

#[derive(Clone, Copy)]
pub struct BlockShape {
    pub width: usize,
    pub heads: usize,
    /// Of all heads together.
    pub attention_width: usize,
    /// Of all keys together. It is less where heads share them, which takes a [`Rotation`].
    pub key_width: usize,
    pub inner: usize,
    pub activation: Activation,
    pub epsilon: f32,
    /// What the products of queries and keys are multiplied by.
    pub scale: f32,
    pub kind: BlockKind,
}

impl BlockShape {
    /// With the proportions of the first transformer.
    pub fn new(kind: BlockKind, width: usize, heads: usize, epsilon: f32) -> Self {
        Self {
            width,
            heads,
            attention_width: width,
            key_width: width,
            inner: 4 * width,
            activation: Activation::Gelu,
            epsilon,
            scale: ((width / heads.max(1)) as f32).sqrt().recip(),
            kind,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    /// A layer norm after each sum, and biases.
    Bert,
    /// An RMS norm before each part, and no biases. Llama's layers are of this kind too.
    T5,
    /// A layer norm before each part, biases, and matrices stored transposed.
    Gpt2,
    /// A layer norm before each part, and no biases.
    ModernBert,
}

impl BlockKind {
    pub(super) fn has_biases(self) -> bool {
        matches!(self, Self::Bert | Self::Gpt2)
    }
}

/// Where the rows that attend to each other lie, and what is known of their positions.
pub struct Scope<'a> {
    pub layout: &'a Layout,
    pub bias: Bias<'a>,
    pub rotation: Option<&'a Rotation>,
}

/// The names of a layer's parts within it. Parts with one name are stacked in one matrix, and a norm with none is absent.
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
    /// `[outputs, inputs]` and `[1, outputs]`
    fn stored(&mut self, part: &str, inputs: usize, outputs: usize) -> Result<(Tensor<2>, Tensor<2>)> {
        let (layer, kind) = (self.layer, self.shape.kind);
        let mut matrix = |name: &str, shape| self.parameters.matrix(&format!("{layer}.{part}.{name}"), shape);
        let weight = match kind {
            BlockKind::Gpt2 => matrix("weight", [inputs, outputs])?.transpose(),
            _ => matrix("weight", [outputs, inputs])?,
        };
        let bias = if kind.has_biases() {
            matrix("bias", [1, outputs])?
        } else {
            Tensor::zeros([1, outputs], &weight.device())
        };
        Ok((weight, bias))
    }

    /// One product for all of `parts`, each with its number of outputs.
    fn linear(&mut self, parts: &[(&str, usize)], inputs: usize) -> Result<Linear> {
        let stored = parts.chunk_by(|one, other| one.0 == other.0);
        let stored = stored.map(|parts| self.stored(parts[0].0, inputs, parts.iter().map(|part| part.1).sum()));
        let (mut weights, mut biases): (Vec<_>, Vec<_>) = stored.collect::<Result<_>>()?;
        let (weight, bias) = match weights.len() {
            1 => (weights.remove(0), biases.remove(0)),
            _ => (Tensor::cat(weights, 0), Tensor::cat(biases, 1)),
        };
        Ok(Linear::new(weight, bias, self.parameters.packing()))
    }

    fn expansion(&mut self, expand: &str, gate: Option<&str>) -> Result<(Linear, Option<Linear>)> {
        let (BlockShape { width, inner, .. }, packing) = (self.shape, self.parameters.packing());
        if gate != Some(expand) {
            let gate = gate.map(|gate| self.linear(&[(gate, inner)], width)).transpose()?;
            return Ok((self.linear(&[(expand, inner)], width)?, gate));
        }
        let (weight, bias) = self.stored(expand, width, 2 * inner)?;
        let half =
            |start| Linear::new(weight.clone().narrow(0, start, inner), bias.clone().narrow(1, start, inner), packing);
        Ok((half(0), Some(half(inner))))
    }

    fn norm(&mut self, part: &str) -> Result<Norm> {
        if part.is_empty() {
            Ok(Norm::None)
        } else {
            Norm::load(self.parameters, &format!("{}.{part}", self.layer), self.shape)
        }
    }
}

impl Block {
    pub fn load(parameters: &mut impl Parameters, layer: &str, names: BlockNames, shape: BlockShape) -> Result<Self> {
        let mut block = Self::load_attention(parameters, layer, names, shape)?;
        let (mut parts, BlockShape { width, inner, .. }) = (Parts { parameters, layer, shape }, shape);
        let (expand, gate) = parts.expansion(names.expand, names.gate)?;
        block.feed_forward = Some(FeedForward {
            expand: expand.then(shape.activation),
            gate,
            contract: parts.linear(&[(names.contract, width)], inner)?,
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
        let (mut parts, BlockShape { width, attention_width, key_width, .. }) =
            (Parts { parameters, layer, shape }, shape);
        let recall = names.recall.map(|[query, key, value, merge, norm]| {
            Ok(Recall {
                query: parts.linear(&[(query, attention_width)], width)?,
                key_value: parts.linear(&[(key, key_width), (value, key_width)], width)?,
                merge: parts.linear(&[(merge, width)], attention_width)?,
                norm: parts.norm(norm)?,
            })
        });
        let [query, key, value, merge, norm] = names.attention;
        Ok(Self {
            recall: recall.transpose()?,
            query_key_value: parts.linear(&[(query, attention_width), (key, key_width), (value, key_width)], width)?,
            merge: parts.linear(&[(merge, width)], attention_width)?,
            norm: parts.norm(norm)?,
            feed_forward: None,
            shape,
        })
    }

    fn attention<'a>(&self, layout: &'a Layout, bias: Bias<'a>, mix: &'a [&'a [f32]]) -> Attention<'a> {
        Attention { heads: self.shape.heads, scale: self.shape.scale, layout, bias, mix }
    }

    /// Adds what `part` makes of `state` to it.
    fn around(&self, norm: &Norm, state: Tensor<2>, part: impl FnOnce(Tensor<2>) -> Tensor<2>) -> Tensor<2> {
        match norm {
            Norm::Layer(norm) if self.shape.kind == BlockKind::Bert => norm.of_sum(part(state.clone()), state),
            _ => part(norm.forward(state.clone())) + state,
        }
    }

    /// Self-attention. Also gives the maps that `mix` asks for.
    pub fn attend(
        &self,
        state: Tensor<2>,
        Scope { layout, bias, rotation }: Scope,
        mix: &[&[f32]],
    ) -> (Tensor<2>, Option<Tensor<1>>) {
        let mut maps = None;
        let state = self.around(&self.norm, state, |state| {
            let input = self.query_key_value.forward(state);
            let input = rotation.into_iter().fold(input, |input, rotation| rotation.apply(input, self.shape.heads));
            let context;
            (context, maps) = self.attention(layout, bias, mix).run(input, None);
            self.merge.forward(context)
        });
        (state, maps)
    }

    /// A decoder's attention to `memory`, the encoder's states. Other layers pass the state on.
    pub fn recall(&self, state: Tensor<2>, layout: &Layout, memory: &Memory) -> Tensor<2> {
        let Some(Recall { query, key_value, merge, norm }) = &self.recall else { return state };
        let memory = Memory { rows: key_value.forward(memory.rows.clone()), layout: memory.layout.clone() };
        self.around(norm, state, |state| {
            merge.forward(self.attention(layout, Bias::None, &[]).run(query.forward(state), Some(memory)).0)
        })
    }

    /// The feed-forward block, if it was loaded.
    pub fn feed(&self, state: Tensor<2>) -> Tensor<2> {
        let Some(FeedForward { expand, gate, contract, norm }) = &self.feed_forward else { return state };
        self.around(norm, state, |state| {
            let active = expand.forward(state.clone());
            contract.forward(gate.iter().fold(active, |active, gate| active * gate.forward(state.clone())))
        })
    }
}
