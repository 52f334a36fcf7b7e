//! Each page, reduced to the operations that place text.
//!
//! pdf-extract ignores the operators `'` and `"` and the position of a form, confuses the fonts of forms, misreads some
//! widths, and parses pictures as if they were pages. It is given a page with none of those.

use std::collections::{HashMap, HashSet};
use std::io::{self, Read};
use std::rc::Rc;

use flate2::read::ZlibDecoder;
use pdf_extract::content::{Content, Operation};
use pdf_extract::{Dictionary, Document, Object, ObjectId, Stream, dictionary};

use crate::io::limits::{INFLATED_BYTES, check_size};

const KEPT: [&str; 20] = [
    "BT", "ET", "q", "Q", "cm", "Tm", "Td", "TD", "T*", "Tc", "Tw", "Tz", "TL", "Ts", "Tf", "Tj", "TJ", "'", "\"", "Do",
];
/// Forms within forms, and levels of the tree of pages.
const MAX_DEPTH: usize = 32;
/// Of one page, with each form counted as often as it is drawn.
const MAX_OPERATIONS: usize = 2_000_000;
/// A smaller picture is no scan of a page.
const LARGE_PICTURE_PIXELS: f32 = 300_000.0;

pub struct Pages {
    document: Document,
    /// The one page that the document now has, its parent and its content.
    stage: [ObjectId; 3],
    /// Streams that cannot be unpacked to their end.
    damaged: HashSet<ObjectId>,
}

/// What a page has besides text.
#[derive(Default)]
pub struct Drawn {
    pub is_damaged: bool,
    pub has_large_picture: bool,
}

impl Pages {
    /// Call it after listing the pages: pdf-extract would walk their whole tree for each, so that is cut down to one.
    pub fn new(mut document: Document) -> Result<Self, String> {
        let damaged = check_streams(&document)?;
        repair_widths(&mut document);
        let stage @ [page, parent, _] = [(); 3].map(|()| document.new_object_id());
        document.set_object(parent, dictionary! { "Type" => "Pages", "Count" => 1, "Kids" => vec![page.into()] });
        document.catalog_mut().map_err(|error| format!("cannot be read as PDF: {error}"))?.set("Pages", parent);
        Ok(Self { document, stage, damaged })
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    /// Makes `id` the document's page 1. Fails only at a limit.
    pub fn stage(&mut self, id: ObjectId) -> Result<Drawn, String> {
        let document = &self.document;
        let inherited = |key: &[u8]| {
            let parents =
                std::iter::successors(document.get_dictionary(id).ok(), |node| entry(document, node, b"Parent"));
            parents.take(MAX_DEPTH).find_map(|node| node.get_deref(key, document).ok())
        };
        let media_box =
            inherited(b"MediaBox").cloned().unwrap_or_else(|| Vec::from([0, 0, 612, 792].map(Object::from)).into());
        let mut flat = Flat {
            pages: self,
            forms: HashMap::new(),
            fonts: Dictionary::new(),
            operations: Vec::new(),
            drawn: Drawn::default(),
            visits: 0,
        };
        let operations = flat.decode(&document.get_page_contents(id));
        flat.add(&operations, inherited(b"Resources").and_then(|resources| resources.as_dict().ok()), 0)?;
        let Flat { fonts, operations, drawn, .. } = flat;

        let [page, parent, content] = self.stage;
        let bytes = Content { operations }.encode().map_err(|error| error.to_string())?;
        self.document.set_object(content, Stream::new(Dictionary::new(), bytes));
        let resources = dictionary! { "Font" => fonts };
        let staged = dictionary! {
            "Type" => "Page", "Parent" => parent, "Contents" => content, "MediaBox" => media_box, "Resources" => resources
        };
        self.document.set_object(page, staged);
        Ok(drawn)
    }
}

/// A page with its forms written out.
struct Flat<'a> {
    pages: &'a Pages,
    forms: HashMap<ObjectId, Rc<Vec<Operation>>>,
    fonts: Dictionary,
    operations: Vec<Operation>,
    drawn: Drawn,
    visits: usize,
}

