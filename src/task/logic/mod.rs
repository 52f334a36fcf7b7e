//! Constrained decoding: of a document's scored triples, the best set that obeys the schema, and what follows from it.

mod search;

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::error::{Error, Result};
use crate::schema::{Closure, Constraints, Fact, Origin};
use crate::triple::{Cited, Relation, Triple};

/// A chain of n links in a transitive relation implies n²/2 facts.
const MOST_CONCLUSIONS: usize = 200_000;
/// What a finding brings with it, whatever the others are: an inverse, and the like.
const CONCLUSIONS_EACH: usize = 8;

/// A triple, with its relation and its two different arguments as numbers.
pub type Scored = (Fact, Triple);

/// Between which things conclusions are drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    All,
    /// Things are numbered in the text's order, and each is compared with those up to the last that it has a triple
    /// with. These pairs make a chordal graph, so every cycle is still found if any two links of it can be joined.
    Near,
}

pub struct Decoder<'a> {
    pub constraints: &'a Constraints,
    pub reach: Reach,
    /// Whether a chain may conclude a fact.
    pub admits: &'a dyn Fn(Fact) -> bool,
    /// Whether a conclusion is given a triple.
    pub gives: &'a dyn Fn(Fact) -> bool,
}

/// One fact, and the triples that state it, best first.
struct Finding {
    fact: Fact,
    weight: f64,
    triples: Vec<Triple>,
}

/// What a fact of a closure takes from the findings that it rests on.
#[derive(Clone, Copy)]
struct Support {
    weakest: usize,
    /// For its subject and its object: a finding, and an end of that.
    ends: [(usize, usize); 2],
}

