//! Matching the words by which the search links a pair to the labels' aliases.

use std::sync::Arc;

use super::{Answerer, Claim, Term, Terms, Vectors, similarity};
use crate::error::Result;
use crate::schema::{Form, Label, Schema, Wording, plain_words};

struct Alias {
    text: String,
    vector: Vec<f32>,
    /// The label's subject does the deed, as in "acquired" and unlike in "founded by" or "founder".
    subject_acts: bool,
}

pub(super) struct Aliases {
    vectors: Arc<Vectors>,
    /// By label.
    aliases: Vec<Vec<Alias>>,
}

impl Aliases {
    pub fn new(vectors: Arc<Vectors>, schema: &Schema) -> Result<Self> {
        let (english, known) = (
            Wording::english(),
            vectors.of(schema.relations.iter().flat_map(|label| &label.aliases).map(String::as_str))?,
        );
        let alias = |text: &String| Alias {
            text: text.clone(),
            vector: known[text.as_str()].clone(),
            subject_acts: !english.is_passive(text) && english.form(&plain_words(text)) != Form::Noun,
        };
        let of_label = |label: &Label| label.form.map_or_else(Vec::new, |_| label.aliases.iter().map(alias).collect());
        Ok(Self { aliases: schema.labels().map(of_label).collect(), vectors })
    }
}

impl Answerer for Aliases {
    fn answer(&self, claims: &mut [Claim], _: &Terms) -> Result<()> {
        let phrases = Vec::from_iter(claims.iter().filter_map(|claim| Some(claim.link.as_ref()?.phrase.clone())));
        let vectors = self.vectors.of(phrases.iter().map(String::as_str))?;
        for Claim { link, answers, is_common_noun, .. } in claims {
            let Some(link) = link else { continue };
            let subject_acts = link.is_forward != Wording::english().is_passive(&link.phrase);
            for answer in answers {
                let near = self.aliases[answer.label.index]
                    .iter()
                    .map(|alias| (similarity(&vectors[link.phrase.as_str()], &alias.vector), alias));
                let Some((nearness, alias)) = near.max_by(|one, other| one.0.total_cmp(&other.0)) else { continue };
                answer.terms[Term::Link] = link.probability;
                answer.terms[Term::LinkLabel] = nearness;
                answer.terms[Term::LooseNoun] = f32::from(*is_common_noun) * (1.0 - nearness);
                answer.terms[Term::LinkDirection] =
                    f32::from(alias.subject_acts != subject_acts && !answer.label.entry.symmetric);
                answer.asked = Some(format!("{} ≈ {}", link.phrase, alias.text));
            }
        }
        Ok(())
    }
}
