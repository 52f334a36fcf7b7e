//! Each system's figures for each relation, and their means.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::error::{Error, Result};
use crate::eval::data::mean;

/// By metric, in percent.
pub(super) type Figures = BTreeMap<&'static str, f64>;

#[derive(Debug, Serialize)]
pub struct ProbingReport {
    pub(super) suite: &'static str,
    pub(super) metric: &'static str,
    /// That of the first part's headline system.
    score: f64,
    /// Those that were scored.
    pub(super) items: usize,
    /// By the reason.
    pub(super) left_out: BTreeMap<&'static str, usize>,
    pub(super) parts: Vec<Part>,
    #[serde(skip)]
    pub(super) metrics: &'static [&'static str],
}

/// A corpus, such as T-REx.
#[derive(Debug, Serialize)]
pub(super) struct Part {
    pub name: String,
    /// By relation.
    pub items: BTreeMap<String, usize>,
    pub systems: Vec<System>,
}

#[derive(Debug, Serialize)]
pub(super) struct System {
    pub system: String,
    /// Over the relations, each counting alike.
    #[serde(flatten)]
    pub means: Figures,
    pub relations: BTreeMap<String, Figures>,
}

impl ProbingReport {
    /// The first of `metrics` is the headline.
    pub(super) fn new(suite: &'static str, metrics: &'static [&'static str]) -> Self {
        Self { suite, metric: metrics[0], score: 0.0, items: 0, left_out: BTreeMap::new(), parts: Vec::new(), metrics }
    }

    pub(super) fn leave_out(&mut self, reason: &'static str, count: usize) {
        if count > 0 {
            *self.left_out.entry(reason).or_default() += count;
        }
    }

    /// `items` has each one's figures from 0 to 1, in the order of the metrics. One that it lacks is NaN, or cut off.
    pub(super) fn add(&mut self, [part, relation, system]: [&str; 3], items: &[Vec<f64>]) {
        if self.parts.last().is_none_or(|last| last.name != part) {
            self.parts.push(Part { name: part.to_owned(), items: BTreeMap::new(), systems: Vec::new() });
        }
        let Part { items: counts, systems, .. } = self.parts.last_mut().expect("one was just pushed");
        counts.insert(relation.to_owned(), items.len());
        let place = systems.iter().position(|known| known.system == system).unwrap_or_else(|| {
            systems.push(System { system: system.to_owned(), means: Figures::new(), relations: BTreeMap::new() });
            systems.len() - 1
        });
        let figures = self.metrics.iter().enumerate().filter_map(|(place, &metric)| {
            let values = Vec::from_iter(
                items.iter().filter_map(|item| item.get(place).copied()).filter(|value| !value.is_nan()),
            );
            (!values.is_empty()).then(|| (metric, 100.0 * mean(values)))
        });
        systems[place].relations.insert(relation.to_owned(), figures.collect());
    }

    /// Works out the means. The score is that of the system with this place in the first part.
    pub(super) fn finish(mut self, headline: usize) -> Result<Self> {
        for System { means, relations, .. } in self.parts.iter_mut().flat_map(|part| &mut part.systems) {
            for &metric in self.metrics {
                let values = Vec::from_iter(relations.values().filter_map(|figures| figures.get(metric).copied()));
                means.extend((!values.is_empty()).then(|| (metric, mean(values))));
            }
        }
        self.items = self.parts.iter().flat_map(|part| part.items.values()).sum();
        let first = self
            .parts
            .first()
            .ok_or_else(|| Error::input("--data", format!("nothing can be scored{}", self.omissions())))?;
        self.score = first.systems.get(headline).unwrap_or(&first.systems[0]).means[self.metric];
        Ok(self)
    }

    pub(super) fn omissions(&self) -> String {
        self.left_out.iter().map(|(reason, count)| format!("; {count} left out as {reason}")).collect()
    }

    /// Those that some system of a part has.
    pub(super) fn metrics_of(&self, part: &Part) -> Vec<&'static str> {
        self.metrics
            .iter()
            .copied()
            .filter(|metric| part.systems.iter().any(|system| system.means.contains_key(metric)))
            .collect()
    }
}

pub(super) fn heading(metric: &str) -> String {
    if metric.len() <= 3 || metric.contains("_at_") {
        metric.replace("_at_", "@").to_uppercase()
    } else {
        metric.to_owned()
    }
}

pub(super) fn cell(figures: Option<&Figures>, metric: &str) -> String {
    figures.and_then(|figures| figures.get(metric)).map_or(String::new(), |value| format!("{value:.1}"))
}

impl fmt::Display for ProbingReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in &self.parts {
            let metrics = self.metrics_of(part);
            let columns = |text: &dyn Fn(&str) -> String| {
                String::from_iter(
                    metrics.iter().map(|metric| format!(" {:>1$}", text(metric), heading(metric).len().max(5))),
                )
            };
            let width = part.items.keys().chain([&part.name]).map(|name| name.chars().count()).max().unwrap_or(0);
            write!(f, "{:width$} items", part.name)?;
            (1..=part.systems.len()).try_for_each(|number| write!(f, "  {number}:{}", columns(&heading)))?;
            for (relation, count) in &part.items {
                write!(f, "\n{relation:width$} {count:5}")?;
                for system in &part.systems {
                    write!(f, "    {}", columns(&|metric| cell(system.relations.get(relation), metric)))?;
                }
            }
            let width = part.systems.iter().map(|system| system.system.chars().count()).max().unwrap_or(0);
            writeln!(f, "\n\n   {:width$}{}", format!("{}, mean", part.name), columns(&heading))?;
            for (System { system, means, .. }, number) in part.systems.iter().zip(1..) {
                writeln!(f, "{number}: {system:width$}{}", columns(&|metric| cell(Some(means), metric)))?;
            }
            writeln!(f)?;
        }
        write!(f, "{}: {} items scored{}", self.suite, self.items, self.omissions())
    }
}
