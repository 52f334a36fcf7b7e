//! From lines to paragraphs, across columns and pages. Distances are in ems of the type.

use std::collections::HashMap;
use std::ops::Range;

use super::hyphens::Spelling;
use super::lines::Line;

/// The most rows that a running header or footer has.
const MARGIN_ROWS: usize = 3;
/// Baselines further apart than this are not those of a single-spaced paragraph.
const APART: f64 = 1.5;
/// How many lines to either side show the width of a column.
const NEIGHBOURS: usize = 8;
/// Running text is not set in narrower columns.
const NARROWEST_COLUMN: f64 = 12.0;
/// How many notes, captions and cells may interrupt a paragraph.
const INTERRUPTIONS: usize = 60;

/// The text, and the code point at which each stretch from one page starts.
pub fn text(lines: Vec<Line>) -> (String, Vec<(usize, u32)>) {
    let lines = without_running_lines(lines);
    let (layout, spelling) = (Layout::new(&lines), Spelling::of(&lines));
    let (mut text, mut starts) = (String::new(), Vec::<(usize, u32)>::new());
    for paragraph in layout.paragraphs() {
        text += if text.is_empty() { "" } else { "\n\n" };
        for (index, line) in paragraph.into_iter().flat_map(|block| &lines[block]).enumerate() {
            if index > 0 {
                spelling.end_line(&mut text, &line.text);
            }
            if starts.last().is_none_or(|&(_, page)| page != line.page) {
                starts.push((text.len(), line.page));
            }
            text += &line.text;
        }
    }
    let (mut byte, mut chars) = (0, 0);
    for (start, _) in &mut starts {
        chars += text[std::mem::replace(&mut byte, *start)..*start].chars().count();
        *start = chars;
    }
    (text, starts)
}

/// Leaves out page numbers, and what stands at the same place in the margins of several pages.
fn without_running_lines(mut lines: Vec<Line>) -> Vec<Line> {
    let pages = || lines.chunk_by(|one, other| one.page == other.page);
    let is_apart = Vec::from_iter(pages().flat_map(|page| {
        let (top, bottom) = (edge_of_body(page, 1.0), edge_of_body(page, -1.0));
        page.iter().map(move |line| line.y < top || -line.y < bottom)
    }));
    lines.iter_mut().zip(is_apart).for_each(|(line, is_apart)| line.is_in_margin &= is_apart);
    let letters = |line: &Line| String::from_iter(line.text.chars().filter(|c| c.is_alphabetic()));
    let mut places = HashMap::<(String, i64), Vec<u32>>::new();
    let place = |line: &Line| (letters(line), (line.y / 2.0).round() as i64);
    lines
        .iter()
        .filter(|line| line.is_in_margin)
        .for_each(|line| places.entry(place(line)).or_default().push(line.page));
    let body_size = body_size(&lines);
    lines.retain(|line| {
        // A sentence in the body's type is the body's, however often it comes.
        if !line.is_in_margin || (has_stop(line) && line.size > 0.95 * body_size) {
            return true;
        }
        let (key, pages) = (place(line), &places[&place(line)]);
        let is_number = key.0.chars().all(|c| "ivx".contains(c)) || key.0.eq_ignore_ascii_case("page");
        !is_number && pages.first() == pages.last()
    });
    lines
}

/// Where the body starts, seen from the top (`sign` 1) or the bottom (-1): after the last gap in the margin's few rows.
fn edge_of_body(page: &[Line], sign: f64) -> f64 {
    let mut rows = Vec::from_iter(page);
    rows.sort_by(|one, other| (sign * one.y).total_cmp(&(sign * other.y)));
    rows.dedup_by(|next, row| (next.y - row.y).abs() < 0.5 * row.size);
    let pairs = rows.windows(2).take(MARGIN_ROWS).take_while(|pair| pair[0].is_in_margin);
    let gaps = pairs.filter(|pair| (pair[1].y - pair[0].y).abs() > APART * pair[0].size.max(pair[1].size));
    gaps.last().map_or(f64::NEG_INFINITY, |pair| sign * pair[0].y.midpoint(pair[1].y))
}

struct Layout<'a> {
    lines: &'a [Line],
    /// The most that the baselines of a paragraph are apart.
    leading: f64,
    body_size: f64,
}

impl<'a> Layout<'a> {
    fn new(lines: &'a [Line]) -> Self {
        let wrapped = lines.windows(2).filter(|pair| is_lower(&pair[1]) && is_below(&pair[0], &pair[1]));
        let usual = median(wrapped.map(|pair| (pair[1].y - pair[0].y) / pair[0].size));
        Self {
            lines,
            leading: usual.map_or(APART, |usual| (usual * 1.2).clamp(APART, 3.0)),
            body_size: body_size(lines),
        }
    }

