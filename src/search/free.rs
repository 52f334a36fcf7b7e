//! The walk of DeepEx (Wang et al., EMNLP 2021): from one noun chunk to another by attention alone.

use std::ops::Range;

use super::{Hop, Path, Walk};
use crate::model::AttentionMap;

const LONGEST_RELATION: usize = 6;

pub struct FreeWalk<'a> {
    pub attention: &'a AttentionMap,
    /// Whether each word may be part of a relation.
    pub is_usable: &'a [bool],
    pub subject: &'a Range<usize>,
    pub object: &'a Range<usize>,
}

impl FreeWalk<'_> {
    /// Before, between or after the two chunks: 0, 1 or 2.
    fn region(&self, word: usize) -> usize {
        usize::from(word >= self.subject.end) + usize::from(word >= self.object.end)
    }

    fn attention(&self, from: Range<usize>, to: Range<usize>) -> f32 {
        let pairs = from.clone().flat_map(|one| to.clone().map(move |other| self.attention.between(0, one, other)));
        pairs.sum::<f32>() / (2 * from.len() * to.len()) as f32
    }
}

impl Walk for FreeWalk<'_> {
    type Kind = ();

    /// A relation's words run left to right within one region.
    fn moves(&self, path: &Path<()>, mut offer: impl FnMut(Hop<()>)) {
        let last = path.hops.last().map(|hop| hop.word);
        if last == Some(self.object.start) {
            return;
        }
        let mut offer = |to: Range<usize>| {
            let attention = self.attention(last.map_or(self.subject.clone(), |last| last..last + 1), to.clone());
            offer(Hop { word: to.start, attention, score: attention, kind: () });
        };
        if last.is_some() {
            offer(self.object.clone());
        }
        let is_free =
            |word: &usize| self.is_usable[*word] && !self.subject.contains(word) && !self.object.contains(word);
        let follows = |&word: &usize| last.is_none_or(|last| word > last && self.region(word) == self.region(last));
        if path.hops.len() < LONGEST_RELATION {
            (0..self.is_usable.len()).filter(is_free).filter(follows).for_each(|word| offer(word..word + 1));
        }
    }

    fn completes(&self, hop: &Hop<()>) -> bool {
        hop.word == self.object.start
    }
}
