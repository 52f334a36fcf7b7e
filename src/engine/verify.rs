//! Checking triples from anywhere against a text.

use std::ops::Range;

use serde::Serialize;

use super::{Mode, ModelOptions, default_model};
use crate::error::{Error, Result};
use crate::mode::{Entailment, Vectors};
use crate::model::kernels::rows::dot;
use crate::odds::{logistic, rounded};
use crate::schema::{Entry, Label, Schema, Slots, Wording};
use crate::text::{Language, sentences};
use crate::triple::Evidence;

/// The characters of text that are read with a triple's likeliest sentence.
const PASSAGE: usize = 900;
/// Sentences tried for each triple.
const CANDIDATES: usize = 2;
/// What a sentence's cosine gains for each argument that it spells out.
const ARGUMENT_BONUS: f32 = 0.3;
/// The log-odds by which a triple may trail its reverse, as one of a symmetric relation can.
const DIRECTION_SLACK: f32 = 0.5;
/// Log-odds. A triple put into words by rule reads oddly, which makes the model doubt true ones.
const SUPPORT_BIAS: f32 = 2.0;
/// The log-odds by which a text must add to "the subject has some such object", which is often true of anything.
const OTHER_OBJECT_LEAD: f32 = 2.5;

/// What a text says of a triple.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It states or implies the triple.
    Supported,
    /// It rules the triple out.
    Contradicted,
    /// It does neither.
    Silent,
}

/// The judgement of one triple.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// What the text says of it.
    pub verdict: Verdict,
    /// The probability that the text supports the triple.
    pub score: f32,
    /// The triple as it was put into words.
    pub hypothesis: String,
    /// The sentence, or run of sentences, that supports or contradicts it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
}

/// A triple in words.
struct Hypothesis {
    forward: String,
    /// With its arguments swapped, unless the relation is known to be symmetric.
    backward: String,
    /// With no particular object.
    open: String,
}

/// Checks given triples against a text.
pub struct Verifier {
    support: Entailment,
    /// Where `support` has only two labels.
    contradiction: Option<Entailment>,
    vectors: Vectors,
    /// Words the relations that it has.
    schema: Option<Schema>,
    /// The German models read English too.
    language: Language,
}

impl Verifier {
    /// Loads the models. A schema supplies the wordings of its relations.
    pub fn new(options: &ModelOptions, schema: Option<Schema>) -> Result<Self> {
        let (options, compute) = (options.with_default_role(Mode::Nli), options.compute(None)?);
        let support = Entailment::load(&options.source_for(Mode::Nli)?, &compute)?;
        let contradiction =
            (!support.knows_contradiction()).then(|| Entailment::load(&default_model("verify")?, &compute));
        Ok(Self {
            support,
            contradiction: contradiction.transpose()?,
            vectors: options.vectors()?,
            schema,
            language: options.language(),
        })
    }

    /// One finding for each (subject, relation, object), in order.
    pub fn verify(&self, text: &str, triples: &[[String; 3]]) -> Result<Vec<Finding>> {
        let language = Language::of_words(text.split(|c: char| !c.is_alphabetic()));
        if language != Language::English && language != self.language {
            let cause = format!("it looks like {}; give --lang {}", language.name(), language.code());
            return Err(Error::input("the text", cause));
        }
        let found = Vec::from_iter(sentences("", text).iter().map(crate::document::Sentence::evidence));
        let bytes = Vec::from_iter(text.char_indices().map(|(byte, _)| byte).chain([text.len()]));
        let evidence = |run: Range<usize>| {
            let (start, end) = (found[run.start].start, found[run.end - 1].end);
            Evidence { index: run.start, start, end, text: text[bytes[start]..bytes[end]].to_owned() }
        };
        let hypotheses = Vec::from_iter(triples.iter().map(|triple| self.hypotheses(triple)));
        let texts = found.iter().map(|sentence| sentence.text.as_str());
        let vectors = self
            .vectors
            .of(texts.chain(hypotheses.iter().map(|all| all[0].forward.as_str())).filter(|_| found.len() > 1))?;
        let lowered = Vec::from_iter(found.iter().map(|sentence| sentence.text.to_lowercase()));
        let findings = triples.iter().zip(&hypotheses).map(|([subject, _, object], hypotheses)| {
            let arguments = [subject, object].map(|argument| spoken(argument).to_lowercase());
            let nearness = |index: usize| {
                let spelt = arguments.iter().filter(|argument| lowered[index].contains(*argument)).count();
                dot(&vectors[found[index].text.as_str()], &vectors[hypotheses[0].forward.as_str()])
                    + ARGUMENT_BONUS * spelt as f32
            };
            let mut ranked = Vec::from_iter(
                (0..found.len()).map(|index| (if found.len() > 1 { nearness(index) } else { 0.0 }, index)),
            );
            ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
            // A sentence alone is the better evidence, but its pronouns may need its neighbours.
            let alone = ranked.iter().take(CANDIDATES).map(|&(_, index)| index..index + 1);
            let wide = ranked.first().map(|&(_, index)| around(&found, index));
            let runs = alone.chain(wide.filter(|run| run.len() > 1));
            self.judge(runs.map(evidence).collect(), hypotheses, &arguments)
        });
        findings.collect()
    }

