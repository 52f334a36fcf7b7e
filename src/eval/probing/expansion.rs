//! Set expansion, ranking the members of all classes together.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Deserialize;

use super::{ProbingReport, json_files};
use crate::error::Result;
use crate::eval::data::stratified;
use crate::io::parse::read_json_lines;
use crate::probe::expand::{Candidate, Expander};

const DEPTH: usize = 20;

#[derive(Deserialize)]
struct Class {
    name: String,
    /// Each with its aliases. The first stands for it.
    members: Vec<Vec<String>>,
    queries: Vec<Vec<String>>,
}

/// Divided by the smaller of [`DEPTH`] and the members that there are to find.
fn average_precision<'a>(ranking: impl Iterator<Item = &'a str>, wanted: &BTreeSet<&str>) -> f64 {
    let hits = ranking.take(DEPTH).zip(1..).filter(|(text, _)| wanted.contains(text)).zip(1..);
    hits.map(|((_, rank), hit): ((_, u32), u32)| f64::from(hit) / f64::from(rank)).sum::<f64>()
        / wanted.len().clamp(1, DEPTH) as f64
}

/// `limit` counts queries. The pool stays whole.
pub fn score_expansion(path: &Path, limit: Option<usize>, expander: &mut Expander) -> Result<ProbingReport> {
    let (mut report, mut classes) = (ProbingReport::new("set-expansion", &["map_at_20"]), Vec::<Class>::new());
    for (_, file) in json_files(path)? {
        read_json_lines(&file, |class| {
            classes.push(class);
            Ok(())
        })?;
    }
    let mut counts = BTreeMap::<&str, usize>::new();
    classes
        .iter()
        .flat_map(|class| &class.members)
        .filter_map(|aliases| aliases.first())
        .for_each(|name| *counts.entry(name).or_default() += 1);
    let pool =
        Vec::from_iter(counts.keys().filter(|name| expander.reads(name)).map(|name| Candidate::from(name.to_string())));
    report.leave_out("members that the model cannot spell, and so misses", counts.len() - pool.len());
    let mut commonest = Vec::from_iter(counts.keys().copied());
    commonest.sort_by_key(|name| std::cmp::Reverse(counts[name]));
    let queries =
        classes.iter().enumerate().flat_map(|(number, class)| class.queries.iter().map(move |seeds| (number, seeds)));
    let queries = stratified(queries.collect(), limit.unwrap_or(usize::MAX), |query| query.0);
    for queries in queries.chunk_by(|one, other| one.0 == other.0) {
        let (class, mut found, mut trivial) = (&classes[queries[0].0], Vec::new(), Vec::new());
        for (_, seeds) in queries {
            let others = class.members.iter().filter(|aliases| aliases.iter().all(|alias| !seeds.contains(alias)));
            let wanted = BTreeSet::from_iter(others.filter_map(|aliases| Some(aliases.first()?.as_str())));
            let seeds = Vec::from_iter(seeds.iter().map(String::as_str).filter(|seed| expander.reads(seed)));
            let members = if seeds.is_empty() { Vec::new() } else { expander.expand(&seeds, &pool, DEPTH)?.members };
            found.push(vec![average_precision(members.iter().map(|member| member.text.as_str()), &wanted)]);
            trivial
                .push(vec![average_precision(commonest.iter().copied().filter(|name| !seeds.contains(name)), &wanted)]);
        }
        report.add(["Classes", &class.name, expander.name()], &found);
        report.add(["Classes", &class.name, "the members of most classes"], &trivial);
    }
    report.finish(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn precision_is_averaged_over_what_there_is_to_find() {
        assert_eq!(average_precision(["a", "x", "y", "b"].into_iter(), &BTreeSet::from(["a", "b", "c"])), 0.5);
    }
}
