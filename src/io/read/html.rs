//! HTML: the text that a browser shows, without what surrounds it on every page of a site.

use std::collections::HashSet;
use std::sync::LazyLock;

use encoding_rs::Encoding;
use html5ever::tendril::TendrilSink;
use regex::bytes::Regex;
use scraper::{ElementRef, Html, HtmlTreeSink};
use serde::Deserialize;

use super::prose::Prose;
use crate::io::limits::check_nesting;
use crate::io::table::{Row, Table};

/// The parser's time grows with the square of the depth, so that is checked after each stretch of this size.
const STRETCH_BYTES: usize = 4096;
const MAX_NODES: usize = 4_000_000;
/// Browsers take no wider span of columns.
const MAX_SPAN: usize = 1000;

/// `prompts/html.toml` says what each is for.
#[derive(Deserialize)]
struct Names {
    blocks: HashSet<String>,
    unread: HashSet<String>,
    around_content: HashSet<String>,
    roles: HashSet<String>,
    classes: HashSet<String>,
}

static NAMES: LazyLock<Names> =
    LazyLock::new(|| toml::from_str(include_str!("../../../prompts/html.toml")).expect("the built-in lists are valid"));

/// What a page says of its encoding, unless it is UTF-8: an editor that converts a page leaves the old declaration.
pub fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)<(?:meta[^>]*charset|\?xml[^>]*encoding)\s*=\s*["']?([\w-]+)"#)
            .expect("the pattern is valid")
    });
    str::from_utf8(bytes).err()?;
    Encoding::for_label_no_replacement(&DECLARATION.captures(bytes)?[1]).map(Encoding::output_encoding)
}

pub fn read(source: &str) -> Result<String, String> {
    let mut prose = Prose::default();
    add(source, &mut prose)?;
    Ok(prose.into_text())
}

pub fn add(source: &str, prose: &mut Prose) -> Result<(), String> {
    walk(source, prose, |walk, root| walk.visit(root, Within::default()))
}

/// The tables that hold data, and not other tables.
pub fn tables(source: &str) -> Result<Vec<Table>, String> {
    let mut tables = Vec::new();
    walk(source, &mut Prose::default(), |walk, root| walk.tables(root, Within::default(), &mut tables))?;
    Ok(tables)
}

fn walk(
    source: &str,
    prose: &mut Prose,
    start: impl FnOnce(&mut Walk, ElementRef) -> Result<(), String>,
) -> Result<(), String> {
    // XHTML may close any element in its opening tag, where HTML would take the rest of the page for its content.
    static SELF_CLOSED: LazyLock<regex::Regex> = LazyLock::new(|| {
        regex::Regex::new(r"<(?:script|title|style|iframe|textarea)(?: [^<>]*)?/>").expect("the pattern is valid")
    });
    let is_xhtml = source.starts_with("<?xml");
    let page = parse(&if is_xhtml { SELF_CLOSED.replace_all(source, "") } else { source.into() })?;
    let root = page.root_element();
    // A class such as "sidebar" may also be on a wrapper of the whole page, to say that the page has one.
    let mut wrappers = HashSet::new();
    for content in root.descendent_elements().filter(|element| is_main(*element) || element.value().name() == "h1") {
        std::iter::once(*content).chain(content.ancestors()).all(|ancestor| wrappers.insert(ancestor.id()));
    }
    let is_wrapper = |element: ElementRef| wrappers.contains(&element.id()) || element.value().name() == "body";
    start(&mut Walk { prose, is_wrapper: &is_wrapper }, root)
}

fn parse(mut source: &str) -> Result<Html, String> {
    let mut parser = html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), Default::default());
    while !source.is_empty() {
        let stretch;
        (stretch, source) = source.split_at(source.floor_char_boundary(STRETCH_BYTES));
        parser.process(stretch.into());
        let page = parser.tokenizer.sink.sink.0.borrow();
        check_nesting(page.tree.nodes().next_back().map_or(0, |newest| newest.ancestors().count()))?;
        if page.tree.nodes().len() > MAX_NODES {
            return Err(format!("it has more elements and texts than the limit of {MAX_NODES}; split it"));
        }
    }
    Ok(parser.finish())
}

fn is_main(element: ElementRef) -> bool {
    element.value().name() == "main" || element.attr("role") == Some("main")
}

#[derive(Clone, Copy, Default)]
struct Within {
    depth: usize,
    content: bool,
    preformatted: bool,
}

impl Within {
    fn entering(self, element: ElementRef) -> Self {
        let name = element.value().name();
        Self {
            depth: self.depth + 1,
            content: self.content || is_main(element) || matches!(name, "article" | "section"),
            preformatted: self.preformatted || name == "pre",
        }
    }
}

