//! The plain text of a formatted document, as it is put together.

/// What may stand beside the number of a note.
const MARK_SIGNS: &str = "[](),-–−*†‡§ ";
/// After a longer word, a raised number is a note's. After "10" or "km", it is an exponent.
const LONGEST_BASE: usize = 2;

/// Words with one space between them, and paragraphs with a blank line.
#[derive(Default)]
pub struct Prose {
    text: String,
    /// Goes before the next word.
    gap: &'static str,
}

impl Prose {
    pub fn push(&mut self, text: &str) {
        for c in text.chars() {
            if c.is_whitespace() || c.is_control() {
                self.gap = if self.gap.is_empty() { " " } else { self.gap };
            } else if !matches!(c, '\u{AD}' | '\u{FEFF}') {
                let gap = std::mem::take(&mut self.gap);
                self.text.push_str(if self.text.is_empty() { "" } else { gap });
                self.text.push(c);
            }
        }
    }

    /// Adds text whose line ends are meant.
    pub fn push_lines(&mut self, text: &str) {
        for line in text.split_inclusive('\n') {
            self.push(line);
            if line.ends_with('\n') {
                self.end_line();
            }
        }
    }

    /// Adds a superscript. The mark of a note is left out, as it would spoil a word or hide a sentence's end.
    pub fn push_raised(&mut self, text: &str) {
        if !text.chars().all(|c| c.is_ascii_digit() || MARK_SIGNS.contains(c)) {
            return self.push(text);
        }
        let base = self.text.chars().rev().take(LONGEST_BASE + 1).take_while(|c| c.is_alphanumeric()).count();
        let raised = text.trim().chars().map(|c| match c {
            '-' | '−' => Some('⁻'),
            _ => "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(c.to_digit(10)? as usize),
        });
        if let Some(exponent) = raised.collect::<Option<String>>()
            && self.gap.is_empty()
            && (1..=LONGEST_BASE).contains(&base)
        {
            self.push(&exponent);
        }
        self.push(&text[text.trim_end().len()..]);
    }

    /// Two in a row end a paragraph.
    pub fn end_line(&mut self) {
        self.gap = if self.gap.starts_with('\n') { "\n\n" } else { "\n" };
    }

    pub fn end_paragraph(&mut self) {
        self.gap = "\n\n";
    }

    /// Adds another text as paragraphs of its own.
    pub fn append(&mut self, other: Self) {
        self.end_paragraph();
        self.push_lines(&other.text);
        self.end_paragraph();
    }

    pub fn into_text(self) -> String {
        self.text
    }
}
