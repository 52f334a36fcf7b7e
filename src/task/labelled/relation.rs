//! `relation`: a schema's relations between pairs of mentions.

use std::collections::{HashMap, HashSet};

use super::consistent::identity;
use super::{Labelled, Labeller, Mention, Survey, argument};
use crate::document::Sentence;
use crate::error::Result;
use crate::mode::{Answer, Claim, Term};
use crate::schema::{Label, Schema};
use crate::triple::Triple;

/// Log-odds. An unknown name may be of several types, so one is ruled out only if it is below the first of these, or
/// below the second and well behind the best.
const LEAST_TYPE: f32 = -3.0;
const PLAUSIBLE_TYPE: f32 = -1.0;
const TYPE_SLACK: f32 = 1.2;
/// Log-odds. NLI models accept many loose relations between two things that have a true one.
const RIVAL_SLACK: f32 = 1.0;

struct Held<'a> {
    /// Indices of mentions.
    pair: [usize; 2],
    answer: Answer<'a>,
    /// The open triple whose marks it carries.
    marks: Option<&'a Triple>,
}

impl Labeller {
    pub(super) fn relations(&self, sentence: &Sentence, survey: &Survey) -> Result<Vec<Labelled>> {
        let pairs = survey.pairs(sentence);
        let types = self.argument_types(sentence, survey, &pairs)?;
        // The likeliest of a mention's types that meets a constraint.
        let fitting = |wanted: &[String], mention: usize| {
            let fits =
                |kind: &str| wanted.is_empty() || self.schema.lineage(kind).any(|label| wanted.contains(&label.name));
            types[mention].iter().copied().find(|&(kind, _)| fits(kind))
        };
        let doubt = |wanted: &[String], mention: usize| {
            if wanted.is_empty() { Some(0.0) } else { Some(fitting(wanted, mention)?.1) }
        };
        let (mut claims, mut asked) = (Vec::new(), Vec::new());
        for &pair in &pairs {
            let doubt =
                |label: &Label| Some(doubt(&label.entry.subject, pair[0])? + doubt(&label.entry.object, pair[1])?);
            let labels = self.schema.relations.iter().filter(|label| doubt(label).is_some());
            let (mut claim, marks) = claim(sentence, survey, pair.map(|index| &survey.mentions[index]), labels);
            claim
                .answers
                .iter_mut()
                .for_each(|answer| answer.terms[Term::TypeDoubt] = doubt(answer.label).unwrap_or(0.0));
            if !claim.answers.is_empty() {
                claims.push(claim);
                asked.push((pair, marks));
            }
        }
        let mut held = Vec::new();
        for (Claim { answers, .. }, (pair, marks)) in
            self.judge.decide(self.recipe_for(sentence), claims.into_iter())?.into_iter().zip(asked)
        {
            if self.selection.is_clear(&answers) {
                let chosen = answers
                    .into_iter()
                    .filter(|answer| self.selection.passes(answer))
                    .take(self.selection.top_k.unwrap_or(usize::MAX));
                held.extend(chosen.map(|answer| Held { pair, answer, marks }));
            }
        }
        let triples = self.without_echoes(held).into_iter().map(|Held { pair, answer, marks }| {
            let entry = &answer.label.entry;
            let [subject, object] = [(pair[0], &entry.subject), (pair[1], &entry.object)].map(|(index, wanted)| {
                argument(sentence, &survey.mentions[index], fitting(wanted, index).map(|(kind, _)| kind))
            });
            marks
                .into_iter()
                .fold(self.triple(sentence, subject, &answer.label.name, object, &answer), Triple::with_marks_of)
        });
        let mut triples = Vec::from_iter(triples);
        // Each pair that the input gives is a question of its own.
        if sentence.given.as_ref().is_none_or(|given| given.pairs.is_none()) {
            without_repeats(&mut triples, &self.schema);
        }
        triples.sort_by_key(|triple| (triple.subject.start, triple.object.start));
        if let Some(consistency) = &self.consistency {
            triples = consistency.decode(triples)?;
        }
        let span =
            |mention: &Mention| [mention.bytes.start, mention.bytes.end].map(|byte| Some(sentence.char_offset(byte)));
        let heads =
            HashMap::<_, _>::from_iter(survey.mentions.iter().rev().map(|mention| (span(mention), mention.head)));
        let with_heads = |triple: Triple| {
            let heads = [&triple.subject, &triple.object].map(|argument| heads[&[argument.start, argument.end]]);
            (triple, heads)
        };
        Ok(triples.into_iter().map(with_heads).collect())
    }

