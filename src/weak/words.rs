//! The words that rules see: runs of letters and digits, and single marks. No neighbour changes where they end, so a
//! pattern, a name and a text are always split alike.

use std::collections::HashMap;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::text::normal_form;

pub struct Word {
    pub bytes: Range<usize>,
    pub chars: Range<usize>,
    /// In lower case, with plain quotes and dashes.
    pub form: String,
    pub has_capital: bool,
    pub sentence: usize,
}

pub fn form(word: &str) -> String {
    let form = normal_form(word);
    if form.is_ascii() { form.into_owned() } else { form.nfc().collect() }
}

/// A word also ends before each code point at which `is_cut`. The `#` of a hashtag is no word.
pub fn split(text: &str, is_letter: impl Fn(char) -> bool, is_cut: impl Fn(usize) -> bool) -> Vec<Word> {
    let is_inner = |c: char| is_letter(c) || is_combining_mark(c) || matches!(c, '\u{AD}' | '\u{200C}' | '\u{200D}');
    let (mut words, mut chars) = (Vec::new(), text.char_indices().enumerate().peekable());
    while let Some((start, (byte, first))) = chars.next() {
        let is_hash = first == '#' && chars.peek().is_some_and(|&(_, (_, next))| is_letter(next));
        if first.is_whitespace() || matches!(first, '\u{200B}' | '\u{FEFF}') || is_hash {
            continue;
        }
        let (mut end, mut end_byte) = (start + 1, byte + first.len_utf8());
        while let Some((_, (_, c))) = chars.next_if(|&(at, (_, c))| is_letter(first) && is_inner(c) && !is_cut(at)) {
            (end, end_byte) = (end + 1, end_byte + c.len_utf8());
        }
        let spelled = &text[byte..end_byte];
        let has_capital = spelled.contains(char::is_uppercase);
        words.push(Word { bytes: byte..end_byte, chars: start..end, form: form(spelled), has_capital, sentence: 0 });
    }
    words
}

/// What stands for some words in a look-up.
pub fn key(words: &[Word]) -> String {
    Vec::from_iter(words.iter().map(|word| word.form.as_str())).join(" ")
}

pub fn key_of(name: &str) -> String {
    key(&split(name, char::is_alphanumeric, |_| false))
}

/// A word in which `*` stands for any letters.
#[derive(Clone, Debug)]
pub struct Glob(Vec<String>);

impl Glob {
    pub fn new(text: &str) -> Self {
        Self(text.split('*').map(str::to_owned).collect())
    }

    pub fn exactly(text: &str) -> Self {
        Self(vec![text.to_owned()])
    }

    pub fn matches(&self, word: &str) -> bool {
        crate::task::event::spells(&self.0, word)
    }
}

/// A gazetteer.
#[derive(Default)]
pub struct Names {
    /// By key: whether the name needs a capital to be found, or `None` if it is only the start of longer ones.
    keys: HashMap<String, Option<bool>>,
}

impl Names {
    /// Gives its key.
    pub fn add(&mut self, name: &str, ignores_case: bool) -> String {
        let (key, is_cased) = (key_of(name), !ignores_case && name.contains(char::is_uppercase));
        key.match_indices(' ').for_each(|(end, _)| _ = self.keys.entry(key[..end].to_owned()).or_default());
        let entry = self.keys.entry(key.clone()).or_default();
        *entry = Some(entry.unwrap_or(true) && is_cased);
        key
    }

    pub fn has(&self, key: &str) -> bool {
        self.keys.get(key).is_some_and(Option::is_some)
    }

    /// The longest name that starts at each word. "US" is not found in "told us".
    pub fn find<'a>(&'a self, words: &'a [Word]) -> impl Iterator<Item = Range<usize>> + 'a {
        (0..words.len()).filter(|&start| self.keys.contains_key(&words[start].form)).filter_map(|start| {
            let spans = (start + 1..=words.len()).map(|end| start..end);
            let known = spans.map_while(|span| Some((*self.keys.get(&key(&words[span.clone()]))?, span)));
            let has_capital = |span: &Range<usize>| words[span.clone()].iter().any(|word| word.has_capital);
            let found = known.filter(|(is_cased, span)| is_cased.is_some_and(|cased| !cased || has_capital(span)));
            found.last().map(|(_, span)| span)
        })
    }
}
