//! Resolving pronouns and short forms to names, within one document. In doubt it gives no name.

use std::collections::VecDeque;

use super::mentions::Mention;
use crate::syntax::Traits;

/// Full names remembered, so that a document of any length takes the same memory.
const MOST_NAMES: usize = 128;
const GENDERS: Traits = Traits::MALE.with(Traits::FEMALE);
const PERSON: Traits = GENDERS.with(Traits::HONORIFIC).with(Traits::ROLE);
const COMPANY: Traits = Traits::COMPANY_SUFFIX.with(Traits::ORGANISATION);

/// Reads a document's passages in order.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Resolver {
    /// The last passage's mentions. One that was resolved has taken on the name and traits of its referent.
    previous: Vec<Mention>,
    names: VecDeque<Mention>,
}

impl Resolver {
    /// Gives the name that each resolved mention refers to, by its head word.
    pub fn resolve(&mut self, mentions: Vec<Mention>) -> Vec<(usize, String)> {
        let (mut current, mut entities) = (Vec::<Mention>::new(), Vec::new());
        for mut mention in mentions {
            let referent = match &mention.name {
                Some((_, words)) => self.full_form(&mention, words),
                None => self.antecedent(&mention, &current),
            };
            if let Some(Mention { name: Some(name), traits, .. }) = referent.cloned() {
                entities.push((mention.word, name.0.clone()));
                mention.traits = traits | mention.traits.only(GENDERS | Traits::NEUTER);
                mention.name = Some(name);
            } else if let Some((text, words)) = &mention.name {
                // "The doctor, Erasistratus, ..." names its own referent.
                if !mention.traits.any(Traits::PROPN) {
                    entities.push((mention.word, text.clone()));
                }
                if words.len() > 1 {
                    self.names.retain(|known| known.name.as_ref().is_some_and(|known| known.1 != *words));
                    self.names.push_front(mention.clone());
                    self.names.truncate(MOST_NAMES);
                }
            }
            current.push(mention);
        }
        self.previous = current;
        entities
    }

    /// The one earlier name of which this is the surname, the abbreviation, or the part before "Inc."
    fn full_form(&self, mention: &Mention, short: &[String]) -> Option<&Mention> {
        let fits = |known: &&Mention| {
            let Some((_, full)) = &known.name else { return false };
            let is_surname = known.traits.any(Traits::FULL_NAME)
                && !known.traits.any(Traits::DET | COMPANY)
                && !mention.traits.any(Traits::DET)
                && full[full.len() - 1..] == *short
                && !clashes(known.traits, mention.traits);
            let is_trading_name =
                known.traits.any(Traits::COMPANY_SUFFIX) && full.len() > short.len() && full.starts_with(short);
            let is_alias = short.len() == 1 && known.alias.as_ref() == short.first();
            is_surname || is_trading_name || is_alias
        };
        only(self.names.iter().filter(fits))
    }

    /// The subject that a pronoun or "the company" carries on from, if nothing else nearby could be meant.
    fn antecedent<'a>(&'a self, mention: &Mention, current: &'a [Mention]) -> Option<&'a Mention> {
        let is_company = mention.is_bare
            && mention.traits.all(Traits::ORGANISATION | Traits::DET)
            && !mention.traits.any(Traits::INDEFINITE | Traits::PLURAL);
        if !is_company && (!mention.traits.any(Traits::PERSONAL) || mention.traits.any(Traits::SEVERAL)) {
            return None;
        }
        // Where every noun has a gender, "er" may be a tower, and "sie" a plural.
        let is_grammatical = mention.traits.any(Traits::GRAMMATICAL);
        let is_person = mention.traits.any(GENDERS);
        let could_be = |other: &&Mention| {
            let is_thing = other.traits.any(COMPANY | Traits::NEUTER)
                || !other.traits.any(PERSON) && other.traits.any(Traits::DET | Traits::NOUN);
            let agrees = match is_person {
                true => !is_thing && !clashes(other.traits, mention.traits),
                false => !other.traits.any(PERSON | Traits::FULL_NAME) || other.traits.any(COMPANY),
            };
            agrees
                && !other.traits.any(Traits::SEVERAL)
                && (!other.traits.any(Traits::PLURAL) || other.traits.any(Traits::COMPANY_SUFFIX))
        };
        let current = current.iter().filter(|other| other.governor != mention.governor);
        let nearby: Vec<&Mention> = match current.clone().filter(could_be).any(|other| other.is_subject) {
            true => current.filter(could_be).collect(),
            false => self.previous.iter().chain(current).filter(could_be).collect(),
        };
        let subject = nearby.iter().rev().find(|other| other.is_subject && other.is_prominent)?;
        let is_rival = |other: &&&Mention| {
            let is_same = other.name.is_some() && other.name == subject.name;
            let is_named = other.traits.any(Traits::PROPN);
            let is_plausible = match is_person {
                true => other.traits.any(PERSON | Traits::FULL_NAME) || other.is_subject,
                false if is_company => other.traits.any(COMPANY) || is_named && !subject.traits.any(COMPANY),
                false => other.is_subject || !mention.is_acting || is_named && !other.traits.any(Traits::HAS_MARKER),
            };
            !is_same && is_plausible && !other.traits.any(Traits::COPULAR | Traits::SET_OFF)
        };
        // People do not call themselves "he" or "she".
        let is_own_speech = subject.speaks_on || subject.speaks && mention.is_quoted;
        let is_other_noun = |other: &Mention| {
            other.traits.any(Traits::NOUN)
                && other.name != subject.name
                && !other.traits.any(Traits::COPULAR | Traits::SET_OFF | Traits::HAS_MARKER | Traits::HELD)
        };
        let is_doubtful = is_grammatical
            && (mention.traits.any(Traits::PLURAL)
                || !subject.traits.any(PERSON | Traits::FULL_NAME)
                || !mention.is_acting && self.previous.iter().any(is_other_noun));
        let is_sure = !is_doubtful
            && (mention.is_subject || is_person)
            && !is_own_speech
            && !nearby.iter().any(|other| is_rival(&other));
        is_sure.then_some(*subject)
    }
}

fn clashes(one: Traits, other: Traits) -> bool {
    one.any(GENDERS) && other.any(GENDERS) && !one.only(GENDERS).any(other)
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
