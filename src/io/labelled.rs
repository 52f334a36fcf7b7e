//! Labelled records: what `t2t label` writes and `t2t train` reads. Each is also a record for `t2t extract`.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::parse::for_each_numbered_line;
use crate::document::Sentence;
use crate::error::{Error, Result};
use crate::text::{GivenMention, with_mentions};

/// The version of the format, written as `v`.
pub const LABELLED_VERSION: u32 = 1;
/// By how much probabilities that were written with few digits may exceed 1.
const ROUNDING: f32 = 0.05;

/// The probability of each label. What they leave of 1 is the probability of having none.
pub type Probabilities = BTreeMap<String, f32>;

/// A document with its labels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LabelledRecord {
    /// The format's version. People need not write it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub v: Option<u32>,
    /// The document's name.
    #[serde(default, deserialize_with = "name")]
    pub id: String,
    /// The text into which the offsets point.
    pub text: String,
    /// Only what is listed has been judged. Otherwise, whatever is not listed has no label.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// Entities, and the triggers of events.
    #[serde(default, alias = "entities")]
    pub mentions: Vec<LabelledMention>,
    /// The only subjects and objects that are in question, as indices into `mentions`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pairs: Option<Vec<[usize; 2]>>,
    /// The labels of pairs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub relations: Vec<LabelledPair>,
    /// The labels of triggers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<LabelledEvent>,
    /// The file and line, for messages.
    #[serde(skip)]
    pub place: String,
}

/// A sure label, or the probabilities of several. With neither, the item was judged to have no label.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Labelling {
    /// The label; beside `probabilities`, the likeliest.
    #[serde(rename = "type", alias = "role", alias = "label", skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// They go before `label`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probabilities: Option<Probabilities>,
}

/// A span of the text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LabelledMention {
    /// In code points.
    pub start: usize,
    /// Past its last code point.
    pub end: usize,
    /// Its type.
    #[serde(flatten)]
    pub labelling: Labelling,
    /// For `typing`, all its types.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub types: Vec<String>,
}

/// Two mentions, by their indices.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LabelledPair {
    /// The relation's subject.
    pub subject: usize,
    /// The relation's object.
    pub object: usize,
    /// The relation.
    #[serde(flatten)]
    pub labelling: Labelling,
}

/// A trigger with its arguments.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LabelledEvent {
    /// An index into the mentions.
    pub trigger: usize,
    /// The type of event.
    #[serde(flatten)]
    pub labelling: Labelling,
    /// The mentions that were judged for a role in it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<LabelledArgument>,
}

/// A mention's part in an event.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LabelledArgument {
    /// An index into the mentions.
    pub mention: usize,
    /// The role.
    #[serde(flatten)]
    pub labelling: Labelling,
}

impl Labelling {
    /// A label that is certain.
    pub fn sure(label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), probabilities: None }
    }

    /// Also names the likeliest label, unless having none is likelier.
    pub fn likely(probabilities: Probabilities) -> Self {
        let none = 1.0 - probabilities.values().sum::<f32>();
        let best = probabilities.iter().max_by(|one, other| one.1.total_cmp(other.1));
        let label = best.filter(|&(_, &best)| best > none).map(|(label, _)| label.clone());
        Self { label, probabilities: Some(probabilities) }
    }

    fn check_range(&self) -> Result<(), String> {
        match self.weighted().find(|(_, probability)| !(0.0..=1.0).contains(probability)) {
            Some((label, probability)) => Err(format!("\"{label}\" has the probability {probability}; give 0 to 1")),
            None => Ok(()),
        }
    }

    /// Each label that it may have, with its probability.
    pub fn weighted(&self) -> impl Iterator<Item = (&str, f32)> {
        let sure = self.label.as_deref().filter(|_| self.probabilities.is_none()).map(|label| (label, 1.0));
        self.probabilities.iter().flatten().map(|(label, &probability)| (label.as_str(), probability)).chain(sure)
    }
}

impl LabelledRecord {
    /// The records of a file of JSON Lines, each checked. One with no `id` is named by its place.
    pub fn read(path: &Path) -> Result<Vec<Self>> {
        let mut records = Vec::new();
        for_each_numbered_line(path, |number, line| {
            let record = serde_json::from_str::<Self>(line);
            let record = record.map_err(|error| error.to_string().replace(" at line 1 column ", " at column "))?;
            record.check()?;
            let place = format!("{}:{number}", path.display());
            records.push(Self { id: if record.id.is_empty() { place.clone() } else { record.id }, place, ..record });
            Ok(())
        })?;
        Ok(records)
    }

    fn check(&self) -> Result<(), String> {
        if let Some(version) = self.v.filter(|&version| version > LABELLED_VERSION) {
            return Err(format!("this is version {version} of the format; a later t2t reads it"));
        }
        let arguments = || self.events.iter().flat_map(|event| &event.arguments);
        let mut indices = (self.relations.iter().flat_map(|pair| [pair.subject, pair.object]))
            .chain(self.events.iter().map(|event| event.trigger))
            .chain(arguments().map(|argument| argument.mention));
        if let Some(index) = indices.find(|&index| index >= self.mentions.len()) {
            return Err(format!("there is no mention {index} among the {}, counting from 0", self.mentions.len()));
        }
        let is_asked =
            |pair: &&LabelledPair| self.pairs.as_ref().is_none_or(|all| all.contains(&[pair.subject, pair.object]));
        if let Some(LabelledPair { subject, object, .. }) = self.relations.iter().find(|pair| !is_asked(pair)) {
            return Err(format!(
                "the relation from mention {subject} to {object} is not among the \"pairs\"; add it there"
            ));
        }
        self.mentions.iter().try_for_each(|mention| mention.labelling.check_range())?;
        let others = (self.relations.iter().map(|pair| &pair.labelling))
            .chain(self.events.iter().map(|event| &event.labelling))
            .chain(arguments().map(|argument| &argument.labelling));
        for labelling in others {
            labelling.check_range()?;
            let total = labelling.weighted().map(|(_, probability)| probability).sum::<f32>();
            if total > 1.0 + ROUNDING {
                return Err(format!(
                    "an item's probabilities add up to {total}; give at most 1, or list it once for each label"
                ));
            } else if !self.partial && *labelling == Labelling::default() {
                return Err(
                    "a relation, event or argument has no \"type\" or \"role\"; give it one, or leave it out".into()
                );
            }
        }
        Ok(())
    }

    /// Its sentences with the mentions and pairs given, as `t2t extract` reads the same line.
    pub fn sentences(&self) -> Result<Vec<Sentence>> {
        let given = |LabelledMention { start, end, labelling, .. }: &LabelledMention| GivenMention {
            start: *start,
            end: *end,
            kind: labelling.label.clone(),
        };
        let mentions = Vec::from_iter(self.mentions.iter().map(given));
        with_mentions(&self.id, &self.text, &mentions, self.pairs.as_deref()).map_err(|cause| self.fault(cause))
    }

    /// An error at its place.
    pub fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::input(if self.place.is_empty() { &self.id } else { &self.place }, cause)
    }
}

fn name<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::String(name) => Ok(name),
        serde_json::Value::Number(number) => Ok(number.to_string()),
        serde_json::Value::Null => Ok(String::new()),
        _ => Err(serde::de::Error::custom("\"id\" is neither a string nor a number")),
    }
}
