//! What a trained model's file says of it.

use serde::{Deserialize, Serialize};

use super::Abstention;
use crate::document::Sentence;
use crate::error::Result;
use crate::model::{Depth, Weights};
use crate::schema::SchemaFile;
use crate::syntax::Language;
use crate::triple::Task;

pub const MODEL_FILE: &str = "task.safetensors";
/// Starts the name of the folder beside it.
pub const SYNTAX_PREFIX: &str = "syntax-";

/// The network's classifiers. Class 0 of each is "no label", and its labels follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Entity types of spans.
    Mentions,
    /// Event types of mentions.
    Triggers,
    /// Relations between mentions, or their roles in events.
    Pairs,
}

impl Part {
    pub const ALL: [Self; 3] = [Self::Mentions, Self::Triggers, Self::Pairs];

    pub fn name(self) -> &'static str {
        ["mentions", "triggers", "pairs"][self as usize]
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Description {
    pub version: u32,
    pub task: Task,
    pub language: Language,
    pub schema: SchemaFile,
    /// `ID@REVISION` or a folder.
    pub encoder: String,
    pub encoder_fingerprint: String,
    /// The frozen layers that make a word's vector.
    pub layers: Vec<Depth>,
    /// The fine-tuned layers above those.
    pub tuned: usize,
    /// The folder, inside the model's, with a copy of the head whose parses it learnt from.
    pub syntax: String,
    pub syntax_width: usize,
    /// The names of the arcs, in the order of their features.
    pub arcs: Vec<String>,
    pub width: usize,
    /// By [`Part`], in order of name. A mention of no known type has the empty label.
    pub labels: [Vec<String>; 3],
    /// The words of the longest mention that it looks for. With 0 it takes those that the parse suggests.
    pub longest_mention: usize,
    /// Some of its records gave their pairs.
    pub knows_given_pairs: bool,
    /// The types of the mentions that may be triggers.
    pub trigger_types: Vec<String>,
    /// The types of the mentions that may fill roles.
    pub argument_types: Vec<String>,
    /// The sentences on each side of a trigger in which its arguments may lie.
    pub reach: usize,
    /// Of the weights.
    pub checksum: String,
    pub abstention: Option<Abstention>,
}

impl Description {
    pub const VERSION: u32 = 1;

    pub fn read(weights: &Weights) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        match weights.description::<Versioned>()?.version {
            version if version > Self::VERSION => {
                Err(weights.error(format!("its format, version {version}, needs a newer t2t")))
            }
            _ => weights.description(),
        }
    }

    pub fn labels(&self, part: Part) -> &[String] {
        &self.labels[part as usize]
    }

    pub fn class(&self, part: Part, label: &str) -> Option<usize> {
        self.labels(part).binary_search_by(|own| own.as_str().cmp(label)).ok().map(|index| index + 1)
    }

    /// Whether the network has this classifier.
    pub fn has(&self, part: Part) -> bool {
        let is_used = part != Part::Mentions || self.longest_mention > 0 || self.task == Task::Typing;
        is_used && !self.labels(part).is_empty()
    }

    /// The classifier whose answers are the task's labels.
    pub fn main_part(&self) -> Part {
        Self::main_part_of(self.task)
    }

    pub fn main_part_of(task: Task) -> Part {
        match task {
            Task::Relation => Part::Pairs,
            Task::Event => Part::Triggers,
            _ => Part::Mentions,
        }
    }

    /// The feature that tells the pairs that the input gives from those that were found.
    pub fn pair_mark(&self, sentence: &Sentence) -> usize {
        usize::from(self.knows_given_pairs && sentence.given.as_ref().is_some_and(|given| given.pairs.is_some()))
    }

    /// A mention's types exclude each other, except in `typing`.
    pub fn is_exclusive(&self) -> bool {
        self.task != Task::Typing
    }

    /// The names that a schema has for the task's labels.
    fn names(task: Task, schema: &SchemaFile) -> Vec<&String> {
        match task {
            Task::Relation => schema.relations.keys().collect(),
            Task::Event => schema.events.keys().collect(),
            _ => schema.entities.keys().collect(),
        }
    }

    /// A label of `schema` that the model was not trained for.
    pub fn first_unknown<'a>(&self, schema: &'a SchemaFile) -> Option<&'a String> {
        let own = Self::names(self.task, &self.schema);
        Self::names(self.task, schema).into_iter().find(|name| own.binary_search(name).is_err())
    }
}
