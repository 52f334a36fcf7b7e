//! What the parser adds to scenes: trees for paths, and mentions where none are given.

use std::ops::Range;

use super::scene::{Parse, Scene, Source};
use super::words::form;
use crate::document::Sentence;
use crate::engine::{ModelOptions, Models};
use crate::error::Result;
use crate::model::HeadMix;
use crate::parallel::{Pace, map_chunks};
use crate::syntax::{Language, Lexicon, Parser};
use crate::task::document::ParsedPassage;
use crate::task::labelled::{Kind, Mention};
use crate::text::{Guesser, rejoined};

/// Sentences that one thread parses at a time.
const CHUNK: usize = 64;

/// Each passage's tree, and the code points of its mentions.
type Found = Vec<(Parse, Vec<Range<usize>>)>;

/// Parses only the scenes that need it, and loads a language's parser only if one of those has that language.
pub fn parse(scenes: &mut [Scene], options: &ModelOptions, keeps_trees: bool, kinds: &'static [Kind]) -> Result<()> {
    let mut by_language = Language::ALL.map(|_| Vec::new());
    let is_needed = |scene: &Scene| keeps_trees || !kinds.is_empty() && !scene.is_given();
    for (index, scene) in scenes.iter().enumerate().filter(|(_, scene)| is_needed(scene)) {
        let mut guesser = Guesser { chosen: None, last: Language::default() };
        for sentence in &scene.sentences {
            let language = options.lang.unwrap_or_else(|| guesser.language(sentence));
            let word_bytes = rejoined(&sentence.text, sentence.word_bytes.clone(), language);
            by_language[language as usize].push((index, Sentence { word_bytes, ..sentence.clone() }));
        }
    }
    for (language, sentences) in Language::ALL.into_iter().zip(by_language).filter(|(_, own)| !own.is_empty()) {
        let parser = Models::find(&options.in_language(language), None)?.parser()?;
        let (owners, sentences): (Vec<usize>, Vec<Sentence>) = sentences.into_iter().unzip();
        let pace = Pace { threads: options.threads(), chunk: CHUNK };
        let chunks = map_chunks(sentences.into_iter(), pace, move |chunk| read(&parser, &chunk, kinds));
        for (index, found) in owners.into_iter().zip(chunks.collect::<Result<Vec<_>>>()?.into_iter().flatten()) {
            let scene = &mut scenes[index];
            for (parse, mentions) in found {
                scene.parses.extend(keeps_trees.then_some(parse));
                for chars in mentions {
                    let Some(index) = scene.add(scene.words_of(&chars), Source::Proposed) else { continue };
                    scene.mentions[index].is_considered = true;
                }
            }
        }
    }
    scenes.iter_mut().for_each(|scene| scene.parses.sort_by_key(|parse| parse.words.first().map(|word| word.0.start)));
    Ok(())
}

fn read(parser: &Parser, sentences: &[Sentence], kinds: &[Kind]) -> Result<Vec<Found>> {
    let split = sentences.iter().enumerate().flat_map(|(index, sentence)| {
        parser.passages(sentence.words()).into_iter().map(move |passage| (index, passage.without_stop()))
    });
    let (owners, passages): (Vec<usize>, Vec<_>) = split.unzip();
    let parses = parser.parse(&passages, &HeadMix::default())?;
    let mut found = Vec::from_iter(sentences.iter().map(|_| Found::new()));
    for ((owner, passage), mut parse) in owners.into_iter().zip(passages).zip(parses) {
        Lexicon::of(passage.language).rename(&passage.words, &mut parse);
        let (sentence, range) = (&sentences[owner], passage.range.clone());
        let chars = |bytes: &Range<usize>| sentence.char_offset(bytes.start)..sentence.char_offset(bytes.end);
        let parsed = ParsedPassage { passage, tags: parse.tags, tree: parse.tree };
        let mentions = match sentence.given.is_some() || kinds.is_empty() {
            true => Vec::new(),
            false => parsed.read(sentence, |reading, _| Mention::all(sentence, reading, range.start)),
        };
        let mentions = mentions.iter().filter(|mention| kinds.contains(&mention.kind)).map(|own| chars(&own.bytes));
        let word = |bytes: &Range<usize>| (chars(bytes), form(&sentence.text[bytes.clone()]));
        let words = sentence.word_bytes[range].iter().map(word).collect();
        found[owner].push((Parse { words, tree: parsed.tree }, mentions.collect()));
    }
    Ok(found)
}
