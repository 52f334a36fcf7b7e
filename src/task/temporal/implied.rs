//! The place in a story of an event that its text only implies: it is where the text starts to entail it.

use rayon::prelude::*;

use super::Judgement;
use crate::error::Result;
use crate::mode::{Entailment, Vectors};
use crate::model::kernels::rows::dot;
use crate::odds::softmax;
use crate::task::document::Parsed;

/// A sentence is read with this many before it.
const RECALLED: usize = 4;
/// The log-odds that no text at all entails the event.
const UNSUPPORTED: f32 = -6.0;
const ENTAILMENT_SHARPNESS: f32 = 0.7;
const LIKENESS_SHARPNESS: f32 = 8.0;

/// For each sentence: that the event starts before it, and that it ends before it.
pub fn place(event: &str, sentences: &[Parsed], model: &Entailment, vectors: &Vectors) -> Result<Vec<[Judgement; 2]>> {
    let texts = Vec::from_iter(sentences.iter().map(|parsed| parsed.sentence.text.as_str()));
    let event = event.trim().trim_end_matches('.');
    let read = (0..texts.len()).into_par_iter().map(|place| {
        let premise = texts[place.saturating_sub(RECALLED)..=place].join(" ");
        Ok(model.infer(&[(premise, format!("{event}."))])?[0].entails)
    });
    let entailed = read.collect::<Result<Vec<f32>>>()?;
    let gains = std::iter::once(&UNSUPPORTED)
        .chain(&entailed)
        .zip(&entailed)
        .map(|(before, now)| ENTAILMENT_SHARPNESS * (now - before));
    let vectors = vectors.of(texts.iter().copied().chain([event]))?;
    let likenesses = texts.iter().map(|text| LIKENESS_SHARPNESS * dot(&vectors[text], &vectors[event]));
    let [entailed, similar] = [softmax(gains), softmax(likenesses)].map(|shares| {
        // The share of the sentences before each, less that of those after it.
        let leads = shares
            .iter()
            .scan(0.0, |before, share| Some(2.0 * std::mem::replace(before, *before + share) + share - 1.0));
        Vec::from_iter(leads)
    });
    let judged = |place: usize| {
        let along = if texts.len() > 1 { place as f32 / (texts.len() - 1) as f32 - 0.5 } else { 0.0 };
        let terms =
            vec![("entailed-by", entailed[place]), ("similar-to", similar[place]), ("place", along), ("bias", 1.0)];
        ["start", "end"].map(|name| Judgement::new(name, terms.clone()))
    };
    Ok((0..texts.len()).map(judged).collect())
}
