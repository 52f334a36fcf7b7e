//! One dependency tree.

use super::{Dep, Deps};

#[derive(Clone, Debug)]
pub struct Tree {
    /// The root is its own head.
    heads: Vec<usize>,
    deps: Vec<Dep>,
    /// All words, grouped by head and in order within a group. `starts` has each head's place, and the end.
    dependents: Vec<usize>,
    starts: Vec<usize>,
}

impl Tree {
    /// `None` if the arcs make a cycle.
    pub fn new(heads: Vec<usize>, deps: Vec<Dep>) -> Option<Self> {
        let reaches_root = |word: usize| {
            let top = (0..heads.len()).try_fold(word, |word, _| (heads[word] != word).then_some(heads[word]));
            top.is_none()
        };
        if !(0..heads.len()).all(reaches_root) {
            return None;
        }
        let mut dependents: Vec<usize> = (0..heads.len()).filter(|&word| heads[word] != word).collect();
        dependents.sort_by_key(|&word| heads[word]);
        let starts = (0..=heads.len()).map(|head| dependents.partition_point(|&word| heads[word] < head)).collect();
        Some(Self { heads, deps, dependents, starts })
    }

    /// This tree with some words attached elsewhere, each given as (dependent, head, relation).
    pub fn reattached(&self, arcs: impl IntoIterator<Item = (usize, usize, Dep)>) -> Option<Self> {
        let (mut heads, mut deps) = (self.heads.clone(), self.deps.clone());
        for (dependent, head, dep) in arcs {
            // Turning an arc round, the new head takes over the place of the old one.
            if heads[head] == dependent {
                let above = heads[dependent];
                (heads[head], deps[head]) = (if above == dependent { head } else { above }, deps[dependent]);
            }
            (heads[dependent], deps[dependent]) = (head, dep);
        }
        Self::new(heads, deps)
    }

    pub fn words(&self) -> std::ops::Range<usize> {
        0..self.heads.len()
    }

    pub fn head(&self, word: usize) -> usize {
        self.heads[word]
    }

    pub fn dep(&self, word: usize) -> Dep {
        self.deps[word]
    }

    pub fn dependents(&self, head: usize) -> impl DoubleEndedIterator<Item = usize> + Clone {
        self.dependents[self.starts[head]..self.starts[head + 1]].iter().copied()
    }

    /// The dependents of `head` by any of `deps`, in order.
    pub fn by(&self, head: usize, deps: impl Into<Deps>) -> impl DoubleEndedIterator<Item = usize> + Clone {
        let deps = deps.into();
        self.dependents(head).filter(move |&word| deps.has(self.deps[word]))
    }

    pub fn first(&self, head: usize, deps: impl Into<Deps>) -> Option<usize> {
        self.by(head, deps).next()
    }

    /// A word, its head, and so on up to the root.
    pub fn ancestry(&self, word: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(word), |&word| Some(self.heads[word]).filter(|&head| head != word))
    }
}
