//! The BART architecture.

use serde::Deserialize;

use super::card::Card;
use super::decoder::Network;
use super::layers::{Block, BlockKind, BlockNames, BlockShape, Embedding, Norm};
use super::stack::Stack;
use super::{LanguageHead, Loader};
use crate::error::Result;

pub const MODEL_TYPE: &str = "bart";
const EPSILON: f32 = 1e-5;
/// The first two position vectors are unused.
const FIRST_POSITION: usize = 2;
const ENCODER_NAMES: BlockNames = BlockNames {
    attention: [
        "self_attn.q_proj",
        "self_attn.k_proj",
        "self_attn.v_proj",
        "self_attn.out_proj",
        "self_attn_layer_norm",
    ],
    recall: None,
    expand: "fc1",
    gate: None,
    contract: "fc2",
    norm: "final_layer_norm",
};
const RECALL_NAMES: [&str; 5] = [
    "encoder_attn.q_proj",
    "encoder_attn.k_proj",
    "encoder_attn.v_proj",
    "encoder_attn.out_proj",
    "encoder_attn_layer_norm",
];

#[derive(Deserialize)]
pub(super) struct Config {
    vocab_size: usize,
    pub d_model: usize,
    encoder_layers: usize,
    decoder_layers: usize,
    encoder_attention_heads: usize,
    decoder_attention_heads: usize,
    encoder_ffn_dim: usize,
    decoder_ffn_dim: usize,
    max_position_embeddings: usize,
    activation_function: String,
    #[serde(default)]
    scale_embedding: bool,
    decoder_start_token_id: u32,
}

pub(super) fn load(card: &Card, loader: &mut Loader) -> Result<Network> {
    let (config, weights): (Config, _) = (card.parse()?, loader.weights);
    if config.activation_function != "gelu" || config.scale_embedding {
        return Err(card.unsupported("only BART with GELU and unscaled embeddings is supported".into()));
    }
    let prefix = if weights.contains("encoder.embed_positions.weight") { "" } else { "model." };
    let (width, shape) = (config.d_model, [config.vocab_size, config.d_model]);
    let mut stack = |side: &str, depth: usize, heads: usize, inner: usize, names: BlockNames| {
        let shape = BlockShape { inner, ..BlockShape::new(BlockKind::Bert, width, heads, EPSILON) };
        let positions = [config.max_position_embeddings + FIRST_POSITION, width];
        let positions = Embedding::load(loader, &format!("{prefix}{side}.embed_positions.weight"), positions)?;
        let layer =
            |loader: &mut Loader, index| Block::load(loader, &format!("{prefix}{side}.layers.{index}"), names, shape);
        Result::<_>::Ok(Stack {
            positions: Some((positions, FIRST_POSITION)),
            first_norm: Norm::load(loader, &format!("{prefix}{side}.layernorm_embedding"), shape)?,
            ..Stack::load(loader, depth, layer)?
        })
    };
    let encoder =
        stack("encoder", config.encoder_layers, config.encoder_attention_heads, config.encoder_ffn_dim, ENCODER_NAMES)?;
    let names = BlockNames { recall: Some(RECALL_NAMES), ..ENCODER_NAMES };
    let decoder =
        stack("decoder", config.decoder_layers, config.decoder_attention_heads, config.decoder_ffn_dim, names)?;
    // A file keeps one of the tables that are tied.
    let tied = ["shared", "decoder.embed_tokens", "encoder.embed_tokens"].map(|name| format!("{prefix}{name}.weight"));
    let pieces = tied.iter().find(|name| weights.contains(name)).unwrap_or(&tied[0]);
    let bias = if weights.contains("final_logits_bias") { "final_logits_bias" } else { "" };
    Ok(Network {
        head: LanguageHead::load(loader, [pieces, bias], shape)?,
        pieces: Embedding::load(loader, pieces, shape)?,
        encoder: Some(encoder),
        decoder,
        start: config.decoder_start_token_id,
        window: config.max_position_embeddings,
    })
}
