//! The pretrained models that t2t uses unless told otherwise.

use crate::error::Result;
use crate::model::ModelSource;

pub struct DefaultModel {
    /// A preset, a mode or a command.
    pub uses: &'static [&'static str],
    /// `ID@REVISION`
    pub source: &'static str,
    pub licence: &'static str,
    /// Of its weights.
    pub mebibytes: usize,
}

pub const CATALOGUE: [DefaultModel; 8] = [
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
];

/// `role` is one of the catalogue's uses.
pub fn default_model(role: &str) -> Result<ModelSource> {
    CATALOGUE.iter().find(|model| model.uses.contains(&role)).expect("each role has a default").source.parse()
}
