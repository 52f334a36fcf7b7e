//! `fact`: given a subject and a relation, the object that a document gives them, if it gives one.

mod place;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use place::{Index, Place, phrases};
use rayon::prelude::*;

use super::document::{DocumentTask, Parsed, argument};
use super::labelled::Selection;
use crate::error::{Error, Result};
use crate::mode::{Answer, Filler, Judge, Recipe};
use crate::schema::{Entry, Label, LabelKind, Schema, SchemaFile, check_name};
use crate::triple::{Argument, Relation, Task, Triple};

/// Slots whose answers are held at a time.
const SLOTS_AT_ONCE: usize = 8;
static WIKIDATA: LazyLock<Schema> =
    LazyLock::new(|| Schema::new(&SchemaFile::open("wikidata", LabelKind::Relation).expect("it is built in")));

pub struct FactFinder {
    pub schema: Schema,
    /// If there are none, a document has its own.
    pub subjects: Vec<String>,
    pub judge: Judge,
    pub recipe: Recipe,
    pub selection: Selection,
}

impl DocumentTask for FactFinder {
    fn triples(&self, sentences: &[Parsed]) -> Result<Vec<Triple>> {
        let hints = sentences[0].sentence.hints.as_deref().cloned().unwrap_or_default();
        let labels = match &hints.relation {
            Some(name) => {
                check_name(name).map_err(|cause| Error::input("", cause))?;
                let known = self.schema.relation_called(name).cloned();
                vec![worded(&known.unwrap_or_else(|| Label::relation(0, name, &Entry::default())))]
            }
            None => self.schema.relations.iter().map(worded).collect(),
        };
        let phrases = Vec::from_iter(sentences.iter().map(phrases));
        let index = Index::new(sentences, &phrases);
        let subjects = match &hints.subject {
            _ if !self.subjects.is_empty() => self.subjects.iter().map(|subject| subject.trim()).collect(),
            Some(subject) => BTreeSet::from([subject.trim()]),
            None => index.subjects(),
        };
        let found = Vec::from_iter(subjects).into_par_iter().map(|subject| {
            let places = index.places(subject, self.subjects.is_empty() && hints.subject.is_some());
            labels.par_iter().map(|label| self.objects(subject, label, &places)).collect::<Result<Vec<_>>>()
        });
        Ok(found.collect::<Result<Vec<_>>>()?.into_iter().flatten().flatten().collect())
    }
}

impl FactFinder {
    fn objects(&self, subject: &str, label: &Label, places: &[Place]) -> Result<Vec<Triple>> {
        let dealing = label.as_dealing();
        let readings = std::iter::once(label).chain(&dealing);
        let asked = readings.flat_map(|label| places.chunks(SLOTS_AT_ONCE).map(move |places| (label, places)));
        let found = Vec::from_iter(asked).into_par_iter().map(|(label, places)| {
            let mut slots = Vec::from_iter(places.iter().map(|place| place.slot(subject, label)));
            self.judge.fill(&self.recipe, &mut slots)?;
            let fillers = slots
                .into_iter()
                .zip(places)
                .flat_map(|(slot, place)| slot.fillers.into_iter().map(move |filler| (place, filler)));
            Ok(Vec::from_iter(fillers))
        });
        let mut found = Vec::from_iter(found.collect::<Result<Vec<_>>>()?.into_iter().flatten());
        found.retain(|(place, filler)| !place.is_subject(subject, &filler.bytes));
        found.sort_by(|one, other| Answer::best_first(&one.1.answer, &other.1.answer));
        let mut seen = BTreeSet::new();
        found.retain(|(place, filler)| seen.insert(place.text[filler.bytes.clone()].to_lowercase()));
        let is_clear = self.selection.is_clear(found.iter().map(|(_, filler)| &filler.answer));
        let chosen = found.iter().filter(|(_, filler)| is_clear && self.selection.passes(&filler.answer));
        Ok(chosen
            .take(self.selection.top_k.unwrap_or(1))
            .map(|(place, filler)| self.triple(subject, place, filler))
            .collect())
    }

    fn triple(&self, subject: &str, place: &Place, Filler { bytes, answer, .. }: &Filler) -> Triple {
        let Parsed { sentence, survey, .. } = place.parsed;
        let subject = match &place.words {
            Some(words) => {
                let mention = argument(sentence, sentence.bytes_of(words));
                Argument { entity: (mention.text != subject).then(|| subject.to_owned()), ..mention }
            }
            None => Argument { text: subject.to_owned(), ..Argument::default() },
        };
        let bytes = bytes.start - place.start()..bytes.end - place.start();
        let relation = Relation { text: answer.label.name.clone(), spans: Vec::new() };
        let slots = (subject, relation, argument(sentence, bytes.clone()));
        let triple = Triple {
            explain: self.selection.explain.then(|| self.recipe.explain(answer)),
            ..Triple::new(Task::Fact, sentence.doc.clone(), sentence.evidence().into(), slots, answer.score())
        };
        survey.marks(sentence.words_of(&bytes)).into_iter().fold(triple, Triple::with_marks_of)
    }
}

/// A bare name that Wikidata knows takes its wordings from there.
fn worded(label: &Label) -> Label {
    match WIKIDATA.relation_called(&label.name).filter(|_| label.entry.is_bare()) {
        Some(known) => Label { name: label.name.clone(), entry: label.entry.clone(), ..known.clone() },
        None => label.clone(),
    }
}
