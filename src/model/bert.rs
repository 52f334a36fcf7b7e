//! The BERT architecture, which DistilBERT and RoBERTa share under other names, and DeBERTa with other positions.

use burn::tensor::{Device, Tensor};
use rayon::prelude::*;
use serde::Deserialize;

use super::layers::{Bias, Block, BlockKind, BlockNames, BlockShape, Embedding, LayerNorm, Scope, pick_rows};
use super::{Depth, Layout, Loader, Parameters, Pieces, Weights, deberta};
use crate::error::Result;

/// The `model_type`s that this file runs.
pub const MODEL_TYPES: [&str; 5] = ["bert", "distilbert", "roberta", "xlm-roberta", deberta::MODEL_TYPE];
pub const WORD_EMBEDDINGS: &str = "embeddings.word_embeddings.weight";

#[derive(Clone, Debug, Deserialize)]
pub struct Config {
    pub model_type: String,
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
    pub max_position_embeddings: usize,
    #[serde(default)]
    pub type_vocab_size: usize,
    layer_norm_eps: Option<f32>,
    position_embedding_type: Option<String>,
    #[serde(flatten)]
    pub relative: deberta::Config,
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
        if self.is_deberta() && !deberta::is_version_3(self) {
            return Some("of DeBERTa, only version 3 is supported".to_owned());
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
    pub fn tensor_name(&self, weights: &Weights, name: &str) -> String {
        match weights.contains(WORD_EMBEDDINGS) {
            true => name.to_owned(),
            false => format!("{}.{name}", self.model_type.trim_start_matches("xlm-").trim_end_matches("-v2")),
        }
    }

    /// A digest of weights that any further training changes, to tell one checkpoint from another.
    pub fn fingerprint(&self, weights: &Weights) -> Result<String> {
        let (name, rows) = match self.is_deberta() {
            true => ("encoder.rel_embeddings.weight", self.relative.rows()),
            false => ("embeddings.position_embeddings.weight", self.max_position_embeddings),
        };
        Ok(weights.table(&self.tensor_name(weights, name), [rows, self.hidden_size])?.digest())
    }

    /// What the layers' names start with, and the names of their parts.
    pub(super) fn names(&self) -> (&'static str, BlockNames) {
        let bert = BlockNames {
            attention: [
                "attention.self.query",
                "attention.self.key",
                "attention.self.value",
                "attention.output.dense",
                "attention.output.LayerNorm",
            ],
            recall: None,
            expand: "intermediate.dense",
            gate: None,
            contract: "output.dense",
            norm: "output.LayerNorm",
        };
        match self.model_type.as_str() {
            "distilbert" => {
                let attention =
                    ["attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin", "sa_layer_norm"];
                let (expand, contract, norm) = ("ffn.lin1", "ffn.lin2", "output_layer_norm");
                ("transformer.layer", BlockNames { attention, expand, contract, norm, ..bert })
            }
            deberta::MODEL_TYPE => ("encoder.layer", BlockNames { attention: deberta::ATTENTION_NAMES, ..bert }),
            _ => ("encoder.layer", bert),
        }
    }

    pub fn epsilon(&self) -> f32 {
        self.layer_norm_eps.unwrap_or(1e-12)
    }

    pub(super) fn block_shape(&self) -> BlockShape {
        let (width, heads) = (self.hidden_size, self.num_attention_heads);
        // DeBERTa's logits are sums of three products.
        let products = if self.is_deberta() { 3 } else { 1 };
        BlockShape {
            inner: self.intermediate_size,
            scale: ((products * width / heads) as f32).sqrt().recip(),
            ..BlockShape::new(BlockKind::Bert, width, heads, self.epsilon())
        }
    }

    pub(super) fn is_deberta(&self) -> bool {
        self.model_type == deberta::MODEL_TYPE
    }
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

pub struct Bert {
    pieces: Embedding,
    positions: Positions,
    embedding_norm: LayerNorm,
    layers: Vec<Block>,
    heads: usize,
    device: Device,
}

#[expect(clippy::large_enum_variant, reason = "a network has one")]
enum Positions {
    /// A row for each position in the first segment, then from `second` on for each in the second.
    Absolute {
        table: Embedding,
        second: usize,
    },
    Relative(deberta::Distances),
}

pub struct Output {
    /// `[pieces, width]` after the embeddings and after each half of a layer.
    pub states: Vec<Tensor<2>>,
    /// The mixed maps, laid out as [`Attention`](super::layers::Attention) does.
    pub attention: Option<Tensor<1>>,
}

impl Bert {
    /// Loads nothing past `depth`.
    pub fn load(config: &Config, loader: &mut Loader, depth: Depth) -> Result<Self> {
        let (width, weights, (prefix, names)) = (config.hidden_size, loader.weights, config.names());
        let name = |name: &str| config.tensor_name(weights, name);
        let layers = (0..depth.layers()).into_par_iter().with_min_len(3).map(|index| {
            let load = if Depth::whole(index + 1) <= depth { Block::load } else { Block::load_attention };
            load(&mut loader.clone(), &name(&format!("{prefix}.{index}")), names, config.block_shape())
        });
        let layers = layers.collect::<Result<Vec<_>>>()?;
        let positions = if config.is_deberta() {
            Positions::Relative(deberta::Distances::load(config, loader, &name("encoder"), &layers)?)
        } else {
            let mut table = loader
                .matrix(&name("embeddings.position_embeddings.weight"), [config.max_position_embeddings, width])?
                .narrow(0, config.first_position(), config.window());
            if config.type_vocab_size > 0 {
                let segments =
                    loader.matrix(&name("embeddings.token_type_embeddings.weight"), [config.type_vocab_size, width])?;
                let in_segment = |segment| table.clone() + segments.clone().narrow(0, segment, 1);
                table = Tensor::cat((0..config.type_vocab_size.min(2)).map(in_segment).collect(), 0);
            }
            Positions::Absolute { second: table.dims()[0] - config.window(), table: Embedding::Resident(table) }
        };
        Ok(Self {
            layers,
            positions,
            pieces: Embedding::load(loader, &name(WORD_EMBEDDINGS), [config.vocab_size, width])?,
            embedding_norm: LayerNorm::load(loader, &name("embeddings.LayerNorm"), width, config.epsilon())?,
            heads: config.num_attention_heads,
            device: loader.compute.device().clone(),
        })
    }

    /// The last state has only the `wanted` rows, if any are named.
    pub fn forward(&self, batch: &[&Pieces], layout: &Layout, mix: &HeadMix, wanted: Option<&[usize]>) -> Output {
        let pieces = self.pieces.rows(&Pieces::spread(batch, layout), &self.device);
        let mut state = match &self.positions {
            Positions::Absolute { table, second } => {
                let rows = |pieces: &&Pieces| {
                    let start = pieces.second.unwrap_or(usize::MAX);
                    (0..).map(move |position| position + if position >= start { *second } else { 0 })
                };
                self.embedding_norm.of_sum(pieces, table.rows(&layout.spread(0, batch.iter().map(rows)), &self.device))
            }
            Positions::Relative(_) => self.embedding_norm.forward(pieces),
        };
        let mut output = Output { states: vec![state.clone()], attention: None };
        for (index, layer) in self.layers.iter().enumerate() {
            let mix: Vec<&[f32]> = mix.channels.iter().map(|all| &all[index * self.heads..][..self.heads]).collect();
            let bias = match &self.positions {
                Positions::Absolute { .. } => Bias::None,
                Positions::Relative(distances) => distances.bias(index),
            };
            let (attended, maps) = layer.attend(state, Scope { layout, bias, rotation: None }, &mix);
            let wanted = wanted.filter(|_| index + 1 == self.layers.len());
            state = layer.feed(wanted.into_iter().fold(attended.clone(), pick_rows));
            output.states.extend([attended, state.clone()]);
            output.attention = output.attention.into_iter().chain(maps).reduce(|sum, maps| sum + maps);
        }
        output
    }
}
