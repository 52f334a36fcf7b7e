//! The int8 product on x86. Unlike a general library's, it reads the activations where they lie, with no packing.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::int8::RUN;

const LINE_OUTPUTS: usize = 16;
const AVX2_ROWS: usize = 3;
const VNNI_ROWS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instructions {
    Vnni,
    Avx2,
}

impl Instructions {
    /// Those that this processor has, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let has_vnni = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni");
        has_vnni.then_some(Self::Vnni).into_iter().chain(is_x86_feature_detected!("avx2").then_some(Self::Avx2))
    }
}

/// Four inputs' weights for each of sixteen outputs.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([[i8; 4]; LINE_OUTPUTS]);

/// Takes the bytes from the tile's first row on, its panels, the sums from its corner on, and their width.
type Tile = unsafe fn(&[u8], &[Line], &mut [i32], usize);

/// Weights as `[outputs / 16, depth / 4]` lines.
pub struct Panels {
    lines: Vec<Line>,
    depth: usize,
    instructions: Instructions,
}

impl Panels {
    /// `weights` is `[outputs, depth]`, padded to pairs of lines and whole runs.
    pub fn new(weights: &[i8], depth: usize, instructions: Instructions) -> Self {
        assert!(Instructions::available().any(|available| available == instructions));
        let (groups, per_output) = (weights.as_chunks::<4>().0, depth / 4);
        let lines = groups.chunks_exact(LINE_OUTPUTS * per_output).flat_map(|panel| {
            (0..per_output).map(move |group| Line(std::array::from_fn(|output| panel[output * per_output + group])))
        });
        Self { lines: lines.collect(), depth, instructions }
    }

    /// `bytes` and `sums` have room for `rows` rounded up to whole tiles.
    pub fn multiply(&self, bytes: &[u8], rows: usize, sums: &mut [i32]) {
        let width = self.lines.len() * 4 / self.depth * LINE_OUTPUTS;
        let (tile, tile_rows, tile_panels): (Tile, _, _) = match self.instructions {
            Instructions::Vnni => (vnni_tile, VNNI_ROWS, 2),
            Instructions::Avx2 => (avx2_tile, AVX2_ROWS, 1),
        };
        for (index, panels) in self.lines.chunks_exact(tile_panels * self.depth / 4).enumerate() {
            for row in (0..rows).step_by(tile_rows) {
                let sums = &mut sums[row * width + index * tile_panels * LINE_OUTPUTS..];
                // SAFETY: `new` checked that the processor has the tile's instructions.
                unsafe { tile(&bytes[row * self.depth..], panels, sums, width) };
            }
        }
    }
}

#[target_feature(enable = "avx512f,avx512vnni")]
fn vnni_tile(bytes: &[u8], panels: &[Line], sums: &mut [i32], width: usize) {
    let (left, right) = panels.split_at(panels.len() / 2);
    let depth = left.len() * 4;
    let bytes = &bytes[..VNNI_ROWS * depth];
    let mut totals = [[_mm512_setzero_si512(); 2]; VNNI_ROWS];
    for (group, (left, right)) in left.iter().zip(right).enumerate() {
        let weights: [__m512i; 2] = bytemuck::cast([left.0, right.0]);
        for (row, totals) in totals.iter_mut().enumerate() {
            // SAFETY: the four bytes lie within the row's `depth`, and `bytes` was cut to all the tile's rows.
            let inputs = _mm512_set1_epi32(unsafe { four_bytes(bytes, row * depth + group * 4) });
            for half in 0..2 {
                totals[half] = _mm512_dpbusd_epi32(totals[half], inputs, weights[half]);
            }
        }
    }
    for (row, totals) in totals.iter().enumerate() {
        sums[row * width..][..2 * LINE_OUTPUTS].copy_from_slice(bytemuck::cast_slice(totals));
    }
}

/// The usual AVX2 kernel widens every pair of products to 32 bits, which takes a second multiplication. Here the
/// weights are scaled so that eight products fit in 16 bits: five multiplications do the work of eight.
#[target_feature(enable = "avx2")]
fn avx2_tile(bytes: &[u8], panel: &[Line], sums: &mut [i32], width: usize) {
    let depth = panel.len() * 4;
    let bytes = &bytes[..AVX2_ROWS * depth];
    let ones = _mm256_set1_epi16(1);
    let mut wide = [[_mm256_setzero_si256(); 2]; AVX2_ROWS];
    for (run, lines) in panel.as_chunks::<{ RUN / 4 }>().0.iter().enumerate() {
        let mut narrow = [[_mm256_setzero_si256(); 2]; AVX2_ROWS];
        for (group, line) in lines.iter().enumerate() {
            let weights: [__m256i; 2] = bytemuck::cast(line.0);
            for (row, narrow) in narrow.iter_mut().enumerate() {
                let offset = row * depth + run * RUN + group * 4;
                // SAFETY: the four bytes lie within the row's `depth`, and `bytes` was cut to all the tile's rows.
                let inputs = _mm256_set1_epi32(unsafe { four_bytes(bytes, offset) });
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
        sums[row * width..][..LINE_OUTPUTS].copy_from_slice(&bytemuck::cast::<_, [i32; LINE_OUTPUTS]>(wide));
    }
}

/// # Safety
/// `bytes` must have four from `offset` on.
#[inline(always)]
unsafe fn four_bytes(bytes: &[u8], offset: usize) -> i32 {
    // SAFETY: the caller's promise.
    unsafe { bytes.as_ptr().add(offset).cast::<i32>().read_unaligned() }
}
