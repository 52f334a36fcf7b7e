//! Dropping the triples that say nothing new.

use super::draft::Draft;
use crate::syntax::SUBJECTS;

/// Keeps the best of each set of rivals, best first.
pub fn select(mut drafts: Vec<Draft>) -> Vec<Draft> {
    drafts.sort_by(|one, other| other.score.total_cmp(&one.score));
    let mut kept: Vec<(Draft, Vec<usize>)> = Vec::new();
    for draft in drafts {
        let mut words: Vec<usize> = draft.relation_words().chain(draft.object.iter().copied()).collect();
        words.sort_unstable();
        let repeats = |(other, other_words): &(Draft, Vec<usize>)| {
            let is_respelling = words == *other_words;
            let is_variant = draft.predicate == other.predicate
                && is_nested(&draft.object, &other.object)
                && is_nested(&draft.relation, &other.relation);
            (is_nested(&draft.subject, &other.subject) || are_rival_subjects(&draft, other))
                && (is_respelling || is_variant)
        };
        if !kept.iter().any(repeats) {
            kept.push((draft, words));
        }
    }
    kept.into_iter().map(|(draft, _)| draft).collect()
}

/// A verb has one subject, so two paths that reach it from different words are not both right.
fn are_rival_subjects(one: &Draft, other: &Draft) -> bool {
    let subject_arc = |draft: &Draft| draft.trail.first()?.arc.filter(|arc| SUBJECTS.has(arc.dep));
    subject_arc(one)
        .zip(subject_arc(other))
        .is_some_and(|(one, other)| one.head == other.head && one.dependent != other.dependent)
}

/// Whether either slot has all the words of the other.
fn is_nested<T: PartialEq>(one: &[T], other: &[T]) -> bool {
    let (short, long) = if one.len() < other.len() { (one, other) } else { (other, one) };
    short.iter().all(|word| long.contains(word))
}
