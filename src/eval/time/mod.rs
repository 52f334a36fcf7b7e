use super::Run;
use super::labelled::LabelledReport;
use crate::error::{Error, Result};

pub fn score_temprel(_: &Run) -> Result<LabelledReport> {
    Err(Error::Options("not built yet".into()))
}

pub fn score_tracie(_: &Run) -> Result<LabelledReport> {
    Err(Error::Options("not built yet".into()))
}

pub fn score_mctaco(_: &Run) -> Result<LabelledReport> {
    Err(Error::Options("not built yet".into()))
}
