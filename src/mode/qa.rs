//! Whether the answer to a label's question is the claim's mention.

use super::window::windows;
use super::{Answerer, Claim, Term, Terms, log_sum_exp};
use crate::error::Result;
use crate::model::heads::SpanReader;

/// Pieces.
const LONGEST_ANSWER: usize = 24;
/// For a window that lacks the mention.
const LEAST_LOG_ODDS: f32 = -30.0;

pub(super) struct Qa(pub SpanReader);

impl Answerer for Qa {
    fn answer(&self, claims: &mut [Claim], _: &Terms) -> Result<()> {
        let (tokenizer, window) = (&self.0.encoder.tokenizer, self.0.encoder.window());
        for claim in claims {
            let ((ids, bytes), target, slots) =
                (tokenizer.text_with_offsets(claim.text), claim.target(), claim.slots());
            let is_target = Vec::from_iter(bytes.iter().map(|&(start, end)| start < target.end && target.start < end));
            let (mut sequences, mut owners) = (Vec::new(), Vec::new());
            for (place, answer) in claim.answers.iter_mut().enumerate() {
                answer.terms[Term::Qa] = LEAST_LOG_ODDS;
                for question in answer.label.questions.iter().map(|question| slots.fill(question)) {
                    let asked = tokenizer.text(&question);
                    for part in windows(ids.len(), asked.len(), window)? {
                        sequences.push(tokenizer.marked(&asked, Some(&ids[part.clone()])));
                        owners.push((place, question.clone(), part));
                    }
                }
            }
            for ((logits, sequence), (place, question, part)) in
                self.0.logits(&sequences)?.iter().zip(&sequences).zip(owners)
            {
                let (of_text, is_target) = (&logits[sequence.second.unwrap_or(0)..][..part.len()], &is_target[part]);
                let spans = (0..of_text.len())
                    .flat_map(|start| (start..of_text.len().min(start + LONGEST_ANSWER)).map(move |end| (start, end)));
                let scored = |hits: bool| {
                    let chosen =
                        spans.clone().filter(move |&(start, end)| is_target[start..=end].contains(&true) == hits);
                    chosen.map(|(start, end)| of_text[start][0] + of_text[end][1])
                };
                let no_answer = logits[0][0] + logits[0][1];
                let (log_odds, answer) = (
                    log_sum_exp(scored(true)) - log_sum_exp(scored(false).chain([no_answer])),
                    &mut claim.answers[place],
                );
                if log_odds > answer.terms[Term::Qa] {
                    (answer.terms[Term::Qa], answer.asked) = (log_odds, Some(question));
                }
            }
        }
        Ok(())
    }
}
