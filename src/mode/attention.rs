//! Matching the words by which the search links a pair to the labels' aliases.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Answer, Answerer, Claim, Filler, Link, Slot, Term, Terms, Vectors};
use crate::error::Result;
use crate::model::kernels::rows::dot;
use crate::schema::{Form, Label, Schema, Wording};
use crate::text::Language;

struct Alias {
    vector: Vec<f32>,
    /// The label's subject does the deed, as in "acquired" and unlike in "founded by" or "founder".
    subject_acts: bool,
}

pub(super) struct Aliases {
    vectors: Arc<Vectors>,
    /// Those of the schema, by their text.
    known: BTreeMap<String, Alias>,
}

fn aliases<'a>(
    vectors: &Vectors,
    language: Language,
    texts: impl Iterator<Item = &'a String>,
) -> Result<BTreeMap<String, Alias>> {
    let alias = |(text, vector): (&str, _)| {
        let wording = Wording::of(language.of_labels(text));
        let subject_acts = !wording.is_passive(text) && wording.form(&wording.spoken(text)) != Form::Noun;
        (text.to_owned(), Alias { vector, subject_acts })
    };
    Ok(vectors.of(texts.map(String::as_str))?.into_iter().map(alias).collect())
}

impl Aliases {
    pub fn new(vectors: Arc<Vectors>, schema: &Schema) -> Result<Self> {
        let language = schema.relations.first().map(|label| label.language).unwrap_or_default();
        Ok(Self {
            known: aliases(&vectors, language, schema.relations.iter().flat_map(|label| &label.aliases))?,
            vectors,
        })
    }
}

/// `phrase` is the link's vector.
fn compare<'a>(link: &Link, phrase: &[f32], alias: impl Fn(&String) -> Option<&'a Alias>, answer: &mut Answer) {
    let Label { aliases, entry, form: Some(_), .. } = answer.label else { return };
    let near = aliases.iter().filter_map(|text| alias(text).map(|alias| (dot(phrase, &alias.vector), text, alias)));
    let Some((nearness, text, alias)) = near.max_by(|one, other| one.0.total_cmp(&other.0)) else { return };
    let is_passive = Language::ALL.into_iter().any(|language| Wording::of(language).is_passive(&link.phrase));
    let subject_acts = link.is_forward != is_passive;
    answer.terms[Term::Link] = link.probability;
    answer.terms[Term::LinkLabel] = nearness;
    answer.terms[Term::LooseNoun] = answer.terms[Term::CommonNoun] * (1.0 - nearness);
    answer.terms[Term::LinkDirection] = f32::from(alias.subject_acts != subject_acts && !entry.symmetric);
    answer.asked = Some(format!("{} ≈ {text}", link.phrase));
}

impl Answerer for Aliases {
    fn answer(&self, claims: &mut [Claim], _: &Terms) -> Result<()> {
        let phrases = Vec::from_iter(claims.iter().filter_map(|claim| Some(claim.link.as_ref()?.phrase.clone())));
        let vectors = self.vectors.of(phrases.iter().map(String::as_str))?;
        for Claim { link, answers, .. } in claims {
            let Some(link) = link else { continue };
            answers
                .iter_mut()
                .for_each(|answer| compare(link, &vectors[&*link.phrase], |text| self.known.get(text), answer));
        }
        Ok(())
    }

    fn fill(&self, slots: &mut [Slot], _: &Terms) -> Result<()> {
        for Slot { label, fillers, .. } in slots {
            // A document may bring a relation of its own.
            let new = aliases(
                &self.vectors,
                label.language,
                label.aliases.iter().filter(|text| !self.known.contains_key(*text)),
            )?;
            let phrases =
                Vec::from_iter(fillers.iter().filter_map(|filler| Some(filler.link.as_ref()?.phrase.clone())));
            let vectors = self.vectors.of(phrases.iter().map(String::as_str))?;
            for Filler { link, answer, .. } in fillers {
                let Some(link) = link else { continue };
                compare(link, &vectors[&*link.phrase], |text| self.known.get(text).or(new.get(text)), answer);
            }
        }
        Ok(())
    }
}
