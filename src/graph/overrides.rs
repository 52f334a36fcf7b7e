//! The user's corrections of merges.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Deserialize;

use super::name::Name;
use crate::error::{Error, Result};
use crate::io::open_text;

/// Rules that merge or split nodes.
#[derive(Default)]
pub struct Overrides {
    place: String,
    rules: Vec<Rule>,
    /// The rules for a name's key in a document, or in all.
    by_name: HashMap<(String, Option<String>), Vec<usize>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    merge: Vec<Rule>,
    #[serde(default)]
    split: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rule {
    names: Vec<String>,
    /// The name or entity id to merge into. A split has none.
    pub into: Option<String>,
    doc: Option<String>,
    sentence: Option<usize>,
    #[serde(skip)]
    is_used: AtomicBool,
}

impl Overrides {
    /// Reads a TOML file of `merge` and `split` rules.
    pub fn open(path: &Path) -> Result<Self> {
        let (place, mut text) = (path.display().to_string(), String::new());
        open_text(path)?.read_to_string(&mut text).map_err(|error| Error::input(&place, error))?;
        let File { mut merge, split } = toml::from_str(&text).map_err(|error| Error::input(&place, error))?;
        if split.iter().any(|rule| rule.into.is_some()) {
            return Err(Error::input(
                place,
                "a [[split]] has no `into`; use [[merge]] to move a mention to another node",
            ));
        }
        if merge.iter().chain(&split).any(|rule| rule.names.is_empty() || rule.sentence.is_some() && rule.doc.is_none())
        {
            return Err(Error::input(
                place,
                "each rule needs at least one of `names`, and a `doc` if it has a `sentence`",
            ));
        }
        for rule in &mut merge {
            // The target's own mentions belong to it too, even those that would stay in their document.
            rule.names.extend(rule.into.clone());
            rule.into.get_or_insert_with(|| rule.names[0].clone());
        }
        let rules = Vec::from_iter(split.into_iter().chain(merge));
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (index, rule) in rules.iter().enumerate() {
            for name in &rule.names {
                by_name.entry((Name::given(name).key, rule.doc.clone())).or_default().push(index);
            }
        }
        Ok(Self { place, rules, by_name })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// The narrowest rule for a name at a place. Among equals a split comes first, then the file's order.
    pub(super) fn find(&self, key: &str, doc: &str, sentence: usize) -> Option<&Rule> {
        let indices =
            [Some(doc.to_owned()), None].into_iter().filter_map(|doc| self.by_name.get(&(key.to_owned(), doc)));
        let rules = indices.flatten().map(|&index| &self.rules[index]);
        let rule = rules
            .filter(|rule| rule.sentence.is_none_or(|index| index == sentence))
            .min_by_key(|rule| rule.sentence.is_none())?;
        rule.is_used.store(true, Ordering::Relaxed);
        Some(rule)
    }

    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        let unused = self.rules.iter().filter(|rule| !rule.is_used.load(Ordering::Relaxed));
        unused.map(|rule| format!("{}: the rule for {:?} applies to no mention", self.place, rule.names))
    }
}
