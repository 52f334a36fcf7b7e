//! The likelihood of a label's statement as a summary of the text, or of a span as the answer to its question.

use super::window::windows;
use super::{Answerer, Claim, Slot, Term, Terms};
use crate::error::Result;
use crate::model::{Continuations, Decoder};
use crate::schema::{Slots, Wording};

/// Room for the words of the request.
const REQUEST_PIECES: usize = 8;

pub struct Generate(pub Decoder);

impl Generate {
    /// The log-likelihood of each statement, in the window of `request` that gives it most.
    pub fn likelihoods(&self, request: &str, statements: &[String]) -> Result<Vec<f32>> {
        let (tokenizer, window) = (&self.0.tokenizer, self.0.window());
        let ids = tokenizer.text(request);
        let outputs =
            Vec::from_iter(statements.iter().map(|statement| tokenizer.marked(&tokenizer.text(statement), None).ids));
        let longest = outputs.iter().map(Vec::len).max().unwrap_or(0);
        let mut best = vec![f32::MIN; statements.len()];
        for part in windows(ids.len(), longest + REQUEST_PIECES, window)? {
            let input = tokenizer.marked(&ids[part], None);
            let request = Continuations { input, given: vec![self.0.start()], outputs: outputs.clone() };
            for (best, pieces) in best.iter_mut().zip(self.0.score(&[request])?.into_iter().flatten()) {
                *best = best.max(pieces.iter().sum());
            }
        }
        Ok(best)
    }
}

fn summary_of(context: &str) -> String {
    Slots { context, ..Slots::default() }.fill(&Wording::english().wording.summary)
}

impl Answerer for Generate {
    fn answer(&self, claims: &mut [Claim], wanted: &Terms) -> Result<()> {
        for claim in claims {
            let slots = claim.slots();
            let statements = Vec::from_iter(
                claim.answers.iter().flat_map(|answer| &answer.label.templates).map(|template| slots.fill(template)),
            );
            let given_text = self.likelihoods(&summary_of(slots.context), &statements)?;
            let given_mentions = match wanted.has(Term::GenerateMentions) {
                true => self.likelihoods(&summary_of(&slots.mentions_alone()), &statements)?,
                false => vec![0.0; statements.len()],
            };
            let mut scored = statements.into_iter().zip(given_text.into_iter().zip(given_mentions));
            for answer in &mut claim.answers {
                let own = scored.by_ref().take(answer.label.templates.len());
                let (statement, (given_text, given_mentions)) =
                    own.max_by(|one, other| one.1.0.total_cmp(&other.1.0)).expect("a label has a template");
                answer.terms[Term::Generate] = given_text;
                answer.terms[Term::GenerateMentions] = given_mentions;
                answer.asked = Some(statement);
            }
        }
        Ok(())
    }

    fn fill(&self, slots: &mut [Slot], _: &Terms) -> Result<()> {
        for slot in slots {
            let request = Slots { subject: &slot.question(), ..slot.slots() }.fill(&Wording::english().wording.answer);
            let spans = Vec::from_iter(slot.fillers.iter().map(|filler| slot.text[filler.bytes.clone()].to_owned()));
            let asked = slot.question();
            for (filler, likelihood) in slot.fillers.iter_mut().zip(self.likelihoods(&request, &spans)?) {
                (filler.answer.terms[Term::Generate], filler.answer.asked) = (likelihood, Some(asked.clone()));
            }
        }
        Ok(())
    }
}
