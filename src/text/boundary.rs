//! Whether a sentence ends at a space.
//!
//! A rule that needs text which has not arrived gives `None`. It never guesses, so chunking cannot change a result.

use super::Language;
use super::guess::Evidence;
use super::lexicon::{Lexicon, List};
use super::normal::{is_hyphen, is_line_break, is_space};
use super::screen::is_log_entry;
use super::words::{Abbreviation, is_ordinal, prefix_len, runs};

/// How far a rule looks to either side of a space.
const CONTEXT_BYTES: usize = 256;
/// The most that a list marker and the space after it take.
const MARKER_BYTES: usize = 8;
/// The most in a person's name, with a title.
const NAME_WORDS: usize = 4;
/// Text is seldom wrapped at fewer columns than the first of these, or at more than the second.
const WRAP_COLUMNS: [usize; 2] = [40, 160];

/// The text that has arrived after some point.
#[derive(Clone, Copy)]
pub(super) struct Ahead<'a> {
    text: &'a str,
    /// Nothing that is still to come would be looked at.
    is_complete: bool,
}

impl<'a> Ahead<'a> {
    pub fn new(text: &'a str, is_last: bool) -> Self {
        let is_complete = is_last || text.len() > CONTEXT_BYTES;
        Self { text: &text[..text.floor_char_boundary(CONTEXT_BYTES)], is_complete }
    }

    fn skip(self, bytes: usize) -> Self {
        Self { text: &self.text[bytes..], ..self }
    }

    /// The text before the first character that passes `stop`.
    fn until(self, stop: impl FnMut(char) -> bool) -> Option<&'a str> {
        self.text.find(stop).map(|end| &self.text[..end]).or(self.is_complete.then_some(self.text))
    }

    /// The bytes of the bullet, item number, footnote mark or heading mark that starts the text, or 0.
    pub fn marker_len(self) -> Option<usize> {
        let mut seen = 0;
        let run = self.until(|c| {
            seen += c.len_utf8();
            is_space(c) || seen > MARKER_BYTES
        })?;
        let is_number = |label: &str| matches!(label.len(), 1 | 2) && label.bytes().all(|byte| byte.is_ascii_digit());
        let is_marker = match (run.strip_suffix('.'), run.strip_suffix(')')) {
            (Some(label), _) => is_number(label),
            (_, Some(label)) => {
                let label = label.strip_prefix('(').unwrap_or(label);
                is_number(label) || (label.len() == 1 && label.starts_with(char::is_alphabetic))
            }
            _ if run.strip_prefix('[').is_some_and(is_footnote) => true,
            _ => matches!(run, "-" | "*" | "+" | "•" | "◦" | "▪" | "‣" | "●" | "·") || run.bytes().all(|b| b == b'#'),
        };
        if !is_marker || !self.text[run.len()..].starts_with([' ', '\t', '\u{A0}']) {
            return Some(0);
        }
        // "3. Oktober"
        let next = self.skip(self.text.ceil_char_boundary(run.len() + 1));
        let is_date = run.ends_with('.')
            && Lexicon::of(Language::German).look_up(first_word(next.until(is_space)?)).is_in(List::AfterOrdinals)
            && language_of("", next.until(is_line_break)?) == Language::German;
        Some(if is_date { 0 } else { run.len() })
    }
}

/// A stretch of spaces, with its surroundings.
pub(super) struct Gap<'a> {
    /// The sentence so far.
    pub before: &'a str,
    /// Starts with the spaces.
    pub ahead: Ahead<'a>,
    /// Code points before the sentence on its first line.
    pub column: usize,
    /// The sentence is a Markdown heading, which ends with its line.
    pub in_heading: bool,
}

