//! The probability of a label's key word, or of a slot's filler, in a cloze.

use std::collections::BTreeMap;

use super::{Answerer, Claim, Filler, Slot, Term, Terms};
use crate::error::Result;
use crate::model::{MaskFiller, Masked};
use crate::odds::log_sum_exp;
use crate::schema::{Label, Schema, Slots};

const MASK: &str = "{mask}";
/// Pieces. Attention costs the square of the length, and some models would read 8,192.
const LONGEST_CLOZE: usize = 512;
const LEAST_LOG_PROBABILITY: f32 = -30.0;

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
            words.map(|word| model.tokenizer().text(&format!(" {word}"))).collect()
        };
        let mut prompt = Self { spellings: schema.labels().map(spell).collect(), model, biases: Vec::new() };
        prompt.biases = prompt.scores(&[(Slots::blank(), schema.labels().collect())])?.remove(0);
        Ok(prompt)
    }

    /// As much of the text on either side of the mask as the window holds.
    fn masked(&self, slots: &Slots, cloze: &str) -> Masked {
        let (tokenizer, (before, after)) = (self.model.tokenizer(), cloze.split_once(MASK).unwrap_or((cloze, "")));
        let (before, after) = (tokenizer.text(slots.fill(before).trim_end()), tokenizer.text(&slots.fill(after)));
        let side = self.model.window().min(LONGEST_CLOZE).saturating_sub(3) / 2;
        let before = &before[before.len().saturating_sub(side)..];
        let pieces = tokenizer.marked(&[before, &[self.model.mask], &after[..after.len().min(side)]].concat(), None);
        Masked { pieces, asked: vec![1 + before.len()] }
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
        let users = Vec::from_iter(users);
        let sequences = Vec::from_iter(users.iter().map(|&((claim, cloze), _)| self.masked(&claims[claim].0, cloze)));
        let found = self.model.read(&sequences, |number, _, all| {
            let ((claim, _), places) = &users[number];
            // One mask cannot spell a word of several pieces, so their mean stands in for it.
            let mean = |ids: &Vec<u32>| ids.iter().map(|&id| all[id as usize]).sum::<f32>() / ids.len().max(1) as f32;
            let share =
                |label: &Label| log_sum_exp(self.spellings[label.index].iter().map(mean)) / label.clozes.len() as f32;
            Vec::from_iter(places.iter().map(|&place| share(claims[*claim].1[place])))
        })?;
        for (((claim, _), places), shares) in users.iter().zip(found.into_iter().flatten()) {
            places.iter().zip(shares).for_each(|(&place, share)| scores[*claim][place] += share);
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

    fn fill(&self, slots: &mut [Slot], _: &Terms) -> Result<()> {
        let cloze = |slot: &Slot| format!("{{context}} {}", slot.label.templates[0].replacen("{object}", MASK, 1));
        let sequences = Vec::from_iter(slots.iter().map(|slot| self.masked(&slot.slots(), &cloze(slot))));
        let found = self.model.read(&sequences, |number, _, all| {
            let (ids, bytes) = self.model.tokenizer().text_with_offsets(slots[number].text);
            let likeliest = |filler: &Filler| {
                let own =
                    ids.iter().zip(&bytes).filter(|(_, own)| own.0 < filler.bytes.end && filler.bytes.start < own.1);
                own.map(|(&id, _)| all[id as usize]).fold(LEAST_LOG_PROBABILITY, f32::max)
            };
            Vec::from_iter(slots[number].fillers.iter().map(likeliest))
        })?;
        for (slot, scores) in slots.iter_mut().zip(found.into_iter().flatten()) {
            let asked = Slots { context: "", ..slot.slots() }.fill(&cloze(slot)).trim().to_owned();
            for (Filler { answer, .. }, score) in slot.fillers.iter_mut().zip(scores) {
                answer.terms[Term::Prompt] = score;
                answer.asked.get_or_insert_with(|| asked.clone());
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
