//! The entities of a document so far, in constant memory. It settles the mentions whose words decide, and lists
//! candidates for the rest. No answer of a model comes back here, so those can be asked in any order, or not at all.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::anaphor::{Anaphor, Place, Referent};
use super::axes::Nature;
use super::mention::{Kind, Mention, Segment};
use crate::syntax::Traits;

/// Segments within which a pronoun finds its entity, a definite phrase its noun, and a short form the nearer name.
pub const PRONOUN_REACH: usize = 4;
const PHRASE_REACH: usize = 10;
const NAME_REACH: usize = 40;
const MOST_NAMES: usize = 256;
/// The scores of the links that no model is asked about.
const SAME_NAME: f32 = 0.98;
const SHORT_FORM: f32 = 0.95;
const APPOSITION: f32 = 0.9;
const SAME_NOUN: f32 = 0.8;
const DOUBTFUL_FORM: f32 = 0.6;

pub enum Reference {
    /// With the score of that.
    Settled(Referent, f32),
    Open(Arc<Anaphor>),
}

impl Reference {
    /// Whether it may give a name other than `own`.
    pub fn may_name(&self, own: &str) -> bool {
        match self {
            Self::Settled(Referent { name, description, .. }, _) => {
                name.as_deref().is_some_and(|name| name != own)
                    || description.as_ref().is_some_and(|first| first.may_have_name())
            }
            Self::Open(anaphor) => anaphor.may_have_name(),
        }
    }
}

pub struct Entity {
    pub referent: Referent,
    /// Of its first mention.
    key: Vec<String>,
    alias: Option<String>,
    pub traits: Traits,
    pub nature: Nature,
    /// How many more times it has been "he" than "she", by the prior.
    pub pronoun_gender: f32,
    /// The nouns by which it has been described.
    pub nouns: Vec<String>,
    /// The recent ones, and the last before them that is no pronoun.
    pub places: Vec<Place>,
    last: usize,
}

#[derive(Default)]
pub struct Discourse {
    entities: BTreeMap<usize, Entity>,
    /// The last is the current one.
    recent: VecDeque<Arc<Segment>>,
    /// Segments and entities so far.
    now: usize,
    count: usize,
}

impl Discourse {
    /// One for each of the segment's mentions, unless it only says what another is.
    pub fn read(&mut self, segment: &Arc<Segment>) -> Vec<Option<Reference>> {
        self.advance(segment);
        let mentions = &segment.mentions;
        let mut settled: Vec<Option<(usize, f32)>> = vec![None; mentions.len()];
        let mut references = Vec::from_iter(mentions.iter().map(|_| None));
        // Names come first, as a pronoun or a description may come before its name.
        let (names, others): (Vec<_>, Vec<_>) =
            (0..mentions.len()).partition(|&index| mentions[index].kind == Kind::Name);
        for index in names.into_iter().chain(others) {
            let (mention, place) =
                (&mentions[index], Place { segment: segment.clone(), number: self.now, index, weight: 1.0 });
            if mention.kind == Kind::Pronoun {
                references[index] = Some(Reference::Open(self.open(place, None)));
                continue;
            }
            let is_twin = |other: &Mention| {
                let gap =
                    mention.words.start.max(other.words.start).saturating_sub(mention.words.end.min(other.words.end));
                (mention.equal == Some(other.head) || other.equal == Some(mention.head))
                    && (mention.kind != Kind::Name && other.kind == Kind::Name)
                    && !(mention.traits | other.traits).any(Traits::PLURAL)
                    && (mention.traits.any(Traits::EQUATED)
                        || gap <= 1 && mention.nature.person * other.nature.person > -0.1)
            };
            let twin = mentions.iter().zip(&settled).find_map(|(other, settled)| settled.filter(|_| is_twin(other)));
            if mention.traits.any(Traits::EQUATED) && mention.given.is_none() {
                twin.into_iter().for_each(|(id, _)| self.entity(id).describe(mention));
                continue;
            }
            let (id, score) = match twin {
                Some((id, _)) => (id, APPOSITION),
                None if mention.kind == Kind::Name => {
                    self.named(mention).unwrap_or_else(|| self.introduce(&place, None))
                }
                None => self.described(&place),
            };
            settled[index] = Some((id, score));
            let entity = self.entity(id);
            entity.describe(mention);
            entity.last = place.number;
            entity.places.push(place);
            references[index] = Some(Reference::Settled(entity.referent.clone(), score));
        }
        references
    }

