//! Declarations that contradict each other. They are found by supposing the least that each is about.

use std::collections::BTreeSet;

use super::{Closure, Constraints, Declaration, Fact, Rule};
use crate::schema::SchemaFile;

/// What is wrong, and the relation and key of each declaration that has a part in it.
pub fn conflict(file: &SchemaFile) -> Option<(String, Vec<(String, &'static str)>)> {
    let constraints = Constraints::new(&file.relations);
    let name = |relation| constraints.name(relation);
    let of_relation = |own: usize| {
        let first = constraints.converses(own).next();
        if let Some((one, other)) =
            first.zip(constraints.converses(own).find(|other| Some(other.0) != first.map(|one| one.0)))
        {
            let cause = format!("`{}` has both `{}` and `{}` as its inverse", name(own), name(one.0), name(other.0));
            return Some((cause, BTreeSet::from([one.1, other.1])));
        }
        let declarations = refutation(file, &constraints, &[own]).filter(|_| !constraints.rules[own].is_empty())?;
        Some((format!("`{}` could never hold", name(own)), declarations))
    };
    let of_chain = |&(rule, declaration): &(Rule, Declaration)| {
        let Rule::Chain { links, .. } = rule else { return None };
        let mut declarations = refutation(file, &constraints, &links)?;
        declarations.insert(declaration);
        Some((format!("`{}` followed by `{}` could never hold", name(links[0]), name(links[1])), declarations))
    };
    let (cause, declarations) = (0..constraints.rules.len())
        .find_map(of_relation)
        .or_else(|| constraints.rules.iter().flatten().find_map(of_chain))?;
    Some((cause, declarations.into_iter().map(|(relation, key)| (name(relation).to_owned(), key)).collect()))
}

/// The declarations that rule out a path of these relations.
fn refutation(file: &SchemaFile, constraints: &Constraints, path: &[usize]) -> Option<BTreeSet<Declaration>> {
    let mut closure = Closure::new(constraints, &|_| true);
    for (step, &relation) in path.iter().enumerate() {
        if let Err(clash) = closure.assert(Fact { relation, pair: [step, step + 1] }, step) {
            return Some(clash.declarations);
        }
    }
    let demands = closure.facts.iter().enumerate().flat_map(|(place, (fact, _))| {
        let entry = &file.relations[constraints.name(fact.relation)];
        [(fact.pair[0], "subject", &entry.subject), (fact.pair[1], "object", &entry.object)]
            .map(|(thing, key, types)| (thing, types, place, (fact.relation, key)))
    });
    let demands = Vec::from_iter(demands.filter(|demand| !demand.1.is_empty()));
    let covers = |broad: &[String], narrow: &[String]| {
        let lineage =
            |name| std::iter::successors(Some(name), |name: &&String| file.entities.get(*name)?.parent.as_ref());
        narrow.iter().flat_map(lineage).any(|name| broad.contains(name))
    };
    let mut pairs = demands.iter().flat_map(|one| demands.iter().map(move |other| (one, other)));
    let (one, other) =
        pairs.find(|(one, other)| one.0 == other.0 && !covers(one.1, other.1) && !covers(other.1, one.1))?;
    let mut declarations = closure.clash(one.3, [one.2, other.2]).declarations;
    declarations.insert(other.3);
    Some(declarations)
}
