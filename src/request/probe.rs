//! From subjects or clozes to exactly one result for each.

use std::sync::Arc;

use serde::Serialize;

use super::Inquiry;
use super::inquiry::{NEEDS_SUBJECTS, TAKES_NO_SUBJECT, refusal};
use crate::error::{Error, Result};
use crate::probe::{Cloze, Ensemble, Prober, Question, Reply, Template};
use crate::triple::FORMAT_VERSION;

/// Texts that are answered before any is given. A caller with a stream gains nothing by passing more at a time.
pub const TEXTS_AT_ONCE: usize = 768;

/// Questions, suited to the models that answer them.
pub struct Probe {
    probers: Arc<[Prober]>,
    /// By question, then by model.
    questions: Vec<Vec<Question>>,
    manner: Question,
    trained: Vec<Trained>,
}

/// What one model made of the training facts.
#[derive(Clone, Debug, Serialize)]
pub struct Trained {
    /// As the user wrote it.
    pub model: String,
    /// The facts that it read.
    pub read: usize,
    /// The facts that there were.
    pub facts: usize,
    /// Those that it chose, with their weights.
    pub templates: Vec<(String, f32)>,
}

/// One model's answers to one cloze: a line of `t2t probe --format jsonl`.
#[derive(Clone, Debug, Serialize)]
pub struct ProbeLine {
    v: u32,
    /// As the user wrote it.
    pub model: String,
    /// With the first template, if there are several.
    pub cloze: String,
    /// What `[X]` stood for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// The answers.
    #[serde(flatten)]
    pub reply: Reply,
}

impl Probe {
    /// Trains on the inquiry's facts, if it has any. The models are from [`Prober::all`], and probes may share them.
    pub fn new(inquiry: Inquiry, probers: Arc<[Prober]>) -> Result<Self> {
        let (facts, mut trained) = (Vec::from_iter(&inquiry.facts), Vec::new());
        let mut suit = |question: &Question, prober: &Prober| {
            let mut question = question.suited_to(prober);
            if !facts.is_empty() {
                let read = question.train(prober, &facts, inquiry.train_limit)?;
                let Ensemble { templates, mix } = &question.ensemble;
                let templates = templates.iter().map(Template::to_string).zip(mix.templates.iter().copied()).collect();
                trained.push(Trained { model: prober.name.clone(), read, facts: facts.len(), templates });
            }
            Ok(question)
        };
        let by_model = |question| probers.iter().map(|prober| suit(question, prober)).collect();
        let questions = inquiry.questions.iter().map(by_model).collect::<Result<_>>()?;
        Ok(Self { probers, questions, manner: inquiry.manner, trained })
    }

    /// Empty without `--train`.
    pub fn trained(&self) -> &[Trained] {
        &self.trained
    }

    /// One result for each text, in order: a line for each model. An [`Error::Input`] is that text's alone.
    ///
    /// The texts are subjects if the options have templates, and clozes otherwise.
    /// If the options have several clozes with `[X]`, each is asked about all the subjects in turn.
    pub fn ask<'a>(&'a self, texts: &'a [String]) -> impl Iterator<Item = Result<Vec<ProbeLine>>> + 'a {
        let questions = self.questions.iter().map(Some).chain(self.questions.is_empty().then_some(None));
        questions.flat_map(move |question| {
            texts.chunks(TEXTS_AT_ONCE).flat_map(move |texts| {
                each(texts, &|texts| match question {
                    Some(by_model) => self.about(by_model, texts),
                    None => self.filled(texts),
                })
            })
        })
    }

