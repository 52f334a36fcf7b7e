//! The probability of a label's key word in a cloze.

use std::collections::BTreeMap;

use super::{Answerer, Claim, Term, Terms, log_sum_exp};
use crate::error::Result;
use crate::model::Pieces;
use crate::model::heads::MaskFiller;
use crate::schema::{Label, Schema, Slots};

const MASK: &str = "{mask}";
/// Clozes whose distributions over the vocabulary are held at a time.
const CLOZES_AT_ONCE: usize = 64;

pub(super) struct Prompt {
    model: MaskFiller,
    /// By label: the pieces of its key word, and for a type those of the plural too.
    spellings: Vec<Vec<Vec<u32>>>,
    /// By label: its score with no content.
    biases: Vec<f32>,
}

impl Prompt {
    pub fn new(model: MaskFiller, schema: &Schema) -> Result<Self> {
        let spell = |label: &Label| {
            let plural = label.form.is_none().then(|| plural(&label.key_word));
            let words = std::iter::once(&label.key_word).chain(&plural);
            words.map(|word| model.encoder.tokenizer.text(&format!(" {word}"))).collect()
        };
        let mut prompt = Self { spellings: schema.labels().map(spell).collect(), model, biases: Vec::new() };
        prompt.biases = prompt.scores(&[(Slots::blank(), schema.labels().collect())])?.remove(0);
        Ok(prompt)
    }

    /// As much of the text on either side of the mask as the window holds.
    fn pieces(&self, slots: &Slots, cloze: &str) -> Pieces {
        let (encoder, (before, after)) = (&self.model.encoder, cloze.split_once(MASK).unwrap_or((cloze, "")));
        let (before, after) =
            (encoder.tokenizer.text(slots.fill(before).trim_end()), encoder.tokenizer.text(&slots.fill(after)));
        let side = encoder.window().saturating_sub(3) / 2;
        let ids = [&before[before.len().saturating_sub(side)..], &[self.model.mask], &after[..after.len().min(side)]];
        encoder.tokenizer.marked(&ids.concat(), None)
    }

    /// Each label's mean over its clozes. Types share theirs, so a mention takes two passes however many there are.
    fn scores(&self, claims: &[(Slots, Vec<&Label>)]) -> Result<Vec<Vec<f32>>> {
        let mut users: BTreeMap<(usize, &str), Vec<usize>> = BTreeMap::new();
        for (claim, (_, labels)) in claims.iter().enumerate() {
            for (place, label) in labels.iter().enumerate() {
                label.clozes.iter().for_each(|cloze| users.entry((claim, cloze)).or_default().push(place));
            }
        }
        let mut scores = Vec::from_iter(claims.iter().map(|(_, labels)| vec![0.0; labels.len()]));
        for clozes in Vec::from_iter(users).chunks(CLOZES_AT_ONCE) {
            let sequences =
                Vec::from_iter(clozes.iter().map(|&((claim, cloze), _)| self.pieces(&claims[claim].0, cloze)));
            for (((claim, _), places), all) in clozes.iter().zip(self.model.log_probabilities(&sequences)?) {
                for &place in places {
                    let label = claims[*claim].1[place];
                    // One mask cannot spell a word of several pieces, so their mean stands in for it.
                    let mean =
                        |ids: &Vec<u32>| ids.iter().map(|&id| all[id as usize]).sum::<f32>() / ids.len().max(1) as f32;
                    scores[*claim][place] +=
                        log_sum_exp(self.spellings[label.index].iter().map(mean)) / label.clozes.len() as f32;
                }
            }
        }
        Ok(scores)
    }
}

impl Answerer for Prompt {
    fn answer(&self, claims: &mut [Claim], _: &Terms) -> Result<()> {
        let asked =
            claims.iter().map(|claim| (claim.slots(), claim.answers.iter().map(|answer| answer.label).collect()));
        let scores = self.scores(&Vec::from_iter(asked))?;
        for (claim, scores) in claims.iter_mut().zip(scores) {
            for (answer, score) in claim.answers.iter_mut().zip(scores) {
                answer.terms[Term::Prompt] = score;
                answer.terms[Term::PromptLabel] = self.biases[answer.label.index];
            }
        }
        Ok(())
    }
}

fn plural(noun: &str) -> String {
    let is_consonant_y = noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u']));
    match (is_consonant_y, noun.strip_suffix("man"), noun.strip_suffix("person")) {
        (Some(stem), ..) => format!("{stem}ies"),
        (_, Some(stem), _) if noun != "human" => format!("{stem}men"),
        (.., Some(stem)) => format!("{stem}people"),
        _ if ["s", "x", "ch", "sh"].iter().any(|ending| noun.ends_with(ending)) => format!("{noun}es"),
        _ => format!("{noun}s"),
    }
}
