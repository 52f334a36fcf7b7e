//! A cloze in a model's pieces, and how each family of models is asked for the next piece of its filling.

use super::{Cloze, Prober};
use crate::error::{Error, Result};
use crate::model::{Continuations, Decoder, LanguageModel, MaskFiller, Masked, Pieces};

/// Attention costs the square of the length, so no model reads more than this.
const LONGEST_INPUT: usize = 2048;
/// No piece is longer than this on average, so a longer text is refused before it is split.
const MOST_BYTES_A_PIECE: usize = 32;

pub struct Blanks<'a> {
    pub cloze: &'a Cloze,
    pub context: Vec<u32>,
    /// The text around the slots, without the space before each.
    pub parts: Vec<Vec<u32>>,
    /// Whether each slot follows a space.
    pub is_spaced: Vec<bool>,
}

/// A cloze, partly filled.
#[derive(Clone)]
pub struct Draft<'a> {
    pub blanks: &'a Blanks<'a>,
    /// The pieces that each slot is to have.
    pub lengths: Vec<usize>,
    /// Those chosen so far, from left to right.
    pub filled: Vec<u32>,
    pub log_probability: f32,
}

impl<'a> Blanks<'a> {
    pub fn draft(&'a self, lengths: Vec<usize>) -> Draft<'a> {
        Draft { blanks: self, lengths, filled: Vec::new(), log_probability: 0.0 }
    }

    /// The context and the parts, with each of `slots` after its part. It stops where they do, unless all are there.
    pub fn around(&self, slots: impl IntoIterator<Item = impl AsRef<[u32]>>) -> Vec<u32> {
        let mut ids = [&self.context[..], &self.parts[0]].concat();
        for (slot, part) in slots.into_iter().zip(&self.parts[1..]) {
            ids.extend(slot.as_ref().iter().chain(part));
        }
        ids
    }
}

impl Draft<'_> {
    pub fn is_whole(&self) -> bool {
        self.filled.len() == self.lengths.iter().sum::<usize>()
    }

    /// What each slot has so far.
    pub fn slots(&self) -> impl Iterator<Item = &[u32]> {
        let mut rest = &self.filled[..];
        self.lengths.iter().map(move |&length| rest.split_off(..length.min(rest.len())).unwrap_or_default())
    }

    /// The slot that is being filled.
    fn open(&self) -> usize {
        self.slots().zip(&self.lengths).take_while(|&(slot, &length)| slot.len() == length).count()
    }

    /// With a mask for each piece that is still to come, the first of which is asked about.
    pub fn masked(&self, model: &MaskFiller) -> Masked {
        let padded = |(slot, &length): (&[u32], _)| [slot, &vec![model.mask; length - slot.len()]].concat();
        let pieces = model.tokenizer().marked(&self.blanks.around(self.slots().zip(&self.lengths).map(padded)), None);
        let before = self.blanks.context.len() + self.blanks.parts[..=self.open()].iter().map(Vec::len).sum::<usize>();
        Masked { pieces, asked: vec![1 + before + self.filled.len()] }
    }
}