/// The punctuation before a gap, by how much it says.
#[derive(Clone, Copy)]
enum Stop<'a> {
    /// A full stop after an ordinary word, which is given.
    Full(&'a str),
    /// `!` or `?`.
    Mark,
    /// `!` or `?` inside a quotation or brackets.
    EnclosedMark,
    Ellipsis,
    /// After a number that nothing before it shows to be an ordinal, in a language that writes those so.
    Number,
    Abbreviation(Abbreviation, &'a str),
}

impl Gap<'_> {
    pub fn ends_sentence(&self) -> Option<bool> {
        let spaces = &self.ahead.text[..prefix_len(self.ahead.text, is_space)];
        let line_breaks = count_line_breaks(spaces);
        let (stop, language) = self.stop(self.ahead.skip(spaces.len()), line_breaks)?;
        // These need nothing from the next line, which a pipe may not send for a long time.
        if line_breaks > 1
            || (line_breaks == 1 && (self.in_heading || matches!(stop, Some(Stop::Full(_) | Stop::Mark))))
        {
            return Some(true);
        }
        let next = self.ahead.skip(spaces.len());
        if next.text.is_empty() {
            return next.is_complete.then_some(true);
        }
        if line_breaks == 1 && self.line_ends_sentence(next, stop, language)? {
            return Some(true);
        }
        stop.map_or(Some(false), |stop| self.stop_ends_sentence(stop, next, language))
    }

    /// The stop before the gap, and the language to judge it by. That is looked for only where it could matter.
    fn stop(&self, next: Ahead, line_breaks: usize) -> Option<(Option<Stop<'_>>, Language)> {
        let [english, german] = Language::ALL.map(|language| stop(self.before, language));
        let look_ahead = || if line_breaks == 0 { next.until(is_line_break) } else { Some("") };
        let language = match (english, german) {
            (None, None) if line_breaks == 0 => Language::English,
            (Some(Stop::Full(_)), Some(Stop::Full(_))) | (Some(Stop::Mark), _) => Language::English,
            (None, Some(_)) | (Some(Stop::Full(_)), _) => language_of(self.before, look_ahead()?),
            _ => language_of(self.before, ""),
        };
        Some(([english, german][language as usize], language))
    }

    fn stop_ends_sentence(&self, stop: Stop, next: Ahead, language: Language) -> Option<bool> {
        let (run, look_up) = (next.until(is_space)?, |word| Lexicon::of(language).look_up(word));
        let closes_quote = run == "\"" && self.before.matches('"').count() % 2 == 1;
        let is_closer = matches!(run, "''" | "'" | "’") || run.eq_ignore_ascii_case("-rrb-");
        if closes_quote || is_closer || run.starts_with([',', ';', ':', '.', '!', '?', ')', ']', '”']) {
            return Some(false);
        }
        let word = first_word(run);
        let entry = look_up(word);
        let has_case = self.has_case(run);
        let is_lower = has_case && is_lower_case(word);
        let is_initial = run.ends_with('.') && word.chars().count() == 1;
        let opens = !is_lower && !is_initial && (entry.is_in(List::Openers) || (has_case && entry.is_function_word()));
        let is_number = word.starts_with(|c: char| c.is_ascii_digit());
        Some(match stop {
            // A short word before lower case is likely an abbreviation that the lists lack.
            Stop::Full(stem) => !is_lower || entry.is_in(List::Openers) || !(1..=4).contains(&stem.len()),
            Stop::Mark => !is_lower || entry.is_in(List::Openers),
            Stop::EnclosedMark => !is_lower && !names_speaker(next, language)?,
            Stop::Abbreviation(Abbreviation::General, stem) if look_up(stem).is_in(List::FirmEndings) => {
                opens || has_case && names_subject(next, language)?
            }
            Stop::Ellipsis | Stop::Abbreviation(Abbreviation::General, _) => opens,
            Stop::Number => opens || !is_lower && !is_number && !entry.is_in(List::AfterOrdinals),
            Stop::Abbreviation(Abbreviation::Title, _) => false,
            Stop::Abbreviation(Abbreviation::BeforeNumber, _) => !is_number && !is_lower,
            // A sentence that is one letter so far starts with an initial or an item's label.
            Stop::Abbreviation(Abbreviation::Initial, stem) if self.before.len() == stem.len() + 1 => false,
            Stop::Abbreviation(Abbreviation::Initial, stem) => {
                opens || (look_up(stem).is_in(List::NotInitials) && !is_lower && !is_initial)
            }
        })
    }

    /// Tells the end of a heading, a list item or a table row from a line that was wrapped.
    fn line_ends_sentence(&self, next: Ahead, stop: Option<Stop>, language: Language) -> Option<bool> {
        let look_up = |word| Lexicon::of(language).look_up(word);
        let next_line = next.until(is_line_break)?;
        let mut lines = self.before.rsplit(is_line_break).filter(|line| !line.is_empty());
        let line = lines.next().unwrap_or_default();
        let previous_line = lines.next();
        if is_layout(line) || is_layout(next_line) {
            return Some(true);
        }
        let last_run = line.rsplit(is_space).next().unwrap_or_default();
        let is_bound = line.ends_with(|c| c == ',' || is_hyphen(c)) || look_up(last_run).is_in(List::Binders);
        // "in\n12. Then" goes on, while a bullet is a bullet anywhere.
        if next.marker_len()? > 0 && !(is_bound && next_line.starts_with(|c: char| c.is_ascii_digit())) {
            return Some(true);
        }
        let next_run = &next_line[..prefix_len(next_line, |c| !is_space(c))];
        let word = first_word(next_run);
        let has_case = self.has_case(next_line);
        let is_title = matches!(stop, Some(Stop::Abbreviation(Abbreviation::Title, _)))
            || stop.is_some() && look_up(word).is_in(List::AfterOrdinals);
        if is_bound || is_title || (has_case && is_lower_case(word)) {
            return Some(false);
        }
        let columns = |line: &str| line.chars().count();
        let filled = columns(line) + if previous_line.is_none() { self.column } else { 0 };
        let width = filled.max(columns(next_line)).max(previous_line.map_or(0, columns));
        // Wrapping would have kept the next word on this line. The slack allows for proportional type.
        let has_room = (filled + 1 + columns(next_run)) * 4 < width * 3;
        let [narrowest, widest] = WRAP_COLUMNS;
        let is_capital = has_case && word.starts_with(char::is_uppercase);
        let opens = is_capital && word.len() > 1 && look_up(word).is_in(List::Openers);
        let is_telling = is_capital && (!language.has_telling_capitals() || look_up(word).is_function_word());
        Some(has_room || opens || filled > widest || (is_telling && filled < narrowest && previous_line.is_none()))
    }

    /// Whether capitals mean anything here. They do not in text that is all in upper or all in lower case.
    fn has_case(&self, next: &str) -> bool {
        let start = &self.before[..self.before.floor_char_boundary(CONTEXT_BYTES)];
        let has = |test: fn(char) -> bool| start.contains(test) || next.contains(test);
        has(char::is_uppercase) && has(char::is_lowercase)
    }
}

