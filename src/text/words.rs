//! Splitting text into words as the Universal Dependencies English Web Treebank does. No rule looks at case.

use std::ops::Range;

use unicode_segmentation::{GraphemeCursor, UnicodeSegmentation};

use super::Language;
use super::colour::masked;
use super::lexicon::{Lexicon, List, look_up};
use super::normal::{PENN_FORMS, is_apostrophe, is_hyphen, is_invisible, is_space};

/// How far a rule looks for the end of an address or a telephone number, which keeps splitting linear.
const LOOKAHEAD_BYTES: usize = 64;

/// The bytes of each word of `text`, punctuation included.
pub fn split_words(text: &str) -> Vec<Range<usize>> {
    let text = &*masked(text);
    let mut words = Vec::with_capacity(text.len() / 4 + 1);
    for run in runs(text) {
        let mut start = run.start;
        while start < run.end {
            let rest = &text[start..run.end];
            let word = &rest[..grapheme_end(rest, word_len(rest, &text[run.end..]))];
            if !word.chars().all(is_invisible) {
                push_parts(word, start, &mut words);
            }
            start += word.len();
        }
    }
    words
}

/// Joins what English rules split and those of `language` do not: "im", "3.", "bzw.", "1,5", "US-Präsident", "Ein-".
pub fn rejoined(text: &str, words: Vec<Range<usize>>, language: Language) -> Vec<Range<usize>> {
    if language == Language::English {
        return words;
    }
    let is_digit = |c: char| c.is_ascii_digit();
    let mut joined: Vec<Range<usize>> = Vec::with_capacity(words.len());
    for bytes in words {
        let (word, rest) = (&text[bytes.clone()], &text[bytes.end..]);
        let continues = |last: &&mut Range<usize>| {
            let before = &text[(*last).clone()];
            // "u. a."
            let is_short = |word: &str| word.strip_suffix('.').is_some_and(is_letter);
            let is_spaced = is_short(before) && before.starts_with(char::is_lowercase) && is_short(word);
            is_spaced
                || last.end == bytes.start
                    && before.starts_with(char::is_alphanumeric)
                    && match word {
                        "." => {
                            rest.contains(char::is_alphanumeric)
                                && (is_ordinal(before) || Abbreviation::of(before, language).is_some())
                        }
                        "," => before.ends_with(is_digit) && rest.starts_with(is_digit),
                        _ if word.chars().eq(word.chars().take(1).filter(|&c| is_hyphen(c))) => {
                            before.ends_with(char::is_alphabetic) || rest.starts_with(char::is_alphabetic)
                        }
                        _ => {
                            word.starts_with(char::is_alphanumeric)
                                && before.ends_with(|c: char| c.is_alphabetic() || is_hyphen(c) || c == ',')
                        }
                    }
        };
        match joined.last_mut().filter(continues) {
            Some(last) => last.end = bytes.end,
            None => joined.push(bytes),
        }
    }
    joined
}

/// Whether a dot after `stem` can make it an ordinal or a day of the year: "3", "3.10".
pub(super) fn is_ordinal(stem: &str) -> bool {
    let is_number = |part: &str| (1..=3).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit());
    stem.split_once('.').map_or(is_number(stem), |(day, month)| is_number(day) && is_number(month) && month.len() < 3)
}

/// The bytes of each stretch of `text` between spaces.
pub(super) fn runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(|c| !is_space(c))?;
        end = start + prefix_len(&text[start..], |c| !is_space(c));
        Some(start..end)
    })
}

/// How a word that is followed by a dot uses it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Abbreviation {
    /// "Dr.", "e.g.": never the end of a sentence.
    Title,
    /// "Inc.", "U.S.": may also end one.
    General,
    Initial,
    /// "No.", "Fig.": an ordinary word unless a number follows.
    BeforeNumber,
}