impl Prober {
    pub(super) fn blanks<'a>(&self, cloze: &'a Cloze) -> Result<Blanks<'a>> {
        self.check_length(
            cloze,
            (cloze.context.len() + cloze.parts.iter().map(String::len).sum::<usize>()) / MOST_BYTES_A_PIECE,
        )?;
        let (tokenizer, mut parts) = (self.model.tokenizer(), cloze.parts.clone());
        if !cloze.context.is_empty() {
            parts[0].insert(0, ' ');
        }
        let split = parts.iter().enumerate().map(|(number, part)| {
            let part = if number < cloze.slots() { part.trim_end() } else { part };
            tokenizer.continuation(part)
        });
        let is_spaced = parts[..cloze.slots()].iter().map(|part| part.ends_with(char::is_whitespace)).collect();
        Ok(Blanks { cloze, context: tokenizer.text(&cloze.context), parts: split.collect(), is_spaced })
    }

    pub(super) fn check_length(&self, cloze: &Cloze, pieces: usize) -> Result<()> {
        let most = self.model.window().min(LONGEST_INPUT);
        if pieces <= most {
            return Ok(());
        }
        let cause = format!(
            "with its context and answer it is longer than the {most} pieces that {} reads; shorten it",
            self.name
        );
        Err(Error::input(format!("\"{:.60}\"", cloze.to_string()), cause))
    }

    /// A decoder's request with no outputs yet: it has read up to the first slot.
    pub(super) fn opening(&self, decoder: &Decoder, blanks: &Blanks) -> Result<Continuations> {
        let (tokenizer, start, slots) = (&decoder.tokenizer, decoder.start(), blanks.cloze.slots());
        let before = [&blanks.context[..], &blanks.parts[0]].concat();
        let (input, given) = match &self.model {
            LanguageModel::Infilling(_) => {
                let gaps = (0..slots).map(|slot| Ok([self.gap(slot)?])).collect::<Result<Vec<_>>>()?;
                (tokenizer.marked(&blanks.around(&gaps), None), vec![start, gaps[0][0]])
            }
            LanguageModel::Denoising(_) => {
                let input = tokenizer.marked(&blanks.around(vec![[self.gap(0)?]; slots]), None);
                let given = [&[start, input.ids[0]], &before[..]].concat();
                (input, given)
            }
            _ => {
                let given = [tokenizer.leading_marks(), before].concat();
                (Pieces::default(), if given.is_empty() { vec![start] } else { given })
            }
        };
        self.check_length(blanks.cloze, input.ids.len())?;
        Ok(Continuations { input, given, outputs: Vec::new() })
    }

    /// What stands for a slot in an encoder's input.
    pub(super) fn gap(&self, slot: usize) -> Result<u32> {
        let tokenizer = self.model.tokenizer();
        let gap = tokenizer.sentinel(slot).or_else(|| tokenizer.mask());
        gap.ok_or_else(|| Error::model(&self.name, "its tokenizer has no mark for a gap; choose another model"))
    }

    /// What `read` makes of each draft's number and the log-probabilities of its next piece.
    pub(super) fn next<R>(&self, drafts: &[Draft], read: impl Fn(usize, &[f32]) -> R) -> Result<Vec<R>> {
        let decoder = match &self.model {
            LanguageModel::Masked(model) => {
                let sequences = drafts.iter().map(|draft| {
                    let masked = draft.masked(model);
                    self.check_length(draft.blanks.cloze, masked.pieces.ids.len()).map(|()| masked)
                });
                let found = model.read(&sequences.collect::<Result<Vec<_>>>()?, |number, _, all| read(number, all))?;
                return Ok(found.into_iter().flatten().collect());
            }
            LanguageModel::Causal(decoder) | LanguageModel::Infilling(decoder) | LanguageModel::Denoising(decoder) => {
                decoder
            }
        };
        let (mut requests, mut firsts) = (Vec::new(), vec![0]);
        for drafts in drafts.chunk_by(|one, other| std::ptr::eq(one.blanks, other.blanks)) {
            let mut request = self.opening(decoder, drafts[0].blanks)?;
            for draft in drafts {
                let mut output = Vec::new();
                for (slot, ids) in draft.slots().enumerate().take(draft.open() + 1) {
                    match &self.model {
                        _ if slot == 0 => {}
                        LanguageModel::Infilling(_) => output.push(self.gap(slot)?),
                        _ => output.extend(&draft.blanks.parts[slot]),
                    }
                    output.extend(ids);
                }
                self.check_length(draft.blanks.cloze, request.given.len() + output.len())?;
                request.outputs.push(output);
            }
            firsts.push(firsts[requests.len()] + drafts.len());
            requests.push(request);
        }
        let found = decoder.next(&requests, |request, output, all| read(firsts[request] + output, all))?;
        Ok(found.into_iter().flatten().collect())
    }
}
