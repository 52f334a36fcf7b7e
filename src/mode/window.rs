//! Fitting a long text to a model's window.

use std::ops::Range;

use crate::error::{Error, Result};

/// The most marks that a model puts around a pair of texts.
const MARKS: usize = 4;
const LEAST_ROOM: usize = 32;

/// Ranges that cover `length` pieces and overlap by half, each of which fits beside `other` pieces.
pub fn windows(length: usize, other: usize, window: usize) -> Result<impl Iterator<Item = Range<usize>>> {
    let room = window.checked_sub(other + MARKS).filter(|&room| room >= LEAST_ROOM).ok_or_else(|| {
        Error::input(
            "a claim",
            format!("its mentions and label take {other} of the model's {window} pieces; shorten them"),
        )
    })?;
    let starts = (0..length.saturating_sub(room) + room / 2).step_by(room / 2);
    Ok(starts.map(move |start| start..length.min(start + room)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_cover_the_text_and_fit() {
        for length in 0..400 {
            let all = Vec::from_iter(windows(length, 11, 64).unwrap());
            assert!(
                all.iter().all(|range| range.len() <= 49) && all.windows(2).all(|pair| pair[1].start < pair[0].end)
            );
            assert_eq!((all[0].start, all[all.len() - 1].end, all.len() == 1), (0, length, length <= 49));
        }
        assert!(windows(10, 40, 64).is_err());
    }
}
