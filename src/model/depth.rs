//! How far into an encoder a state is taken.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Written as a number of layers: 0 is the embeddings, and 1.5 is the second layer before its feed-forward block.
///
/// That block is two thirds of a layer's arithmetic and reads one piece at a time, so a head can do without the last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "f32", into = "f32")]
pub struct Depth {
    pub(super) halves: usize,
}

impl Depth {
    pub fn whole(layers: usize) -> Self {
        Self { halves: 2 * layers }
    }

    /// The layers whose attention runs.
    pub fn layers(self) -> usize {
        self.halves.div_ceil(2)
    }
}

impl TryFrom<f32> for Depth {
    type Error = &'static str;

    fn try_from(layers: f32) -> Result<Self, Self::Error> {
        let halves = (2.0 * layers) as usize;
        (halves as f32 == 2.0 * layers).then_some(Self { halves }).ok_or("give a layer such as 0, 1.5 or 2")
    }
}

impl From<Depth> for f32 {
    fn from(depth: Depth) -> Self {
        depth.halves as f32 / 2.0
    }
}

impl FromStr for Depth {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().unwrap_or(f32::NAN).try_into()
    }
}
