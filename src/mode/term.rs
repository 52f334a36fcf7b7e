//! The measures from which a label's score is made.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use serde::Deserialize;

use super::Mode;

macro_rules! terms {
    ($($(#[$doc:meta])* $term:ident $name:literal $mode:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
        pub enum Term { $($(#[$doc])* #[serde(rename = $name)] $term),* }

        impl Term {
            /// Each with its name and the mode that measures it.
            const ALL: &[(Self, &str, Mode)] = &[$((Self::$term, $name, Mode::$mode)),*];
        }
    };
}

terms! {
    /// 1 for a mention that is no name.
    CommonNoun "common-noun" Auto
    /// The words of a label's name beyond the first.
    LabelWords "label-words" Auto
    /// 1 for the parent of another type.
    BroadLabel "broad-label" Auto
    /// The log-odds by which the types that a relation needs trail its mentions' likeliest ones.
    TypeDoubt "type-doubt" Auto
    /// 1 for a filler that lies inside a longer name,
    PartOfName "part-of-name" Auto
    /// inside the subject,
    PartOfSubject "part-of-subject" Auto
    /// or that the task did not list.
    Unlisted "unlisted" Auto
    /// The cosine between the label's gloss and the text,
    EmbedContext "embed-context" Embed
    /// the object (or a type's subject),
    EmbedMention "embed-mention" Embed
    /// and the words between the pair.
    EmbedBetween "embed-between" Embed
    /// The probability of the open triple that links the pair.
    Link "link" Attention
    /// The cosine between its relation and the label's nearest alias.
    LinkLabel "link-label" Attention
    /// 1 if it runs against that alias's direction.
    LinkDirection "link-direction" Attention
    /// For a pair with a common noun in it, 1 less that cosine: such pairs are many, and few are related.
    LooseNoun "loose-noun" Attention
    /// The log-probability of the label's key word in its clozes (for a slot, of the filler's likeliest piece),
    Prompt "prompt" Prompt
    /// and in the same with no content.
    PromptLabel "prompt-label" Prompt
    /// The log-odds that the text entails the label's best template,
    Nli "nli" Nli
    /// the mean of those for its paraphrases,
    NliParaphrases "nli-paraphrases" Nli
    /// those when the text only names the mentions (0 unless the text entails it),
    NliMentions "nli-mentions" Nli
    /// and those with no content at all.
    NliLabel "nli-label" Nli
    /// The log-odds that the answer to the label's best question is the mention.
    Qa "qa" Qa
    /// The log-odds that it is exactly the filler.
    QaSpan "qa-span" Qa
    /// The log-likelihood of the label's best template as a summary of the text (for a slot, of the filler as an answer),
    Generate "generate" Generate
    /// and as one of a text that only names the mentions.
    GenerateMentions "generate-mentions" Generate
}

/// A value, or a weight, for each term.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(from = "BTreeMap<Term, f32>")]
pub struct Terms([f32; Term::ALL.len()]);

impl Terms {
    pub(super) fn has(&self, term: Term) -> bool {
        self[term] != 0.0
    }

    pub(super) fn needs(&self, mode: Mode) -> bool {
        Term::ALL.iter().any(|&(term, _, own)| own == mode && self.has(term))
    }

    /// Each term that `self` weighs, by name, times its value.
    pub fn weighed(&self, values: &Self) -> impl Iterator<Item = (&'static str, f32)> {
        Term::ALL.iter().filter(|(term, ..)| self.has(*term)).map(|&(term, name, _)| (name, self[term] * values[term]))
    }

    pub(super) fn total(&self, values: &Self) -> f32 {
        self.0.iter().zip(values.0).map(|(weight, value)| weight * value).sum()
    }

    /// Weighs all that either weighs.
    pub(super) fn or(mut self, other: &Self) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own = own.abs() + other.abs());
        self
    }
}

impl From<BTreeMap<Term, f32>> for Terms {
    fn from(listed: BTreeMap<Term, f32>) -> Self {
        Self(std::array::from_fn(|index| listed.get(&Term::ALL[index].0).copied().unwrap_or(0.0)))
    }
}

impl Index<Term> for Terms {
    type Output = f32;

    fn index(&self, term: Term) -> &f32 {
        &self.0[term as usize]
    }
}

impl IndexMut<Term> for Terms {
    fn index_mut(&mut self, term: Term) -> &mut f32 {
        &mut self.0[term as usize]
    }
}
