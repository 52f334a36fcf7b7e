//! The votes of labelling functions on numbered items, and the probabilities that are made of them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::io::labelled::Labelling;

/// The label of an item that has none.
pub const NONE: &str = "none";

/// One column of a vote matrix.
#[derive(Clone, Debug, Default)]
pub struct Voter {
    /// As the report shows it.
    pub name: String,
    /// The items to which it gives each label, in ascending order. On the others it abstains.
    pub votes: BTreeMap<String, Vec<u32>>,
}

impl Voter {
    /// `votes` come in order of item.
    pub fn new<'a>(name: impl Into<String>, votes: impl IntoIterator<Item = (usize, &'a str)>) -> Self {
        let mut voter = Self { name: name.into(), votes: BTreeMap::new() };
        votes.into_iter().for_each(|(item, label)| voter.vote(item, label));
        voter
    }

    /// Adds a vote on an item that is not before the last.
    pub fn vote(&mut self, item: usize, label: &str) {
        let item = u32::try_from(item).expect("memory ends before 2^32 items");
        match self.votes.get_mut(label) {
            Some(items) => items.extend((items.last() != Some(&item)).then_some(item)),
            None => _ = self.votes.insert(label.to_owned(), vec![item]),
        }
    }

    /// Each vote's item and label, label by label.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &str)> {
        self.votes.iter().flat_map(|(label, items)| items.iter().map(move |&item| (item as usize, label.as_str())))
    }
}

/// A sparse vote matrix.
#[derive(Clone, Debug, Default)]
pub struct Votes {
    /// The number of rows.
    pub items: usize,
    /// The columns.
    pub voters: Vec<Voter>,
}

/// A voter's votes for one label: that label's index, and the items.
pub(super) type Signal<'a> = (usize, &'a [u32]);

impl Votes {
    /// The labels that got a vote, in order of name, and the signals, in an order that the voters' own does not sway.
    pub(super) fn signals(&self) -> (Vec<String>, Vec<Signal<'_>>) {
        let all = || self.voters.iter().flat_map(|voter| &voter.votes).filter(|(_, items)| !items.is_empty());
        let labels = Vec::from_iter(BTreeSet::from_iter(all().map(|(label, _)| label.clone())));
        let signals = all().map(|(label, items)| (labels.partition_point(|known| known < label), items.as_slice()));
        let mut signals = Vec::from_iter(signals);
        signals.sort_unstable();
        (labels, signals)
    }

    /// Each label's share of an item's votes.
    pub fn majority(&self) -> Posteriors {
        let (labels, signals) = self.signals();
        Rows::new(self.items, &signals).posteriors(labels, |row, shares| {
            row.iter().for_each(|&signal| shares[signals[signal as usize].0] += 1.0 / row.len() as f64);
        })
    }
}

/// The distinct rows of a matrix, each as the signals that it has.
pub(super) struct Rows {
    signals: Vec<u32>,
    /// Where each lies in `signals`, and how many items have it.
    distinct: Vec<(std::ops::Range<usize>, usize)>,
    /// For each item, an index into `distinct`, unless it has no vote.
    of_items: Vec<Option<u32>>,
}

impl Rows {
    pub fn new(items: usize, signals: &[Signal]) -> Self {
        // Each start moves up as its row is filled, and ends as the next row's start.
        let mut starts = vec![0; items + 2];
        signals.iter().flat_map(|signal| signal.1).for_each(|&item| starts[item as usize + 2] += 1);
        (1..starts.len()).for_each(|item| starts[item] += starts[item - 1]);
        let mut flat = vec![0; starts[items + 1]];
        for (&item, signal) in signals.iter().zip(0..).flat_map(|(own, index)| own.1.iter().map(move |it| (it, index)))
        {
            flat[starts[item as usize + 1]] = signal;
            starts[item as usize + 1] += 1;
        }
        let (mut known, mut distinct) = (HashMap::new(), Vec::new());
        let of_items = (0..items).map(|item| {
            let row = Some(starts[item]..starts[item + 1]).filter(|row| !row.is_empty())?;
            let index = *known.entry(&flat[row.clone()]).or_insert_with(|| {
                distinct.push((row, 0));
                distinct.len() as u32 - 1
            });
            distinct[index as usize].1 += 1;
            Some(index)
        });
        let of_items = of_items.collect();
        Self { signals: flat, distinct, of_items }
    }

    /// Each with the number of its items.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[u32], usize)> {
        self.distinct.iter().map(|(row, count)| (&self.signals[row.clone()], *count))
    }

    /// `decide` fills in a row's probabilities, which start at 0.
    pub fn posteriors(self, labels: Vec<String>, decide: impl Fn(&[u32], &mut [f64])) -> Posteriors {
        let (mut probabilities, mut own) = (Vec::new(), vec![0.0; labels.len()]);
        for (row, _) in self.iter() {
            own.fill(0.0);
            decide(row, &mut own);
            probabilities.extend(own.iter().map(|&probability| probability as f32));
        }
        Posteriors { labels, probabilities, of_items: self.of_items }
    }
}

/// The probability of each label, for each item that has a vote.
pub struct Posteriors {
    labels: Vec<String>,
    /// `[distinct rows, labels]`
    probabilities: Vec<f32>,
    of_items: Vec<Option<u32>>,
}

impl Posteriors {
    /// In order of name. Empty where all abstained.
    pub fn of(&self, item: usize) -> impl Iterator<Item = (&str, f32)> + Clone {
        let own = self.of_items[item].map_or(&[][..], |row| &self.probabilities[row as usize * self.labels.len()..]);
        self.labels.iter().map(String::as_str).zip(own.iter().copied())
    }

    /// For any item, the probability of one label.
    pub(super) fn of_label(&self, label: &str) -> impl Fn(usize) -> f32 {
        let place = self.labels.iter().position(|known| known == label);
        move |item| {
            self.of_items[item]
                .zip(place)
                .map_or(0.0, |(row, place)| self.probabilities[row as usize * self.labels.len() + place])
        }
    }

    /// The likeliest labels: several if they tie.
    pub fn best(&self, item: usize) -> impl Iterator<Item = &str> + Clone {
        let most = self.of(item).map(|(_, probability)| probability).fold(0.0, f32::max);
        self.of(item).filter(move |&(_, probability)| probability == most).map(|(label, _)| label)
    }

    /// The chance of getting `label` if ties are broken at random, or `None` where all abstained.
    pub fn credit(&self, item: usize, label: &str) -> Option<f64> {
        let (tied, hits) =
            self.best(item).fold((0, 0), |(tied, hits), best| (tied + 1, hits + u32::from(best == label)));
        (tied > 0).then(|| f64::from(hits) / f64::from(tied))
    }

    /// `None` where all abstained. A tie goes to `none`, or else to the first by name.
    pub(super) fn labelling(&self, item: usize) -> Option<Labelling> {
        let best = self.best(item).min_by_key(|&label| label != NONE)?;
        // Rounding down keeps the sum within 1.
        let rounded = self.of(item).map(|(label, probability)| (label, (probability * 1e4).floor() / 1e4));
        let kept = rounded.filter(|&(label, probability)| label != NONE && probability > 0.0);
        let probabilities = kept.map(|(label, probability)| (label.to_owned(), probability)).collect();
        Some(Labelling { label: (best != NONE).then(|| best.to_owned()), probabilities: Some(probabilities) })
    }
}
