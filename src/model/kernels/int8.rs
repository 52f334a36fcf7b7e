//! Products in 8 bits: weights scaled per output, activations per row.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::ops::{BitOps, FloatOps, NarrowSaturate, NumOps};
use rten_simd::{Isa, SimdOp};
use rten_tensor::NdTensorView;

use super::vectorised;
#[cfg(target_arch = "x86_64")]
use super::x86::{Instructions, Panels};

/// Inputs are padded to a multiple of this: four vectors of the widest kind.
const INPUT_MULTIPLE: usize = 64;
/// The x86 kernels' tiles divide these.
const ROW_MULTIPLE: usize = 6;
const OUTPUT_MULTIPLE: usize = 32;
/// The AVX2 kernel sums the products of this many inputs in two 16-bit lanes before it widens them.
pub const RUN: usize = 16;
/// The most that a lane's weights of one sign may add up to, for activations of up to 255 not to overflow it.
const LANE_LIMIT: f32 = 127.0;

thread_local! {
    // Making one asks the processor what it supports, which in a virtual machine takes as long as a product.
    static LIBRARY: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

enum Packed {
    #[cfg(target_arch = "x86_64")]
    X86(Panels),
    /// rten-gemm chooses between Arm dot products and portable code. The sums are the same integers.
    Library(PackedBMatrix<i8>),
}

pub struct Int8Matrix {
    packed: Packed,
    inputs: usize,
    /// For each output, the value of one step of its weights, and the sum of its rounded weights.
    steps: Vec<f32>,
    totals: Vec<f32>,
}

pub struct Scratch {
    bytes: Vec<u8>,
    sums: Vec<i32>,
    /// A row's values are `low + step * byte`.
    scales: Vec<(f32, f32)>,
}

impl Int8Matrix {
    /// `weight` is `[outputs, inputs]`.
    pub fn new(weight: &[f32], inputs: usize) -> Self {
        let (outputs, depth) = (weight.len() / inputs, inputs.next_multiple_of(INPUT_MULTIPLE));
        let mut rounded = vec![0; outputs.next_multiple_of(OUTPUT_MULTIPLE) * depth];
        let (mut steps, mut totals) = (Vec::new(), Vec::new());
        let mut padded = vec![0.0; depth];
        for (weights, rounded) in weight.chunks(inputs).zip(rounded.chunks_mut(depth)) {
            padded[..inputs].copy_from_slice(weights);
            let step = round_weights(&padded, rounded);
            totals.push(step * rounded.iter().map(|&weight| i32::from(weight)).sum::<i32>() as f32);
            steps.push(step);
        }
        Self { packed: Packed::new(&rounded, depth), inputs, steps, totals }
    }

    fn padded_shape(&self) -> (usize, usize) {
        (self.inputs.next_multiple_of(INPUT_MULTIPLE), self.steps.len().next_multiple_of(OUTPUT_MULTIPLE))
    }

    /// Room to [`multiply`](Self::multiply) up to `rows` rows.
    pub fn scratch(&self, rows: usize) -> Scratch {
        let ((depth, width), rows) = (self.padded_shape(), rows.next_multiple_of(ROW_MULTIPLE));
        Scratch { bytes: vec![0; rows * depth], sums: vec![0; rows * width], scales: Vec::with_capacity(rows) }
    }

    pub fn multiply(&self, input: &[f32], bias: &[f32], scratch: &mut Scratch, output: &mut [f32]) {
        let (depth, width) = self.padded_shape();
        let rows = input.chunks(self.inputs).zip(scratch.bytes.chunks_mut(depth));
        scratch.scales.clear();
        scratch.scales.extend(rows.map(|(values, bytes)| Quantise { values, bytes }.dispatch()));
        self.packed.multiply(&scratch.bytes, [scratch.scales.len(), depth, width], &mut scratch.sums);
        vectorised(
            #[inline(always)]
            || {
                let rows = output.chunks_mut(bias.len()).zip(scratch.sums.chunks(width)).zip(&scratch.scales);
                for ((output, sums), &(low, step)) in rows {
                    let count = output.len();
                    let (sums, steps, totals) = (&sums[..count], &self.steps[..count], &self.totals[..count]);
                    let bias = &bias[..count];
                    for index in 0..count {
                        output[index] = sums[index] as f32 * steps[index] * step + (totals[index] * low + bias[index]);
                    }
                }
            },
        );
    }
}

impl Packed {
    fn new(weights: &[i8], depth: usize) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(instructions) = Instructions::available().next() {
            return Self::X86(Panels::new(weights, depth, instructions));
        }
        Self::library(weights, depth)
    }

    fn library(weights: &[i8], depth: usize) -> Self {
        let weights = NdTensorView::from_data([weights.len() / depth, depth], weights);
        Self::Library(LIBRARY.with(|library| library.prepack_b(weights.transposed())))
    }

    fn multiply(&self, bytes: &[u8], [rows, depth, width]: [usize; 3], sums: &mut [i32]) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::X86(panels) => panels.multiply(bytes, rows, sums),
            Self::Library(packed) => {
                let bytes = GemmInputA::Unpacked(NdTensorView::from_data([rows, depth], &bytes[..rows * depth]));
                let (sums, packed) = (&mut sums[..rows * width], GemmInputB::Packed(packed));
                LIBRARY
                    .with(|library| library.gemm(sums, bytes, packed, GemmOptions::default()))
                    .expect("the shapes agree");
            }
        }
    }
}

