//! The label model. An item has a hidden label, and each signal (one voter's votes for one label) fires at a rate
//! that depends on it. Expectation-maximisation learns the rates from the votes alone.

use super::votes::{Posteriors, Rows, Signal, Votes};

const ITERATIONS: usize = 30;
/// The share of a rare signal's votes that are taken to be informed, before anything is learned. The rest are guesses.
const INFORMED: f64 = 0.85;
/// That belief counts as this many votes, and as this share of the signal's own.
const PRIOR_VOTES: f64 = 10.0;
const PRIOR_SHARE: f64 = 0.05;
/// With more distinct rows, the rates are learned from an even sample of this many items.
const MOST_ROWS: usize = 50_000;
/// All labels that got no vote are together at most this likely, against the best that got one.
const UNVOTED: f64 = 0.5;

impl Votes {
    /// Learns how far to trust each voter, and gives the labels that follow. The likeliest always has a vote.
    pub fn model(&self) -> Posteriors {
        let (labels, mut signals) = self.signals();
        signals.dedup();
        let rows = Rows::new(self.items, &signals);
        let model = Model::fit(labels.len(), &signals, &rows, self.items);
        rows.posteriors(labels, |row, probabilities| {
            model.infer(row, probabilities);
            let voted = || row.iter().map(|&signal| signals[signal as usize].0);
            let best = voted().map(|label| probabilities[label]).fold(f64::MIN_POSITIVE, f64::max);
            let is_unvoted = |label: usize| voted().all(|other| other != label);
            let unvoted = (0..probabilities.len()).filter(|&label| is_unvoted(label)).map(|label| probabilities[label]);
            let scale = (UNVOTED * best / unvoted.sum::<f64>().max(f64::MIN_POSITIVE)).min(1.0);
            probabilities.iter_mut().enumerate().filter(|own| is_unvoted(own.0)).for_each(|own| *own.1 *= scale);
            normalise(probabilities);
        })
    }
}

struct Model {
    /// The log of each label's share of the items.
    prior: Vec<f64>,
    /// `[signals, labels]`: what a signal adds to each label's log-probability.
    evidence: Vec<f64>,
}

impl Model {
    fn fit(labels: usize, signals: &[Signal], rows: &Rows, items: usize) -> Self {
        let (sample, weights) = (sample(rows), independence(signals, rows, items));
        let covered = rows.iter().map(|(_, count)| count as f64).sum::<f64>();
        // A voter that says the same of nearly everything says little.
        let breadths = Vec::from_iter(signals.iter().map(|signal| signal.1.len() as f64 / (covered + 1.0)));
        let mut model = Self { prior: vec![0.0; labels], evidence: vec![0.0; signals.len() * labels] };
        let mut posterior = vec![0.0; labels];
        for iteration in 0..ITERATIONS {
            let (mut shares, mut counts) = (vec![1.0; labels], vec![0.0; signals.len() * labels]);
            for &(row, count) in &sample {
                if iteration == 0 {
                    posterior.fill(0.0);
                    for signal in row.iter().map(|&signal| signal as usize) {
                        posterior[signals[signal].0] -= weights[signal] * breadths[signal].ln();
                    }
                    normalise(&mut posterior);
                } else {
                    model.infer(row, &mut posterior);
                }
                add(&mut shares, &posterior, count);
                row.iter().for_each(|&signal| add(&mut counts[signal as usize * labels..], &posterior, count));
            }
            normalise(&mut shares);
            model.prior = shares.iter().map(|share| share.ln()).collect();
            for (signal, &(own, _)) in signals.iter().enumerate() {
                let counts = &counts[signal * labels..][..labels];
                let votes = counts.iter().sum::<f64>();
                let (strength, informed) = (PRIOR_VOTES + PRIOR_SHARE * votes, INFORMED * (1.0 - breadths[signal]));
                for (label, share) in shares.iter().enumerate() {
                    let expected = (1.0 - informed) * share + if label == own { informed } else { 0.0 };
                    // By Bayes' rule, this over `share` is the label's rate of firing, up to a constant.
                    let given_signal = (counts[label] + strength * expected) / (votes + strength);
                    model.evidence[signal * labels + label] = weights[signal] * (given_signal / share).ln();
                }
            }
        }
        model
    }

    fn infer(&self, row: &[u32], posterior: &mut [f64]) {
        posterior.copy_from_slice(&self.prior);
        row.iter().for_each(|&signal| add(posterior, &self.evidence[signal as usize * self.prior.len()..], 1.0));
        let most = posterior.iter().copied().fold(f64::MIN, f64::max);
        // The floor keeps every label above 0, so that one with a vote can still be told from one with none.
        posterior.iter_mut().for_each(|score| *score = (*score - most).max(-600.0).exp());
        normalise(posterior);
    }
}

/// Rows, and the number of items that each stands for.
fn sample(rows: &Rows) -> Vec<(&[u32], f64)> {
    let covered = rows.iter().map(|(_, count)| count).sum::<usize>();
    let (step, mut seen) = (if rows.iter().len() > MOST_ROWS { covered.div_ceil(MOST_ROWS) } else { 1 }, 0);
    let taken = rows.iter().filter_map(|(row, count)| {
        let taken = (seen + count) / step - seen / step;
        seen += count;
        (taken > 0).then_some((row, (taken * step) as f64))
    });
    taken.collect()
}

/// The weight of each signal: 1 over the variance that it shares with all those for its label, itself included.
/// So near copies together count about as much as one of them.
fn independence(signals: &[Signal], rows: &Rows, items: usize) -> Vec<f64> {
    // Signals are in order of label, so each needs counts only for those that follow it in its label's run.
    let later = |one: usize| signals[one..].partition_point(|other| other.0 == signals[one].0);
    let mut together = Vec::from_iter((0..signals.len()).map(|one| vec![0; later(one)]));
    for (row, count) in rows.iter() {
        for (place, &one) in row.iter().enumerate() {
            let own = &mut together[one as usize];
            for &other in &row[place + 1..] {
                let Some(both) = own.get_mut((other - one) as usize) else { break };
                *both += count;
            }
        }
    }
    let (mut shared, total) = (vec![1.0; signals.len()], items as f64 + 1.0);
    for (one, own) in together.iter().enumerate() {
        for (other, &both) in (one..).zip(own).skip(1) {
            let [p, q] = [one, other].map(|signal| signals[signal].1.len() as f64 / total);
            let squared = (both as f64 / total - p * q).max(0.0).powi(2) / (p * (1.0 - p) * q * (1.0 - q));
            shared[one] += squared;
            shared[other] += squared;
        }
    }
    shared.into_iter().map(f64::recip).collect()
}

fn add(sums: &mut [f64], values: &[f64], weight: f64) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}

fn normalise(values: &mut [f64]) {
    let scale = values.iter().sum::<f64>().recip();
    values.iter_mut().for_each(|value| *value *= scale);
}
