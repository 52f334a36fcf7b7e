//! A bidirectional LSTM layer.

use std::sync::Arc;

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::{Autodiff, Flex};
use burn::tensor::Tensor;
use burn::tensor::activation::sigmoid;

use super::Linear;
use super::host::Host;
use crate::error::Result;
use crate::model::kernels::Dense;
use crate::model::kernels::lstm::{self, Tape};
use crate::model::{Layout, Parameters, Precision};

pub struct BiLstm {
    gates: Linear,
    recurrent: Recurrent,
}

enum Recurrent {
    Packed([Dense; 2]),
    /// `[8 * units, units]`: the forward direction's four gates, then the backward's.
    Portable(Tensor<2>),
}

impl BiLstm {
    /// A layer from `width` to `width`, half of it for each direction.
    pub fn load(parameters: &mut impl Parameters, name: &str, width: usize) -> Result<Self> {
        let weight = parameters.matrix(&format!("{name}.recurrent"), [4 * width, width / 2])?;
        Ok(Self {
            gates: Linear::load(parameters, &format!("{name}.gates"), width, 4 * width)?,
            recurrent: match parameters.packing() {
                Some(precision) => Recurrent::Packed(pack_directions(weight, precision)),
                None => Recurrent::Portable(weight),
            },
        })
    }

    pub fn forward(&self, input: Tensor<2>, layout: &Layout) -> Tensor<2> {
        let (shape, gates) = (input.dims(), self.gates.forward(input));
        match &self.recurrent {
            Recurrent::Packed(packed) => {
                Host::tensor(lstm::scan(Host::new(gates).values(), packed, layout, None), shape)
            }
            Recurrent::Portable(weight) if gates.device().is_autodiff() => recorded_scan(gates, weight.clone(), layout),
            Recurrent::Portable(weight) => portable_scan(gates, weight.clone(), layout),
        }
    }
}

/// The two halves of a matrix, as layers without a bias.
fn pack_directions(weight: Tensor<2>, precision: Precision) -> [Dense; 2] {
    let (outputs, weight) = (weight.dims()[0] / 2, Host::new(weight));
    let (forward, backward) = weight.values().split_at(weight.values().len() / 2);
    [forward, backward].map(|weight| Dense::new(weight, vec![0.0; outputs], precision))
}

/// Both directions advance in one batched product a step.
fn portable_scan(gates: Tensor<2>, weight: Tensor<2>, layout: &Layout) -> Tensor<2> {
    let (units, device) = (weight.dims()[1], gates.device());
    let (count, stride) = (layout.count(), layout.rows() / layout.count());
    // Padding shuts every gate, so the backward direction reaches a sequence's end with an empty state.
    let gates = (gates + layout.padding_bias(&device)).reshape([count, stride, 2, 4 * units]).permute([1, 2, 0, 3]);
    let reverse_backward =
        |steps: Tensor<4>| Tensor::cat(vec![steps.clone().narrow(1, 0, 1), steps.narrow(1, 1, 1).flip([0])], 1);
    let gates = reverse_backward(gates);
    let weight = weight.reshape([1, 2, 4 * units, units]).swap_dims(2, 3);
    let mut state = Tensor::<4>::zeros([1, 2, count, units], &device);
    let mut cell = state.clone();
    let states = (0..stride).map(|step| {
        let sums = state.clone().matmul(weight.clone()) + gates.clone().narrow(0, step, 1);
        let [input, forget, candidate, output] = [0, 1, 2, 3].map(|gate| sums.clone().narrow(3, gate * units, units));
        // Some GPUs' tanh gives NaN for large arguments.
        let squash = |values: Tensor<4>| values.clamp(-10.0, 10.0).tanh();
        cell = sigmoid(forget) * cell.clone() + sigmoid(input) * squash(candidate);
        state = sigmoid(output) * squash(cell.clone());
        state.clone()
    });
    reverse_backward(Tensor::cat(states.collect(), 0)).permute([2, 0, 1, 3]).reshape([layout.rows(), 2 * units])
}

