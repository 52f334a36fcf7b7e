//! The walk of t2t's own presets: along soft dependency arcs, by the steps of the grammar.

use super::grammar::{Grammar, State, Step};
use super::{Hop, Path, Walk};
use crate::model::AttentionMap;
use crate::syntax::{Arc, Deps, Reading};

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub step: &'static Step,
    /// Absent for a step that stays on its word.
    pub arc: Option<Arc>,
    /// The arc contradicts the best tree.
    pub is_rival: bool,
    state: State,
}

pub struct GuidedWalk<'a> {
    reading: &'a Reading<'a>,
    attention: Option<&'a AttentionMap>,
    /// Each arc under both of its words, with whether it is a rival.
    arcs: Vec<Vec<(Arc, bool)>>,
}

impl<'a> GuidedWalk<'a> {
    /// `arcs` has those of the reading's tree, word by word, and then any rivals.
    pub fn new(reading: &'a Reading<'a>, arcs: &[Arc], attention: Option<&'a AttentionMap>) -> Self {
        let length = reading.tree.words().end;
        let own = arcs.iter().enumerate().map(|(index, &arc)| (arc, index >= length));
        let shared = reading.shared.iter().map(|&(word, head)| (Arc { head, ..arcs[word] }, false));
        let mut by_word = vec![Vec::new(); length];
        for (arc, is_rival) in own.chain(shared).filter(|(arc, _)| arc.head != arc.dependent) {
            by_word[arc.head].push((arc, is_rival));
            by_word[arc.dependent].push((arc, is_rival));
        }
        Self { reading, attention, arcs: by_word }
    }
}

impl Walk for GuidedWalk<'_> {
    type Kind = Move;

    fn moves(&self, path: &Path<Move>, mut offer: impl FnMut(Hop<Move>)) {
        let (here, state) = (path.last_word(), path.hops.last().map_or(State::Subject, |hop| hop.kind.state));
        let steps = Grammar::universal().steps_from(state).filter(|step| step.here.holds(self.reading.traits(here)));
        for step in steps {
            let state = step.to.unwrap_or(state);
            if (step.up, step.down) == (Deps::default(), Deps::default()) {
                offer(Hop {
                    word: here,
                    attention: 0.0,
                    score: 0.0,
                    kind: Move { step, arc: None, is_rival: false, state },
                });
            }
            for &(arc, is_rival) in &self.arcs[here] {
                let (word, deps) = if arc.head == here { (arc.dependent, step.down) } else { (arc.head, step.up) };
                // A word has one head, so a path cannot use two of its arcs.
                let has_other_head = |hop: &Hop<Move>| hop.kind.arc.is_some_and(|used| used.dependent == arc.dependent);
                if deps.has(arc.dep)
                    && step.there.holds(self.reading.traits(word))
                    && path.words().all(|visited| visited != word)
                    && !path.hops.iter().any(has_other_head)
                {
                    let attention = self.attention.map_or(0.0, |map| map.between(0, here, word));
                    let score = arc.probability.max(f32::MIN_POSITIVE).ln() + attention;
                    offer(Hop { word, attention, score, kind: Move { step, arc: Some(arc), is_rival, state } });
                }
            }
        }
    }

    fn completes(&self, hop: &Hop<Move>) -> bool {
        matches!(hop.kind.state, State::Object | State::End)
    }
}
