//! A pronoun or a description, with the entities that it may refer to and the prior of each.

use std::sync::{Arc, OnceLock};

use super::ask::Choice;
use super::discourse::{Entity, PRONOUN_REACH, maleness};
use super::english::{Class, ENGLISH, Terms};
use super::mention::{Kind, Mention, Role, Segment};
use crate::syntax::Traits;

const MOST_CANDIDATES: usize = 8;
/// A candidate whose prior is this far below the best is not asked about.
const WIDEST_GAP: f32 = 6.0;
/// A name that is this far below cannot become sure enough, for a person and for the rest.
const NAMED_GAP: [f32; 2] = [2.0, 0.5];
/// What a mention's prominence is worth one segment later.
const DECAY: f32 = 0.6;
const SURELY_PERSON: f32 = 0.85;
/// The prior of having none, for a pronoun and for a description.
const NO_ANTECEDENT: [f32; 2] = [-3.0, 0.5];
/// A candidate with less of a mention than this does not count as mentioned.
const LEAST_SHARE: f32 = 0.25;

/// An entity, as it is known before any model is asked.
#[derive(Clone)]
pub struct Referent {
    pub id: usize,
    pub name: Option<Arc<str>>,
    /// Its first mention, if that may stand for a name. The candidates of that are all names, so no chain is longer.
    pub description: Option<Arc<Anaphor>>,
}

#[derive(Clone)]
pub struct Place {
    pub segment: Arc<Segment>,
    /// Of the segment in its document, and of the mention in that.
    pub number: usize,
    pub index: usize,
    /// The probability that the mention is the entity's.
    pub weight: f32,
}

impl Place {
    pub fn mention(&self) -> &Mention {
        &self.segment.mentions[self.index]
    }

    pub fn is_spelt(&self) -> bool {
        self.weight == 1.0 && self.mention().kind != Kind::Pronoun
    }
}

pub struct Candidate {
    pub referent: Referent,
    /// Where it is spelt out, in order. There is at least one.
    pub places: Vec<Place>,
    pub prior: f32,
}

pub struct Anaphor {
    pub place: Place,
    pub previous: Option<Arc<Segment>>,
    pub class: Class,
    /// The likeliest first.
    pub candidates: Vec<Candidate>,
    /// The entity of a description that turns out to stand for no name, and the score of that.
    pub fallback: Option<(usize, f32)>,
    pub choices: OnceLock<Vec<Choice>>,
}

impl Anaphor {
    pub fn new<'a>(
        place: Place,
        previous: Option<Arc<Segment>>,
        entities: impl Iterator<Item = &'a Entity>,
        fallback: Option<(usize, f32)>,
    ) -> Self {
        let class = match place.mention() {
            mention if mention.kind != Kind::Pronoun => Class::Description,
            mention if mention.traits.any(Traits::SEVERAL) => Class::Plural,
            mention if mention.traits.any(Traits::NEUTER) => Class::Thing,
            _ => Class::Person,
        };
        let mut candidates = Vec::from_iter(entities.filter_map(|entity| candidate(&place, class, entity)));
        candidates.sort_by(|one, other| other.prior.total_cmp(&one.prior));
        candidates.truncate(MOST_CANDIDATES);
        let least = candidates.first().map_or(0.0, |best| best.prior - WIDEST_GAP);
        candidates.retain(|candidate| candidate.prior >= least);
        Self { place, previous, class, candidates, fallback, choices: OnceLock::new() }
    }

    /// Whether one of its likely candidates may have a name.
    pub fn may_have_name(&self) -> bool {
        let gap = NAMED_GAP[usize::from(self.class != Class::Person)];
        let mut likely =
            self.candidates.iter().take_while(|candidate| candidate.prior + gap >= self.candidates[0].prior);
        likely.any(|Candidate { referent, .. }| referent.name.is_some() || referent.description.is_some())
    }

    /// The entities that the prior alone finds likely, with their probabilities, which are below 1.
    pub fn shares(&self) -> Vec<(usize, f32)> {
        let none = NO_ANTECEDENT[usize::from(self.class == Class::Description)];
        let total: f32 = self.candidates.iter().map(|candidate| candidate.prior.exp()).chain([none.exp()]).sum();
        let shares =
            self.candidates.iter().map(|candidate| (candidate.referent.id, 0.99 * candidate.prior.exp() / total));
        shares.filter(|&(_, share)| share >= LEAST_SHARE).collect()
    }
}

