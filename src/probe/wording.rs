//! `prompts/en/probe.toml`

use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Wording {
    pub blank_subjects: Vec<String>,
}

impl Wording {
    pub fn english() -> &'static Self {
        static ENGLISH: LazyLock<Wording> = LazyLock::new(|| {
            toml::from_str(include_str!("../../prompts/en/probe.toml")).expect("the wordings are valid")
        });
        &ENGLISH
    }
}
