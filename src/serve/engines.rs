//! An engine for each set of options that is in use, up to a limit, and the streams that run through them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::{Map, Value};

use super::answer::{Refusal, aside};
use super::intake::Size;
use super::metrics::Metrics;
use super::queue::{Queue, Ticket};
use super::{Settings, choices, lock, log};
use crate::document::Sentence;
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::request::{Document, Extractor, Outcome};
use crate::triple::Task;

/// Given in one sentence, which cannot be stopped part of the way. Their pairs grow with the square.
const MOST_MENTIONS: usize = 64;

/// A string or record, and its place in its request.
type Item = (usize, Value);

pub struct Engines {
    options: Options,
    own: Arc<Station>,
    /// The last was used last.
    others: Arc<Mutex<Vec<Arc<Station>>>>,
    most_others: usize,
    /// One loads at a time, so that the limit holds.
    loading: Arc<tokio::sync::Mutex<()>>,
}

/// An engine, with a stream for each size of request.
pub struct Station {
    key: String,
    lanes: [OnceLock<Arc<Queue<Item, Outcome>>>; Size::ALL.len()],
    /// If its task reads whole documents, the bytes that one may have.
    pub most_document_bytes: Option<usize>,
    extractor: Extractor,
    threads: usize,
    metrics: Arc<Metrics>,
}

impl Engines {
    pub fn new(settings: &Settings, metrics: Arc<Metrics>) -> Result<Self> {
        Ok(Self {
            own: Station::load(&settings.options, settings.max_whole_document.get() as usize, metrics)?,
            options: settings.options.clone(),
            others: Arc::default(),
            most_others: usize::from(settings.max_engines.get()) - 1,
            loading: Arc::default(),
        })
    }

    pub fn count(&self) -> usize {
        1 + lock(&self.others).len()
    }

    /// The engine for a request's options. It is not unloaded while it is held.
    pub async fn station(&self, given: &Map<String, Value>, settings: &Settings) -> Result<Arc<Station>, Refusal> {
        if given.is_empty() {
            return Ok(self.own.clone());
        }
        let options = choices::extraction(&self.options, given)?;
        if let Some(station) = self.find(&options) {
            return Ok(station);
        }
        if self.most_others == 0 {
            return Err(Refusal::bad("this server has --max-engines 1, so a request cannot change its options"));
        }
        let turn = self.loading.clone().lock_owned().await;
        if let Some(station) = self.find(&options) {
            return Ok(station);
        }
        let unloaded = self.make_room()?;
        let (others, metrics) = (self.others.clone(), self.own.metrics.clone());
        let most_whole_bytes = settings.max_whole_document.get() as usize;
        // This goes on if the client leaves, so it keeps the turn.
        let load = move || {
            drop(unloaded);
            let station = Station::load(&options, most_whole_bytes, metrics)?;
            lock(&others).push(station.clone());
            drop(turn);
            Ok(station)
        };
        aside(load).await
    }

    fn find(&self, options: &Options) -> Option<Arc<Station>> {
        let (key, mut others) = (key(options), lock(&self.others));
        if key == self.own.key {
            return Some(self.own.clone());
        }
        let place = others.iter().position(|station| station.key == key)?;
        others[place..].rotate_left(1);
        others.last().cloned()
    }

    fn make_room(&self) -> Result<Option<Arc<Station>>, Refusal> {
        let mut others = lock(&self.others);
        if others.len() < self.most_others {
            return Ok(None);
        }
        let is_idle = |station: &Arc<Station>| {
            Arc::strong_count(station) == 1 && !station.open_lanes().any(|lane| lane.is_busy())
        };
        let place =
            others.iter().position(is_idle).ok_or_else(|| Refusal::busy("every engine is busy with other options"))?;
        Ok(Some(others.remove(place)))
    }
}

fn key(options: &Options) -> String {
    format!("{options:?}")
}

impl Station {
    fn load(options: &Options, most_whole_bytes: usize, metrics: Arc<Metrics>) -> Result<Arc<Self>> {
        let extractor = Extractor::new(options)?;
        metrics.loads.inc();
        let reads_whole = matches!(options.task, Task::Fact | Task::Event | Task::Temporal | Task::Coref);
        Ok(Arc::new(Self {
            key: key(options),
            lanes: Default::default(),
            most_document_bytes: reads_whole.then_some(most_whole_bytes),
            threads: options.models.threads(),
            extractor,
            metrics,
        }))
    }

    pub async fn extract(&self, documents: Vec<Value>, size: Size) -> Result<Vec<Outcome>, Refusal> {
        let lane = self.lanes[size as usize].get_or_init(|| {
            // A whole document that the engine has taken is finished even if its client leaves, so it is given few.
            let lane = Queue::new(self.most_document_bytes.map_or(usize::MAX, |_| self.threads + 1));
            let (own, extractor, metrics) = (lane.clone(), self.extractor.clone(), self.metrics.clone());
            std::thread::spawn(move || work(&own, &extractor, &metrics));
            lane
        });
        lane.run(documents.into_iter().enumerate().collect()).await
    }

    fn open_lanes(&self) -> impl Iterator<Item = &Arc<Queue<Item, Outcome>>> {
        self.lanes.iter().filter_map(OnceLock::get)
    }
}

impl Drop for Station {
    fn drop(&mut self) {
        self.open_lanes().for_each(|lane| lane.close());
    }
}

/// A stream that fails takes only the documents in it along, and another is started.
fn work(lane: &Arc<Queue<Item, Outcome>>, extractor: &Extractor, metrics: &Metrics) {
    while let Some(items) = lane.items() {
        let reader = extractor.clone();
        let documents = items.map(move |((place, value), ticket)| {
            (watched(reader.document(value, &place.to_string()), &ticket), ticket)
        });
        let deliver = |(outcome, ticket): (Outcome, Ticket<_, _>)| {
            metrics.count(&outcome);
            ticket.answer(Ok(outcome));
        };
        let stream = || extractor.extract_tagged(documents).try_for_each(|tagged| tagged.map(deliver));
        if let Ok(Err(error)) = catch_unwind(AssertUnwindSafe(stream)) {
            log(&error);
        }
    }
}

/// It ends when its client leaves.
fn watched(Document { id, sentences }: Document, ticket: &Ticket<Item, Outcome>) -> Document {
    let is_wanted = ticket.watch();
    let bounded = |sentence: Sentence| {
        let given =
            sentence.given.as_ref().map(|given| (given.mentions.len(), given.pairs.as_ref().map_or(0, Vec::len)));
        let most_pairs = MOST_MENTIONS * MOST_MENTIONS;
        match given.is_some_and(|(mentions, pairs)| mentions > MOST_MENTIONS || pairs > most_pairs) {
            true => Err(Error::input(
                format!("{}, sentence {}", sentence.doc, sentence.index),
                format!("a request may give a sentence {MOST_MENTIONS} mentions and {most_pairs} pairs"),
            )),
            false => Ok(sentence),
        }
    };
    let sentences =
        sentences.map(|all| Box::new(all.take_while(move |_| is_wanted()).map(move |one| bounded(one?))) as _);
    Document { id, sentences }
}
