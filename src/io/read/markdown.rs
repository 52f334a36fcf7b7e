//! Markdown, as a reader of the rendered page sees it.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::html;
use super::prose::Prose;
use crate::io::limits::check_nesting;

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_HEADING_ATTRIBUTES)
    .union(Options::ENABLE_GFM)
    .union(Options::ENABLE_WIKILINKS);

pub fn read(source: &str) -> Result<String, String> {
    // The parser leaves the indent of a block of code or a list to line feeds.
    let source = source.replace("\r\n", "\n").replace('\r', "\n");
    let (mut prose, mut markup, mut open) = (Prose::default(), String::new(), Vec::new());
    // How many of the open tags hide what is in them.
    let mut hiding = 0;
    let mut is_raised = false;
    for event in Parser::new_ext(without_front_matter(&source), EXTENSIONS) {
        match event {
            Event::Start(tag) => {
                open.push(tag.to_end());
                check_nesting(open.len())?;
                hiding += usize::from(matches!(tag, Tag::Image { .. } | Tag::Strikethrough));
                if is_block(tag.to_end()) {
                    prose.end_paragraph();
                }
            }
            Event::End(tag) => {
                open.pop();
                hiding -= usize::from(matches!(tag, TagEnd::Image | TagEnd::Strikethrough));
                if tag == TagEnd::HtmlBlock {
                    html::add(&std::mem::take(&mut markup), &mut prose)?;
                }
                if is_block(tag) {
                    is_raised = false;
                    prose.end_paragraph();
                }
            }
            _ if hiding > 0 => {}
            Event::Text(text) if open.last() == Some(&TagEnd::CodeBlock) => prose.push_lines(&text),
            Event::Text(text) if is_raised => prose.push_raised(&text),
            Event::Text(text) | Event::Code(text) => prose.push(&text),
            Event::Html(text) => markup += &text,
            Event::InlineHtml(tag) => match tag.trim_matches(['<', '>', ' ']).to_ascii_lowercase().as_str() {
                "br" | "br/" | "br /" => prose.end_line(),
                name @ ("sup" | "/sup") => is_raised = name == "sup",
                _ => {}
            },
            Event::SoftBreak => prose.push(" "),
            Event::HardBreak => prose.end_line(),
            _ => {}
        }
    }
    Ok(prose.into_text())
}

fn is_block(tag: TagEnd) -> bool {
    !matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image)
}

/// The parser would also take text between two rules further down for metadata.
fn without_front_matter(source: &str) -> &str {
    if !(source.starts_with("---") || source.starts_with("+++")) {
        return source;
    }
    let options = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    match Parser::new_ext(source, options).into_offset_iter().next() {
        Some((Event::Start(Tag::MetadataBlock(_)), bytes)) => &source[bytes.end..],
        _ => source,
    }
}
