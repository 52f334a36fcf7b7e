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
/// A typesetter that breaks words ends more than one line in this many with a hyphen.
const LINES_PER_BREAK: usize = 30;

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

pub struct Spelling {
    /// Those that the document has in one piece, in lower case.
    words: HashSet<String>,
    /// Word processors and browsers seldom break words, and then a line ends in a hyphen only where a word has one.
    breaks_words: bool,
}

impl Spelling {
    pub fn of(lines: &[Line]) -> Self {
        let (mut words, mut follows_hyphen) = (HashSet::new(), false);
        for line in lines {
            let text = line.text.to_lowercase().replace(HYPHENS, "-");
            let found = text.split(|c: char| !c.is_alphabetic() && c != '-').skip(usize::from(follows_hyphen));
            words.extend(found.filter(|word| !word.ends_with('-')).map(str::to_owned));
            follows_hyphen = text.ends_with('-');
        }
        let broken = lines.windows(2).filter_map(|pair| {
            let stem = last_letters(pair[0].text.strip_suffix(HYPHENS)?);
            (!stem.is_empty()).then(|| [stem, first_letters(&pair[1].text)].concat().to_lowercase())
        });
        let broken = Vec::from_iter(broken);
        let seen_whole = broken.iter().filter(|word| words.contains(*word)).count();
        Self { breaks_words: broken.len() * LINES_PER_BREAK > lines.len() || seen_whole * 5 > broken.len(), words }
    }

    /// Makes `text` ready for the next line of its paragraph.
    pub fn end_line(&self, text: &mut String, next: &str) {
        let before = text.trim_end_matches(HYPHENS);
        let (stem, first) = (last_letters(before), first_letters(next));
        let last_word = text.rsplit(' ').next().unwrap_or_default();
        let is_glued = last_word.chars().count() > 1 && last_word.ends_with(['-', '‐', '‑', '–', '—', '/']);
        let is_suspended =
            before.len() < text.len() && is_in(&LISTS.after_suspended, first) && next[first.len()..].starts_with(' ');
        // As in "state-of-the-art", but not in "cross-bor-der".
        let is_in_compound = (before[..before.len() - stem.len()].ends_with(HYPHENS)
            || next[first.len()..].starts_with(HYPHENS))
            && self.words.contains(&stem.to_lowercase());
        if is_glued && before.len() < text.len() && self.is_one_word(stem, first, is_in_compound || is_suspended) {
            text.truncate(before.len());
        } else if !is_glued || is_suspended {
            text.push(' ');
        }
    }

    /// The document's own spelling decides. Without one, a hyphen is the typesetter's unless the parts show otherwise.
    fn is_one_word(&self, stem: &str, rest: &str, is_in_compound: bool) -> bool {
        let (one, other) = (stem.to_lowercase(), rest.to_lowercase());
        if stem.is_empty() || rest.is_empty() || self.words.contains(&format!("{one}-{other}")) {
            return false;
        }
        let is_word = |part: &str| part.len() >= SHORTEST_PART && self.words.contains(part);
        let is_name = rest.starts_with(char::is_uppercase) != stem.ends_with(char::is_uppercase) || stem.len() == 1;
        let is_compound = is_in(&LISTS.first, &one)
            || is_in(&LISTS.last, &other)
            || if self.breaks_words { is_word(&one) && is_word(&other) } else { is_word(&one) || is_word(&other) };
        self.words.contains(&(one + &other)) || !(is_name || is_compound || is_in_compound)
    }
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|entry| entry == word)
}

fn first_letters(text: &str) -> &str {
    text.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default()
}

fn last_letters(text: &str) -> &str {
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST_WORD))..];
    end.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default()
}
