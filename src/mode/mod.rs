//! The modes: each answers claims and fills slots with one kind of model, and knows nothing of the task that asks.

mod attention;
mod cascade;
mod embed;
mod generate;
mod nli;
mod prompt;
mod qa;
mod slot;
mod term;
mod window;

use std::ops::Range;

pub use cascade::{Judge, Question, Recipe};
pub use embed::Vectors;
pub use generate::Generate;
pub use nli::{Entailment, Inference};
pub use qa::{Qa, Spans};
pub use slot::{Filler, Slot};
pub use term::{Term, Terms};

use crate::error::Result;
use crate::odds::{logistic, rounded};
use crate::schema::{Label, Slots};

/// How a task's questions are answered. Each but `Auto` is also the role of a model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Mode {
    /// The best mode, or cascade of modes, for the task
    #[default]
    Auto,
    /// Attention-guided beam search; for a schema, its triples are matched to the labels' aliases
    Attention,
    /// Similarity to the labels' names and descriptions
    Embed,
    /// Cloze templates and Hearst patterns on a masked language model
    Prompt,
    /// Entailment of each label's hypothesis
    Nli,
    /// A question for each label, which may have no answer
    Qa,
    /// The likelihood of each label's statement as a summary
    Generate,
}

impl Mode {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// How well does `text` support (subject, label, object), for each of some labels? A type's claim has no object.
pub struct Claim<'a> {
    pub text: &'a str,
    /// Bytes of `text`.
    pub subject: Range<usize>,
    pub object: Option<Range<usize>>,
    pub link: Option<Link>,
    pub is_common_noun: bool,
    pub answers: Vec<Answer<'a>>,
}

/// The words by which the search links a pair.
#[derive(Clone, Debug)]
pub struct Link {
    pub phrase: String,
    /// Whether the phrase is said of the claim's subject, rather than its object.
    pub is_forward: bool,
    /// Of the open triple, or 0 if only attention links them.
    pub probability: f32,
}

#[derive(Clone, Debug)]
pub struct Answer<'a> {
    pub label: &'a Label,
    pub terms: Terms,
    /// The hypothesis, question or prompt.
    pub asked: Option<String>,
    pub log_odds: f32,
}

impl Answer<'_> {
    /// A probability. Six decimals keep the order of a mention's best labels, which are often all near 1.
    pub fn score(&self) -> f32 {
        rounded(logistic(self.log_odds), 6)
    }

    pub fn best_first(one: &Self, other: &Self) -> std::cmp::Ordering {
        other.log_odds.total_cmp(&one.log_odds)
    }
}

impl<'a> Claim<'a> {
    pub fn new(
        text: &'a str,
        subject: Range<usize>,
        object: Option<Range<usize>>,
        labels: impl Iterator<Item = &'a Label>,
    ) -> Self {
        let answers =
            labels.map(|label| Answer { label, terms: Terms::default(), asked: None, log_odds: 0.0 }).collect();
        Self { text, subject, object, link: None, is_common_noun: false, answers }
    }

    fn slots(&self) -> Slots<'a> {
        let (text, subject) = (self.text, &self.subject);
        let object = self.object.clone().map_or("", |object| &text[object]);
        Slots {
            subject: &text[subject.clone()],
            object,
            context: text,
            before: &text[..subject.start],
            after: &text[subject.end..],
        }
    }

    /// The mention that a label says most about: the object, if there is one.
    fn target(&self) -> Range<usize> {
        self.object.clone().unwrap_or(self.subject.clone())
    }
}

trait Answerer: Send + Sync {
    /// Sets those of its terms that `wanted` weighs, in every answer.
    fn answer(&self, claims: &mut [Claim], wanted: &Terms) -> Result<()>;

    /// The same for every filler.
    fn fill(&self, slots: &mut [Slot], wanted: &Terms) -> Result<()>;
}

/// Every answer, with its claim's slots.
fn answers<'a, 'b>(claims: &'b mut [Claim<'a>]) -> impl Iterator<Item = (Slots<'a>, &'b mut Answer<'a>)> {
    claims.iter_mut().flat_map(|claim| {
        let slots = claim.slots();
        claim.answers.iter_mut().map(move |answer| (slots, answer))
    })
}
