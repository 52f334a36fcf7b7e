//! Zero-shot text-to-triple extraction with pretrained language models.
#![deny(unsafe_code)]

pub mod cli;
pub mod document;
pub mod engine;
pub mod error;
pub mod eval;
pub mod graph;
pub mod io;
pub mod learned;
pub mod mode;
pub mod model;
pub mod odds;
pub mod output;
pub mod parallel;
pub mod probe;
pub mod propagate;
pub mod rank;
pub mod request;
pub mod schema;
pub mod search;
pub mod serve;
pub mod syntax;
pub mod task;
pub mod text;
pub mod train;
pub mod triple;
pub mod value;
pub mod view;
pub mod weak;

pub use error::{Error, Result};
