//! The id of each mention's node, and so how far the node reaches: one place, its document, or all documents.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Bearer, Document, LEAST_LINK_SCORE, Referent, Spot, only};
use crate::graph::entities::{Clues, Entity};
use crate::graph::name::{Form, GENDERS, Name, first_word, is_acronym, is_given, is_plural, last_word};
use crate::graph::predicate::Predicate;
use crate::graph::words::{FILE, GAZETTEER, List, ORGANISATION, PERSON, PLACE, fold, look_up, traits};
use crate::graph::{Evidence, Kind, Mention, Shape, id};
use crate::syntax::Traits;
use crate::value::{Date, Value};

/// "The observatory" is the same one until this many sentences pass without it.
const REACH_SENTENCES: usize = 20;
/// A name with no sense, region, field or legal form in its id.
const UNMARKED: [&str; 4] = [""; 4];
/// Nouns that mean nothing fixed: "director", "morning", "thing", "half", and the "part" of "take part".
const DEPENDENT: Traits =
    Traits::ROLE.with(Traits::TIME).with(Traits::VAGUE).with(Traits::QUANTITY).with(Traits::LIGHT_OBJECT);

impl Document<'_> {
    /// A node of one place in the text.
    fn alone(&self, spot: &Spot, kind: Kind, extra: &str) -> Referent {
        let Mention { text, start, end, .. } = spot.mention;
        let place = format!("{} {start:?} {end:?}", if start.is_some() { 0 } else { spot.sentence.start });
        Referent { id: id(text, &["at", self.scope, &place, extra]).into(), kind, label: text.clone(), value: None }
    }

    pub(super) fn referents(&self) -> Vec<Referent> {
        // By a phrase's head: how often "a" brings in a new one, and its wordings with "the".
        let mut heads = HashMap::<String, (usize, BTreeSet<&str>)>::new();
        for spot in &self.spots {
            let first = spot.mention.text.split(' ').next().unwrap_or_default();
            match &spot.form {
                Form::Definite(key) => drop(heads.entry(last_word(key).into()).or_default().1.insert(key)),
                Form::Phrase if look_up(&fold(first)).is(List::Indefinite) => {
                    heads.entry(fold(last_word(&spot.mention.text))).or_default().0 += 1
                }
                _ => {}
            }
        }
        let (mut recent, mut named) = (HashMap::<&str, (usize, Referent)>::new(), HashMap::new());
        let referents = self.spots.iter().map(|spot| {
            if let Some(referent) = self.overridden(spot) {
                return referent;
            }
            if spot.is_trigger {
                return self.alone(spot, Kind::Event, "");
            }
            if let Some(index) = spot.name {
                let own = if let Form::Name(own) = &spot.form { Some(own) } else { None };
                let marks = own.map_or((None, None, Traits::NONE), |own| (own.region, own.legal, own.gender));
                let sense = spot.sense.or(own.and_then(|own| own.sense));
                let key = (index, sense, marks.0, marks.1, marks.2.any(Traits::MALE), marks.2.any(Traits::FEMALE));
                return named.entry(key).or_insert_with(|| self.named(&self.names[index], own, sense)).clone();
            }
            let (Form::Term(key) | Form::Definite(key)) = &spot.form else {
                return self.alone(
                    spot,
                    if matches!(spot.form, Form::Pronoun) { Kind::Pronoun } else { Kind::Phrase },
                    "",
                );
            };
            let (head, is_term) = (last_word(key), matches!(spot.form, Form::Term(_)));
            let (entry, is_vague) = (look_up(head), traits(head).any(DEPENDENT));
            let clues = Clues { sense: spot.sense, field: None, region: None, sentences: &[&spot.sentence.text] };
            // "An apple a day" is not the firm.
            let is_thing = |entity: &&Entity| {
                !entry.is(List::Homograph) && ![PERSON, ORGANISATION, PLACE].map(Some).contains(&entity.sense)
            };
            if let Some(entity) = self
                .entities
                .link(key, &clues)
                .filter(|entity| !is_term || is_thing(entity) || spot.mention.text.starts_with(char::is_uppercase))
            {
                return linked(entity);
            }
            let is_dependent = is_vague
                || is_term && (entry.is(List::Adverb) || head.ends_with(&FILE.grammar.adverb_ending))
                || entry.is(List::Relational)
                || entry.is(List::Anaphoric)
                || entry.is(List::Generic) && key == head;
            let is_kind = !is_plural(head)
                || spot.kind.is_some() && ![PERSON, ORGANISATION, PLACE].map(Some).contains(&spot.sense);
            if is_term && !is_dependent && is_kind && entry.sense != Some(PERSON) {
                // A sentence may start with "Insulin", so a term has a name's id, unless that is another thing's.
                let is_other = look_up(key).is(List::Homograph) || look_up(key).is_surname() || GAZETTEER.is_place(key);
                let id = if is_other { id(key, &["term"]) } else { id(key, &UNMARKED) };
                return Referent { id: id.into(), kind: Kind::Concept, label: spot.mention.text.clone(), value: None };
            }
            let is_unique = is_term || heads.get(head).is_some_and(|(new, wordings)| *new <= 1 && wordings.len() == 1);
            let fresh = self.alone(spot, Kind::Phrase, "");
            if is_dependent || !is_unique {
                return fresh;
            }
            let (seen, referent) = recent.entry(key).or_insert_with(|| (spot.sentence.index, fresh.clone()));
            if spot.sentence.index.abs_diff(std::mem::replace(seen, spot.sentence.index)) > REACH_SENTENCES {
                *referent = fresh;
            }
            referent.clone()
        });
        referents.collect()
    }

    fn overridden(&self, spot: &Spot) -> Option<Referent> {
        if self.overrides.is_empty() {
            return None;
        }
        let find = |name: Name| Some((self.overrides.find(&name.key, self.doc, spot.sentence.index)?, name));
        let (rule, name) =
            find(Name::given(&spot.mention.text)).or_else(|| find(self.names[spot.name?].name.clone()))?;
        let Some(into) = &rule.into else {
            let is_own = self.by_key.contains_key(&name.key) || matches!(spot.form, Form::Name(_) | Form::Term(_));
            let id = id(&name.key, &["split", self.scope]).into();
            return Some(match spot.form {
                _ if is_own => Referent { id, kind: Kind::Name, label: name.label.into(), value: None },
                Form::Pronoun => self.alone(spot, Kind::Pronoun, ""),
                _ => self.alone(spot, Kind::Phrase, ""),
            });
        };
        let (key, clues) = (Name::given(into).key, Clues { sense: None, field: None, region: None, sentences: &[] });
        Some(self.entities.with_id(into).or_else(|| self.entities.link(&key, &clues)).map_or_else(
            || Referent { id: id(&key, &UNMARKED).into(), kind: Kind::Name, label: (&**into).into(), value: None },
            linked,
        ))
    }

    /// `own` is the name as this mention spells it, and `sense` what this mention is typed or titled as.
    fn named(&self, bearer: &Bearer, own: Option<&Name>, sense: Option<&'static str>) -> Referent {
        let Bearer { name, senses, fields, regions, legal, genders, sentences } = bearer;
        let (key, first) = (&*name.key, first_word(&name.key));
        let sense = sense.or(only(senses).copied());
        let region =
            own.and_then(|own| own.region).or(only(regions).copied().filter(|_| !GAZETTEER.cities.contains_key(key)));
        let field = only(fields).copied();
        if let Some(entity) = self.entities.link(key, &Clues { sense, field, region, sentences }) {
            return linked(entity);
        }
        let (is_place, is_usual) = (GAZETTEER.is_place(key), GAZETTEER.same.get(key));
        let is_personal = name.is_single() && (is_given(key) || look_up(key).is_surname());
        let is_full_name = name.could_be_full_name() && is_given(first);
        // An id shows only a sense that the name does not suggest, so the usual one need not be said each time.
        let mark = |sense: &'static str| match sense {
            _ if is_usual.is_some() || region.is_some() => "",
            PERSON if !name.is_single() => "",
            PLACE | ORGANISATION if is_place => "",
            _ if is_personal || is_full_name => sense,
            ORGANISATION => "",
            _ if name.is_single() => sense,
            _ => "",
        };
        let marks: BTreeSet<_> =
            sense.map_or_else(|| senses.iter().map(|sense| mark(sense)).collect(), |sense| [mark(sense)].into());
        let sense_mark = only(&marks).copied().unwrap_or_default();
        let is_local = marks.len() > 1
            || sense_mark == PERSON
            || is_personal && sense_mark.is_empty() && region.is_none()
            || region.is_none() && regions.len() > 1
            || name.is_partial()
            || name.is_generic()
            || key.chars().count() < 3 && !is_place;
        let region_mark = region.filter(|region| GAZETTEER.cities.get(key).is_none_or(|usual| !usual.contains(region)));
        let field_mark = field.filter(|_| is_full_name && look_up(last_word(key)).is(List::Frequent));
        let legal_mark = own.and_then(|own| own.legal).filter(|_| legal.len() > 1);
        // "The Amazon" is not "Amazon".
        let has_article =
            name.has_article && name.is_single() && !is_acronym(&name.label) && !is_place && legal.is_empty();
        let sense_mark = if has_article && is_usual.is_none() { "the" } else { sense_mark };
        let marks = [
            sense_mark,
            region_mark.unwrap_or_default(),
            field_mark.unwrap_or_default(),
            legal_mark.unwrap_or_default(),
        ];
        // "Mr Smith" and "Mrs Smith"
        let gender =
            own.filter(|_| genders.all(GENDERS) && name.is_single()).map(|own| own.gender.tag()).unwrap_or_default();
        let id = if is_local { id(key, &["in", self.scope, &marks.join("|"), &gender]) } else { id(key, &marks) };
        let label = own.filter(|own| own.key == key).map_or(&name.label, |own| &own.label);
        Referent { id: id.into(), kind: Kind::Name, label: is_usual.copied().unwrap_or(label).into(), value: None }
    }

    /// Gives the mentions of a cluster its one name, or else its first noun phrase.
    pub(super) fn follow_coreference(&self, referents: &mut [Referent]) {
        let mut clusters = HashMap::<_, BTreeSet<usize>>::new();
        let links = self.triples.iter().zip(&self.ends).filter(|(triple, _)| triple.shape == Shape::Same);
        for (triple, ends) in links.filter(|(triple, _)| triple.score >= LEAST_LINK_SCORE && !triple.negated) {
            clusters.entry(triple.group.ok_or(ends[1])).or_default().extend(ends);
        }
        let mut clusters = Vec::from_iter(clusters.into_values());
        clusters.sort();
        for cluster in clusters {
            let is_named = |spot: &usize| matches!(referents[*spot].kind, Kind::Name | Kind::Linked);
            let names: HashSet<_> =
                cluster.iter().filter(|spot| is_named(spot)).map(|&spot| &referents[spot].id).collect();
            let phrase = || cluster.iter().find(|&&spot| referents[spot].kind != Kind::Pronoun);
            let Some(&head) = cluster.iter().find(|spot| is_named(spot)).or_else(phrase).filter(|_| names.len() < 2)
            else {
                continue;
            };
            let head = referents[head].clone();
            for &spot in cluster.iter().filter(|&&spot| self.overridden(&self.spots[spot]).is_none()) {
                referents[spot] = head.clone();
            }
        }
    }

    /// Sets apart the arguments that are no entities: types, values, and the triggers of several events.
    pub(super) fn arguments(&self, referents: &[Referent], predicates: &[Predicate]) -> Vec<[Referent; 2]> {
        let mut events = HashMap::<usize, Vec<Option<usize>>>::new();
        let arguments = self.triples.iter().zip(&self.ends).zip(predicates).map(|((triple, ends), predicate)| {
            let [mut subject, mut object] = ends.map(|end| referents[end].clone());
            let spots = ends.map(|end| &self.spots[end]);
            if triple.shape == Shape::Event {
                let groups = events.entry(ends[0]).or_default();
                let rank = groups.iter().position(|group| *group == triple.group).unwrap_or(groups.len());
                groups.extend((rank == groups.len()).then_some(triple.group));
                if rank > 0 {
                    subject = self.alone(spots[0], Kind::Event, &rank.to_string());
                }
            }
            // "The director [= Marsh]" stays a description in (Marsh; is; the director).
            if subject.id == object.id && ends[0] != ends[1] && triple.shape != Shape::Same {
                let is_description =
                    |spot: &Spot| !matches!(spot.form, Form::Pronoun) && spot.mention.text != subject.label;
                match spots.map(is_description) {
                    [true, false] => subject = self.alone(spots[0], Kind::Phrase, ""),
                    [_, true] => object = self.alone(spots[1], Kind::Phrase, ""),
                    _ => {}
                }
            }
            // RDF allows no literal as a subject, and the "60%" who do something are not the number.
            if matches!(subject.kind, Kind::Phrase | Kind::Event) {
                subject.value = triple.subject.value().map(Box::new);
            }
            let text = &triple.object.text;
            if triple.shape == Shape::Type {
                object = Referent {
                    id: id(&fold(text), &["type"]).into(),
                    kind: Kind::Type,
                    label: text.clone(),
                    value: None,
                };
            } else if text.is_empty() {
                object = Referent {
                    id: id("", &[&subject.id, &predicate.text]).into(),
                    kind: Kind::Value,
                    label: text.clone(),
                    value: None,
                };
            } else if let Some(value) =
                triple.object.value().filter(|value| object.kind != Kind::Linked && fits(value, triple))
            {
                let label = value.to_string();
                object = Referent {
                    id: id(&label, &["value"]).into(),
                    kind: Kind::Value,
                    label: label.into(),
                    value: Some(value.into()),
                };
            } else if predicate.is_linking
                && matches!(object.kind, Kind::Phrase | Kind::Concept)
                && spots[1].kind.is_none()
            {
                // One node a subject, so that "is a physicist" is one edge however often it is said.
                object = Referent {
                    id: id(&fold(text), &["of", &subject.id]).into(),
                    kind: Kind::Phrase,
                    label: text.clone(),
                    value: None,
                };
            }
            [subject, object]
        });
        arguments.collect()
    }
}

fn linked(entity: &Entity) -> Referent {
    Referent { id: entity.id.clone(), kind: Kind::Linked, label: entity.name.clone(), value: None }
}

/// The "2000" of "employs 2000" is no year.
fn fits(value: &Value, triple: &Evidence) -> bool {
    let is_bare = matches!(value, Value::Date(Date::Year(_))) && triple.object.text.len() == 4;
    !is_bare || triple.shape != Shape::Open || look_up(&fold(last_word(&triple.relation))).is(List::Dating)
}
