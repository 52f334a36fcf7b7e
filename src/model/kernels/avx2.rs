//! The int8 product for x86 processors without VNNI.
//!
//! The usual AVX2 kernel widens every pair of products to 32 bits, which takes a second multiplication. Here the
//! weights are scaled so that eight products fit in 16 bits: five multiplications do the work of eight.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::int8::{OUTPUT_MULTIPLE, RUN};

const TILE_ROWS: usize = 3;

/// Four inputs' weights for each of sixteen outputs.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([[i8; 4]; OUTPUT_MULTIPLE]);

/// Weights as `[outputs / 16, depth / 4]` lines. It exists only where the processor has AVX2.
pub struct Panels {
    lines: Vec<Line>,
    depth: usize,
}

impl Panels {
    /// `weights` is `[outputs, depth]`, padded to whole lines and runs.
    pub fn new(weights: &[i8], depth: usize) -> Option<Self> {
        is_x86_feature_detected!("avx2").then(|| {
            let (groups, per_output) = (weights.as_chunks::<4>().0, depth / 4);
            let lines = groups.chunks_exact(OUTPUT_MULTIPLE * per_output).flat_map(|panel| {
                (0..per_output).map(move |group| Line(std::array::from_fn(|output| panel[output * per_output + group])))
            });
            Self { lines: lines.collect(), depth }
        })
    }

    /// `bytes` and `sums` have room for `rows` rounded up to whole tiles.
    pub fn multiply(&self, bytes: &[u8], rows: usize, sums: &mut [i32]) {
        let width = self.lines.len() * 4 / self.depth * OUTPUT_MULTIPLE;
        for (index, panel) in self.lines.chunks_exact(self.depth / 4).enumerate() {
            for row in (0..rows).step_by(TILE_ROWS) {
                let sums = &mut sums[row * width + index * OUTPUT_MULTIPLE..];
                // SAFETY: `new` found AVX2.
                unsafe { tile(&bytes[row * self.depth..], panel, sums, width) };
            }
        }
    }
}

#[target_feature(enable = "avx2")]
fn tile(bytes: &[u8], panel: &[Line], sums: &mut [i32], width: usize) {
    let depth = panel.len() * 4;
    let bytes = &bytes[..TILE_ROWS * depth];
    let ones = _mm256_set1_epi16(1);
    let mut wide = [[_mm256_setzero_si256(); 2]; TILE_ROWS];
    for (run, lines) in panel.as_chunks::<{ RUN / 4 }>().0.iter().enumerate() {
        let mut narrow = [[_mm256_setzero_si256(); 2]; TILE_ROWS];
        for (group, line) in lines.iter().enumerate() {
            let weights: [__m256i; 2] = bytemuck::cast(line.0);
            for (row, narrow) in narrow.iter_mut().enumerate() {
                let offset = row * depth + run * RUN + group * 4;
                // SAFETY: the four bytes lie within the row's `depth`, and `bytes` was cut to all the tile's rows.
                let inputs = _mm256_set1_epi32(unsafe { bytes.as_ptr().add(offset).cast::<i32>().read_unaligned() });
                for half in 0..2 {
                    narrow[half] = _mm256_add_epi16(narrow[half], _mm256_maddubs_epi16(inputs, weights[half]));
                }
            }
        }
        for (wide, narrow) in wide.as_flattened_mut().iter_mut().zip(narrow.as_flattened()) {
            *wide = _mm256_add_epi32(*wide, _mm256_madd_epi16(*narrow, ones));
        }
    }
    for (row, wide) in wide.into_iter().enumerate() {
        sums[row * width..][..OUTPUT_MULTIPLE].copy_from_slice(&bytemuck::cast::<_, [i32; OUTPUT_MULTIPLE]>(wide));
    }
}
