//! Operations on single rows.

use rten_simd::SimdOp;
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquare, SumSquareSub};

use super::vectorised;

pub fn add_to(sum: &mut [f32], other: &[f32]) {
    vectorised(
        #[inline(always)]
        || {
            for (sum, other) in sum.iter_mut().zip(other) {
                *sum += other;
            }
        },
    );
}

/// Replaces each row of `values` by the layer norm of its sum with a row of `residual`.
pub fn normalise_sum(values: &mut [f32], residual: &[f32], scale: &[f32], bias: &[f32], epsilon: f32) {
    let width = scale.len();
    for (row, residual) in values.chunks_exact_mut(width).zip(residual.chunks_exact(width)) {
        add_to(row, residual);
        let mean = Sum::new(row).dispatch() / width as f32;
        let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
        let options = NormalizeOptions {
            pre_scale_bias: mean,
            scale: (variance + epsilon).sqrt().recip(),
            element_scale: Some(scale),
            element_bias: Some(bias),
            bias: 0.0,
        };
        Normalize::new_mut(row, options).dispatch();
    }
}

/// Divides each row of `values` by its root mean square, and scales it.
pub fn normalise_size(values: &mut [f32], scale: &[f32], epsilon: f32) {
    for row in values.chunks_exact_mut(scale.len()) {
        let size = (SumSquare::new(row).dispatch() / scale.len() as f32 + epsilon).sqrt();
        let options = NormalizeOptions { scale: size.recip(), element_scale: Some(scale), ..Default::default() };
        Normalize::new_mut(row, options).dispatch();
    }
}

/// Sets `mean` to the mean of one or more `rows` of its length.
pub fn mean_of(rows: &[f32], mean: &mut [f32]) {
    let (first, others) = rows.split_at(mean.len());
    mean.copy_from_slice(first);
    if !others.is_empty() {
        others.chunks_exact(first.len()).for_each(|row| add_to(mean, row));
        let share = first.len() as f32 / rows.len() as f32;
        mean.iter_mut().for_each(|value| *value *= share);
    }
}

/// Scales a vector to length 1, unless it is 0.
pub fn make_unit(vector: &mut [f32]) {
    let size = dot(vector, vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|value| *value /= size);
}

pub fn dot(one: &[f32], other: &[f32]) -> f32 {
    const LANES: usize = 16;
    let ((whole, rest), (other_whole, other_rest)) = (one.as_chunks::<LANES>(), other.as_chunks::<LANES>());
    vectorised(
        #[inline(always)]
        || {
            let mut sums = [0.0; LANES];
            for (one, other) in whole.iter().zip(other_whole) {
                for lane in 0..LANES {
                    sums[lane] += one[lane] * other[lane];
                }
            }
            sums.into_iter().chain(rest.iter().zip(other_rest).map(|(one, other)| one * other)).sum()
        },
    )
}
