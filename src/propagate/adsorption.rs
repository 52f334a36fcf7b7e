//! Adsorption (Baluja et al., WWW 2008), with the walk's probabilities of Talukdar et al. (EMNLP 2008).
//!
//! A node's score for a label is the probability that a random walk from it stops at one of the label's seeds.

use rayon::prelude::*;

use super::graph::Side;

/// The larger, the less a node of many edges holds a walk back.
const BETA: f64 = 2.0;
/// Each task clears a sum for every label, so it should have some work.
const LEAST_TASK_NODES: usize = 256;
const EDGES_AT_ONCE: usize = 32;
/// In a line of the processor's cache.
const LINE_LABELS: usize = 8;

/// A label or a node, with its score.
pub type Scored = (u32, f32);

/// The labels of one side's nodes.
pub struct Labels<'a> {
    side: &'a Side,
    /// As (node, label), in order.
    seeds: Vec<(u32, u32)>,
    /// For each node: the probability that a walk goes on from it, and the sum of its edges' weights.
    walks: Vec<(f32, f32)>,
    /// `[node][width]`, filled up with scores of 0.
    kept: Vec<Scored>,
    width: usize,
    label_count: usize,
}

impl<'a> Labels<'a> {
    pub fn new(side: &'a Side, mut seeds: Vec<(u32, u32)>, label_count: usize, most: usize) -> Self {
        seeds.sort_unstable();
        seeds.dedup();
        let walk = |node| {
            let weights = side.edges(node).iter().map(|edge| f64::from(edge.1));
            let total: f64 = weights.clone().sum();
            let entropy = total.ln() - weights.map(|weight| weight * weight.ln()).sum::<f64>() / total;
            ((BETA.ln() / (BETA + entropy.exp()).ln()) as f32, total as f32)
        };
        let (walks, width) = (side.nodes().into_par_iter().map(walk).collect(), most.min(label_count).max(1));
        let mut labels =
            Self { side, seeds, walks, kept: vec![(0, 0.0); side.nodes().len() * width], width, label_count };
        labels.update(|_| &[]);
        labels
    }

    pub fn of(&self, node: u32) -> &[Scored] {
        &self.kept[node as usize * self.width..][..self.width]
    }

    /// Each node is summed by one thread in the order of its edges, so the number of threads changes no bit.
    pub fn update<'b>(&mut self, neighbour: impl Fn(u32) -> &'b [Scored] + Sync) {
        let start = || Sums::new(self.label_count);
        let rows = self.kept.par_chunks_mut(self.width).zip(self.side.nodes()).with_min_len(LEAST_TASK_NODES);
        rows.for_each_init(start, |sums, (row, node)| {
            let (onward, total) = self.walks[node as usize];
            for edges in self.side.edges(node).chunks(EDGES_AT_ONCE) {
                // Rows lie all over memory. Touching several first lets the waits for them overlap.
                let lines = edges.iter().flat_map(|edge| neighbour(edge.0).chunks(LINE_LABELS));
                std::hint::black_box(lines.fold(0, |all, line| all ^ line[0].0 ^ line[line.len() - 1].0));
                edges.iter().for_each(|&(other, weight)| sums.add(neighbour(other), onward * (weight / total)));
            }
            let seeds = &self.seeds[self.seeds.partition_point(|seed| seed.0 < node)..];
            let seeds = &seeds[..seeds.partition_point(|seed| seed.0 == node)];
            for &(_, label) in seeds {
                sums.add(&[(label, 1.0 - onward)], 1.0 / seeds.len() as f32);
            }
            sums.take_best(row);
        });
    }

    pub fn is_seed(&self, node: u32, label: u32) -> bool {
        self.seeds.binary_search(&(node, label)).is_ok()
    }
}

struct Sums {
    /// For each label. All are 0 between nodes.
    sums: Vec<f32>,
    /// Starts with the `count` labels that have a sum, and has room for all and one more.
    touched: Vec<u32>,
    count: usize,
    best: Vec<Scored>,
}

impl Sums {
    fn new(labels: usize) -> Self {
        Self { sums: vec![0.0; labels], touched: vec![0; labels + 1], count: 0, best: Vec::new() }
    }

    fn add(&mut self, labels: &[Scored], factor: f32) {
        let (sums, touched, mut count) = (&mut self.sums[..], &mut self.touched[..], self.count);
        for &(label, score) in labels.iter().take_while(|entry| entry.1 > 0.0) {
            // Whether a label is new cannot be predicted, so there is no branch on it.
            let sum = &mut sums[label as usize];
            touched[count] = label;
            count += usize::from(sum.to_bits() == 0);
            *sum += (score * factor).max(f32::MIN_POSITIVE);
        }
        self.count = count;
    }

    fn take_best(&mut self, row: &mut [Scored]) {
        let touched = &self.touched[..std::mem::take(&mut self.count)];
        self.best.clear();
        self.best.extend(touched.iter().map(|&label| (label, std::mem::take(&mut self.sums[label as usize]))));
        keep_best(&mut self.best, row.len());
        self.best.resize(row.len(), (0, 0.0));
        row.copy_from_slice(&self.best);
    }
}

/// Leaves the `most` best in order. Of equals, the lower number comes first.
pub fn keep_best(all: &mut Vec<Scored>, most: usize) {
    // Scores are not negative, so their bits order them.
    let rank = |&(number, score): &Scored| u64::from(!score.to_bits()) << 32 | u64::from(number);
    if all.len() > most {
        all.select_nth_unstable_by_key(most, rank);
        all.truncate(most);
    }
    all.sort_unstable_by_key(rank);
}
