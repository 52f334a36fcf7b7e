//! Classes of characters, and the one spelling of a word that models and word lists see.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// The Penn Treebank's spellings of brackets and quotes.
pub(super) const PENN_FORMS: [(&str, &str); 8] = [
    ("-lrb-", "("),
    ("-rrb-", ")"),
    ("-lsb-", "["),
    ("-rsb-", "]"),
    ("-lcb-", "{"),
    ("-rcb-", "}"),
    ("``", "\""),
    ("''", "\""),
];

/// A word in lower case, with plain quotes, brackets and dashes, and no invisible characters.
///
/// Hyphens and en dashes become `-`, and longer dashes `--`. The result is empty only if the word is.
pub fn normal_form(word: &str) -> Cow<'_, str> {
    if word.bytes().all(|byte| byte.is_ascii_lowercase() || matches!(byte, b' '..=b'&' | b'('..=b'@'))
        && !(word.len() > 1 && word.starts_with('-'))
    {
        return Cow::Borrowed(word);
    }
    if word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Cow::Owned(word.to_ascii_lowercase());
    }
    let mut plain = String::with_capacity(word.len());
    let mut chars = word.chars().filter(|&c| !is_invisible(c)).peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' if matches!(chars.peek(), Some('/' | '*')) => {}
            '“' | '”' | '„' | '‟' | '«' | '»' => plain.push('"'),
            '‘' | '‚' | '‛' => plain.push('\''),
            _ if is_apostrophe(c) => plain.push('\''),
            '‒' | '–' | '−' => plain.push('-'),
            _ if is_hyphen(c) => plain.push('-'),
            '—' | '―' => plain.push_str("--"),
            '…' => plain.push_str("..."),
            // Ligatures, which text taken from a PDF is full of, are spelled out by upper-casing.
            'ﬀ'..='ﬆ' => plain.extend(c.to_uppercase()),
            _ => plain.push(c),
        }
    }
    // Some files spell an umlaut as a letter and two dots.
    let plain = if plain.contains('\u{308}') { plain.to_lowercase().nfc().collect() } else { plain.to_lowercase() };
    match PENN_FORMS.iter().find(|(penn, _)| *penn == plain) {
        Some((_, usual)) => Cow::Borrowed(usual),
        None if plain == "---" => Cow::Borrowed("--"),
        None if plain.is_empty() => Cow::Borrowed(word),
        None => Cow::Owned(plain),
    }
}

/// Whether `c` separates words.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || c.is_control() || matches!(c, '\u{200B}' | '\u{FEFF}')
}

pub(super) fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

pub(super) fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’' | '`' | '´' | 'ʼ')
}

pub(super) fn is_hyphen(c: char) -> bool {
    matches!(c, '-' | '‐' | '‑')
}

/// Controls, soft hyphens, joiners, direction marks and variation selectors.
pub(super) fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}')
        || matches!(c, '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_get_one_spelling() {
        let cases = [
            ("Malmö", "malmö"),
            ("N’T", "n't"),
            ("“", "\""),
            ("``", "\""),
            ("''", "\""),
            ("`", "'"),
            ("-LRB-", "("),
            ("-rsb-", "]"),
            ("1\\/2", "1/2"),
            ("–", "-"),
            ("—", "--"),
            ("---", "--"),
            ("…", "..."),
            ("ﬁeld", "field"),
            ("ware\u{AD}house", "warehouse"),
            ("\u{200E}", "\u{200E}"),
            ("", ""),
        ];
        for (word, expected) in cases {
            assert_eq!(normal_form(word), expected, "{word}");
        }
    }
}
