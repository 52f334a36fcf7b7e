//! The log-likelihood of given fillings of a cloze.

use std::collections::BTreeMap;

use super::blanks::Draft;
use super::{Blanks, CLOZES_AT_ONCE, Cloze, Prober};
use crate::error::{Error, Result};
use crate::model::{Continuations, Decoder, LanguageModel, MaskFiller, Masked, Pieces};

/// Outputs of one request that a thread takes at a time.
const OUTPUTS_AT_ONCE: usize = 256;

/// Which pieces' log-probabilities are added up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Scoring {
    /// The answer's, and for a causal model or BART those of what follows it
    #[default]
    Answer,
    /// The whole statement's; for a masked model, its pseudo-log-likelihood, which costs a pass for each piece
    Statement,
}

/// A cloze, and some fillings, each with a text for every slot.
type Asked<'a> = (&'a Cloze, &'a [Vec<String>]);

impl Prober {
    /// For each cloze and each of its fillings.
    pub fn likelihoods(&self, asked: &[Asked], scoring: Scoring) -> Result<Vec<Vec<f32>>> {
        let mut fillings = asked.iter().flat_map(|(_, fillings)| *fillings).flatten();
        if let Some(answer) = fillings.find(|answer| !self.spells(answer)) {
            let cause = format!(
                "its vocabulary cannot spell the candidate {answer:.60?}; leave it out, or choose another model"
            );
            return Err(Error::model(&self.name, cause));
        }
        let blanks = asked.iter().map(|(cloze, _)| self.blanks(cloze)).collect::<Result<Vec<_>>>()?;
        let filled = blanks.iter().zip(asked).map(|(blanks, (_, fillings))| (blanks, *fillings));
        let mut sums = match &self.model {
            LanguageModel::Masked(model) => self.by_masking(model, filled, scoring)?,
            LanguageModel::Causal(decoder) | LanguageModel::Infilling(decoder) | LanguageModel::Denoising(decoder) => {
                self.by_decoding(decoder, filled, scoring)?
            }
        }
        .into_iter();
        Ok(asked.iter().map(|(_, fillings)| sums.by_ref().take(fillings.len()).collect()).collect())
    }

    fn by_masking<'a>(
        &self,
        model: &MaskFiller,
        filled: impl Iterator<Item = (&'a Blanks<'a>, &'a [Vec<String>])>,
        scoring: Scoring,
    ) -> Result<Vec<f32>> {
        // By sequence and position, the fillings that need it and their pieces. Fillings of one length share a pass.
        let (mut readers, mut sums) = (BTreeMap::<_, Vec<(usize, u32)>>::new(), Vec::new());
        for (blanks, filling) in filled.flat_map(|(blanks, all)| all.iter().map(move |filling| (blanks, filling))) {
            let steps = match scoring {
                Scoring::Answer => self.answer_steps(model, blanks, filling),
                Scoring::Statement => statement_steps(model, blanks, filling),
            };
            for (Masked { pieces, asked }, id) in steps {
                self.check_length(blanks.cloze, pieces.ids.len())?;
                readers.entry((pieces.ids, asked)).or_default().push((sums.len(), id));
            }
            sums.push(0.0);
        }
        let masked = |((ids, asked), readers)| (Masked { pieces: Pieces { ids, ..Pieces::default() }, asked }, readers);
        let (sequences, readers): (Vec<_>, Vec<_>) = readers.into_iter().map(masked).unzip();
        let found = self.in_chunks(&sequences, CLOZES_AT_ONCE, |first, sequences| {
            model.read(sequences, |number, _, all| {
                Vec::from_iter(readers[first + number].iter().map(|&(_, id)| all[id as usize]))
            })
        })?;
        readers
            .iter()
            .flatten()
            .zip(found.iter().flatten().flatten())
            .for_each(|(&(owner, _), score)| sums[owner] += score);
        Ok(sums)
    }

    /// The answer is all masked, and then shown a piece at a time.
    fn answer_steps(&self, model: &MaskFiller, blanks: &Blanks, filling: &[String]) -> Vec<(Masked, u32)> {
        let slots = Vec::from_iter(
            filling.iter().zip(&blanks.is_spaced).map(|(text, &is_spaced)| self.spelling(text, is_spaced)),
        );
        let (empty, ids) = (blanks.draft(slots.iter().map(Vec::len).collect()), slots.concat());
        (0..ids.len())
            .map(|shown| (Draft { filled: ids[..shown].to_vec(), ..empty.clone() }.masked(model), ids[shown]))
            .collect()
    }

    fn by_decoding<'a>(
        &self,
        decoder: &Decoder,
        filled: impl Iterator<Item = (&'a Blanks<'a>, &'a [Vec<String>])>,
        scoring: Scoring,
    ) -> Result<Vec<f32>> {
        let mut requests = Vec::new();
        for (blanks, fillings) in filled {
            let (mut opening, mut lead) = (self.opening(decoder, blanks)?, &[][..]);
            if scoring == Scoring::Statement && self.is_causal() {
                (opening.given, lead) = ([&[decoder.start()], &blanks.context[..]].concat(), &blanks.parts[0]);
            }
            for fillings in fillings.chunks(OUTPUTS_AT_ONCE) {
                let outputs = fillings.iter().map(|filling| {
                    let output = [lead, &self.output(&opening, blanks, filling)?].concat();
                    self.check_length(blanks.cloze, opening.given.len() + output.len()).map(|()| output)
                });
                requests.push(Continuations { outputs: outputs.collect::<Result<_>>()?, ..opening.clone() });
            }
        }
        let found = self.in_chunks(&requests, CLOZES_AT_ONCE, |_, requests| decoder.score(requests))?;
        Ok(found.iter().flatten().map(|pieces| pieces.iter().sum()).collect())
    }

    /// What a decoder writes from the first slot on.
    fn output(&self, opening: &Continuations, blanks: &Blanks, filling: &[String]) -> Result<Vec<u32>> {
        if let LanguageModel::Infilling(_) = self.model {
            let closed =
                |(slot, text): (usize, &String)| Ok([self.spelling(text, true), vec![self.gap(slot + 1)?]].concat());
            return Ok(filling.iter().enumerate().map(closed).collect::<Result<Vec<_>>>()?.concat());
        }
        let mut output = self.spelling(&from_first_slot(blanks.cloze, filling), blanks.is_spaced[0]);
        // BART ends as its input does.
        output.extend(opening.input.ids.last());
        Ok(output)
    }
}

fn from_first_slot(cloze: &Cloze, filling: &[String]) -> String {
    filling.iter().zip(&cloze.parts[1..]).flat_map(|(answer, part)| [answer.as_str(), part]).collect()
}

/// Each piece is masked in turn, with the later ones of its word, which would give it away (Kauf and Ivanova, 2023).
fn statement_steps(
    model: &MaskFiller,
    Blanks { cloze, context, .. }: &Blanks,
    filling: &[String],
) -> Vec<(Masked, u32)> {
    let space = if context.is_empty() { "" } else { " " };
    let (ids, words) =
        model.tokenizer().text_with_words(&[space, &cloze.parts[0], &from_first_slot(cloze, filling)].concat());
    let whole = model.tokenizer().marked(&[&context[..], &ids].concat(), None);
    let step = |piece: usize| {
        let (mut pieces, position) = (whole.clone(), 1 + context.len() + piece);
        let hidden = words[piece..].iter().take_while(|&&word| word == words[piece]).count();
        pieces.ids[position..][..hidden].fill(model.mask);
        (Masked { pieces, asked: vec![position] }, ids[piece])
    };
    (0..ids.len()).map(step).collect()
}
