//! Triples, in the shape of their JSON form. Offsets are half-open and count code points in the document's text.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The version of the triple format, written as `v`.
pub const FORMAT_VERSION: u32 = 1;

/// One fact, with its evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Triple {
    pub v: u32,
    pub task: Task,
    pub doc: Arc<str>,
    pub sentence: Arc<Evidence>,
    pub subject: Argument,
    pub relation: Relation,
    pub object: Argument,
    /// The probability that the triple is right.
    pub score: f32,
    /// The text denies the triple.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub negated: bool,
    /// Absent when the text asserts the triple.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modality: Option<Modality>,
    /// Who says or believes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Argument>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub condition: Option<Argument>,
    /// It is the model's idea of what is typical, and the text does not state it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub estimated: bool,
    /// Absent unless the schema's constraints added it, or dropped others for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decoding: Option<Box<Decoding>>,
    /// Shared, within a document, by the triples of one clause.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<usize>,
    /// Counting from 1, in a format that has pages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explain: Option<Explanation>,
    /// The sentence's words, if the options ask to keep them. They are no part of the JSON form.
    #[serde(skip)]
    pub words: Option<Arc<[Word]>>,
}

/// A word of a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    pub text: String,
    pub start: usize,
    pub end: usize,
    /// Its class in Universal Dependencies.
    pub tag: &'static str,
}

impl Triple {
    /// One that the text plainly asserts.
    pub fn new(
        task: Task,
        doc: Arc<str>,
        sentence: Arc<Evidence>,
        (subject, relation, object): (Argument, Relation, Argument),
        score: f32,
    ) -> Self {
        Self {
            v: FORMAT_VERSION,
            task,
            doc,
            sentence,
            subject,
            relation,
            object,
            score,
            negated: false,
            modality: None,
            source: None,
            condition: None,
            estimated: false,
            decoding: None,
            group: None,
            page: None,
            explain: None,
            words: None,
        }
    }

    pub fn cited(&self, constraint: &str) -> Cited {
        let [subject, relation, object, constraint] =
            [self.subject.name(), &self.relation.text, self.object.name(), constraint].map(str::to_owned);
        Cited { subject, relation, object, score: self.score, constraint }
    }

    /// Denied, reported or supposed as `other` is.
    pub fn with_marks_of(self, other: &Self) -> Self {
        let (source, condition) = (other.source.clone(), other.condition.clone());
        Self { negated: other.negated, modality: other.modality, source, condition, ..self }
    }
}

/// What is extracted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    /// Open information extraction: relations in the text's own words
    #[default]
    Oie,
    /// A schema's relations between mentions
    Relation,
    /// All the types of each mention
    Typing,
    /// Named entities, with one type each
    Ner,
    /// The object that the text gives a subject and a relation
    Fact,
    /// A schema's events, with their arguments
    Event,
    /// The order, parts, causes and times of events
    Temporal,
    /// Mentions of one entity or event
    Coref,
}

impl Task {
    /// As `--task` spells it.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// The sentence that states a triple.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub index: usize,
    pub start: usize,
    pub end: usize,
    pub text: String,
}

/// A subject, object, source or condition. The empty object of a clause that has none has no offsets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Argument {
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<usize>,
    /// The pieces, when the words are not adjacent. `text` joins them with spaces.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spans: Vec<[usize; 2]>,
    /// The name that a pronoun or short form refers to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity: Option<String>,
    /// The mention's label.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// A date in ISO 8601, or a quantity with its unit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
}

impl Argument {
    /// What it refers to, if that is known, or else its text.
    pub fn name(&self) -> &str {
        self.entity.as_deref().unwrap_or(&self.text)
    }
}

/// What constrained decoding changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Decoding {
    /// The premises of a triple that it added.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub follows_from: Vec<Cited>,
    /// The triples that it dropped, since they clash with this one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overrules: Vec<Cited>,
}

/// Another triple, in short.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cited {
    pub subject: String,
    pub relation: String,
    pub object: String,
    pub score: f32,
    /// The declaration that it is a premise of, or broke: a relation and its key, as in "before.transitive".
    pub constraint: String,
}

/// The words of a relation. An implied word, such as the "is" of an apposition, is in `text` and has no span.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Relation {
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spans: Vec<[usize; 2]>,
}

/// Why the text does not assert a triple. Where several apply, the first is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Modality {
    Question,
    Conditional,
    Reported,
    Possible,
}

/// How a triple was reached.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<ExplainedStep>,
    /// The sum of the steps' scores, by which the beam ordered the path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path_score: Option<f32>,
    /// The prompt, hypothesis or question.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked: Option<String>,
    /// The terms that add up to the log-odds of the triple's score. Empty where the score is no probability.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub log_odds: BTreeMap<String, f32>,
    /// The first open triple of a sentence has this, for them all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attention: Option<AttentionGrid>,
}

/// The attention between the words of a sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AttentionGrid {
    pub words: Vec<String>,
    /// `[attending word][attended word]`, as a percentage of the row's highest.
    pub weights: Vec<Vec<u8>>,
}

/// One step of a path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExplainedStep {
    /// The grammar's name for the step.
    pub step: String,
    pub from: String,
    pub to: String,
    /// The dependency label of the arc that the step follows, if it follows one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arc: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arc_probability: Option<f32>,
    pub attention: f32,
    pub score: f32,
}
