//! The likeliest fillings of a cloze, from the whole vocabulary or from a list.

use serde::Serialize;

use super::blanks::Draft;
use super::{Blanks, CLOZES_AT_ONCE, Cloze, Prober, Scoring, best};
use crate::error::{Error, Result};
use crate::model::LanguageModel;
use crate::odds::normalise;

/// The fewest drafts kept at each step, for each length of answer.
const LEAST_BEAM: usize = 8;
/// The words that a causal model proposes, when only the text after the slot can tell them apart.
const PROPOSALS: usize = 200;
/// The most fillings of several slots, or patterns of their lengths, that are tried.
const MOST_COMBINATIONS: usize = 10_000;
const MOST_PATTERNS: usize = 64;

/// One way to fill a cloze.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Answer {
    /// With several slots, their texts with commas between.
    pub answer: String,
    /// The text of each slot, if there are several.
    #[serde(skip_serializing_if = "is_single")]
    pub parts: Vec<String>,
    /// The model's own, or where fillings are compared, this one's share among them.
    pub probability: f32,
    /// The natural logarithm of the model's own probability.
    pub log_probability: f32,
}

fn is_single(parts: &[String]) -> bool {
    parts.len() == 1
}

impl Answer {
    pub(super) fn new(parts: Vec<String>, log_probability: f32, log_share: f32) -> Self {
        Self { answer: parts.join(", "), parts, probability: log_share.exp(), log_probability }
    }
}

/// Every way to choose one of `items` for each slot.
fn combinations<T: Clone>(items: &[T], slots: usize, most: usize, what: &str) -> Result<Vec<Vec<T>>> {
    if slots > 1 && items.len().checked_pow(slots as u32).is_none_or(|count| count > most) {
        let cause =
            format!("{} {what} for each of {slots} slots make more than {most} combinations; give fewer", items.len());
        return Err(Error::Options(cause));
    }
    let longer = |all: Vec<Vec<T>>, _| {
        Vec::from_iter(
            all.iter()
                .flat_map(|start| items.iter().map(move |item| [&start[..], std::slice::from_ref(item)].concat())),
        )
    };
    Ok((0..slots).fold(vec![Vec::new()], longer))
}

impl Prober {
    /// The best `count` of `candidates` for each cloze. The clozes have equally many slots.
    pub fn rank(
        &self,
        clozes: &[Cloze],
        candidates: &[String],
        scoring: Scoring,
        count: usize,
    ) -> Result<Vec<Vec<Answer>>> {
        let fillings =
            combinations(candidates, clozes.first().map_or(1, Cloze::slots), MOST_COMBINATIONS, "candidates")?;
        self.in_chunks(clozes, CLOZES_AT_ONCE.div_ceil(fillings.len().max(1)).max(4), |_, clozes| {
            self.compare(&Vec::from_iter(clozes.iter().map(|cloze| (cloze, &fillings[..]))), scoring, count)
        })
    }

    fn compare(&self, asked: &[(&Cloze, &[Vec<String>])], scoring: Scoring, count: usize) -> Result<Vec<Vec<Answer>>> {
        let ranked = |(scores, (_, fillings)): (Vec<f32>, &(_, &[Vec<String>]))| {
            let mut shares = scores.clone();
            normalise(&mut shares);
            best(&scores, count)
                .into_iter()
                .map(|place| Answer::new(fillings[place].clone(), scores[place], shares[place]))
                .collect()
        };
        Ok(self.likelihoods(asked, scoring)?.into_iter().zip(asked).map(ranked).collect())
    }

