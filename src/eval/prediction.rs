//! A system's triples, reduced to what the scorers read.

use std::path::Path;

use crate::error::Result;
use crate::io::parse::{Parsed, fields, for_each_line};
use crate::triple::Triple;

/// One extracted triple. The scorers split its slots into words at white space.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// The sentence's text, however it is spaced and punctuated, or the id that BenchIE gives it.
    pub sentence: String,
    pub subject: String,
    pub relation: String,
    /// Empty for a clause that has none.
    pub object: String,
    pub score: f32,
}

impl From<&Triple> for Prediction {
    fn from(triple: &Triple) -> Self {
        Self {
            sentence: triple.sentence.text.clone(),
            subject: triple.subject.text.clone(),
            relation: triple.relation.text.clone(),
            object: triple.object.text.clone(),
            score: triple.score,
        }
    }
}

impl Prediction {
    pub(super) fn slots(&self) -> [&str; 3] {
        [&self.subject, &self.relation, &self.object]
    }
}

/// Reads t2t's JSON Lines, CaRB's tab-separated form (sentence, confidence, relation, arguments) or BenchIE's
/// (sentence id, subject, relation, object). BenchIE's form has no confidence, so each of its triples scores 1.
pub fn read_predictions(path: &Path) -> Result<Vec<Prediction>> {
    let mut predictions = Vec::new();
    for_each_line(path, |line| parse(line).map(|prediction| predictions.push(prediction)))?;
    Ok(predictions)
}

fn parse(line: &str) -> Parsed<Prediction> {
    // A tokenised sentence may open with a brace too, but then its line has tabs.
    if line.starts_with('{') && !line.contains('\t') {
        let triple: Triple = serde_json::from_str(line).map_err(|error| format!("not a t2t triple: {error}"))?;
        return Ok(Prediction::from(&triple));
    }
    let fields = fields(line);
    let (sentence, score, subject, relation, objects) = match fields.as_slice() {
        [id, subject, relation, objects @ ..] if id.parse::<u64>().is_ok() => (id, 1.0, subject, relation, objects),
        [sentence, confidence, relation, arguments @ ..] => {
            let score = confidence.parse::<f32>().ok().filter(|score| score.is_finite());
            let score = score.ok_or_else(|| format!("the confidence {confidence:?} is not a finite number"))?;
            let (subject, objects) = arguments.split_first().unwrap_or((&"", &[]));
            (sentence, score, subject, relation, objects)
        }
        _ => {
            return Err("expected a JSON triple, or tab-separated fields: sentence, confidence, relation and \
                        arguments, or sentence id, subject, relation and object"
                .into());
        }
    };
    Ok(Prediction {
        sentence: sentence.to_string(),
        subject: subject.to_string(),
        relation: relation.to_string(),
        object: objects.join(" "),
        score,
    })
}