impl Abbreviation {
    /// `stem` is the word without its last dot.
    pub fn of(stem: &str, language: Language) -> Option<Self> {
        let entry = Lexicon::of(language).look_up(stem);
        if entry.is_in(List::Titles) && !is_letter(stem) {
            Some(Self::Title)
        } else if entry.is_in(List::Abbreviations) || (stem.contains('.') && stem.split('.').all(is_letter)) {
            Some(Self::General)
        } else if entry.is_in(List::BeforeNumbers) {
            Some(Self::BeforeNumber)
        } else {
            is_letter(stem).then_some(Self::Initial)
        }
    }
}

/// The bytes of the first word of `run`, clitics included. `after` is the text after the run.
fn word_len(run: &str, after: &str) -> usize {
    if !run.starts_with(char::is_alphanumeric) {
        return symbol_len(run);
    }
    let mut end = alphanumeric_len(run);
    if end == run.len() && !run.starts_with(|c: char| c.is_ascii_digit()) {
        return end;
    }
    if let Some(len) = address_len(run, end).or_else(|| digit_groups_len(run)) {
        return len;
    }
    let mut last = &run[..end];
    loop {
        let mut rest = run[end..].chars();
        let Some(joiner) = rest.next() else { break };
        // The Penn Treebank escapes slashes.
        let (joiner, rest) = match rest.as_str().strip_prefix('/') {
            Some(rest) if joiner == '\\' => ('/', rest),
            _ => (joiner, rest.as_str()),
        };
        let next = &rest[..alphanumeric_len(rest)];
        if next.is_empty() || !joins(last, joiner, next) {
            break;
        }
        end = run.len() - rest.len() + next.len();
        last = next;
    }
    let (word, rest) = run.split_at(end);
    let number = prefix_len(word, |c| c.is_ascii_digit() || matches!(c, '.' | ',' | ':'));
    if number > 0 && look_up(&word[number..]).is_in(List::Units) {
        return number;
    }
    end + suffix_len(word, rest, after)
}

/// Whether the character between two stretches of letters and digits makes them one word.
fn joins(left: &str, joiner: char, right: &str) -> bool {
    let digits = prefix_len(right, |c| c.is_ascii_digit());
    let numeric = digits > 0 && left.ends_with(|c: char| c.is_ascii_digit());
    match joiner {
        '.' if numeric || (is_letter(left) && is_letter(right)) => true,
        // Names of files and sites are whole, but a space may be missing after a full stop or an abbreviation.
        '.' => match Abbreviation::of(left, Language::English) {
            Some(Abbreviation::Title | Abbreviation::Initial) => false,
            Some(_) if digits > 0 => false,
            _ => !look_up(right).is_function_word(),
        },
        ',' => numeric && digits == 3,
        ':' => numeric,
        '/' => numeric || (is_letter(left) && is_letter(right)),
        '&' => left.chars().count() <= 2 && right.chars().count() <= 2,
        '_' => true,
        _ if is_hyphen(joiner) => look_up(left).is_in(List::Prefixes),
        _ => is_apostrophe(joiner) || is_invisible(joiner),
    }
}

/// The bytes of `rest` that belong to the word before it: the dot of "Inc.", and the signs of "US$" and "C++".
fn suffix_len(word: &str, rest: &str, after: &str) -> usize {
    if let Some(rest) = rest.strip_prefix('.').filter(|rest| !rest.starts_with("..")) {
        let next = rest.chars().chain(after.chars()).find(|&c| !is_space(c));
        return usize::from(match Abbreviation::of(word, Language::English) {
            Some(Abbreviation::Title | Abbreviation::General) => true,
            Some(Abbreviation::Initial) => {
                next.is_some_and(|c| c.is_alphanumeric() || matches!(c, ',' | '-' | '&' | '('))
            }
            Some(Abbreviation::BeforeNumber) => next.is_some_and(|c| c.is_ascii_digit()),
            None => false,
        });
    }
    match rest.as_bytes() {
        [b'$', ..] if word.len() <= 2 && word.bytes().all(|byte| byte.is_ascii_alphabetic()) => 1,
        [b'+', b'+', ..] if is_letter(word) => 2,
        [b'#', ..] if is_letter(word) => 1,
        _ => 0,
    }
}

