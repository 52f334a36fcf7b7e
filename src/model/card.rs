//! A model's `config.json`.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

use super::layers::Activation;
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
        Weights::open_shards(&self.source.weight_files()?)
    }

    pub fn headless(&self) -> Error {
        let remedy = "choose a masked, causal or encoder-decoder language model, such as google-bert/bert-base-cased";
        Error::model(&self.source, format!("it has no language head; {remedy}"))
    }

    /// A model that was trained further for a task may keep a table of pieces, but no longer predicts from it.
    pub fn check_language_head(&self) -> Result<()> {
        let mut classes =
            self.json["architectures"].as_array().into_iter().flatten().filter_map(|class| class.as_str());
        let has_task = classes.any(|class| class.ends_with("Classification") || class.ends_with("QuestionAnswering"));
        if has_task { Err(self.headless()) } else { Ok(()) }
    }

    /// The name of the language head's table: its `own`, unless it is tied to that of the `pieces`.
    pub fn output_table(&self, own: &str, pieces: &str) -> String {
        if self.json["tie_word_embeddings"] == false { own } else { pieces }.to_owned()
    }

    pub fn activation(&self, name: &str) -> Result<Activation> {
        match name {
            "relu" => Ok(Activation::Relu),
            "gelu" => Ok(Activation::Gelu),
            "gelu_new" | "gelu_pytorch_tanh" => Ok(Activation::TanhGelu),
            "silu" => Ok(Activation::Silu),
            _ => Err(self.unsupported(format!("the activation `{name}` is not supported"))),
        }
    }
}
