//! From the glyphs of a page to its lines, in the order in which they are drawn. Distances are in ems of the type.

use pdf_extract::{Document, MediaBox, OutputDev, OutputError, Transform, output_doc_page};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::io::read::prose::Prose;

/// Kerning is less, and a tight space more.
const WORD_GAP: f64 = 0.14;
/// Wider than any space: the text goes on in another cell or column.
const CELL_GAP: f64 = 3.0;
/// The share of a page's height, at its top and at its bottom, in which headers and footers stand.
const MARGIN: f64 = 0.2;

/// In points, along and across the direction of writing. `y` grows downwards.
pub struct Line {
    pub text: String,
    pub page: u32,
    pub left: f64,
    pub right: f64,
    pub y: f64,
    pub size: f64,
    pub is_in_margin: bool,
}

struct Glyph {
    text: String,
    left: f64,
    right: f64,
    y: f64,
    size: f64,
    direction: [f64; 2],
}

#[derive(Default)]
struct Page {
    glyphs: Vec<Glyph>,
    corners: [[f64; 2]; 2],
    /// Glyphs that their font gives no character for.
    unknown: usize,
}

pub fn of_staged_page(document: &Document, number: u32) -> Result<Vec<Line>, String> {
    let mut page = Page::default();
    output_doc_page(document, &mut page, 1).map_err(|error| error.to_string())?;
    if page.unknown > page.glyphs.len() {
        return Err("its fonts do not say which letters they draw; run OCR on it first".into());
    }
    let mut lines = Vec::from_iter(page.glyphs.chunk_by(is_same_line).filter_map(|glyphs| page.line(glyphs, number)));
    // Some programs make bold type by drawing a line twice.
    lines.dedup_by(|next, line| {
        next.text == line.text && (next.y - line.y).hypot(next.left - line.left) < 0.2 * line.size
    });
    Ok(lines)
}

fn is_same_line(last: &Glyph, next: &Glyph) -> bool {
    let em = last.size.max(next.size);
    let turn = (last.direction[0] - next.direction[0]).hypot(last.direction[1] - next.direction[1]);
    turn < 0.1
        && (next.y - last.y).abs() < 0.6 * em
        && next.left > last.left - em
        && next.left < last.right + CELL_GAP * em
}

/// A point in the frame of text that runs in `direction`.
fn turned([x, y]: [f64; 2], [cos, sin]: [f64; 2]) -> [f64; 2] {
    [x * cos + y * sin, x * sin - y * cos]
}

impl Page {
    fn line(&self, glyphs: &[Glyph], page: u32) -> Option<Line> {
        let has_ink = |glyph: &Glyph| !glyph.text.trim().is_empty();
        let glyphs = &glyphs[glyphs.iter().position(has_ink)?..=glyphs.iter().rposition(has_ink)?];
        let mut by_size = Vec::from_iter(glyphs);
        let usual = *by_size.select_nth_unstable_by(glyphs.len() / 2, |one, other| one.size.total_cmp(&other.size)).1;
        let is_raised = |glyph: &Glyph| glyph.size < 0.9 * usual.size && glyph.y < usual.y - 0.15 * usual.size;

        let (mut prose, mut right) = (Prose::default(), glyphs[0].left);
        for run in glyphs.chunk_by(|one, other| is_raised(one) == is_raised(other)) {
            let mut text = String::new();
            for glyph in run {
                text += if glyph.left - right > WORD_GAP * usual.size { " " } else { "" };
                text += &glyph.text;
                right = glyph.right;
            }
            // At the end of a line a soft hyphen is shown.
            let text = text.strip_suffix('\u{AD}').map_or(text.clone(), |text| format!("{text}-"));
            if is_raised(&run[0]) { prose.push_raised(&text) } else { prose.push(&text) }
        }
        let [one, other] = self.corners.map(|corner| turned(corner, usual.direction)[1]);
        let is_in_margin = !(MARGIN..1.0 - MARGIN).contains(&((usual.y - one) / (other - one)));
        let text = Some(prose.into_text()).filter(|text| !text.is_empty())?;
        Some(Line { text, page, left: glyphs[0].left, right, y: usual.y, size: usual.size, is_in_margin })
    }

    fn push(&mut self, mut glyph: Glyph) {
        if let Some(last) = self.glyphs.last_mut().filter(|last| is_same_line(last, &glyph) && glyph.left < last.right)
        {
            if last.text == glyph.text && (glyph.left - last.left).abs() < 0.3 * (last.right - last.left) {
                return;
            }
            // TeX draws an accent, and then its letter under it.
            if let Some(accent) = combining(&last.text).filter(|_| glyph.left < last.left.midpoint(last.right)) {
                glyph.text = glyph.text.replace('ı', "i").chars().chain([accent]).nfc().collect();
                self.glyphs.pop();
            }
        }
        self.glyphs.push(glyph);
    }
}

fn combining(accent: &str) -> Option<char> {
    match accent {
        "`" => Some('\u{300}'),
        "ˆ" => Some('\u{302}'),
        "ˇ" => Some('\u{30C}'),
        _ if accent.is_ascii() => None,
        _ => accent.nfkd().nth(1).filter(|&mark| is_combining_mark(mark) && accent.nfkd().next() == Some(' ')),
    }
}

impl OutputDev for Page {
    fn begin_page(&mut self, _: u32, media: &MediaBox, _: Option<(f64, f64, f64, f64)>) -> Result<(), OutputError> {
        self.corners = [[media.llx, media.lly], [media.urx, media.ury]];
        Ok(())
    }

    fn output_character(
        &mut self,
        to_page: &Transform,
        width: f64,
        spacing: f64,
        size: f64,
        text: &str,
    ) -> Result<(), OutputError> {
        let scale = to_page.m11.hypot(to_page.m12);
        let direction = [to_page.m11, to_page.m12].map(|part| part / scale * size.signum());
        let [left, y] = turned([to_page.m31, to_page.m32], direction);
        // A space that is squeezed to nothing is how Ghostscript kerns.
        if text == " " && width > 0.0 && width + spacing / size < WORD_GAP / 2.0 {
            return Ok(());
        }
        let text = match text.chars().next() {
            Some('ﬀ'..='ﬆ') => text.nfkc().collect(),
            // Word takes its bullets from the Symbol and Wingdings fonts.
            Some('\u{F0B7}' | '\u{F0A7}' | '\u{F0D8}' | '\u{F0FC}') => "•".to_owned(),
            Some(c) if c == '\t' || !(c.is_control() || matches!(c, '\u{E000}'..='\u{F8FF}' | '\u{FFFD}')) => {
                text.to_owned()
            }
            _ => {
                self.unknown += 1;
                return Ok(());
            }
        };
        let (right, size) = (left + width * size.abs() * scale, size.abs() * to_page.m21.hypot(to_page.m22));
        self.push(Glyph { text, left, right, y, size, direction });
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}