/// The bytes of the URL or e-mail address that starts `run`, whose first `head` bytes are letters and digits.
fn address_len(run: &str, head: usize) -> Option<usize> {
    let (name, rest) = run.split_at(head);
    if rest.starts_with("://") || (name.eq_ignore_ascii_case("www") && rest.starts_with('.')) {
        let url = &run[..prefix_len(run, |c| !matches!(c, '<' | '>' | '"' | '”' | ']' | '—'))];
        let keeps_bracket = url.contains('(');
        return Some(
            url.trim_end_matches(|c: char| !(c.is_alphanumeric() || c == '/' || (c == ')' && keeps_bracket))).len(),
        );
    }
    let in_address = |c: char| c.is_alphanumeric() || matches!(c, '.' | '_' | '-' | '+');
    let at = prefix_len(&run[..run.floor_char_boundary(LOOKAHEAD_BYTES)], in_address);
    let host = run[at..].strip_prefix('@').filter(|host| host.starts_with(char::is_alphanumeric))?;
    Some(at + 1 + host[..prefix_len(host, in_address)].trim_end_matches(|c: char| !c.is_alphanumeric()).len())
}

/// The bytes of the date or telephone number that starts `run`. A range, such as "1914-18", is three words.
fn digit_groups_len(run: &str) -> Option<usize> {
    let len = prefix_len(&run[..run.floor_char_boundary(LOOKAHEAD_BYTES)], |c| c.is_ascii_digit() || c == '-');
    let number = run[..len].trim_end_matches('-');
    let (first, rest) = number.split_once('-')?;
    let is_whole = rest.contains('-') || (matches!(first.len(), 3 | 5) && rest.len() == 4);
    (is_whole && !number.contains("--")).then_some(number.len())
}

/// The bytes of the first word of a `run` that starts with neither a letter nor a digit.
fn symbol_len(run: &str) -> usize {
    let mut chars = run.chars();
    let Some(first) = chars.next() else { return 0 };
    let rest = chars.as_str();
    if rest.is_empty() || (first.is_ascii() && look_up(run).is_in(List::Emoticons)) {
        return run.len();
    }
    let starts_run = |form: &str| run.get(..form.len()).is_some_and(|start| start.eq_ignore_ascii_case(form));
    if let Some((form, _)) = PENN_FORMS.iter().find(|(form, _)| starts_run(form)) {
        return form.len();
    }
    let digits = prefix_len(rest, |c| c.is_ascii_digit());
    match first {
        '.' if digits > 0 => 1 + digits,
        '.' | '!' | '?' | '…' => prefix_len(run, |c| matches!(c, '.' | '!' | '?' | '…')),
        '-' | '=' | '*' | '_' | '~' | '+' | '<' | '>' | '#' | '/' | '$' => prefix_len(run, |c| c == first),
        '\\' if rest.starts_with(['/', '*']) => 2,
        '@' => 1 + alphanumeric_len(rest),
        _ if is_apostrophe(first) => {
            let word = &run[..first.len_utf8() + alphanumeric_len(rest)];
            let is_quoted = run[word.len()..].starts_with(is_apostrophe);
            let is_year = digits == 2 && word.len() <= first.len_utf8() + 3 && first != '`';
            if !is_quoted && (is_year || look_up(word).is_in(List::Clitics)) { word.len() } else { first.len_utf8() }
        }
        _ => first.len_utf8(),
    }
}

/// Adds `word`, which starts at byte `start`, as its stem and each of its clitics.
fn push_parts(word: &str, start: usize, words: &mut Vec<Range<usize>>) {
    let first = words.len();
    let mut stem = word;
    while let Some(at) = clitic_start(stem) {
        words.push(start + at..start + stem.len());
        stem = &stem[..at];
    }
    words.push(start..start + stem.len());
    words[first..].reverse();
}

