//! Which spellings are one node.

use std::borrow::Cow;
use std::collections::HashMap;

use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

use super::words::WORDS;
use crate::output::lemma::lemma;
use crate::text::normal_form;

/// Starts the name of a class that has none of its own, as it does a blank node's in RDF.
const UNNAMED: &str = "_:";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Instance,
    Class,
}

impl Kind {
    /// Without case, a leading "the", or the plural. "Williams" is no plural, and "aB3x" is a code and stays as it is.
    pub fn key(self, name: &str) -> String {
        let name = if name.is_ascii() { Cow::from(name) } else { name.nfkc().collect() };
        let words = Vec::from_iter(name.trim_end().trim_end_matches('.').split_whitespace());
        if matches!(words[..], [word] if word.contains(|c: char| c.is_ascii_digit() || c == '_')) {
            return words[0].to_owned();
        }
        let start = usize::from(words.len() > 1 && words[0].eq_ignore_ascii_case(&WORDS.definite));
        let head = words.iter().skip(1).position(|word| *word == WORDS.of).unwrap_or(words.len().saturating_sub(1));
        let forms = words.iter().enumerate().skip(start).map(|(place, word)| {
            let is_inflected = place == head && (self == Self::Class || !word.contains(char::is_uppercase));
            if is_inflected { lemma(word, "NOUN").into() } else { normal_form(word) }
        });
        Vec::from_iter(forms).join(" ")
    }
}

/// A name for the class that just these instances make up, whatever their order.
pub fn unnamed_class<'a>(instances: impl IntoIterator<Item = &'a str>) -> String {
    let mut keys = Vec::from_iter(instances.into_iter().map(|name| Kind::Instance.key(name)));
    keys.sort_unstable();
    format!("{UNNAMED}{}", &blake3::hash(keys.join("\n").as_bytes()).to_hex()[..16])
}

pub fn is_named(class: &str) -> bool {
    !class.starts_with(UNNAMED)
}

/// Numbers spellings as they come. Keys cost more, so each is made once, at the end.
#[derive(Default)]
pub struct Spellings(HashMap<Box<str>, Seen>);

struct Seen {
    number: u32,
    times: u32,
}

impl Spellings {
    pub fn number(&mut self, name: &str) -> u32 {
        if let Some(seen) = self.0.get_mut(name) {
            seen.times = seen.times.saturating_add(1);
            return seen.number;
        }
        let number = u32::try_from(self.0.len()).expect("memory ends before the numbers do");
        self.0.insert(name.into(), Seen { number, times: 1 });
        number
    }

    /// Also gives the node of each spelling's number.
    pub fn into_names(self, kind: Kind) -> (Names, Vec<u32>) {
        let mut all: Vec<_> = self.0.into_par_iter().map(|(name, seen)| (kind.key(&name), seen, name)).collect();
        all.par_sort_unstable_by(|one, other| (&one.0, other.1.times, &one.2).cmp(&(&other.0, one.1.times, &other.2)));
        let (mut nodes, mut names) = (vec![0; all.len()], Names { kind, keys: Vec::new(), shown: Vec::new() });
        for (key, seen, name) in all {
            if names.keys.last() != Some(&key) {
                names.keys.push(key);
                names.shown.push(Vec::from_iter(name.split_whitespace()).join(" "));
            }
            nodes[seen.number as usize] = names.keys.len() as u32 - 1;
        }
        (names, nodes)
    }
}

/// Nodes are numbered in the order of their keys, so that the order of the input leaves no trace.
pub struct Names {
    kind: Kind,
    keys: Vec<String>,
    /// The commonest spelling of each.
    pub shown: Vec<String>,
}

impl Names {
    /// A name typed in another case or number is found too: "athens", "Oaks".
    pub fn find(&self, name: &str) -> Option<u32> {
        let keys = [self.kind.key(name), Kind::Instance.key(&name.to_uppercase()), Kind::Class.key(name)];
        keys.iter().find_map(|key| self.keys.binary_search(key).ok()).map(|node| node as u32)
    }
}
