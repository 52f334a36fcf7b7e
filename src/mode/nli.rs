//! Entailment of a label's hypothesis.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::window::windows;
use super::{Answerer, Claim, Filler, Slot, Term, Terms, answers};
use crate::error::{Error, Result};
use crate::model::heads::Classifier;
use crate::model::{Compute, ModelSource};
use crate::odds::log_sum_exp;
use crate::schema::{Schema, Slots};

/// An NLI model.
pub struct Entailment {
    classifier: Classifier,
    entailment: usize,
    contradiction: Option<usize>,
}

/// Log-odds. Of a premise's windows, the one that says most counts.
#[derive(Clone, Copy, Debug)]
pub struct Inference {
    pub entails: f32,
    pub contradicts: f32,
}

impl Entailment {
    pub fn load(source: &ModelSource, compute: &Compute) -> Result<Self> {
        let classifier = Classifier::load(source, compute)?;
        let find = |start: &str| classifier.labels.iter().position(|label| label.starts_with(start));
        let entailment = find("entail").ok_or_else(|| {
            let labels = classifier.labels.join(", ");
            Error::model(source, format!("none of its labels ({labels}) is entailment; choose a model trained for NLI"))
        })?;
        Ok(Self { entailment, contradiction: find("contradict"), classifier })
    }

    pub fn knows_contradiction(&self) -> bool {
        self.contradiction.is_some()
    }

    /// For each premise and hypothesis. A pair that repeats is read once.
    pub fn infer(&self, pairs: &[(String, String)]) -> Result<Vec<Inference>> {
        let ((tokenizer, window), mut sequences, mut rows) = (self.classifier.tokenizer(), Vec::new(), BTreeMap::new());
        for pair in pairs {
            if !rows.contains_key(pair) {
                let (premise, hypothesis, start) = (tokenizer.text(&pair.0), tokenizer.text(&pair.1), sequences.len());
                let parts = windows(premise.len(), hypothesis.len(), window)?;
                sequences.extend(parts.map(|part| tokenizer.marked(&premise[part], Some(&hypothesis))));
                rows.insert(pair, start..sequences.len());
            }
        }
        let logits = self.classifier.logits(&sequences)?;
        let best = |pair, class: usize| {
            let log_odds = |logits: &Vec<f32>| {
                logits[class]
                    - log_sum_exp((0..logits.len()).filter(|&other| other != class).map(|other| logits[other]))
            };
            logits[rows[pair].clone()].iter().map(log_odds).fold(f32::MIN, f32::max)
        };
        let inference = |pair| Inference {
            entails: best(pair, self.entailment),
            contradicts: self.contradiction.map_or(f32::MIN, |class| best(pair, class)),
        };
        Ok(pairs.iter().map(inference).collect())
    }
}

pub(super) struct Nli {
    model: Entailment,
    /// By label: what the model says of it with no content. It is measured when first needed.
    biases: Vec<OnceLock<f32>>,
}

impl Nli {
    pub fn new(model: Entailment, schema: &Schema) -> Self {
        Self { model, biases: schema.labels().map(|_| OnceLock::new()).collect() }
    }

    fn log_odds(&self, pairs: impl Iterator<Item = (String, String)>) -> Result<std::vec::IntoIter<f32>> {
        let inferences = self.model.infer(&Vec::from_iter(pairs))?;
        Ok(Vec::from_iter(inferences.iter().map(|inference| inference.entails)).into_iter())
    }
}

fn stated(slots: Slots, templates: &[String]) -> impl Iterator<Item = (String, String)> {
    templates.iter().map(move |template| (slots.context.to_owned(), slots.fill(template)))
}

impl Answerer for Nli {
    fn answer(&self, claims: &mut [Claim], wanted: &Terms) -> Result<()> {
        let mut all = Vec::from_iter(answers(claims));
        let mut found =
            self.log_odds(all.iter().flat_map(|(slots, answer)| stated(*slots, &answer.label.templates)))?;
        let mut best_templates = Vec::new();
        for (slots, answer) in &mut all {
            let tried = answer.label.templates.iter().zip(&mut found);
            let (template, log_odds) =
                tried.max_by(|one, other| one.1.total_cmp(&other.1)).expect("a label has a template");
            (answer.terms[Term::Nli], answer.asked) = (log_odds, Some(slots.fill(template)));
            best_templates.push(template);
        }
        if wanted.has(Term::NliParaphrases) {
            let mut found =
                self.log_odds(all.iter().flat_map(|(slots, answer)| stated(*slots, &answer.label.paraphrases)))?;
            for (_, answer) in &mut all {
                let count = answer.label.paraphrases.len();
                answer.terms[Term::NliParaphrases] = found.by_ref().take(count).sum::<f32>() / count.max(1) as f32;
            }
        }
        if wanted.has(Term::NliMentions) {
            let mut entailed = Vec::from_iter(
                all.iter_mut().zip(best_templates).filter(|((_, answer), _)| answer.terms[Term::Nli] > 0.0),
            );
            let pairs = entailed.iter().map(|((slots, _), template)| (slots.mentions_alone(), slots.fill(template)));
            let found = self.log_odds(pairs)?;
            entailed
                .iter_mut()
                .zip(found)
                .for_each(|(((_, answer), _), log_odds)| answer.terms[Term::NliMentions] = log_odds);
        }
        if wanted.has(Term::NliLabel) {
            let new = Vec::from_iter(
                all.iter().map(|(_, answer)| answer.label).filter(|label| self.biases[label.index].get().is_none()),
            );
            let found = self.log_odds(new.iter().flat_map(|label| stated(Slots::blank(), &label.templates[..1])))?;
            new.iter().zip(found).for_each(|(label, bias)| _ = self.biases[label.index].set(bias));
            all.iter_mut()
                .for_each(|(_, answer)| answer.terms[Term::NliLabel] = *self.biases[answer.label.index].wait());
        }
        Ok(())
    }

    fn fill(&self, slots: &mut [Slot], _: &Terms) -> Result<()> {
        let hypotheses = slots.iter().flat_map(|slot| {
            let filled = |filler: &Filler| Slots { object: &slot.text[filler.bytes.clone()], ..slot.slots() };
            slot.fillers.iter().flat_map(move |filler| stated(filled(filler), &slot.label.templates[..1]))
        });
        let found = self.log_odds(hypotheses)?;
        let fillers = slots.iter_mut().flat_map(|slot| &mut slot.fillers);
        fillers.zip(found).for_each(|(filler, log_odds)| filler.answer.terms[Term::Nli] = log_odds);
        Ok(())
    }
}
