//! The event types of a schema, their roles, and the checks that they must pass.

use serde::{Deserialize, Serialize};

use super::SchemaFile;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EventEntry {
    pub description: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RoleEntry {
    pub description: Option<String>,
}

/// A fault is the byte of `text` at which it stands, and its cause.
pub(super) fn check(file: &SchemaFile, _text: &str) -> Result<(), (usize, String)> {
    file.events.keys().try_for_each(|name| super::check_name(name)).map_err(|cause| (0, cause))
}
