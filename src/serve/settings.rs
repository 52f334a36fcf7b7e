//! What whoever starts the server chooses.

use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;
use std::time::Duration;

use crate::engine::{ModelChoice, Options};
use crate::error::{Error, Result};
use crate::io::open_text;

const TOKEN_VARIABLE: &str = "T2T_TOKEN";

/// The flags of `t2t serve`.
#[derive(clap::Args)]
pub struct Settings {
    /// The address to listen on; any but loopback needs a token
    #[arg(long, default_value = "127.0.0.1")]
    pub(super) host: String,
    /// With 0, any that is free
    #[arg(long, default_value_t = 8000)]
    pub(super) port: u16,
    /// Another name by which clients or a proxy call the server
    #[arg(long, value_name = "NAME")]
    pub(super) allow_host: Vec<String>,
    /// Holds the bearer token that requests must carry [default: the variable T2T_TOKEN]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// The token itself, where other users of the machine can see it
    #[arg(long, conflicts_with = "token_file")]
    token: Option<String>,
    /// Requests of each size that may be under way; a large one counts once for each 64 KiB
    #[arg(long, value_name = "N", default_value = "256")]
    pub(super) queue: NonZeroU16,
    /// The largest body
    #[arg(long, value_name = "BYTES", default_value = "1048576")]
    pub(super) max_body: NonZeroU32,
    /// The largest document for fact, event, temporal and coref, which cannot be stopped inside one
    #[arg(long, value_name = "BYTES", default_value = "65536")]
    pub(super) max_whole_document: NonZeroU32,
    /// Sets of options whose models stay loaded; with 1, a request cannot choose any
    #[arg(long, value_name = "N", default_value = "4")]
    pub(super) max_engines: NonZeroU16,
    /// How long a client may stay idle, take to send a body, or leave its answer unread
    #[arg(long, value_name = "SECONDS", default_value = "30")]
    client_timeout: NonZeroU16,
    /// A language model for /probe; several answer side by side [default: that of `t2t probe`, if it is cached]
    #[arg(long, value_name = "ID[@REVISION]|DIR")]
    pub(super) probe_model: Vec<ModelChoice>,
    #[command(flatten)]
    pub(super) options: Options,
}

impl Settings {
    pub(super) fn client_timeout(&self) -> Duration {
        Duration::from_secs(self.client_timeout.get().into())
    }

    pub(super) fn has_token(&self) -> bool {
        self.token.is_some() || self.token_file.is_some() || std::env::var_os(TOKEN_VARIABLE).is_some()
    }

    /// An empty one is an error, since it is what a script gives when its secret is missing.
    pub(super) fn token(&self) -> Result<Option<String>> {
        let (place, token) = match (&self.token, &self.token_file, std::env::var_os(TOKEN_VARIABLE)) {
            (Some(token), ..) => ("--token".to_owned(), token.clone()),
            (_, Some(path), _) => {
                let read = std::io::read_to_string(open_text(path)?);
                (path.display().to_string(), read.map_err(|error| Error::input(path.display(), error))?)
            }
            (.., Some(token)) => (TOKEN_VARIABLE.to_owned(), token.to_string_lossy().into_owned()),
            _ => return Ok(None),
        };
        let token = token.trim();
        match !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()) {
            true => Ok(Some(token.to_owned())),
            false => Err(Error::input(place, "a token must be one word of ASCII, as from `openssl rand -hex 32`")),
        }
    }
}
