//! What a schema declares of its relations, as rules over facts.

mod closure;
mod conflict;

use std::collections::BTreeMap;

pub use closure::{Clash, Closure, Fact, Origin};
pub(super) use conflict::conflict;

use super::Entry;

/// Relations are numbered in order of name. Where a rule `is_reversed`, its second relation runs the other way.
#[derive(Clone, Copy, Debug)]
pub enum Rule {
    Implies {
        from: usize,
        to: usize,
        is_reversed: bool,
    },
    /// A to B by the first and B to C by the second give A to C.
    Chain {
        links: [usize; 2],
        to: usize,
    },
    Excludes {
        relations: [usize; 2],
        is_reversed: bool,
    },
    Functional(usize),
}

/// A relation, and one of its keys in the schema.
pub type Declaration = (usize, &'static str);

#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Constraints {
    names: Vec<String>,
    /// By relation: the rules that a fact of it may set off.
    rules: Vec<Vec<(Rule, Declaration)>>,
}

impl Constraints {
    /// A rule that names an unknown relation is passed over. A schema file has been checked for those.
    pub fn new(relations: &BTreeMap<String, Entry>) -> Self {
        let mut all = Self { names: relations.keys().cloned().collect(), rules: vec![Vec::new(); relations.len()] };
        for (own, entry) in relations.values().enumerate() {
            let reverse = |from, to| Rule::Implies { from, to, is_reversed: true };
            let flags = [
                (entry.symmetric, "symmetric", reverse(own, own)),
                (entry.asymmetric, "asymmetric", Rule::Excludes { relations: [own; 2], is_reversed: true }),
                (entry.transitive, "transitive", Rule::Chain { links: [own; 2], to: own }),
                (entry.functional, "functional", Rule::Functional(own)),
            ];
            let mut rules =
                Vec::from_iter(flags.into_iter().filter_map(|(is_on, key, rule)| is_on.then_some((key, rule))));
            for other in entry.inverse.iter().filter_map(|name| all.relation(name)) {
                rules.extend([reverse(own, other), reverse(other, own)].map(|rule| ("inverse", rule)));
            }
            for other in entry.excludes.iter().filter_map(|name| all.relation(name)) {
                rules.push(("excludes", Rule::Excludes { relations: [own, other], is_reversed: false }));
            }
            for chain in &entry.implied_by {
                match Vec::from_iter(chain.iter().map(|name| all.relation(name)))[..] {
                    [Some(from)] => rules.push(("implied_by", Rule::Implies { from, to: own, is_reversed: false })),
                    [Some(one), Some(other)] => {
                        rules.push(("implied_by", Rule::Chain { links: [one, other], to: own }))
                    }
                    _ => {}
                }
            }
            for (key, rule) in rules {
                let [one, other] = match rule {
                    Rule::Implies { from: only, .. } | Rule::Functional(only) => [only; 2],
                    Rule::Chain { links: both, .. } | Rule::Excludes { relations: both, .. } => both,
                };
                all.rules[one].push((rule, (own, key)));
                all.rules[other].extend((other != one).then_some((rule, (own, key))));
            }
        }
        all
    }

    pub fn relation(&self, name: &str) -> Option<usize> {
        self.names.binary_search_by(|known| known.as_str().cmp(name)).ok()
    }

    pub fn name(&self, relation: usize) -> &str {
        &self.names[relation]
    }

    pub fn is_symmetric(&self, relation: usize) -> bool {
        self.converses(relation).any(|(other, _)| other == relation)
    }

    /// Whether one fact is the other said the other way round.
    pub fn are_converse(&self, one: Fact, other: Fact) -> bool {
        self.converses(one.relation).any(|(relation, _)| Fact { relation, ..one.reversed() } == other)
    }

    /// Whether some rule looks at two facts, which may then stand in different sentences.
    pub fn joins_facts(&self) -> bool {
        self.rules.iter().flatten().any(|(rule, _)| !matches!(rule, Rule::Implies { .. }))
    }

    /// As a user is told of it: "before.transitive".
    pub fn describe(&self, (relation, key): Declaration) -> String {
        format!("{}.{key}", self.name(relation))
    }

    /// The relations that hold the other way round wherever this one holds.
    fn converses(&self, relation: usize) -> impl Iterator<Item = (usize, Declaration)> {
        self.rules[relation].iter().filter_map(|&(rule, declaration)| match rule {
            Rule::Implies { to, is_reversed: true, .. } => Some((to, declaration)),
            _ => None,
        })
    }
}