struct Walk<'a> {
    prose: &'a mut Prose,
    is_wrapper: &'a dyn Fn(ElementRef) -> bool,
}

impl Walk<'_> {
    fn visit(&mut self, element: ElementRef, within: Within) -> Result<(), String> {
        check_nesting(within.depth)?;
        let name = element.value().name();
        let is_block = NAMES.blocks.contains(name);
        if is_block {
            self.prose.end_paragraph();
        }
        match name {
            _ if self.is_left_out(element, within) => {}
            "br" => self.prose.end_line(),
            // A raised link leads to a note.
            "sup" if element.descendent_elements().any(|inner| inner.value().name() == "a") => {}
            "sup" => self.prose.push_raised(&String::from_iter(element.text())),
            _ => {
                let within = within.entering(element);
                for child in element.children() {
                    match (ElementRef::wrap(child), child.value().as_text()) {
                        (Some(child), _) => self.visit(child, within)?,
                        (_, Some(text)) if within.preformatted => self.prose.push_lines(text),
                        (_, Some(text)) => self.prose.push(text),
                        _ => {}
                    }
                }
            }
        }
        if is_block {
            self.prose.end_paragraph();
        }
        Ok(())
    }

    fn tables(&mut self, element: ElementRef, within: Within, tables: &mut Vec<Table>) -> Result<(), String> {
        check_nesting(within.depth)?;
        let is_table = |element: ElementRef| element.value().name() == "table";
        if self.is_left_out(element, within) {
            return Ok(());
        }
        if is_table(element) && !element.descendent_elements().skip(1).any(is_table) {
            return self.table(element, within).map(|table| tables.push(table));
        }
        element.child_elements().try_for_each(|child| self.tables(child, within.entering(element), tables))
    }

    /// A cell that spans rows is given in its first. One that spans columns belongs to none, and is left empty.
    fn table(&mut self, table: ElementRef, within: Within) -> Result<Table, String> {
        // For each column, the first row that no cell from above reaches.
        let (mut header, mut rows, mut free_from) = (Vec::<String>::new(), Vec::new(), Vec::<usize>::new());
        let (mut places, mut has_data) = (0, false);
        for (index, row) in table.descendent_elements().filter(|row| row.value().name() == "tr").enumerate() {
            let (mut cells, mut is_heading) = (Vec::new(), true);
            for cell in row.child_elements().filter(|cell| matches!(cell.value().name(), "td" | "th")) {
                let span = |key| cell.attr(key).and_then(|it| it.trim().parse().ok()).unwrap_or(1).clamp(1, MAX_SPAN);
                let start = (cells.len()..).find(|&at| free_from.get(at).is_none_or(|&free| free <= index));
                let columns = start.map(|start| start..start + span("colspan")).expect("the range has no end");
                places += columns.end - cells.len();
                if places > MAX_NODES {
                    return Err(format!("a table has more cells than the limit of {MAX_NODES}; split it"));
                }
                free_from.resize(free_from.len().max(columns.end), 0);
                free_from[columns.clone()].fill(index + span("rowspan"));
                cells.resize(columns.end, String::new());
                self.visit(cell, within)?;
                let text = std::mem::take(self.prose).into_text();
                is_heading &= cell.value().name() == "th" || text.is_empty();
                if columns.len() == 1 {
                    cells[columns.start] = text;
                }
            }
            let is_in_head = row.parent().and_then(ElementRef::wrap).is_some_and(|it| it.value().name() == "thead");
            if !(is_heading || is_in_head) {
                has_data = true;
                rows.extend((!self.is_left_out(row, within)).then(|| Row { line: index + 1, cells: Ok(cells) }));
            } else if !has_data {
                header.resize(header.len().max(cells.len()), String::new());
                header.iter_mut().zip(cells).filter(|(_, text)| !text.is_empty()).for_each(|(name, text)| *name = text);
            }
        }
        header.resize(free_from.len(), String::new());
        Ok(Table { header, rows: Box::new(rows.into_iter()) })
    }

    fn is_left_out(&self, element: ElementRef, within: Within) -> bool {
        let name = element.value().name();
        let is_marked = element.value().attrs().any(|(key, value)| match key {
            "hidden" => value != "until-found",
            "aria-hidden" => value == "true",
            "style" => value.replace(' ', "").to_ascii_lowercase().contains("display:none"),
            "role" => NAMES.roles.contains(value),
            // Within an article, an id is made from a heading, which may well be "Navigation".
            "id" if within.content => false,
            "class" | "id" => value.split_whitespace().any(|class| NAMES.classes.contains(&class.to_ascii_lowercase())),
            _ => false,
        });
        let is_around = !within.content && NAMES.around_content.contains(name);
        NAMES.unread.contains(name) || ((is_marked || is_around) && !(self.is_wrapper)(element))
    }
}
