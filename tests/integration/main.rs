//! Tests on real models. They are one binary because each binary links burn.
//!
//! The first run downloads the encoders into the Hugging Face cache.

mod cases;
mod cli;
mod common;
mod documents;
mod encoder;
mod failures;
mod gpu;
mod graph;
mod heads;
mod invariance;
mod outputs;
mod schemas;
mod tasks;
mod training;
mod view;
