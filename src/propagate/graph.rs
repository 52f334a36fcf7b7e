//! The weighted graph of instances and classes.

use std::io::{self, Write};

use rayon::prelude::*;

use super::names::{Kind, Names, Spellings};
use crate::output::spreadsheet_text;

/// Edges are kept in blocks, as one growing vector would at times take three times their memory.
const BLOCK_EDGES: usize = 1 << 22;
/// Leaves room to add weights up in an `f32`.
const MOST_WEIGHT: f32 = 1e20;

/// Gathers edges from any number of sources, in any order.
#[derive(Default)]
pub struct Builder {
    instances: Spellings,
    classes: Spellings,
    blocks: Vec<Vec<(u32, u32, f32)>>,
}

impl Builder {
    /// Adds to the weight of an edge. Fails with the cause, if a name is empty or the weight is out of range.
    pub fn add(&mut self, instance: &str, class: &str, weight: f32) -> Result<(), String> {
        let (instance, class) = (instance.trim(), class.trim());
        if instance.is_empty() || class.is_empty() {
            return Err("an edge needs both an instance and a class".into());
        }
        if !(0.0..=MOST_WEIGHT).contains(&weight) {
            return Err(format!("the weight {weight} is not a number from 0 to {MOST_WEIGHT:e}"));
        }
        if weight > 0.0 {
            let edge = (self.instances.number(instance), self.classes.number(class), weight);
            match self.blocks.last_mut().filter(|block| block.len() < BLOCK_EDGES) {
                Some(block) => block.push(edge),
                None => self.blocks.push(vec![edge]),
            }
        }
        Ok(())
    }

    /// Runs in the current rayon pool.
    pub fn build(self) -> Graph {
        let (instances, instance_nodes) = self.instances.into_names(Kind::Instance);
        let (classes, class_nodes) = self.classes.into_names(Kind::Class);
        let edges = self.blocks.iter().flatten().map(|&(instance, class, weight)| {
            (instance_nodes[instance as usize], (class_nodes[class as usize], weight))
        });
        let mut instances = Side::new(instances, edges);
        drop(self.blocks);
        instances.merge_repeats();
        let turned = instances
            .nodes()
            .flat_map(|node| instances.edges(node).iter().map(move |&(class, weight)| (class, (node, weight))));
        Graph { classes: Side::new(classes, turned), instances }
    }
}

/// Instances, classes, and the weighted edges between them.
pub struct Graph {
    pub(super) instances: Side,
    pub(super) classes: Side,
}

impl Graph {
    /// The number of instances.
    pub fn instance_count(&self) -> usize {
        self.instances.nodes().len()
    }

    /// The number of classes, with or without a name.
    pub fn class_count(&self) -> usize {
        self.classes.nodes().len()
    }

    /// The number of distinct pairs.
    pub fn edge_count(&self) -> usize {
        self.instances.edges.len()
    }

    /// Writes the table that [`Builder::add_edges`] reads.
    pub fn write_edges(&self, out: impl Write, delimiter: u8) -> io::Result<()> {
        let mut rows = csv::WriterBuilder::new().delimiter(delimiter).from_writer(out);
        rows.write_record(super::sources::EDGE_COLUMNS)?;
        for instance in self.instances.nodes() {
            for &(class, weight) in self.instances.edges(instance) {
                let [instance, class] = [self.instances.name(instance), self.classes.name(class)].map(spreadsheet_text);
                rows.write_record([&*instance, &*class, &weight.to_string()])?;
            }
        }
        rows.flush()
    }

    pub(super) fn has_edge(&self, instance: u32, class: u32) -> bool {
        self.instances.edges(instance).binary_search_by_key(&class, |edge| edge.0).is_ok()
    }
}

/// The nodes of one kind, with their edges as compressed sparse rows.
pub(super) struct Side {
    pub names: Names,
    /// Where each node's edges start, and the end.
    starts: Vec<usize>,
    /// A node of the other side, and a weight.
    edges: Vec<(u32, f32)>,
}

impl Side {
    fn new(names: Names, all: impl Iterator<Item = (u32, (u32, f32))> + Clone) -> Self {
        let mut starts = vec![0; names.shown.len() + 1];
        all.clone().for_each(|(node, _)| starts[node as usize + 1] += 1);
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let (mut edges, mut next) = (vec![(0, 0.0); starts[names.shown.len()]], starts.clone());
        all.for_each(|(node, edge)| {
            edges[next[node as usize]] = edge;
            next[node as usize] += 1;
        });
        Self { names, starts, edges }
    }

    /// Weights are added from the smallest up, so that their rounding does not depend on the input's order.
    fn merge_repeats(&mut self) {
        let mut rest = self.edges.as_mut_slice();
        let rows = Vec::from_iter(self.starts.windows(2).filter_map(|row| rest.split_off_mut(..row[1] - row[0])));
        rows.into_par_iter().for_each(|row| row.sort_unstable_by_key(|&(node, weight)| (node, weight.to_bits())));
        let mut kept = 0;
        for node in 0..self.names.shown.len() {
            let (mut from, end) = (std::mem::replace(&mut self.starts[node], kept), self.starts[node + 1]);
            while let Some(run) = self.edges[from..end].chunk_by(|one, other| one.0 == other.0).next() {
                from += run.len();
                self.edges[kept] = (run[0].0, run.iter().map(|edge| f64::from(edge.1)).sum::<f64>() as f32);
                kept += 1;
            }
        }
        self.starts[self.names.shown.len()] = kept;
        self.edges.truncate(kept);
    }

    pub fn nodes(&self) -> std::ops::Range<u32> {
        0..self.names.shown.len() as u32
    }

    pub fn name(&self, node: u32) -> &str {
        &self.names.shown[node as usize]
    }

    /// In the order of the nodes that they lead to.
    pub fn edges(&self, node: u32) -> &[(u32, f32)] {
        &self.edges[self.starts[node as usize]..self.starts[node as usize + 1]]
    }
}
