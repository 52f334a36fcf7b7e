//! Checking triples from anywhere against a text.

use std::ops::Range;

use serde::Serialize;

use super::{Mode, ModelOptions};
use crate::error::{Error, Result};
use crate::mode::{Entailment, Vectors, similarity};
use crate::schema::{Entry, Label, Schema, Slots};
use crate::text::sentences;
use crate::triple::Evidence;

/// The characters of text that are read with a triple's likeliest sentence.
const PASSAGE: usize = 900;
/// Sentences tried for each triple.
const CANDIDATES: usize = 2;
/// What a sentence's cosine gains for each argument that it spells out.
const ARGUMENT_BONUS: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Supported,
    Contradicted,
    Silent,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub verdict: Verdict,
    /// The probability that the text supports the triple.
    pub score: f32,
    /// The triple as it was put into words.
    pub hypothesis: String,
    /// The sentence, or run of sentences, that supports or contradicts it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
}

pub struct Verifier {
    model: Entailment,
    vectors: Vectors,
    /// Words the relations that it has.
    schema: Option<Schema>,
}

impl Verifier {
    pub fn new(options: &ModelOptions, schema: Option<Schema>) -> Result<Self> {
        let (options, compute) = (options.with_default_role(Mode::Nli), options.compute(None)?);
        let source = options.source_for(Mode::Nli, "verify")?;
        let model = Entailment::load(&source, &compute)?;
        if !model.knows_contradiction() {
            return Err(Error::model(source, "it has no label for contradiction; choose a three-way NLI model"));
        }
        Ok(Self { model, vectors: options.vectors()?, schema })
    }

    pub fn verify(&self, text: &str, triples: &[[String; 3]]) -> Result<Vec<Finding>> {
        let found = Vec::from_iter(sentences("", text).iter().map(crate::document::Sentence::evidence));
        let bytes = Vec::from_iter(text.char_indices().map(|(byte, _)| byte).chain([text.len()]));
        let evidence = |run: Range<usize>| {
            let (start, end) = (found[run.start].start, found[run.end - 1].end);
            Evidence { index: run.start, start, end, text: text[bytes[start]..bytes[end]].to_owned() }
        };
        let hypotheses = Vec::from_iter(triples.iter().map(|triple| self.hypotheses(triple)));
        let texts = found.iter().map(|sentence| sentence.text.as_str());
        let vectors = self.vectors.of(texts.chain(hypotheses.iter().map(|all| all[0].as_str())).filter(|_| found.len() > 1))?;
        let lowered = Vec::from_iter(found.iter().map(|sentence| sentence.text.to_lowercase()));
        let findings = triples.iter().zip(&hypotheses).map(|([subject, _, object], hypotheses)| {
            let arguments = [subject, object].map(|argument| spoken(argument).to_lowercase());
            let nearness = |index: usize| {
                let spelt = arguments.iter().filter(|argument| lowered[index].contains(*argument)).count();
                similarity(&vectors[found[index].text.as_str()], &vectors[hypotheses[0].as_str()]) + ARGUMENT_BONUS * spelt as f32
            };
            let mut ranked = Vec::from_iter((0..found.len()).map(|index| (if found.len() > 1 { nearness(index) } else { 0.0 }, index)));
            ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
            // A sentence alone is the better evidence, but its pronouns may need its neighbours.
            let alone = ranked.iter().take(CANDIDATES).map(|&(_, index)| index..index + 1);
            let runs = alone.chain(ranked.first().map(|&(_, index)| around(&found, index)));
            self.judge(runs.map(evidence).collect(), hypotheses, &arguments[0])
        });
        findings.collect()
    }

    fn hypotheses(&self, [subject, relation, object]: &[String; 3]) -> Vec<String> {
        let known = self.schema.iter().flat_map(|schema| &schema.relations).find(|label| label.name == *relation);
        let label = known.cloned().unwrap_or_else(|| Label::relation(0, relation, &Entry::default()));
        let (subject, object) = (&spoken(subject), &spoken(object));
        label.templates.iter().map(|template| Slots { subject, object, ..Slots::default() }.fill(template)).collect()
    }

    /// The first premise that supports a hypothesis decides. The last is the widest.
    fn judge(&self, premises: Vec<Evidence>, hypotheses: &[String], subject: &str) -> Result<Finding> {
        let asked = Vec::from_iter(premises.iter().flat_map(|premise| hypotheses.iter().map(move |hypothesis| (premise, hypothesis))));
        let inferences = self.model.infer(&Vec::from_iter(asked.iter().map(|(premise, hypothesis)| (premise.text.clone(), (*hypothesis).clone()))))?;
        let results = || asked.iter().zip(&inferences);
        // NLI models call an unrelated text a contradiction, so a contradiction must at least name the subject.
        let names_subject = |premise: &Evidence| {
            let text = premise.text.to_lowercase();
            let words = Vec::from_iter(subject.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()));
            2 * words.iter().filter(|word| text.contains(**word)).count() >= words.len()
        };
        let supporting = results().find(|(_, inference)| inference.entails > 0.0).map(|(pair, _)| (Verdict::Supported, pair));
        let contradicting = results().find(|((premise, _), inference)| inference.contradicts > 0.0 && names_subject(premise));
        let decided = supporting.or(contradicting.map(|(pair, _)| (Verdict::Contradicted, pair)));
        let best = inferences.iter().map(|inference| inference.entails).fold(f32::MIN, f32::max);
        Ok(Finding {
            verdict: decided.map_or(Verdict::Silent, |(verdict, _)| verdict),
            score: (1000.0 / (1.0 + (-best).exp())).round() / 1000.0,
            hypothesis: decided.map_or(&hypotheses[0], |(_, (_, hypothesis))| hypothesis).clone(),
            evidence: decided.map(|(_, (premise, _))| (*premise).clone()),
        })
    }
}

/// A database writes `Aarhus_Airport` and `"1958"`.
fn spoken(argument: &str) -> String {
    argument.trim_matches('"').replace('_', " ")
}

/// The sentences around one that fit a passage, with those before it first.
fn around(sentences: &[Evidence], index: usize) -> Range<usize> {
    let start = (0..index).find(|&start| sentences[index].end - sentences[start].start <= PASSAGE * 2 / 3).unwrap_or(index);
    let fitting = sentences[index + 1..].iter().take_while(|sentence| sentence.end - sentences[start].start <= PASSAGE);
    start..index + 1 + fitting.count()
}
