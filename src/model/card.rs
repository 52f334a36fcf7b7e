//! A model's `config.json`.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

use super::{ModelSource, Weights};
use crate::error::{Error, Result};

pub struct Card {
    pub source: ModelSource,
    json: serde_json::Value,
    supported: String,
}

impl Card {
    /// Refuses a model whose type is not among `supported`.
    pub fn read(source: &ModelSource, supported: &[&str]) -> Result<Self> {
        let path = source.require("config.json")?;
        let json = serde_json::from_reader(crate::io::open_text(&path)?)
            .map_err(|error| Error::model(path.display(), format!("{error}; delete it and fetch it again")))?;
        let card = Self { source: source.clone(), json, supported: supported.join(", ") };
        if !supported.contains(&card.kind()) {
            return Err(card.unsupported(format!("its type, {}, is not supported here", card.kind())));
        }
        Ok(card)
    }

    pub fn kind(&self) -> &str {
        self.json["model_type"].as_str().unwrap_or("unnamed")
    }

    pub fn unsupported(&self, cause: String) -> Error {
        Error::model(&self.source, format!("{cause}; choose a model of one of these types: {}", self.supported))
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.json).map_err(|error| self.unsupported(format!("config.json: {error}")))
    }

    /// A classifier's labels in lower case, in the order of its outputs.
    pub fn labels(&self) -> Vec<String> {
        let labels: BTreeMap<usize, String> = serde_json::from_value(self.json["id2label"].clone()).unwrap_or_default();
        labels.values().map(|label| label.to_lowercase()).collect()
    }

    pub fn weights(&self) -> Result<Weights> {
        Weights::open(&self.source.require("model.safetensors")?)
    }
}
