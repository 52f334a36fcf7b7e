//! Between log-odds and probabilities.

/// The probability that has these log-odds.
pub fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

pub fn rounded(probability: f32, decimals: i32) -> f32 {
    let scale = 10f32.powi(decimals);
    (probability * scale).round() / scale
}

pub fn log_sum_exp(values: impl Iterator<Item = f32> + Clone) -> f32 {
    let highest = values.clone().fold(f32::MIN, f32::max);
    highest + values.map(|value| (value - highest).exp()).sum::<f32>().max(1.0).ln()
}

/// Makes scores the logarithms of shares that add up to 1.
pub fn normalise(scores: &mut [f32]) {
    rten_simd::SimdOp::dispatch(rten_vecmath::LogSoftmax::new_mut(scores));
}

pub fn softmax(logits: impl Iterator<Item = f32>) -> Vec<f32> {
    let mut scores = Vec::from_iter(logits);
    normalise(&mut scores);
    scores.into_iter().map(f32::exp).collect()
}
