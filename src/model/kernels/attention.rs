//! Attention within the packed sequences of a batch: a transformer's, and each word's choice of a head.

use std::ops::Range;

use rten_simd::{Isa, SimdOp};

use super::pairs::{Pairs, Strided, padded, product};
use crate::model::Layout;

/// As [`Bias`](crate::model::layers::Bias), in plain memory.
#[derive(Clone, Copy)]
pub enum HostBias<'a> {
    None,
    Pairs { rest: &'a [f32], is_shared: bool },
    Disentangled { rows: &'a [f32], bucket: &'a (dyn Fn(isize) -> usize + Sync) },
}

/// Gives the context, `[rows, width]`, and each sequence's `[channels, queries, keys]` mixed maps.
pub struct PackedAttention<'a> {
    /// Rows that start with a query.
    pub queries: (&'a [f32], &'a Layout),
    /// Rows that end with a key and a value.
    pub keys_values: (&'a [f32], &'a Layout),
    pub width: usize,
    pub heads: usize,
    pub scale: f32,
    pub bias: HostBias<'a>,
    /// `[channel][head]`
    pub mix: &'a [&'a [f32]],
}

/// The `depth` columns from `column` on, of some rows of a matrix.
#[inline(always)]
fn block<'a>(values: &'a [f32], step: usize, rows: &Range<usize>, column: usize, depth: usize) -> Strided<'a> {
    Strided {
        values: &values[rows.start * step + column..rows.end * step],
        shape: [rows.len(), depth],
        steps: [step, 1],
    }
}

impl SimdOp for PackedAttention<'_> {
    type Output = (Vec<f32>, Vec<f32>);

    #[inline(always)]
    fn eval<I: Isa>(mut self, isa: I) -> Self::Output {
        let Self { queries: (input, layout), keys_values: (memory, memory_layout), width, scale, .. } = self;
        let (step, memory_step) = (input.len() / layout.rows(), memory.len() / memory_layout.rows());
        let (depth, padded_depth) = (width / self.heads, padded(isa, width / self.heads));
        let (mut context, mut maps) = (vec![0.0; layout.rows() * width], Vec::new());
        let (mut pairs, mut values, mut blended, mut mixed) = (Pairs::default(), Vec::new(), Vec::new(), Vec::new());
        let mut distances = Distances::default();
        for (rows, key_rows) in layout.sequences().iter().zip(memory_layout.sequences()) {
            let (length, key_count) = (rows.len(), key_rows.len());
            let map_size = key_count * padded(isa, length);
            values.resize(key_count * padded_depth, 0.0);
            blended.resize(length * padded_depth, 0.0);
            mixed.clear();
            mixed.resize(self.mix.len() * map_size, 0.0f32);
            if let HostBias::Disentangled { bucket, .. } = self.bias {
                distances.buckets = (1 - length as isize..length as isize).map(bucket).collect();
            }
            for head in 0..self.heads {
                let (column, first_key) = (head * depth, memory_step - 2 * width);
                let queries = block(input, step, rows, column, depth);
                let keys = block(memory, memory_step, key_rows, first_key + column, depth);
                pairs.score(isa, queries, keys, scale);
                match &mut self.bias {
                    HostBias::None => {}
                    HostBias::Pairs { rest, is_shared } => {
                        let (bias, later) = rest.split_at(key_count * length);
                        if !*is_shared || head + 1 == self.heads {
                            *rest = later;
                        }
                        for (scores, bias) in pairs.scores.chunks_exact_mut(pairs.width).zip(bias.chunks_exact(length))
                        {
                            for (score, bias) in scores.iter_mut().zip(bias) {
                                *score += bias;
                            }
                        }
                    }
                    HostBias::Disentangled { rows, .. } => {
                        let used = distances.buckets[0]..distances.buckets[2 * length - 2] + 1;
                        let of_distances = [0, width].map(|part| block(rows, 3 * width, &used, part + column, depth));
                        distances.add(isa, &mut pairs, keys, of_distances, scale);
                    }
                }
                pairs.softmax(isa);
                let from = block(memory, memory_step, key_rows, first_key + width + column, depth);
                for (to, from) in values.chunks_exact_mut(padded_depth).zip(from.values.chunks(memory_step)) {
                    to[..depth].copy_from_slice(&from[..depth]);
                }
                let shares = Strided { values: &pairs.scores, shape: [length, key_count], steps: [1, pairs.width] };
                product(isa, shares, &values, padded_depth, &mut blended);
                let context = context[rows.start * width + column..].chunks_mut(width);
                for (to, from) in context.zip(blended.chunks_exact(padded_depth)) {
                    to[..depth].copy_from_slice(&from[..depth]);
                }
                for (map, weights) in mixed.chunks_exact_mut(map_size).zip(self.mix) {
                    let weight = weights[head];
                    if weight != 0.0 {
                        for (sum, share) in map.iter_mut().zip(&pairs.scores) {
                            *sum += weight * share;
                        }
                    }
                }
            }
            for map in mixed.chunks_exact(map_size) {
                for query in 0..length {
                    maps.extend(map.chunks_exact(pairs.width).map(|row| row[query]));
                }
            }
        }
        (context, maps)
    }
}

