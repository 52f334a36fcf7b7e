//! What a sentence's triples carry besides their slots: values, and on request its words and the attention between them.

use std::ops::Range;
use std::sync::Arc;

use crate::document::Sentence;
use crate::model::AttentionMap;
use crate::task::document::ParsedPassage;
use crate::text::Language;
use crate::triple::{AttentionGrid, Triple, Word};
use crate::value;

/// Gives a value to each argument in the text that spells one and has none. `date` is when the text was written.
pub fn add_values(triple: &mut Triple, language: Language, date: Option<jiff::civil::Date>) {
    for argument in [&mut triple.subject, &mut triple.object] {
        if argument.start.is_some() && argument.value.is_none() {
            argument.value = value::of_argument_in(language, &argument.text, date).map(|value| value.to_string());
        }
    }
}

pub fn words<'a>(sentence: &Sentence, passages: impl Iterator<Item = &'a ParsedPassage>) -> Arc<[Word]> {
    // A passage leaves out only its full stop.
    let mut tags = vec!["PUNCT"; sentence.word_bytes.len()];
    for ParsedPassage { passage, tags: found, .. } in passages {
        for (tag, traits) in tags[passage.range.clone()].iter_mut().zip(found) {
            *tag = traits.word_class().names().next().unwrap_or("X");
        }
    }
    let (mut byte, mut offset) = (0, sentence.char_start);
    let mut advance = |to: usize| {
        offset += sentence.text[std::mem::replace(&mut byte, to)..to].chars().count();
        offset
    };
    let word = |(bytes, tag): (&Range<usize>, _)| Word {
        text: sentence.text[bytes.clone()].to_owned(),
        start: advance(bytes.start),
        end: advance(bytes.end),
        tag,
    };
    sentence.word_bytes.iter().zip(tags).map(word).collect()
}

/// From the map's last channel, which is the mean over the last layer's heads.
pub fn attention_grid(sentence: &Sentence, words: Range<usize>, map: &AttentionMap) -> Option<AttentionGrid> {
    let channel = map.channels().checked_sub(1)?;
    let row = |from: usize| {
        let paid = Vec::from_iter((0..words.len()).map(|to| map.paid(channel, from, to)));
        let highest = paid.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        paid.iter().map(|paid| (100.0 * paid / highest).round() as u8).collect()
    };
    Some(AttentionGrid {
        weights: (0..words.len()).map(row).collect(),
        words: sentence.words().skip(words.start).take(words.len()).map(str::to_owned).collect(),
    })
}
