//! The published DeepEx method, without its ranker: noun chunks, attention, and nothing else.

use std::ops::Range;

use super::draft::{Draft, Link, Term};
use crate::model::AttentionMap;
use crate::search::{FreeWalk, search};
use crate::syntax::{Dep, Deps, Extent, Reading, Traits};

pub const DEEPEX_BEAM: usize = 6;
pub const DEEPEX_TOP_K: usize = 3;
const INSIDE_CHUNK: Deps = Deps::of(&[Dep::Compound, Dep::Flat, Dep::Nummod, Dep::NmodPoss, Dep::NmodDesc, Dep::Amod]);

/// The best path between each ordered pair of noun chunks, scored by its mean attention.
pub fn deepex_drafts(reading: &Reading, attention: &AttentionMap, beam: usize) -> Vec<Draft> {
    let chunks = noun_chunks(reading);
    let is_usable = |word| !reading.is(word, Traits::PUNCT) && !chunks.iter().any(|chunk| chunk.contains(&word));
    let is_usable: Vec<bool> = reading.tree.words().map(is_usable).collect();
    let pairs = chunks.iter().flat_map(|subject| chunks.iter().map(move |object| (subject, object)));
    let drafts = pairs.filter(|(subject, object)| subject != object).filter_map(|(subject, object)| {
        let paths = search(&FreeWalk { attention, is_usable: &is_usable, subject, object }, subject.start, beam);
        let scored = paths.into_iter().map(|path| (path.score / path.hops.len() as f32, path));
        let (score, path) = scored.max_by(|one, other| one.0.total_cmp(&other.0))?;
        let relation = &path.hops[..path.hops.len() - 1];
        Some(Draft {
            subject: subject.clone().collect(),
            relation: relation.iter().map(|hop| Term::Word(hop.word)).collect(),
            object: object.clone().collect(),
            predicate: relation[0].word,
            trail: Link::along(&path, |()| ("attention", None)),
            score,
            ..Draft::default()
        })
    });
    drafts.collect()
}

/// Each noun with the words of its mention that come before it.
fn noun_chunks(reading: &Reading) -> Vec<Range<usize>> {
    let is_head = |&word: &usize| reading.is(word, Traits::NOMINAL) && !INSIDE_CHUNK.has(reading.tree.dep(word));
    let mut chunks: Vec<Range<usize>> = Vec::new();
    for head in reading.tree.words().filter(is_head) {
        let start = reading.mention(head, Extent::Core, &[])[0];
        let end = reading.tree.by(head, Dep::Flat).next_back().map_or(head, |last| last.max(head)) + 1;
        if chunks.last().is_none_or(|last| last.end <= start) {
            chunks.push(start..end);
        }
    }
    chunks
}