    /// Roughly the bytes that the models read to answer one text, for a caller that must bound its work.
    pub fn bytes_read(&self, text: &str) -> usize {
        let Question { context, candidates, most_pieces, top_k, .. } = &self.manner;
        let bytes = |template: &Template, subject: &str, peers: usize| {
            let slots = template.slots() as u32;
            let passes = match (candidates.len(), most_pieces * template.slots()) {
                (0, 1) => 1,
                // A beam for each pattern of lengths, and then each template judges what all have proposed.
                (0, pieces) => most_pieces.saturating_pow(slots).saturating_mul((pieces + peers) * top_k),
                (listed, _) => listed.saturating_pow(slots),
            };
            let wording = template.to_string();
            passes.saturating_mul(context.len() + wording.len() + wording.matches("[X]").count() * subject.len())
        };
        let asked = self.questions.iter().flatten().map(|question| &question.ensemble.templates);
        let asked = asked.flat_map(|all| all.iter().map(|template| bytes(template, text, all.len())));
        let cloze = text.parse().ok().filter(|_| self.questions.is_empty());
        let own = cloze.map(|cloze| bytes(&cloze, "", 1).saturating_mul(self.probers.len()));
        asked.chain(own).fold(1, usize::saturating_add)
    }

    /// By model, then by subject.
    fn about(&self, by_model: &[Question], subjects: &[String]) -> Result<Vec<Vec<ProbeLine>>> {
        let subjects = Vec::from_iter(subjects.iter().map(String::as_str));
        let lines = self.probers.iter().zip(by_model).map(|(prober, question)| {
            let template = &question.ensemble.templates[0];
            if !template.has_subject() && subjects.iter().any(|subject| !subject.is_empty()) {
                return Err(refusal(template, TAKES_NO_SUBJECT));
            }
            if template.has_subject() && subjects.iter().any(|subject| subject.trim().is_empty()) {
                return Err(Error::input(format!("{:.200?}", template.to_string()), "a subject is empty"));
            }
            let replies = subjects.iter().zip(question.ask(prober, &subjects)?);
            Ok(replies.map(|(subject, reply)| line(prober, &template.cloze(subject, ""), subject, reply)).collect())
        });
        lines.collect()
    }

    /// By model, then by cloze.
    fn filled(&self, texts: &[String]) -> Result<Vec<Vec<ProbeLine>>> {
        let Question { context, candidates, scoring, most_pieces, top_k, .. } = &self.manner;
        let cloze = |text: &String| match text.parse::<Template>() {
            Ok(template) if !template.has_subject() => Ok(template.cloze("", context)),
            Ok(template) => Err(Error::input("a cloze", refusal(&template, NEEDS_SUBJECTS))),
            Err(cause) => Err(Error::input("a cloze", cause)),
        };
        let clozes = texts.iter().map(cloze).collect::<Result<Vec<_>>>()?;
        let lines = self.probers.iter().map(|prober| {
            let mut found = Vec::new();
            for alike in clozes.chunk_by(|one, other| one.slots() == other.slots()) {
                found.extend(match candidates.is_empty() {
                    true => prober.fill(alike, *most_pieces, *top_k)?,
                    false => prober.rank(alike, candidates, *scoring, *top_k)?,
                });
            }
            let replies = found.into_iter().map(|answers| Reply { answers, consistency: None });
            Ok(clozes.iter().zip(replies).map(|(cloze, reply)| line(prober, cloze, "", reply)).collect())
        });
        lines.collect()
    }
}

fn line(prober: &Prober, cloze: &Cloze, subject: &str, reply: Reply) -> ProbeLine {
    let subject = (!subject.is_empty()).then(|| subject.to_owned());
    ProbeLine { v: FORMAT_VERSION, model: prober.name.clone(), cloze: cloze.to_string(), subject, reply }
}

/// Turns lines by model into results by text. Halving finds a text at fault, and the others are answered.
fn each(texts: &[String], ask: &impl Fn(&[String]) -> Result<Vec<Vec<ProbeLine>>>) -> Vec<Result<Vec<ProbeLine>>> {
    match ask(texts) {
        Ok(by_model) => {
            let mut by_model = Vec::from_iter(by_model.into_iter().map(Vec::into_iter));
            texts.iter().map(|_| Ok(by_model.iter_mut().filter_map(Iterator::next).collect())).collect()
        }
        Err(_) if texts.len() > 1 => texts.chunks(texts.len().div_ceil(2)).flat_map(|half| each(half, ask)).collect(),
        Err(error) => vec![Err(error)],
    }
}
