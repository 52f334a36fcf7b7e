//! Telling prose from text that the parser would misread. No rule looks at case.
//!
//! Every rule needs positive evidence, because a sentence that is screened out loses its facts.

use std::sync::LazyLock;

use whatlang::{Detector, Lang};

use super::Language;
use super::colour::{MASK, masked};
use super::guess::Evidence;
use super::lexicon::{Lexicon, List, look_up};
use super::normal::is_line_break;
use crate::document::Sentence;

/// How far into a log entry its time stamp can end.
const TIME_STAMP_BYTES: usize = 48;
/// The language detector gains nothing from more text than this.
const SAMPLE_BYTES: usize = 400;
/// Words this long on average are encoded data.
const BLOB_BYTES: usize = 100;

/// What kind of text a sentence is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is read.
    Prose,
    /// A table, code, markup, a log, a reference or a piece of a huge list.
    NotProse,
    /// Text in the language with this English name.
    Foreign(&'static str),
}

/// Whether a sentence is English prose. In doubt, it is.
pub fn screen(sentence: &Sentence) -> Verdict {
    screen_in(sentence, Language::English)
}

/// Whether a sentence that has been guessed to be in `language` is prose in it.
pub fn screen_in(sentence: &Sentence, language: Language) -> Verdict {
    let (mut counts, text) = (Counts::of(sentence), masked(&sentence.text));
    let mut is_sure = false;
    if language != Language::English {
        let evidence = Evidence::of(sentence.words());
        counts.function_words += evidence.german;
        is_sure = evidence.verbs > 0 && evidence.german > evidence.other || evidence.german >= 2 + 3 * evidence.other;
    }
    let foreign =
        || (!is_sure).then(|| counts.foreign_language(&text))?.filter(|found| found.eng_name() != language.name());
    if counts.words == 0 || counts.is_code() || counts.is_table() || counts.is_list() || is_log_entry(&text) {
        Verdict::NotProse
    } else if let Some(language) = foreign() {
        Verdict::Foreign(language.eng_name())
    } else if counts.is_data() || sentence.text.len() > BLOB_BYTES * sentence.word_bytes.len() {
        Verdict::NotProse
    } else {
        Verdict::Prose
    }
}

/// Whether a sentence that passes for prose has more foreign words than English ones, though too few to go by alone.
pub fn leans_foreign(sentence: &Sentence) -> bool {
    let counts = Counts::of(sentence);
    counts.foreign > counts.english
}

/// How many of a sentence's words are of each kind.
#[derive(Default)]
struct Counts<'a> {
    /// Those that start with a letter. The kinds up to `numbers` are among them.
    words: usize,
    function_words: usize,
    english: usize,
    /// A word that repeats the last, as in "ha, ha", counts once.
    foreign: usize,
    last_foreign: &'a str,
    /// Those that follow the surname, as in a list of references.
    initials: usize,
    /// In another script than the Latin one.
    other_script: usize,
    numbers: usize,
    /// Commas and semicolons.
    separators: usize,
    /// Operators, braces, tags, calls and identifiers.
    code: usize,
    /// Bars, tabs and wide spaces between words on one line, and commas with no space beside them.
    cell_borders: usize,
}

impl<'a> Counts<'a> {
    fn of(sentence: &'a Sentence) -> Self {
        let text = &sentence.text;
        let mut counts = Self::default();
        let mut previous_end = 0;
        for bytes in &sentence.word_bytes {
            let (gap, word, rest) = (&text[previous_end..bytes.start], &text[bytes.clone()], &text[bytes.end..]);
            previous_end = bytes.end;
            let is_glued = gap.is_empty() && rest.starts_with(|c: char| !c.is_whitespace());
            let is_wide = gap.len() > 3 && masked(gap).split(MASK).map(str::len).sum::<usize>() > 3;
            counts.cell_borders += usize::from((is_wide || gap.contains('\t')) && !gap.contains(is_line_break));
            match word.chars().next().unwrap_or_default() {
                first if first.is_alphabetic() => counts.add_word(word, first, rest),
                '0'..='9' => counts.numbers += 1,
                ',' | ';' => {
                    counts.separators += 1;
                    counts.cell_borders += usize::from(is_glued && rest.starts_with(char::is_alphanumeric));
                }
                '|' | '│' => counts.cell_borders += 1,
                '{' | '}' | '=' | '<' | '^' => counts.code += 1,
                // A tag counts once.
                '>' => counts.code += usize::from(!gap.is_empty()),
                '\\' if word.len() == 1 => counts.code += 1,
                '(' => counts.code += usize::from(is_glued && bytes.start > 0),
                ':' => counts.code += usize::from(is_glued && !rest.starts_with(char::is_alphanumeric)),
                ']' | ')' => counts.code += usize::from(rest.starts_with(['(', '[']) || rest.starts_with(";\n")),
                _ => {}
            }
        }
        counts
    }

