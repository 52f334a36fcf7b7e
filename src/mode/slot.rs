//! The second kind of question: what fills the hole in (subject, label, ?)?

use std::ops::Range;

use super::{Answer, Link, Terms};
use crate::schema::{Label, Slots};

/// The answer is a span of `text`. The task lists those that it finds likely, and `qa` adds its own.
pub struct Slot<'a> {
    pub text: &'a str,
    /// The bytes in which an answer may lie. The rest is context.
    pub within: Range<usize>,
    /// It need not be in the text.
    pub subject: &'a str,
    /// Its first template and first question are asked.
    pub label: &'a Label,
    pub fillers: Vec<Filler<'a>>,
}

pub struct Filler<'a> {
    pub bytes: Range<usize>,
    /// To the subject.
    pub link: Option<Link>,
    pub answer: Answer<'a>,
}

impl<'a> Filler<'a> {
    pub fn new(bytes: Range<usize>, label: &'a Label) -> Self {
        Self { bytes, link: None, answer: Answer { label, terms: Terms::default(), asked: None, log_odds: 0.0 } }
    }
}

impl<'a> Slot<'a> {
    pub(super) fn slots(&self) -> Slots<'a> {
        Slots { subject: self.subject, context: self.text, ..Slots::default() }
    }

    pub(super) fn question(&self) -> String {
        self.slots().fill(&self.label.questions[0])
    }
}
