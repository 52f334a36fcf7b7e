//! Rotary positions: each pair of a query's or key's dimensions turns by an angle that grows with its position.

use burn::tensor::{Device, Tensor};

use super::host::{Host, floats};
use crate::model::Layout;

pub struct Rotary {
    /// Radians a position, for each pair. A pair is a dimension in a head's first half and its like in the second.
    pub frequencies: Vec<f32>,
}

impl Rotary {
    /// `depth` is the width of a head.
    pub fn new(base: f32, depth: usize) -> Self {
        Self { frequencies: (0..depth / 2).map(|pair| base.powf((2 * pair) as f32 / depth as f32).recip()).collect() }
    }

    pub fn at(&self, positions: &[usize], layout: &Layout, device: &Device) -> Rotation {
        let angles = positions.iter().flat_map(|&at| self.frequencies.iter().map(move |rate| at as f32 * rate));
        let (sines, cosines) = angles.map(f32::sin_cos).unzip();
        let shape = [positions.len(), 1, self.frequencies.len()];
        let [sines, cosines] = [sines, cosines].map(|values| floats(values, shape, device));
        Rotation { sines, cosines, uses_kernel: layout.stride().is_none() }
    }
}

pub struct Rotation {
    /// Both are `[rows, 1, pairs]`.
    sines: Tensor<3>,
    cosines: Tensor<3>,
    uses_kernel: bool,
}

impl Rotation {
    /// `input` has `heads` queries, then keys and values that each serve a group of them. Every head gets its own.
    pub fn apply(&self, input: Tensor<2>, heads: usize) -> Tensor<2> {
        let ([rows, columns], pairs) = (input.dims(), self.sines.dims()[2]);
        let (depth, groups) = (2 * pairs, (columns / (2 * pairs) - heads) / 2);
        let grouped = |first: usize| (0..heads).map(move |head| first + head * groups / heads);
        let sources = Vec::from_iter((0..heads).chain(grouped(heads)).chain(grouped(heads + groups)));
        let shape = [rows, sources.len() * depth];
        if self.uses_kernel {
            let (input, sines, cosines) =
                (Host::new(input), Host::new(self.sines.clone()), Host::new(self.cosines.clone()));
            let mut output = Vec::with_capacity(shape[0] * shape[1]);
            let angles = sines.values().chunks(pairs).zip(cosines.values().chunks(pairs));
            for (row, (sines, cosines)) in input.values().chunks(columns).zip(angles) {
                for &source in &sources[..2 * heads] {
                    let (low, high) = row[source * depth..][..depth].split_at(pairs);
                    let terms = low.iter().zip(high).zip(sines.iter().zip(cosines));
                    output.extend(terms.clone().map(|((low, high), (sine, cosine))| low * cosine - high * sine));
                    output.extend(terms.map(|((low, high), (sine, cosine))| high * cosine + low * sine));
                }
                sources[2 * heads..].iter().for_each(|source| output.extend(&row[source * depth..][..depth]));
            }
            return Host::tensor(output, shape);
        }
        let sources = super::indices(&sources, [sources.len()], &input.device());
        let all = input.reshape([rows, columns / depth, depth]).select(1, sources);
        let [low, high] = [0, pairs].map(|start| all.clone().narrow(1, 0, 2 * heads).narrow(2, start, pairs));
        let (sines, cosines) = (&self.sines, &self.cosines);
        let turned = vec![
            low.clone() * cosines.clone() - high.clone() * sines.clone(),
            high * cosines.clone() + low * sines.clone(),
        ];
        Tensor::cat(vec![Tensor::cat(turned, 2), all.narrow(1, 2 * heads, heads)], 1).reshape(shape)
    }
}
