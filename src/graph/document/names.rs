//! The names of a document: which mentions bear them, and what it says of each.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Bearer, Document, LEAST_LINK_SCORE, only};
use crate::graph::Shape;
use crate::graph::name::{Form, GENDERS, Name, described, first_word, is_acronym, is_given, is_plural, last_word};
use crate::graph::predicate::Predicate;
use crate::graph::words::{Entry, FILE, GAZETTEER, List, PERSON, fold, look_up, traits};
use crate::syntax::Traits;

impl Document<'_> {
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

    pub(super) fn find_names(&mut self) {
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
    pub(super) fn describe_names(&mut self, predicates: &[Predicate]) {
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
            let (verb, rest) = predicate.text.split_once(' ').unwrap_or((&predicate.text, ""));
            if FILE.relations.copulas.iter().any(|copula| copula == verb) && !look_up(first_word(rest)).is_function() {
                note(bearer, described(if rest.is_empty() { &triple.object.text } else { rest }));
            }
            let is_personal = [verb, first_word(rest)].iter().any(|word| look_up(word).is(List::Personal));
            // "England scored" shows no person.
            if is_personal && bearer.senses.is_empty() && !GAZETTEER.is_place(&bearer.name.key) {
                bearer.senses.insert(PERSON);
            }
        }
    }

    /// Takes each short name, abbreviation and nickname to the one full name that it can stand for.
    pub(super) fn lengthen_names(&mut self, predicates: &[Predicate]) {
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
                    let fits = is_person && (!look_up(form).is(List::Inseparable) || form == last);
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
            let is_in = |list: &[String]| list.iter().any(|relation| **relation == *predicate.text);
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
        let resolved = Vec::from_iter(self.spots.iter().map(|spot| {
            let own = if let Form::Name(name) = &spot.form { Some(name) } else { None };
            let sense = spot.sense.or(own.and_then(|name| name.sense));
            let full = longer(spot.name?, own.map_or(Traits::NONE, |name| name.gender), sense);
            Some(match own {
                Some(own) if apart.contains(&(own.key.clone(), self.names[full].name.key.clone())) => Err(own.clone()),
                _ => Ok(full),
            })
        }));
        for (index, name) in resolved.into_iter().enumerate() {
            self.spots[index].name = name.map(|name| name.unwrap_or_else(|own| self.bearer(own)));
        }
    }
}
