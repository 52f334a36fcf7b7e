//! The candidates that are left, and the terms of their scores.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::wording;
use crate::probe::best;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Term {
    /// The cosine to the seeds, by the sentence encoder,
    Embedding,
    /// and by the vectors from which the masked model predicts a class, a fellow member and a place.
    LikeClass,
    LikeMember,
    LikePlace,
    /// The evidence that it has the seeds' class name, and their place.
    SharedClass,
    SharedPlace,
    /// How much likelier its first piece is after the seeds than after other lists, and again if that is all of it.
    Next,
    NextWhole,
    /// Where names leave out a noun, the sum of the cosine terms, which then mean little,
    NounLikeness,
    /// and the evidence for the seeds' place when the noun is put back.
    NounPlace,
    /// 1 if its class is far likelier to be one of the rivals than the seeds' own.
    Rival,
    /// Its log-likelihood given the noun and the place, if it is one piece,
    WithNoun,
    /// and given the place alone.
    WithPlace,
    /// The cosine to the seeds by the word between it and the place, and the log-probability that this is the noun.
    Between,
    HasNoun,
    /// The cosine to the seeds by its contexts in a corpus.
    Context,
    /// The cosine to a subset of the members found so far.
    Members,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Weights(BTreeMap<Term, f32>);

impl Weights {
    pub fn of(&self, term: Term) -> f32 {
        self.0.get(&term).copied().unwrap_or(0.0)
    }
}

pub struct Row<'a> {
    pub text: &'a str,
    pub terms: [f32; Term::Members as usize],
    /// All its views end to end, scaled so that a product of two is the weighted sum of their cosines.
    pub vector: Vec<f32>,
}

/// The seeds, then the candidates that are left.
pub struct Table<'a> {
    pub rows: Vec<Row<'a>>,
    pub seeds: usize,
}

impl<'a> Table<'a> {
    pub fn new(seeds: &[&'a str], candidates: Vec<&'a str>) -> Self {
        let row = |text| Row { text, terms: Default::default(), vector: Vec::new() };
        Self { rows: seeds.iter().copied().chain(candidates).map(row).collect(), seeds: seeds.len() }
    }

    pub fn seeds(&self) -> &[Row<'a>] {
        &self.rows[..self.seeds]
    }

    pub fn candidates(&self) -> &[Row<'a>] {
        &self.rows[self.seeds..]
    }

    pub fn texts(&self) -> Vec<&'a str> {
        self.rows.iter().map(|row| row.text).collect()
    }

    /// The texts, then some of every sort, so that what the class shares stands out even in a list of nothing else.
    pub fn with_background(&self) -> Vec<&'a str> {
        self.texts().into_iter().chain(wording().background.iter().flatten().map(String::as_str)).collect()
    }

    pub fn set(&mut self, term: Term, values: impl IntoIterator<Item = f32>) {
        self.rows.iter_mut().zip(values).for_each(|(row, value)| row.terms[term as usize] = value);
    }

    pub fn scores(&self, weights: &Weights) -> Vec<f32> {
        let score = |row: &Row| {
            weights.0.iter().map(|(&term, weight)| weight * row.terms.get(term as usize).unwrap_or(&0.0)).sum()
        };
        self.candidates().iter().map(score).collect()
    }

    pub fn keep(&mut self, count: usize, weights: &Weights) {
        let mut is_kept = vec![false; self.rows.len()];
        best(&self.scores(weights), count).into_iter().for_each(|place| is_kept[self.seeds + place] = true);
        is_kept[..self.seeds].fill(true);
        let mut is_kept = is_kept.into_iter();
        self.rows.retain(|_| is_kept.next() == Some(true));
    }
}
