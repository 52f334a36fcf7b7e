//! Tests on real models. They are one binary because each binary links burn.
//!
//! The first run downloads the encoders into the Hugging Face cache.

mod cases;
mod cli;
mod common;
mod constraints;
mod coref;
mod documents;
mod encoder;
mod events;
mod facts;
mod failures;
mod german;
mod gpu;
mod graph;
mod heads;
mod invariance;
mod language_models;
mod learned;
mod outputs;
mod probe;
mod propagate;
mod request;
mod schemas;
mod serve;
mod tasks;
mod temporal;
mod training;
mod view;
mod weak;