/// The stop that ends `text`, behind any closing quotes, brackets and footnote marks.
fn stop(text: &str, language: Language) -> Option<Stop<'_>> {
    if text.ends_with(char::is_alphanumeric) {
        return None;
    }
    let tail = &text[text.ceil_char_boundary(text.len().saturating_sub(CONTEXT_BYTES))..];
    let mut bare = tail;
    while let Some((rest, _)) = bare.rsplit_once('[').filter(|(_, note)| is_footnote(note)) {
        bare = rest;
    }
    let is_closer = |c: char| "\"'”’»)]*_ ".contains(c) || language == Language::German && "“‘«".contains(c);
    let bare = bare.trim_end_matches(is_closer);
    if bare.ends_with(['!', '?']) {
        return Some(if bare.len() < tail.len() { Stop::EnclosedMark } else { Stop::Mark });
    }
    if bare.ends_with('…') || bare.ends_with("..") || bare.ends_with(". .") {
        return Some(Stop::Ellipsis);
    }
    let bare = bare.strip_suffix(['.', '。'])?;
    let in_stem = |c: char| c.is_alphanumeric() || matches!(c, '.' | '\'' | '’' | '&' | '/' | '°');
    let stem = bare[bare.trim_end_matches(in_stem).len()..].trim_start_matches(['\'', '.']);
    if language == Language::German && is_ordinal(stem) {
        let previous =
            bare[..bare.len() - stem.len()].trim_end_matches(is_space).rsplit(is_space).next().unwrap_or_default();
        let is_bound = Lexicon::of(language).look_up(first_word(previous)).is_in(List::BeforeOrdinals);
        return Some(if is_bound { Stop::Abbreviation(Abbreviation::General, stem) } else { Stop::Number });
    }
    Some(Abbreviation::of(stem, language).map_or(Stop::Full(stem), |kind| Stop::Abbreviation(kind, stem)))
}

