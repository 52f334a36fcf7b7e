//! Trainable parameters and their optimiser.

use std::collections::BTreeMap;
use std::path::Path;

use burn::optim::{AdamW, AdamWConfig, AdamWState, Optimizer};
use burn::tensor::activation::log_softmax;
use burn::tensor::{Device, Tensor};
use fastrand::Rng;
use serde::Serialize;

use crate::error::Result;
use crate::model::layers::{floats, read_floats};
use crate::model::{Parameters, Precision, Weights, half_bytes, save_weights};

/// The share of training over which the learning rate rises. It then falls evenly to 0.
const WARM_UP: f64 = 0.04;
/// The learning rate of pretrained layers, as a share of the rest's.
const TUNING: f64 = 0.08;

/// Hands a network its parameters, creating each when it is first asked for. A network is built anew for each step.
pub struct Learner {
    parameters: BTreeMap<String, (Tensor<2>, Option<AdamWState<2>>)>,
    optimiser: AdamW,
    peak_rate: f64,
    /// Where the parameters start, if not at random.
    pub start: Option<Weights>,
    /// A network whose layers are being fine-tuned.
    pretrained: Option<Weights>,
    pub device: Device,
    pub random: Rng,
}

impl Learner {
    pub fn new(peak_rate: f64, seed: u64) -> Self {
        let optimiser = AdamWConfig::new().with_beta_2(0.97).with_epsilon(1e-7).with_weight_decay(0.05).build();
        let (device, random) = (Device::flex().autodiff(), Rng::with_seed(seed));
        Self { parameters: BTreeMap::new(), optimiser, peak_rate, start: None, pretrained: None, device, random }
    }

    /// Any of this encoder's layers that is asked for starts as it is there, and learns slowly.
    pub fn above(self, encoder: &Weights) -> Self {
        Self { pretrained: Some(encoder.clone()), ..self }
    }

    fn pretrained(&self, name: &str) -> Option<&Weights> {
        self.pretrained.as_ref().filter(|_| name.contains(".layer."))
    }

    /// Sets a matrix. It is saved with the rest, and learns on if a loss depends on it.
    pub fn fix(&mut self, name: &str, shape: [usize; 2], values: Vec<f32>) {
        let value = floats(values, shape, &self.device);
        self.parameters
            .insert(name.to_owned(), (if self.device.is_autodiff() { value.require_grad() } else { value }, None));
    }

    /// Ends the learning. A network that is built from then on records nothing for a gradient, and runs on the kernels.
    pub fn freeze(&mut self) {
        self.parameters.values_mut().for_each(|(value, state)| (*value, *state) = (value.clone().inner(), None));
        self.device = Device::flex();
    }

    /// Lowers `loss` and returns its value. `progress` runs from 0 to 1 over the whole training.
    pub fn step(&mut self, loss: Tensor<1>, progress: f64) -> Result<f32> {
        let rate = self.peak_rate * (progress / WARM_UP).min((1.0 - progress) / (1.0 - WARM_UP));
        let mut gradients = loss.backward();
        for (name, (value, state)) in std::mem::take(&mut self.parameters) {
            let entry = match value.grad_remove(&mut gradients) {
                Some(gradient) => {
                    let rate = if self.pretrained(&name).is_some() { TUNING * rate } else { rate };
                    let (value, state) = self.optimiser.step(rate, value.inner(), gradient, state);
                    (Tensor::from_inner(value).require_grad(), state)
                }
                None => (value, state),
            };
            self.parameters.insert(name, entry);
        }
        Ok(read_floats(loss.inner())?[0])
    }

    /// Multiplies a share of `values` by 0, and the rest by what keeps their mean.
    pub fn drop_out(&mut self, values: &mut [f32], share: f32) {
        let mut draws = vec![0; values.len()];
        self.random.fill(&mut draws);
        let least = (share * 256.0) as u8;
        let boost = 256.0 / (256.0 - f32::from(least));
        for (value, draw) in values.iter_mut().zip(draws) {
            *value *= if draw < least { 0.0 } else { boost };
        }
    }

    /// What [`Weights::checksum`] gives once the parameters are saved.
    pub fn checksum(&self) -> Result<String> {
        let mut hasher = blake3::Hasher::new();
        for (value, _) in self.parameters.values() {
            hasher.update(&half_bytes(&read_floats(value.clone().inner())?));
        }
        Ok(hasher.finalize().to_string())
    }

    pub fn save(&self, path: &Path, description: &impl Serialize) -> Result<()> {
        let matrices = self
            .parameters
            .iter()
            .map(|(name, (value, _))| Ok((name.as_str(), value.dims(), read_floats(value.clone().inner())?)));
        save_weights(path, &matrices.collect::<Result<Vec<_>>>()?, description)
    }
}

impl Parameters for Learner {
    fn matrix(&mut self, name: &str, shape: [usize; 2]) -> Result<Tensor<2>> {
        if let Some((value, _)) = self.parameters.get(name) {
            return Ok(value.clone());
        }
        let bound = if name.ends_with("bias") { 0.0 } else { (shape[1] as f32).sqrt().recip() };
        let values = match self.start.as_ref().or(self.pretrained(name)) {
            Some(weights) => weights.table(name, shape)?.values(),
            None => (0..shape[0] * shape[1]).map(|_| bound * (2.0 * self.random.f32() - 1.0)).collect(),
        };
        self.fix(name, shape, values);
        self.matrix(name, shape)
    }

    fn packing(&self) -> Option<Precision> {
        (!self.device.is_autodiff()).then_some(Precision::F32)
    }
}

/// The summed cross-entropy of `[rows, classes]` logits. `targets` gives (row, class, weight).
pub fn cross_entropy(logits: Tensor<2>, targets: impl IntoIterator<Item = (usize, usize, f32)>) -> Tensor<1> {
    let (shape, device) = (logits.dims(), logits.device());
    let mut weights = vec![0.0; shape[0] * shape[1]];
    for (row, class, weight) in targets {
        weights[row * shape[1] + class] -= weight;
    }
    (log_softmax(logits, 1) * floats(weights, shape, &device)).sum()
}
