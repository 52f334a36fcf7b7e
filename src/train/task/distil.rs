//! Labelling text with a zero-shot mode, for a small model to learn from.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroUsize;

use super::Lesson;
use super::questions::chars_of;
use crate::document::Sentence;
use crate::engine::{Engine, Extracted, Options};
use crate::error::{Error, Result};
use crate::io::labelled::{
    LabelledArgument, LabelledEvent, LabelledMention, LabelledPair, LabelledRecord, Labelling, Probabilities,
};
use crate::schema::SchemaFile;
use crate::task::event::UNTYPED;
use crate::triple::{Argument, Task, Triple};

/// The teacher's runners-up tell the student which labels are alike.
const LABELS_OF_A_PAIR: usize = 5;
const LEAST_TYPE: f32 = 0.1;

/// `progress` hears how many sentences are done, and `failed` of each document that the teacher could not read.
pub fn distil(
    mut sentences: Vec<Sentence>,
    (options, schema): (&Options, &SchemaFile),
    progress: &dyn Fn(usize),
    failed: &mut dyn FnMut(Error),
) -> Result<Vec<Lesson>> {
    let mut lessons: Vec<Lesson> = Vec::new();
    // Documents may share a name, so the teacher knows them by number.
    for sentence in &mut sentences {
        if sentence.index == 0 || lessons.is_empty() {
            let record = LabelledRecord {
                id: sentence.doc.to_string(),
                place: sentence.doc.to_string(),
                ..LabelledRecord::default()
            };
            lessons.push(Lesson { record, sentences: Vec::new() });
        }
        lessons.last_mut().expect("one was pushed").sentences.push(sentence.clone());
        sentence.doc = (lessons.len() - 1).to_string().into();
    }
    let (min_score, top_k) = match options.task {
        Task::Relation => (Some(0.0), NonZeroUsize::new(LABELS_OF_A_PAIR)),
        Task::Event => (None, None),
        _ => (Some(LEAST_TYPE), None),
    };
    let engine =
        Engine::with_schema(&Options { min_score, top_k, ..options.clone() }, &without_constraints(schema), None)?;
    let mut triples = vec![Vec::new(); lessons.len()];
    let number = |doc: &str| doc.split(',').next().and_then(|doc| doc.parse::<usize>().ok());
    let mut unread = vec![false; lessons.len()];
    for extracted in engine.extract(sentences.into_iter().map(Ok)) {
        match extracted {
            Ok(Extracted::Triples(found)) => {
                found.into_iter().for_each(|triple| triples[number(&triple.doc).unwrap_or(0)].push(triple))
            }
            Ok(Extracted::Pause { sentences, .. }) => progress(sentences),
            Ok(_) => {}
            Err(Error::Input { place, cause }) => {
                let own = number(&place).inspect(|&own| unread[own] = true);
                failed(Error::input(own.map_or(&place, |own| &lessons[own].record.id), cause));
            }
            Err(error) => return Err(error),
        }
    }
    let read = lessons.into_iter().zip(triples).zip(unread).filter(|(_, is_unread)| !is_unread);
    Ok(read.map(|((lesson, triples), _)| labelled(lesson, &triples, options.task)).collect())
}

/// The student learns what each sentence says. What follows from the constraints is added when it runs.
fn without_constraints(schema: &SchemaFile) -> SchemaFile {
    let mut schema = schema.clone();
    for entry in schema.relations.values_mut() {
        (entry.asymmetric, entry.transitive, entry.functional) = (false, false, false);
        (entry.inverse, entry.excludes, entry.implied_by) = (None, Vec::new(), Vec::new());
    }
    schema.processes.clear();
    schema
}

fn labelled(Lesson { mut record, sentences }: Lesson, triples: &[Triple], task: Task) -> Lesson {
    let (mut places, mut mentions) = (HashMap::new(), Vec::new());
    let mut mention = |[start, end]: [usize; 2], kind: Option<&str>| {
        *places.entry([start, end]).or_insert_with(|| {
            let labelling = kind.map(Labelling::sure).unwrap_or_default();
            mentions.push(LabelledMention { start, end, labelling, types: Vec::new() });
            mentions.len() - 1
        })
    };
    for sentence in sentences.iter().filter(|_| matches!(task, Task::Relation | Task::Event)) {
        for (bytes, kind) in sentence.given.iter().flat_map(|given| &given.mentions) {
            mention(chars_of(sentence, bytes), kind.as_deref());
        }
    }
    let span = |argument: &Argument| Some([argument.start?, argument.end?]);
    let mut scores = BTreeMap::<[usize; 2], Probabilities>::new();
    let mut events = BTreeMap::new();
    for triple @ Triple { subject, relation, object, score, .. } in triples {
        let Some(subject) = span(subject).map(|span| mention(span, (task == Task::Event).then_some(UNTYPED))) else {
            continue;
        };
        let other = span(object).map(|span| mention(span, None));
        if task == Task::Event {
            let labelling = triple.subject.kind.clone().map(Labelling::sure).unwrap_or_default();
            let event = events.entry(triple.group).or_insert(LabelledEvent {
                trigger: subject,
                labelling,
                arguments: Vec::new(),
            });
            event
                .arguments
                .extend(other.map(|mention| LabelledArgument { mention, labelling: Labelling::sure(&relation.text) }));
        } else {
            let label = if task == Task::Relation { &relation.text } else { &object.text };
            scores.entry([subject, other.unwrap_or(subject)]).or_default().insert(label.clone(), *score);
        }
    }
    for ([subject, object], scores) in scores {
        match task {
            Task::Relation => {
                record.relations.push(LabelledPair { subject, object, labelling: Labelling::likely(rivals(scores)) })
            }
            _ => mentions[subject].labelling = Labelling::likely(scores),
        }
    }
    let gives_pairs = sentences.iter().flat_map(|sentence| &sentence.given).any(|given| given.pairs.is_some());
    record = LabelledRecord {
        mentions,
        events: events.into_values().collect(),
        pairs: gives_pairs.then(Vec::new),
        ..record
    };
    Lesson { record, sentences }
}

/// From the probabilities of labels that were judged alone to those of labels that exclude each other.
fn rivals(mut scores: Probabilities) -> Probabilities {
    scores.values_mut().for_each(|score| *score /= (1.0 - *score).max(1e-6));
    let total = 1.0 + scores.values().sum::<f32>();
    scores.values_mut().for_each(|odds| *odds /= total);
    scores
}
