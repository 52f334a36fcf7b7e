//! From a soft parse to draft triples: search from every mention, then read each path in the chosen style.

use super::draft::{Draft, Link};
use super::frame::{Frame, Part};
use crate::search::{GuidedWalk, Move, Path, Step, search};
use crate::syntax::{Arc, Reading};

pub const DEFAULT_BEAM: usize = 16;
/// A path less likely than this cannot give a triple worth ranking.
const LEAST_SUPPORT: f32 = 0.02;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Style {
    /// One fact a triple, with lists split and arguments short
    #[default]
    Compact,
    /// One triple a clause, with whole arguments
    Full,
}

impl Style {
    fn prior(self, step: &Step) -> Option<f32> {
        match self {
            Self::Compact => step.compact,
            Self::Full => step.full,
        }
    }
}

/// All the triples that the beam finds, each once, not yet scored.
pub fn drafts(reading: &Reading, walk: &GuidedWalk, beam: usize, style: Style) -> Vec<Draft> {
    let paths = reading.tree.words().flat_map(|start| search(walk, start, beam));
    let is_wanted = |path: &Path<Move>| prior(&path.hops, style).is_some() && support(&path.hops) >= LEAST_SUPPORT;
    let mut paths: Vec<Path<Move>> = paths.filter(is_wanted).collect();
    paths.sort_by(|one, other| other.score.total_cmp(&one.score));

    let mut drafts: Vec<Draft> = Vec::new();
    let mut add = |draft: Draft| match drafts.iter_mut().find(|other| other.has_same_words(&draft)) {
        // Rival attachments often give the same words, and then the doubt between them does not matter.
        Some(other) => other.support = (other.support + draft.support).min(1.0),
        None => drafts.push(draft),
    };
    match style {
        Style::Compact => {
            for path in &paths {
                let found = on_its_reading(reading, &path.hops, |reading| Frame::new(reading, path).compact());
                found.into_iter().flatten().for_each(|draft| add(with_path(draft, path, style)));
            }
        }
        Style::Full => {
            while let Some(first) = paths.first().cloned() {
                let is_same_clause = |path: &mut Path<Move>| path.start == first.start && stem(path).eq(stem(&first));
                let clause: Vec<Path<Move>> = paths.extract_if(.., is_same_clause).collect();
                full(reading, &clause).into_iter().for_each(&mut add);
            }
        }
    }
    drafts
}

type Hop = crate::search::Hop<Move>;

/// A path's way to its last predicate, without the step to the object.
fn stem(path: &Path<Move>) -> impl Iterator<Item = (usize, &str)> {
    path.hops[..(path.hops.len() - 1).max(1)].iter().map(|hop| (hop.word, hop.kind.step.name.as_str()))
}

/// The one triple of the paths through a clause, the best of which comes first.
fn full(reading: &Reading, paths: &[Path<Move>]) -> Option<Draft> {
    let mut chosen: Vec<Hop> = Vec::new();
    for last in paths.iter().filter_map(|path| path.hops.last()) {
        // The others are read on the best path's tree, so only that path may depart from the best tree.
        if (chosen.is_empty() || !last.kind.is_rival) && chosen.iter().all(|other| other.word != last.word) {
            chosen.push(*last);
        }
    }
    let best = paths.iter().find(|path| path.hops.last().is_some_and(|hop| !hop.kind.is_rival)).or(paths.first())?;
    chosen.retain(|hop| !hop.kind.is_rival || hop.word == best.last_word());
    let draft = on_its_reading(reading, &best.hops, |reading| {
        let frame = Frame::new(reading, best);
        let role = |hop: &Hop| {
            frame.parts.last().filter(|part| part.word == hop.word).map_or(hop.kind.step.role, |part| part.role)
        };
        let objects = chosen.iter().map(|hop| Part { word: hop.word, role: role(hop) }).collect();
        frame.full(objects)
    });
    Some(with_path(draft??, best, Style::Full))
}

/// Runs `read` on the tree that agrees with a path, if there is one.
fn on_its_reading<T>(best: &Reading, hops: &[Hop], read: impl FnOnce(&Reading) -> T) -> Option<T> {
    let mut rivals = hops.iter().filter(|hop| hop.kind.is_rival).filter_map(|hop| hop.kind.arc).peekable();
    if rivals.peek().is_none() {
        return Some(read(best));
    }
    let tree = best.tree.reattached(rivals.map(|Arc { dependent, head, dep, .. }| (dependent, head, dep)))?;
    Some(read(&Reading::new(best.words, tree)))
}

fn with_path(draft: Draft, path: &Path<Move>, style: Style) -> Draft {
    let trail = Link::along(path, |Move { step, arc, .. }| (&step.name, arc));
    Draft { trail, support: support(&path.hops), prior: prior(&path.hops, style).unwrap_or(0.0), ..draft }
}

fn support(hops: &[Hop]) -> f32 {
    hops.iter().filter_map(|hop| hop.kind.arc).map(|arc| arc.probability).product()
}

fn prior(hops: &[Hop], style: Style) -> Option<f32> {
    hops.iter().map(|hop| style.prior(hop.kind.step)).sum()
}
