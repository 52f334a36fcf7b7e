//! The layouts of Stanford OpenIE. They have no quoting, and no place for a triple's marks.

use std::io::{self, Write};
use std::ops::Range;

use super::lemma::lemma;
use super::table::is_terminal_control;
use crate::syntax::{Lexicon, Traits};
use crate::text::{normal_form, split_words};
use crate::triple::{Argument, Task, Triple, Word};

/// Gives the number of triples written.
pub(super) fn write(out: &mut impl Write, triples: &[Triple], layout: fn(&Triple) -> String) -> io::Result<usize> {
    let mut stated = triples.iter().filter(|triple| is_stated(triple));
    stated.try_fold(0, |written, triple| writeln!(out, "{}", layout(triple)).map(|()| written + 1))
}

/// Whether the three texts, with no marks, say what the text says: "did not join" does, and a denied label does not.
fn is_stated(triple: &Triple) -> bool {
    let denies = |text: &str, traits: Traits| {
        split_words(text).into_iter().any(|word| Lexicon::english().traits(&normal_form(&text[word])).any(traits))
    };
    let shows_denial = || {
        denies(&triple.relation.text, Traits::NEGATOR | Traits::NEGATIVE)
            || [&triple.subject, &triple.object].iter().any(|argument| denies(&argument.text, Traits::NEGATIVE))
    };
    triple.modality.is_none() && (!triple.negated || triple.task == Task::Oie && shows_denial())
}

pub(super) fn default(triple: &Triple) -> String {
    format!("{:.3}\t{}", triple.score, texts(triple).join("\t"))
}

pub(super) fn ollie(triple: &Triple) -> String {
    format!("{:.3}: ({})", triple.score, texts(triple).map(|text| text.replace(';', ",")).join("; "))
}

pub(super) fn reverb(triple: &Triple) -> String {
    let words = triple.words.as_deref().map_or_else(|| untagged_words(triple).into(), std::borrow::Cow::Borrowed);
    let pieces = |argument: &Argument| match (argument.start, argument.end) {
        (Some(start), Some(end)) if argument.spans.is_empty() => vec![[start, end]],
        _ => argument.spans.clone(),
    };
    let places = [pieces(&triple.subject), triple.relation.spans.clone(), pieces(&triple.object)]
        .map(|pieces| Vec::from_iter(pieces.into_iter().flat_map(|piece| words_in(&words, piece))));
    let texts = texts(triple);

    let mut fields = vec![triple.doc.replace(is_unsafe, " "), triple.sentence.index.to_string()];
    fields.extend(texts.clone());
    let mut end = 0;
    for places in &places {
        // A part with no words in the sentence gets an empty span, where the part before it ends.
        let start = places.iter().copied().min().unwrap_or(end);
        end = places.iter().max().map_or(end, |last| last + 1);
        fields.extend([start, end].map(|place| place.to_string()));
    }
    fields.push(format!("{:.3}", triple.score));
    fields.push(Vec::from_iter(words.iter().map(|word| one_line(&word.text).replace(' ', "_"))).join(" "));
    fields.push(Vec::from_iter(words.iter().map(|word| word.tag)).join(" "));
    let lemmatised = |(text, places): (&String, &Vec<usize>)| lemmas(text, places.iter().map(|&place| &words[place]));
    fields.extend(texts.iter().zip(&places).map(lemmatised));
    fields.join("\t")
}

fn texts(triple: &Triple) -> [String; 3] {
    [&triple.subject.text, &triple.relation.text, &triple.object.text].map(|text| one_line(text))
}

fn is_unsafe(c: char) -> bool {
    is_terminal_control(c) || c.is_whitespace()
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.split(is_unsafe).filter(|word| !word.is_empty())).join(" ")
}

/// For a triple that was made without its sentence's words.
fn untagged_words(Triple { sentence, .. }: &Triple) -> Vec<Word> {
    let offset = |byte: usize| sentence.start + sentence.text[..byte].chars().count();
    let word = |bytes: Range<usize>| Word {
        start: offset(bytes.start),
        end: offset(bytes.end),
        text: sentence.text[bytes].to_owned(),
        tag: "X",
    };
    split_words(&sentence.text).into_iter().map(word).collect()
}

fn words_in(words: &[Word], [start, end]: [usize; 2]) -> Range<usize> {
    words.partition_point(|word| word.end <= start)..words.partition_point(|word| word.start < end)
}

/// `text` with each of its words in its dictionary form. Those that are not among `words` are implied, as "is" can be.
fn lemmas<'a>(text: &'a str, words: impl Iterator<Item = &'a Word>) -> String {
    let implied = |text: &'a str| text.split_whitespace().map(|word| lemma(word, "AUX"));
    let (mut rest, mut lemmas) = (text, Vec::new());
    for word in words {
        // Not the "a" in an implied "has".
        let starts_word = |at: usize| !rest[..at].ends_with(char::is_alphanumeric);
        let ends_word = |at: usize| !rest[at + word.text.len()..].starts_with(char::is_alphanumeric);
        let mut found = rest.match_indices(&word.text).map(|(at, _)| at).filter(|&at| starts_word(at));
        if let Some(at) = found.clone().find(|&at| ends_word(at) || is_split(&rest[at..], &word.text)).or(found.next())
        {
            lemmas.extend(implied(&rest[..at]).chain([lemma(&word.text, word.tag)]));
            rest = &rest[at + word.text.len()..];
        }
    }
    lemmas.extend(implied(rest));
    lemmas.join(" ")
}

/// Whether `text` starts with `word` and a word that is written together with it, as "ca" is with "n't".
fn is_split(text: &str, word: &str) -> bool {
    split_words(text).first().is_some_and(|first| first.end == word.len())
}
