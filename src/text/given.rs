//! Documents that come with their mentions.

use std::ops::Range;

use serde::Deserialize;

use super::{sentences, split_words};
use crate::document::{Given, Sentence};

/// A mention goes into hypotheses, which have to share a model's window with the text.
const LONGEST_MENTION: usize = 600;

/// In code points.
#[derive(Clone, Debug, Deserialize)]
pub struct GivenMention {
    /// Its first code point.
    pub start: usize,
    /// Just past its last.
    pub end: usize,
    /// Its type, if that is known.
    #[serde(rename = "type")]
    pub kind: Option<String>,
}

/// The sentences that have a mention, joined wherever a mention or a pair spans several. Fails with the cause.
pub fn with_mentions(
    doc: &str,
    text: &str,
    mentions: &[GivenMention],
    pairs: Option<&[[usize; 2]]>,
) -> Result<Vec<Sentence>, String> {
    let bytes = Vec::from_iter(text.char_indices().map(|(byte, _)| byte).chain([text.len()]));
    let slice = |chars: &Range<usize>| &text[bytes[chars.start]..bytes[chars.end]];
    for (index, &GivenMention { start, end, .. }) in mentions.iter().enumerate() {
        let fault = match () {
            () if end >= bytes.len() => format!("lies outside the text, which has {} characters", bytes.len() - 1),
            () if start >= end || split_words(slice(&(start..end))).is_empty() => "has no word in it".to_owned(),
            () if end - start > LONGEST_MENTION => format!("is longer than {LONGEST_MENTION} characters"),
            () => continue,
        };
        return Err(format!("mention {index}, from {start} to {end}, {fault}"));
    }
    let is_valid = |&[one, other]: &[usize; 2]| one != other && one.max(other) < mentions.len();
    if let Some(pair) = pairs.into_iter().flatten().find(|pair| !is_valid(pair)) {
        return Err(format!("the pair {pair:?} must name two of the {} mentions, counting from 0", mentions.len()));
    }

    let hull = |[one, other]: [usize; 2]| {
        mentions[one].start.min(mentions[other].start)..mentions[one].end.max(mentions[other].end)
    };
    let found =
        sentences(doc, text).into_iter().map(|sentence| sentence.char_start..sentence.char_offset(sentence.text.len()));
    let hulls = (0..mentions.len()).map(|index| [index; 2]).chain(pairs.into_iter().flatten().copied()).map(hull);
    let mut stretches = Vec::from_iter(found.chain(hulls));
    stretches.sort_by_key(|chars| chars.start);
    stretches.dedup_by(|next, kept| {
        let joins = next.start < kept.end;
        kept.end = if joins { kept.end.max(next.end) } else { kept.end };
        joins
    });

    let mut givens = vec![Given { mentions: Vec::new(), pairs: pairs.map(|_| Vec::new()) }; stretches.len()];
    let places = mentions.iter().map(|mention| {
        let stretch = stretches.partition_point(|chars| chars.end <= mention.start);
        let (start, own) = (bytes[stretches[stretch].start], &mut givens[stretch].mentions);
        own.push((bytes[mention.start] - start..bytes[mention.end] - start, mention.kind.clone()));
        (stretch, own.len() - 1)
    });
    let places = Vec::from_iter(places);
    for &[one, other] in pairs.into_iter().flatten() {
        givens[places[one].0].pairs.get_or_insert_default().push([places[one].1, places[other].1]);
    }
    let sentences = stretches.iter().zip(givens).enumerate().map(|(index, (chars, given))| Sentence {
        doc: doc.into(),
        index,
        char_start: chars.start,
        text: slice(chars).to_owned(),
        word_bytes: split_words(slice(chars)),
        given: Some(given),
        page: None,
        hints: None,
    });
    Ok(sentences.collect())
}