impl Decoder<'_> {
    /// The triples whose log-odds add up to most, and those that follow. Each says what it overruled or follows from.
    pub fn decode(&self, scored: Vec<Scored>) -> Result<Vec<Scored>> {
        let mut by_fact: BTreeMap<Fact, Vec<Triple>> = BTreeMap::new();
        scored.into_iter().for_each(|(fact, triple)| by_fact.entry(fact).or_default().push(triple));
        let mut findings = Vec::from_iter(by_fact.into_iter().map(|(fact, mut triples)| {
            triples.sort_by(|one, other| other.score.total_cmp(&one.score));
            Finding { fact, weight: triples.iter().map(|triple| weight(triple.score)).sum(), triples }
        }));
        findings.sort_by(|one, other| other.weight.total_cmp(&one.weight));
        let pairs = Vec::from_iter(findings.iter().map(|finding| finding.fact.pair));
        let mut horizons: HashMap<usize, usize> = HashMap::new();
        for &[one, other] in &pairs {
            let horizon = horizons.entry(one.min(other)).or_default();
            *horizon = one.max(other).max(*horizon);
        }
        let admits = |fact: Fact| {
            let [one, other] = fact.pair;
            (self.reach == Reach::All || horizons.get(&one.min(other)) >= Some(&one.max(other))) && (self.admits)(fact)
        };
        let mut decoded = Vec::new();
        for group in search::connected(&pairs) {
            decoded
                .extend(self.decode_group(&Vec::from_iter(group.into_iter().map(|place| &findings[place])), &admits)?);
        }
        Ok(decoded)
    }

    fn decode_group(&self, findings: &[&Finding], admits: &dyn Fn(Fact) -> bool) -> Result<Vec<Scored>> {
        let weighed = Vec::from_iter(findings.iter().map(|finding| (finding.fact, finding.weight)));
        let most = match self.reach {
            Reach::All => MOST_CONCLUSIONS + CONCLUSIONS_EACH * findings.len(),
            Reach::Near => usize::MAX,
        };
        let pass = search::best(&weighed, || Closure::new(self.constraints, admits), most).ok_or_else(|| {
            Error::input(
                "",
                format!("the schema implies over {MOST_CONCLUSIONS} triples; split it, or drop `transitive`"),
            )
        })?;
        let (mut decoded, mut places) = (Vec::new(), HashMap::new());
        for (number, finding) in findings.iter().enumerate().filter(|(number, _)| !pass.rejected.contains_key(number)) {
            places.insert(number, decoded.len());
            decoded.extend(finding.triples.iter().map(|triple| (finding.fact, triple.clone())));
        }
        let conclusions = self.conclusions(findings, &pass.closure, decoded.iter().map(|(fact, _)| *fact).collect());
        let by_pair = HashMap::<_, _>::from_iter(conclusions.iter().map(|(fact, _)| fact.pair).zip(decoded.len()..));
        decoded.extend(conclusions);
        for (&number, clash) in &pass.rejected {
            // The conclusion that takes its place, or else the strongest of the findings that it clashes with.
            let strongest = || clash.assertions.iter().find_map(|other| places.get(other));
            let place = by_pair.get(&findings[number].fact.pair).or_else(strongest);
            let Some(&place) = place else { continue };
            let constraint = self.constraints.describe(clash.broken);
            let overruled = findings[number].triples.iter().map(|triple| triple.cited(&constraint));
            decoded[place].1.decoding.get_or_insert_default().overrules.extend(overruled);
        }
        Ok(decoded)
    }

    /// One triple is enough for both ways of a symmetric relation.
    fn conclusions(&self, findings: &[&Finding], closure: &Closure, mut given: HashSet<Fact>) -> Vec<Scored> {
        let (mut supports, mut conclusions) = (Vec::<Support>::new(), Vec::new());
        let best = |number: usize| &findings[number].triples[0];
        let argument = |(number, end): (usize, usize)| [&best(number).subject, &best(number).object][end];
        for &(fact, origin) in &closure.facts {
            let (by, premises) = match origin {
                Origin::Asserted(number) => {
                    supports.push(Support { weakest: number, ends: [(number, 0), (number, 1)] });
                    continue;
                }
                Origin::Derived { by, premises } => (by, premises),
            };
            let [one, other] = premises.map(|place| supports[place]);
            let is_reversed = closure.facts[premises[0]].0.pair[0] != fact.pair[0];
            let ends = if is_reversed { [one.ends[1], one.ends[0]] } else { [one.ends[0], other.ends[1]] };
            let weakest =
                if best(one.weakest).score <= best(other.weakest).score { one.weakest } else { other.weakest };
            supports.push(Support { weakest, ends });
            let is_mirror = self.constraints.is_symmetric(fact.relation) && given.contains(&fact.reversed());
            if is_mirror || !(self.gives)(fact) || !given.insert(fact) {
                continue;
            }
            let cited = |&place: &usize| Cited {
                subject: argument(supports[place].ends[0]).name().to_owned(),
                relation: self.constraints.name(closure.facts[place].0.relation).to_owned(),
                object: argument(supports[place].ends[1]).name().to_owned(),
                score: best(supports[place].weakest).score,
                constraint: self.constraints.describe(by),
            };
            let later = std::cmp::max_by_key(best(ends[0].0), best(ends[1].0), |triple| triple.sentence.index);
            let relation = Relation { text: self.constraints.name(fact.relation).to_owned(), spans: Vec::new() };
            let slots = (argument(ends[0]).clone(), relation, argument(ends[1]).clone());
            let mut triple =
                Triple::new(later.task, later.doc.clone(), later.sentence.clone(), slots, best(weakest).score);
            let premises = &premises[usize::from(premises[0] == premises[1])..];
            triple.decoding.get_or_insert_default().follows_from = premises.iter().map(cited).collect();
            conclusions.push((fact, triple.with_marks_of(best(weakest))));
        }
        conclusions
    }
}

/// Its log-odds. A triple that passed a lower threshold than one half still weighs a little.
fn weight(score: f32) -> f64 {
    let score = f64::from(score).clamp(1e-6, 1.0 - 1e-6);
    (score / (1.0 - score)).ln().max(0.0) + 1e-3 * score
}
