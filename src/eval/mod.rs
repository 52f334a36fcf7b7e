//! Benchmarks: gold data, scorers that follow the published ones, and reports.

mod baseline;
mod benchie;
mod carb;
mod curve;
mod gold;
mod lines;
mod oie2016;
mod plot;
mod prediction;
mod report;
mod suite;

pub use baseline::{Baseline, Kind};
pub use curve::Point;
pub use gold::{Gold, Half};
pub use prediction::{Prediction, read_predictions};
pub use report::{Counts, Report};
pub use suite::Suite;

#[cfg(test)]
mod tests;
