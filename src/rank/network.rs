//! The ranker's network, and the weight that it gives to each attention head.

use burn::tensor::Tensor;
use serde::{Deserialize, Serialize};

use super::{Inputs, input_width};
use crate::error::Result;
use crate::model::layers::{Activation, Linear, floats, read_floats};
use crate::model::{Compute, HeadMix, Loader, Parameters, Precision, Weights};
use crate::syntax::Head;

pub const RANKER_FILE: &str = "ranker.safetensors";
const HIDDEN: usize = 32;

/// What a ranker's file says of it.
#[derive(Serialize, Deserialize)]
pub struct Description {
    pub version: u32,
    /// Of the head whose word vectors it reads.
    pub head_fingerprint: String,
    /// Attention heads in the encoder layers that run.
    pub heads: usize,
    pub provenance: String,
}

impl Description {
    pub const VERSION: u32 = 1;
}

pub struct Network {
    hidden: Linear,
    output: Linear,
    /// `[1, heads]`: the log-odds that a unit of each head's attention adds to a path. Absent without attention.
    pub trust: Option<Tensor<2>>,
}

impl Network {
    pub fn load(parameters: &mut impl Parameters, vector: usize, heads: usize) -> Result<Self> {
        Ok(Self {
            hidden: Linear::load(parameters, "hidden", input_width(vector), HIDDEN)?.then(Activation::Relu),
            output: Linear::load(parameters, "output", HIDDEN, 1)?,
            trust: (heads > 0).then(|| parameters.matrix("attention.bias", [1, heads])).transpose()?,
        })
    }

    /// `[rows, 1]` log-odds, to which the attention along each path is still to be added.
    pub fn forward(&self, inputs: Tensor<2>) -> Tensor<2> {
        self.output.forward(self.hidden.forward(inputs))
    }
}

/// A trained ranker. It is tiny and reads what the search found, so it runs on the CPU whatever the device.
pub struct Ranker {
    network: Network,
    compute: Compute,
}

impl Ranker {
    pub fn load(weights: &Weights, head: &Head) -> Result<Self> {
        let description: Description = weights.description()?;
        if description.version > Description::VERSION {
            return Err(weights.error(format!("its format, version {}, needs a newer t2t", description.version)));
        }
        if description.head_fingerprint != head.fingerprint()? {
            return Err(weights.error("it was trained for another syntax head; run `t2t train ranker` again"));
        }
        let compute = Compute::cpu(Precision::F32);
        let network =
            Network::load(&mut Loader { weights, compute: &compute }, head.description.size.width, description.heads)?;
        Ok(Self { network, compute })
    }

    /// The one map that the search and the ranker need.
    pub fn head_mix(&self) -> Result<HeadMix> {
        Ok(HeadMix { channels: self.network.trust.clone().map(read_floats).into_iter().collect::<Result<_>>()? })
    }

    pub fn log_odds(&self, inputs: Inputs) -> Result<Vec<f32>> {
        let Some(width) = inputs.values.len().checked_div(inputs.rows) else { return Ok(Vec::new()) };
        read_floats(self.network.forward(floats(inputs.values, [inputs.rows, width], self.compute.device())))
    }
}
