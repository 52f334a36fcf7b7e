//! The task `fact`, on the LAMA facts that come with a sentence.

use std::path::Path;
use std::sync::Arc;

use super::lama::read;
use super::{MAJORITY, ProbingReport, by_majority};
use crate::document::{Hints, Sentence};
use crate::engine::{Engine, Options};
use crate::error::Result;
use crate::eval::extract_all;
use crate::task::labelled::DEFAULT_THRESHOLD;
use crate::text::sentences;
use crate::triple::Triple;

/// With a choice forced; then the share of facts that reach the threshold, and the share of those that are right.
const METRICS: [&str; 3] = ["p_at_1", "answered", "precision"];

/// An answer is right if it is the fact's object exactly, case aside.
pub fn score_facts(path: &Path, limit: Option<usize>, options: &Options) -> Result<ProbingReport> {
    let mut report = ProbingReport::new("lama", &METRICS);
    let relations = read(path, limit, |fact| {
        report.leave_out("they have no sentence", usize::from(fact.evidence().is_none()));
        fact.evidence().is_some()
    })?;
    let facts =
        Vec::from_iter(relations.iter().flat_map(|relation| relation.facts.iter().map(move |fact| (relation, fact))));
    let documents = facts.iter().enumerate().flat_map(|(number, (relation, fact))| {
        let hints =
            Arc::new(Hints { subject: Some(fact.subject.clone()), relation: Some(relation.name.clone()), date: None });
        let text = fact.evidence().unwrap_or_default();
        sentences(&number.to_string(), &text)
            .into_iter()
            .map(move |sentence| Sentence { hints: Some(hints.clone()), ..sentence })
    });
    let engine = Engine::new(&Options { min_score: Some(0.0), top_k: None, ..options.clone() })?;
    let mut found: Vec<Option<Triple>> = vec![None; facts.len()];
    for triple in extract_all(&engine, documents.collect())? {
        let number: usize = triple.doc.parse().expect("documents are numbered");
        found[number] = Some(triple);
    }
    let (mut found, threshold) = (found.into_iter(), options.min_score.unwrap_or(DEFAULT_THRESHOLD));
    for relation in &relations {
        let items = relation.facts.iter().zip(&mut found).map(|(fact, triple)| {
            let is_right =
                triple.as_ref().is_some_and(|triple| triple.object.text.to_lowercase() == fact.object.to_lowercase());
            let is_answered = triple.is_some_and(|triple| triple.score >= threshold);
            vec![f64::from(is_right), f64::from(is_answered), if is_answered { f64::from(is_right) } else { f64::NAN }]
        });
        report.add(["LAMA", &relation.name, &format!("t2t fact, {}", options.mode.name())], &Vec::from_iter(items));
        let mut majority = by_majority(&relation.counts, &relation.facts);
        majority.iter_mut().for_each(|figures| figures.truncate(1));
        report.add(["LAMA", &relation.name, MAJORITY], &majority);
    }
    report.finish(0)
}
