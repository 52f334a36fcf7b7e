//! A schema's constraints, on the relations of a sentence or of a whole document.

use std::collections::{HashMap, HashSet};

use crate::error::Result;
use crate::schema::{Constraints, Fact, Schema, SchemaFile};
use crate::syntax::{Lexicon, Traits};
use crate::task::document::{DocumentTask, Parsed};
use crate::task::logic::{Decoder, Reach};
use crate::text::normal_form;
use crate::triple::{Argument, Modality, Triple};

pub struct Consistency {
    schema: Schema,
    constraints: Constraints,
}

/// Triples bear on each other only within one of these.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum World {
    Asserted,
    /// What one sentence reports or supposes.
    Entertained(usize, Modality),
    /// One triple, by its place.
    Denied(usize),
}

impl DocumentTask for Consistency {
    fn triples(&self, sentences: &[Parsed]) -> Result<Vec<Triple>> {
        self.decode(sentences.iter().flat_map(|parsed| parsed.triples.clone()).collect())
    }
}

impl Consistency {
    pub fn new(file: &SchemaFile) -> Self {
        Self { schema: Schema::new(file), constraints: Constraints::new(&file.relations) }
    }

    /// Whether a triple may bear on those of other sentences.
    pub fn needs_document(&self) -> bool {
        self.constraints.joins_facts()
    }

    /// The best consistent set of some triples and what follows from it, in order of place.
    pub fn decode(&self, triples: Vec<Triple>) -> Result<Vec<Triple>> {
        let (mut numbers, mut things) = (HashMap::new(), Vec::<(World, Vec<String>)>::new());
        let (mut scored, mut decoded, mut denied) = (Vec::new(), Vec::new(), HashSet::new());
        for (place, triple) in triples.into_iter().enumerate() {
            let mut pair_in = |world| {
                [&triple.subject, &triple.object].map(|argument| {
                    let number = *numbers.entry((world, identity(argument))).or_insert(things.len());
                    things.extend((number == things.len()).then(|| (world, Vec::new())));
                    things[number].1.extend(argument.kind.clone());
                    number
                })
            };
            let Some(relation) = self.constraints.relation(&triple.relation.text) else { continue };
            denied.extend(triple.negated.then(|| Fact { relation, pair: pair_in(World::Asserted) }));
            let pair = pair_in(match triple.modality {
                _ if triple.negated => World::Denied(place),
                Some(modality) => World::Entertained(triple.sentence.index, modality),
                None => World::Asserted,
            });
            if pair[0] == pair[1] { decoded.push(triple) } else { scored.push((Fact { relation, pair }, triple)) }
        }
        things.iter_mut().for_each(|(_, kinds)| *kinds = Vec::from_iter(HashSet::<String>::from_iter(kinds.drain(..))));
        let admits = |fact: Fact| {
            let entry = &self.schema.relations[fact.relation].entry;
            let fits = |(wanted, thing): (&Vec<String>, usize)| {
                let mut kinds = things[thing].1.iter().flat_map(|kind| self.schema.lineage(kind)).peekable();
                wanted.is_empty() || kinds.peek().is_none() || kinds.any(|label| wanted.contains(&label.name))
            };
            !denied.contains(&fact) && [&entry.subject, &entry.object].into_iter().zip(fact.pair).all(fits)
        };
        // A denial passes to an inverse, but not to a broader relation.
        let stated = HashMap::<_, _>::from_iter(scored.iter().map(|(fact, _)| (things[fact.pair[0]].0, *fact)));
        let gives = |fact: Fact| match things[fact.pair[0]].0 {
            world @ World::Denied(_) => self.constraints.are_converse(stated[&world], fact),
            _ => true,
        };
        let decoder = Decoder { constraints: &self.constraints, reach: Reach::All, admits: &admits, gives: &gives };
        decoded.extend(decoder.decode(scored)?.into_iter().map(|(_, triple)| triple));
        decoded.sort_by_key(|triple| (triple.sentence.index, triple.subject.start, triple.object.start));
        Ok(decoded)
    }
}

/// What mentions of one thing share. A pronoun that was not resolved stands alone.
pub(super) fn identity(argument: &Argument) -> (String, Option<usize>) {
    let name = normal_form(argument.value.as_deref().unwrap_or(argument.name()));
    // "IT" is a name.
    let is_pronoun =
        Lexicon::english().traits(&name).any(Traits::PERSONAL) && argument.text.contains(char::is_lowercase);
    (Vec::from_iter(name.split_whitespace()).join(" "), argument.start.filter(|_| is_pronoun))
}
