//! `typing` and `ner`: the types of mentions.

use super::{Kind, Labelled, Labeller, Mention, Survey, argument, overlap};
use crate::document::Sentence;
use crate::error::Result;
use crate::mode::{Answer, Claim, Recipe};
use crate::schema::Wording;
use crate::triple::{Argument, Task};

impl Labeller {
    /// Each mention's types, best first.
    pub(super) fn typed<'a>(&'a self, recipe: &Recipe, text: &'a str, mentions: &[&Mention]) -> Result<Vec<Vec<Answer<'a>>>> {
        let claims = mentions.iter().map(|mention| Claim {
            is_common_noun: matches!(mention.kind, Kind::Term | Kind::Phrase),
            ..Claim::new(text, mention.bytes.clone(), None, self.schema.entities.iter())
        });
        Ok(self.judge.decide(recipe, claims)?.into_iter().map(|claim| claim.answers).collect())
    }

    pub(super) fn types(&self, sentence: &Sentence, survey: &Survey) -> Result<Vec<Labelled>> {
        let is_ner = self.task == Task::Ner;
        let is_wanted = |mention: &&Mention| match mention.kind {
            Kind::Given | Kind::Name | Kind::Term => true,
            Kind::InnerName => self.selection.nested,
            Kind::Phrase | Kind::Pronoun => !is_ner,
        };
        let mentions = Vec::from_iter(survey.mentions.iter().filter(is_wanted));
        let mut typed = Vec::new();
        for (&mention, mut answers) in mentions.iter().zip(self.typed(&self.recipe, &sentence.text, &mentions)?) {
            // The word "drugs" is not the name of a drug.
            let text = sentence.text[mention.bytes.clone()].to_lowercase();
            let is_label = |answer: &Answer| mention.kind == Kind::Term && text.strip_suffix('s').unwrap_or(&text) == answer.label.key_word;
            if self.is_clear(&answers) && !(is_ner && answers.iter().any(is_label)) {
                if !is_ner {
                    self.add_parents(&mut answers);
                }
                answers.retain(|answer| self.passes(answer));
                answers.truncate(self.selection.top_k.unwrap_or(if is_ner { 1 } else { usize::MAX }));
                typed.extend((!answers.is_empty()).then_some((mention, answers)));
            }
        }
        if is_ner && !self.selection.nested && sentence.given.is_none() {
            typed = flat(typed);
        }
        typed.sort_by_key(|(mention, _)| (mention.bytes.start, std::cmp::Reverse(mention.bytes.end)));
        let triples = typed.iter().flat_map(|(mention, answers)| {
            answers.iter().map(|answer| {
                let (subject, label) = (argument(sentence, mention, Some(&answer.label.name)), answer.label.name.clone());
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
                    Some(other) if other.score >= answer.score => {}
                    Some(other) => *other = Answer { label, ..answer.clone() },
                    None => answers.push(Answer { label, ..answer.clone() }),
                }
            }
        }
        answers.sort_by(|one, other| other.score.total_cmp(&one.score));
    }
}

/// Of mentions that overlap, the likeliest stays.
fn flat<'a, 'b>(mut typed: Vec<(&'a Mention, Vec<Answer<'b>>)>) -> Vec<(&'a Mention, Vec<Answer<'b>>)> {
    typed.sort_by(|one, other| other.1[0].score.total_cmp(&one.1[0].score));
    let mut kept: Vec<(&Mention, _)> = Vec::new();
    for (mention, answers) in typed {
        if kept.iter().all(|(other, _)| !overlap(&other.bytes, &mention.bytes)) {
            kept.push((mention, answers));
        }
    }
    kept
}
