//! Similarity between a label's gloss and the text.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::window::windows;
use super::{Answerer, Claim, Filler, Slot, Term, Terms};
use crate::error::Result;
use crate::model::heads::Embedder;
use crate::model::kernels::rows::{add_to, dot, make_unit};
use crate::schema::Schema;

/// Texts as unit vectors.
pub struct Vectors(pub Embedder);

impl Vectors {
    /// A text that repeats is read once.
    pub fn of<'a>(&self, texts: impl IntoIterator<Item = &'a str>) -> Result<BTreeMap<&'a str, Vec<f32>>> {
        let (encoder, mut sequences, mut counts) = (&self.0.0, Vec::new(), Vec::new());
        let mut vectors = BTreeMap::from_iter(texts.into_iter().map(|text| (text, vec![0.0; encoder.width()])));
        for ids in vectors.keys().map(|text| encoder.tokenizer.text(text)) {
            let parts = Vec::from_iter(windows(ids.len(), 0, encoder.window())?);
            counts.push(parts.len());
            sequences.extend(parts.into_iter().map(|part| encoder.tokenizer.marked(&ids[part], None)));
        }
        let mut sums = self.0.sums(&sequences)?.into_iter();
        for (vector, count) in vectors.values_mut().zip(counts) {
            sums.by_ref().take(count).for_each(|sum| add_to(vector, &sum));
            make_unit(vector);
        }
        Ok(vectors)
    }
}

pub(super) struct Embed {
    vectors: Arc<Vectors>,
    /// By label.
    glosses: Vec<Vec<f32>>,
}

impl Embed {
    pub fn new(vectors: Arc<Vectors>, schema: &Schema) -> Result<Self> {
        let glosses = vectors.of(schema.labels().map(|label| label.gloss.as_str()))?;
        Ok(Self { glosses: schema.labels().map(|label| glosses[label.gloss.as_str()].clone()).collect(), vectors })
    }
}

impl Answerer for Embed {
    fn answer(&self, claims: &mut [Claim], wanted: &Terms) -> Result<()> {
        let views = claims.iter().map(|claim| {
            let (text, subject, target) = (claim.text, &claim.subject, claim.target());
            let between = text.get(subject.end.min(target.end)..subject.start.max(target.start)).unwrap_or_default();
            let views =
                [(Term::EmbedContext, text), (Term::EmbedMention, &text[target]), (Term::EmbedBetween, between.trim())];
            Vec::from_iter(views.into_iter().filter(|&(term, _)| wanted.has(term)))
        });
        let views = Vec::from_iter(views);
        let vectors = self.vectors.of(views.iter().flatten().map(|&(_, text)| text))?;
        for (claim, views) in claims.iter_mut().zip(&views) {
            for &(term, text) in views {
                let vector = &vectors[text];
                claim
                    .answers
                    .iter_mut()
                    .for_each(|answer| answer.terms[term] = dot(vector, &self.glosses[answer.label.index]));
            }
        }
        Ok(())
    }

    fn fill(&self, slots: &mut [Slot], _: &Terms) -> Result<()> {
        for Slot { text, label, fillers, .. } in slots {
            let vectors =
                self.vectors.of(fillers.iter().map(|filler| &text[filler.bytes.clone()]).chain([&*label.gloss]))?;
            for Filler { bytes, answer, .. } in fillers {
                answer.terms[Term::EmbedMention] = dot(&vectors[&text[bytes.clone()]], &vectors[&*label.gloss]);
            }
        }
        Ok(())
    }
}
