//! WikiEvents: the arguments of given, typed triggers. One counts if its trigger, role and head word are right.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::Deserialize;

use super::{Span, english, extract, f1, filled, read, row, system};
use crate::document::{Given, Sentence};
use crate::error::{Error, Result};
use crate::eval::Run;
use crate::eval::labelled::LabelledReport;
use crate::schema::{LabelKind, SchemaFile};
use crate::text::{normal_form, split_words, tokenised};

const SCHEMA: &str = "wikievents";

#[derive(Deserialize)]
struct Record {
    doc_id: String,
    /// Each one's tokens, and its text.
    sentences: Vec<(Vec<Token>, String)>,
    entity_mentions: Vec<Mention>,
    event_mentions: Vec<Event>,
}

/// Its text, and offsets that are not used.
type Token = (String, usize, usize);

/// In tokens of the document.
#[derive(Deserialize)]
struct Mention {
    #[serde(default)]
    id: String,
    start: usize,
    end: usize,
}

#[derive(Deserialize)]
struct Event {
    event_type: String,
    trigger: Mention,
    arguments: Vec<Argument>,
}

#[derive(Deserialize)]
struct Argument {
    entity_id: String,
    role: String,
}

/// A document as its sentences with a space between.
struct Text<'a> {
    sentences: Vec<Sentence>,
    tokens: Vec<(&'a str, Span)>,
}

/// A document, the start of a trigger, a role, and a token.
type Head<'a> = (&'a str, usize, &'a str, usize);

impl Record {
    /// A trigger of a type that the schema lacks is left out, so its arguments count as missed.
    fn text(&self, schema: &SchemaFile) -> Option<Text<'_>> {
        let (mut sentences, mut tokens, mut char_start) = (Vec::new(), Vec::new(), 0);
        for (own, text) in self.sentences.iter().filter(|(_, text)| !split_words(text).is_empty()) {
            let (first, mut bytes) = (tokens.len(), Vec::<Range<usize>>::new());
            for (token, ..) in own {
                let from = bytes.last().map_or(0, |last| last.end);
                bytes.push(
                    text[from..].find(token.as_str()).map_or(from..from, |at| from + at..from + at + token.len()),
                );
            }
            let offset = |byte: usize| char_start + text[..byte].chars().count();
            tokens.extend(
                own.iter().zip(&bytes).map(|(token, bytes)| (&*token.0, [offset(bytes.start), offset(bytes.end)])),
            );
            let events =
                self.event_mentions.iter().filter(|event| (first..tokens.len()).contains(&event.trigger.start));
            let mentions = events.filter(|event| schema.events.contains_key(&event.event_type)).map(
                |Event { trigger, event_type, .. }| {
                    let own = bytes.get(trigger.start - first..trigger.end.checked_sub(first)?)?;
                    Some((own.first()?.start..own.last()?.end, Some(event_type.clone())))
                },
            );
            sentences.push(Sentence {
                index: sentences.len(),
                char_start,
                text: text.clone(),
                word_bytes: split_words(text),
                given: Some(Given { mentions: mentions.collect::<Option<_>>()?, pairs: None }),
                ..tokenised(&self.doc_id, text)?
            });
            char_start = offset(text.len()) + 1;
        }
        let mentions = self.entity_mentions.iter().chain(self.event_mentions.iter().map(|event| &event.trigger));
        mentions
            .into_iter()
            .all(|mention| mention.start < mention.end && mention.end <= tokens.len())
            .then_some(Text { sentences, tokens })
    }
}

impl Text<'_> {
    /// The last word before any preposition, relative word, comma or bracket. The same rule serves both sides.
    fn head(&self, tokens: Range<usize>) -> Option<usize> {
        let wording = english();
        let ends = |token: usize| {
            let form = normal_form(self.tokens[token].0);
            let mut listed =
                [&wording.prepositions, &wording.relatives].into_iter().flat_map(|list| list.split_whitespace());
            token > tokens.start && (listed.any(|word| word == form) || [",", "("].contains(&&*form))
        };
        tokens
            .clone()
            .take_while(|&token| !ends(token))
            .filter(|&token| self.tokens[token].0.contains(char::is_alphanumeric))
            .last()
    }

    fn within(&self, [start, end]: Span) -> Range<usize> {
        self.tokens.partition_point(|(_, own)| own[1] <= start)..self.tokens.partition_point(|(_, own)| own[0] < end)
    }
}

pub fn score_wikievents(run: &Run) -> Result<LabelledReport> {
    let (mut records, split) = read::<Record>(run)?;
    let schema = SchemaFile::open(run.options.schema.as_deref().unwrap_or(SCHEMA), LabelKind::Entity)?;
    // With no trigger given, t2t would look for its own.
    records.retain(|record| !record.event_mentions.is_empty());
    let outside = |record: &Record| {
        Error::input(run.data.display(), format!("a mention of {} lies outside its sentence", record.doc_id))
    };
    let texts =
        records.iter().map(|record| record.text(&schema).ok_or_else(|| outside(record))).collect::<Result<Vec<_>>>()?;
    let triples = extract(run, SCHEMA, texts.iter().flat_map(|text| text.sentences.clone()).collect())?;
    let [mut gold, mut found, mut trivial] = [(); 3].map(|()| BTreeSet::<Head>::new());
    for (record, text) in records.iter().zip(&texts) {
        let doc = record.doc_id.as_str();
        for Event { trigger, arguments, .. } in &record.event_mentions {
            let start = text.tokens[trigger.start].1[0];
            gold.extend(arguments.iter().filter_map(|Argument { entity_id, role }| {
                let mention = record.entity_mentions.iter().find(|mention| mention.id == *entity_id)?;
                Some((doc, start, role.as_str(), text.head(mention.start..mention.end).unwrap_or(mention.start)))
            }));
            trivial.insert((doc, start, "Victim", trigger.start.saturating_sub(1)));
        }
        found.extend(triples.get(doc).into_iter().flatten().filter_map(|triple| {
            let (_, role, span) = filled(triple)?;
            Some((doc, triple.subject.start?, role, text.head(text.within(span)).unwrap_or(usize::MAX)))
        }));
    }
    let scored = |system, found: &BTreeSet<Head>| {
        let share = |all: &BTreeSet<Head>| 100.0 * found.intersection(&gold).count() as f64 / all.len().max(1) as f64;
        row(system, f1(found, &gold), [("precision", share(found)), ("recall", share(&gold))])
    };
    let rows = vec![scored(system(run), &found), scored("the word before a trigger is its victim".into(), &trivial)];
    Ok(LabelledReport::new("wikievents".into(), "head_f1", &split, records.len(), rows))
}
