//! Reading a request's body, within its limit and only if there is a place for it.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::EXPECT;
use serde_json::{Map, Value};
use tokio::time::timeout;

use super::Settings;
use super::answer::Refusal;

const SMALL_BYTES: usize = 2 << 10;
const MEDIUM_BYTES: usize = 32 << 10;
const PLACE_BYTES: usize = 64 << 10;
/// An answer's limit, as a multiple of the body's. Prose grows about 10 times, and 30 with `explain`.
const GROWTH: usize = 64;
const LEAST_ANSWER_BYTES: usize = 16 << 20;
/// Of a body that is refused.
const MOST_DISCARDED_BYTES: usize = 256 << 20;

/// Each size has its own places and its own stream through the engine, so none waits behind a larger one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Small,
    Medium,
    Large,
}

impl Size {
    pub const ALL: [Self; 3] = [Self::Small, Self::Medium, Self::Large];
}

/// A request's share of the queue. Dropping it makes room.
pub struct Place {
    pub size: Size,
    pub most_answer_bytes: usize,
    count: usize,
    taken: Arc<AtomicUsize>,
}

impl Drop for Place {
    fn drop(&mut self) {
        self.taken.fetch_sub(self.count, Ordering::Relaxed);
    }
}

pub struct Intake {
    taken: [Arc<AtomicUsize>; Size::ALL.len()],
    places: usize,
    most_bytes: usize,
    patience: Duration,
}

impl Intake {
    pub fn new(settings: &Settings) -> Self {
        let (places, most_bytes) = (settings.queue.get().into(), settings.max_body.get() as usize);
        Self { taken: Default::default(), places, most_bytes, patience: settings.client_timeout() }
    }

    pub fn taken(&self, size: Size) -> usize {
        self.taken[size as usize].load(Ordering::Relaxed)
    }

    /// The body as a JSON object, whatever its Content-Type says.
    pub async fn admit(&self, mut request: Request) -> Result<(Map<String, Value>, Place), Refusal> {
        let mut bytes = Vec::new();
        let place = match timeout(self.patience, self.read(request.body_mut(), &mut bytes)).await {
            Ok(Ok(place)) => place,
            Ok(Err(refusal)) => {
                if !bytes.is_empty() {
                    request.headers_mut().remove(EXPECT);
                }
                return Err(self.refuse(request, refusal).await);
            }
            Err(_) => {
                let cause = format!("the body took more than {} seconds to arrive", self.patience.as_secs());
                return Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, cause));
            }
        };
        match serde_json::from_slice(bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes)) {
            Ok(Value::Object(fields)) => Ok((fields, place)),
            Ok(_) => Err(Refusal::bad("the body must be a JSON object; see /openapi.json")),
            Err(error) => Err(Refusal::bad(format!("the body is not JSON in UTF-8: {error}"))),
        }
    }

    /// Reads the body to no purpose. Otherwise a client that is still sending gets a reset in place of the refusal.
    pub async fn refuse(&self, mut request: Request, refusal: Refusal) -> Refusal {
        let (is_held_back, mut discarded) = (request.headers().contains_key(EXPECT), 0);
        let discard = async {
            while !is_held_back
                && discarded < MOST_DISCARDED_BYTES
                && let Ok(Some(piece)) = next_piece(request.body_mut()).await
            {
                discarded += piece.len();
            }
        };
        let _ = timeout(self.patience, discard).await;
        refusal
    }

    async fn read(&self, body: &mut Body, bytes: &mut Vec<u8>) -> Result<Place, Refusal> {
        let declared = body.size_hint().exact().map(|length| usize::try_from(length).unwrap_or(usize::MAX));
        let mut place = declared.map(|length| self.place(length)).transpose()?;
        while let Some(piece) = next_piece(body).await? {
            bytes.extend_from_slice(&piece);
            self.check(bytes.len())?;
            if place.is_none() && bytes.len() > MEDIUM_BYTES {
                place = Some(self.place(self.most_bytes)?);
            }
        }
        place.map_or_else(|| self.place(bytes.len()), Ok)
    }

    fn check(&self, bytes: usize) -> Result<(), Refusal> {
        let cause = || format!("the body is larger than {} bytes; split it, or raise --max-body", self.most_bytes);
        if bytes > self.most_bytes { Err(Refusal::too_large(cause())) } else { Ok(()) }
    }

    fn place(&self, bytes: usize) -> Result<Place, Refusal> {
        self.check(bytes)?;
        let size = Size::ALL[[SMALL_BYTES, MEDIUM_BYTES].partition_point(|&most| most < bytes)];
        let (count, taken) = (bytes.div_ceil(PLACE_BYTES).max(1), self.taken[size as usize].clone());
        let is_full = taken.fetch_add(count, Ordering::Relaxed) >= self.places;
        let place =
            Place { size, most_answer_bytes: bytes.saturating_mul(GROWTH).max(LEAST_ANSWER_BYTES), count, taken };
        // One free place is enough, or smaller requests could keep a larger one out for ever.
        if is_full { Err(Refusal::busy("the queue is full")) } else { Ok(place) }
    }
}

async fn next_piece(body: &mut Body) -> Result<Option<Bytes>, Refusal> {
    let frame = poll_fn(|context| Pin::new(&mut *body).poll_frame(context)).await.transpose();
    let frame = frame.map_err(|error| Refusal::bad(format!("the body cannot be read: {error}")))?;
    Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
}

/// The items of a request, which gives one under the first name or a list under the second, and which it was.
pub fn items(fields: &mut Map<String, Value>, [one, many]: [&str; 2]) -> Result<Option<(Vec<Value>, bool)>, Refusal> {
    const MOST_ITEMS: usize = 10_000;
    match (fields.remove(one), fields.remove(many)) {
        (None, None) => Ok(None),
        (Some(item), None) => Ok(Some((vec![item], true))),
        (None, Some(Value::Array(all))) if all.len() <= MOST_ITEMS => Ok(Some((all, false))),
        (None, Some(Value::Array(_))) => Err(Refusal::too_large(format!("a request may have {MOST_ITEMS} {many}"))),
        (None, Some(_)) => Err(Refusal::bad(format!("\"{many}\" must be a list"))),
        (Some(_), Some(_)) => Err(Refusal::bad(format!("give \"{one}\" or \"{many}\", not both"))),
    }
}

/// Takes the options, which must be all that is left. An option in the wrong place is not to be passed over.
pub fn options(mut fields: Map<String, Value>) -> Result<Map<String, Value>, Refusal> {
    let options = fields.remove("options").unwrap_or_default();
    match (fields.keys().next(), options) {
        (Some(name), _) => Err(Refusal::bad(format!("{name:.60?} has no place here; options go under \"options\""))),
        (None, Value::Null) => Ok(Map::new()),
        (None, Value::Object(options)) => Ok(options.into_iter().filter(|(_, value)| !value.is_null()).collect()),
        (None, _) => Err(Refusal::bad("\"options\" must be an object")),
    }
}
