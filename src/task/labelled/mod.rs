//! The tasks whose labels come from a schema. They ask claims of a [`Judge`], and know nothing of its modes.

mod consistent;
mod names;
mod outline;
mod relation;
mod survey;
mod typing;

pub use consistent::Consistency;
pub use outline::Outline;
pub use relation::without_repeats;
pub use survey::{Kind, Mention, Survey};

use super::document;
use crate::document::Sentence;
use crate::error::Result;
use crate::mode::{Answer, Judge, Recipe};
use crate::schema::Schema;
use crate::triple::{Argument, Relation, Task, Triple};

/// How scored labels become triples.
#[derive(Clone, Debug)]
pub struct Selection {
    /// Overrides the labels' own thresholds.
    pub min_score: Option<f32>,
    /// For each mention or pair.
    pub top_k: Option<usize>,
    /// The lead that the best label must have over the next.
    pub min_margin: f32,
    pub nested: bool,
    pub explain: bool,
}

pub const DEFAULT_THRESHOLD: f32 = 0.5;

impl Selection {
    pub fn passes(&self, answer: &Answer) -> bool {
        answer.score() >= self.threshold(answer.label.entry.threshold)
    }

    /// For a label that may have one of its own.
    pub fn threshold(&self, own: Option<f64>) -> f32 {
        self.min_score.or(own.map(|own| own as f32)).unwrap_or(DEFAULT_THRESHOLD)
    }

    /// `answers` has the best first.
    pub fn is_clear<'a>(&self, answers: impl IntoIterator<Item = &'a Answer<'a>>) -> bool {
        let mut scores = answers.into_iter().map(Answer::score);
        scores.next().unwrap_or(0.0) - scores.next().unwrap_or(0.0) >= self.min_margin
    }
}

pub struct Labeller {
    pub task: Task,
    pub schema: Schema,
    pub judge: Judge,
    pub recipe: Recipe,
    /// For the pairs that the input does not give.
    pub discovery_recipe: Recipe,
    /// For the types that constrain relations.
    pub type_recipe: Recipe,
    pub selection: Selection,
    /// Absent if a later stage decodes the whole document.
    pub consistency: Option<Consistency>,
}

/// A triple, with the head words of its subject and object in their sentence.
pub type Labelled = (Triple, [Option<usize>; 2]);

impl Labeller {
    pub fn label(&self, sentence: &Sentence, survey: &Survey) -> Result<Vec<Labelled>> {
        match self.task {
            Task::Relation => self.relations(sentence, survey),
            _ => self.types(sentence, survey),
        }
    }

    fn recipe_for(&self, sentence: &Sentence) -> &Recipe {
        let has_pairs = sentence.given.as_ref().is_some_and(|given| given.pairs.is_some());
        if self.task == Task::Relation && !has_pairs { &self.discovery_recipe } else { &self.recipe }
    }

    fn triple(
        &self,
        sentence: &Sentence,
        subject: Argument,
        relation: &str,
        object: Argument,
        answer: &Answer,
    ) -> Triple {
        let relation = Relation { text: relation.to_owned(), spans: Vec::new() };
        Triple {
            explain: self.selection.explain.then(|| self.recipe_for(sentence).explain(answer)),
            ..Triple::new(
                self.task,
                sentence.doc.clone(),
                sentence.evidence().into(),
                (subject, relation, object),
                answer.score(),
            )
        }
    }
}

fn argument(sentence: &Sentence, mention: &Mention, kind: Option<&str>) -> Argument {
    Argument { kind: kind.map(str::to_owned), ..document::argument(sentence, mention.bytes.clone()) }
}