/// Of the text around a gap. It is only part of a sentence, so a little evidence is enough.
fn language_of(before: &str, after: &str) -> Language {
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT_BYTES))..];
    let evidence = Evidence::of([before, after].into_iter().flat_map(|text| text.split(|c: char| !c.is_alphabetic())));
    if evidence.german > 3 * evidence.english + evidence.other { Language::German } else { Language::English }
}

/// Whether `note` is the "12]" of "[12]".
fn is_footnote(note: &str) -> bool {
    note.strip_suffix(']').is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Whether the line goes on as in `"Why?" Mara Quill asked.`
fn names_speaker(next: Ahead, language: Language) -> Option<bool> {
    let mut spaces = 0;
    let start = next.until(|c| {
        spaces += usize::from(c == ' ');
        spaces == 3 || is_line_break(c)
    })?;
    let is_speech_verb = |run| Lexicon::of(language).look_up(first_word(&start[run])).is_in(List::SpeechVerbs);
    Some(start.starts_with(char::is_alphabetic) && runs(start).any(is_speech_verb))
}

/// Whether the line goes on with a name and its verb, as in "John Smith is", and not "President John Smith is".
fn names_subject(next: Ahead, language: Language) -> Option<bool> {
    let (lexicon, mut rest) = (Lexicon::of(language), next);
    for place in 0..=NAME_WORDS {
        let run = rest.until(is_space)?;
        let (word, entry) = (first_word(run), lexicon.look_up(first_word(run)));
        if !run.starts_with(char::is_uppercase) {
            return Some(place > 0 && lexicon.is_finite_verb(word));
        }
        if entry.is_in(List::Offices) || entry.is_in(List::FirmEndings) || !rest.text[run.len()..].starts_with(' ') {
            return (rest.text.len() > run.len() || rest.is_complete).then_some(false);
        }
        rest = rest.skip(run.len() + 1);
    }
    Some(false)
}

/// Whether a line stands alone: a table row, a rule, a wiki heading, a log entry, or the edge of a block of code.
fn is_layout(line: &str) -> bool {
    let line = line.trim();
    let is_rule = line.len() >= 3 && line.chars().all(|c| matches!(c, '-' | '=' | '*' | '_' | '~' | '+' | ' '));
    let is_heading = line.starts_with('=') && line.ends_with('=');
    let is_code = line.starts_with("```") || line.ends_with(['{', '}']);
    is_rule || is_heading || is_code || line.starts_with('|') || line.contains('\t') || is_log_entry(line)
}

/// CRLF counts once, and a paragraph separator as a blank line.
fn count_line_breaks(spaces: &str) -> usize {
    let (mut returns, mut others) = (0, 0);
    for c in spaces.chars().filter(|&c| is_line_break(c)) {
        match c {
            '\r' => returns += 1,
            '\u{2029}' => others += 2,
            _ => others += 1,
        }
    }
    usize::max(returns, others)
}

/// The first stretch of letters and digits in `run`.
fn first_word(run: &str) -> &str {
    run.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or_default()
}

/// "iPhone" is not in lower case.
fn is_lower_case(word: &str) -> bool {
    word.starts_with(char::is_lowercase) && !word.contains(char::is_uppercase)
}