    /// The types of each mention that is in a pair, given or else found, with the log-odds by which each trails the first.
    fn argument_types<'a>(
        &'a self,
        sentence: &'a Sentence,
        survey: &'a Survey,
        pairs: &[[usize; 2]],
    ) -> Result<Vec<Vec<(&'a str, f32)>>> {
        // A given type that the schema does not have could meet no constraint, so it is found afresh.
        let is_usable = |kind: &&str| self.schema.entities.is_empty() || self.schema.lineage(kind).next().is_some();
        let mut types =
            Vec::from_iter(survey.mentions.iter().map(|mention| {
                Vec::from_iter(mention.given_type.as_deref().filter(is_usable).map(|kind| (kind, 0.0)))
            }));
        let is_open = |index: &usize| types[*index].is_empty() && pairs.as_flattened().contains(index);
        let open = Vec::from_iter((0..types.len()).filter(is_open).filter(|_| !self.schema.entities.is_empty()));
        let mentions = Vec::from_iter(open.iter().map(|&index| &survey.mentions[index]));
        for (index, answers) in open.into_iter().zip(self.typed(&self.type_recipe, &sentence.text, &mentions)?) {
            let least =
                answers.first().map_or(0.0, |best| (best.log_odds - TYPE_SLACK).clamp(LEAST_TYPE, PLAUSIBLE_TYPE));
            let likely = answers.iter().filter(|answer| answer.log_odds >= least);
            types[index] =
                likely.map(|answer| (answer.label.name.as_str(), answers[0].log_odds - answer.log_odds)).collect();
        }
        Ok(types)
    }

    /// The best first, less those that only echo a likelier one between the same mentions: reversed, or far behind it.
    fn without_echoes<'a>(&self, mut found: Vec<Held<'a>>) -> Vec<Held<'a>> {
        found.sort_by(|one, other| Answer::best_first(&one.answer, &other.answer));
        let (mut kept, wants_all) = (Vec::<Held>::new(), self.selection.top_k.is_some_and(|count| count > 1));
        for held in found {
            let is_echo_of = |other: &Held| {
                let is_outshone = !wants_all && other.answer.log_odds > held.answer.log_odds + RIVAL_SLACK;
                held.pair.iter().all(|mention| other.pair.contains(mention))
                    && (is_outshone || other.answer.label.index == held.answer.label.index)
            };
            if !kept.iter().any(is_echo_of) {
                kept.push(held);
            }
        }
        kept
    }
}

/// Keeps the first of the triples that say the same of the same names, and none that relates a name to itself.
pub fn without_repeats(triples: &mut Vec<Triple>, schema: &Schema) {
    let mut seen = HashSet::new();
    triples.retain(|triple| {
        let mut names = [&triple.subject, &triple.object].map(identity);
        if schema.relation_called(&triple.relation.text).is_some_and(|label| label.entry.symmetric) {
            names.sort();
        }
        names[0] != names[1] && seen.insert((names, triple.relation.text.clone(), triple.negated, triple.modality))
    });
}

/// Where the text denies or only entertains a clause, the models are asked about it as if it were asserted.
fn claim<'a>(
    sentence: &'a Sentence,
    survey: &'a Survey,
    pair: [&Mention; 2],
    labels: impl Iterator<Item = &'a Label>,
) -> (Claim<'a>, Option<&'a Triple>) {
    let marked = survey.scope(pair).filter(|clause| clause.bare.is_some());
    let within = |text: &str, mention: &Mention| {
        let start = text.find(&sentence.text[mention.bytes.clone()])?;
        Some(start..start + mention.bytes.len())
    };
    let bare = marked.and_then(|clause| {
        let bare = clause.bare.as_deref()?;
        Some((bare, within(bare, pair[0])?, within(bare, pair[1])?))
    });
    // A denial that could not be taken out of the text is the models' to see, and they abstain.
    let marks = marked.map(|clause| &clause.triple).filter(|triple| bare.is_some() || !triple.negated);
    let (text, subject, object) = bare.unwrap_or((&sentence.text, pair[0].bytes.clone(), pair[1].bytes.clone()));
    (
        Claim {
            link: Some(survey.link(sentence, pair)),
            is_common_noun: pair.iter().any(|mention| mention.is_common_noun()),
            ..Claim::new(text, subject, Some(object), labels)
        },
        marks,
    )
}
