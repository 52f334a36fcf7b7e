//! Which node each mention of one document belongs to. In doubt, mentions stay apart.

mod names;
mod nodes;

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::name::{Form, Name, described};
use super::predicate::Predicate;
use super::{Entities, Evidence, Kind, Mention, Overrides, Shape};
use crate::syntax::Traits;
use crate::triple;
use crate::value::Value;

/// A link of coreference, or a second name, that is less likely than this merges nothing.
const LEAST_LINK_SCORE: f32 = 0.5;

/// A node, as one mention sees it.
#[derive(Clone)]
pub struct Referent {
    pub id: Arc<str>,
    pub kind: Kind,
    pub label: Arc<str>,
    pub value: Option<Box<Value>>,
}

/// A place in the text, with all that the triples say of it.
struct Spot<'a> {
    mention: &'a Mention,
    sentence: &'a triple::Evidence,
    entity: Option<&'a str>,
    kind: Option<&'a str>,
    form: Form,
    /// The name that it has or refers to, as an index into `Document::names`.
    name: Option<usize>,
    /// What this very mention is typed or titled as.
    sense: Option<&'static str>,
    is_trigger: bool,
}

/// What the document says of the bearers of a name.
#[derive(Default)]
struct Bearer<'a> {
    name: Name,
    genders: Traits,
    senses: BTreeSet<&'static str>,
    fields: BTreeSet<&'static str>,
    regions: BTreeSet<&'static str>,
    legal: BTreeSet<&'static str>,
    /// Only for a name that the user's entities have.
    sentences: Vec<&'a str>,
}

pub struct Document<'a> {
    doc: &'a str,
    /// What tells its own nodes from those of other documents.
    scope: &'a str,
    entities: &'a Entities,
    overrides: &'a Overrides,
    /// In order of place.
    triples: &'a [&'a Evidence],
    /// Each triple's subject and object, as indices into `spots`.
    ends: Vec<[usize; 2]>,
    spots: Vec<Spot<'a>>,
    names: Vec<Bearer<'a>>,
    by_key: HashMap<String, usize>,
    inner_words: OnceCell<HashSet<&'a str>>,
}

fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}

impl<'a> Document<'a> {
    /// The nodes of each triple's subject and object.
    pub fn resolve(
        triples: &'a [&'a Evidence],
        scope: &'a str,
        (entities, overrides): (&'a Entities, &'a Overrides),
        predicate: impl FnMut(&Evidence) -> Predicate,
    ) -> Vec<[Referent; 2]> {
        let (doc, ends, spots, names) = (&*triples[0].doc, Vec::new(), Vec::new(), Vec::new());
        let (by_key, inner_words) = Default::default();
        let mut document = Self { doc, scope, entities, overrides, triples, ends, spots, names, by_key, inner_words };
        let predicates = Vec::from_iter(triples.iter().copied().map(predicate));
        document.find_spots();
        document.find_names();
        document.describe_names(&predicates);
        document.lengthen_names(&predicates);
        document.describe_names(&predicates);
        let mut referents = document.referents();
        document.follow_coreference(&mut referents);
        document.arguments(&referents, &predicates)
    }

    fn find_spots(&mut self) {
        let mut indices = HashMap::new();
        for triple in self.triples {
            let ends = [(&triple.subject, true), (&triple.object, false)].map(|(mention, is_subject)| {
                let place = (triple.sentence.start, mention.start, mention.end, &*mention.text);
                // A mention with offsets is the same whichever sentence it is quoted with.
                let place = if mention.start.is_some() { (0, place.1, place.2, place.3) } else { place };
                let index = *indices.entry(place).or_insert_with(|| {
                    let (sentence, form) = (&*triple.sentence, Form::Phrase);
                    self.spots.push(Spot {
                        mention,
                        sentence,
                        entity: None,
                        kind: None,
                        form,
                        name: None,
                        sense: None,
                        is_trigger: false,
                    });
                    self.spots.len() - 1
                });
                let spot = &mut self.spots[index];
                let label = Some(&*triple.object.text).filter(|_| is_subject && triple.shape == Shape::Type);
                spot.entity = spot.entity.or(mention.entity.as_deref());
                spot.kind = spot.kind.or(mention.kind.as_deref());
                spot.sense = spot.sense.or_else(|| described(mention.kind.as_deref().or(label)?).sense);
                spot.is_trigger |= is_subject && triple.shape == Shape::Event || triple.shape == Shape::Order;
                index
            });
            self.ends.push(ends);
        }
    }
}
