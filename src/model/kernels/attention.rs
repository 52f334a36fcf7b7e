//! Attention within the packed sequences of a batch: the encoder's, and each word's choice of a head.

use rten_simd::{Isa, SimdOp};

use super::pairs::{Pairs, Strided, padded, product};
use crate::model::Layout;

/// Gives the context, `[rows, width]`, and each sequence's `[channels, length, length]` mixed maps.
pub struct SelfAttention<'a> {
    /// `[rows, 3 * width]`
    pub query_key_value: &'a [f32],
    pub heads: usize,
    pub layout: &'a Layout,
    /// `[channel][head]`
    pub mix: &'a [&'a [f32]],
}

impl SimdOp for SelfAttention<'_> {
    type Output = (Vec<f32>, Vec<f32>);

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> Self::Output {
        let width = self.query_key_value.len() / self.layout.rows() / 3;
        let depth = width / self.heads;
        let padded_depth = padded(isa, depth);
        let (mut context, mut maps) = (vec![0.0; self.layout.rows() * width], Vec::new());
        let (mut pairs, mut values, mut blended, mut mixed) = (Pairs::default(), Vec::new(), Vec::new(), Vec::new());
        for rows in self.layout.sequences() {
            let (length, input) = (rows.len(), &self.query_key_value[rows.start * 3 * width..rows.end * 3 * width]);
            let map_size = length * padded(isa, length);
            values.resize(length * padded_depth, 0.0);
            blended.resize(length * padded_depth, 0.0);
            mixed.clear();
            mixed.resize(self.mix.len() * map_size, 0.0f32);
            for head in 0..self.heads {
                let part = |index: usize| Strided {
                    values: &input[index * width + head * depth..],
                    shape: [length, depth],
                    steps: [3 * width, 1],
                };
                pairs.score(isa, part(0), part(1), (depth as f32).sqrt().recip());
                pairs.softmax(isa);
                for (to, from) in values.chunks_exact_mut(padded_depth).zip(part(2).values.chunks(3 * width)) {
                    to[..depth].copy_from_slice(&from[..depth]);
                }
                let shares = Strided { values: &pairs.scores, shape: [length, length], steps: [1, pairs.width] };
                product(isa, shares, &values, padded_depth, &mut blended);
                let context = context[rows.start * width + head * depth..].chunks_mut(width);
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
