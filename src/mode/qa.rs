//! The answers to a label's question, by an extractive model.

use std::ops::Range;

use super::window::windows;
use super::{Answerer, Claim, Filler, Slot, Term, Terms};
use crate::document::overlap;
use crate::error::Result;
use crate::model::heads::SpanReader;
use crate::odds::log_sum_exp;

/// Pieces.
const LONGEST_ANSWER: usize = 24;
/// For a window that lacks the mention.
const LEAST_LOG_ODDS: f32 = -30.0;
/// How many of its own answers it offers for a slot.
const OWN_ANSWERS: usize = 2;

pub struct Qa(pub SpanReader);

/// What the model makes of one question in one window of a text.
pub struct Spans {
    /// The bytes of each possible answer, with its logit.
    pub all: Vec<(Range<usize>, f32)>,
    pub no_answer: f32,
}

impl Spans {
    /// The log-odds that the answer is one of those that `is_wanted`, rather than another or none.
    pub fn log_odds(&self, is_wanted: impl Fn(&Range<usize>) -> bool) -> f32 {
        let (wanted, others): (Vec<_>, Vec<_>) = self.all.iter().partition(|(bytes, _)| is_wanted(bytes));
        let others = log_sum_exp(others.iter().map(|span| span.1).chain([self.no_answer]));
        (log_sum_exp(wanted.iter().map(|span| span.1)) - others).max(LEAST_LOG_ODDS)
    }
}

impl Qa {
    /// For each question and its text, the windows of the text.
    pub fn read(&self, asked: &[(String, &str)]) -> Result<Vec<Vec<Spans>>> {
        let (tokenizer, window) = (&self.0.encoder.tokenizer, self.0.encoder.window());
        let (mut sequences, mut owners) = (Vec::new(), Vec::new());
        for (number, (question, text)) in asked.iter().enumerate() {
            let (question, (ids, bytes)) = (tokenizer.text(question), tokenizer.text_with_offsets(text));
            for part in windows(ids.len(), question.len(), window)? {
                sequences.push(tokenizer.marked(&question, Some(&ids[part.clone()])));
                // Some tokenizers count a word's leading space as part of it.
                let trimmed = |&(start, end): &(usize, usize)| end - text[start..end].trim_start().len()..end;
                owners.push((number, Vec::from_iter(bytes[part].iter().map(trimmed))));
            }
        }
        let mut found = Vec::from_iter(asked.iter().map(|_| Vec::new()));
        for ((logits, sequence), (number, bytes)) in self.0.logits(&sequences)?.iter().zip(&sequences).zip(owners) {
            let of_text = &logits[sequence.second.unwrap_or(0)..];
            let ends = |start: usize| (start..bytes.len().min(start + LONGEST_ANSWER)).map(move |end| (start, end));
            let span = |(start, end): (usize, usize)| {
                (bytes[start].start..bytes[end].end, of_text[start][0] + of_text[end][1])
            };
            let all = (0..bytes.len()).flat_map(ends).map(span).collect();
            found[number].push(Spans { all, no_answer: logits[0][0] + logits[0][1] });
        }
        Ok(found)
    }
}

/// In the window that gives it most.
fn best(windows: &[Spans], is_wanted: impl Fn(&Range<usize>) -> bool) -> f32 {
    windows.iter().map(|spans| spans.log_odds(&is_wanted)).fold(LEAST_LOG_ODDS, f32::max)
}

fn touching(target: &Range<usize>) -> impl Fn(&Range<usize>) -> bool {
    |bytes| overlap(bytes, target)
}

impl Answerer for Qa {
    fn answer(&self, claims: &mut [Claim], _: &Terms) -> Result<()> {
        for claim in claims {
            let (target, slots) = (claim.target(), claim.slots());
            let questions = claim.answers.iter().flat_map(|answer| &answer.label.questions);
            let asked = Vec::from_iter(questions.map(|question| (slots.fill(question), claim.text)));
            let found = self.read(&asked)?;
            let mut scored = found.iter().map(|windows| best(windows, touching(&target))).zip(asked);
            for answer in &mut claim.answers {
                let own = scored.by_ref().take(answer.label.questions.len());
                let (log_odds, (question, _)) =
                    own.max_by(|one, other| one.0.total_cmp(&other.0)).expect("a label has a question");
                (answer.terms[Term::Qa], answer.asked) = (log_odds, Some(question));
            }
        }
        Ok(())
    }

    fn fill(&self, slots: &mut [Slot], _: &Terms) -> Result<()> {
        let asked = Vec::from_iter(slots.iter().map(|slot| (slot.question(), slot.text)));
        for ((slot, windows), (question, text)) in slots.iter_mut().zip(self.read(&asked)?).zip(asked) {
            let is_whole = |bytes: &Range<usize>| {
                let is_inside = slot.within.start <= bytes.start && bytes.end <= slot.within.end;
                let is_cut = text[..bytes.start].ends_with(char::is_alphanumeric)
                    || text[bytes.end..].starts_with(char::is_alphanumeric);
                is_inside && !is_cut && text[bytes.clone()].contains(char::is_alphanumeric)
            };
            let mut own = Vec::from_iter(windows.iter().flat_map(|spans| &spans.all).filter(|span| is_whole(&span.0)));
            own.sort_by(|one, other| other.1.total_cmp(&one.1));
            for (bytes, _) in own.into_iter().take(OWN_ANSWERS) {
                if slot.fillers.iter().all(|filler| filler.bytes != *bytes) {
                    let mut filler = Filler::new(bytes.clone(), slot.label);
                    filler.answer.terms[Term::Unlisted] = 1.0;
                    slot.fillers.push(filler);
                }
            }
            for Filler { bytes, answer, .. } in &mut slot.fillers {
                answer.terms[Term::Qa] = best(&windows, touching(bytes));
                answer.terms[Term::QaSpan] = best(&windows, |span| span == bytes);
                answer.asked = Some(question.clone());
            }
        }
        Ok(())
    }
}
