//! What a request may choose. An option that is not listed here is the server's alone, so a new one is safe.

use serde_json::{Map, Value};

use super::answer::Refusal;
use crate::engine::{Mode, Options, Role};
use crate::request::{self, ProbeOptions};
use crate::schema::BUILT_IN;

/// Of any count, and of the entries in any list.
pub const MOST: usize = 256;
const MOST_BYTES: usize = 16 << 10;
/// The options whose values may be files on the command line.
pub const NAMES_SCHEMA: [&str; 2] = ["schema", "templates"];

type Override = fn(&mut Options, &Options);

macro_rules! overrides {
    ($($name:literal => $($field:ident).+),+) => {
        &[$(($name, |own, asked| own.$($field).+.clone_from(&asked.$($field).+))),+]
    };
}

const EXTRACTION: &[(&str, Override)] = overrides!(
    "task" => task, "mode" => mode, "schema" => schema, "labels" => labels, "subject" => subjects, "date" => date,
    "shortlist" => shortlist, "min_margin" => min_margin, "max_distance" => max_distance, "nested" => nested,
    "style" => style, "min_score" => min_score, "top_k" => top_k, "explain" => explain, "lang" => models.lang
);

pub const OF_PROBES: [&str; 9] =
    ["template", "relation", "templates", "candidates", "scoring", "max_tokens", "context", "calibrate", "top_k"];

pub fn of_extraction() -> Vec<&'static str> {
    EXTRACTION.iter().map(|(name, _)| *name).collect()
}

/// The server's options with the request's over them. For another task, only the server's models carry over.
pub fn extraction(own: &Options, given: &Map<String, Value>) -> Result<Options, Refusal> {
    check(given, &of_extraction())?;
    let (asked, mut options): (Options, _) = (request::options(given)?, own.clone());
    if given.contains_key("task") && asked.task != own.task {
        options = Options { models: options.models, ..Options::default() };
    }
    if asked.schema.is_some() || asked.labels.is_some() {
        (options.schema, options.labels) = (None, None);
    }
    EXTRACTION.iter().filter(|(name, _)| given.contains_key(*name)).for_each(|(_, copy)| copy(&mut options, &asked));
    if options.task != own.task || options.mode != own.mode && own.trained_model()?.is_none() {
        // A model with no role was meant for the server's own task and mode. A trained one refuses other modes itself.
        options.models.models.retain(|choice| choice.role != Role::Mode(Mode::Auto));
    }
    Ok(options)
}

pub fn probe(mut given: Map<String, Value>) -> Result<ProbeOptions, Refusal> {
    check(&given, &OF_PROBES)?;
    // A list is never taken for a file.
    if let Some(candidates) = given.get_mut("candidates").filter(|candidates| !candidates.is_array()) {
        let text = candidates.as_str().ok_or_else(|| Refusal::bad("`candidates` must be a list of strings"))?;
        *candidates = text.split(',').collect();
    }
    Ok(ProbeOptions::from_map(&given)?.0)
}

fn check(given: &Map<String, Value>, allowed: &[&str]) -> Result<(), Refusal> {
    if serde_json::to_string(given).is_ok_and(|json| json.len() > MOST_BYTES) {
        return Err(Refusal::too_large(format!("the options may have {MOST_BYTES} bytes")));
    }
    for (name, value) in given {
        let entries = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let is_built_in = |entry: &Value| BUILT_IN.iter().any(|(name, _)| entry == name);
        let count = match (name.as_str(), value) {
            ("labels" | "candidates", Value::String(list)) => list.split(',').count(),
            ("top_k" | "shortlist", Value::String(count)) => count.parse().unwrap_or(0),
            (_, Value::Number(count)) => count.as_u64().map_or(0, |count| count as usize),
            _ => entries.len(),
        };
        let cause = match () {
            () if !allowed.contains(&name.as_str()) => {
                format!("a request cannot choose `{name:.60}`; it can choose {}", allowed.join(", "))
            }
            // The command line would join a list, and the result could be a file's name.
            () if NAMES_SCHEMA.contains(&name.as_str())
                && (!entries.iter().all(is_built_in) || name == "schema" && value.is_array()) =>
            {
                format!("a request cannot name a file; `{name}` may be {}", BUILT_IN.map(|(name, _)| name).join(", "))
            }
            () if matches!(name.as_str(), "top_k" | "shortlist") && value.is_array() => format!("`{name}` is a number"),
            () if count > MOST => format!("`{name}` is limited to {MOST} in a request"),
            () => continue,
        };
        return Err(Refusal::bad(cause));
    }
    Ok(())
}
