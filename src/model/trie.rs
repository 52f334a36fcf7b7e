//! Several outputs of a decoder as one tree, so that what they start with is decoded once.

use std::collections::HashMap;

/// Node 0 holds the decoder's start mark, and every node comes after its parent.
pub struct Trie {
    pub ids: Vec<u32>,
    parents: Vec<usize>,
    pub depths: Vec<usize>,
    /// The last node of each sequence.
    pub ends: Vec<usize>,
}

impl Trie {
    pub fn new(start: u32, sequences: &[Vec<u32>]) -> Self {
        let mut trie = Self { ids: vec![start], parents: vec![0], depths: vec![0], ends: Vec::new() };
        let mut children = HashMap::new();
        for sequence in sequences {
            let end = sequence.iter().fold(0, |parent, &id| {
                *children.entry((parent, id)).or_insert_with(|| {
                    trie.ids.push(id);
                    trie.parents.push(parent);
                    trie.depths.push(trie.depths[parent] + 1);
                    trie.ids.len() - 1
                })
            });
            trie.ends.push(end);
        }
        trie
    }

    pub fn parent(&self, node: usize) -> usize {
        self.parents[node]
    }

    /// A node and those above it, which are all that it may attend to.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| (node > 0).then(|| self.parents[node]))
    }
}
