//! Scoring every word of a sequence as the head of every other.

use burn::tensor::activation::softmax;
use burn::tensor::{Int, Tensor, TensorData};
use rten_simd::SimdOp;

use super::host::{Host, indices};
use crate::model::Layout;
use crate::model::kernels::attention::{BestHeads, distance_index};

/// `[rows, stride]` logits for a padded layout, from two `[rows, depth]` views of the words and a bias by distance.
pub fn arc_logits(dependents: Tensor<2>, heads: Tensor<2>, distances: Tensor<2>, layout: &Layout) -> Tensor<2> {
    let ([rows, depth], device, entries) = (heads.dims(), heads.device(), distances.dims()[1]);
    let (count, stride) = (layout.count(), rows / layout.count());
    let pairs: Vec<_> =
        (0..stride * stride).map(|pair| distance_index(pair / stride, pair % stride, entries)).collect();
    let bias = distances.select(1, indices(&pairs, [pairs.len()], &device)).reshape([1, stride, stride]);
    let products =
        dependents.reshape([count, stride, depth]).matmul(heads.reshape([count, stride, depth]).swap_dims(1, 2));
    (products + bias + layout.padding_bias(&device).reshape([count, 1, stride])).reshape([rows, stride])
}

/// Each row's `COUNT` likeliest heads, as positions in its sequence, and their probabilities. Both are `[rows, COUNT]`.
pub fn best_heads<const COUNT: usize>(
    dependents: Tensor<2>,
    heads: Tensor<2>,
    distances: Tensor<2>,
    layout: &Layout,
) -> (Tensor<2, Int>, Tensor<2>) {
    let (shape, device) = ([layout.rows(), COUNT], heads.device());
    let Some(stride) = layout.stride() else {
        let [dependents, heads, distances] = [dependents, heads, distances].map(Host::new);
        let (dependents, heads, distances) = (dependents.values(), heads.values(), distances.values());
        let (positions, probabilities) = BestHeads::<COUNT> { dependents, heads, distances, layout }.dispatch();
        return (Tensor::from_data(TensorData::new(positions, shape), &device), Host::tensor(probabilities, shape));
    };
    let mut left = softmax(arc_logits(dependents, heads, distances, layout), 1);
    let columns = indices(&Vec::from_iter(0..stride), [1, stride], &device).expand([shape[0], stride]);
    let (mut positions, mut probabilities) = (Vec::new(), Vec::new());
    for _ in 0..COUNT {
        let position = left.clone().argmax(1);
        probabilities.push(left.clone().gather(1, position.clone()));
        left = left.mask_fill(columns.clone().equal(position.clone().expand([shape[0], stride])), 0.0);
        positions.push(position);
    }
    (Tensor::cat(positions, 1), Tensor::cat(probabilities, 1))
}
