//! From judged predictions to a precision-recall curve and a calibration error.

use serde::Serialize;

use super::prediction::Prediction;

const CALIBRATION_BINS: usize = 10;

/// A prediction and its position in the system's output. A scorer gets those of one sentence, highest score first.
pub type Ranked<'a> = (usize, &'a Prediction);

/// A prediction's correctness, and what it adds to the totals as the threshold falls to its score.
#[derive(Clone, Copy, Debug, Default)]
pub struct Verdict {
    /// From 0 to 1.
    pub correctness: f64,
    /// Added to the numerator of precision.
    pub matched: f64,
    /// Added to the denominator of precision.
    pub counted: f64,
    /// Added to the numerator of recall.
    pub recalled: f64,
}

impl Verdict {
    pub const RIGHT: Self = Self { correctness: 1.0, matched: 1.0, counted: 1.0, recalled: 1.0 };
    pub const WRONG: Self = Self { correctness: 0.0, matched: 0.0, counted: 1.0, recalled: 0.0 };
}

/// The result of keeping the predictions that score at least `threshold`. The other figures are in percent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Point {
    pub threshold: f32,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
}

/// One point for each distinct score, highest first. `facts` is the denominator of recall.
pub fn sweep(mut judged: Vec<(f32, Verdict)>, facts: usize) -> Vec<Point> {
    judged.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut matched, mut counted, mut recalled) = (0.0, 0.0, 0.0);
    let point = |tied: &[(f32, Verdict)]| {
        for (_, verdict) in tied {
            matched += verdict.matched;
            counted += verdict.counted;
            recalled += verdict.recalled;
        }
        let (precision, recall) = (100.0 * ratio(matched, counted), 100.0 * ratio(recalled, facts as f64));
        Point { threshold: tied[0].0, precision, recall, f1: ratio(2.0 * precision * recall, precision + recall) }
    };
    judged.chunk_by(|a, b| a.0 == b.0).map(point).collect()
}

/// The trapezoid area under the curve, in percent. As in CaRB, the curve starts at no recall and full precision.
pub fn area(curve: &[Point]) -> f64 {
    let start = Point { precision: 100.0, ..Point::default() };
    let segments = std::iter::once(&start).chain(curve).zip(curve);
    segments.fold(0.0, |area, (a, b)| area + (b.recall - a.recall) * (a.precision + b.precision) / 200.0)
}

/// The expected calibration error, from 0 to 1, over bins of equal width. `None` unless the scores are probabilities.
pub fn calibration_error(judged: &[(f32, Verdict)]) -> Option<f64> {
    if judged.is_empty() || !judged.iter().all(|(score, _)| (0.0..=1.0).contains(score)) {
        return None;
    }
    let mut overconfidence = [0.0; CALIBRATION_BINS];
    for (score, verdict) in judged {
        let bin = ((score * CALIBRATION_BINS as f32) as usize).min(CALIBRATION_BINS - 1);
        overconfidence[bin] += f64::from(*score) - verdict.correctness;
    }
    Some(overconfidence.iter().map(|gap| gap.abs()).sum::<f64>() / judged.len() as f64)
}

/// A quotient that is 0 where there is nothing to divide by.
pub fn ratio(numerator: f64, denominator: f64) -> f64 {
    if denominator > 0.0 { numerator / denominator } else { 0.0 }
}