/// Rounds one output's weights as finely as the 16-bit lanes allow, and returns the step.
fn round_weights(weights: &[f32], rounded: &mut [i8]) -> f32 {
    // Adding this leaves a float's nearest integer in its lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    vectorised(
        #[inline(always)]
        || {
            // Rounding adds at most a half to each of a lane's weights.
            let step = heaviest_lane(weights).max(1e-20) / (LANE_LIMIT - (RUN / 4) as f32);
            let per_step = step.recip();
            for (weight, rounded) in weights.iter().zip(rounded) {
                *rounded = (weight * per_step + ROUNDER).to_bits() as i8;
            }
            step
        },
    )
}

/// The largest total of same-signed weights in any lane. Each group of four inputs gives two to either lane.
#[inline(always)]
fn heaviest_lane(weights: &[f32]) -> f32 {
    let mut heaviest = 0.0f32;
    for run in weights.as_chunks::<RUN>().0 {
        let (mut sums, mut sizes) = ([0.0f32; 4], [0.0f32; 4]);
        for group in run.as_chunks::<4>().0 {
            for index in 0..4 {
                sums[index] += group[index];
                sizes[index] += group[index].abs();
            }
        }
        for lane in [0, 2] {
            heaviest = heaviest.max((sizes[lane] + sizes[lane + 1] + (sums[lane] + sums[lane + 1]).abs()) / 2.0);
        }
    }
    heaviest
}

/// Spreads a row over the bytes 0 to 255, and gives its lowest value and its step.
struct Quantise<'a> {
    values: &'a [f32],
    bytes: &'a mut [u8],
}

impl SimdOp for Quantise<'_> {
    type Output = (f32, f32);

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> (f32, f32) {
        let ops = isa.f32();
        let block = 4 * ops.len();
        let whole = self.values.chunks_exact(block);
        let mut tail = [0.0; INPUT_MULTIPLE];
        tail[..whole.remainder().len()].copy_from_slice(whole.remainder());
        let tail = (!whole.remainder().is_empty()).then_some(&tail[..block]);

        let (mut low, mut high) = (ops.zero(), ops.zero());
        for values in whole.clone().chain(tail) {
            let [a, b, c, d] = ops.load_many::<4>(values);
            low = ops.min(low, ops.min(ops.min(a, b), ops.min(c, d)));
            high = ops.max(high, ops.max(ops.max(a, b), ops.max(c, d)));
        }
        let (mut lowest, mut highest) = (0.0f32, 1e-20f32);
        for (low, high) in rten_simd::Simd::to_array(low).into_iter().zip(rten_simd::Simd::to_array(high)) {
            lowest = if low < lowest { low } else { lowest };
            highest = if high > highest { high } else { highest };
        }
        let per_step = 255.0 / (highest - lowest);
        let (scale, shift) = (ops.splat(per_step), ops.splat(-lowest * per_step));
        for (values, bytes) in whole.chain(tail).zip(self.bytes.chunks_exact_mut(block)) {
            let [a, b, c, d] = ops.load_many::<4>(values);
            let (a, b) = (ops.mul_add(a, scale, shift), ops.mul_add(b, scale, shift));
            let (c, d) = (ops.mul_add(c, scale, shift), ops.mul_add(d, scale, shift));
            let first = isa.i32().narrow_saturate(ops.to_int_round(a), ops.to_int_round(b));
            let second = isa.i32().narrow_saturate(ops.to_int_round(c), ops.to_int_round(d));
            isa.u8().store(isa.i16().narrow_saturate(first, second), bytes);
        }
        (lowest, per_step.recip())
    }
}

#[cfg(test)]
mod tests {
    use super::super::random_values;
    use super::*;

    #[test]
    fn every_kernel_gives_the_exact_sums_even_at_the_extremes() {
        let (rows, depth, width) = (2 * ROW_MULTIPLE, 128, 2 * OUTPUT_MULTIPLE);
        let mut weights = random_values(width * depth, 4);
        weights[..depth].fill(1.0);
        weights[depth..2 * depth].fill(-1.0);
        let mut rounded = vec![0; weights.len()];
        for (weights, rounded) in weights.chunks(depth).zip(rounded.chunks_mut(depth)) {
            round_weights(weights, rounded);
        }
        let mut bytes: Vec<u8> = random_values(rows * depth, 5).iter().map(|x| (x.abs() * 255.0) as u8).collect();
        bytes[..depth].fill(255);
        let dot = |row: &[u8], column: &[i8]| row.iter().zip(column).map(|(&a, &b)| a as i32 * b as i32).sum();
        let exact: Vec<i32> =
            bytes.chunks(depth).flat_map(|row| rounded.chunks(depth).map(move |column| dot(row, column))).collect();
        let kernels = [Packed::library(&rounded, depth)].into_iter();
        #[cfg(target_arch = "x86_64")]
        let kernels =
            kernels.chain(Instructions::available().map(|set| Packed::X86(Panels::new(&rounded, depth, set))));
        for packed in kernels {
            let mut sums = vec![0; rows * width];
            packed.multiply(&bytes, [rows, depth, width], &mut sums);
            assert_eq!(sums, exact);
        }
    }
}
