use super::Run;
use super::labelled::LabelledReport;
use crate::error::{Error, Result};

pub fn score_gap(_: &Run) -> Result<LabelledReport> {
    Err(Error::Options("not built yet".into()))
}
