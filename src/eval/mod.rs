//! Benchmarks: gold data, scorers that follow the published ones, and reports.

mod baseline;
mod benchie;
mod carb;
mod curve;
mod gold;
pub mod labelled;
mod lines;
mod oie2016;
mod plot;
mod prediction;
mod report;
mod speed;
mod suite;
mod syntax;

pub use baseline::{Baseline, Kind};
pub use curve::Point;
pub use gold::{Gold, Half};
pub use prediction::{Prediction, read_predictions};
pub use report::{Counts, Report};
pub use speed::{EncoderReport, time_encoder};
pub use suite::Suite;
pub use syntax::{SyntaxReport, score_syntax};

#[cfg(test)]
mod tests;
