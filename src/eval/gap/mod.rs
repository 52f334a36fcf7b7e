//! GAP (Webster et al., 2018): whether a pronoun refers to each of two names.
//!
//! t2t gets the text and finds its own mentions. The names serve only to score it.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::data::{locate, stratified};
use super::labelled::{LabelledReport, Row};
use super::{Run, by_document, extract_all, system};
use crate::engine::{Engine, Options};
use crate::error::{Error, Result};
use crate::io::parse::for_each_line;
use crate::syntax::{Lexicon, Traits};
use crate::task::coref::Clusterer;
use crate::task::document::{DocumentTask, Parsed};
use crate::task::labelled::DEFAULT_THRESHOLD;
use crate::text::sentences;
use crate::triple::{Argument, Task, Triple};

struct Item {
    id: String,
    text: String,
    /// In code points.
    pronoun: Range<usize>,
    names: [Range<usize>; 2],
    gold: [bool; 2],
    is_feminine: bool,
}

/// Asks only about each item's pronoun, whose answer does not depend on what else is asked.
struct OnePronoun {
    clusterer: Clusterer,
    starts: HashMap<String, usize>,
}

impl DocumentTask for OnePronoun {
    fn triples(&self, sentences: &[Parsed]) -> Result<Vec<Triple>> {
        self.clusterer.entity_triples(sentences, |start| start == self.starts[&*sentences[0].sentence.doc])
    }
}

pub fn score_gap(run: &Run) -> Result<LabelledReport> {
    let path = locate(run.data, &["gap-test.tsv", "gap-development.tsv", "gap-validation.tsv"])?;
    let mut split = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut items = read(&path)?;
    if let Some(limit) = run.limit {
        items = stratified(items, limit, |item| (item.is_feminine, item.gold));
        split += &format!(", a sample of {}", items.len());
    }
    let triples = run.triples(|| {
        let options = Options { task: Task::Coref, min_score: Some(0.0), ..run.options.clone() };
        let starts = items.iter().map(|item| (item.id.clone(), item.pronoun.start)).collect();
        let engine = Engine::around_clusterer(&options, None, |clusterer| Arc::new(OnePronoun { clusterer, starts }))?;
        extract_all(&engine, items.iter().flat_map(|item| sentences(&item.id, &item.text)).collect())
    })?;
    let min_score = run.options.min_score.unwrap_or(DEFAULT_THRESHOLD);
    let by_doc = by_document(triples.iter().filter(|triple| triple.score >= min_score));
    let rows = vec![
        row(system(run), &items, |item| item.answer(by_doc.get(&*item.id).map_or(&[], Vec::as_slice))),
        row("the nearer of the two names".into(), &items, |item| {
            let [one, other] = item.names.each_ref().map(|name| name.start.abs_diff(item.pronoun.start));
            [one < other, one >= other]
        }),
    ];
    Ok(LabelledReport::new("gap".into(), "F1", &split, items.len(), rows))
}

impl Item {
    /// Whether each name has a mention in the pronoun's cluster.
    fn answer(&self, triples: &[&Triple]) -> [bool; 2] {
        let touches = |mention: &Argument, chars: &Range<usize>| {
            mention.start.zip(mention.end).is_some_and(|(start, end)| start < chars.end && chars.start < end)
        };
        let own = triples.iter().find(|triple| {
            triple.subject.start == Some(self.pronoun.start) && triple.subject.end == Some(self.pronoun.end)
        });
        let is_linked =
            |triple: &&&Triple| own.is_some_and(|own| (own.group, &own.object) == (triple.group, &triple.object));
        let cluster = triples.iter().filter(is_linked).flat_map(|triple| [&triple.subject, &triple.object]);
        self.names.each_ref().map(|name| cluster.clone().any(|mention| touches(mention, name)))
    }
}

/// F1 over both names of every item, as GAP's own scorer has it.
fn row(system: String, items: &[Item], answer: impl Fn(&Item) -> [bool; 2]) -> Row {
    let f1 = |gender: Option<bool>| {
        let own = items.iter().filter(|item| gender.is_none_or(|is_feminine| item.is_feminine == is_feminine));
        let pairs = own.flat_map(|item| answer(item).into_iter().zip(item.gold));
        let (right, all) = pairs.fold((0, 0), |(right, all), (found, gold)| {
            (right + u32::from(found && gold), all + u32::from(found) + u32::from(gold))
        });
        200.0 * f64::from(right) / f64::from(all.max(1))
    };
    let parts = BTreeMap::from([("feminine".to_owned(), f1(Some(true))), ("masculine".to_owned(), f1(Some(false)))]);
    Row { system, score: f1(None), parts }
}

fn read(path: &Path) -> Result<Vec<Item>> {
    let (mut items, mut ids) = (Vec::new(), std::collections::HashSet::new());
    for_each_line(path, |line| {
        let fields = Vec::from_iter(line.split('\t'));
        let [id, text, pronoun, at, a, a_at, a_gold, b, b_at, b_gold, ..] = fields[..] else {
            return Err(format!("has {} of GAP's 11 tab-separated fields", fields.len()));
        };
        if id == "ID" {
            return Ok(());
        }
        if !ids.insert(id.to_owned()) {
            return Err(format!("the ID {id} is used twice"));
        }
        let span = |words: &str, offset: &str| {
            let is_there = |&start: &usize| String::from_iter(text.chars().skip(start)).starts_with(words);
            let start = offset.parse().ok().filter(is_there).ok_or(format!("`{words}` is not at offset {offset}"))?;
            Ok::<_, String>(start..start + words.chars().count())
        };
        let truth = |field: &str| field.to_lowercase().parse().map_err(|_| format!("`{field}` is not TRUE or FALSE"));
        items.push(Item {
            id: id.to_owned(),
            text: text.to_owned(),
            pronoun: span(pronoun, at)?,
            names: [span(a, a_at)?, span(b, b_at)?],
            gold: [truth(a_gold)?, truth(b_gold)?],
            is_feminine: Lexicon::english().traits(pronoun.to_lowercase().trim_end_matches('s')).any(Traits::FEMALE),
        });
        Ok(())
    })?;
    if items.is_empty() { Err(Error::input(path.display(), "holds no items")) } else { Ok(items) }
}
