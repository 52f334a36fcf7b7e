//! A stack of layers with what an architecture puts around them: any encoder or decoder outside BERT's family.

use burn::tensor::{Device, Tensor};
use rayon::prelude::*;

use super::layers::{Bias, Block, Embedding, Memory, Norm, Rotary, Scope, floats, pick_rows};
use super::layout::MASKED;
use super::{Layout, Loader};
use crate::error::Result;

#[derive(Default)]
pub struct Stack {
    /// Learnt vectors of positions, and the row of the first.
    pub positions: Option<(Embedding, usize)>,
    pub first_norm: Norm,
    pub last_norm: Norm,
    /// `[2 * farthest + 1, heads]`, from the farthest key before a query to the farthest after it. Only T5 has any.
    pub distance_biases: Vec<Vec<f32>>,
    /// Each with the index of its view.
    pub layers: Vec<(Block, usize)>,
    pub views: Vec<View>,
}

/// How a layer sees positions.
#[derive(Default)]
pub struct View {
    pub rotary: Option<Rotary>,
    /// The farthest key that a query may attend to.
    pub reach: Option<usize>,
}

/// The rows of a batch, as a stack reads them.
pub struct Rows<'a, F> {
    pub layout: &'a Layout,
    pub positions: &'a [usize],
    /// Given a sequence and a query in it, the keys that it may attend to.
    pub keys: F,
    /// Those whose last state is wanted, if not all.
    pub wanted: Option<&'a [usize]>,
}

impl Stack {
    /// `depth` layers with one plain view.
    pub fn load(
        loader: &Loader,
        depth: usize,
        layer: impl Fn(&mut Loader, usize) -> Result<Block> + Sync,
    ) -> Result<Self> {
        let layers = (0..depth).into_par_iter().map(|index| Ok((layer(&mut loader.clone(), index)?, 0)));
        Ok(Self { layers: layers.collect::<Result<_>>()?, views: vec![View::default()], ..Self::default() })
    }

    pub fn run<K: Iterator<Item = usize>>(
        &self,
        pieces: Tensor<2>,
        rows: Rows<impl Fn(usize, usize) -> K>,
        memory: Option<&Memory>,
    ) -> Tensor<2> {
        let (device, layout) = (pieces.device(), rows.layout);
        let placed = self.positions.iter().fold(pieces, |pieces, (table, first)| {
            pieces + table.rows(&Vec::from_iter(rows.positions.iter().map(|position| position + first)), &device)
        });
        let views = Vec::from_iter(self.views.iter().map(|view| {
            let rotation = view.rotary.as_ref().map(|rotary| rotary.at(rows.positions, layout, &device));
            (self.bias(&rows, view.reach.unwrap_or(usize::MAX), &device), rotation)
        }));
        let mut state = self.first_norm.forward(placed);
        for (index, (layer, view)) in self.layers.iter().enumerate() {
            let (pairs, rotation) = &views[*view];
            let bias = Bias::Pairs { pairs, is_shared: self.distance_biases.is_empty() };
            state = layer.attend(state, Scope { layout, bias, rotation: rotation.as_ref() }, &[]).0;
            state = memory.into_iter().fold(state, |state, memory| layer.recall(state, layout, memory));
            let wanted = rows.wanted.filter(|_| index + 1 == self.layers.len());
            state = layer.feed(wanted.into_iter().fold(state, pick_rows));
        }
        self.last_norm.forward(state)
    }

    /// For [`Bias::Pairs`].
    fn bias<K: Iterator<Item = usize>>(
        &self,
        Rows { layout, positions, keys, .. }: &Rows<impl Fn(usize, usize) -> K>,
        reach: usize,
        device: &Device,
    ) -> Tensor<1> {
        let none = [vec![0.0]];
        let table = if self.distance_biases.is_empty() { &none[..] } else { &self.distance_biases };
        let mut values = Vec::new();
        for (sequence, rows) in layout.sequences().iter().enumerate() {
            let (start, side) = (values.len(), layout.stride().unwrap_or(rows.len()));
            values.resize(start + table[0].len() * side * side, MASKED);
            for query in 0..rows.len() {
                for key in keys(sequence, query) {
                    let distance = positions[rows.start + key] as isize - positions[rows.start + query] as isize;
                    let biases = &table[(table.len() / 2).saturating_add_signed(distance).min(table.len() - 1)];
                    for (head, &bias) in biases.iter().enumerate().filter(|_| distance.unsigned_abs() <= reach) {
                        values[start + (head * side + key) * side + query] = bias;
                    }
                }
            }
        }
        let size = values.len();
        floats(values, [size], device)
    }

    /// For sequences whose pieces all see each other.
    pub fn encode(&self, pieces: Tensor<2>, layout: &Layout, wanted: Option<&[usize]>) -> Tensor<2> {
        let positions = &layout.spread(0, std::iter::repeat(0..));
        let keys = |sequence: usize, _| 0..layout.sequences()[sequence].len();
        self.run(pieces, Rows { layout, positions, keys, wanted }, None)
    }
}
