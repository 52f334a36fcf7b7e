//! `t2t serve`

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::tell;
use crate::error::{Error, Result};
use crate::serve::{Server, Settings};

const SIGNAL_POLL: Duration = Duration::from_millis(100);

pub fn run(settings: Settings) -> Result<ExitCode> {
    let failed = |error: std::io::Error| Error::Options(format!("cannot start the server: {error}"));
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
