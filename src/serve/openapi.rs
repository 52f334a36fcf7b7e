//! `GET /openapi.json`: the paths of `templates/openapi.json`, with the options' own definitions and a triple's schema.

use std::any::TypeId;
use std::num::NonZeroUsize;

use serde_json::{Map, Value, json};

use super::choices::{self, MOST, NAMES_SCHEMA};
use crate::engine::Options;
use crate::request::{Flag, ProbeOptions, flags};
use crate::schema::BUILT_IN;

const PATHS: &str = include_str!("../../templates/openapi.json");
const TRIPLE: &str = include_str!("../../docs/triple.schema.json");

pub fn document(needs_token: bool) -> Value {
    let parse = |text: &str| serde_json::from_str::<Map<String, Value>>(text).expect("it is a JSON object");
    let (mut document, mut triple) =
        (Value::from(parse(PATHS)), parse(&TRIPLE.replace("#/$defs/", "#/components/schemas/")));
    let schemas = document["components"]["schemas"].as_object_mut().expect("it has schemas");
    if let Some(Value::Object(parts)) = triple.remove("$defs") {
        schemas.extend(parts);
    }
    triple.remove("$schema");
    schemas.insert("Triple".into(), triple.into());
    schemas.insert("Options".into(), options(flags::<Options>(), &choices::of_extraction()));
    schemas.insert("ProbeOptions".into(), options(flags::<ProbeOptions>(), &choices::OF_PROBES));
    document["info"]["version"] = env!("CARGO_PKG_VERSION").into();
    document["security"] = if needs_token { json!([{"token": []}]) } else { json!([]) };
    document
}

fn options(flags: Vec<Flag>, allowed: &[&str]) -> Value {
    let allowed = flags.iter().filter(|flag| allowed.contains(&flag.name.as_str()));
    let properties = Map::from_iter(allowed.map(|flag| (flag.name.clone(), property(flag))));
    json!({"type": "object", "additionalProperties": false, "properties": properties})
}

fn property(flag: &Flag) -> Value {
    let (parsed, name) = (flag.arg.get_value_parser().type_id(), flag.name.as_str());
    let values = Vec::from_iter(flag.arg.get_possible_values().iter().map(|value| value.get_name().to_owned()));
    let mut help = flag.arg.get_help().map(ToString::to_string).unwrap_or_default();
    let one = match () {
        () if flag.is_switch() => json!({"type": "boolean"}),
        () if NAMES_SCHEMA.contains(&name) => {
            help = "As on the command line, but only what is built in".into();
            json!({"type": "string", "enum": BUILT_IN.map(|(name, _)| name)})
        }
        () if !values.is_empty() => json!({"type": "string", "enum": values}),
        () if parsed == TypeId::of::<f32>() => json!({"type": "number", "minimum": 0, "maximum": 1}),
        () if parsed == TypeId::of::<NonZeroUsize>() => json!({"type": "integer", "minimum": 1, "maximum": MOST}),
        () if parsed == TypeId::of::<u8>() => json!({"type": "integer", "minimum": 1}),
        () => json!({"type": "string"}),
    };
    if name == "candidates" {
        help = "Rank these answers alone".into();
    }
    let takes_list = flag.is_repeatable() || matches!(name, "labels" | "candidates");
    let mut property =
        if takes_list { json!({"oneOf": [{"type": "array", "items": one, "maxItems": MOST}, one]}) } else { one };
    property["description"] = help.into();
    property
}
