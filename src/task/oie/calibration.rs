//! From the ranker's log-odds to the probability that a triple is right.
//!
//! The ranker knows only whether a tree licenses a triple. Readers also reject some that it does license, such as long
//! compact triples and short full ones. Three weights for each style allow for that.

use super::doubt::doubts;
use super::{Draft, Style};
use crate::odds::{logistic, rounded};
use crate::syntax::Reading;

struct Calibration {
    ranker: f32,
    /// Of the logarithm of the number of words.
    length: f32,
    bias: f32,
}

const COMPACT: Calibration = Calibration { ranker: 0.55, length: -0.35, bias: 0.85 };
const FULL: Calibration = Calibration { ranker: 0.4, length: 0.2, bias: -0.6 };

impl Style {
    /// A full triple is seldom wholly wrong, so it is worth keeping at a lower score.
    pub fn default_min_score(self) -> f32 {
        match self {
            Self::Compact => 0.55,
            Self::Full => 0.4,
        }
    }
}

/// Sets a draft's score, and the terms whose sum is its log-odds.
pub fn calibrate(draft: &mut Draft, reading: &Reading, ranker_log_odds: f32, style: Style) {
    let Calibration { ranker, length, bias } = match style {
        Style::Compact => COMPACT,
        Style::Full => FULL,
    };
    let words = (draft.subject.len() + draft.relation.len() + draft.object.len()) as f32;
    let mut terms = vec![
        ("ranker", ranker * ranker_log_odds),
        ("attention", ranker * draft.attention()),
        ("steps", draft.prior),
        ("length", length * words.ln() + bias),
    ];
    if style == Style::Compact {
        terms.extend(doubts(reading, draft));
    }
    let log_odds: f32 = terms.iter().map(|(_, term)| term).sum();
    // Three decimals are all that the figure is good for.
    (draft.score, draft.log_odds) = (rounded(logistic(log_odds), 3), terms);
}
