//! PDF: from drawing operations to glyphs, lines and paragraphs.

mod content;
mod hyphens;
mod lines;
mod paragraphs;

use std::collections::BTreeMap;

use pdf_extract::Document;

use super::isolated::caught;
use content::Pages;

/// How many page numbers a message lists.
const PAGES_SHOWN: usize = 10;

/// The text, the code points at which its pages start, and what could not be read.
pub type Paged = (String, Vec<(usize, u32)>, Option<String>);

pub fn read(bytes: &[u8]) -> Result<Paged, String> {
    const ENCRYPTED: &str = "it is encrypted; save a copy without the password";
    let document = Document::load_mem(bytes).map_err(|error| match error {
        pdf_extract::Error::Decryption(_) | pdf_extract::Error::InvalidPassword => ENCRYPTED.to_owned(),
        error => format!("cannot be read as PDF: {error}"),
    })?;
    if document.is_encrypted() {
        return Err(ENCRYPTED.into());
    }
    let ids = document.get_pages();
    if ids.is_empty() {
        return Err("cannot be read as PDF: it has no pages".into());
    }
    let (mut pages, mut found, mut faults) = (Pages::new(document)?, Vec::new(), BTreeMap::<String, Vec<u32>>::new());
    for (number, id) in ids {
        let drawn = pages.stage(id)?;
        let mut fault = |cause: &str| faults.entry(cause.to_owned()).or_default().push(number);
        match caught(|| lines::of_staged_page(pages.document(), number)) {
            Err(cause) => fault(&cause),
            Ok(lines) => {
                if drawn.is_damaged {
                    fault("it is damaged, and text may be missing");
                } else if lines.is_empty() && drawn.has_large_picture {
                    fault("a picture with no text, perhaps scanned; run OCR on it first");
                }
                found.extend(lines);
            }
        }
    }

    let faults = faults.iter().map(|(cause, pages)| {
        let shown = Vec::from_iter(pages.iter().take(PAGES_SHOWN).map(u32::to_string)).join(", ");
        let more =
            if pages.len() > PAGES_SHOWN { format!(" and {} more", pages.len() - PAGES_SHOWN) } else { String::new() };
        format!("page {shown}{more}: {cause}")
    });
    let (text, starts) = paragraphs::text(found);
    Ok((text, starts, faults.reduce(|all, fault| format!("{all}; {fault}"))))
}
