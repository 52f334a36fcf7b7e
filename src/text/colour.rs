//! A terminal's colour codes, which count as space.

use std::borrow::Cow;

/// The escape character. Being a control, it is a space, and one byte of it stands for one byte of a code.
pub(super) const MASK: char = '\u{1B}';
const MAX_PARAMETER_BYTES: usize = 64;

/// `text` with the same offsets, and [`MASK`] throughout each code.
pub(crate) fn masked(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for (start, _) in text.match_indices(MASK) {
        let len = code_len(&text[start..]).unwrap_or(1);
        masked.to_mut().replace_range(start..start + len, &MASK.to_string().repeat(len));
    }
    masked
}

/// The bytes at the end of `text` that more text could make into a code.
pub(super) fn unfinished_code_len(text: &str) -> usize {
    text.rfind(MASK).filter(|&start| code_len(&text[start..]).is_none()).map_or(0, |start| text.len() - start)
}

/// The bytes of the control sequence (ECMA-48) that starts `text`: 1 for a lone escape, and `None` if it is cut short.
fn code_len(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let parameters = match bytes.get(1)? {
        b'[' => bytes[2..].iter().take(MAX_PARAMETER_BYTES).take_while(|byte| matches!(byte, b'0'..=b'?')).count(),
        // `tput sgr0` also chooses a character set.
        b'(' => 0,
        _ => return Some(1),
    };
    Some(if matches!(bytes.get(2 + parameters)?, b'@'..=b'~') { 3 + parameters } else { 1 })
}
