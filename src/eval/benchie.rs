//! BenchIE (Gashteovski et al., ACL 2022): a triple is right if it equals one of the listed wordings of a fact.

use super::curve::{Ranked, Verdict};
use crate::io::parse::Parsed;

const ARROW: &str = "-->";

/// Every acceptable wording of one fact.
pub type Fact = Vec<Wording>;

/// A subject, a relation and an object.
#[derive(Clone, Debug)]
pub struct Wording([Vec<Part>; 3]);

/// Words that stand or fall together.
#[derive(Clone, Debug)]
struct Part {
    words: Vec<String>,
    optional: bool,
}

/// A line of the gold file.
pub enum Line<'a> {
    Sentence { id: &'a str, text: &'a str },
    FactHeading,
    Wording(Wording),
}

pub fn parse(line: &str) -> Parsed<Line<'_>> {
    if let Some(rest) = line.strip_prefix("sent_id:") {
        let (id, text) = rest.split_once('\t').ok_or("expected a tab between the id and the sentence")?;
        return Ok(Line::Sentence { id: id.trim(), text: text.trim() });
    }
    match *line.split(ARROW).collect::<Vec<_>>() {
        [_, heading] if heading.trim_start().starts_with("Cluster") => Ok(Line::FactHeading),
        [subject, relation, object] => Ok(Line::Wording(Wording([parts(subject)?, parts(relation)?, parts(object)?]))),
        _ => Err(format!("expected `sent_id:N`, `N{ARROW} Cluster N:` or `subject {ARROW} relation {ARROW} object`")),
    }
}

/// A bracket also ends a word: the gold writes `Crozier[,]` where the sentence has `Crozier ,`.
fn parts(slot: &str) -> Parsed<Vec<Part>> {
    let brackets: Vec<_> = slot.matches(['[', ']']).collect();
    if !brackets.chunks(2).all(|pair| pair == ["[", "]"]) {
        return Err(format!("the brackets of {:?} do not pair up", slot.trim()));
    }
    let parts = slot.split(['[', ']']).enumerate().map(|(index, text)| Part {
        words: text.split_whitespace().map(str::to_owned).collect(),
        optional: index % 2 == 1,
    });
    Ok(parts.filter(|part| !part.words.is_empty()).collect())
}

/// Whether some choice of the optional parts gives exactly `words`.
fn spells(parts: &[Part], words: &[&str]) -> bool {
    // The numbers of words that the parts so far can cover: listing the choices themselves would be exponential.
    let mut ends = vec![0];
    for part in parts {
        let longer = ends.iter().filter_map(|&start| {
            let end = start + part.words.len();
            (part.words == words.get(start..end)?).then_some(end)
        });
        ends = longer.chain(ends.iter().copied().filter(|_| part.optional)).collect();
        ends.sort_unstable();
        ends.dedup();
    }
    ends.contains(&words.len())
}

/// A wording that two facts share covers the first only.
pub fn judge(facts: &[Fact], ranked: &[Ranked]) -> Vec<Verdict> {
    let mut covered = vec![false; facts.len()];
    let verdict = |(_, prediction): &Ranked| {
        let slots = prediction.slots().map(|slot| slot.split_whitespace().collect::<Vec<_>>());
        let is_spelt = |wording: &Wording| wording.0.iter().zip(&slots).all(|(parts, words)| spells(parts, words));
        match facts.iter().position(|fact| fact.iter().any(is_spelt)) {
            None => Verdict::WRONG,
            // A second wording of a fact is right, but neither earns nor costs anything.
            Some(fact) if covered[fact] => Verdict { correctness: 1.0, ..Verdict::default() },
            Some(fact) => {
                covered[fact] = true;
                Verdict::RIGHT
            }
        }
    };
    ranked.iter().map(verdict).collect()
}