    /// Passes over text that is not read. A pronoun after it may refer to something inside it.
    pub fn skip(&mut self) {
        self.now += if self.recent.is_empty() { 0 } else { PRONOUN_REACH };
        self.recent.clear();
    }

    fn entity(&mut self, id: usize) -> &mut Entity {
        self.entities.get_mut(&id).expect("entities are forgotten only between segments")
    }

    fn advance(&mut self, segment: &Arc<Segment>) {
        self.now += 1;
        self.recent.push_back(segment.clone());
        self.recent.drain(..self.recent.len().saturating_sub(2));
        let names = self.entities.values().filter(|entity| entity.referent.name.is_some());
        let mut lasts = Vec::from_iter(names.map(|entity| std::cmp::Reverse(entity.last)));
        let forgotten = if lasts.len() > MOST_NAMES { lasts.select_nth_unstable(MOST_NAMES).1.0 } else { 0 };
        let now = self.now;
        self.entities.retain(|_, entity| {
            let is_old = |place: &Place| place.number + PRONOUN_REACH < now;
            let home = entity.places.iter().rposition(|place| is_old(place) && place.is_spelt());
            let mut rank = 0..;
            entity.places.retain(|place| rank.next() == home || !is_old(place));
            if entity.referent.name.is_some() { entity.last > forgotten } else { entity.last + PHRASE_REACH >= now }
        });
    }

    fn introduce(&mut self, place: &Place, description: Option<Arc<Anaphor>>) -> (usize, f32) {
        let mention = place.mention();
        self.count += 1;
        let name = (mention.kind == Kind::Name).then(|| place.segment.text_of(mention).into());
        let entity = Entity {
            referent: Referent { id: self.count, name, description },
            key: mention.key.clone(),
            alias: mention.alias.clone(),
            traits: mention.traits,
            nature: mention.nature,
            pronoun_gender: 0.0,
            nouns: Vec::new(),
            places: Vec::new(),
            last: self.now,
        };
        self.entities.insert(self.count, entity);
        (self.count, 1.0)
    }

    /// The entity of which this is the name, or a short form.
    fn named(&self, mention: &Mention) -> Option<(usize, f32)> {
        let names = self.entities.values().filter(|entity| entity.referent.name.is_some());
        let names = names.filter(|entity| !clashes(entity.traits, mention.traits));
        let same = names.clone().filter(|entity| entity.key == mention.key).max_by_key(|entity| entity.last);
        let mut longer = Vec::from_iter(names.filter(|entity| entity.is_shortened_to(mention)));
        longer.sort_by_key(|entity| std::cmp::Reverse(entity.last));
        let is_near = |entity: &&Entity| entity.last + NAME_REACH >= self.now;
        if let Some(same) = same.filter(|same| is_near(same) || !longer.iter().any(is_near)) {
            return Some((same.referent.id, SAME_NAME));
        }
        let is_called = |entity: &&&Entity| entity.places.iter().any(|place| place.mention().key == mention.key);
        match longer[..] {
            [] => None,
            [only] => Some((only.referent.id, if is_near(&only) { SHORT_FORM } else { SAME_NOUN })),
            [first, second, ..] if is_near(&first) && !is_near(&second) => Some((first.referent.id, SHORT_FORM)),
            _ => longer.iter().find(is_called).map(|entity| (entity.referent.id, DOUBTFUL_FORM)),
        }
    }

