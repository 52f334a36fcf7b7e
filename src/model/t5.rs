//! The T5 architecture, with version 1.1's gated layers, which Flan-T5 has.

use serde::Deserialize;

use super::card::Card;
use super::decoder::Network;
use super::layers::{Activation, Block, BlockKind, BlockNames, BlockShape, Embedding, Norm};
use super::stack::Stack;
use super::{LanguageHead, Loader, Parameters, Precision};
use crate::error::Result;

pub const MODEL_TYPE: &str = "t5";
/// What it was trained on. Its distances set no limit of their own.
const WINDOW: usize = 512;

#[derive(Deserialize)]
struct Config {
    vocab_size: usize,
    d_model: usize,
    d_kv: usize,
    d_ff: usize,
    num_heads: usize,
    num_layers: usize,
    num_decoder_layers: Option<usize>,
    relative_attention_num_buckets: usize,
    relative_attention_max_distance: Option<usize>,
    layer_norm_epsilon: f32,
    feed_forward_proj: Option<String>,
    tie_word_embeddings: Option<bool>,
    decoder_start_token_id: u32,
}

/// Half the buckets hold one distance each, and the others the rest on a logarithmic scale.
fn bucket(distance: usize, buckets: usize, farthest: usize) -> usize {
    let near = buckets / 2;
    let far = || (distance as f32 / near as f32).ln() / (farthest as f32 / near as f32).ln() * (buckets - near) as f32;
    if distance < near { distance } else { (near + far() as usize).min(buckets - 1) }
}

pub(super) fn load(card: &Card, loader: &mut Loader) -> Result<Network> {
    let config: Config = card.parse()?;
    let is_gated = match config.feed_forward_proj.as_deref() {
        None | Some("relu") => false,
        Some("gated-gelu") => true,
        Some(other) => return Err(card.unsupported(format!("the activation `{other}` is not supported"))),
    };
    if loader.compute.precision() == Precision::F16 {
        return Err(loader.weights.error("T5's states overflow f16; use --precision f32"));
    }
    let (width, shape) = (config.d_model, [config.vocab_size, config.d_model]);
    let language_head = match config.tie_word_embeddings {
        Some(false) => loader.matrix("lm_head.weight", shape)?,
        _ => loader.matrix("shared.weight", shape)? / (width as f32).sqrt(),
    };
    Ok(Network {
        head: LanguageHead::new(language_head, None, loader),
        pieces: Embedding::load(loader, "shared.weight", shape)?,
        encoder: Some(stack(&config, loader, "encoder", is_gated)?),
        decoder: stack(&config, loader, "decoder", is_gated)?,
        start: config.decoder_start_token_id,
        window: WINDOW,
    })
}

fn stack(config: &Config, loader: &mut Loader, side: &str, is_gated: bool) -> Result<Stack> {
    macro_rules! attention {
        ($index:literal, $kind:literal) => {
            [
                concat!($index, ".", $kind, ".q"),
                concat!($index, ".", $kind, ".k"),
                concat!($index, ".", $kind, ".v"),
                concat!($index, ".", $kind, ".o"),
                concat!($index, ".layer_norm"),
            ]
        };
    }
    macro_rules! names {
        ($index:literal, $recall:expr) => {
            BlockNames {
                attention: attention!("0", "SelfAttention"),
                recall: $recall,
                expand: if is_gated {
                    concat!($index, ".DenseReluDense.wi_0")
                } else {
                    concat!($index, ".DenseReluDense.wi")
                },
                gate: is_gated.then_some(concat!($index, ".DenseReluDense.wi_1")),
                contract: concat!($index, ".DenseReluDense.wo"),
                norm: concat!($index, ".layer_norm"),
            }
        };
    }
    let (is_decoder, heads, buckets) = (side == "decoder", config.num_heads, config.relative_attention_num_buckets);
    let (names, depth) = match is_decoder {
        true => (
            names!("2", Some(attention!("1", "EncDecAttention"))),
            config.num_decoder_layers.unwrap_or(config.num_layers),
        ),
        false => (names!("1", None), config.num_layers),
    };
    let shape = BlockShape {
        width: config.d_model,
        heads,
        attention_width: heads * config.d_kv,
        key_width: heads * config.d_kv,
        inner: config.d_ff,
        activation: if is_gated { Activation::TanhGelu } else { Activation::Relu },
        epsilon: config.layer_norm_epsilon,
        scale: 1.0,
        kind: BlockKind::T5,
    };
    let name = format!("{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight");
    let (table, farthest) =
        (loader.weights.table(&name, [buckets, heads])?, config.relative_attention_max_distance.unwrap_or(128));
    // A decoder looks only back, so it has all the buckets for that.
    let row = |distance: isize| match is_decoder {
        true => bucket(distance.unsigned_abs(), buckets, farthest),
        false => bucket(distance.unsigned_abs(), buckets / 2, farthest) + if distance > 0 { buckets / 2 } else { 0 },
    };
    let biases = (-(farthest as isize)..=farthest as isize).map(|distance| table.rows(std::iter::once(row(distance))));
    let layer = |loader: &mut Loader, index| Block::load(loader, &format!("{side}.block.{index}.layer"), names, shape);
    Ok(Stack {
        last_norm: Norm::load(loader, &format!("{side}.final_layer_norm"), shape)?,
        distance_biases: biases.collect(),
        ..Stack::load(loader, depth, layer)?
    })
}
