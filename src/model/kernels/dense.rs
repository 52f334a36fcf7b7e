//! A linear layer whose weights are packed once.

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdUnaryOp};
use rten_tensor::NdTensorView;

use super::int8::Int8Matrix;
use super::vectorised;
use crate::model::Precision;

/// Rows multiplied at a time in int8, so that their sums are still in the cache when they are scaled and activated.
const BLOCK_ROWS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    Identity,
    Relu,
    Gelu,
    /// GELU by way of tanh, as T5 and GPT-2 were trained with.
    TanhGelu,
    Silu,
}

impl Activation {
    fn apply(self, values: &mut [f32], precision: Precision) {
        match self {
            Self::Identity => {}
            Self::Relu => vectorised(
                #[inline(always)]
                || values.iter_mut().for_each(|value| *value = value.max(0.0)),
            ),
            Self::Gelu if precision == Precision::Int8 => PolynomialGelu.map_mut(values),
            Self::TanhGelu => rten_vecmath::ApproxGelu {}.map_mut(values),
            Self::Silu => rten_vecmath::Silu {}.map_mut(values),
            Self::Gelu => rten_vecmath::Gelu {}.map_mut(values),
        }
    }
}

/// GELU to within 0.001, which is far finer than int8, with no division or exponential.
struct PolynomialGelu;

impl SimdUnaryOp<f32> for PolynomialGelu {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        // A least-squares fit of odd powers to the normal distribution function, made to reach 0 and 1 at the ends.
        const END: f32 = 3.75;
        const ODD_TERMS: [f32; 6] = [-4.932671e-7, 2.701439e-5, -6.190544e-4, 7.855141e-3, -6.25874e-2, 0.3964457];
        let ops = isa.f32();
        let clamped = ops.clamp(x, ops.splat(-END), ops.splat(END));
        let (square, mut sum) = (ops.mul(clamped, clamped), ops.splat(ODD_TERMS[0]));
        for &term in &ODD_TERMS[1..] {
            sum = ops.mul_add(sum, square, ops.splat(term));
        }
        ops.mul(x, ops.mul_add(sum, clamped, ops.splat(0.5)))
    }
}

thread_local! {
    static LIBRARY: GemmExecutor<f32> = GemmExecutor::new();
}

enum Matrix {
    Int8(Int8Matrix),
    F32(PackedBMatrix<f32>),
}

pub struct Dense {
    matrix: Matrix,
    bias: Vec<f32>,
    inputs: usize,
}

impl Dense {
    /// `weight` is `[outputs, inputs]`, with as many outputs as `bias` has.
    pub fn new(weight: &[f32], bias: Vec<f32>, precision: Precision) -> Self {
        let inputs = weight.len() / bias.len();
        let matrix = if precision == Precision::Int8 {
            Matrix::Int8(Int8Matrix::new(weight, inputs))
        } else {
            let weight = NdTensorView::from_data([bias.len(), inputs], weight);
            Matrix::F32(LIBRARY.with(|library| library.prepack_b(weight.transposed())))
        };
        Self { matrix, bias, inputs }
    }

    pub fn inputs(&self) -> usize {
        self.inputs
    }

    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    /// Fills `output`, `[rows, outputs]`, from `input`, `[rows, inputs]`.
    pub fn apply(&self, input: &[f32], activation: Activation, output: &mut [f32]) {
        let rows = input.len() / self.inputs;
        match &self.matrix {
            Matrix::Int8(matrix) => {
                let mut scratch = matrix.scratch(rows.min(BLOCK_ROWS));
                let blocks = input.chunks(BLOCK_ROWS * self.inputs).zip(output.chunks_mut(BLOCK_ROWS * self.outputs()));
                for (input, output) in blocks {
                    matrix.multiply(input, &self.bias, &mut scratch, output);
                    activation.apply(output, Precision::Int8);
                }
            }
            Matrix::F32(matrix) => {
                let input = GemmInputA::Unpacked(NdTensorView::from_data([rows, self.inputs], input));
                let options = GemmOptions { bias: Some(BiasVector::Row(&self.bias)), ..Default::default() };
                LIBRARY
                    .with(|library| library.gemm(output, input, GemmInputB::Packed(matrix), options))
                    .expect("the shapes agree");
                activation.apply(output, Precision::F32);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::random_values;
    use super::*;

    #[test]
    fn the_polynomial_is_close_to_gelu() {
        let [rough, exact] = [Precision::Int8, Precision::F32].map(|precision| {
            let mut values = Vec::from_iter((-3000..3000).map(|step| step as f32 / 100.0));
            Activation::Gelu.apply(&mut values, precision);
            values
        });
        assert!(rough.iter().zip(exact).all(|(rough, exact)| (rough - exact).abs() < 0.001));
    }

    #[test]
    fn products_are_close_to_exact_and_rows_are_independent() {
        for (precision, tolerance) in [(Precision::F32, 1e-5), (Precision::Int8, 0.05)] {
            for (rows, inputs, outputs) in [(1, 5, 1), (7, 70, 19), (53, 384, 48)] {
                let (input, weight) = (random_values(rows * inputs, 1), random_values(outputs * inputs, 2));
                let bias = random_values(outputs, 3);
                let dense = Dense::new(&weight, bias.clone(), precision);
                let mut together = vec![0.0; rows * outputs];
                dense.apply(&input, Activation::Identity, &mut together);
                for (row, found) in input.chunks(inputs).zip(together.chunks(outputs)) {
                    for ((weights, bias), found) in weight.chunks(inputs).zip(&bias).zip(found) {
                        let exact = bias + row.iter().zip(weights).map(|(x, w)| x * w).sum::<f32>();
                        assert!((found - exact).abs() < tolerance * (inputs as f32).sqrt(), "{found} for {exact}");
                    }
                    let mut alone = vec![0.0; outputs];
                    dense.apply(row, Activation::Identity, &mut alone);
                    assert_eq!(alone, found);
                }
            }
        }
    }
}
