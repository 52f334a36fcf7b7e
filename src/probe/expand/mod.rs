//! Growing a few seeds into their class, after CGExpan (Zhang et al., 2020).
//!
//! Cheap terms score all the candidates, costlier ones the best of those, and an ensemble of rankings orders the last few.

mod candidates;
mod naming;
mod profile;
mod stages;
mod table;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub use candidates::{Candidate, mentions};
use profile::Profiler;
use serde::Serialize;
pub(super) use table::Weights;
use table::{Row, Table, Term};

use super::ensemble::mean;
use super::wording::{Expand, Wording};
use super::{Prober, best};
use crate::engine::{Mode, ModelOptions, Role};
use crate::error::{Error, Result};
use crate::mode::Vectors;
use crate::model::kernels::rows::dot;
use crate::output::lemma::lemma;
use crate::parallel::pool;

/// The candidates that are left after each stage, unless more are asked for.
const KEPT: [usize; 3] = [1200, 500, 100];
/// Each round takes in some members, and ranks the rest by several subsets of all so far.
const ROUNDS: usize = 2;
const NEW_MEMBERS: usize = 4;
const SUBSETS: usize = 8;
const SUBSET_SIZE: usize = 4;
/// Added to a rank before its reciprocal is taken, so that one first place does not decide.
const RANK_OFFSET: f32 = 10.0;
/// A seed or a candidate is a name, not a text.
const LONGEST_BYTES: usize = 200;
const MOST_SEEDS: usize = 100;

fn wording() -> &'static Expand {
    &Wording::english().expand
}

/// The same in another case or in the plural, or its initials, with at most one more: "USA" for "United States".
fn is_form_of(seed: &str, text: &str) -> bool {
    let initials =
        String::from_iter(seed.split(' ').filter_map(|word| word.chars().next()).filter(|c| c.is_uppercase()));
    let letters = text.replace('.', "");
    let is_short = initials.len() > 1 && letters.len() <= initials.len() + 1 && !letters.contains(char::is_lowercase);
    let is_singular = singular(seed) == singular(text);
    let (seed, text) = (seed.to_lowercase(), text.to_lowercase());
    is_singular
        || is_short && letters.starts_with(&initials)
        || text.strip_prefix(&seed).is_some_and(|ending| ["", "s", "es"].contains(&ending))
}

/// A name stays as it is, since "Williams" is not "William".
fn singular(text: &str) -> String {
    let (start, last) = text.split_at(text.rfind(' ').map_or(0, |space| space + 1));
    if last.contains(char::is_uppercase) { text.to_owned() } else { start.to_owned() + &lemma(last, "NOUN") }
}

/// The models that grow seeds into their class.
pub struct Expander {
    profiler: Profiler,
    vectors: Vectors,
    embeddings: HashMap<String, Arc<Vec<f32>>>,
    weights: Weights,
}

/// A class, as its seeds suggest it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Expansion {
    /// Its name.
    pub class: String,
    /// The classes that it was told apart from.
    pub rivals: Vec<String>,
    /// Best first.
    pub members: Vec<Member>,
}

/// A candidate that was ranked.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Member {
    /// As the candidate spells it.
    pub text: String,
    /// 1 if every ranking put it first. It is no probability.
    pub score: f32,
}

impl Expander {
    /// A model with the role `embed` is the sentence encoder, and any other is the masked model.
    pub fn new(options: &ModelOptions) -> Result<Self> {
        let (compute, threads) = (options.compute(None)?, Arc::new(pool(options.threads())));
        let prober =
            match Vec::from_iter(options.models.iter().filter(|choice| choice.role != Role::Mode(Mode::Embed)))[..] {
                [] => Prober::load_default("expand", &compute, threads)?,
                [choice] => Prober::load(&choice.source, &compute, threads)?,
                _ => return Err(Error::Options("set expansion takes one language model; give --model once".into())),
            };
        let (profiler, weights) = (Profiler::new(prober)?, wording().weights.clone());
        Ok(Self { profiler, vectors: options.vectors()?, embeddings: HashMap::new(), weights })
    }

    /// That of the language model.
    pub fn name(&self) -> &str {
        &self.profiler.prober.name
    }