    fn add_word(&mut self, word: &'a str, first: char, rest: &str) {
        let entry = look_up(word);
        let is_english = Lexicon::of(Language::English).has(word, entry);
        self.words += 1;
        self.function_words += usize::from(entry.is_function_word());
        self.english += usize::from(is_english && !entry.is_in(List::SharedWords));
        if entry.is_in(List::Foreign) && !word.eq_ignore_ascii_case(self.last_foreign) {
            self.foreign += 1;
            self.last_foreign = word;
        }
        self.initials +=
            usize::from(word.len() == 2 && word.ends_with('.') && rest.trim_start().starts_with([',', '(']));
        self.other_script += usize::from(first >= '\u{370}' && !matches!(first, '\u{1E00}'..='\u{1EFF}' | 'ﬀ'..='ﬆ'));
        self.code += usize::from(word.contains('_') && !word.contains(['/', '@']));
    }

    fn is_code(&self) -> bool {
        (self.code >= 2 || self.words <= 2) && self.code * 8 > self.words && self.code > self.function_words
    }

    fn is_table(&self) -> bool {
        self.cell_borders >= 2 && self.cell_borders * 4 > self.words && self.cell_borders > self.function_words
    }

    /// Far more items than a sentence lists, with a few words to each.
    fn is_list(&self) -> bool {
        self.separators >= 30 && self.separators * 6 > self.words
    }

    /// Figures, citations or keywords, with too little grammar to hold them together.
    fn is_data(&self) -> bool {
        let is_figures = self.numbers >= 3 && self.numbers >= self.words + self.function_words + 3 * self.english;
        let is_citation = self.initials >= 2 && self.english <= 1;
        let is_keywords = self.words + self.numbers >= 80 && self.function_words * 12 < self.words + self.numbers;
        is_figures || is_citation || is_keywords
    }

    /// The detector is slow, and unsure of short texts, so it only confirms and names what the counts suggest.
    fn foreign_language(&self, text: &str) -> Option<Lang> {
        static LISTED: LazyLock<Detector> = LazyLock::new(|| {
            Detector::with_allowlist(
                Lexicon::of(Language::English).foreign_languages.iter().copied().chain([Lang::Eng]).collect(),
            )
        });
        // Each English word outweighs a foreign title, such as "Die Entführung aus dem Serail".
        let has_listed_words = self.foreign >= 2 + 3 * self.english;
        let has_other_script = self.other_script * 4 > self.words * 3;
        let lacks_english = self.english == 0 && self.words >= 8 && self.function_words * 5 <= self.words;
        if !(has_listed_words || has_other_script || lacks_english) {
            return None;
        }
        let text = text[..text.floor_char_boundary(SAMPLE_BYTES)].to_lowercase();
        let language = match whatlang::detect(&text)? {
            guess if has_other_script || guess.is_reliable() => guess.lang(),
            _ if has_listed_words => LISTED.detect_lang(&text)?,
            _ => return None,
        };
        (language != Lang::Eng).then_some(language)
    }
}

/// Whether `text` starts with a time stamp that has seconds, and no word such as "at" leads up to it.
pub(super) fn is_log_entry(text: &str) -> bool {
    let start = &text[..text.floor_char_boundary(TIME_STAMP_BYTES)];
    let is_time = |bytes: &[u8]| matches!(bytes, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'6']);
    start.as_bytes().windows(6).position(is_time).is_some_and(|time| {
        // There is room for a weekday, a month and a level.
        let words = || start[..time].split_whitespace().filter(|word| word.starts_with(char::is_alphabetic));
        words().count() <= 3 && !words().any(|word| look_up(word).is_function_word())
    })
}
