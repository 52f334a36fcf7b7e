//! `typing` and `ner`: the types of mentions.

use super::{Kind, Labelled, Labeller, Mention, Survey, argument};
use crate::document::{Sentence, overlap};
use crate::error::Result;
use crate::mode::{Answer, Claim, Recipe};
use crate::schema::{Schema, Slots, Wording};
use crate::triple::{Argument, Task};

/// A schema with more types than this is taken to have one for every name.
const SMALL_SCHEMA: usize = 8;

impl Labeller {
    /// Keeps the background types that none of the schema's own is a kind of. With only "company" to choose, a model
    /// will call a town a company; it will not once "place" is on offer.
    pub fn with_needed_background(mut self) -> Result<Self> {
        let (Schema { entities, background, .. }, blank) = (&self.schema, Slots::blank());
        let is_wanted = self.task == Task::Ner && entities.len() <= SMALL_SCHEMA;
        let statements =
            Vec::from_iter(entities.iter().filter(|_| is_wanted).map(|label| blank.fill(&label.templates[0])));
        let claims = statements.iter().map(|text| {
            let start = text.find(blank.subject).unwrap_or(0);
            Claim::new(text, start..start + blank.subject.len(), None, background.iter())
        });
        let answers = self.judge.decide(&self.recipe, claims)?.into_iter().flat_map(|claim| claim.answers);
        let covered = Vec::from_iter(answers.filter(|answer| answer.log_odds > 0.0).map(|answer| answer.label.index));
        let named = Vec::from_iter(entities.iter().map(|label| label.key_word.clone()));
        self.schema
            .background
            .retain(|label| is_wanted && !covered.contains(&label.index) && !named.contains(&label.key_word));
        Ok(self)
    }

    /// Each mention's types, best first.
    pub(super) fn typed<'a>(
        &'a self,
        recipe: &Recipe,
        text: &'a str,
        mentions: &[&Mention],
    ) -> Result<Vec<Vec<Answer<'a>>>> {
        let claims = mentions.iter().map(|mention| Claim {
            is_common_noun: mention.is_common_noun() && !self.names_its_type(text, mention),
            ..Claim::new(
                text,
                mention.bytes.clone(),
                None,
                self.schema.entities.iter().chain(self.schema.background.iter().filter(|_| mention.kind == Kind::Name)),
            )
        });
        Ok(self.judge.decide(recipe, claims)?.into_iter().map(|claim| claim.answers).collect())
    }

    /// "The condensation algorithm", "the 2001 general election".
    fn names_its_type(&self, text: &str, mention: &Mention) -> bool {
        let last = text[mention.bytes.clone()].rsplit_once(' ').filter(|_| mention.kind != Kind::Name);
        last.is_some_and(|(_, last)| self.schema.entities.iter().any(|label| label.key_word == last))
    }

    pub(super) fn types(&self, sentence: &Sentence, survey: &Survey) -> Result<Vec<Labelled>> {
        let is_ner = self.task == Task::Ner;
        let is_wanted = |mention: &&Mention| match mention.kind {
            Kind::Given | Kind::Name | Kind::Term => true,
            Kind::InnerName => self.selection.nested,
            Kind::Phrase => !is_ner || self.names_its_type(&sentence.text, mention),
            Kind::Pronoun | Kind::Word => !is_ner,
        };
        let mentions = Vec::from_iter(survey.mentions.iter().filter(is_wanted));
        let mut typed = Vec::new();
        for (&mention, mut answers) in mentions.iter().zip(self.typed(&self.recipe, &sentence.text, &mentions)?) {
            // The word "drugs" is not the name of a drug.
            let text = sentence.text[mention.bytes.clone()].to_lowercase();
            let is_label = |answer: &Answer| {
                mention.kind == Kind::Term && text.strip_suffix('s').unwrap_or(&text) == answer.label.key_word
            };
            let is_own = |answer: &&Answer| answer.label.index < self.schema.entities.len();
            answers.truncate(answers.iter().take_while(is_own).count());
            if self.selection.is_clear(&answers) && !(is_ner && answers.iter().any(is_label)) {
                if !is_ner {
                    self.add_parents(&mut answers);
                }
                answers.retain(|answer| self.selection.passes(answer));
                answers.truncate(self.selection.top_k.unwrap_or(if is_ner { 1 } else { usize::MAX }));
                typed.extend((!answers.is_empty()).then_some((mention, answers)));
            }
        }
        if is_ner && !self.selection.nested && sentence.given.is_none() {
            typed = flat(typed, |mention| self.names_its_type(&sentence.text, mention));
        }
        typed.sort_by_key(|(mention, _)| (mention.bytes.start, std::cmp::Reverse(mention.bytes.end)));
        let triples = typed.iter().flat_map(|(mention, answers)| {
            answers.iter().map(|answer| {
                let (subject, label) =
                    (argument(sentence, mention, Some(&answer.label.name)), answer.label.name.clone());
                let object = Argument { text: label, ..Argument::default() };
                (self.triple(sentence, subject, &Wording::english().wording.is_a, object, answer), [mention.head, None])
            })
        });
        Ok(triples.collect())
    }

    /// A type is at least as likely as any of its kinds.
    fn add_parents<'a>(&'a self, answers: &mut Vec<Answer<'a>>) {
        for answer in answers.clone() {
            for label in self.schema.lineage(&answer.label.name).skip(1) {
                match answers.iter_mut().find(|other| other.label.index == label.index) {
                    Some(other) if other.log_odds >= answer.log_odds => {}
                    Some(other) => *other = Answer { label, ..answer.clone() },
                    None => answers.push(Answer { label, ..answer.clone() }),
                }
            }
        }
        answers.sort_by(Answer::best_first);
    }
}

/// Of mentions that overlap, one that names its type stays, or else the likeliest.
fn flat<'a, 'b>(
    mut typed: Vec<(&'a Mention, Vec<Answer<'b>>)>,
    names_its_type: impl Fn(&Mention) -> bool,
) -> Vec<(&'a Mention, Vec<Answer<'b>>)> {
    typed.sort_by(|one, other| Answer::best_first(&one.1[0], &other.1[0]));
    typed.sort_by_key(|(mention, _)| !names_its_type(mention));
    let mut kept: Vec<(&Mention, _)> = Vec::new();
    for (mention, answers) in typed {
        if kept.iter().all(|(other, _)| !overlap(&other.bytes, &mention.bytes)) {
            kept.push((mention, answers));
        }
    }
    kept
}
