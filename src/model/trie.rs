//! Several outputs of a decoder as one tree, so that what they start with is decoded once.

use std::collections::HashMap;

/// Node 0 is the root, and every node comes after its parent.
pub struct Trie {
    pub ids: Vec<u32>,
    parents: Vec<usize>,
    pub depths: Vec<usize>,
    children: HashMap<(usize, u32), usize>,
}

impl Trie {
    /// A chain of one or more pieces, to branch from its end.
    pub fn new(trunk: &[u32]) -> Self {
        let parents = (0..trunk.len()).map(|node| node.saturating_sub(1)).collect();
        Self { ids: trunk.to_vec(), parents, depths: (0..trunk.len()).collect(), children: HashMap::new() }
    }

    /// Adds it if it is new.
    pub fn child(&mut self, parent: usize, id: u32) -> usize {
        *self.children.entry((parent, id)).or_insert_with(|| {
            self.ids.push(id);
            self.parents.push(parent);
            self.depths.push(self.depths[parent] + 1);
            self.ids.len() - 1
        })
    }

    /// A node and those above it, which are all that it may attend to.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| (node > 0).then(|| self.parents[node]))
    }
}