impl<'a> Flat<'a> {
    fn decode(&mut self, streams: &[ObjectId]) -> Vec<Operation> {
        let mut bytes = Vec::new();
        for id in streams {
            let content =
                self.pages.document.get_object(*id).and_then(|stream| stream.as_stream()?.get_plain_content());
            self.drawn.is_damaged |= content.is_err() || self.pages.damaged.contains(id);
            bytes.extend(content.unwrap_or_default());
            bytes.push(b'\n');
        }
        let mut operations = Content::decode_strict(&bytes).map(|content| content.operations).unwrap_or_else(|_| {
            // What follows the fault is lost, which matters if it has text.
            let operations = Content::decode(&bytes).map(|content| content.operations).unwrap_or_default();
            let shown = operations.iter().filter(|operation| operation.operator.eq_ignore_ascii_case("Tj")).count();
            self.drawn.is_damaged |=
                shown < bytes.windows(2).filter(|pair| matches!(pair, [b'T', b'j' | b'J'])).count();
            operations
        });
        operations.retain(|operation| KEPT.contains(&operation.operator.as_str()));
        operations
    }

    fn add(&mut self, operations: &[Operation], resources: Option<&'a Dictionary>, depth: usize) -> Result<(), String> {
        self.visits += operations.len();
        if depth > MAX_DEPTH {
            return Err(format!("its forms are nested deeper than the limit of {MAX_DEPTH} levels"));
        } else if self.visits > MAX_OPERATIONS {
            return Err(format!("a page has more operations than the limit of {MAX_OPERATIONS}"));
        }
        let document = &self.pages.document;
        let resource = |kind: &[u8], name: &[u8]| entry(document, resources?, kind)?.get(name).ok();
        for operation in operations {
            match (operation.operator.as_str(), &operation.operands[..]) {
                ("Tf", [Object::Name(name), size]) => {
                    // The same name may mean another font in a form.
                    let name = match resource(b"Font", name) {
                        Some(font) => self.name_font(font),
                        None => name.clone(),
                    };
                    self.push("Tf", &[Object::Name(name), size.clone()]);
                }
                ("'" | "\"", [spacing @ .., text]) => {
                    ["Tw", "Tc"].iter().zip(spacing.chunks(1)).for_each(|(operator, value)| self.push(operator, value));
                    self.push("T*", &[]);
                    self.push("Tj", std::slice::from_ref(text));
                }
                ("Do", [Object::Name(name)]) => match resource(b"XObject", name)
                    .map(|drawn| document.dereference(drawn))
                {
                    Some(Ok((Some(id), Object::Stream(stream)))) => self.draw(id, &stream.dict, resources, depth)?,
                    _ => self.drawn.is_damaged = true,
                },
                ("Do", _) => {}
                _ => self.operations.push(operation.clone()),
            }
        }
        Ok(())
    }

    fn name_font(&mut self, font: &Object) -> Vec<u8> {
        let known = self.fonts.iter().position(|(_, known)| known == font);
        let name = format!("t2t{}", known.unwrap_or(self.fonts.len())).into_bytes();
        if known.is_none() {
            self.fonts.set(name.clone(), font.clone());
        }
        name
    }

    fn draw(
        &mut self,
        id: ObjectId,
        drawn: &'a Dictionary,
        outer: Option<&'a Dictionary>,
        depth: usize,
    ) -> Result<(), String> {
        let document = &self.pages.document;
        if is_named(drawn, b"Subtype", b"Image") {
            let side = |key| drawn.get_deref(key, document).and_then(Object::as_float).unwrap_or(0.0);
            self.drawn.has_large_picture |= side(b"Width") * side(b"Height") >= LARGE_PICTURE_PIXELS;
            return Ok(());
        }
        let operations = self.forms.get(&id).cloned().unwrap_or_else(|| Rc::new(self.decode(&[id])));
        self.forms.insert(id, operations.clone());
        let start = self.operations.len();
        self.push("q", &[]);
        if let Ok(matrix) = drawn.get_deref(b"Matrix", document).and_then(Object::as_array) {
            self.push("cm", matrix);
        }
        self.add(&operations, entry(document, drawn, b"Resources").or(outer), depth + 1)?;
        self.push("Q", &[]);
        if !self.operations[start..].iter().any(|operation| operation.operator == "BT") {
            self.operations.truncate(start);
        }
        Ok(())
    }

