//! Multi-head self-attention that also returns its maps.

use burn::tensor::Tensor;
use burn::tensor::activation::softmax;
use rten_simd::SimdOp;

use super::host::{Host, floats};
use crate::model::Layout;
use crate::model::kernels::attention::SelfAttention;

/// Takes `[rows, 3 * width]` and weights for each channel and head. Gives the context, `[rows, width]`, and unless
/// all the weights are 0, each sequence's `[channels, side, side]` maps, a side being the stride or else the length.
pub fn attend(
    query_key_value: Tensor<2>,
    heads: usize,
    layout: &Layout,
    mix: &[&[f32]],
) -> (Tensor<2>, Option<Tensor<1>>) {
    let (shape, device) = ([layout.rows(), query_key_value.dims()[1] / 3], query_key_value.device());
    let mix = if mix.iter().copied().flatten().all(|&weight| weight == 0.0) { &[] } else { mix };
    let Some(stride) = layout.stride() else {
        let input = Host::new(query_key_value);
        let (context, maps) = SelfAttention { query_key_value: input.values(), heads, layout, mix }.dispatch();
        let size = maps.len();
        return (Host::tensor(context, shape), (size > 0).then(|| Host::tensor(maps, [size])));
    };
    let (count, depth) = (layout.count(), shape[1] / heads);
    let split = query_key_value.reshape([count, stride, 3 * heads, depth]).swap_dims(1, 2);
    let [queries, keys, values] = [0, 1, 2].map(|part| split.clone().narrow(1, part * heads, heads));
    let logits = queries.matmul(keys.swap_dims(2, 3)) / (depth as f32).sqrt();
    let shares = softmax(logits + layout.padding_bias(&device).reshape([count, 1, 1, stride]), 3);
    let maps = (!mix.is_empty()).then(|| {
        let weights = floats(mix.concat(), [1, mix.len(), heads, 1], &device);
        let weighted = shares.clone().reshape([count, 1, heads, stride * stride]) * weights;
        weighted.sum_dim(2).reshape([count * mix.len() * stride * stride])
    });
    (shares.matmul(values).swap_dims(1, 2).reshape(shape), maps)
}