    /// The best `count` fillings of each cloze, with up to `most_pieces` in each slot.
    pub fn fill(&self, clozes: &[Cloze], most_pieces: usize, count: usize) -> Result<Vec<Vec<Answer>>> {
        self.in_chunks(clozes, CLOZES_AT_ONCE.div_ceil(most_pieces * most_pieces), |_, clozes| {
            let blanks = clozes.iter().map(|cloze| self.blanks(cloze)).collect::<Result<Vec<_>>>()?;
            let widths = Vec::from_iter(
                clozes.iter().map(|cloze| if self.is_blind(cloze) { count.max(PROPOSALS) } else { count }),
            );
            let found = self.beam(&blanks, most_pieces, &widths)?;
            let finished = clozes.iter().zip(found).map(|(cloze, mut answers)| {
                let is_masked = matches!(self.model, LanguageModel::Masked(_));
                if is_masked || most_pieces == 1 && cloze.slots() == 1 && !self.is_blind(cloze) {
                    answers.truncate(count);
                    return Ok(answers);
                }
                // Only what follows an answer shows a decoder that it is whole, and that it fits.
                let mut closed = cloze.clone();
                if let Some(last) = closed.parts.last_mut().filter(|last| last.is_empty()) {
                    last.push('.');
                }
                let fillings = answers.into_iter().map(|answer| answer.parts);
                let fillings = Vec::from_iter(
                    fillings.filter(|parts| parts.iter().all(|part| is_word(part) && self.spells(part))),
                );
                Ok(self.compare(&[(&closed, &fillings)], Scoring::Answer, count)?.remove(0))
            });
            finished.collect()
        })
    }

    /// The model cannot see some of the cloze's words when it starts on the answer.
    fn is_blind(&self, cloze: &Cloze) -> bool {
        self.is_causal() && cloze.parts[1..].iter().any(|part| part.contains(char::is_alphanumeric))
    }

    /// For each cloze, about its width of fillings for each pattern of lengths, best first.
    fn beam(&self, blanks: &[Blanks], most_pieces: usize, widths: &[usize]) -> Result<Vec<Vec<Answer>>> {
        let (mut beams, mut found) = (Vec::new(), vec![Vec::new(); blanks.len()]);
        for (owner, blanks) in blanks.iter().enumerate() {
            let patterns =
                combinations(&Vec::from_iter(1..=most_pieces), blanks.cloze.slots(), MOST_PATTERNS, "lengths")?;
            beams.extend(patterns.into_iter().map(|lengths| (owner, vec![blanks.draft(lengths)])));
        }
        while !beams.is_empty() {
            let (owners, drafts): (Vec<_>, Vec<_>) =
                beams.iter().flat_map(|(owner, beam)| beam.iter().map(|draft| (*owner, draft.clone()))).unzip();
            let width = |owner: usize| widths[owner].max(LEAST_BEAM);
            let mut steps = self
                .in_chunks(&drafts, CLOZES_AT_ONCE, |first, drafts| {
                    self.next(drafts, |number, all| {
                        Vec::from_iter(
                            best(all, width(owners[first + number])).into_iter().map(|id| (id as u32, all[id])),
                        )
                    })
                })?
                .into_iter();
            for (owner, beam) in &mut beams {
                let longer = beam.iter().zip(&mut steps).flat_map(|(draft, steps)| {
                    steps.into_iter().map(move |(id, score)| (draft, id, draft.log_probability + score))
                });
                let mut longer = Vec::from_iter(longer);
                longer.sort_by(|one, other| other.2.total_cmp(&one.2));
                let kept = longer.into_iter().take(width(*owner)).map(|(draft, id, log_probability)| Draft {
                    filled: [&draft.filled[..], &[id]].concat(),
                    log_probability,
                    ..draft.clone()
                });
                *beam = kept.collect();
            }
            for (owner, beam) in beams.extract_if(.., |(_, beam)| beam[0].is_whole()) {
                for draft in beam {
                    let parts = Vec::from_iter(draft.slots().map(|ids| self.text(ids)));
                    // Given room to spare, a model pads its answer with stops and quotes.
                    if most_pieces == 1 || parts.iter().all(|part| is_word(part)) {
                        found[owner].push(Answer::new(parts, draft.log_probability, draft.log_probability));
                    }
                }
            }
        }
        for answers in &mut found {
            answers.sort_by(|one: &Answer, other| other.log_probability.total_cmp(&one.log_probability));
            let mut seen = std::collections::HashSet::new();
            answers.retain(|answer| seen.insert(answer.parts.clone()));
        }
        Ok(found)
    }
}

pub(super) fn is_word(text: &str) -> bool {
    text.starts_with(char::is_alphanumeric) && text.ends_with(char::is_alphanumeric) && !text.contains(['\n', '<', '['])
}
