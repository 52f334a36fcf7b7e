//! Choosing among an anaphor's candidates: a question about its clause, and the clause with each candidate in it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::anaphor::{Anaphor, Candidate, Place, Referent};
use super::axes::Axes;
use super::discourse::Reference;
use super::english::{Class, ENGLISH, Recipe, Terms};
use super::mention::{Kind, Role, Segment};
use crate::error::Result;
use crate::mode::{Entailment, Mode, Qa, Vectors};
use crate::schema::fill;
use crate::triple::Explanation;

/// The candidates whose hypotheses are read.
const MOST_HYPOTHESES: usize = 4;
const WIDEST_GAP: f32 = 3.5;
/// A model's log-odds count up to this.
pub const SUREST: f32 = 8.0;
/// Bytes by which an answer may start before a mention, as with a title.
const LEAD: usize = 30;

/// One candidate, after the models.
pub struct Choice {
    referent: Referent,
    probability: f32,
    explanation: Explanation,
}

/// The entity that a mention refers to.
#[derive(Clone)]
pub struct Link {
    pub entity: usize,
    pub name: Option<Arc<str>>,
    pub score: f32,
    pub explanation: Option<Explanation>,
}

pub struct Asker {
    pub axes: Axes,
    pub qa: Option<Qa>,
    pub nli: Entailment,
    recipe: &'static Recipe,
}

/// The segments that an anaphor is read in, as one text.
struct Context {
    text: String,
    /// By the number of each segment, its first byte.
    starts: BTreeMap<usize, usize>,
}

impl Context {
    /// Its own segment, the one before, and the last to spell out each candidate.
    fn new<'a>(anaphor: &'a Anaphor, candidates: impl Iterator<Item = &'a Candidate>) -> Self {
        let homes = candidates.filter_map(|candidate| candidate.places.last()).chain([&anaphor.place]);
        let mut segments: BTreeMap<usize, &Segment> = homes.map(|place| (place.number, &*place.segment)).collect();
        segments.extend(anaphor.previous.as_deref().map(|segment| (anaphor.place.number - 1, segment)));
        let (mut text, mut starts) = (String::new(), BTreeMap::new());
        for (number, segment) in segments {
            text.extend((!text.is_empty()).then_some(' '));
            starts.insert(number, text.len());
            text += &segment.text;
        }
        Self { text, starts }
    }

    fn bytes(&self, place: &Place) -> Option<Range<usize>> {
        let (start, bytes) = (self.starts.get(&place.number)?, &place.mention().bytes);
        Some(start + bytes.start..start + bytes.end)
    }
}

impl Asker {
    /// For entities, it asks the models that `mode` weighs.
    pub fn new(mode: Mode, vectors: Vectors, qa: Option<Qa>, nli: Entailment) -> Result<Self> {
        Ok(Self { axes: Axes::new(vectors)?, qa, nli, recipe: &ENGLISH.modes[&mode.name()] })
    }

    /// A description that stands for no name by `least` keeps an entity of its own.
    pub fn follow(&self, reference: &Reference, least: f32) -> Result<Option<Link>> {
        let anaphor = match reference {
            Reference::Settled(referent, score) => return self.identify(referent, *score, least).map(Some),
            Reference::Open(anaphor) => anaphor,
        };
        let Some((best, others)) = self.choices(anaphor)?.split_first() else { return Ok(None) };
        let link = self.identify(&best.referent, best.probability, least)?;
        // "It" may be split between "Norvane" and "the company".
        let direct = others.iter().find(|other| other.referent.id == link.entity);
        let score = link.score + direct.map_or(0.0, |other| other.probability);
        Ok(Some(Link { score, explanation: Some(best.explanation.clone()), ..link }))
    }

    fn identify(&self, referent: &Referent, score: f32, least: f32) -> Result<Link> {
        let own = Link { entity: referent.id, name: referent.name.clone(), score, explanation: None };
        let Some(anaphor) = &referent.description else { return Ok(own) };
        Ok(match self.choices(anaphor)?.first().filter(|best| best.probability >= least) {
            Some(Choice { referent: Referent { id, name, .. }, probability, explanation }) => Link {
                entity: *id,
                name: name.clone(),
                score: score * probability,
                explanation: Some(explanation.clone()),
            },
            None => match anaphor.fallback {
                Some((entity, sureness)) => Link { entity, score: score * sureness, ..own },
                None => own,
            },
        })
    }

