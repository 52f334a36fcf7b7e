//! `t2t serve`

use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::tell;
use crate::error::{Error, Result};
use crate::serve::{Server, Settings};

const OFFLINE: &str = "HF_HUB_OFFLINE";
const SIGNAL_POLL: Duration = Duration::from_millis(100);

pub fn run(settings: Settings) -> Result<ExitCode> {
    let failed = |error: std::io::Error| Error::Options(format!("cannot start the server: {error}"));
    if std::env::var_os(OFFLINE).is_none_or(|value| value != "1") {
        settings.fetch_models()?;
        return start_again_offline().map_err(failed);
    }
    let (server, is_stopping) = (Server::bind(settings)?, Arc::new(AtomicBool::new(false)));
    for signal in [SIGINT, SIGTERM] {
        // In this order, only a second signal finds the flag set.
        flag::register_conditional_default(signal, is_stopping.clone()).map_err(failed)?;
        flag::register(signal, is_stopping.clone()).map_err(failed)?;
    }
    tell(format_args!("listening on http://{}", server.address()));
    let stop = async move {
        while !is_stopping.load(Ordering::Relaxed) {
            tokio::time::sleep(SIGNAL_POLL).await;
        }
        tell("finishing the requests under way; a second signal stops at once");
    };
    server.run(stop).map(|()| ExitCode::SUCCESS)
}

/// No request may cause a download, and even its text can ask for a model by being German.
/// A process cannot safely change its own environment, so it is replaced.
fn start_again_offline() -> std::io::Result<ExitCode> {
    let mut words = std::env::args_os();
    let (_name, mut command) = (words.next().unwrap_or_default(), Command::new(std::env::current_exe()?));
    command.args(words).env(OFFLINE, "1");
    #[cfg(unix)]
    {
        use std::os::unix::process::CommandExt;
        // Python finds its virtual environment by this name.
        Err(command.arg0(_name).exec())
    }
    #[cfg(not(unix))]
    Ok(if command.status()?.success() { ExitCode::SUCCESS } else { ExitCode::from(super::COULD_NOT_RUN) })
}
