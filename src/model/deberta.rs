//! What sets DeBERTa-v3 apart from BERT: attention that reads distances in place of positions.

use burn::tensor::Tensor;
use serde::Deserialize;

use super::layers::{Bias, Block, LayerNorm};
use super::{Loader, Parameters, bert};
use crate::error::Result;

/// Version 3 kept the architecture, and so the name, of version 2.
pub const MODEL_TYPE: &str = "deberta-v2";
pub const ATTENTION_NAMES: [&str; 5] = [
    "attention.self.query_proj",
    "attention.self.key_proj",
    "attention.self.value_proj",
    "attention.output.dense",
    "attention.output.LayerNorm",
];

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Config {
    position_buckets: isize,
    max_relative_positions: isize,
    position_biased_input: Option<bool>,
    share_att_key: bool,
    norm_rel_ebd: String,
    conv_kernel_size: usize,
}

impl Config {
    pub fn rows(&self) -> usize {
        2 * self.position_buckets.unsigned_abs()
    }
}

pub fn is_version_3(config: &bert::Config) -> bool {
    let relative = &config.relative;
    relative.position_buckets > 1
        && relative.max_relative_positions < 1
        && relative.position_biased_input == Some(false)
        && relative.share_att_key
        && relative.norm_rel_ebd == "layer_norm"
        && (relative.conv_kernel_size, config.type_vocab_size) == (0, 0)
}

pub struct Distances {
    /// What each layer makes of the distances' vectors, which no input changes.
    rows: Vec<Tensor<2>>,
    bucket: Box<dyn Fn(isize) -> usize + Send + Sync>,
}

impl Distances {
    pub fn load(config: &bert::Config, loader: &mut Loader, encoder: &str, layers: &[Block]) -> Result<Self> {
        let (span, farthest, width) =
            (config.relative.position_buckets, config.max_position_embeddings, config.hidden_size);
        let vectors = loader.matrix(&format!("{encoder}.rel_embeddings.weight"), [config.relative.rows(), width])?;
        let vectors =
            LayerNorm::load(loader, &format!("{encoder}.LayerNorm"), width, config.epsilon())?.forward(vectors);
        // Near distances have a bucket each, and far ones share them on a logarithmic scale.
        let bucket = move |distance: isize| {
            let near = (span / 2) as f32;
            let far = || {
                ((distance.abs() as f32 / near).ln() / ((farthest - 1) as f32 / near).ln() * (near - 1.0)).ceil() + near
            };
            let bucket = if distance.abs() <= span / 2 { distance } else { distance.signum() * far() as isize };
            (bucket + span).clamp(0, 2 * span - 1) as usize
        };
        let rows = layers.iter().map(|layer| layer.query_key_value.forward(vectors.clone())).collect();
        Ok(Self { rows, bucket: Box::new(bucket) })
    }

    pub fn bias(&self, layer: usize) -> Bias<'_> {
        Bias::Disentangled { rows: &self.rows[layer], bucket: &self.bucket }
    }
}
