//! The BERT architecture, which DistilBERT and RoBERTa share under other names.

use burn::tensor::{Device, Tensor};
use serde::Deserialize;

use super::layers::{Activation, Embedding, LayerNorm, Linear, attend};
use super::{Depth, Layout, Loader, Parameters, Weights};
use crate::error::Result;

/// The `model_type`s that this file runs.
pub const MODEL_TYPES: [&str; 4] = ["bert", "distilbert", "roberta", "xlm-roberta"];

#[derive(Clone, Debug, Deserialize)]
pub struct Config {
    model_type: String,
    pub vocab_size: usize,
    #[serde(alias = "dim")]
    pub hidden_size: usize,
    #[serde(alias = "n_layers")]
    pub num_hidden_layers: usize,
    #[serde(alias = "n_heads")]
    pub num_attention_heads: usize,
    #[serde(alias = "hidden_dim")]
    intermediate_size: usize,
    #[serde(alias = "activation")]
    hidden_act: String,
    max_position_embeddings: usize,
    #[serde(default)]
    type_vocab_size: usize,
    layer_norm_eps: Option<f32>,
    position_embedding_type: Option<String>,
}

impl Config {
    /// Why this file cannot run the model, if it cannot.
    pub fn objection(&self) -> Option<String> {
        if self.hidden_act != "gelu" {
            return Some(format!("the activation `{}` is not supported", self.hidden_act));
        }
        if self.num_attention_heads == 0 || !self.hidden_size.is_multiple_of(self.num_attention_heads) {
            return Some("its attention heads do not divide its width".to_owned());
        }
        let positions = self.position_embedding_type.as_ref().filter(|kind| *kind != "absolute");
        positions.map(|kind| format!("`{kind}` positions are not supported"))
    }

    /// RoBERTa keeps the first two position vectors for padding.
    fn first_position(&self) -> usize {
        if self.model_type.ends_with("roberta") { 2 } else { 0 }
    }

    /// The most pieces in a sequence.
    pub fn window(&self) -> usize {
        self.max_position_embeddings.saturating_sub(self.first_position())
    }

    /// Multiplications and additions in one layer's matrix products.
    pub fn layer_operations(&self, pieces: usize) -> usize {
        2 * pieces * self.hidden_size * (4 * self.hidden_size + 2 * self.intermediate_size + 2 * pieces)
    }

    /// The name under which a checkpoint keeps an embedding tensor or layer. One with a task head nests the encoder.
    fn tensor_name(&self, weights: &Weights, name: &str) -> String {
        match weights.contains("embeddings.word_embeddings.weight") {
            true => name.to_owned(),
            false => format!("{}.{name}", self.model_type.trim_start_matches("xlm-")),
        }
    }

    /// A digest of weights that any further training changes, to tell one checkpoint from another.
    pub fn fingerprint(&self, weights: &Weights) -> Result<String> {
        let name = self.tensor_name(weights, "embeddings.position_embeddings.weight");
        Ok(weights.table(&name, [self.max_position_embeddings, self.hidden_size])?.digest())
    }

    fn names(&self) -> Names {
        if self.model_type == "distilbert" {
            Names {
                layers: "transformer.layer",
                query_key_value: ["attention.q_lin", "attention.k_lin", "attention.v_lin"],
                merge: "attention.out_lin",
                merge_norm: "sa_layer_norm",
                expand: "ffn.lin1",
                contract: "ffn.lin2",
                contract_norm: "output_layer_norm",
            }
        } else {
            Names {
                layers: "encoder.layer",
                query_key_value: ["attention.self.query", "attention.self.key", "attention.self.value"],
                merge: "attention.output.dense",
                merge_norm: "attention.output.LayerNorm",
                expand: "intermediate.dense",
                contract: "output.dense",
                contract_norm: "output.LayerNorm",
            }
        }
    }
}

struct Names {
    layers: &'static str,
    query_key_value: [&'static str; 3],
    merge: &'static str,
    merge_norm: &'static str,
    expand: &'static str,
    contract: &'static str,
    contract_norm: &'static str,
}

/// Which attention maps to keep. Each channel is a weighted sum of heads' maps.
#[derive(Clone, Debug, Default)]
pub struct HeadMix {
    /// `[channel][layer * heads + head]`
    pub channels: Vec<Vec<f32>>,
}

impl HeadMix {
    /// One channel: the mean over the heads of the last of `layers`.
    pub fn last_layer(layers: usize, heads: usize) -> Self {
        let weight = |index: usize| if index / heads + 1 == layers { 1.0 / heads as f32 } else { 0.0 };
        Self { channels: vec![(0..layers * heads).map(weight).collect()] }
    }

