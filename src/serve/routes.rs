//! The paths, and what every request passes on its way to one.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::header::{CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS, X_FRAME_OPTIONS};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use clap::ValueEnum;
use serde_json::json;

use super::answer::{JSON, Refusal};
use super::connection::Activity;
use super::{Shared, extract, metrics, openapi, probe};
use crate::triple::Task;
use crate::view::write_paste_page;

/// These need no token, since a browser or a load balancer has none. They tell nothing of any request.
const PUBLIC: [&str; 3] = ["/", "/health", "/openapi.json"];
const PRIVATE: [&str; 4] = ["/extract", "/probe", "/view", "/metrics"];

pub fn router(shared: Arc<Shared>) -> Router {
    let health = json!({"status": "ok", "version": env!("CARGO_PKG_VERSION")});
    let metrics =
        async |State(shared): State<Arc<Shared>>| ([(CONTENT_TYPE, metrics::CONTENT_TYPE)], metrics::text(&shared));
    let refusing = |status, cause: &'static str| {
        async move |State(shared): State<Arc<Shared>>, request| {
            shared.intake.refuse(request, Refusal::new(status, cause)).await
        }
    };
    Router::new()
        .route("/", fixed("text/html; charset=utf-8", page(&shared)))
        .route("/health", fixed(JSON, format!("{health}\n")))
        .route("/openapi.json", fixed(JSON, format!("{:#}\n", openapi::document(shared.access.needs_token()))))
        .route("/metrics", get(metrics))
        .route("/extract", post(extract::extract))
        .route("/view", post(extract::view))
        .route("/probe", post(probe::probe))
        .fallback(refusing(StatusCode::NOT_FOUND, "there is no such path; /openapi.json lists them"))
        .method_not_allowed_fallback(refusing(StatusCode::METHOD_NOT_ALLOWED, "this path takes another method"))
        .layer(from_fn_with_state(shared.clone(), guard))
        .with_state(shared)
}

fn fixed(content_type: &'static str, body: impl Into<Bytes>) -> MethodRouter<Arc<Shared>> {
    let body = body.into();
    get(move || std::future::ready(([(CONTENT_TYPE, content_type)], body)))
}

fn page(Shared { settings, access, .. }: &Shared) -> Vec<u8> {
    let tasks = if settings.max_engines.get() > 1 { Task::value_variants() } else { &[] };
    let labelled = Vec::from_iter(tasks.iter().filter(|task| !matches!(task, Task::Oie | Task::Coref)));
    let form = json!({"tasks": tasks, "labelled": labelled, "task": settings.options.task, "needs_token": access.needs_token()});
    let mut page = Vec::new();
    write_paste_page(&form, &mut page).expect("a vector takes any bytes");
    page
}

/// hyper drops this future when the client leaves, and with it the request's place and its work.
async fn guard(
    State(shared): State<Arc<Shared>>,
    ConnectInfo(activity): ConnectInfo<Activity>,
    request: Request,
    next: Next,
) -> Response {
    let route = PUBLIC.into_iter().chain(PRIVATE).find(|path| *path == request.uri().path()).unwrap_or("other");
    let mut timer = shared.metrics.begin(route);
    activity.set_under_way(true);
    let mut response = match shared.access.check(request.method(), request.headers(), PUBLIC.contains(&route)) {
        Ok(()) => next.run(request).await,
        Err(refusal) => shared.intake.refuse(request, refusal).await.into_response(),
    };
    activity.set_under_way(false);
    timer.status = response.status().as_u16();
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response.headers_mut().insert(X_FRAME_OPTIONS, HeaderValue::from_static("DENY"));
    response
}