/// The kernel as one node of burn's graph. A node for each operation of each step would be several times slower.
fn recorded_scan(gates: Tensor<2>, weight: Tensor<2>, layout: &Layout) -> Tensor<2> {
    let (units, plain_weight) = (weight.dims()[1], weight.clone().inner());
    let mut tape = Tape::new(layout.rows(), units);
    let packed = pack_directions(plain_weight.clone(), Precision::F32);
    let states = lstm::scan(Host::new(gates.clone().inner()).values(), &packed, layout, Some(&mut tape));
    let states = primitive(Host::tensor(states, [layout.rows(), 2 * units]));
    let parents =
        [gates, weight].map(|tensor| tensor.try_into_primitive::<Autodiff<Flex>>().expect("training is on the CPU"));
    let node = ScanGradient.prepare::<NoCheckpointing>(parents.each_ref().map(|parent| parent.node()));
    Tensor::from_primitive::<Autodiff<Flex>>(match node.compute_bound().stateful() {
        OpsKind::Tracked(node) => node.finish((Arc::new(tape), plain_weight, layout.clone()), states),
        OpsKind::UnTracked(node) => node.finish(states),
    })
}

fn primitive(tensor: Tensor<2>) -> burn::backend::flex::FlexTensor {
    tensor.try_into_primitive::<Flex>().expect("training is on the CPU")
}

#[derive(Debug)]
struct ScanGradient;

impl Backward<Flex, 2> for ScanGradient {
    type State = (Arc<Tape>, Tensor<2>, Layout);

    fn backward(self, ops: Ops<Self::State, 2>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let (tape, weight, layout) = ops.state;
        let (rows, units) = (layout.rows(), weight.dims()[1]);
        let transposed = weight.reshape([2, 4 * units, units]).swap_dims(1, 2).reshape([2 * units, 4 * units]);
        let of_states = Host::from(gradients.consume::<Flex>(&ops.node));
        let of_gates = lstm::gradient(of_states.values(), &pack_directions(transposed, Precision::F32), &layout, &tape);
        let of_gates = Host::tensor(of_gates, [rows, 8 * units]);
        let earlier = Host::tensor(Arc::unwrap_or_clone(tape).earlier_states, [rows, 2 * units]);
        let of_weight = [0, 1].map(|direction| {
            let of_gates = of_gates.clone().narrow(1, direction * 4 * units, 4 * units);
            of_gates.transpose().matmul(earlier.clone().narrow(1, direction * units, units))
        });
        for (parent, gradient) in ops.parents.into_iter().zip([of_gates, Tensor::cat(of_weight.into(), 0)]) {
            if let Some(parent) = parent {
                gradients.register::<Flex>(parent.id, primitive(gradient));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use burn::tensor::Device;

    use super::super::{floats, read_floats};
    use super::*;
    use crate::model::kernels::random_values;

    #[test]
    fn the_kernel_and_its_gradient_match_burns() {
        let (device, layout, units) = (Device::flex().autodiff(), Layout::padded([2, 5, 1], 5), 16);
        let random = |shape: [usize; 2], seed| floats(random_values(shape[0] * shape[1], seed), shape, &device);
        let [kernel, portable] = [recorded_scan, portable_scan].map(|scan| {
            let gates = random([layout.rows(), 8 * units], 1).require_grad();
            let weight = random([8 * units, units], 2).require_grad();
            let states = scan(gates.clone(), weight.clone(), &layout);
            let gradients = (states.clone() * random(states.dims(), 3)).sum().backward();
            let results = [states.inner(), gates.grad(&gradients).unwrap(), weight.grad(&gradients).unwrap()];
            results.map(|tensor| read_floats(tensor).unwrap()).concat()
        });
        for (index, (kernel, portable)) in kernel.iter().zip(&portable).enumerate() {
            assert!((kernel - portable).abs() < 1e-4, "value {index}: {kernel} against {portable}");
        }
    }
}
