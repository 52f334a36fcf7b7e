//! Values in German text, put word by word into English by `prompts/de/values.toml`.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{LONGEST_BYTES, Value, of_argument};
use crate::text::Language;

/// From each German word to its English one.
static WORDS: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
    let lists: HashMap<String, String> =
        toml::from_str(include_str!("../../prompts/de/values.toml")).expect("the value lists are valid");
    let pairs = lists.iter().flat_map(|(english, list)| list.split_whitespace().map(move |word| (word, english)));
    pairs.map(|(word, english)| (word.to_owned(), english.clone())).collect()
});

/// As [`of_argument`]. A text with a word that is not listed has no value.
pub fn of_argument_in(language: Language, text: &str, reference: Option<jiff::civil::Date>) -> Option<Value> {
    if language == Language::English || text.len() > LONGEST_BYTES {
        return of_argument(text, reference);
    }
    let words = text.split_whitespace().map(|word| WORDS.get(&word.to_lowercase()).cloned().or_else(|| number(word)));
    of_argument(words.collect::<Option<Vec<_>>>()?.join(" ").trim(), reference)
}

/// "3.", "1.200,50" or "3.10.1990".
fn number(word: &str) -> Option<String> {
    if let Ok(date) = jiff::civil::Date::strptime("%d.%m.%Y", word) {
        return (date.year() >= 1000).then(|| date.to_string());
    }
    if let Some(day) = word.strip_suffix('.').filter(|day| day.parse::<u8>().is_ok()) {
        return Some(format!("{day}th"));
    }
    let whole = word.split(',').next()?;
    let is_number = word.chars().all(|c| c.is_ascii_digit() || ".,-%€$".contains(c))
        && whole.split('.').skip(1).all(|group| group.len() == 3)
        && word.matches(',').count() < 2;
    is_number.then(|| {
        word.chars()
            .map(|c| {
                if c == '.' {
                    ','
                } else if c == ',' {
                    '.'
                } else {
                    c
                }
            })
            .collect()
    })
}
