//! Whether the hyphen at the end of a line belongs to its word.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde::Deserialize;

use super::lines::Line;

const HYPHENS: [char; 3] = ['-', '‐', '‑'];
/// Shorter words are too often syllables as well.
const SHORTEST_PART: usize = 4;
/// No word is longer.
const LONGEST_WORD: usize = 64;

/// `prompts/en/hyphens.toml` says what each is for.
#[derive(Deserialize)]
struct Lists {
    first: String,
    last: String,
    after_suspended: String,
}

static LISTS: LazyLock<Lists> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../../prompts/en/hyphens.toml")).expect("the built-in lists are valid")
});

/// The words that a document has in one piece, in lower case.
pub struct Spelling(HashSet<String>);

impl Spelling {
    pub fn of(lines: &[Line]) -> Self {
        let (mut words, mut follows_hyphen) = (HashSet::new(), false);
        for line in lines {
            let text = line.text.to_lowercase().replace(HYPHENS, "-");
            let found = text.split(|c: char| !c.is_alphabetic() && c != '-').skip(usize::from(follows_hyphen));
            words.extend(found.filter(|word| !word.ends_with('-')).map(str::to_owned));
            follows_hyphen = text.ends_with('-');
        }
        Self(words)
    }

    /// Makes `text` ready for the next line of its paragraph.
    pub fn end_line(&self, text: &mut String, next: &str) {
        let before = text.trim_end_matches(HYPHENS);
        let first = &next[..next.find(|c: char| !c.is_alphabetic()).unwrap_or(next.len())];
        let last_word = text.rsplit(' ').next().unwrap_or_default();
        let is_glued = last_word.chars().count() > 1 && last_word.ends_with(['-', '‐', '‑', '–', '—', '/']);
        let is_suspended =
            before.len() < text.len() && is_in(&LISTS.after_suspended, first) && next[first.len()..].starts_with(' ');
        let stem = &before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_WORD))..];
        let (outer, stem) = stem.split_at(stem.trim_end_matches(char::is_alphabetic).len());
        let is_in_compound = outer.ends_with(HYPHENS) || next[first.len()..].starts_with(HYPHENS);
        if is_glued && before.len() < text.len() && self.is_one_word(stem, first, is_in_compound || is_suspended) {
            text.truncate(before.len());
        } else if !is_glued || is_suspended {
            text.push(' ');
        }
    }

    /// The document's own spelling decides. Without one, a hyphen is the typesetter's unless the parts show otherwise.
    fn is_one_word(&self, stem: &str, rest: &str, is_in_compound: bool) -> bool {
        let (one, other) = (stem.to_lowercase(), rest.to_lowercase());
        if stem.is_empty() || rest.is_empty() || self.0.contains(&format!("{one}-{other}")) {
            return false;
        }
        let is_word = |part: &str| part.len() >= SHORTEST_PART && self.0.contains(part);
        let is_name = rest.starts_with(char::is_uppercase) != stem.ends_with(char::is_uppercase) || stem.len() == 1;
        let is_compound = is_in(&LISTS.first, &one) || is_in(&LISTS.last, &other) || (is_word(&one) && is_word(&other));
        self.0.contains(&(one + &other)) || !(is_name || is_compound || is_in_compound)
    }
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|entry| entry == word)
}
