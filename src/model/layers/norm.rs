//! Normalisation. The layer norm is fused with the sum that always comes before it.

use burn::tensor::{FloatDType, Tensor};

use super::host::Host;
use super::{BlockKind, BlockShape};
use crate::error::Result;
use crate::model::Parameters;
use crate::model::kernels::rows::{normalise_size, normalise_sum};

pub struct LayerNorm {
    scale: Tensor<2>,
    bias: Tensor<2>,
    epsilon: f32,
    uses_kernel: bool,
}

impl LayerNorm {
    pub fn load(parameters: &mut impl Parameters, name: &str, width: usize, epsilon: f32) -> Result<Self> {
        Ok(Self {
            scale: parameters.matrix(&format!("{name}.weight"), [1, width])?,
            bias: parameters.matrix(&format!("{name}.bias"), [1, width])?,
            epsilon,
            uses_kernel: parameters.packing().is_some(),
        })
    }

    pub fn forward(&self, input: Tensor<2>) -> Tensor<2> {
        self.of_sum(input.zeros_like(), input)
    }

    pub fn of_sum(&self, input: Tensor<2>, residual: Tensor<2>) -> Tensor<2> {
        let (scale, bias) = (self.scale.clone(), self.bias.clone());
        if self.uses_kernel {
            let (shape, mut values) = (input.dims(), Host::new(input).into_values());
            let (residual, scale, bias) = (Host::new(residual), Host::new(scale), Host::new(bias));
            normalise_sum(&mut values, residual.values(), scale.values(), bias.values(), self.epsilon);
            return Host::tensor(values, shape);
        }
        // The squares of BERT's few outlying dimensions overflow f16.
        let sum = (input + residual).cast(FloatDType::F32);
        let centred = sum.clone() - sum.mean_dim(1);
        let deviation = (centred.clone().square().mean_dim(1) + self.epsilon).sqrt();
        (centred / deviation).cast(scale.dtype()) * scale + bias
    }
}

/// A norm that neither centres nor shifts.
pub struct RmsNorm {
    scale: Tensor<2>,
    epsilon: f32,
    uses_kernel: bool,
}

impl RmsNorm {
    fn forward(&self, input: Tensor<2>) -> Tensor<2> {
        if self.uses_kernel {
            let (shape, mut values) = (input.dims(), Host::new(input).into_values());
            normalise_size(&mut values, Host::new(self.scale.clone()).values(), self.epsilon);
            return Host::tensor(values, shape);
        }
        let input = input.cast(FloatDType::F32);
        let size = (input.clone().square().mean_dim(1) + self.epsilon).sqrt();
        (input / size).cast(self.scale.dtype()) * self.scale.clone()
    }
}

#[derive(Default)]
#[expect(clippy::large_enum_variant, reason = "a network has a few dozen")]
pub enum Norm {
    #[default]
    None,
    Layer(LayerNorm),
    Rms(RmsNorm),
}

impl Norm {
    /// The kind that layers of `shape` have.
    pub fn load(parameters: &mut impl Parameters, name: &str, shape: BlockShape) -> Result<Self> {
        let (BlockShape { width, epsilon, kind, .. }, uses_kernel) = (shape, parameters.packing().is_some());
        if kind.has_biases() {
            return LayerNorm::load(parameters, name, width, epsilon).map(Self::Layer);
        }
        let scale = parameters.matrix(&format!("{name}.weight"), [1, width])?;
        Ok(match kind {
            BlockKind::T5 => Self::Rms(RmsNorm { scale, epsilon, uses_kernel }),
            _ => Self::Layer(LayerNorm { bias: scale.zeros_like(), scale, epsilon, uses_kernel }),
        })
    }

    pub fn forward(&self, input: Tensor<2>) -> Tensor<2> {
        match self {
            Self::None => input,
            Self::Layer(norm) => norm.forward(input),
            Self::Rms(norm) => norm.forward(input),
        }
    }
}
