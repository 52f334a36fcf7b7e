//! The GPT-2 architecture.

use serde::Deserialize;

use super::card::Card;
use super::decoder::Network;
use super::layers::{Block, BlockKind, BlockNames, BlockShape, Embedding, Norm};
use super::stack::Stack;
use super::{LanguageHead, Loader};
use crate::error::Result;

pub const MODEL_TYPE: &str = "gpt2";
const NAMES: BlockNames = BlockNames {
    attention: ["attn.c_attn", "attn.c_attn", "attn.c_attn", "attn.c_proj", "ln_1"],
    recall: None,
    expand: "mlp.c_fc",
    gate: None,
    contract: "mlp.c_proj",
    norm: "ln_2",
};

#[derive(Deserialize)]
struct Config {
    vocab_size: usize,
    n_embd: usize,
    n_head: std::num::NonZeroUsize,
    n_layer: usize,
    n_inner: Option<usize>,
    n_positions: usize,
    layer_norm_epsilon: f32,
    activation_function: String,
    bos_token_id: u32,
    scale_attn_weights: Option<bool>,
    #[serde(default)]
    scale_attn_by_inverse_layer_idx: bool,
}

pub(super) fn load(card: &Card, loader: &mut Loader) -> Result<Network> {
    let config: Config = card.parse()?;
    if config.scale_attn_weights == Some(false) || config.scale_attn_by_inverse_layer_idx {
        return Err(card.unsupported("only GPT-2 with the usual scale of attention is supported".into()));
    }
    let prefix = if loader.weights.contains("wte.weight") { "" } else { "transformer." };
    let (width, activation) = (config.n_embd, card.activation(&config.activation_function)?);
    let shape = BlockShape {
        inner: config.n_inner.unwrap_or(4 * width),
        activation,
        ..BlockShape::new(BlockKind::Gpt2, width, config.n_head.get(), config.layer_norm_epsilon)
    };
    let layer = |loader: &mut Loader, index| Block::load(loader, &format!("{prefix}h.{index}"), NAMES, shape);
    let decoder = Stack {
        positions: Some((Embedding::load(loader, &format!("{prefix}wpe.weight"), [config.n_positions, width])?, 0)),
        last_norm: Norm::load(loader, &format!("{prefix}ln_f"), shape)?,
        ..Stack::load(loader, config.n_layer, layer)?
    };
    let (pieces, table) = (format!("{prefix}wte.weight"), [config.vocab_size, width]);
    Ok(Network {
        head: LanguageHead::load(loader, [&card.output_table("lm_head.weight", &pieces), ""], table)?,
        pieces: Embedding::load(loader, &pieces, table)?,
        encoder: None,
        decoder,
        start: config.bos_token_id,
        window: config.n_positions,
    })
}
