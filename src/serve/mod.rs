//! The HTTP server.
//!
//! One thread speaks HTTP. A request passes `access`, takes places in `intake`, and waits in a `queue` of one of the
//! `engines`, whose own threads do the work.

mod access;
mod answer;
mod choices;
mod connection;
mod engines;
mod extract;
mod intake;
mod metrics;
mod openapi;
mod probe;
mod queue;
mod routes;
mod settings;

use std::io::Write;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use settings::Settings;

use crate::error::{Error, Result};

/// A server whose port is open and whose models are loaded.
pub struct Server {
    listener: connection::Listener,
    runtime: tokio::runtime::Runtime,
    shared: Arc<Shared>,
}

/// What every request uses.
struct Shared {
    settings: Settings,
    access: access::Access,
    intake: intake::Intake,
    engines: engines::Engines,
    probes: probe::Probes,
    metrics: Arc<metrics::Metrics>,
}

impl Server {
    /// Fetches the models of its own settings. After that the whole process downloads nothing, as no request may cause
    /// a download, and even its text can ask for a model by being German.
    pub fn bind(settings: Settings) -> Result<Self> {
        let (addresses, token) = (settings.addresses()?, settings.token()?);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| settings.cannot_listen(error))?;
        let listener = runtime.block_on(async { connection::Listener::bind(&addresses, &settings) });
        let listener = listener.map_err(|error| settings.cannot_listen(error))?;
        let metrics = Arc::<metrics::Metrics>::default();
        let shared = Shared {
            access: access::Access::new(&settings, is_loopback(&addresses), token.as_deref()),
            intake: intake::Intake::new(&settings),
            engines: engines::Engines::new(&settings, metrics.clone())?,
            probes: probe::Probes::new(&settings)?,
            metrics,
            settings,
        };
        crate::model::forbid_downloads();
        Ok(Self { listener, runtime, shared: Arc::new(shared) })
    }

    /// Where it listens, with the port that the system chose if 0 was asked for.
    pub fn address(&self) -> SocketAddr {
        axum::serve::Listener::local_addr(&self.listener).expect("it is bound")
    }

    /// Serves until `stop` is ready, and then finishes the requests that it has accepted.
    pub fn run(self, stop: impl Future<Output = ()> + Send + 'static) -> Result<()> {
        let Self { listener, runtime, shared } = self;
        let service = routes::router(shared.clone()).into_make_service_with_connect_info::<connection::Activity>();
        let served = runtime.block_on(axum::serve(listener, service).with_graceful_shutdown(stop).into_future());
        // What is still running has no client.
        runtime.shutdown_background();
        served.map_err(|error| shared.settings.cannot_listen(error))
    }
}

impl Settings {
    fn addresses(&self) -> Result<Vec<SocketAddr>> {
        let found = (self.host.trim_matches(['[', ']']), self.port).to_socket_addrs();
        let addresses = Vec::from_iter(found.map_err(|error| self.cannot_listen(error))?);
        match is_loopback(&addresses) || self.has_token() {
            true => Ok(addresses),
            false => Err(Error::Options(format!(
                "other machines can reach --host {}, so it needs a token; set T2T_TOKEN, or give --token-file",
                self.host
            ))),
        }
    }

    fn cannot_listen(&self, error: std::io::Error) -> Error {
        Error::Options(format!("cannot listen on {}, port {}: {error}; check --host and --port", self.host, self.port))
    }
}

fn is_loopback(addresses: &[SocketAddr]) -> bool {
    addresses.iter().all(|address| address.ip().is_loopback())
}

/// One request's panic must not stop the others.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn log(error: &Error) {
    let _ = writeln!(std::io::stderr(), "error: {error}");
}
