//! The heaviest set of facts that breaks no rule, by implicit hitting sets.
//!
//! A greedy pass learns a clash from each fact that it rejects. The lightest set that has a fact of every known clash
//! is a lower bound on what must go, and is tried last in the next pass. A pass that meets the bound is the best.

use std::collections::{BTreeMap, BTreeSet};

use crate::schema::{Clash, Closure, Fact};

/// These keep the time linear. Past them the result is still consistent, and no worse than the greedy one.
const MOST_PASSES: usize = 32;
const MOST_BRANCHES: usize = 4000;
const MOST_TANGLED_CLASHES: usize = 200;

pub struct Pass<'a> {
    pub closure: Closure<'a>,
    pub rejected: BTreeMap<usize, Clash>,
}

/// `findings` has the heaviest first, and all weigh something. `None` if they imply more than `most_facts`.
pub fn best<'a>(findings: &[(Fact, f64)], empty: impl Fn() -> Closure<'a>, most_facts: usize) -> Option<Pass<'a>> {
    let run = |doubted: &BTreeSet<usize>| {
        let mut pass = Pass { closure: empty(), rejected: BTreeMap::new() };
        for number in (0..findings.len()).filter(|number| !doubted.contains(number)).chain(doubted.iter().copied()) {
            pass.rejected.extend(pass.closure.assert(findings[number].0, number).err().map(|clash| (number, clash)));
            if pass.closure.facts.len() > most_facts {
                return None;
            }
        }
        Some(pass)
    };
    let loss = |pass: &Pass| weight(findings, pass.rejected.keys());
    let cores =
        |pass: &Pass| Vec::from_iter(pass.rejected.values().map(|clash| Vec::from_iter(clash.assertions.clone())));
    let mut best = run(&BTreeSet::new())?;
    let mut clashes = BTreeSet::from_iter(cores(&best));
    for _ in 1..MOST_PASSES {
        let doubted = lightest_cover(findings, &Vec::from_iter(&clashes), &best);
        if weight(findings, &doubted) >= loss(&best) {
            break;
        }
        let pass = run(&doubted)?;
        clashes.extend(cores(&pass));
        if loss(&pass) < loss(&best) {
            best = pass;
        }
    }
    Some(best)
}

fn weight<'a>(findings: &[(Fact, f64)], numbers: impl IntoIterator<Item = &'a usize>) -> f64 {
    numbers.into_iter().map(|&number| findings[number].1).sum()
}

/// A finding of each clash. What `best` rejected is such a set, and stands where no lighter one is found.
fn lightest_cover(findings: &[(Fact, f64)], clashes: &[&Vec<usize>], best: &Pass) -> BTreeSet<usize> {
    let covers = connected(clashes).into_iter().flat_map(|group| {
        let mut clashes = Vec::from_iter(group.into_iter().map(|place| &clashes[place][..]));
        clashes.sort_by_key(|clash| clash.len());
        let members = clashes.iter().copied().flatten().copied();
        let lightest = BTreeSet::from_iter(members.filter(|number| best.rejected.contains_key(number)));
        let mut search = Cover { findings, bound: weight(findings, &lightest), lightest, branches: 0 };
        if clashes.len() <= MOST_TANGLED_CLASHES {
            search.extend(&clashes, &mut BTreeSet::new(), &mut Vec::new());
        }
        search.lightest
    });
    covers.collect()
}

struct Cover<'a> {
    findings: &'a [(Fact, f64)],
    lightest: BTreeSet<usize>,
    bound: f64,
    branches: usize,
}

impl Cover<'_> {
    /// The findings in `spared` were tried by earlier branches.
    fn extend(&mut self, clashes: &[&[usize]], chosen: &mut BTreeSet<usize>, spared: &mut Vec<usize>) {
        self.branches += 1;
        let so_far = weight(self.findings, &*chosen);
        if so_far >= self.bound || self.branches > MOST_BRANCHES {
            return;
        }
        let Some(open) = clashes.iter().position(|clash| !clash.iter().any(|number| chosen.contains(number))) else {
            (self.lightest, self.bound) = (chosen.clone(), so_far);
            return;
        };
        let start = spared.len();
        for &number in clashes[open].iter().rev() {
            if !spared.contains(&number) {
                chosen.insert(number);
                self.extend(&clashes[open + 1..], chosen, spared);
                chosen.remove(&number);
                spared.push(number);
            }
        }
        spared.truncate(start);
    }
}

/// The places of some sets, grouped so that no two groups share a member.
pub fn connected(sets: &[impl AsRef<[usize]>]) -> Vec<Vec<usize>> {
    let mut holders: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (place, set) in sets.iter().enumerate() {
        set.as_ref().iter().for_each(|&member| holders.entry(member).or_default().push(place));
    }
    let mut groups = Vec::new();
    while let Some((_, mut waiting)) = holders.pop_first() {
        let mut group = BTreeSet::new();
        while let Some(place) = waiting.pop() {
            if group.insert(place) {
                waiting.extend(sets[place].as_ref().iter().filter_map(|member| holders.remove(member)).flatten());
            }
        }
        groups.push(Vec::from_iter(group));
    }
    groups
}
