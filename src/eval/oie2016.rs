//! OIE2016 (Stanovsky and Dagan, EMNLP 2016) with the lexical matcher behind DeepEx's figures.
//!
//! The matcher ignores slots and has no penalty for length, so a figure means little without [`repeat_sentence`]'s.

use super::curve::{Ranked, Verdict};
use super::prediction::Prediction;
use crate::io::parse::{Parsed, fields};

/// DeepEx's figure is for its best three triples of each sentence.
const TRIPLES_PER_SENTENCE: usize = 3;

/// The words of a gold tuple, whatever their slot.
pub type Bag = Vec<String>;

/// The sentence and the tuple of a gold line.
pub fn parse(line: &str) -> Parsed<(&str, Bag)> {
    match fields(line).as_slice() {
        [sentence, slots @ ..] if !slots.is_empty() => {
            let slots: Vec<_> = slots.iter().map(|slot| unquote(slot).unwrap_or_else(|| slot.to_string())).collect();
            Ok((sentence, slots.iter().flat_map(|slot| slot.split_whitespace()).map(str::to_owned).collect()))
        }
        _ => Err("expected a sentence, a predicate and arguments, separated by tabs".into()),
    }
}

/// The text of a slot written as a Python tuple, `('the text', [3, 4])`. Some releases have the bare text instead.
fn unquote(slot: &str) -> Option<String> {
    let (quoted, _indices) = slot.strip_prefix('(')?.strip_suffix("])")?.rsplit_once(", [")?;
    let mut escaped = quoted.strip_prefix(['\'', '"'])?.strip_suffix(['\'', '"'])?.chars();
    Some(std::iter::from_fn(|| escaped.next().and_then(|c| if c == '\\' { escaped.next() } else { Some(c) })).collect())
}

/// Each gold tuple takes the best-scored prediction that is still free and covers more than half of it.
pub fn judge(bags: &[Bag], ranked: &[Ranked]) -> Vec<Verdict> {
    let mut found = vec![false; bags.len()];
    let verdict = |(_, prediction): &Ranked| {
        let words: Vec<_> = prediction.slots().into_iter().flat_map(str::split_whitespace).collect();
        // Every pair of equal words counts, as published, so a repeated word counts many times.
        let hits = |bag: &Bag| bag.iter().map(|gold| words.iter().filter(|word| *word == gold).count()).sum::<usize>();
        match bags.iter().zip(&mut found).find(|(bag, found)| !**found && 2 * hits(bag) > bag.len()) {
            Some((_, found)) => {
                *found = true;
                Verdict::RIGHT
            }
            None => Verdict::WRONG,
        }
    };
    ranked.iter().map(verdict).collect()
}

/// The output of a system that extracts nothing: the whole sentence, as often as DeepEx gives a triple.
pub fn repeat_sentence(sentence: &str) -> impl Iterator<Item = Prediction> + use<> {
    let (subject, relation, object) = (sentence.to_owned(), String::new(), String::new());
    let prediction = Prediction { sentence: sentence.to_owned(), subject, relation, object, score: 1.0 };
    std::iter::repeat_n(prediction, TRIPLES_PER_SENTENCE)
}
