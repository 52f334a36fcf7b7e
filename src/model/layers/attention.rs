//! Multi-head attention that also returns its maps.

use burn::tensor::Tensor;
use burn::tensor::activation::softmax;
use rten_simd::SimdOp;

use super::host::{Host, floats, indices};
use crate::model::Layout;
use crate::model::kernels::attention::{HostBias, PackedAttention};

/// What is added to the products of queries and keys.
#[derive(Clone, Copy)]
pub enum Bias<'a> {
    None,
    /// Each sequence's `[heads, side, side]`, by key and then query, a side being the stride or else the length.
    /// If the heads share theirs, it is stored once.
    Pairs {
        pairs: &'a Tensor<1>,
        is_shared: bool,
    },
    /// DeBERTa's terms between a piece's content and its distance from the other. `rows` is the layer's
    /// `[buckets, 3 * width]` for the distances, and `bucket` gives the row for a query's position less a key's.
    Disentangled {
        rows: &'a Tensor<2>,
        bucket: &'a (dyn Fn(isize) -> usize + Sync),
    },
}

/// Other sequences to attend to, one for each of the batch.
pub struct Memory {
    pub rows: Tensor<2>,
    pub layout: Layout,
}

pub struct Attention<'a> {
    pub heads: usize,
    pub scale: f32,
    pub layout: &'a Layout,
    pub bias: Bias<'a>,
    /// Weights for each channel and head.
    pub mix: &'a [&'a [f32]],
}

impl Attention<'_> {
    /// `input` has queries, keys and values side by side, or queries alone if `memory` has the other two.
    ///
    /// Gives the context and, unless all of `mix` is 0, each sequence's `[channels, side, side]` maps.
    pub fn run(mut self, input: Tensor<2>, memory: Option<Memory>) -> (Tensor<2>, Option<Tensor<1>>) {
        let width = input.dims()[1] / if memory.is_some() { 1 } else { 3 };
        let memory = memory.unwrap_or_else(|| Memory { rows: input.clone(), layout: self.layout.clone() });
        if self.mix.iter().copied().flatten().all(|&weight| weight == 0.0) {
            self.mix = &[];
        }
        match self.layout.stride().zip(memory.layout.stride()) {
            Some(strides) => self.padded(input, memory, width, strides),
            None => self.packed(input, memory, width),
        }
    }

    fn packed(self, input: Tensor<2>, memory: Memory, width: usize) -> (Tensor<2>, Option<Tensor<1>>) {
        let Self { heads, scale, layout, mix, .. } = self;
        let (input, rows, host) = (Host::new(input), Host::new(memory.rows), std::cell::OnceCell::new());
        let bias = match self.bias {
            Bias::None => HostBias::None,
            Bias::Pairs { pairs, is_shared } => {
                HostBias::Pairs { rest: host.get_or_init(|| Host::new(pairs.clone())).values(), is_shared }
            }
            Bias::Disentangled { rows, bucket } => {
                HostBias::Disentangled { rows: host.get_or_init(|| Host::new(rows.clone())).values(), bucket }
            }
        };
        let (queries, keys_values) = ((input.values(), layout), (rows.values(), &memory.layout));
        let (context, maps) = PackedAttention { queries, keys_values, width, heads, scale, bias, mix }.dispatch();
        let size = maps.len();
        (Host::tensor(context, [layout.rows(), width]), (size > 0).then(|| Host::tensor(maps, [size])))
    }

    fn padded(
        self,
        input: Tensor<2>,
        memory: Memory,
        width: usize,
        (stride, key_stride): (usize, usize),
    ) -> (Tensor<2>, Option<Tensor<1>>) {
        let Self { heads, scale, layout, mix, .. } = self;
        let (count, device, first_key) = (layout.count(), input.device(), memory.rows.dims()[1] - 2 * width);
        // `[sequences, heads, rows, depth]`
        let split = |rows: &Tensor<2>, column: usize, count: usize| {
            let shape = [count, rows.dims()[0] / count, heads, width / heads];
            rows.clone().narrow(1, column, width).reshape(shape).swap_dims(1, 2)
        };
        let (queries, keys) = (split(&input, 0, count), split(&memory.rows, first_key, count));
        let products = queries.clone().matmul(keys.clone().swap_dims(2, 3));
        let logits = match self.bias {
            Bias::None => products * scale,
            Bias::Pairs { pairs, is_shared } => {
                products * scale
                    + pairs.clone().reshape([count, if is_shared { 1 } else { heads }, stride, stride]).swap_dims(2, 3)
            }
            Bias::Disentangled { rows, bucket } => {
                let term = |content: Tensor<4>, column: usize, sign: isize| {
                    let distance = |pair: usize| sign * ((pair / stride) as isize - (pair % stride) as isize);
                    let buckets = Vec::from_iter((0..stride * stride).map(|pair| bucket(distance(pair))));
                    let buckets =
                        indices(&buckets, [1, 1, stride, stride], &device).expand([count, heads, stride, stride]);
                    (content * scale).matmul(split(rows, column, 1).swap_dims(2, 3)).gather(3, buckets)
                };
                products * scale + term(queries, width, 1) + term(keys, 0, -1).swap_dims(2, 3)
            }
        };
        let shares = softmax(logits + memory.layout.padding_bias(&device).reshape([count, 1, 1, key_stride]), 3);
        let maps = (!mix.is_empty()).then(|| {
            let weights = floats(mix.concat(), [1, mix.len(), heads, 1], &device);
            let weighted = shares.clone().reshape([count, 1, heads, stride * key_stride]) * weights;
            weighted.sum_dim(2).reshape([count * mix.len() * stride * key_stride])
        });
        let context = shares.matmul(split(&memory.rows, first_key + width, count));
        (context.swap_dims(1, 2).reshape([layout.rows(), width]), maps)
    }
}

#[cfg(test)]
mod tests {
    use burn::tensor::Device;

    use super::super::read_floats;
    use super::*;
    use crate::model::kernels::random_values;

    /// One sequence that fills its stride has the same rows in either layout.
    #[test]
    fn the_portable_form_agrees_with_the_kernel() {
        let (length, keys, heads, width, device) = (7, 5, 2, 8, Device::flex());
        let matrix =
            |rows: usize, columns: usize| floats(random_values(rows * columns, rows as u64), [rows, columns], &device);
        let (pairs, distances) = (matrix(heads * length, length).flatten(0, 1), matrix(6, 3 * width));
        let bucket = |distance: isize| (distance + 3).clamp(0, 5) as usize;
        let biases = [
            Bias::None,
            Bias::Pairs { pairs: &pairs, is_shared: false },
            Bias::Disentangled { rows: &distances, bucket: &bucket },
        ];
        for (bias, is_crossed) in biases.map(|bias| (bias, false)).into_iter().chain([(Bias::None, true)]) {
            let layouts: [fn(usize) -> Layout; 2] =
                [|rows| Layout::packed([rows]), |rows| Layout::padded([rows], rows)];
            let [kernel, portable] = layouts.map(|layout| {
                let memory = is_crossed.then(|| Memory { rows: matrix(keys, 2 * width), layout: layout(keys) });
                let input = matrix(length, if is_crossed { width } else { 3 * width });
                read_floats(
                    Attention { heads, scale: 0.7, layout: &layout(length), bias, mix: &[] }.run(input, memory).0,
                )
                .unwrap()
            });
            assert!(
                kernel.len() == length * width
                    && kernel.iter().zip(&portable).all(|(one, other)| (one - other).abs() < 1e-5)
            );
        }
    }
}