    fn hypotheses(&self, [subject, relation, object]: &[String; 3]) -> Vec<Hypothesis> {
        let known = self.schema.iter().flat_map(|schema| &schema.relations).find(|label| label.name == *relation);
        let label = known.cloned().unwrap_or_else(|| Label::relation(0, relation, &Entry::default()));
        let (subject, object) = (&spoken(subject), &spoken(object));
        let forward = Slots { subject, object, ..Slots::default() };
        let backward =
            if label.entry.symmetric { forward } else { Slots { subject: object, object: subject, ..forward } };
        let open = Slots { object: &Wording::english().wording.anything, ..forward };
        let worded = |template: &String| Hypothesis {
            forward: forward.fill(template),
            backward: backward.fill(template),
            open: open.fill(template),
        };
        label.templates.iter().map(worded).collect()
    }

    /// The first premise that supports a hypothesis decides.
    fn judge(&self, premises: Vec<Evidence>, hypotheses: &[Hypothesis], arguments: &[String; 2]) -> Result<Finding> {
        let finding = |verdict, log_odds: f32, hypothesis: &String, evidence: Option<&Evidence>| Finding {
            verdict,
            score: rounded(logistic(log_odds), 3),
            hypothesis: hypothesis.clone(),
            evidence: evidence.cloned(),
        };
        let asked =
            || premises.iter().flat_map(|premise| hypotheses.iter().map(move |hypothesis| (premise, hypothesis)));
        let mut best = f32::MIN;
        for (premise, Hypothesis { forward, backward, .. }) in asked() {
            let found = self.support.infer(&[forward, backward].map(|text| (premise.text.clone(), text.clone())))?;
            // NLI models often accept a triple back to front, though they prefer it the right way round.
            best =
                best.max((found[0].entails + SUPPORT_BIAS).min(found[0].entails - found[1].entails + DIRECTION_SLACK));
            if best > 0.0 {
                return Ok(finding(Verdict::Supported, best, forward, Some(premise)));
            }
        }
        // They also call an unrelated text a contradiction, so it must name the subject, and name the object or give another.
        let model = self.contradiction.as_ref().unwrap_or(&self.support);
        for (premise, Hypothesis { forward, open, .. }) in
            asked().filter(|(premise, _)| names(&premise.text, &arguments[0]))
        {
            let gives_another = || {
                let alone = Slots { subject: &arguments[0], ..Slots::default() }.mentions_alone();
                let found = self.support.infer(&[premise.text.clone(), alone].map(|text| (text, open.clone())))?;
                Result::<_>::Ok(found[0].entails > found[1].entails.max(0.0) + OTHER_OBJECT_LEAD)
            };
            let is_addressed = names(&premise.text, &arguments[1]) || gives_another()?;
            if is_addressed && model.infer(&[(premise.text.clone(), forward.clone())])?[0].contradicts > 0.0 {
                return Ok(finding(Verdict::Contradicted, best, forward, Some(premise)));
            }
        }
        Ok(finding(Verdict::Silent, best, &hypotheses[0].forward, None))
    }
}

/// A database writes `Aarhus_Airport` and `"1958"`.
fn spoken(argument: &str) -> String {
    argument.trim_matches('"').replace('_', " ")
}

/// The sentences around one that fit a passage, with those before it first.
fn around(sentences: &[Evidence], index: usize) -> Range<usize> {
    let start =
        (0..index).find(|&start| sentences[index].end - sentences[start].start <= PASSAGE * 2 / 3).unwrap_or(index);
    let fitting = sentences[index + 1..].iter().take_while(|sentence| sentence.end - sentences[start].start <= PASSAGE);
    start..index + 1 + fitting.count()
}

/// Whether a text has at least half the words of an argument, which is in lower case.
fn names(text: &str, argument: &str) -> bool {
    let words =
        Vec::from_iter(argument.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()));
    let text = text.to_lowercase();
    2 * words.iter().filter(|word| text.contains(**word)).count() >= words.len()
}
