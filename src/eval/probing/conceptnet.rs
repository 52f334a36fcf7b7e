//! Whether templates tell ConceptNet's true triples from corrupted ones.

use std::collections::BTreeMap;
use std::path::Path;

use super::{ProbingOptions, ProbingReport};
use crate::error::Result;
use crate::eval::data::{locate, mean, stratified};
use crate::io::parse::{fields, for_each_line};
use crate::probe::{Prober, Scoring, TemplateSet, blank_subjects};

struct Case {
    relation: String,
    head: String,
    /// As the filling of one slot.
    tail: [Vec<String>; 1],
    is_true: bool,
}

fn read(path: &Path) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for_each_line(path, |line| {
        let [relation, head, tail, label @ ("0" | "1")] = fields(line)[..] else {
            return Err("give a relation, a head, a tail, and 1 or 0, with tabs between".into());
        };
        cases.push(Case {
            relation: relation.into(),
            head: head.into(),
            tail: [vec![tail.into()]],
            is_true: label == "1",
        });
        Ok(())
    })?;
    Ok(cases)
}

/// A triple's score is the log-likelihood of its tail, less, where calibrated, that with content-free heads.
pub fn score_conceptnet(
    path: &Path,
    limit: Option<usize>,
    probers: &[Prober],
    options: &ProbingOptions,
) -> Result<ProbingReport> {
    let names =
        options.templates.iter().map(String::as_str).chain(options.templates.is_empty().then_some("commonsense"));
    let (sets, mut report) =
        (names.map(TemplateSet::open).collect::<Result<Vec<_>>>()?, ProbingReport::new("conceptnet", &["auc"]));
    let mut by_relation = BTreeMap::<_, Vec<_>>::new();
    for case in
        stratified(read(&locate(path, &["triples.tsv"])?)?, limit.unwrap_or(usize::MAX), |case| case.relation.clone())
    {
        by_relation.entry(case.relation.clone()).or_default().push(case);
    }
    for (relation, cases) in by_relation {
        let templates = TemplateSet::pooled(&sets, &relation);
        if templates.is_empty() || cases.iter().all(|case| case.is_true == cases[0].is_true) {
            report.leave_out("their relations have no template, or only one label", cases.len());
            continue;
        }
        let heads = |case: &Case| Vec::from_iter([&case.head].into_iter().chain(blank_subjects()).cloned());
        let clozes = Vec::from_iter(cases.iter().flat_map(|case| {
            heads(case).into_iter().flat_map(|head| {
                Vec::from_iter(templates.iter().map(|template| (template.cloze(&head, ""), &case.tail[..])))
            })
        }));
        for prober in probers {
            let found = prober
                .likelihoods(&Vec::from_iter(clozes.iter().map(|(cloze, tail)| (cloze, *tail))), Scoring::Answer)?
                .concat();
            let average = |scores: &[f32]| mean(scores.iter().map(|&score| f64::from(score)));
            let scores = Vec::from_iter(found.chunks(found.len() / cases.len()).map(|own| {
                let (given, blank) = own.split_at(templates.len());
                [average(given) - average(blank), average(given), given[0].into()]
            }));
            for (kind, what) in ["ensemble, calibrated", "ensemble", "first template"].into_iter().enumerate() {
                // The mean of these over all cases is the area under the ROC curve.
                let wins = |(case, own): (&Case, &[f64; 3])| {
                    let others = cases.iter().zip(&scores).filter(|(other, _)| other.is_true != case.is_true);
                    vec![mean(others.map(|(_, other)| f64::from((own[kind] > other[kind]) == case.is_true)))]
                };
                let system = format!("{}: {what}", prober.name);
                report.add(["ConceptNet", &relation, &system], &Vec::from_iter(cases.iter().zip(&scores).map(wins)));
            }
        }
    }
    report.finish(0)
}
