//! What `GET /metrics` tells Prometheus.

use std::time::Instant;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use super::Shared;
use super::intake::Size;
use crate::request::Outcome;

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// nginx's status for a client that left before its answer.
const ABANDONED: u16 = 499;

type Labels<const N: usize> = [(&'static str, String); N];

pub struct Metrics {
    registry: Registry,
    requests: Family<Labels<2>, Counter>,
    seconds: Family<Labels<1>, Histogram, fn() -> Histogram>,
    places: Family<Labels<1>, Gauge>,
    documents: Counter,
    sentences: Counter,
    triples: Counter,
    engines: Gauge,
    pub loads: Counter,
}

impl Default for Metrics {
    fn default() -> Self {
        let mut all = Self {
            registry: Registry::with_prefix("t2t"),
            requests: Family::default(),
            seconds: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 2.0, 18))),
            places: Family::default(),
            documents: Counter::default(),
            sentences: Counter::default(),
            triples: Counter::default(),
            engines: Gauge::default(),
            loads: Counter::default(),
        };
        let registry = &mut all.registry;
        registry.register("requests", "Requests, by route and status; 499 if the client left", all.requests.clone());
        registry.register("request_seconds", "Time to a successful answer, by route", all.seconds.clone());
        registry.register("queue_places", "Places that are taken, by size of request", all.places.clone());
        registry.register("documents", "Documents that went through an engine", all.documents.clone());
        registry.register("sentences", "Their sentences", all.sentences.clone());
        registry.register("triples", "Their triples", all.triples.clone());
        registry.register("engines", "Sets of options whose models are loaded", all.engines.clone());
        registry.register("engine_loads", "Times that one was loaded", all.loads.clone());
        all
    }
}

impl Metrics {
    pub fn count(&self, outcome: &Outcome) {
        self.documents.inc();
        self.sentences.inc_by(outcome.sentences as u64);
        self.triples.inc_by(outcome.triples.len() as u64);
    }

    /// `route` is one of a fixed few, so that clients cannot add series.
    pub fn begin(&self, route: &'static str) -> Timer<'_> {
        Timer { metrics: self, route, start: Instant::now(), status: ABANDONED }
    }
}

/// Counts its request when it is dropped.
pub struct Timer<'a> {
    metrics: &'a Metrics,
    route: &'static str,
    start: Instant,
    pub status: u16,
}

impl Drop for Timer<'_> {
    fn drop(&mut self) {
        let route = ("route", self.route.to_owned());
        self.metrics.requests.get_or_create(&[route.clone(), ("status", self.status.to_string())]).inc();
        if self.status == 200 {
            self.metrics.seconds.get_or_create(&[route]).observe(self.start.elapsed().as_secs_f64());
        }
    }
}

pub fn text(Shared { metrics, intake, engines, .. }: &Shared) -> String {
    for size in Size::ALL {
        metrics.places.get_or_create(&[("size", format!("{size:?}").to_lowercase())]).set(intake.taken(size) as i64);
    }
    metrics.engines.set(engines.count() as i64);
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &metrics.registry).expect("a string takes any text");
    text
}
