//! Edges that cannot both hold. Each check is a look-up by key, so none compares pairs.

use std::collections::{HashMap, HashSet};

use super::predicate::KNOWN;
use super::words::{FILE, fold};
use super::{Edge, Kind, Node};
use crate::triple::Modality;
use crate::value::Value;

/// A question, a condition or a possibility commits nobody.
fn is_claim(edge: &Edge) -> bool {
    matches!(edge.modality, None | Some(Modality::Reported))
}

pub fn flag(edges: &mut [Edge], nodes: &[Node]) {
    let relations = &FILE.relations;
    let is_in = |list: &[String], edge: &Edge| list.iter().any(|relation| **relation == *edge.relation);
    let dating = |edge: &Edge| {
        let Value::Date(date) = **nodes[edge.object].value.as_ref()? else { return None };
        Some(((edge.subject, relations.dated.iter().position(|line| is_in(line, edge))?), date.days()))
    };
    let is_sole = |edge: &Edge| is_in(&relations.one_subject, edge) && nodes[edge.subject].kind <= Kind::Name;

    let claims = || edges.iter().filter(|edge| is_claim(edge));
    let stated: HashSet<_> = claims().map(|edge| (edge.subject, &*edge.relation, edge.object, edge.negated)).collect();
    // The latest first day and the earliest last day of a subject's dates; the lowest and highest subject of an object.
    let (mut dates, mut subjects) = (HashMap::new(), HashMap::new());
    for edge in claims().filter(|edge| !edge.negated) {
        if let Some((key, days)) = dating(edge) {
            let (first, last) = dates.entry(key).or_insert((*days.start(), *days.end()));
            (*first, *last) = (*days.start().max(first), *days.end().min(last));
        }
        if is_sole(edge) {
            let (low, high) = subjects.entry((&*edge.relation, edge.object)).or_insert((edge.subject, edge.subject));
            (*low, *high) = (edge.subject.min(*low), edge.subject.max(*high));
        }
    }
    let mut opposites = HashMap::<&str, Vec<&str>>::new();
    for [one, other] in &KNOWN.opposite {
        opposites.entry(one).or_default().push(other);
        opposites.entry(other).or_default().push(one);
    }

    // "Paid taxes" and "did not pay taxes" clash, though each has its own node for the words.
    let denied: HashSet<_> = claims().filter(|edge| edge.negated).map(|edge| (edge.subject, &*edge.relation)).collect();
    let worded = |edge: &Edge| {
        let object = &nodes[edge.object];
        let is_wanted = object.kind == Kind::Phrase && denied.contains(&(edge.subject, &*edge.relation));
        is_wanted.then(|| (edge.subject, edge.relation.clone(), fold(&object.label)))
    };
    let wordings: HashSet<_> = claims().filter_map(|edge| Some((worded(edge)?, edge.negated))).collect();

    let is_contradicted = |edge: &Edge| {
        let (subject, relation, object) = (edge.subject, &*edge.relation, edge.object);
        let is_excluded = || {
            opposites.get(relation).into_iter().flatten().any(|other| stated.contains(&(subject, other, object, false)))
                || subject != object
                    && is_in(&relations.one_way, edge)
                    && stated.contains(&(object, relation, subject, false))
                || dating(edge).is_some_and(|(key, days)| *days.end() < dates[&key].0 || dates[&key].1 < *days.start())
                || is_sole(edge) && subjects[&(relation, object)] != (subject, subject)
        };
        let is_denied = stated.contains(&(subject, relation, object, !edge.negated))
            || worded(edge).is_some_and(|words| wordings.contains(&(words, !edge.negated)));
        is_claim(edge) && (is_denied || !edge.negated && is_excluded())
    };
    let flags = Vec::from_iter(edges.iter().map(is_contradicted));
    edges.iter_mut().zip(flags).for_each(|(edge, flag)| edge.contradiction = flag);
}
