//! `POST /extract`, and `POST /view`, which answers the paste page.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::Response;
use serde::Serialize;
use serde_json::{Map, Value};

use super::Shared;
use super::answer::{self, Refusal, aside};
use super::intake::{self, Size};
use crate::request::Outcome;
use crate::view::{Data, Page, Text};

/// What may stand beside a lone `text`.
const RECORD_FIELDS: [&str; 6] = ["id", "mentions", "pairs", "subject", "relation", "date"];

pub async fn extract(State(shared): State<Arc<Shared>>, request: Request) -> Result<Response, Refusal> {
    let (fields, place) = shared.intake.admit(request).await?;
    let (outcomes, is_single) = outcomes(&shared, fields, place.size).await?;
    answer::results(place, outcomes, is_single, |outcome| outcome.error.is_some()).await
}

pub async fn view(State(shared): State<Arc<Shared>>, request: Request) -> Result<Response, Refusal> {
    #[derive(Serialize)]
    struct Shown {
        page: Data,
        #[serde(flatten)]
        account: Outcome,
    }
    let (fields, place) = shared.intake.admit(request).await?;
    let text =
        fields.get("text").and_then(Value::as_str).ok_or_else(|| Refusal::bad(r#"give {"text": "..."}"#))?.to_owned();
    let mut account = outcomes(&shared, fields, place.size).await?.0.remove(0);
    let draw = move || {
        let mut page = Page::default();
        account.triples.drain(..).try_for_each(|triple| page.add(triple))?;
        page.add_text(Text { id: account.id.clone(), text })?;
        Ok((Shown { page: page.finish("t2t".into()), account }, place))
    };
    let (shown, place) = aside(draw).await?;
    answer::json(place, StatusCode::OK, shown).await
}

/// Also says whether the request has a lone text.
async fn outcomes(
    shared: &Shared,
    mut fields: Map<String, Value>,
    size: Size,
) -> Result<(Vec<Outcome>, bool), Refusal> {
    let missing = || Refusal::bad(r#"give {"text": "..."} or {"documents": [...]}"#);
    let (mut documents, is_single) = intake::items(&mut fields, ["text", "documents"])?.ok_or_else(missing)?;
    if is_single {
        let others = RECORD_FIELDS.iter().filter_map(|name| fields.remove_entry(*name));
        documents[0] = Value::Object(others.chain([("text".to_owned(), documents[0].take())]).collect());
    }
    let station = shared.engines.station(&intake::options(fields)?, &shared.settings).await?;
    if let Some(most) = station.most_document_bytes
        && let Some(place) = documents.iter().position(|document| longest_string(document) > most)
    {
        let remedy = "split it, or raise --max-whole-document";
        return Err(Refusal::too_large(format!("document {place} has over {most} bytes, this task's limit; {remedy}")));
    }
    Ok((station.extract(documents, size).await?, is_single))
}

/// The reader takes several spellings of "text".
fn longest_string(document: &Value) -> usize {
    let length = |value: &Value| value.as_str().map_or(0, str::len);
    document.as_object().map_or(length(document), |record| record.values().map(length).max().unwrap_or(0))
}
