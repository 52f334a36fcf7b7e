//! Triples, in the shape of their JSON form. Offsets are half-open and count code points in the document's text.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The version of the triple format, written as `v`.
pub const FORMAT_VERSION: u32 = 1;

/// One fact, with its evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Triple {
    /// [`FORMAT_VERSION`], when it was written.
    pub v: u32,
    /// The task that gave it.
    pub task: Task,
    /// The name of its document: a path, `FILE:LINE`, or a record's id.
    pub doc: Arc<str>,
    /// The sentence that states it.
    pub sentence: Arc<Evidence>,
    /// Whom or what it is about.
    pub subject: Argument,
    /// The text's own words, or a schema's label.
    pub relation: Relation,
    /// Empty for a clause that has none.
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
    /// What it depends on.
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
    /// Only if the options ask for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explain: Option<Explanation>,
    /// The sentence's words, if the options ask to keep them. They are no part of the JSON form.
    #[serde(skip)]
    pub words: Option<Arc<[Word]>>,
}

/// A word of a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// As the text spells it.
    pub text: String,
    /// Its first code point.
    pub start: usize,
    /// Just past its last.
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

    /// The triple in short, for the record of what `constraint` did.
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
    /// Its place among the document's sentences, from 0.
    pub index: usize,
    /// Its first code point.
    pub start: usize,
    /// Just past its last.
    pub end: usize,
    /// As the document has it.
    pub text: String,
}

/// A subject, object, source or condition. The empty object of a clause that has none has no offsets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Argument {
    /// Its words, or a label.
    pub text: String,
    /// Its first code point. Absent if it is not in the text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<usize>,
    /// Just past its last.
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
    /// The name of its subject.
    pub subject: String,
    /// Its relation.
    pub relation: String,
    /// The name of its object.
    pub object: String,
    /// The probability that it had.
    pub score: f32,
    /// The declaration that it is a premise of, or broke: a relation and its key, as in "before.transitive".
    pub constraint: String,
}

/// The words of a relation. An implied word, such as the "is" of an apposition, is in `text` and has no span.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Relation {
    /// Its words, or a label.
    pub text: String,
    /// The start and end of each run of its words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spans: Vec<[usize; 2]>,
}

/// Why the text does not assert a triple. Where several apply, the first is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Modality {
    /// The text asks it.
    Question,
    /// It is, or depends on, a condition.
    Conditional,
    /// Someone says or believes it.
    Reported,
    /// It may be so.
    Possible,
}

/// How a triple was reached.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// The steps of the search that found an open triple.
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
    /// The words of both axes.
    pub words: Vec<String>,
    /// `[attending word][attended word]`, as a percentage of the row's highest.
    pub weights: Vec<Vec<u8>>,
}

/// One step of a path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExplainedStep {
    /// The grammar's name for the step.
    pub step: String,
    /// The word that it leaves.
    pub from: String,
    /// The word that it reaches.
    pub to: String,
    /// The dependency label of the arc that the step follows, if it follows one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arc: Option<String>,
    /// The parser's probability of that arc.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arc_probability: Option<f32>,
    /// The attention between the two words.
    pub attention: f32,
    /// What it adds to the path's score.
    pub score: f32,
}
