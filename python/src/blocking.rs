//! Waiting without the GIL, and with an ear for Ctrl-C.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::prelude::*;

use crate::{exception, exceptions};

const SIGNAL_CHECKS: Duration = Duration::from_millis(50);

/// The next message. A sender says when it is done, so one that is gone has panicked.
pub fn receive<T: Send>(py: Python<'_>, messages: &Mutex<Receiver<T>>) -> PyResult<T> {
    // Giving up the GIL can cost milliseconds when other threads want it.
    if let Some(message) = messages.try_lock().ok().and_then(|messages| messages.try_recv().ok()) {
        return Ok(message);
    }
    loop {
        match py.detach(|| messages.lock().expect("no holder panics").recv_timeout(SIGNAL_CHECKS)) {
            Ok(message) => return Ok(message),
            Err(RecvTimeoutError::Timeout) => py.check_signals()?,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(exceptions::Error::new_err("t2t has met a bug of its own; standard error says where"));
            }
        }
    }
}

/// Does `work` on other threads. After Ctrl-C it runs to its end there, and its result is dropped.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce() -> t2t::Result<T> + Send + 'static,
) -> PyResult<T> {
    let (sender, result) = channel();
    // A new pool, since the threads of rayon's global one are gone after a fork.
    std::thread::spawn(move || drop(sender.send(t2t::parallel::pool(threads).install(work))));
    receive(py, &Mutex::new(result))?.map_err(exception)
}
