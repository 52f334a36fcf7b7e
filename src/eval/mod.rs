//! Benchmarks: gold data, scorers that follow the published ones, and reports.

mod baseline;
mod benchie;
mod carb;
pub mod compare;
mod curve;
pub mod data;
pub mod events;
pub mod gap;
mod gold;
pub mod labelled;
mod oie2016;
mod plot;
mod prediction;
pub mod probing;
mod report;
mod run;
mod speed;
mod suite;
mod syntax;
pub mod time;
pub mod wrench;

pub use baseline::{Baseline, Kind};
pub use curve::Point;
pub use gold::{Gold, Half};
pub use prediction::{Prediction, read_predictions};
pub use report::{Counts, Report};
pub use run::{Run, by_document, extract_all, system};
pub use speed::{EncoderReport, time_encoder};
pub use suite::Suite;
pub use syntax::{SyntaxReport, score_syntax};

#[cfg(test)]
mod tests;
