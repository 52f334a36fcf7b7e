//! The pretrained models that t2t uses unless told otherwise.

use crate::error::{Error, Result};
use crate::model::ModelSource;
use crate::syntax::Language;

/// A pretrained model that t2t downloads unless it is given another.
pub struct DefaultModel {
    /// A preset, a mode or a command, after the language's code unless that is English.
    pub uses: &'static [&'static str],
    /// `ID@REVISION`
    pub source: &'static str,
    /// As its model card states it.
    pub licence: &'static str,
    /// Of its weights.
    pub mebibytes: usize,
}

/// Every default model.
pub const CATALOGUE: [DefaultModel; 13] = [
    DefaultModel {
        uses: &["balanced", "fast", "attention", "embed"],
        source: "sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        licence: "Apache-2.0",
        mebibytes: 87,
    },
    DefaultModel {
        uses: &["accurate"],
        source: "distilbert/distilbert-base-uncased@12040accade4e8a0f71eabdb258fecc2e7e948be",
        licence: "Apache-2.0",
        mebibytes: 256,
    },
    DefaultModel {
        uses: &["deepex", "probe"],
        source: "google-bert/bert-base-cased@cd5ef92a9fb2f889e972770a36d4ed042daf221e",
        licence: "Apache-2.0",
        mebibytes: 416,
    },
    DefaultModel {
        uses: &["expand"],
        source: "google-bert/bert-large-cased@06fa25dc1b6e034e91607fd67c247051ccaeff65",
        licence: "Apache-2.0",
        mebibytes: 1277,
    },
    DefaultModel {
        uses: &["nli"],
        source: "MoritzLaurer/deberta-v3-base-zeroshot-v2.0@8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8",
        licence: "MIT",
        mebibytes: 352,
    },
    DefaultModel {
        uses: &["prompt"],
        source: "google-bert/bert-base-uncased@86b5e0934494bd15c9632b12f734a8a67f723594",
        licence: "Apache-2.0",
        mebibytes: 420,
    },
    DefaultModel {
        uses: &["temporal"],
        source: "FacebookAI/roberta-base@e2da8e2f811d1448a5b465c236feacd80ffbac7b",
        licence: "MIT",
        mebibytes: 476,
    },
    DefaultModel {
        uses: &["qa"],
        source: "deepset/roberta-base-squad2@adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
        licence: "CC-BY-4.0",
        mebibytes: 473,
    },
    DefaultModel {
        uses: &["generate"],
        source: "google/flan-t5-base@7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
        licence: "Apache-2.0",
        mebibytes: 944,
    },
    DefaultModel {
        uses: &["verify"],
        source: "cross-encoder/nli-deberta-v3-base@6c749ce3425cd33b46d187e45b92bbf96ee12ec7",
        licence: "Apache-2.0",
        mebibytes: 704,
    },
    DefaultModel {
        uses: &["de", "de-prompt"],
        source: "FacebookAI/xlm-roberta-base@e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
        licence: "MIT",
        mebibytes: 1064,
    },
    DefaultModel {
        uses: &["de-embed"],
        source: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2@e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        licence: "Apache-2.0",
        mebibytes: 449,
    },
    DefaultModel {
        uses: &["de-nli"],
        source: "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli@8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
        licence: "MIT",
        mebibytes: 532,
    },
];

/// `role` is one of the catalogue's uses.
pub fn default_model(role: &str) -> Result<ModelSource> {
    CATALOGUE.iter().find(|model| model.uses.contains(&role)).expect("each role has a default").source.parse()
}

/// Not every mode has a model for every language.
pub fn default_model_in(language: Language, mode: &str) -> Result<ModelSource> {
    let role = if language == Language::English { mode.to_owned() } else { format!("{}-{mode}", language.code()) };
    let model = CATALOGUE.iter().find(|model| model.uses.contains(&role.as_str()));
    let missing = || {
        let language = language.name();
        Error::Options(format!("the default {mode} model does not read {language}; give one with --model {mode}=ID"))
    };
    model.ok_or_else(missing)?.source.parse()
}
