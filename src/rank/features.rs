//! What the ranker reads of a triple. All of it comes from the one pass of the encoder and the head.

use crate::model::kernels::rows::add_to;
use crate::syntax::{Arc, Dep, Deps, Parse};

const SCALARS: usize = 24;
/// Dependents that a slot is not whole without.
const ESSENTIAL: Deps = Deps::of(&[
    Dep::Det,
    Dep::Amod,
    Dep::Compound,
    Dep::CompoundPrt,
    Dep::Flat,
    Dep::Fixed,
    Dep::Nummod,
    Dep::NmodPoss,
    Dep::Aux,
    Dep::AuxPass,
    Dep::Cop,
    Dep::Advmod,
    Dep::Obj,
]);

#[derive(Clone, Debug)]
pub struct Candidate {
    /// The words of the subject, the relation and the object.
    pub slots: [Vec<usize>; 3],
    /// The arcs that its path followed.
    pub arcs: Vec<Arc>,
    /// The probability of all the paths that give it.
    pub support: f32,
    pub is_full: bool,
}

/// The length of a row, given that of the head's word vectors.
pub fn input_width(vector: usize) -> usize {
    SCALARS + 3 * vector
}

/// Rows for the ranker.
#[derive(Default)]
pub struct Inputs {
    pub values: Vec<f32>,
    pub rows: usize,
}

impl Inputs {
    /// Adds a row: measures of the parser's doubt about the triple, then the mean word vector of each slot.
    pub fn push(&mut self, candidate: &Candidate, parse: &Parse) {
        let length = parse.tags.len();
        let mut slot_of = vec![None; length];
        for (slot, words) in candidate.slots.iter().enumerate() {
            words.iter().for_each(|&word| slot_of[word] = Some(slot));
        }
        // The expected number of words that are in a slot but belong elsewhere, and that belong in it but are not.
        let (mut strays, mut missing) = ([0.0; 3], [0.0; 3]);
        for (word, slot) in slot_of.iter().enumerate().filter_map(|(word, slot)| Some((word, (*slot)?))) {
            if candidate.arcs.iter().all(|arc| arc.dependent != word) && slot_of[parse.tree.head(word)].is_some() {
                let in_place =
                    parse.heads[word].iter().filter(|(head, _)| slot_of[*head] == slot_of[parse.tree.head(word)]);
                strays[slot] += 1.0 - in_place.map(|(_, probability)| probability).sum::<f32>();
            }
        }
        let mut other_doubt = 0.0;
        for arc in parse.arcs.iter().filter(|arc| slot_of[arc.dependent].is_none() && arc.dep != Dep::Punct) {
            match slot_of[arc.head] {
                Some(slot) if ESSENTIAL.has(arc.dep) => missing[slot] += arc.probability,
                Some(_) => other_doubt += arc.probability * (1.0 - arc.probability),
                None => {}
            }
        }
        let weakest = candidate.arcs.iter().map(|arc| arc.probability).fold(1.0, f32::min);
        let is_rival =
            |arc: &Arc| (parse.tree.head(arc.dependent), parse.tree.dep(arc.dependent)) != (arc.head, arc.dep);
        let path = [
            candidate.support,
            candidate.support.max(1e-3).ln() / 2.0,
            weakest,
            candidate.arcs.len() as f32 / 4.0,
            f32::from(candidate.arcs.iter().any(is_rival)),
            other_doubt,
            f32::from(candidate.is_full),
        ];
        let lengths = candidate.slots.each_ref().map(|words| (words.len() as f32).ln_1p() / 2.0);
        let is_word = |word: usize| parse.tree.dep(word) != Dep::Punct;
        let gaps = candidate.slots.each_ref().map(|words| {
            words.windows(2).filter(|pair| pair[1] < pair[0] || (pair[0] + 1..pair[1]).any(is_word)).count() as f32
                / 2.0
        });
        let least_sure = candidate
            .slots
            .each_ref()
            .map(|words| words.iter().map(|&word| parse.arcs[word].probability).fold(1.0, f32::min));
        let longest = candidate.arcs.iter().map(|arc| arc.head.abs_diff(arc.dependent)).max().unwrap_or(0);
        let sentence_doubt = parse.arcs[..length].iter().map(|arc| 1.0 - arc.probability).sum::<f32>() / length as f32;
        self.values.extend(path.into_iter().chain([(longest as f32).ln_1p() / 2.0, 4.0 * sentence_doubt]));
        self.values.extend([strays, missing, lengths, gaps, least_sure].as_flattened());

        let width = parse.vectors.len() / length;
        for words in &candidate.slots {
            let start = self.values.len();
            self.values.resize(start + width, 0.0);
            let mean = &mut self.values[start..];
            words.iter().for_each(|word| add_to(mean, &parse.vectors[word * width..][..width]));
            // Scaled down, so that their hundreds of values do not drown the few above.
            let share = 0.1 / words.len().max(1) as f32;
            mean.iter_mut().for_each(|value| *value *= share);
        }
        self.rows += 1;
    }
}
