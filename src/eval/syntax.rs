//! Scoring the syntax head against a treebank, as the CoNLL 2018 shared task did: subtypes aside, punctuation included.

use std::collections::HashMap;
use std::fmt::{self, Display};

use serde::Serialize;

use crate::error::Result;
use crate::model::HeadMix;
use crate::syntax::conllu::Annotated;
use crate::syntax::{Parser, Traits};
use crate::text::{rejoined, split_words};

#[derive(Debug, Serialize)]
pub struct SyntaxReport {
    suite: &'static str,
    metric: &'static str,
    /// LAS with gold words.
    score: f64,
    gold_words: Accuracy,
    /// With each sentence's text split into words by t2t.
    raw_text: Accuracy,
}

/// F1 in percent, which with gold words is the accuracy.
#[derive(Debug, Serialize)]
struct Accuracy {
    words: f64,
    upos: f64,
    uas: f64,
    las: f64,
}

/// A word by its first and last byte, spaces not counted, so that two ways of splitting a text can be compared.
type Place = (usize, usize);

struct Analysis {
    class: Traits,
    head: Place,
    relation: &'static str,
}

pub fn score_syntax(treebank: &[Annotated], parser: &Parser) -> Result<SyntaxReport> {
    let gold_words = accuracy(treebank, parser, Annotated::forms, Annotated::forms)?;
    let raw_text = accuracy(
        treebank,
        parser,
        |sentence| if sentence.text.is_empty() { sentence.forms() } else { sentence.spelled() },
        |sentence| match sentence.text.as_str() {
            "" => sentence.forms(),
            text => rejoined(text, split_words(text), parser.language).into_iter().map(|bytes| &text[bytes]).collect(),
        },
    )?;
    Ok(SyntaxReport { suite: "syntax", metric: "las", score: gold_words.las, gold_words, raw_text })
}

fn accuracy(
    treebank: &[Annotated],
    parser: &Parser,
    spell: impl Fn(&Annotated) -> Vec<&str>,
    split: impl Fn(&Annotated) -> Vec<&str>,
) -> Result<Accuracy> {
    let words: Vec<Vec<&str>> = treebank.iter().map(split).collect();
    let passages: Vec<_> = words.iter().map(|words| parser.passages(words.iter().copied())).collect();
    let mut parses = parser.parse(&passages.concat(), &HeadMix::default())?.into_iter();
    let (mut total, mut right) = (0, [0; 4]);
    for ((sentence, words), passages) in treebank.iter().zip(&words).zip(&passages) {
        let (gold_places, found_places) = (places(&spell(sentence)), places(words));
        let gold = sentence.words.iter().map(|word| Analysis {
            class: word.tag.word_class(),
            head: gold_places[word.head],
            relation: word.dep.universal(),
        });
        let gold: HashMap<Place, Analysis> = gold_places.iter().copied().zip(gold).collect();
        total += gold_places.len() + found_places.len();
        for (passage, parse) in passages.iter().zip(&mut parses) {
            let places = &found_places[passage.range.clone()];
            for (word, gold) in parse.tree.words().filter_map(|word| Some((word, gold.get(&places[word])?))) {
                let is_attached = places[parse.tree.head(word)] == gold.head;
                let is_labelled = is_attached && parse.tree.dep(word).universal() == gold.relation;
                let verdicts = [true, parse.tags[word].word_class() == gold.class, is_attached, is_labelled];
                right.iter_mut().zip(verdicts).for_each(|(count, verdict)| *count += usize::from(verdict));
            }
        }
    }
    let [words, upos, uas, las] = right.map(|count| (20_000.0 * count as f64 / total as f64).round() / 100.0);
    Ok(Accuracy { words, upos, uas, las })
}

fn places(words: &[&str]) -> Vec<Place> {
    let lengths = words.iter().map(|word| word.split_whitespace().map(str::len).sum::<usize>());
    lengths.scan(0, |end, length| Some((std::mem::replace(end, *end + length), *end))).collect()
}

impl Display for SyntaxReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:12}{:>7}{:>7}{:>7}{:>7}", "", "Words", "UPOS", "UAS", "LAS")?;
        for (name, Accuracy { words, upos, uas, las }) in
            [("gold words", &self.gold_words), ("raw text", &self.raw_text)]
        {
            write!(f, "\n{name:12}{words:7.1}{upos:7.1}{uas:7.1}{las:7.1}")?;
        }
        Ok(())
    }
}
