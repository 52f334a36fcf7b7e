//! The BART architecture.

use burn::tensor::Tensor;
use serde::Deserialize;

use super::card::Card;
use super::layers::{Activation, Block, BlockKind, BlockNames, BlockShape, Embedding, LayerNorm, Linear};
use super::seq2seq::{Frame, Network, Stack};
use super::{Loader, Parameters};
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

struct Positions {
    table: Embedding,
    norm: LayerNorm,
}

impl Frame for Positions {
    fn enter(&self, pieces: Tensor<2>, positions: &[usize]) -> Tensor<2> {
        let rows = Vec::from_iter(positions.iter().map(|position| position + FIRST_POSITION));
        self.norm.of_sum(self.table.rows(&rows, &pieces.device()), pieces)
    }

    fn bias(&self, _: usize, _: isize) -> f32 {
        0.0
    }

    fn leave(&self, state: Tensor<2>) -> Tensor<2> {
        state
    }
}

pub(super) fn load(card: &Card, loader: &mut Loader) -> Result<Network> {
    let (config, weights): (Config, _) = (card.parse()?, loader.weights);
    if config.activation_function != "gelu" || config.scale_embedding {
        return Err(card.unsupported("only BART with GELU and unscaled embeddings is supported".into()));
    }
    let prefix = if weights.contains("encoder.embed_positions.weight") { "" } else { "model." };
    let (width, shape) = (config.d_model, [config.vocab_size, config.d_model]);
    let mut stack = |side: &str, depth: usize, heads: usize, inner: usize, names: BlockNames| {
        let (activation, scale) = (Activation::Gelu, ((width / heads.max(1)) as f32).sqrt().recip());
        let kind = BlockKind::Bert;
        let shape =
            BlockShape { width, heads, attention_width: width, inner, activation, epsilon: EPSILON, scale, kind };
        let positions = [config.max_position_embeddings + FIRST_POSITION, width];
        let frame = Positions {
            table: Embedding::load(loader, &format!("{prefix}{side}.embed_positions.weight"), positions)?,
            norm: LayerNorm::load(loader, &format!("{prefix}{side}.layernorm_embedding"), width, EPSILON)?,
        };
        let layers =
            (0..depth).map(|index| Block::load(loader, &format!("{prefix}{side}.layers.{index}"), names, shape));
        Result::<_>::Ok(Stack { frame: Box::new(frame), layers: layers.collect::<Result<_>>()?, heads })
    };
    let encoder =
        stack("encoder", config.encoder_layers, config.encoder_attention_heads, config.encoder_ffn_dim, ENCODER_NAMES)?;
    let names = BlockNames { recall: Some(RECALL_NAMES), ..ENCODER_NAMES };
    let decoder =
        stack("decoder", config.decoder_layers, config.decoder_attention_heads, config.decoder_ffn_dim, names)?;
    // A file keeps one of the tables that are tied.
    let tied = ["shared", "decoder.embed_tokens", "encoder.embed_tokens"].map(|name| format!("{prefix}{name}.weight"));
    let pieces = tied.iter().find(|name| weights.contains(name)).unwrap_or(&tied[0]);
    let bias = match weights.contains("final_logits_bias") {
        true => loader.matrix("final_logits_bias", [1, shape[0]])?,
        false => Tensor::zeros([1, shape[0]], loader.compute.device()),
    };
    Ok(Network {
        language_head: Linear::new(loader.matrix(pieces, shape)?, bias, loader.packing()),
        pieces: Embedding::load(loader, pieces, shape)?,
        encoder,
        decoder,
        vocabulary: config.vocab_size,
        start: config.decoder_start_token_id,
        window: config.max_position_embeddings,
    })
}