fn candidate(at: &Place, class: Class, entity: &Entity) -> Option<Candidate> {
    let (own, is_plural) = (at.mention(), entity.traits.any(Traits::PLURAL));
    let agrees = match class {
        Class::Person => !is_plural,
        Class::Thing => !is_plural && entity.nature.person < SURELY_PERSON,
        Class::Plural => is_plural || entity.nouns.iter().any(|noun| ENGLISH.words.bodies.has(noun)),
        Class::Description => {
            entity.referent.name.is_some() && entity.nature.person * own.nature.person > -SURELY_PERSON
        }
    };
    if !agrees {
        return None;
    }
    let is_here = |place: &Place| place.number == at.number;
    let is_earlier = |place: &&Place| !is_here(place) || place.mention().words.end <= own.words.start;
    // "In her first year, Marsh ..."
    let is_awaited = |place: &&Place| {
        let other = place.mention();
        class != Class::Description
            && (own.role != Role::Subject || !own.is_prominent)
            && other.role == Role::Subject
            && other.is_prominent
            && other.words.start >= own.words.end
    };
    let places = Vec::from_iter(entity.places.iter().filter(|place| is_earlier(place) || is_awaited(place)));
    let recent = Vec::from_iter(places.iter().copied().filter(|place| place.number + PRONOUN_REACH >= at.number));
    let nearest = recent.iter().max_by_key(|place| (is_earlier(place), place.number, place.index))?;
    let mut spelt = Vec::from_iter(places.iter().filter(|place| place.is_spelt()).map(|&place| place.clone()));
    spelt.sort_by_key(|place| (place.number, place.index));
    let last_spelt = spelt.last()?.mention();

    let most = |holds: &dyn Fn(&Place, &Mention) -> bool| {
        let holding = recent.iter().filter(|place| holds(place, place.mention()));
        holding.map(|place| place.weight * DECAY.powi((at.number - place.number) as i32)).fold(0.0, f32::max)
    };
    let shares_clause =
        |place: &Place, other: &Mention| is_here(place) && other.is_argument && other.predicate == own.predicate;
    let is_bound = own.role == Role::Possessor || own.traits.any(Traits::REFLEXIVE);
    let between = match is_here(nearest) {
        true => at.index.abs_diff(nearest.index),
        false => at.index + nearest.segment.mentions.len() - nearest.index,
    };
    let animacy = match class {
        Class::Person => entity.nature.person.min(0.5),
        Class::Thing => -entity.nature.person.max(-0.3),
        Class::Plural => {
            if is_plural {
                0.3 + 0.5 * entity.nature.person
            } else {
                0.0
            }
        }
        Class::Description => (entity.nature.person * own.nature.person.signum()).min(0.5),
    };
    let gender = maleness(own.traits) * (entity.nature.male + entity.pronoun_gender.clamp(-1.0, 1.0) / 2.0);
    let is_firm = entity.traits.any(Traits::COMPANY_SUFFIX) || last_spelt.acts && entity.nature.person < 0.5;
    let is_described =
        entity.nouns.iter().any(|noun| noun == own.noun()) || is_firm && own.traits.any(Traits::ORGANISATION);
    // "The firm said it would ..."
    let is_reported = own.role == Role::Subject && !own.is_quoted && class != Class::Person;
    let terms: Terms = vec![
        ("sentences_back", (at.number - nearest.number) as f32),
        ("mentions_between", (between as f32).ln_1p()),
        ("subject", most(&|_, other| other.role == Role::Subject)),
        ("frequency", recent.iter().map(|place| place.weight).sum::<f32>().ln_1p()),
        ("pronoun", most(&|_, other| other.kind == Kind::Pronoun && other.traits.any(own.traits))),
        ("modifier", f32::from(nearest.mention().role == Role::Modifier)),
        ("same_clause", most(&|place, other| !is_bound && own.is_argument && shares_clause(place, other))),
        ("owner", most(&|place, other| is_bound && other.role == Role::Subject && shares_clause(place, other))),
        (
            "reporter",
            most(&|place, other| is_reported && is_here(place) && other.speaks && own.governor == other.predicate),
        ),
        ("follows", f32::from(!is_earlier(nearest))),
        ("speaker", most(&|place, other| is_here(place) && own.is_quoted && other.speaks && !other.is_quoted)),
        ("gender", gender.min(0.3)),
        ("animacy", animacy),
        (
            "common_noun",
            f32::from(class == Class::Person && entity.referent.name.is_none() && last_spelt.kind != Kind::Name),
        ),
        ("described", f32::from(class == Class::Description && is_described)),
    ];
    Some(Candidate { referent: entity.referent.clone(), places: spelt, prior: ENGLISH.prior.total(&terms) })
}
