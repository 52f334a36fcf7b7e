//! The account that closes a run.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// The counts of a run. It displays as the line that ends `t2t extract`.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    /// Those that had a sentence.
    pub documents: usize,
    /// Those read, skipped or not.
    pub sentences: usize,
    /// Those written.
    pub triples: usize,
    /// Sentences that were skipped, for each reason.
    pub not_prose: usize,
    /// Sentences that were skipped for their language.
    pub foreign: usize,
    /// Triples that the format cannot mark as no fact.
    pub left_out: usize,
    /// Documents and files that failed.
    pub errors: usize,
}

impl Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let totals = [(self.documents, "document"), (self.sentences, "sentence"), (self.triples, "triple")];
        write!(out, "{}", totals.map(|(count, noun)| counted(count, noun)).join(", "))?;
        let losses = [
            ("skipped ", self.not_prose, "sentence", " as tables, code, lists or references"),
            ("skipped ", self.foreign, "sentence", " in other languages"),
            ("left out ", self.left_out, "triple", " that the text does not assert"),
            ("", self.errors, "error", ", named above"),
        ];
        let mut losses = losses.into_iter().filter(|&(_, count, ..)| count > 0).peekable();
        if losses.peek().is_none() {
            write!(out, "; nothing skipped")?;
        }
        losses.try_for_each(|(verb, count, noun, reason)| write!(out, "; {verb}{}{reason}", counted(count, noun)))
    }
}
