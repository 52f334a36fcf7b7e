//! Cutting a sentence that is too long at its best boundaries.

use std::ops::Range;

use super::lexicon::{List, look_up};
use super::normal_form;

/// A place to cut between two words, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cut {
    /// Before punctuation or a clitic, or after an article or an opening bracket.
    Bound,
    Plain,
    Conjunction,
    Comma,
    CommaAndConjunction,
    Dash,
    Colon,
    Semicolon,
}

impl Cut {
    pub fn between(left: &str, right: &str) -> Self {
        let next = look_up(right);
        let conjunction = next.is_in(List::Coordinators) || next.is_in(List::Subordinators);
        if next.is_in(List::Clitics) || right.starts_with([',', '.', ';', ':', '!', '?', ')', ']', '”', '-', '%']) {
            return Self::Bound;
        }
        match &*normal_form(left) {
            ";" | "." | "!" | "?" | "。" => Self::Semicolon,
            ":" => Self::Colon,
            "--" => Self::Dash,
            "," if conjunction => Self::CommaAndConjunction,
            "," => Self::Comma,
            "(" | "[" | "-" | "$" => Self::Bound,
            word if look_up(word).is_in(List::Binders) => Self::Bound,
            _ if conjunction => Self::Conjunction,
            _ => Self::Plain,
        }
    }
}

/// Consecutive ranges that cover `words`, each costing at most `budget`, or else holding one word.
///
/// `costs` has one entry for each word.
pub fn windows(words: &[&str], costs: &[usize], budget: usize) -> Vec<Range<usize>> {
    // totals[i] is the cost of the words before word i.
    let mut totals = vec![0_usize; words.len() + 1];
    for word in 0..words.len() {
        totals[word + 1] = totals[word].saturating_add(costs.get(word).copied().unwrap_or(1));
    }
    let cost = |range: Range<usize>| totals[range.end] - totals[range.start];
    let mut windows = Vec::new();
    let mut start = 0;
    while start < words.len() {
        let fitting = (start + 1..=words.len()).take_while(|&end| cost(start..end) <= budget);
        let mut end = fitting.last().unwrap_or(start + 1);
        if end < words.len() {
            // Scraps parse badly. Ruling them out also bounds how often a word is looked at.
            let least = budget / 4;
            end = (start + 1..=end)
                .filter(|&end| cost(start..end) >= least.max(1))
                .max_by_key(|&end| (Cut::between(words[end - 1], words[end]), cost(end..words.len()) >= least))
                .unwrap_or(end);
        }
        windows.push(start..end);
        start = end;
    }
    windows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_fall_on_the_best_boundaries() {
        let cases = [
            (9, "the mill grinds rye ."),
            (9, "the mill grinds rye ; | farmers , bakers and brewers buy it"),
            (10, "she rows daily , | but he swims , runs , hikes or skates"),
            (8, "we left early | because the last ferry sailed at noon"),
            (3, "red green blue | pink grey white | black"),
        ];
        for (budget, case) in cases {
            let words: Vec<_> = case.split(' ').filter(|&word| word != "|").collect();
            let found = windows(&words, &vec![1; words.len()], budget);
            assert_eq!(found.into_iter().map(|window| words[window].join(" ")).collect::<Vec<_>>().join(" | "), case);
        }
    }

    #[test]
    fn windows_cover_every_word_within_the_budget() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let words: Vec<_> =
                (0..rng.usize(..60)).map(|_| ["mill", ",", ";", "and", "the"][rng.usize(..5)]).collect();
            let costs: Vec<_> = words.iter().map(|_| rng.usize(..8)).collect();
            let budget = rng.usize(..30);
            let found = windows(&words, &costs, budget);
            assert!(found.iter().cloned().flatten().eq(0..words.len()));
            for window in found {
                assert!(window.len() == 1 || (window.len() > 1 && costs[window].iter().sum::<usize>() <= budget));
            }
        }
    }
}
