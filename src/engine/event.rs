//! From the options of the task `event` to its engine.

use super::{Engine, Mode, Options};
use crate::error::{Error, Result};

pub const MODES: [Mode; 1] = [Mode::Auto];

pub fn engine(_: &Options, _input_bytes: Option<u64>) -> Result<Engine> {
    Err(Error::Options("not built yet".into()))
}
