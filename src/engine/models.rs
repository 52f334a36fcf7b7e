//! From a preset and the user's choices to the files of each model.

use super::options::{ModelOptions, Preset, Role};
use super::{Mode, default_model};
use crate::error::{Error, Result};
use crate::model::{Checkpoint, Compute, Weights};
use crate::rank::RANKER_FILE;
use crate::syntax::{HEAD_FILE, Head, Language, Parser};

macro_rules! built_in {
    ($preset:literal) => {
        [
            include_bytes!(concat!("../../weights/", $preset, "/syntax.safetensors")).as_slice(),
            include_bytes!(concat!("../../weights/", $preset, "/ranker.safetensors")).as_slice(),
        ]
    };
}

/// Each preset's head and ranker.
static FAST: [&[u8]; 2] = built_in!("fast");
static BALANCED: [&[u8]; 2] = built_in!("balanced");
static ACCURATE: [&[u8]; 2] = built_in!("accurate");
/// It serves every preset.
static GERMAN: [&[u8]; 2] = built_in!("de");

/// The files of a run, found and checked.
pub struct Models {
    #[doc(hidden)]
    pub head: Head,
    #[doc(hidden)]
    pub encoder: Checkpoint,
    /// A head that the user trained may not have one yet.
    pub ranker: Option<Weights>,
    /// An encoder other than the head's, to supply the attention.
    pub attention: Option<Checkpoint>,
    /// The device and the arithmetic.
    pub compute: Compute,
    pub(super) input_bytes: Option<u64>,
}

impl Models {
    /// `input_bytes` lets `--device auto` judge whether a GPU is worth starting.
    pub fn find(options: &ModelOptions, input_bytes: Option<u64>) -> Result<Self> {
        let (options, compute) = (&options.with_default_role(Mode::Attention), options.compute(input_bytes)?);
        let (mut trained, mut encoders, mut attention) = (Vec::new(), Vec::new(), Vec::new());
        for source in options.sources(Role::Syntax) {
            match source.fetch(HEAD_FILE)? {
                Some(head) => trained.push((head, source.fetch(RANKER_FILE)?)),
                None => encoders.push(Checkpoint::open(source)?),
            }
        }
        let (head, ranker) = match (at_most_one(trained, "syntax head")?, options.preset) {
            (Some((head, ranker)), _) => (Weights::open(&head)?, ranker.as_deref().map(Weights::open).transpose()?),
            (None, preset) => {
                let [head, ranker] = match preset {
                    _ if options.language() == Language::German => GERMAN,
                    Preset::Fast => FAST,
                    Preset::Balanced | Preset::Deepex => BALANCED,
                    Preset::Accurate => ACCURATE,
                };
                (Weights::new("the built-in head", head)?, Some(Weights::new("the built-in ranker", ranker)?))
            }
        };
        let (head, is_deepex) = (Head::new(head)?, options.preset == Preset::Deepex);
        if let Some(chosen) = options.lang.filter(|&chosen| chosen != head.description.language) {
            let (own, chosen) = (head.description.language.name(), chosen.name());
            return Err(Error::Options(format!(
                "the syntax head is for {own}, not {chosen}; leave it out, or give another"
            )));
        }
        for source in options.sources(Role::Mode(Mode::Attention)) {
            let checkpoint = Checkpoint::open(source)?;
            // A copy of the head's own encoder serves both parts, and then nothing needs the network.
            let is_own = !is_deepex && encoders.is_empty() && head.was_trained_on(&checkpoint)?;
            if is_own { &mut encoders } else { &mut attention }.push(checkpoint);
        }
        if is_deepex && attention.is_empty() {
            attention.push(Checkpoint::open(&default_model("deepex")?)?);
        }
        let encoder = match at_most_one(encoders, "syntax encoder")? {
            Some(encoder) => encoder,
            None => Checkpoint::open(&head.encoder()?)?,
        };
        Ok(Self { head, encoder, ranker, attention: at_most_one(attention, "attention model")?, compute, input_bytes })
    }

    #[doc(hidden)]
    pub fn parser(&self) -> Result<Parser> {
        Parser::load(&self.head, &self.encoder, &self.compute)
    }
}

pub(super) fn at_most_one<T>(mut given: Vec<T>, what: &str) -> Result<Option<T>> {
    match given.len() {
        0 | 1 => Ok(given.pop()),
        count => Err(Error::Options(format!("--model gives {count} choices of {what}; give one"))),
    }
}
