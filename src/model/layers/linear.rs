//! A linear layer with its activation.

use burn::tensor::{Tensor, activation};

use super::host::Host;
use crate::error::Result;
use crate::model::kernels::{Activation, Dense};
use crate::model::{Parameters, Precision};

pub struct Linear {
    product: Product,
    activation: Activation,
}

#[expect(clippy::large_enum_variant, reason = "a network has a few dozen")]
enum Product {
    Packed(Dense),
    /// `[outputs, inputs]` and `[1, outputs]`
    Portable {
        weight: Tensor<2>,
        bias: Tensor<2>,
    },
}

impl Linear {
    pub fn load(parameters: &mut impl Parameters, name: &str, inputs: usize, outputs: usize) -> Result<Self> {
        Self::joined(parameters, &[name.to_owned()], inputs, outputs)
    }

    /// Several layers that read the same input, as one product with their outputs side by side.
    pub fn joined(parameters: &mut impl Parameters, names: &[String], inputs: usize, outputs: usize) -> Result<Self> {
        let weight = stack(parameters, names, "weight", [outputs, inputs], 0)?;
        Ok(Self::new(weight, stack(parameters, names, "bias", [1, outputs], 1)?, parameters.packing()))
    }

    /// In f32 whatever the precision: a head's few rows are not worth rounding.
    pub fn exact(parameters: &mut impl Parameters, name: &str, shape: [usize; 2], has_bias: bool) -> Result<Self> {
        let weight = parameters.matrix(&format!("{name}.weight"), shape)?;
        let bias = match has_bias {
            true => parameters.matrix(&format!("{name}.bias"), [1, shape[0]])?,
            false => Tensor::zeros([1, shape[0]], &weight.device()),
        };
        Ok(Self::new(weight, bias, parameters.packing().map(|_| Precision::F32)))
    }

    /// From `[outputs, inputs]` and `[1, outputs]`.
    pub fn new(weight: Tensor<2>, bias: Tensor<2>, packing: Option<Precision>) -> Self {
        let product = match packing {
            Some(precision) => {
                Product::Packed(Dense::new(Host::new(weight).values(), Host::new(bias).into_values(), precision))
            }
            None => Product::Portable { weight, bias },
        };
        Self { product, activation: Activation::Identity }
    }

    pub fn then(self, activation: Activation) -> Self {
        Self { activation, ..self }
    }

    /// `[rows, inputs]` to `[rows, outputs]`.
    pub fn forward(&self, input: Tensor<2>) -> Tensor<2> {
        match &self.product {
            Product::Packed(dense) => {
                let shape = [input.dims()[0], dense.outputs()];
                let mut output = vec![0.0; shape[0] * shape[1]];
                dense.apply(Host::new(input).values(), self.activation, &mut output);
                Host::tensor(output, shape)
            }
            Product::Portable { weight, bias } => {
                let output = input.matmul(weight.clone().transpose()) + bias.clone();
                match self.activation {
                    Activation::Identity => output,
                    Activation::Relu => activation::relu(output),
                    Activation::Gelu => activation::gelu(output),
                    Activation::Silu => activation::silu(output),
                    Activation::TanhGelu => activation::gelu_approximate(output),
                }
            }
        }
    }
}

fn stack(
    parameters: &mut impl Parameters,
    names: &[String],
    part: &str,
    shape: [usize; 2],
    axis: usize,
) -> Result<Tensor<2>> {
    let parts = names.iter().map(|name| parameters.matrix(&format!("{name}.{part}"), shape));
    let mut parts = parts.collect::<Result<Vec<_>>>()?;
    Ok(if parts.len() == 1 { parts.remove(0) } else { Tensor::cat(parts, axis) })
}