    /// Whether it can rank a candidate.
    pub fn reads(&self, text: &str) -> bool {
        text.len() <= LONGEST_BYTES && self.profiler.prober.spells(text)
    }

    /// The best `count` of `candidates`, each in the singular or the plural only. The order of neither seeds nor candidates matters.
    pub fn expand(&mut self, seeds: &[&str], candidates: &[Candidate], count: usize) -> Result<Expansion> {
        let seeds = self.checked(seeds, candidates.iter().map(|candidate| candidate.text.as_str()))?;
        let is_seed = |text: &str| seeds.iter().any(|seed| is_form_of(seed, text));
        let mut others =
            Vec::from_iter(candidates.iter().map(|candidate| candidate.text.as_str()).filter(|text| !is_seed(text)));
        others.sort_unstable();
        others.dedup();
        let (mut table, kept) = (Table::new(&seeds, others), KEPT.map(|kept| kept.max(count.saturating_mul(2))));
        self.by_lists(&mut table)?;
        table.keep(kept[0], &self.weights);
        let mut class = self.by_members(&mut table)?;
        table.keep(kept[1], &self.weights);
        self.by_noun(&mut table, &mut class)?;
        table.keep(kept[2], &self.weights);
        let rivals = self.by_class(&mut table, &class)?;
        self.by_contexts(&mut table, candidates)?;
        let scores = self.by_rankings(&table);
        let mut seen = HashSet::new();
        let members = (best(&scores, scores.len()).into_iter())
            .map(|place| Member { text: table.candidates()[place].text.to_owned(), score: scores[place] })
            .filter(|member| seen.insert(singular(&member.text)))
            .take(count);
        Ok(Expansion { class: class.name(), rivals, members: members.collect() })
    }

    /// The seeds in order, each once.
    fn checked<'a>(&self, seeds: &[&'a str], candidates: impl Iterator<Item = &'a str>) -> Result<Vec<&'a str>> {
        let mut seeds = Vec::from_iter(seeds.iter().map(|seed| seed.trim()));
        seeds.sort_unstable();
        seeds.dedup();
        if !(1..=MOST_SEEDS).contains(&seeds.len()) || seeds[0].is_empty() {
            return Err(Error::Options(format!("give 1 to {MOST_SEEDS} seeds, none of them empty")));
        }
        match seeds.iter().copied().chain(candidates).find(|text| !self.reads(text)) {
            Some(text) if text.len() > LONGEST_BYTES => {
                Err(Error::Options(format!("{text:.40?} is longer than {LONGEST_BYTES} bytes; give names")))
            }
            Some(text) => Err(Error::model(
                self.name(),
                format!("its vocabulary cannot spell {text:?}; leave it out, or choose another model"),
            )),
            None => Ok(seeds),
        }
    }

    /// Each candidate's mean reciprocal rank. A wrong member is in few subsets, so it cannot pull the class after it.
    fn by_rankings(&self, table: &Table) -> Vec<f32> {
        let (base, mut random) = (table.scores(&self.weights), fastrand::Rng::with_seed(0));
        let mut scores = base.clone();
        for round in 1..=ROUNDS {
            let found = best(&scores, round * NEW_MEMBERS).into_iter().map(|place| &table.candidates()[place]);
            let members = Vec::from_iter(table.seeds().iter().chain(found));
            scores.fill(0.0);
            for _ in 0..SUBSETS {
                let subset = random.choose_multiple(members.iter(), SUBSET_SIZE);
                let support = |(row, base): (&Row, &f32)| {
                    // A member is no evidence for itself.
                    let others = Vec::from_iter(
                        subset.iter().filter(|member| member.text != row.text).map(|member| member.vector.as_slice()),
                    );
                    base + self.weights.of(Term::Members) * dot(&row.vector, &mean(others.into_iter()))
                };
                let ranking = best(&Vec::from_iter(table.candidates().iter().zip(&base).map(support)), base.len());
                for (rank, place) in ranking.into_iter().enumerate() {
                    scores[place] += RANK_OFFSET / (RANK_OFFSET + rank as f32) / SUBSETS as f32;
                }
            }
        }
        scores
    }
}
