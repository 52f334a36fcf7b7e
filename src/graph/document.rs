//! Which node each mention of one document belongs to. In doubt, mentions stay apart.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::entities::{Clues, Entities, Entity};
use super::name::{Form, GENDERS, Name, described, first_word, is_acronym, is_given, is_plural, last_word};
use super::predicate::{Context, Predicate};
use super::words::{Entry, FILE, GAZETTEER, List, ORGANISATION, PERSON, PLACE, fold, look_up, traits};
use super::{Evidence, Kind, Mention, Overrides, Shape, id};
use crate::syntax::Traits;
use crate::triple;
use crate::value::{self, Date, Value};

/// "The observatory" is the same one until this many sentences pass without it.
const REACH_SENTENCES: usize = 20;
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
        predicate: &mut impl FnMut(&Evidence) -> Predicate,
    ) -> Vec<[Referent; 2]> {
        let (doc, ends, spots, names) = (&*triples[0].doc, Vec::new(), Vec::new(), Vec::new());
        let (by_key, inner_words) = Default::default();
        let mut document = Self { doc, scope, entities, overrides, triples, ends, spots, names, by_key, inner_words };
        let predicates = Vec::from_iter(triples.iter().map(|triple| predicate(triple).text));
        document.find_spots();
        document.find_names();
        document.describe_names(&predicates);
        document.lengthen_names(&predicates);
        document.describe_names(&predicates);
        let mut referents = document.referents();
        document.follow_coreference(&mut referents);
        document.arguments(&referents)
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

    /// Whether a word, in this case, stands anywhere but at the start of a sentence or a quotation.
    fn has_inner(&self, word: &str) -> bool {
        let words = self.inner_words.get_or_init(|| {
            let sentences =
                self.triples.chunk_by(|one, other| one.sentence == other.sentence).map(|run| &run[0].sentence.text);
            let parts = sentences.flat_map(|text| text.split(['"', '“', '‘', ':', '.', '!', '?']));
            parts
                .flat_map(|part| part.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).skip(1))
                .collect()
        });
        words.contains(word)
    }

    /// A capital at the start of a sentence shows no name where the word is a common one.
    fn form(&self, text: &str) -> Form {
        match Form::of(text) {
            Form::Name(name)
                if name.is_single() && name.label == text && !text.chars().skip(1).any(char::is_uppercase) =>
            {
                let (key, entry) = (&*name.key, look_up(&name.key));
                let is_known = GAZETTEER.is_place(key)
                    || entry.is(List::Singular)
                    || entry.is(List::Homograph)
                    || entry.is_surname()
                    || is_given(key);
                let is_common = || is_plural(key) || entry.is(List::Relational) || self.has_inner(key);
                if !is_known && !self.has_inner(text) && is_common() { Form::Term(name.key) } else { Form::Name(name) }
            }
            form => form,
        }
    }

    fn find_names(&mut self) {
        for index in 0..self.spots.len() {
            let spot = &self.spots[index];
            let form = self.form(&spot.mention.text);
            let entity = spot.entity.map(Name::given);
            let name = entity.or_else(|| if let Form::Name(name) = &form { Some(name.clone()) } else { None });
            self.spots[index].name = name.map(|name| self.bearer(name));
            self.spots[index].form = form;
        }
    }

    fn bearer(&mut self, name: Name) -> usize {
        *self.by_key.entry(name.key.clone()).or_insert_with(|| {
            self.names.push(Bearer { genders: name.gender, ..Bearer::default() });
            let bearer = self.names.last_mut().expect("it was just pushed");
            bearer.senses.extend(name.sense);
            bearer.legal.extend(name.legal);
            bearer.regions.extend(name.region);
            bearer.name = name;
            self.names.len() - 1
        })
    }

    /// Gathers what titles, pronouns, types and "is a" say of each name.
    fn describe_names(&mut self, predicates: &[Arc<str>]) {
        let note = |bearer: &mut Bearer, entry: Entry| {
            bearer.senses.extend(entry.sense);
            bearer.fields.extend(entry.field);
        };
        for spot in &self.spots {
            let Some(bearer) = spot.name.map(|name| &mut self.names[name]) else { continue };
            bearer.senses.extend(spot.sense);
            match &spot.form {
                Form::Name(name) => {
                    bearer.genders |= name.gender;
                    bearer.senses.extend(name.sense);
                    bearer.regions.extend(name.region);
                    bearer.legal.extend(name.legal);
                }
                Form::Pronoun => bearer.senses.extend(traits(&fold(&spot.mention.text)).any(GENDERS).then_some(PERSON)),
                _ => note(bearer, described(&spot.mention.text)),
            }
            if self.entities.knows(&bearer.name.key) && bearer.sentences.last() != Some(&&*spot.sentence.text) {
                bearer.sentences.push(&spot.sentence.text);
            }
        }
        for ((triple, [subject, _]), predicate) in self.triples.iter().zip(&self.ends).zip(predicates) {
            let Some(bearer) = self.spots[*subject].name.map(|name| &mut self.names[name]) else { continue };
            if triple.shape != Shape::Open || triple.negated {
                continue;
            }
            let (verb, rest) = predicate.split_once(' ').unwrap_or((predicate, ""));
            if FILE.relations.copulas.iter().any(|copula| copula == verb) && !look_up(first_word(rest)).is_function() {
                note(bearer, described(if rest.is_empty() { &triple.object.text } else { rest }));
            }
            // "Pluto was born" and "the bill died" are rare beside people who do.
            if [verb, first_word(rest)].iter().any(|word| look_up(word).is(List::Personal)) && bearer.senses.is_empty()
            {
                bearer.senses.insert(PERSON);
            }
        }
    }

    /// Takes each short name, abbreviation and nickname to the one full name that it can stand for.
    fn lengthen_names(&mut self, predicates: &[Arc<str>]) {
        const ANY: [Traits; 3] = [Traits::NONE, Traits::MALE, Traits::FEMALE];
        let slot = |gender| ANY.iter().position(|&any| any == gender).unwrap_or(0);
        // By short form and the gender of its title. `None` where several names fit, or one that is not a person's.
        let (mut people, mut abbreviated) = (HashMap::<(String, usize), Option<usize>>::new(), HashMap::new());
        for (index, Bearer { name, senses, genders, .. }) in self.names.iter().enumerate() {
            if name.is_single() || name.is_partial() {
                continue;
            }
            let (first, last) = (first_word(&name.key), last_word(&name.key));
            let is_person = name.could_be_full_name()
                && only(senses).map_or(senses.is_empty() && is_given(first), |sense| *sense == PERSON);
            let initial = first.chars().take(1).collect::<String>();
            let mut forms = BTreeSet::from([first.to_owned(), last.to_owned(), format!("{initial} {last}")]);
            // "De Klerk", "Sanchez Barba"
            forms
                .extend(name.key.match_indices(' ').map(|(at, _)| name.key[at + 1..].to_owned()).filter(|_| is_person));
            for (form, gender) in forms.iter().flat_map(|form| ANY.map(|gender| (form, gender))) {
                if gender == Traits::NONE || is_person && (*genders == Traits::NONE || genders.any(gender)) {
                    let fits = is_person && !look_up(form).is(List::Inseparable) || is_person && form == last;
                    people
                        .entry((form.clone(), slot(gender)))
                        .and_modify(|found| *found = None)
                        .or_insert(fits.then_some(index));
                }
            }
            abbreviated
                .entry(name.initials())
                .and_modify(|found| *found = None)
                .or_insert((!is_person).then_some(index));
        }
        // "Henry Ford founded Ford" speaks of two things, and "X, known as Y" of one.
        let (mut apart, mut nicknames) = (HashSet::new(), HashMap::new());
        for ((triple, ends), predicate) in self.triples.iter().zip(&self.ends).zip(predicates) {
            let [Form::Name(one), Form::Name(other)] = ends.map(|end| &self.spots[end].form) else { continue };
            let is_in = |list: &[String]| list.iter().any(|relation| **relation == **predicate);
            if is_in(&FILE.relations.naming) {
                if !triple.negated
                    && triple.modality.is_none()
                    && triple.score >= LEAST_LINK_SCORE
                    && !GAZETTEER.is_place(&other.key)
                {
                    let name = self.spots[ends[0]].name;
                    nicknames
                        .entry(other.key.clone())
                        .and_modify(|found| *found = name.filter(|_| *found == name))
                        .or_insert(name);
                }
            } else if !is_in(&FILE.relations.copulas) && triple.shape != Shape::Same && one.key != other.key {
                apart.extend([(one.key.clone(), other.key.clone()), (other.key.clone(), one.key.clone())]);
            }
        }
        let longer = |short: usize, gender: Traits, sense: Option<&str>| {
            let Bearer { name, senses, .. } = &self.names[short];
            let could_be_person = !name.has_article
                && sense.map_or(senses.iter().all(|sense| *sense == PERSON), |sense| sense == PERSON)
                && (senses.contains(PERSON) || !GAZETTEER.is_place(&name.key));
            let found = match is_acronym(&name.label) && name.is_single() {
                true => abbreviated.get(&name.key),
                false => people.get(&(name.key.clone(), slot(gender))).filter(|_| could_be_person),
            };
            let full = found.copied().flatten().unwrap_or(short);
            nicknames.get(&self.names[full].name.key).copied().flatten().unwrap_or(full)
        };
        let mut resolved = Vec::from_iter(self.spots.iter().map(|spot| {
            let own = if let Form::Name(name) = &spot.form { Some(name) } else { None };
            let sense = spot.sense.or(own.and_then(|name| name.sense));
            let full = longer(spot.name?, own.map_or(Traits::NONE, |name| name.gender), sense);
            Some(match own {
                Some(own) if apart.contains(&(own.key.clone(), self.names[full].name.key.clone())) => Err(own.clone()),
                _ => Ok(full),
            })
        }));
        for (index, name) in resolved.drain(..).enumerate() {
            self.spots[index].name = name.map(|name| name.unwrap_or_else(|own| self.bearer(own)));
        }
    }

    /// A node of one place in the text.
    fn alone(&self, spot: &Spot, kind: Kind, extra: &str) -> Referent {
        let Mention { text, start, end, .. } = spot.mention;
        let place = format!("{} {start:?} {end:?}", if start.is_some() { 0 } else { spot.sentence.start });
        Referent { id: id(text, &["at", self.scope, &place, extra]).into(), kind, label: text.clone(), value: None }
    }

    fn referents(&self) -> Vec<Referent> {
        // For the head of a noun phrase: how often "a" brings in a new one, and whether "the" has several wordings of it.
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
            let (entry, is_role) =
                (look_up(head), traits(head).any(Traits::ROLE | Traits::TIME | Traits::VAGUE | Traits::QUANTITY));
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
            let is_dependent = is_role
                || entry.is(List::Relational)
                || entry.is(List::Anaphoric)
                || entry.is(List::Generic) && key == head;
            let is_kind = !is_plural(head)
                || spot.kind.is_some() && ![PERSON, ORGANISATION, PLACE].map(Some).contains(&spot.sense);
            if is_term && !is_dependent && is_kind && entry.sense != Some(PERSON) {
                // A sentence may start with "Insulin", so a term has a name's id, unless the name is known to be another thing.
                let is_other = look_up(key).is(List::Homograph) || look_up(key).is_surname() || GAZETTEER.is_place(key);
                let id = if is_other { id(key, &["term"]) } else { global(key, [""; 4]) };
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
            || Referent { id: global(&key, [""; 4]).into(), kind: Kind::Name, label: (&**into).into(), value: None },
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
        // An id shows a sense only where it is not the one that the name suggests, so that it need not be said each time.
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
        let id = if is_local { id(key, &["in", self.scope, &marks.join("|"), &gender]) } else { global(key, marks) };
        let label = own.filter(|own| own.key == key).map_or(&name.label, |own| &own.label);
        Referent { id: id.into(), kind: Kind::Name, label: is_usual.copied().unwrap_or(label).into(), value: None }
    }

    /// Gives the mentions of a cluster its one name, or else its first noun phrase.
    fn follow_coreference(&self, referents: &mut [Referent]) {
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
    fn arguments(&self, referents: &[Referent]) -> Vec<[Referent; 2]> {
        let mut events = HashMap::<usize, Vec<Option<usize>>>::new();
        let arguments = self.triples.iter().zip(&self.ends).map(|(triple, ends)| {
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
                subject.value = value_of(&triple.subject).map(Box::new);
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
                let relation =
                    Predicate::open(&triple.relation, Context { is_negated: triple.negated, object_can_act: false });
                object = Referent {
                    id: id("", &[&subject.id, &relation.text]).into(),
                    kind: Kind::Value,
                    label: text.clone(),
                    value: None,
                };
            } else if let Some(value) =
                value_of(&triple.object).filter(|value| object.kind != Kind::Linked && fits(value, triple))
            {
                let label = value.to_string();
                object = Referent {
                    id: id(&label, &["value"]).into(),
                    kind: Kind::Value,
                    label: label.into(),
                    value: Some(value.into()),
                };
            }
            [subject, object]
        });
        arguments.collect()
    }
}

fn global(key: &str, marks: [&str; 4]) -> String {
    id(key, &marks)
}

fn linked(entity: &Entity) -> Referent {
    Referent { id: entity.id.clone(), kind: Kind::Linked, label: entity.name.clone(), value: None }
}

pub fn value_of(mention: &Mention) -> Option<Value> {
    mention.value.as_deref().and_then(Value::parse).or_else(|| value::of_argument(&mention.text, None))
}

/// The "2000" of "employs 2000" is no year.
fn fits(value: &Value, triple: &Evidence) -> bool {
    let is_bare = matches!(value, Value::Date(Date::Year(_))) && triple.object.text.len() == 4;
    !is_bare || triple.shape != Shape::Open || look_up(&fold(last_word(&triple.relation))).is(List::Dating)
}