    /// Each as blocks of lines. What interrupts a paragraph comes after it.
    fn paragraphs(&self) -> Vec<Vec<Range<usize>>> {
        let mut blocks = Vec::<Range<usize>>::new();
        for index in 0..self.lines.len() {
            match blocks.last_mut() {
                Some(block) if self.wraps(index - 1) => block.end += 1,
                _ => blocks.push(index..index + 1),
            }
        }
        let (mut is_taken, mut paragraphs) = (vec![false; blocks.len()], Vec::new());
        for first in 0..blocks.len() {
            let chain = std::iter::successors(Some(first), |&block| self.sequel(&blocks, block));
            let chain = chain.take_while(|&block| !std::mem::replace(&mut is_taken[block], true));
            paragraphs.extend(
                Some(Vec::from_iter(chain.map(|block| blocks[block].clone()))).filter(|chain| !chain.is_empty()),
            );
        }
        paragraphs
    }

    /// Whether a line goes on in the next, which is right under it.
    fn wraps(&self, index: usize) -> bool {
        let (line, next) = (&self.lines[index], &self.lines[index + 1]);
        let is_close = is_below(line, next) && next.y - line.y <= self.leading * line.size.max(next.size);
        let goes_on = is_lower(next) && !has_stop(line) && is_sized_like(line, next, 0.25);
        is_close && !is_item(line, next) && (goes_on || (is_sized_like(line, next, 0.06) && self.is_full(index, next)))
    }

    /// The block in which another goes on, after the end of a column or a figure. No body text lies between.
    fn sequel(&self, blocks: &[Range<usize>], block: usize) -> Option<usize> {
        let index = blocks[block].end - 1;
        let line = &self.lines[index];
        let later = blocks.iter().enumerate().skip(block + 1).take(if has_stop(line) { 1 } else { INTERRUPTIONS });
        let mut later = later.map(|(block, lines)| (block, &self.lines[lines.clone()]));
        let (sequel, lines) = later.find(|(_, lines)| {
            // A header need not repeat, nor have a size of its own.
            let is_header = lines.iter().all(|line| line.is_in_margin && !has_stop(line))
                && lines.len() == 1
                && !is_lower(&lines[0]);
            (is_sized_like(line, &lines[0], 0.06) || (lines[0].size / self.body_size - 1.0).abs() < 0.06) && !is_header
        })?;
        let next = &lines[0];
        let is_new_column = next.page != line.page || (next.y < line.y && next.left > line.right);
        let has_heading_between =
            self.lines[index + 1..blocks[sequel].start].iter().any(|other| other.size > 1.06 * line.size);
        let goes_on =
            if is_lower(next) { is_new_column || !has_stop(line) } else { is_new_column && !has_heading_between };
        let is_near = next.page <= line.page + 1 && is_sized_like(line, next, 0.06) && !is_item(line, next);
        let is_header = line.is_in_margin && blocks[block].len() == 1 && !is_lower(line) && !is_lower(next);
        // A table or code that runs past the column makes the lines near it look short.
        let turns_page = next.page != line.page && blocks[block].len() > 1 && is_lower(next) && !has_stop(line);
        (goes_on && is_near && !is_header && (turns_page || self.is_full(index, next))).then_some(sequel)
    }

    /// Whether a line left no room for the first word of `next`. The slack allows for a ragged edge.
    fn is_full(&self, index: usize, next: &Line) -> bool {
        let line = &self.lines[index];
        let near = &self.lines[index.saturating_sub(NEIGHBOURS)..self.lines.len().min(index + NEIGHBOURS + 1)];
        let column = near
            .iter()
            .filter(|other| is_sized_like(line, other, 0.06) && (other.left - line.left).abs() < 4.0 * line.size);
        let width = column.map(|other| other.right).fold(line.right, f64::max) - line.left;
        let word_chars = next.text.chars().take_while(|&c| c != ' ').count() + 1;
        let filled = line.right - line.left + 0.5 * line.size * word_chars as f64;
        filled > 0.8 * width && filled > NARROWEST_COLUMN * line.size
    }
}

fn is_below(line: &Line, next: &Line) -> bool {
    line.page == next.page && next.y > line.y + 0.5 * line.size && next.left < line.right
}

fn is_sized_like(line: &Line, other: &Line, tolerance: f64) -> bool {
    (line.size - other.size).abs() <= tolerance * line.size
}

fn is_lower(line: &Line) -> bool {
    line.text.starts_with(char::is_lowercase)
}

fn has_stop(line: &Line) -> bool {
    line.text.trim_end_matches(['"', '\'', '”', '’', ')']).ends_with(['.', '!', '?'])
}

/// Whether `next` starts an item of a list. A number or a dash may also just have been wrapped.
fn is_item(line: &Line, next: &Line) -> bool {
    let first = next.text.split(' ').next().unwrap_or_default();
    let is_label = (first.len() <= 4 && first.ends_with(['.', ')']) && first.contains(char::is_numeric))
        || matches!(first, "-" | "–" | "*");
    first.starts_with(['•', '◦', '▪', '‣', '●']) || (is_label && (has_stop(line) || line.text.ends_with([':', ';'])))
}

fn body_size(lines: &[Line]) -> f64 {
    median(lines.iter().filter(|line| !line.is_in_margin).map(|line| line.size)).unwrap_or(0.0)
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}