    /// The best first.
    fn choices<'a>(&self, anaphor: &'a Anaphor) -> Result<&'a [Choice]> {
        if anaphor.choices.get().is_none() && !anaphor.candidates.is_empty() {
            _ = anaphor.choices.set(self.choose(anaphor)?);
        }
        Ok(anaphor.choices.get().map_or(&[], Vec::as_slice))
    }

    fn choose(&self, anaphor: &Anaphor) -> Result<Vec<Choice>> {
        let (weights, wording) = (&self.recipe.weights, &ENGLISH.wording);
        let is_possessive = anaphor.place.mention().role == Role::Possessor && anaphor.class != Class::Description;
        let priors = anaphor.candidates.iter().map(|candidate| (candidate, vec![("prior", candidate.prior)]));
        let (mut scored, mut question): (Vec<(&Candidate, Terms)>, _) = (priors.collect(), None);
        if let Some(qa) = &self.qa {
            let is_thing = anaphor.class == Class::Thing
                || anaphor.class == Class::Description && anaphor.place.mention().nature.person < 0.0;
            let asking = &wording.asking[usize::from(is_possessive)][usize::from(is_thing)];
            let (asked, context) =
                (reworded(&anaphor.place, &wording.question, asking), Context::new(anaphor, anaphor.candidates.iter()));
            // The model answers with names more readily than with the nouns that "it" and "they" refer to.
            let least = if matches!(anaphor.class, Class::Thing | Class::Plural) { -SUREST } else { -2.0 * SUREST };
            let windows = qa.read(&[(asked.clone(), &context.text)])?.remove(0);
            for (candidate, terms) in &mut scored {
                let own = Vec::from_iter(candidate.places.iter().filter_map(|place| context.bytes(place)));
                let is_own = |answer: &Range<usize>| {
                    own.iter().any(|own| {
                        own.start < answer.end && answer.end <= own.end + "'s".len() && own.start <= answer.start + LEAD
                    })
                };
                terms.push(("qa", windows.iter().map(|spans| spans.log_odds(is_own)).fold(least, f32::max)));
            }
            question = Some(asked);
        }
        let rank = |scored: &mut Vec<(_, Terms)>| {
            scored.sort_by(|one, other| weights.total(&other.1).total_cmp(&weights.total(&one.1)))
        };
        rank(&mut scored);
        let hypothesis = |candidate: &Candidate| {
            let word = if is_possessive {
                fill(&wording.possessive, &[("word", &called(candidate))])
            } else {
                called(candidate)
            };
            reworded(&anaphor.place, &wording.hypothesis, &word)
        };
        if weights.has("nli") {
            let least = weights.total(&scored[0].1) - WIDEST_GAP;
            scored.truncate(MOST_HYPOTHESES);
            scored.retain(|(_, terms)| weights.total(terms) >= least);
            let context = Context::new(anaphor, scored.iter().map(|(candidate, _)| *candidate));
            scored.par_iter_mut().try_for_each(|(candidate, terms)| {
                let (term, pair) = match anaphor.class {
                    Class::Description => {
                        let slots = [("word", &*called(candidate)), ("noun", &*anaphor.place.mention().key.join(" "))];
                        (
                            "kind",
                            (
                                candidate.places[candidate.places.len() - 1].segment.text.clone(),
                                fill(&wording.kind, &slots),
                            ),
                        )
                    }
                    _ => ("nli", (context.text.clone(), hypothesis(candidate))),
                };
                self.nli.infer(&[pair]).map(|found| terms.push((term, found[0].entails.clamp(-SUREST, SUREST))))
            })?;
            rank(&mut scored);
        }
        let odds = Vec::from_iter(scored.iter().map(|(_, terms)| f64::from(weights.total(terms)).exp()));
        let none = f64::from(self.recipe.none[&anaphor.class]).exp();
        let choice = |((candidate, terms), own): (&(&Candidate, Terms), &f64)| {
            let total = odds.iter().sum::<f64>() + none;
            let log_odds = weights.weighed(terms).chain([("rivals".to_owned(), -(total - own).ln() as f32)]).collect();
            let asked = Some(question.clone().unwrap_or_else(|| hypothesis(candidate)));
            let explanation = Explanation { asked, log_odds, ..Explanation::default() };
            Choice { referent: candidate.referent.clone(), probability: (own / total) as f32, explanation }
        };
        Ok(scored.iter().zip(&odds).map(choice).collect())
    }
}

/// As the text last named it, or else last described it.
fn called(candidate: &Candidate) -> String {
    let last = candidate.places.iter().max_by_key(|place| place.mention().kind == Kind::Name).expect("it has a place");
    last.segment.text_of(last.mention())
}

/// The mention's clause, with `word` in its place.
fn reworded(place: &Place, template: &str, word: &str) -> String {
    let (text, mention) = (&place.segment.text, place.mention());
    let (before, after) =
        (&text[mention.clause.start..mention.bytes.start], &text[mention.bytes.end..mention.clause.end]);
    let filled =
        fill(template, &[("before", before), ("word", word), ("after", after), ("own", &text[mention.bytes.clone()])]);
    let mut letters = filled.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
