//! Any model that gives words a probability.

use super::card::Card;
use super::{Compute, Decoder, MaskFiller, ModelSource, Tokenizer, bart, decoder, t5};
use crate::error::Result;

pub enum LanguageModel {
    Masked(MaskFiller),
    /// It reads from left to right.
    Causal(Decoder),
    /// T5, which writes what each of its input's gaps holds.
    Infilling(Decoder),
    /// BART, which writes its input again with the gaps filled.
    Denoising(Decoder),
}

impl LanguageModel {
    pub fn load(source: &ModelSource, compute: &Compute) -> Result<Self> {
        let card = Card::read(source, &[&MaskFiller::model_types()[..], &decoder::MODEL_TYPES].concat())?;
        card.check_language_head()?;
        let family = match card.kind() {
            t5::MODEL_TYPE => Self::Infilling,
            bart::MODEL_TYPE => Self::Denoising,
            kind if decoder::MODEL_TYPES.contains(&kind) => Self::Causal,
            _ => return MaskFiller::of(&card, compute).map(Self::Masked),
        };
        Decoder::of(&card, compute).map(family)
    }

    pub fn tokenizer(&self) -> &Tokenizer {
        match self {
            Self::Masked(model) => model.tokenizer(),
            Self::Causal(model) | Self::Infilling(model) | Self::Denoising(model) => &model.tokenizer,
        }
    }

    /// The most pieces in a sequence.
    pub fn window(&self) -> usize {
        match self {
            Self::Masked(model) => model.window(),
            Self::Causal(model) | Self::Infilling(model) | Self::Denoising(model) => model.window(),
        }
    }
}
