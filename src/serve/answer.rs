//! Responses. Each kind of error gets its status here.

use std::io::{self, Write};

use axum::body::Bytes;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::json;

use super::intake::{Place, Size};
use crate::error::Error;
use crate::output::write_json_line;

pub const JSON: &str = "application/json";

/// Why a request gets no result.
#[derive(Clone, Debug)]
pub struct Refusal {
    status: StatusCode,
    cause: String,
}

impl Refusal {
    pub fn new(status: StatusCode, cause: impl ToString) -> Self {
        Self { status, cause: cause.to_string() }
    }

    pub fn bad(cause: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, cause)
    }

    pub fn too_large(cause: impl ToString) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, cause)
    }

    pub fn busy(cause: &str) -> Self {
        Self::new(StatusCode::TOO_MANY_REQUESTS, format!("{cause}; try again shortly"))
    }

    pub fn failed() -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the engine failed; the server's standard error says why")
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        if let Error::Options(_) | Error::Input { .. } = error {
            return Self::bad(error);
        }
        // These name the server's own files.
        super::log(&error);
        let Error::Model { model, .. } = error else { return Self::failed() };
        let name = model.split('@').next().and_then(|id| id.rsplit(['/', '\\']).next()).unwrap_or_default();
        let remedy = "a request downloads nothing, so run `t2t models download` on the server";
        Self::new(StatusCode::NOT_IMPLEMENTED, format!("the server cannot load the model {name}; {remedy}"))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let extra = match self.status {
            StatusCode::TOO_MANY_REQUESTS => Some([(RETRY_AFTER, HeaderValue::from_static("1"))]),
            StatusCode::UNAUTHORIZED => Some([(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))]),
            _ => None,
        };
        (self.status, [(CONTENT_TYPE, JSON)], extra, format!("{}\n", json!({"error": self.cause}))).into_response()
    }
}

/// Runs slow work off the thread that speaks HTTP.
pub async fn aside<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| Err(Refusal::failed()))
}

/// One result stands alone, and its error is then the request's.
pub async fn results<T: Serialize + Send + 'static>(
    place: Place,
    mut results: Vec<T>,
    is_single: bool,
    has_failed: impl Fn(&T) -> bool,
) -> Result<Response, Refusal> {
    #[derive(Serialize)]
    struct Many<T> {
        results: Vec<T>,
    }
    match results.pop_if(|_| is_single) {
        Some(result) => {
            let status = if has_failed(&result) { StatusCode::UNPROCESSABLE_ENTITY } else { StatusCode::OK };
            json(place, status, result).await
        }
        None => json(place, StatusCode::OK, Many { results }).await,
    }
}

pub async fn json(
    place: Place,
    status: StatusCode,
    value: impl Serialize + Send + 'static,
) -> Result<Response, Refusal> {
    let is_quick = place.size != Size::Large;
    let write = move || {
        let mut body = Body { bytes: Vec::new(), place };
        if write_json_line(&mut body, &value).is_err() {
            let limit = body.place.most_answer_bytes >> 20;
            return Err(Refusal::too_large(format!("the answer is larger than {limit} MiB; ask for less at a time")));
        }
        Ok((status, [(CONTENT_TYPE, JSON)], Bytes::from_owner(body)).into_response())
    };
    if is_quick { write() } else { aside(write).await }
}

/// It keeps the request's place until the client has read it, so that unread answers cannot pile up.
struct Body {
    bytes: Vec<u8>,
    place: Place,
}

impl AsRef<[u8]> for Body {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Write for Body {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes.len() + bytes.len() > self.place.most_answer_bytes {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
