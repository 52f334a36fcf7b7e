//! A triple as one flat row, for CSV, TSV and Parquet.

use std::borrow::Cow;

use serde::Serialize;

use crate::triple::{Modality, Triple};

/// A column's type, and how to get its cell. `None` is an empty cell.
#[derive(Clone, Copy)]
pub(super) enum Column {
    Text(for<'a> fn(&'a Triple) -> Option<&'a str>),
    /// Text that has to be put together.
    Built(fn(&Triple) -> Option<String>),
    Count(fn(&Triple) -> Option<usize>),
    Score(fn(&Triple) -> f32),
    Flag(fn(&Triple) -> bool),
}

use Column::{Built, Count, Flag, Score, Text};

/// What a person reads comes first, and offsets last.
pub(super) const COLUMNS: [(&str, Column); 40] = [
    ("subject", Text(|triple| Some(&triple.subject.text))),
    ("relation", Text(|triple| Some(&triple.relation.text))),
    ("object", Text(|triple| Some(&triple.object.text))),
    ("score", Score(|triple| triple.score)),
    ("negated", Flag(|triple| triple.negated)),
    ("modality", Text(|triple| triple.modality.map(modality_name))),
    ("source", Text(|triple| Some(&triple.source.as_ref()?.text))),
    ("condition", Text(|triple| Some(&triple.condition.as_ref()?.text))),
    ("estimated", Flag(|triple| triple.estimated)),
    ("doc", Text(|triple| Some(&triple.doc))),
    ("page", Count(|triple| triple.page.map(|page| page as usize))),
    ("sentence_index", Count(|triple| Some(triple.sentence.index))),
    ("sentence", Text(|triple| Some(&triple.sentence.text))),
    ("subject_entity", Text(|triple| triple.subject.entity.as_deref())),
    ("subject_type", Text(|triple| triple.subject.kind.as_deref())),
    ("subject_value", Text(|triple| triple.subject.value.as_deref())),
    ("object_entity", Text(|triple| triple.object.entity.as_deref())),
    ("object_type", Text(|triple| triple.object.kind.as_deref())),
    ("object_value", Text(|triple| triple.object.value.as_deref())),
    ("source_entity", Text(|triple| triple.source.as_ref()?.entity.as_deref())),
    ("task", Built(|triple| Some(json(&triple.task)?.trim_matches('"').to_owned()))),
    ("group", Count(|triple| triple.group)),
    ("sentence_start", Count(|triple| Some(triple.sentence.start))),
    ("sentence_end", Count(|triple| Some(triple.sentence.end))),
    ("subject_start", Count(|triple| triple.subject.start)),
    ("subject_end", Count(|triple| triple.subject.end)),
    ("subject_spans", Built(|triple| spans(&triple.subject.spans))),
    ("relation_spans", Built(|triple| spans(&triple.relation.spans))),
    ("object_start", Count(|triple| triple.object.start)),
    ("object_end", Count(|triple| triple.object.end)),
    ("object_spans", Built(|triple| spans(&triple.object.spans))),
    ("source_start", Count(|triple| triple.source.as_ref()?.start)),
    ("source_end", Count(|triple| triple.source.as_ref()?.end)),
    ("source_spans", Built(|triple| spans(&triple.source.as_ref()?.spans))),
    ("condition_start", Count(|triple| triple.condition.as_ref()?.start)),
    ("condition_end", Count(|triple| triple.condition.as_ref()?.end)),
    ("condition_spans", Built(|triple| spans(&triple.condition.as_ref()?.spans))),
    ("decoding", Built(|triple| json(triple.decoding.as_ref()?))),
    ("explain", Built(|triple| json(triple.explain.as_ref()?))),
    ("v", Count(|triple| Some(triple.v as usize))),
];

impl Column {
    pub fn text(self, triple: &Triple) -> Option<Cow<'_, str>> {
        match self {
            Text(cell) => cell(triple).map(Cow::Borrowed),
            Built(cell) => cell(triple).map(Cow::Owned),
            Count(cell) => cell(triple).map(|count| count.to_string().into()),
            Score(cell) => Some(cell(triple).to_string().into()),
            Flag(cell) => Some(cell(triple).to_string().into()),
        }
    }
}

pub(super) fn modality_name(modality: Modality) -> &'static str {
    match modality {
        Modality::Question => "question",
        Modality::Conditional => "conditional",
        Modality::Reported => "reported",
        Modality::Possible => "possible",
    }
}

fn json(value: &impl Serialize) -> Option<String> {
    serde_json::to_string(value).ok()
}

fn spans(spans: &[[usize; 2]]) -> Option<String> {
    if spans.is_empty() { None } else { json(&spans) }
}
