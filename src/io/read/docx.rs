//! Word documents (ECMA-376), with every tracked change accepted.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek};

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::prose::Prose;
use crate::io::limits::{INFLATED_BYTES, check_nesting, check_size, copy_within};
use crate::io::open::decode;
use crate::io::options::OLD_OFFICE;

/// Deleted text, the old place of moved text, old formatting, and the second copy of a text box.
const UNREAD: [&str; 7] = ["del", "moveFrom", "rPrChange", "pPrChange", "Fallback", "rt", "sdtPr"];

type Archive = ZipArchive<BufReader<File>>;

/// The body, then the footnotes and the endnotes; and what could not be read of them.
pub fn read(mut file: File) -> Result<(String, Option<String>), String> {
    let mut signature = [0; 4];
    if file.read_exact(&mut signature).and_then(|()| file.rewind()).is_ok() && signature == [0xD0, 0xCF, 0x11, 0xE0] {
        return Err(OLD_OFFICE.into());
    }
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(broken)?;
    let mut body = "word/document.xml".to_owned();
    walk(&mut archive, "_rels/.rels", |node| {
        if let Node::Open(element) = node
            && attribute(element, "Type").is_some_and(|kind| kind.ends_with("/officeDocument"))
            && let Some(target) = attribute(element, "Target")
        {
            body = target.trim_start_matches('/').to_owned();
        }
    })?;
    let mut text = Text::default();
    if !body.starts_with("word/") || !walk(&mut archive, &body, |node| text.take(node))? {
        return Err("a ZIP archive, but no Word document; unpack an archive, and save a spreadsheet as CSV".into());
    }
    for notes in ["word/footnotes.xml", "word/endnotes.xml"] {
        walk(&mut archive, notes, |node| text.take(node))?;
    }
    let gap = text.has_imports.then(|| "an imported part of it was not read; open it in Word and save it again".into());
    Ok((text.story.prose.into_text(), gap))
}

fn broken(error: impl Display) -> String {
    format!("cannot be read as DOCX: {error}")
}

enum Node<'a> {
    Open(&'a BytesStart<'a>),
    Close(&'a str),
    Text(&'a str),
}

/// Gives `take` the nodes of a part, and says whether the archive has that part.
fn walk(archive: &mut Archive, part: &str, mut take: impl FnMut(Node)) -> Result<bool, String> {
    let Some(index) = archive.index_for_name(part) else { return Ok(false) };
    let (entry, mut xml) = (archive.by_index(index).map_err(broken)?, Vec::new());
    let what = format!("{part}, unpacked,");
    check_size(&what, entry.size(), INFLATED_BYTES)?;
    copy_within(&what, entry, &mut xml, INFLATED_BYTES).map_err(broken)?;
    let mut reader = quick_xml::Reader::from_reader(decode(Cursor::new(xml), None));
    reader.config_mut().expand_empty_elements = true;
    let (mut buffer, mut depth) = (Vec::new(), 0);
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(broken)? {
            Event::Start(element) => {
                depth += 1;
                check_nesting(depth)?;
                take(Node::Open(&element));
            }
            Event::End(element) => {
                depth -= 1;
                take(Node::Close(element.local_name().as_ref()));
            }
            Event::Text(text) => take(Node::Text(&text)),
            Event::CData(text) => take(Node::Text(&text)),
            Event::GeneralRef(name) => {
                match (name.resolve_char_ref().map_err(broken)?, resolve_predefined_entity(&name)) {
                    (Some(c), _) => take(Node::Text(&c.to_string())),
                    (_, Some(text)) => take(Node::Text(text)),
                    _ => return Err(broken(format_args!("it uses an entity of its own, &{:.40};", &*name))),
                }
            }
            Event::Eof if depth > 0 => return Err(broken(format_args!("{part} is cut short"))),
            Event::Eof => return Ok(true),
            _ => {}
        }
    }
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let mut attributes = element.attributes();
    let found = attributes.with_checks(false).flatten().find(|attribute| attribute.key.local_name().as_ref() == name);
    found.map(|attribute| attribute.value.into_owned())
}

#[derive(Default)]
struct Text {
    story: Story,
    /// The stories whose text boxes are being read.
    outer: Vec<Story>,
    /// The depth within an element that is not read.
    unread: usize,
    has_imports: bool,
}

/// The body, or a text box.
#[derive(Default)]
struct Story {
    prose: Prose,
    /// Text boxes wait for the end of the paragraph that they are anchored in, perhaps in mid-sentence.
    boxes: Vec<Prose>,
    in_text: bool,
    in_paragraph_properties: bool,
    is_joined_to_next: bool,
    is_hidden: bool,
    is_raised: bool,
}

impl Text {
    fn take(&mut self, node: Node) {
        let story = &mut self.story;
        match node {
            Node::Open(_) if self.unread > 0 => self.unread += 1,
            Node::Close(_) if self.unread > 0 => self.unread -= 1,
            Node::Open(element) => self.open(element),
            Node::Close("t") => story.in_text = false,
            Node::Close("pPr") => story.in_paragraph_properties = false,
            Node::Close("p") if !std::mem::take(&mut story.is_joined_to_next) => {
                story.prose.end_paragraph();
                story.boxes.drain(..).for_each(|text_box| story.prose.append(text_box));
            }
            Node::Close("tc" | "footnote" | "endnote" | "body") => story.prose.end_paragraph(),
            Node::Close("txbxContent") => {
                let text_box = std::mem::replace(story, self.outer.pop().unwrap_or_default());
                story.boxes.push(text_box.prose);
            }
            Node::Text(_) if !story.in_text || story.is_hidden => {}
            Node::Text(text) if story.is_raised => story.prose.push_raised(text),
            Node::Text(text) => story.prose.push(text),
            Node::Close(_) => {}
        }
    }

    fn open(&mut self, element: &BytesStart) {
        let (story, name) = (&mut self.story, element.local_name());
        let value = || attribute(element, "val").unwrap_or_default();
        match name.as_ref() {
            name if UNREAD.contains(&name) => {
                // There it says that the paragraph's own end was deleted.
                story.is_joined_to_next |= story.in_paragraph_properties && matches!(name, "del" | "moveFrom");
                self.unread = 1;
            }
            _ if story.in_paragraph_properties => {}
            "pPr" => story.in_paragraph_properties = true,
            "r" => (story.is_hidden, story.is_raised) = (false, false),
            "vanish" | "strike" | "dstrike" => story.is_hidden |= !matches!(value().as_str(), "0" | "false" | "off"),
            "vertAlign" => story.is_raised = value() == "superscript",
            "t" => story.in_text = true,
            "tab" | "ptab" => story.prose.push(" "),
            "br" | "cr" => story.prose.end_line(),
            "noBreakHyphen" => story.prose.push("-"),
            "txbxContent" => self.outer.push(std::mem::take(story)),
            "altChunk" => self.has_imports = true,
            _ => {}
        }
    }
}
