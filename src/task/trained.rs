//! What the engine needs of a model that a user has trained.

use super::document::DocumentTask;
use super::labelled::{Labelled, Outline, Survey};
use crate::document::Sentence;
use crate::error::Result;

/// Each sentence is read, then labelled. The task then gets whole documents, if it asks for them.
pub trait TrainedTask: DocumentTask {
    /// Puts the model's own word vectors into the outlines.
    fn read(&self, sentences: Vec<(&Sentence, &mut Outline)>) -> Result<()>;

    fn label(&self, sentence: &Sentence, survey: &Survey) -> Result<Vec<Labelled>>;

    fn needs_documents(&self) -> bool;
}
