//! BEAR: where the right answer ranks in its relation's list.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::lama::{Relation, read};
use super::{MAJORITY, ProbingOptions, ProbingReport, RANK_METRICS, by_majority, ranked};
use crate::error::{Error, Result};
use crate::io::open_text;
use crate::probe::{Choices, Prober, Scoring, Template};

#[derive(Deserialize)]
struct Metadata {
    templates: Vec<String>,
    answer_space_labels: Vec<String>,
}

/// With each relation's first template.
pub fn score_bear(
    path: &Path,
    limit: Option<usize>,
    probers: &[Prober],
    options: &ProbingOptions,
) -> Result<ProbingReport> {
    let file = if path.is_dir() {
        path.join("metadata_relations.json")
    } else {
        path.with_file_name("metadata_relations.json")
    };
    let metadata: BTreeMap<String, Metadata> =
        serde_json::from_reader(open_text(&file)?).map_err(|error| Error::input(file.display(), error))?;
    let (mut report, scoring) =
        (ProbingReport::new("bear", &RANK_METRICS), options.scoring.unwrap_or(Scoring::Statement));
    for Relation { name, mut facts, counts, .. } in read(path, limit, |_| true)? {
        let Some((own, template)) = metadata.get(&name).and_then(|own| Some((own, own.templates.first()?))) else {
            report.leave_out("their relations have no template", facts.len());
            continue;
        };
        let template: Template =
            template.parse().map_err(|cause| Error::input(format!("{}, {name}", file.display()), cause))?;
        let is_spelt = |answer: &&String| probers.iter().all(|prober| prober.spells(answer));
        let (answers, all) = (Vec::from_iter(own.answer_space_labels.iter().filter(is_spelt).cloned()), facts.len());
        facts.retain(|fact| answers.contains(&fact.object));
        report.leave_out("their answers are not listed, or some vocabulary cannot spell them", all - facts.len());
        if facts.is_empty() {
            continue;
        }
        let clozes = Vec::from_iter(facts.iter().map(|fact| template.cloze(&fact.subject, "")));
        let figures = |fact: usize, scores: &[f32]| {
            ranked(scores, answers.iter().take_while(|answer| **answer != facts[fact].object).count())
        };
        for prober in probers {
            report.add(
                ["BEAR", &name, &prober.name],
                &prober.read(&clozes, Choices::Listed(&answers, scoring), figures)?,
            );
        }
        report.add(["BEAR", &name, MAJORITY], &by_majority(&counts, &facts));
    }
    report.finish(0)
}
