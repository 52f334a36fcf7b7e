//! Triples as a table to read. Columns have fixed widths, so that rows can be written as they come.

use std::io::{self, Write};

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::columns::modality_name;
use crate::triple::{Argument, Cited, ExplainedStep, Task, Triple};

const DEFAULT_COLUMNS: usize = 100;
/// Any narrower and cells hold no word; any wider and the eye loses the row.
const MIN_COLUMNS: usize = 30;
const MAX_COLUMNS: usize = 140;
const SCORE_COLUMNS: usize = 5;
const GUTTER: &str = "  ";

pub(super) struct Table {
    /// In terminal columns.
    width: usize,
}

impl Table {
    pub fn new(width: Option<usize>) -> Self {
        Self { width: width.unwrap_or(DEFAULT_COLUMNS).clamp(MIN_COLUMNS, MAX_COLUMNS) }
    }

    /// Writes the triples of one sentence under it. The first have the header above them.
    pub fn write(&self, out: &mut impl Write, triples: &[Triple], is_first: bool) -> io::Result<()> {
        let Some(Triple { doc, sentence, .. }) = triples.first() else { return Ok(()) };
        if is_first {
            self.write_columns(out, ["score", "subject", "relation", "object"])?;
            write!(out, "{}", "─".repeat(self.width))?;
        }
        writeln!(out)?;
        write_row(out, &[(&format!("[{doc} #{}] {}", sentence.index, sentence.text), self.width)])?;
        triples.iter().try_for_each(|triple| self.write_triple(out, triple))
    }

    fn write_triple(&self, out: &mut impl Write, triple: &Triple) -> io::Result<()> {
        let score = format!("{:.2}", triple.score);
        self.write_columns(
            out,
            [&score, &typed(&triple.subject, triple.task), &triple.relation.text, &typed(&triple.object, triple.task)],
        )?;
        // Under the subject: a mark, then the note with a hanging indent.
        let note_width = self.width - SCORE_COLUMNS - 1 - 2 * GUTTER.len();
        notes(triple).iter().try_for_each(|note| write_row(out, &[("", SCORE_COLUMNS), ("↳", 1), (note, note_width)]))
    }

    fn write_columns(&self, out: &mut impl Write, [score, subject, relation, object]: [&str; 4]) -> io::Result<()> {
        let room = self.width - SCORE_COLUMNS - 3 * GUTTER.len();
        // Objects run longest.
        let narrow = room * 3 / 10;
        write_row(out, &[(score, SCORE_COLUMNS), (subject, narrow), (relation, narrow), (object, room - 2 * narrow)])
    }
}

fn named(argument: &Argument) -> String {
    match &argument.entity {
        Some(entity) => format!("{} [= {entity}]", argument.text),
        None => argument.text.clone(),
    }
}

/// A type's own triple has it as the object.
fn typed(argument: &Argument, task: Task) -> String {
    let kind = argument.kind.as_ref().filter(|_| task == Task::Relation);
    kind.map_or_else(|| named(argument), |kind| format!("{} ({kind})", named(argument)))
}

/// The lines under a row: its marks, then the path that found it.
fn notes(triple: &Triple) -> Vec<String> {
    let modality = triple.modality.map(modality_name);
    let mut marks: Vec<String> =
        triple.negated.then_some("negated").into_iter().chain(modality).map(Into::into).collect();
    marks.extend(triple.source.iter().map(|source| format!("source: {}", named(source))));
    marks.extend(triple.condition.iter().map(|condition| format!("condition: {}", named(condition))));
    marks.extend(triple.estimated.then(|| "estimated by the model".to_owned()));
    let mut notes = if marks.is_empty() { Vec::new() } else { vec![marks.join("; ")] };
    if let Some(decoding) = &triple.decoding {
        for (verb, cited) in [("follows from", &decoding.follows_from), ("overrules", &decoding.overrules)] {
            notes.extend(cited.iter().map(|Cited { subject, relation, object, score, constraint }| {
                format!("{verb} ({subject}; {relation}; {object}) {score:.2}, by {constraint}")
            }));
        }
    }
    if let Some(explanation) = &triple.explain {
        notes.extend(explanation.path.iter().map(describe_step));
        notes.extend(explanation.path_score.map(|score| format!("path score {score:.2}")));
        notes.extend(explanation.asked.iter().map(|asked| format!("asked: {asked}")));
        let terms = Vec::from_iter(explanation.log_odds.iter().map(|(name, term)| format!("{name} {term:+.2}")));
        notes.extend((!terms.is_empty()).then(|| format!("log-odds: {}", terms.join(", "))));
    }
    notes
}

fn describe_step(step: &ExplainedStep) -> String {
    let arc = match (&step.arc, step.arc_probability) {
        (Some(arc), Some(probability)) => format!("{arc} {probability:.2}, "),
        (Some(arc), None) => format!("{arc}, "),
        (None, _) => String::new(),
    };
    format!(
        "{}: {} → {} ({arc}attention {:.2}, score {:.2})",
        step.step, step.from, step.to, step.attention, step.score
    )
}

/// A verdict, its triple and its evidence.
pub fn write_verdict_row(out: &mut impl Write, [verdict, triple, evidence]: [&str; 3]) -> io::Result<()> {
    write_row(out, &[(verdict, 12), (triple, 40), (evidence, 44)])
}

/// Writes cells side by side, each wrapped to its width in columns.
fn write_row(out: &mut impl Write, cells: &[(&str, usize)]) -> io::Result<()> {
    let wrapped: Vec<_> = cells.iter().map(|&(text, width)| wrap(text, width)).collect();
    for row in 0..wrapped.iter().map(Vec::len).max().unwrap_or(0) {
        let mut line = String::new();
        for (lines, (_, width)) in wrapped.iter().zip(cells) {
            let text = lines.get(row).map_or("", String::as_str);
            line.push_str(text);
            line.extend(std::iter::repeat_n(' ', width.saturating_sub(text.width())));
            line.push_str(GUTTER);
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

/// Printable lines of at most `width` columns. Only a word that is wider than a line is broken.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let (mut line, mut filled) = (String::new(), 0);
    for word in text.split_whitespace() {
        let word = word.replace(is_terminal_control, "\u{FFFD}");
        if !line.is_empty() {
            if filled + 1 + word.width() <= width {
                line.push(' ');
                filled += 1;
            } else {
                filled = width + 1;
            }
        }
        for grapheme in word.graphemes(true) {
            if filled + grapheme.width() > width && !line.is_empty() {
                lines.push(std::mem::take(&mut line));
                filled = 0;
            }
            line.push_str(grapheme);
            filled += grapheme.width();
        }
    }
    lines.push(line);
    lines
}

/// Characters that a terminal obeys rather than shows: controls, and overrides of the writing direction.
pub fn is_terminal_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}
