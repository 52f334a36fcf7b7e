//! `t2t graph`

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments) -> crate::Result<std::process::ExitCode> {
    Err(crate::Error::Options("not built yet".into()))
}
