//! The Llama architecture, which SmolLM2 shares.

use std::f32::consts::TAU;
use std::num::NonZeroUsize;

use serde::Deserialize;

use super::card::Card;
use super::decoder::Network;
use super::layers::{Block, BlockKind, BlockNames, BlockShape, Embedding, Norm, Rotary};
use super::stack::{Stack, View};
use super::{LanguageHead, Loader};
use crate::error::Result;

pub const MODEL_TYPE: &str = "llama";
const PIECES: &str = "model.embed_tokens.weight";
const NAMES: BlockNames = BlockNames {
    attention: ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj", "self_attn.o_proj", "input_layernorm"],
    recall: None,
    expand: "mlp.gate_proj",
    gate: Some("mlp.up_proj"),
    contract: "mlp.down_proj",
    norm: "post_attention_layernorm",
};

#[derive(Deserialize)]
struct Config {
    vocab_size: usize,
    hidden_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: NonZeroUsize,
    num_key_value_heads: Option<NonZeroUsize>,
    head_dim: Option<usize>,
    max_position_embeddings: usize,
    rms_norm_eps: f32,
    hidden_act: String,
    bos_token_id: u32,
    #[serde(default)]
    attention_bias: bool,
    #[serde(default)]
    mlp_bias: bool,
    #[serde(default)]
    tie_word_embeddings: bool,
    rope_theta: Option<f32>,
    rope_scaling: Option<Rope>,
    /// Where `transformers` 5 keeps the last two.
    rope_parameters: Option<Rope>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Rope {
    rope_type: Option<String>,
    r#type: Option<String>,
    rope_theta: Option<f32>,
    factor: f32,
    low_freq_factor: f32,
    high_freq_factor: f32,
    original_max_position_embeddings: f32,
}

impl Rope {
    /// Llama 3 slows the pairs that make few turns within its first window, and blends between.
    fn stretched(&self, frequency: f32) -> f32 {
        let turns = self.original_max_position_embeddings * frequency / TAU;
        let kept = ((turns - self.low_freq_factor) / (self.high_freq_factor - self.low_freq_factor)).clamp(0.0, 1.0);
        frequency * (kept + (1.0 - kept) / self.factor)
    }
}

pub(super) fn load(card: &Card, loader: &mut Loader) -> Result<Network> {
    let config: Config = card.parse()?;
    if config.attention_bias || config.mlp_bias {
        return Err(card.unsupported("only Llama without biases is supported".into()));
    }
    let (width, heads) = (config.hidden_size, config.num_attention_heads.get());
    let (depth, rope) = (config.head_dim.unwrap_or(width / heads), config.rope_parameters.or(config.rope_scaling));
    let rope = rope.unwrap_or_default();
    let mut rotary = Rotary::new(rope.rope_theta.or(config.rope_theta).unwrap_or(10_000.0), depth);
    match rope.rope_type.as_deref().or(rope.r#type.as_deref()) {
        None | Some("default") => {}
        Some("llama3") => rotary.frequencies.iter_mut().for_each(|frequency| *frequency = rope.stretched(*frequency)),
        Some(other) => return Err(card.unsupported(format!("`{other}` scaling of positions is not supported"))),
    }
    let shape = BlockShape {
        attention_width: heads * depth,
        key_width: config.num_key_value_heads.map_or(heads, NonZeroUsize::get) * depth,
        inner: config.intermediate_size,
        activation: card.activation(&config.hidden_act)?,
        scale: (depth as f32).sqrt().recip(),
        ..BlockShape::new(BlockKind::T5, width, heads, config.rms_norm_eps)
    };
    let layer = |loader: &mut Loader, index| Block::load(loader, &format!("model.layers.{index}"), NAMES, shape);
    let decoder = Stack {
        last_norm: Norm::load(loader, "model.norm", shape)?,
        views: vec![View { rotary: Some(rotary), reach: None }],
        ..Stack::load(loader, config.num_hidden_layers, layer)?
    };
    let (output, table) =
        (if config.tie_word_embeddings { PIECES } else { "lm_head.weight" }, [config.vocab_size, width]);
    Ok(Network {
        head: LanguageHead::load(loader, [output, ""], table)?,
        pieces: Embedding::load(loader, PIECES, table)?,
        encoder: None,
        decoder,
        start: config.bos_token_id,
        window: config.max_position_embeddings,
    })
}
