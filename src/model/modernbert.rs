//! The ModernBERT architecture, as a masked language model.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use serde::Deserialize;

use super::card::Card;
use super::layers::{Block, BlockKind, BlockNames, BlockShape, Embedding, Linear, Norm, Rotary};
use super::masked::Body;
use super::stack::{Stack, View};
use super::{LanguageHead, Loader, Tokenizer};
use crate::error::Result;

pub const MODEL_TYPE: &str = "modernbert";
const PIECES: &str = "model.embeddings.tok_embeddings.weight";
const LAYER_TYPES: [&str; 2] = ["full_attention", "sliding_attention"];

#[derive(Deserialize)]
struct Config {
    vocab_size: usize,
    hidden_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: NonZeroUsize,
    max_position_embeddings: usize,
    norm_eps: f32,
    hidden_activation: String,
    classifier_activation: String,
    local_attention: usize,
    attention_bias: bool,
    mlp_bias: bool,
    norm_bias: bool,
    classifier_bias: bool,
    decoder_bias: bool,
    global_attn_every_n_layers: Option<NonZeroUsize>,
    global_rope_theta: Option<f32>,
    local_rope_theta: Option<f32>,
    /// Where `transformers` 5 keeps the last three.
    #[serde(default)]
    layer_types: Vec<String>,
    #[serde(default)]
    rope_parameters: BTreeMap<String, Rope>,
}

#[derive(Deserialize)]
struct Rope {
    rope_theta: f32,
}

pub(super) fn load(card: &Card, loader: &mut Loader) -> Result<(Body, LanguageHead)> {
    if !loader.weights.contains("head.dense.weight") {
        return Err(card.headless());
    }
    let config: Config = card.parse()?;
    if config.attention_bias || config.mlp_bias || config.norm_bias || config.classifier_bias {
        return Err(card.unsupported("only ModernBERT without biases is supported".into()));
    }
    let (width, heads) = (config.hidden_size, config.num_attention_heads.get());
    let shape = BlockShape {
        inner: config.intermediate_size,
        activation: card.activation(&config.hidden_activation)?,
        ..BlockShape::new(BlockKind::ModernBert, width, heads, config.norm_eps)
    };
    let layer = |loader: &mut Loader, index| {
        // The embeddings' norm serves the first layer.
        let norm = if index == 0 { "" } else { "attn_norm" };
        let names = BlockNames {
            attention: ["attn.Wqkv", "attn.Wqkv", "attn.Wqkv", "attn.Wo", norm],
            recall: None,
            expand: "mlp.Wi",
            gate: Some("mlp.Wi"),
            contract: "mlp.Wo",
            norm: "mlp_norm",
        };
        Block::load(loader, &format!("model.layers.{index}"), names, shape)
    };
    let view = |kind: &str, base: Option<f32>, reach| {
        let base = config.rope_parameters.get(kind).map(|rope| rope.rope_theta).or(base);
        let base = base.ok_or_else(|| card.unsupported(format!("config.json gives {kind} no rope_theta")))?;
        Result::<_>::Ok(View { rotary: Some(Rotary::new(base, width / heads)), reach })
    };
    let mut stack = Stack {
        first_norm: Norm::load(loader, "model.embeddings.norm", shape)?,
        last_norm: Norm::load(loader, "model.final_norm", shape)?,
        views: vec![
            view(LAYER_TYPES[0], config.global_rope_theta, None)?,
            view(LAYER_TYPES[1], config.local_rope_theta, Some(config.local_attention / 2))?,
        ],
        ..Stack::load(loader, config.num_hidden_layers, layer)?
    };
    let period = config.global_attn_every_n_layers.map_or(3, NonZeroUsize::get);
    for (index, (_, view)) in stack.layers.iter_mut().enumerate() {
        *view = usize::from(config.layer_types.get(index).map_or(index % period > 0, |kind| kind == LAYER_TYPES[1]));
    }
    let (table, bias) = ([config.vocab_size, width], if config.decoder_bias { "decoder.bias" } else { "" });
    let transform = Linear::exact(loader, "head.dense", [width, width], false)?;
    let head = LanguageHead::load(loader, [&card.output_table("decoder.weight", PIECES), bias], table)?.after(
        transform.then(card.activation(&config.classifier_activation)?),
        Norm::load(loader, "head.norm", shape)?,
    );
    let body = Body::Modern {
        tokenizer: Tokenizer::load(&card.source, config.vocab_size)?,
        pieces: Embedding::load(loader, PIECES, table)?,
        stack,
        window: config.max_position_embeddings,
    };
    Ok((body, head))
}
