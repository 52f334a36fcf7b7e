//! Parsing unlabelled prose with a large head, for a smaller one to learn from.

use std::io::Write;

use crate::document::Sentence;
use crate::error::{Error, Result};
use crate::model::HeadMix;
use crate::parallel::{Pace, map_chunks};
use crate::syntax::{Parser, Passage, conllu};
use crate::text::{Guesser, Verdict, rejoined, screen_in};

/// Writes CoNLL-U for each sentence of prose in the head's language that fits the window. Returns how many did, and how many not.
pub fn annotate(
    sentences: impl Iterator<Item = Result<Sentence>> + Send + 'static,
    parser: Parser,
    threads: usize,
    out: &mut impl Write,
) -> Result<(usize, usize)> {
    let pace = Pace { threads, chunk: parser.encoder.compute().chunk_sentences() };
    let parse = move |chunk: Vec<Result<Sentence>>| {
        let chunk = chunk.into_iter().collect::<Result<Vec<_>>>()?;
        let total = chunk.len();
        let prose = chunk.into_iter().filter_map(|mut sentence| {
            sentence.word_bytes = rejoined(&sentence.text, sentence.word_bytes, parser.language);
            let is_own =
                Guesser { chosen: Some(parser.language), last: parser.language }.language(&sentence) == parser.language;
            (is_own && screen_in(&sentence, parser.language) == Verdict::Prose).then_some(sentence)
        });
        let (passages, sentences): (Vec<_>, Vec<_>) = prose
            .filter_map(|sentence| {
                Some((Passage::whole(sentence.words(), parser.language, &parser.encoder)?, sentence))
            })
            .unzip();
        Result::<_>::Ok((total, parser.parse(&passages, &HeadMix::default())?, sentences))
    };
    let (mut written, mut left_out) = (0, 0);
    for chunk in map_chunks(sentences, pace, parse) {
        let (total, parses, sentences) = chunk?;
        for (sentence, parse) in sentences.iter().zip(&parses) {
            conllu::write(out, &Vec::from_iter(sentence.words()), parse)
                .map_err(|error| Error::output("the parses", error))?;
        }
        written += parses.len();
        left_out += total - parses.len();
    }
    out.flush().map_err(|error| Error::output("the parses", error))?;
    Ok((written, left_out))
}