/// Room for DeBERTa's two terms within one sequence.
#[derive(Default)]
struct Distances {
    /// For each distance, from the most negative up. They never fall.
    buckets: Vec<usize>,
    of_queries: Vec<f32>,
    of_keys: Pairs,
}

impl Distances {
    /// `of_distances` are the queries and keys of the buckets in use.
    #[inline(always)]
    fn add<I: Isa>(&mut self, isa: I, pairs: &mut Pairs, keys: Strided, of_distances: [Strided; 2], scale: f32) {
        let (length, width) = (keys.shape[0], pairs.width);
        self.of_queries.resize(of_distances[1].shape[0] * width, 0.0);
        product(isa, of_distances[1], &pairs.transposed, width, &mut self.of_queries);
        self.of_keys.score(isa, keys, of_distances[0], scale);
        for (key, scores) in pairs.scores.chunks_exact_mut(width).enumerate() {
            for (query, (score, bucket)) in
                scores[..length].iter_mut().zip(&self.buckets[length - 1 - key..]).enumerate()
            {
                let row = (bucket - self.buckets[0]) * width;
                *score += self.of_queries[row + query] + self.of_keys.scores[row + key];
            }
        }
    }
}

/// Gives each row's `COUNT` likeliest heads, as positions in its sequence, and their probabilities.
pub struct BestHeads<'a, const COUNT: usize> {
    /// Both are `[rows, depth]`.
    pub dependents: &'a [f32],
    pub heads: &'a [f32],
    /// A bias for each signed distance, see [`distance_index`].
    pub distances: &'a [f32],
    pub layout: &'a Layout,
}

/// The entry for an arc in a table of `entries` distances, centred on 0. The outermost serve all beyond.
#[inline(always)]
pub fn distance_index(dependent: usize, head: usize, entries: usize) -> usize {
    (head + entries / 2).saturating_sub(dependent).min(entries - 1)
}

impl<const COUNT: usize> SimdOp for BestHeads<'_, COUNT> {
    type Output = (Vec<i32>, Vec<f32>);

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> Self::Output {
        let depth = self.heads.len() / self.layout.rows();
        let (mut pairs, mut positions, mut probabilities) = (Pairs::default(), Vec::new(), Vec::new());
        for rows in self.layout.sequences() {
            let (shape, steps, start) = ([rows.len(), depth], [depth, 1], rows.start * depth);
            let dependents = Strided { values: &self.dependents[start..], shape, steps };
            pairs.score(isa, dependents, Strided { values: &self.heads[start..], shape, steps }, 1.0);
            for (head, scores) in pairs.scores.chunks_exact_mut(pairs.width).enumerate() {
                for (dependent, score) in scores[..rows.len()].iter_mut().enumerate() {
                    *score += self.distances[distance_index(dependent, head, self.distances.len())];
                }
            }
            pairs.softmax(isa);
            for dependent in 0..rows.len() {
                let mut best = [(0, 0.0); COUNT];
                for (head, row) in pairs.scores.chunks_exact(pairs.width).enumerate() {
                    if row[dependent] > best[COUNT - 1].1 {
                        let place = best.partition_point(|other| other.1 >= row[dependent]);
                        best.copy_within(place..COUNT - 1, place + 1);
                        best[place] = (head as i32, row[dependent]);
                    }
                }
                positions.extend(best.map(|(position, _)| position));
                probabilities.extend(best.map(|(_, probability)| probability));
            }
        }
        (positions, probabilities)
    }
}
