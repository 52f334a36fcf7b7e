//! Scores between all pairs of rows of one sequence, shared by attention and by the choice of heads.
#![allow(unsafe_code)]

use rten_simd::ops::{BitOps, FloatOps, NumOps};
use rten_simd::{Isa, SimdUnaryOp};

const TILE_ROWS: usize = 4;
/// Lower logits count as this, whose exponential is still a normal float: subnormal arithmetic is slow.
const LOWEST_LOGIT: f32 = -60.0;

/// A matrix whose rows and columns may each be spread out.
#[derive(Clone, Copy)]
pub struct Strided<'a> {
    pub values: &'a [f32],
    pub shape: [usize; 2],
    pub steps: [usize; 2],
}

/// The width to which [`product`] needs a row padded.
#[inline(always)]
pub fn padded<I: Isa>(isa: I, width: usize) -> usize {
    width.next_multiple_of(2 * isa.f32().len())
}

/// `output` = `left` × `right`, where the last two have rows of `width`. Too small to be worth packing.
#[inline(always)]
pub fn product<I: Isa>(isa: I, left: Strided, right: &[f32], width: usize, output: &mut [f32]) {
    let (ops, [rows, depth], [row_step, depth_step]) = (isa.f32(), left.shape, left.steps);
    assert!(rows > 0 && depth > 0 && (rows - 1) * row_step + (depth - 1) * depth_step < left.values.len());
    assert!(width == padded(isa, width) && depth * width <= right.len());
    for first in (0..rows).step_by(TILE_ROWS) {
        // The last tile repeats the last row.
        let tile: [usize; TILE_ROWS] = std::array::from_fn(|index| (first + index).min(rows - 1));
        for column in (0..width).step_by(2 * ops.len()) {
            let mut sums = [[ops.zero(); 2]; TILE_ROWS];
            for inner in 0..depth {
                // SAFETY: the assertions above cover the last element of each matrix that these loops reach.
                unsafe {
                    let start = right.as_ptr().add(inner * width + column);
                    let (low, high) = (ops.load_ptr(start), ops.load_ptr(start.add(ops.len())));
                    for index in 0..TILE_ROWS {
                        let factor = ops.splat(*left.values.get_unchecked(tile[index] * row_step + inner * depth_step));
                        sums[index] =
                            [ops.mul_add(factor, low, sums[index][0]), ops.mul_add(factor, high, sums[index][1])];
                    }
                }
            }
            for index in 0..TILE_ROWS {
                let output = &mut output[tile[index] * width + column..];
                ops.store(sums[index][0], output);
                ops.store(sums[index][1], &mut output[ops.len()..]);
            }
        }
    }
}

/// `[key, query]` scores. Queries run along the vector lanes, so that a softmax over keys needs no shuffle.
#[derive(Default)]
pub struct Pairs {
    pub scores: Vec<f32>,
    pub width: usize,
    /// `[depth, width]`: the queries, scaled.
    pub transposed: Vec<f32>,
    queries: usize,
}

impl Pairs {
    /// Dot products times `scale`. Both matrices have contiguous rows.
    #[inline(always)]
    pub fn score<I: Isa>(&mut self, isa: I, queries: Strided, keys: Strided, scale: f32) {
        let [length, depth] = queries.shape;
        (self.queries, self.width) = (length, padded(isa, length));
        self.transposed.clear();
        self.transposed.resize(depth * self.width, 0.0);
        for query in 0..length {
            let values = &queries.values[query * queries.steps[0]..][..depth];
            for (column, value) in self.transposed.chunks_exact_mut(self.width).zip(values) {
                column[query] = value * scale;
            }
        }
        self.scores.resize(keys.shape[0] * self.width, 0.0);
        product(isa, keys, &self.transposed, self.width, &mut self.scores);
    }

    #[inline(always)]
    pub fn softmax<I: Isa>(&mut self, isa: I) {
        let ops = isa.f32();
        for column in (0..self.queries).step_by(ops.len()) {
            let (mut highest, mut total) = (ops.splat(f32::MIN), ops.zero());
            for row in self.scores.chunks_exact(self.width) {
                highest = ops.max(highest, ops.load(&row[column..]));
            }
            for row in self.scores.chunks_exact_mut(self.width) {
                let logit = ops.max(ops.sub(ops.load(&row[column..]), highest), ops.splat(LOWEST_LOGIT));
                let power = rten_vecmath::Exp::apply(isa, logit);
                total = ops.add(total, power);
                ops.store(power, &mut row[column..]);
            }
            let share = ops.reciprocal(total);
            for row in self.scores.chunks_exact_mut(self.width) {
                ops.store(ops.mul(ops.load(&row[column..]), share), &mut row[column..]);
            }
        }
    }
}