    /// A channel for each of `heads`, counted over all layers.
    pub fn separate(heads: usize) -> Self {
        Self { channels: (0..heads).map(|head| (0..heads).map(|other| f32::from(head == other)).collect()).collect() }
    }
}

struct Layer {
    query_key_value: Linear,
    merge: Linear,
    merge_norm: LayerNorm,
    feed_forward: Option<FeedForward>,
}

struct FeedForward {
    expand: Linear,
    contract: Linear,
    norm: LayerNorm,
}

pub struct Bert {
    pieces: Embedding,
    /// With the first segment's vector added.
    positions: Embedding,
    embedding_norm: LayerNorm,
    layers: Vec<Layer>,
    heads: usize,
    device: Device,
}

pub struct Output {
    /// `[pieces, width]` after the embeddings and after each half of a layer.
    pub states: Vec<Tensor<2>>,
    /// The mixed maps, laid out as [`attend`] does.
    pub attention: Option<Tensor<1>>,
}

impl Bert {
    /// Loads nothing past `depth`.
    pub fn load(config: &Config, loader: &mut Loader, depth: Depth) -> Result<Self> {
        let (width, inner, weights) = (config.hidden_size, config.intermediate_size, loader.weights);
        let epsilon = config.layer_norm_eps.unwrap_or(1e-12);
        let embeddings = |name: &str| config.tensor_name(weights, &format!("embeddings.{name}"));

        let mut positions = loader
            .matrix(&embeddings("position_embeddings.weight"), [config.max_position_embeddings, width])?
            .narrow(0, config.first_position(), config.window());
        if config.type_vocab_size > 0 {
            let segments =
                loader.matrix(&embeddings("token_type_embeddings.weight"), [config.type_vocab_size, width])?;
            positions = positions + segments.narrow(0, 0, 1);
        }
        let names = config.names();
        let layers = (0..depth.layers()).map(|index| {
            let name = |part: &str| config.tensor_name(weights, &format!("{}.{index}.{part}", names.layers));
            let feed_forward = (Depth::whole(index + 1) <= depth).then(|| {
                Ok(FeedForward {
                    expand: Linear::load(loader, &name(names.expand), width, inner)?.then(Activation::Gelu),
                    contract: Linear::load(loader, &name(names.contract), inner, width)?,
                    norm: LayerNorm::load(loader, &name(names.contract_norm), width, epsilon)?,
                })
            });
            Ok(Layer {
                feed_forward: feed_forward.transpose()?,
                query_key_value: Linear::joined(loader, &names.query_key_value.map(name), width, width)?,
                merge: Linear::load(loader, &name(names.merge), width, width)?,
                merge_norm: LayerNorm::load(loader, &name(names.merge_norm), width, epsilon)?,
            })
        });
        Ok(Self {
            layers: layers.collect::<Result<_>>()?,
            pieces: Embedding::load(loader, &embeddings("word_embeddings.weight"), [config.vocab_size, width])?,
            positions: Embedding::Resident(positions),
            embedding_norm: LayerNorm::load(loader, &embeddings("LayerNorm"), width, epsilon)?,
            heads: config.num_attention_heads,
            device: loader.compute.device().clone(),
        })
    }

    /// `ids` has one piece for each row of `layout`.
    pub fn forward(&self, ids: &[usize], layout: &Layout, mix: &HeadMix) -> Output {
        let positions = layout.spread(0, std::iter::repeat(0..));
        let (pieces, positions) = (self.pieces.rows(ids, &self.device), self.positions.rows(&positions, &self.device));
        let mut state = self.embedding_norm.of_sum(pieces, positions);
        let mut output = Output { states: vec![state.clone()], attention: None };
        for (index, layer) in self.layers.iter().enumerate() {
            let mix: Vec<&[f32]> = mix.channels.iter().map(|all| &all[index * self.heads..][..self.heads]).collect();
            let (context, maps) = attend(layer.query_key_value.forward(state.clone()), self.heads, layout, &mix);
            state = layer.merge_norm.of_sum(layer.merge.forward(context), state);
            output.states.push(state.clone());
            if let Some(FeedForward { expand, contract, norm }) = &layer.feed_forward {
                state = norm.of_sum(contract.forward(expand.forward(state.clone())), state);
                output.states.push(state.clone());
            }
            output.attention = output.attention.into_iter().chain(maps).reduce(|sum, maps| sum + maps);
        }
        output
    }
}
