//! Bar charts for a terminal, side by side.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use crate::output::is_terminal_control;

/// Columns of the terminal that a bar of 1 fills.
const BAR_WIDTH: usize = 20;
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
const GUTTER: usize = 2;
const DEFAULT_WIDTH: usize = 120;

pub struct Column<'a> {
    pub title: String,
    /// Labels, with values from 0 to 1.
    pub bars: Vec<(&'a str, f32)>,
}

/// Text that a terminal shows and does not obey.
pub fn shown(text: &str) -> String {
    let escaped = |c: char| if is_terminal_control(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(escaped).collect()
}

impl Column<'_> {
    fn lines(&self) -> Vec<String> {
        let labels = Vec::from_iter(self.bars.iter().map(|(label, _)| shown(label)));
        let width = labels.iter().map(|label| label.width()).max().unwrap_or(0);
        let bars = labels.iter().zip(&self.bars).map(|(label, (_, value))| {
            let eighths = (value.clamp(0.0, 1.0) * (8 * BAR_WIDTH) as f32).round() as usize;
            format!("{}  {value:.3} {}{}", padded(label, width), "█".repeat(eighths / 8), EIGHTHS[eighths % 8])
        });
        [shown(&self.title)].into_iter().chain(bars).collect()
    }
}

fn padded(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// Columns that the terminal has no room for go below.
pub fn write(out: &mut impl Write, heading: &str, columns: &[Column]) -> io::Result<()> {
    let room = terminal_size::terminal_size_of(io::stdout()).map_or(DEFAULT_WIDTH, |(width, _)| width.0.into());
    let blocks = Vec::from_iter(columns.iter().map(Column::lines));
    let width = blocks.iter().flatten().map(|line| line.width() + GUTTER).max().unwrap_or(GUTTER);
    writeln!(out, "{}", shown(heading))?;
    for blocks in blocks.chunks((room.saturating_sub(GUTTER) / width).max(1)) {
        for row in 0..blocks.iter().map(Vec::len).max().unwrap_or(0) {
            let line =
                String::from_iter(blocks.iter().map(|lines| padded(lines.get(row).map_or("", String::as_str), width)));
            writeln!(out, "{:GUTTER$}{}", "", line.trim_end())?;
        }
        writeln!(out)?;
    }
    Ok(())
}
