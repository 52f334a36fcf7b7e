//! `POST /probe`

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use axum::extract::{Request, State};
use axum::response::Response;
use serde::Serialize;
use serde_json::Value;

use super::answer::{self, Refusal, aside};
use super::queue::{Queue, Ticket};
use super::{Settings, Shared, choices, intake, lock};
use crate::engine::ModelOptions;
use crate::error::{Error, Result};
use crate::probe::Prober;
use crate::request::{Probe, ProbeLine};

/// The work of a batch, in bytes that the model reads: what another request may have to wait for.
const BATCH_BYTES: usize = 4 << 10;
/// One text cannot be stopped part of the way.
const MOST_TEXT_BYTES: usize = 512 << 10;

pub struct Probes {
    models: Arc<Models>,
    queue: Arc<Queue<Item, Replies>>,
}

struct Models {
    options: ModelOptions,
    loaded: Mutex<Option<Arc<[Prober]>>>,
}

struct Item {
    /// The probe, after its options as JSON. Requests that have the same ones share a batch.
    asked: Arc<(String, Probe)>,
    text: String,
    bytes: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Replies {
    /// One for each model.
    #[serde(rename = "replies")]
    Lines(Vec<ProbeLine>),
    Error(String),
}

impl Models {
    fn get(&self) -> Result<Arc<[Prober]>> {
        let mut loaded = lock(&self.loaded);
        let probers = loaded.take().map_or_else(|| Prober::all(&self.options).map(Arc::from), Ok)?;
        Ok(loaded.insert(probers).clone())
    }
}

impl Probes {
    /// Models that the settings name are loaded now, and the default one when it is first asked.
    pub fn new(settings: &Settings) -> Result<Self> {
        let options = ModelOptions { models: settings.probe_model.clone(), ..settings.options.models.clone() };
        let (models, queue) = (Arc::new(Models { options, loaded: Mutex::default() }), Queue::new(usize::MAX));
        if !settings.probe_model.is_empty() {
            models.get()?;
        }
        let own = queue.clone();
        std::thread::spawn(move || work(&own));
        Ok(Self { models, queue })
    }
}

impl Drop for Probes {
    fn drop(&mut self) {
        self.queue.close();
    }
}

pub async fn probe(State(shared): State<Arc<Shared>>, request: Request) -> Result<Response, Refusal> {
    let (mut fields, place) = shared.intake.admit(request).await?;
    let clozes = intake::items(&mut fields, ["cloze", "clozes"])?;
    let subjects = intake::items(&mut fields, ["subject", "subjects"])?;
    let given = intake::options(fields)?;
    let ((texts, is_single), key) =
        match (clozes, subjects, given.contains_key("template") || given.contains_key("relation")) {
            (Some(texts), None, false) | (None, Some(texts), true) => (texts, Value::from(given.clone()).to_string()),
            _ => {
                let forms =
                    r#"{"cloze": "... [MASK]."}, or {"subjects": [...]} with the option `template` or `relation`"#;
                return Err(Refusal::bad(format!("give {forms}")));
            }
        };
    let (options, models) = (choices::probe(given)?, shared.probes.models.clone());
    // The place goes along, since this is not stopped if the client leaves.
    let prepare = move || {
        let asked = Arc::new((key, Probe::new(options.inquiry()?, models.get()?)?));
        let items = texts.into_iter().enumerate().map(|(number, text)| {
            let Value::String(text) = text else { return Err(Refusal::bad(format!("item {number} is not a string"))) };
            match asked.1.bytes_read(&text) {
                bytes @ ..=MOST_TEXT_BYTES => Ok(Item { asked: asked.clone(), text, bytes }),
                _ => Err(Refusal::too_large(format!(
                    "item {number} is too much work; shorten it or its context, or ask for fewer candidates or tokens"
                ))),
            }
        });
        Ok((items.collect::<Result<Vec<_>, _>>()?, place))
    };
    let (items, place) = aside(prepare).await?;
    let replies = shared.probes.queue.run(items).await?;
    answer::results(place, replies, is_single, |replies| matches!(replies, Replies::Error(_))).await
}

fn work(queue: &Arc<Queue<Item, Replies>>) {
    for first in queue.items().into_iter().flatten() {
        let (mut bytes, mut batch) = (first.0.bytes, vec![first]);
        while bytes < BATCH_BYTES
            && let Some(next) = queue.ready()
        {
            bytes += next.0.bytes;
            batch.push(next);
        }
        while let Some(asked) = batch.first().map(|(item, _)| item.asked.clone()) {
            let alike = batch.extract_if(.., |(item, _)| item.asked.0 == asked.0);
            let (texts, tickets): (Vec<_>, Vec<_>) = alike.map(|(item, ticket)| (item.text, ticket)).unzip();
            let _ = catch_unwind(AssertUnwindSafe(|| ask(&asked.1, &texts, tickets)));
        }
    }
}

fn ask(probe: &Probe, texts: &[String], tickets: Vec<Ticket<Item, Replies>>) {
    for (lines, ticket) in probe.ask(texts).zip(tickets) {
        ticket.answer(match lines {
            Ok(lines) => Ok(Replies::Lines(lines)),
            Err(error @ Error::Input { .. }) => Ok(Replies::Error(error.to_string())),
            // The model is loaded, so it is the question that does not suit it.
            Err(error @ Error::Model { .. }) => Err(Refusal::bad(error)),
            Err(error) => Err(error.into()),
        });
    }
}
