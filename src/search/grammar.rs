//! The legal steps, read from `prompts/grammar.toml`, which describes the format.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::syntax::{Deps, Traits};

#[derive(Debug, Deserialize)]
pub struct Grammar {
    steps: BTreeMap<String, Step>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    #[serde(skip)]
    pub name: String,
    pub(super) from: Vec<State>,
    pub(super) to: Option<State>,
    #[serde(default)]
    pub(super) up: Deps,
    #[serde(default)]
    pub(super) down: Deps,
    #[serde(default)]
    pub(super) here: Condition,
    #[serde(default)]
    pub(super) there: Condition,
    pub role: Role,
    pub compact: Option<f32>,
    pub full: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum State {
    Subject,
    Cause,
    Predicate,
    Chain,
    Object,
    Item,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Predicate,
    Shift,
    Be,
    Have,
    Mention,
    Clause,
    None,
}

/// Terms that must all hold. A term holds if a word has any of its first set, or lacks any of its second.
#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Condition(Vec<(Traits, Traits)>);

impl Condition {
    pub fn holds(&self, traits: Traits) -> bool {
        self.0.iter().all(|&(present, absent)| traits.any(present) || !traits.all(absent))
    }
}

impl TryFrom<String> for Condition {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let named = |name: &str| Traits::named(name).ok_or_else(|| format!("unknown trait `{name}`"));
        let term = |term: &str| {
            term.split('/').try_fold((Traits::NONE, Traits::NONE), |(present, absent), name| {
                match name.strip_prefix('!') {
                    Some(name) => Ok((present, absent | named(name)?)),
                    None => Ok((present | named(name)?, absent)),
                }
            })
        };
        text.split_whitespace().map(term).collect::<Result<_, String>>().map(Self)
    }
}

impl Grammar {
    pub fn universal() -> &'static Self {
        static UNIVERSAL: LazyLock<Grammar> = LazyLock::new(|| {
            let text = include_str!("../../prompts/grammar.toml");
            let mut grammar: Grammar = toml::from_str(text).expect("the grammar is valid");
            grammar.steps.iter_mut().for_each(|(name, step)| step.name.clone_from(name));
            grammar
        });
        &UNIVERSAL
    }

    pub(super) fn steps_from(&self, state: State) -> impl Iterator<Item = &Step> {
        self.steps.values().filter(move |step| step.from.contains(&state))
    }
}