    /// A definite phrase takes up the last with its noun, unless a name that it could describe has come since.
    fn described(&mut self, place: &Place) -> (usize, f32) {
        let mention = place.mention();
        let is_namesake = |entity: &&Entity| {
            mention.kind == Kind::Definite
                && entity.referent.name.is_none()
                && entity.traits.any(Traits::PLURAL) == mention.traits.any(Traits::PLURAL)
                && entity.key.last() == mention.key.last()
                && mention.key.iter().all(|word| entity.key.contains(word))
        };
        let namesake = self.entities.values().filter(is_namesake).max_by_key(|entity| entity.last);
        let is_rival = |name: &Entity, namesake: &Entity| {
            name.referent.name.is_some()
                && name.last > namesake.last
                && name.nature.person * mention.nature.person > 0.0
        };
        let is_open = |namesake: &Entity| {
            let is_name = namesake.referent.description.is_some();
            mention.is_description() && is_name && self.entities.values().any(|name| is_rival(name, namesake))
        };
        match namesake {
            Some(namesake) if !is_open(namesake) => (namesake.referent.id, SAME_NOUN),
            _ if mention.is_description() => {
                let anaphor = self.open(place.clone(), namesake.map(|entity| (entity.referent.id, SAME_NOUN)));
                self.introduce(place, Some(anaphor))
            }
            _ => self.introduce(place, None),
        }
    }

    /// Each candidate takes the share of the mention that the prior gives it, which keeps it in view.
    fn open(&mut self, place: Place, fallback: Option<(usize, f32)>) -> Arc<Anaphor> {
        let previous = (self.recent.len() > 1).then(|| self.recent[0].clone());
        let anaphor = Anaphor::new(place.clone(), previous, self.entities.values(), fallback);
        for (id, weight) in anaphor.shares() {
            let entity = self.entity(id);
            entity.pronoun_gender += weight * maleness(place.mention().traits);
            entity.last = place.number;
            entity.places.push(Place { weight, ..place.clone() });
        }
        Arc::new(anaphor)
    }
}

impl Entity {
    fn describe(&mut self, mention: &Mention) {
        let nouns = mention.titles.iter().map(String::as_str).chain([mention.noun()]);
        for noun in nouns.chain((mention.kind == Kind::Name).then(|| &*mention.key[0])) {
            if self.nouns.len() < PHRASE_REACH && !self.nouns.iter().any(|known| known == noun) {
                self.nouns.push(noun.to_owned());
            }
        }
        if maleness(self.traits) == 0.0 && maleness(mention.traits) != 0.0 {
            self.traits |= mention.traits.only(Traits::MALE | Traits::FEMALE);
            self.nature.male = mention.nature.male;
        }
        if mention.traits.any(Traits::ROLE | Traits::HONORIFIC | Traits::ORGANISATION) {
            self.nature.person = mention.nature.person;
        }
    }

    /// To a surname, a first name, an abbreviation, or the part before "Inc."
    fn is_shortened_to(&self, mention: &Mention) -> bool {
        let (full, short) = (&self.key, &mention.key);
        let is_person = self.nature.person > 0.0 && !mention.traits.any(Traits::DET);
        let is_titled = mention.traits.any(Traits::HONORIFIC | Traits::ROLE);
        let is_part = match &short[..] {
            [word] if !is_titled && *word == full[0] => mention.nature.person > 0.0,
            [first, last] if *first == full[0] => full.last() == Some(last),
            _ => full.ends_with(short),
        };
        let initials =
            || String::from_iter(full.iter().filter(|word| word.len() > 3).flat_map(|word| word.chars().next()));
        short.len() < full.len()
            && (is_person && is_part
                || self.traits.any(Traits::COMPANY_SUFFIX | Traits::ORGANISATION)
                    && full.starts_with(short)
                    && short.len() + 1 == full.len()
                || short.len() == 1
                    && (self.alias.as_ref() == short.first() || short[0].len() > 2 && short[0] == initials()))
    }
}

/// 1, -1, or 0 if the traits do not tell.
pub fn maleness(traits: Traits) -> f32 {
    f32::from(traits.any(Traits::MALE)) - f32::from(traits.any(Traits::FEMALE))
}

fn clashes(one: Traits, other: Traits) -> bool {
    maleness(one) * maleness(other) < 0.0
}