fn clitic_start(word: &str) -> Option<usize> {
    let Some(apostrophe) = word.rfind(is_apostrophe) else {
        return look_up(word).fused_at.filter(|_| word.is_ascii()).map(usize::from);
    };
    // A clitic starts at its apostrophe or, like "n't", one letter before. "1990's" is a plural.
    let is_clitic = |&at: &usize| at > 0 && word.get(at..).is_some_and(|end| look_up(end).is_in(List::Clitics));
    let is_decade = word.starts_with(|c: char| c.is_ascii_digit()) && word[..apostrophe].ends_with('0');
    [apostrophe, apostrophe.saturating_sub(1)].into_iter().find(is_clitic).filter(|_| !is_decade)
}

/// The bytes of the letters and digits, with their combining marks, that start `text`.
fn alphanumeric_len(text: &str) -> usize {
    let ascii = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
    if text.as_bytes().get(ascii).is_none_or(u8::is_ascii) {
        return ascii;
    }
    // The last ASCII letter may be the base of a mark.
    let from = ascii.saturating_sub(1);
    let letters = text[from..].graphemes(true).take_while(|grapheme| grapheme.starts_with(char::is_alphanumeric));
    from + letters.map(str::len).sum::<usize>()
}

/// The first grapheme boundary of `run` at or after byte `at`.
fn grapheme_end(run: &str, at: usize) -> usize {
    if at == run.len() || run.as_bytes()[at.saturating_sub(1)..=at].is_ascii() {
        return at;
    }
    let mut cursor = GraphemeCursor::new(at, run.len(), true);
    match cursor.is_boundary(run, 0) {
        Ok(false) => cursor.next_boundary(run, 0).ok().flatten().unwrap_or(run.len()),
        _ => at,
    }
}

/// The bytes at the start of `text` whose characters all pass `test`.
pub(super) fn prefix_len(text: &str, test: impl Fn(char) -> bool) -> usize {
    text.find(|c| !test(c)).unwrap_or(text.len())
}

/// Whether `text` is one letter of an alphabet that has case.
fn is_letter(text: &str) -> bool {
    let mut chars = text.chars();
    chars.next().is_some_and(|c| c.is_lowercase() || c.is_uppercase()) && chars.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_follow_the_treebank_in_any_case() {
        // A bar marks a split that has no space.
        let cases = [
            "I do|n't know|, and she ca|n’t say|.",
            "They should|n't|'ve gone|; we can|not stay|.",
            "O'Brien|'s dog ate the twins|' lunch at five o’clock|.",
            "“|Well|,|” he said|, ‘|maybe|’|...",
            "Dr. J. K. Ames joined Norvane Inc. in the U.S.",
            "See No. 5|, e.g.|, but say no|.",
            "She has a Ph.D. and takes vitamin C|.",
            "It cost $|4.5 million|, or US$|1,200.50|, up .5|%|.",
            "Come at 10:30|pm on 3/14/2021 or 2021-03-14|, or call 555-0142|.",
            "The 1914|-|18 war and the 1990's and the '80s came 2nd|.",
            "A well|-|known co-founder sent e-mail|—|twice|--|to AT&T and|/|or us|.",
            "Read (|https://example.org/a_(b)?c=1|, www.example.org|) or write to a.b-c@example.org|.",
            "Open notes.txt in C++|.|Then stop|!!! :)",
            "He said `` it 's 1\\/2 '' -LRB- or is n't -RRB- .",
            "🚀|Cafe\u{301} 👩‍👩‍👧|🇸🇪|🇳🇴 ware\u{AD}house !\u{301}|a",
        ];
        for case in cases {
            for case in [case.to_owned(), case.to_uppercase(), case.to_lowercase()] {
                let text = case.replace('|', "");
                let words: Vec<_> = split_words(&text).into_iter().map(|bytes| &text[bytes]).collect();
                assert_eq!(words, case.split([' ', '|']).collect::<Vec<_>>());
            }
        }
    }
}
