//! From the ranker's log-odds to the probability that a triple is right.
//!
//! The ranker knows only whether a tree licenses a triple. Readers also reject some that it does license, the long ones
//! most of all. Three weights for each style allow for that.

use super::{Draft, Style};

pub const DEFAULT_MIN_SCORE: f32 = 0.35;

struct Calibration {
    ranker: f32,
    /// Of the logarithm of the number of words.
    length: f32,
    bias: f32,
}

const COMPACT: Calibration = Calibration { ranker: 0.6, length: -0.8, bias: 1.4 };
const FULL: Calibration = Calibration { ranker: 0.6, length: 0.0, bias: 0.0 };

pub fn probability(draft: &Draft, log_odds: f32, style: Style) -> f32 {
    let Calibration { ranker, length, bias } = match style {
        Style::Compact => COMPACT,
        Style::Full => FULL,
    };
    let v: Vec<f32> = std::env::var(if style == Style::Full { "CF" } else { "CC" })
        .map_or(vec![ranker, length, bias], |s| s.split(',').map(|x| x.parse().unwrap()).collect());
    let (ranker, length, bias) = (v[0], v[1], v[2]); // DEV
    let words = (draft.subject.len() + draft.relation.len() + draft.object.len()) as f32;
    let logit = ranker * log_odds + length * words.ln() + draft.prior + bias;
    // Three decimals are all that the figure is good for.
    (1000.0 / (1.0 + (-logit).exp())).round() / 1000.0
}
