//! How unsure a model is of an item, beyond what its probabilities say.

use burn::tensor::Tensor;
use serde::{Deserialize, Serialize};

use super::network::HIDDEN;
use super::{Classifier, Description};
use crate::error::Result;
use crate::model::Parameters;
use crate::model::layers::{Linear, floats, read_floats};

const DRAWS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Doubt {
    /// The distance from the label's training examples
    Mahalanobis,
    /// How much the label's probability varies under dropout
    Dropout,
}

/// An item whose doubt is above the limit gets no label.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Abstention {
    pub doubt: Doubt,
    pub limit: f32,
}

#[expect(clippy::large_enum_variant, reason = "a model has one")]
pub enum Gauge {
    /// `whiten` makes the covariance within classes the identity. `means` is `[classes, HIDDEN]`, after it.
    Mahalanobis { whiten: Linear, means: Vec<f32> },
    /// `[DRAWS, HIDDEN]`: the same masks for every item, so that its doubt is its own.
    Dropout(Vec<f32>),
}

impl Gauge {
    pub const WHITEN: &str = "doubt.whiten.weight";
    pub const MEANS: &str = "doubt.means";
    pub const MASKS: &str = "doubt.masks";
    pub const MASKS_SHAPE: [usize; 2] = [DRAWS, HIDDEN];

    pub fn load(parameters: &mut impl Parameters, description: &Description, doubt: Doubt) -> Result<Self> {
        let classes = description.labels(description.main_part()).len() + 1;
        Ok(match doubt {
            Doubt::Mahalanobis => Self::Mahalanobis {
                whiten: Linear::exact(parameters, Self::WHITEN.trim_end_matches(".weight"), [HIDDEN, HIDDEN], false)?,
                means: read_floats(parameters.matrix(Self::MEANS, [classes, HIDDEN])?)?,
            },
            Doubt::Dropout => Self::Dropout(read_floats(parameters.matrix(Self::MASKS, Self::MASKS_SHAPE)?)?),
        })
    }

    /// Of an item's `[1, HIDDEN]` vector, for the class that it would be given.
    pub fn doubt(&self, classifier: &Classifier, hidden: Tensor<2>, class: usize) -> Result<f32> {
        match self {
            Self::Mahalanobis { whiten, means } => {
                let white = read_floats(whiten.forward(hidden))?;
                Ok(white
                    .iter()
                    .zip(&means[class * HIDDEN..])
                    .map(|(own, mean)| (own - mean).powi(2))
                    .sum::<f32>()
                    .sqrt())
            }
            Self::Dropout(masks) => {
                let dropped = floats(masks.clone(), Self::MASKS_SHAPE, &hidden.device()) * hidden;
                let draws = read_floats(classifier.probabilities(classifier.logits(dropped)).narrow(1, class, 1))?;
                let mean = draws.iter().sum::<f32>() / DRAWS as f32;
                Ok(draws.iter().map(|draw| (draw - mean).powi(2)).sum::<f32>() / DRAWS as f32)
            }
        }
    }
}
