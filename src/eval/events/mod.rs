use super::Run;
use super::labelled::LabelledReport;
use crate::error::{Error, Result};

pub fn score_phee(_: &Run) -> Result<LabelledReport> {
    Err(Error::Options("not built yet".into()))
}

pub fn score_wikievents(_: &Run) -> Result<LabelledReport> {
    Err(Error::Options("not built yet".into()))
}

pub fn score_smartdata(_: &Run) -> Result<LabelledReport> {
    Err(Error::Options("not built yet".into()))
}