    fn push(&mut self, operator: &str, operands: &[Object]) {
        self.operations.push(Operation::new(operator, operands.to_vec()));
    }
}

fn entry<'a>(document: &'a Document, dictionary: &'a Dictionary, key: &[u8]) -> Option<&'a Dictionary> {
    dictionary.get_deref(key, document).and_then(Object::as_dict).ok()
}

fn is_named(dictionary: &Dictionary, key: &[u8], name: &[u8]) -> bool {
    dictionary.get(key).and_then(Object::as_name).is_ok_and(|found| found == name)
}

/// Unpacks the streams on trial, as the library sets no limit and keeps quiet about a fault. Gives those with one.
fn check_streams(document: &Document) -> Result<HashSet<ObjectId>, String> {
    let (mut damaged, mut total) = (HashSet::new(), 0);
    for (&id, object) in &document.objects {
        let Object::Stream(stream) = object else { continue };
        if is_named(&stream.dict, b"Subtype", b"Image") || is_named(&stream.dict, b"Type", b"EmbeddedFile") {
            continue;
        }
        let layers = stream.filters().unwrap_or_default().into_iter().take_while(|filter| filter == b"FlateDecode");
        let bytes =
            layers.fold(Box::new(&stream.content[..]) as Box<dyn Read>, |bytes, _| Box::new(ZlibDecoder::new(bytes)));
        let mut within = bytes.take(INFLATED_BYTES + 1 - total);
        if io::copy(&mut within, &mut io::sink()).is_err() && !stream.content.is_empty() {
            damaged.insert(id);
        }
        total = INFLATED_BYTES + 1 - within.limit();
        check_size("its content, unpacked,", total, INFLATED_BYTES)?;
    }
    Ok(damaged)
}

/// Spaces are found from the widths of glyphs. The library misreads ranges of them, and ignores a Type 3 font's scale.
fn repair_widths(document: &mut Document) {
    let repaired = document.objects.iter().filter_map(|(&id, font)| {
        let array = |key: &[u8]| {
            let items = font.as_dict().ok()?.get_deref(key, document).and_then(Object::as_array).ok()?;
            Some(Vec::from_iter(items.iter().map(|item| document.dereference(item).map_or(item, |(_, item)| item))))
        };
        match (array(b"W"), array(b"Widths").zip(array(b"FontMatrix"))) {
            (Some(widths), _) if font.as_dict().ok()?.has(b"CIDSystemInfo") => {
                Some((id, "W", without_ranges(&widths)?))
            }
            (_, Some((widths, matrix))) => {
                let scale = matrix.first()?.as_float().ok()? * 1000.0;
                Some((
                    id,
                    "Widths",
                    widths.iter().map(|width| (width.as_float().unwrap_or(0.0) * scale).into()).collect(),
                ))
            }
            _ => None,
        }
    });
    for (id, key, widths) in Vec::from_iter(repaired) {
        if let Ok(font) = document.get_dictionary_mut(id) {
            font.set(key, widths);
        }
    }
}

/// Writes each `FIRST LAST WIDTH` as `FIRST [WIDTH ...]`.
fn without_ranges(mut widths: &[&Object]) -> Option<Vec<Object>> {
    let (mut listed, mut glyphs_left) = (Vec::new(), 1usize << 16);
    loop {
        widths = match widths {
            [first, list @ Object::Array(_), rest @ ..] => {
                listed.extend([(*first).clone(), (*list).clone()]);
                rest
            }
            [Object::Integer(first), Object::Integer(last), width, rest @ ..] => {
                let count = usize::try_from(last.checked_sub(*first)?).ok()? + 1;
                glyphs_left = glyphs_left.checked_sub(count)?;
                listed.extend([Object::from(*first), vec![(*width).clone(); count].into()]);
                rest
            }
            _ => return Some(listed),
        };
    }
}
