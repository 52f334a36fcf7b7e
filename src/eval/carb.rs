//! CaRB (Bhardwaj, Aggarwal and Mausam, EMNLP 2019): credit for the words that a triple shares with a gold tuple.

use super::curve::{Ranked, Verdict, ratio};
use crate::io::parse::{Parsed, fields};

const FORMS_OF_BE: [&str; 8] = ["be", "is", "am", "are", "was", "were", "been", "being"];
/// The annotators put the speaker on either side of these.
const REPORTING_VERBS: [&str; 5] = ["said", "told", "added", "adds", "says"];
/// Marks an argument that gives the context of a tuple and is no part of it.
const CONTEXT_MARK: &str = "C: ";

/// A gold tuple, with its second and later arguments joined.
#[derive(Clone, Debug)]
pub struct Tuple {
    relation: String,
    subject: Option<String>,
    object: Option<String>,
}

/// The sentence and the tuple of a gold line.
pub fn parse(line: &str) -> Parsed<(&str, Tuple)> {
    let fields = fields(line);
    let [sentence, relation, arguments @ ..] = fields.as_slice() else {
        return Err("expected a sentence, a relation and arguments, separated by tabs".into());
    };
    let arguments: Vec<_> = arguments.iter().copied().filter(|argument| !argument.contains(CONTEXT_MARK)).collect();
    let subject = arguments.first().map(|subject| subject.to_string());
    let object = arguments.get(1..).map(|rest| rest.join(" ")).filter(|object| !object.trim().is_empty());
    Ok((sentence, Tuple { relation: relation.to_string(), subject, object }))
}

/// Ordered by precision, then by recall.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Overlap {
    precision: f64,
    recall: f64,
}

impl Tuple {
    fn overlap(&self, [subject, relation, object]: [&str; 3]) -> Overlap {
        let straight = self.overlap_in_order([subject, relation, object]);
        if object.trim().is_empty() || !REPORTING_VERBS.iter().any(|verb| self.relation.contains(verb)) {
            return straight;
        }
        let swapped = self.overlap_in_order([object, relation, subject]);
        if swapped > straight { swapped } else { straight }
    }

    fn overlap_in_order(&self, [subject, relation, object]: [&str; 3]) -> Overlap {
        let length = |slot: &str| slot.split_whitespace().count();
        let (mut predicted, mut expected) = (length(relation), length(&self.relation));
        let spare = spare_words(relation, &self.relation);
        let be_matches = spare.contains(&"be") && self.relation.split_whitespace().any(|w| FORMS_OF_BE.contains(&w));
        let mut shared = predicted - spare.len() + usize::from(be_matches);
        if shared == 0 || (self.object.is_some() && length(object) == 0) {
            return Overlap::default();
        }
        for (gold, slot) in [(&self.subject, subject), (&self.object, object)] {
            if let Some(gold) = gold {
                predicted += length(slot);
                expected += length(gold);
                shared += length(slot) - spare_words(slot, gold).len();
            }
        }
        Overlap { precision: ratio(shared as f64, predicted as f64), recall: ratio(shared as f64, expected as f64) }
    }
}

/// The words of `predicted` that are left once each word of `gold` has taken one that equals it.
fn spare_words<'a>(predicted: &'a str, gold: &str) -> Vec<&'a str> {
    let mut spare: Vec<_> = predicted.split_whitespace().collect();
    for word in gold.split_whitespace() {
        if let Some(index) = spare.iter().position(|&other| other == word) {
            spare.swap_remove(index);
        }
    }
    spare
}

/// A gold tuple and a prediction that share words.
#[derive(Clone, Copy)]
struct Pair {
    precision: f64,
    tuple: usize,
    /// The prediction's position in the system's output, which breaks ties.
    position: usize,
    /// The prediction's place among the sentence's, by score.
    rank: usize,
}

/// Admits the predictions one at a time, so that one pass gives the totals at every threshold.
pub fn judge(tuples: &[Tuple], ranked: &[Ranked]) -> Vec<Verdict> {
    let mut best_recalls = vec![0.0; tuples.len()];
    let mut pairs = Vec::new();
    let mut matching = Vec::new();
    let mut verdicts = Vec::with_capacity(ranked.len());
    let total = |matching: &[Pair]| matching.iter().map(|pair| pair.precision).sum::<f64>();
    for (rank, &(position, prediction)) in ranked.iter().enumerate() {
        let mut recalled = 0.0;
        for (tuple, (gold, best_recall)) in tuples.iter().zip(&mut best_recalls).enumerate() {
            let Overlap { precision, recall } = gold.overlap(prediction.slots());
            recalled += (recall - *best_recall).max(0.0);
            *best_recall = recall.max(*best_recall);
            if precision > 0.0 {
                pairs.push(Pair { precision, tuple, position, rank });
            }
        }
        shortlist(&mut pairs, tuples.len());
        let before = total(&matching);
        matching = match_greedily(&pairs);
        verdicts.push(Verdict { matched: total(&matching) - before, recalled, ..Verdict::WRONG });
    }
    for pair in matching {
        verdicts[pair.rank].correctness = pair.precision;
    }
    verdicts
}

/// Sorts the pairs, best first, and bounds their number. A tuple can lose one prediction to each other tuple and no
/// more, so only its best `tuples` pairs can ever be matched.
fn shortlist(pairs: &mut Vec<Pair>, tuples: usize) {
    pairs.sort_by(|a, b| b.precision.total_cmp(&a.precision).then((a.tuple, a.position).cmp(&(b.tuple, b.position))));
    let mut seen = vec![0; tuples];
    pairs.retain(|pair| {
        seen[pair.tuple] += 1;
        seen[pair.tuple] <= tuples
    });
}

/// Matches tuples and predictions one to one, taking `pairs` in order.
fn match_greedily(pairs: &[Pair]) -> Vec<Pair> {
    let mut matching: Vec<Pair> = Vec::new();
    for pair in pairs {
        if matching.iter().all(|taken| taken.tuple != pair.tuple && taken.rank != pair.rank) {
            matching.push(*pair);
        }
    }
    matching
}
