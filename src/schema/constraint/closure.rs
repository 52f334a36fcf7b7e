//! A set of facts that is closed under a schema's rules, and breaks none of them.

use std::collections::{BTreeSet, HashMap};

use super::{Constraints, Declaration, Rule};

/// A relation between two different things, which the caller numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(hidden)]
pub struct Fact {
    pub relation: usize,
    pub pair: [usize; 2],
}

impl Fact {
    pub fn reversed(self) -> Self {
        Self { pair: [self.pair[1], self.pair[0]], ..self }
    }
}

#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub enum Origin {
    /// With the caller's number for it.
    Asserted(usize),
    /// The premises are places in [`Closure::facts`]. A rule that needs one has it twice.
    Derived { by: Declaration, premises: [usize; 2] },
}

/// Some assertions that cannot all hold.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Clash {
    pub assertions: BTreeSet<usize>,
    /// The one that they break.
    pub broken: Declaration,
    /// All that have a part in it.
    pub declarations: BTreeSet<Declaration>,
}

#[doc(hidden)]
pub struct Closure<'a> {
    constraints: &'a Constraints,
    /// Whether a chain may conclude a fact.
    admits: &'a dyn Fn(Fact) -> bool,
    /// Each after its premises.
    pub facts: Vec<(Fact, Origin)>,
    places: HashMap<Fact, usize>,
    /// The places of a relation's facts that have some thing as their subject (0) or object (1).
    ends: HashMap<[usize; 3], Vec<usize>>,
}

impl<'a> Closure<'a> {
    pub fn new(constraints: &'a Constraints, admits: &'a dyn Fn(Fact) -> bool) -> Self {
        Self { constraints, admits, facts: Vec::new(), places: HashMap::new(), ends: HashMap::new() }
    }

    /// Adds a fact and all that follows, or else changes nothing.
    pub fn assert(&mut self, fact: Fact, number: usize) -> Result<(), Clash> {
        let (start, mut next) = (self.facts.len(), self.facts.len());
        self.add(fact, Origin::Asserted(number));
        while next < self.facts.len() {
            if let Some((broken, rival)) = self.rival(next) {
                let clash = self.clash(broken, [next, rival]);
                for (fact, _) in self.facts.drain(start..) {
                    self.places.remove(&fact);
                    [0, 1].into_iter().for_each(|end| _ = self.ends.get_mut(&key(fact, end)).and_then(Vec::pop));
                }
                return Err(clash);
            }
            self.conclude_from(next);
            next += 1;
        }
        Ok(())
    }

    /// What two facts rest on.
    pub(super) fn clash(&self, broken: Declaration, places: [usize; 2]) -> Clash {
        let mut clash = Clash { assertions: BTreeSet::new(), broken, declarations: BTreeSet::from([broken]) };
        let mut waiting = BTreeSet::from(places);
        while let Some(place) = waiting.pop_last() {
            match self.facts[place].1 {
                Origin::Asserted(number) => _ = clash.assertions.insert(number),
                Origin::Derived { by, premises } => {
                    clash.declarations.insert(by);
                    waiting.extend(premises);
                }
            }
        }
        clash
    }

    fn add(&mut self, fact: Fact, origin: Origin) {
        let place = self.facts.len();
        if *self.places.entry(fact).or_insert(place) == place {
            self.facts.push((fact, origin));
            [0, 1].into_iter().for_each(|end| self.ends.entry(key(fact, end)).or_default().push(place));
        }
    }

    fn with_end(&self, relation: usize, end: usize, thing: usize) -> impl Iterator<Item = usize> {
        self.ends.get(&[relation, end, thing]).into_iter().flatten().copied()
    }

    /// A fact that cannot hold together with the one at `place`.
    fn rival(&self, place: usize) -> Option<(Declaration, usize)> {
        let fact = self.facts[place].0;
        self.constraints.rules[fact.relation].iter().find_map(|&(rule, declaration)| {
            let rival = match rule {
                Rule::Excludes { relations: [one, other], is_reversed } => {
                    let rival = Fact { relation: if one == fact.relation { other } else { one }, ..fact };
                    self.places.get(&if is_reversed { rival.reversed() } else { rival }).copied()
                }
                Rule::Functional(relation) => self.with_end(relation, 0, fact.pair[0]).find(|&other| other != place),
                _ => None,
            };
            Some((declaration, rival?))
        })
    }

    fn conclude_from(&mut self, place: usize) {
        let fact = self.facts[place].0;
        for &(rule, by) in &self.constraints.rules[fact.relation] {
            match rule {
                Rule::Implies { to, is_reversed, .. } => {
                    let same = Fact { relation: to, ..fact };
                    self.add(
                        if is_reversed { same.reversed() } else { same },
                        Origin::Derived { by, premises: [place; 2] },
                    );
                }
                Rule::Chain { links: [first, second], to } => {
                    let onward = self.with_end(second, 0, fact.pair[1]).filter(|_| fact.relation == first);
                    let backward = self.with_end(first, 1, fact.pair[0]).filter(|_| fact.relation == second);
                    let joined = onward.map(|other| [place, other]).chain(backward.map(|other| [other, place]));
                    for premises in Vec::from_iter(joined) {
                        let fact = Fact { relation: to, pair: [0, 1].map(|end| self.facts[premises[end]].0.pair[end]) };
                        if fact.pair[0] != fact.pair[1] && (self.admits)(fact) {
                            self.add(fact, Origin::Derived { by, premises });
                        }
                    }
                }
                _ => {}
            }
        }
    }
}

fn key(fact: Fact, end: usize) -> [usize; 3] {
    [fact.relation, end, fact.pair[end]]
}
