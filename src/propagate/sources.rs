//! Edges from edge lists, triples and table columns.

use std::collections::BTreeMap;
use std::path::Path;

use super::Builder;
use super::names::{Kind, unnamed_class};
use super::words::{WORDS, has_noun};
use crate::error::{Error, Result};
use crate::io::{Row, Table, is_table, read_tables};
use crate::output::{read_triples, spreadsheet_text};

pub const EDGE_COLUMNS: [&str; 3] = ["instance", "class", "weight"];
const TRIPLE_COLUMNS: [&str; 7] = ["subject", "relation", "object", "score", "negated", "modality", "subject_entity"];
/// A longer cell or phrase is a description, and no name.
pub const MOST_NAME_WORDS: usize = 8;

/// Is told of each row or document that is lost. If it fails, so does the reading.
pub type Failed<'a> = &'a mut dyn FnMut(Error) -> Result<()>;

/// What was read and gave no edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Skipped {
    /// Triples that do not assert that a name belongs to a class.
    pub triples: usize,
    /// Columns that are mostly numbers or prose, or that have one value.
    pub columns: usize,
    /// Cells of the other columns that are no names.
    pub cells: usize,
    /// Sentences in another language than English.
    pub sentences: usize,
}

impl Builder {
    /// Reads a CSV or TSV file with the columns `instance`, `class` and, if not all weigh 1, `weight`.
    pub fn add_edges(&mut self, path: &Path, encoding: Option<&str>, failed: Failed) -> Result<()> {
        Records::open(path, encoding, EDGE_COLUMNS, 2)?.for_each(failed, |[instance, class, weight]| {
            self.add(instance.unwrap_or_default(), class.unwrap_or_default(), number(weight)?)
        })
    }

    /// Reads the "is a" triples that `t2t extract` wrote as JSON Lines, or a table of `subject`, `relation` and `object`.
    pub fn add_triples(
        &mut self,
        path: &Path,
        encoding: Option<&str>,
        skipped: &mut Skipped,
        failed: Failed,
    ) -> Result<()> {
        let mut add = |[subject, relation, object]: [&str; 3], score, is_asserted: bool| {
            let is_instance = is_asserted && is_name(subject) && !super::hearst::is_pronoun(subject);
            let classes = if is_instance { classes_of(relation, object) } else { Vec::new() };
            skipped.triples += usize::from(classes.is_empty());
            classes.iter().try_for_each(|class| self.add(subject, class, score))
        };
        if is_table(path) {
            return Records::open(path, encoding, TRIPLE_COLUMNS, 3)?.for_each(failed, |cells| {
                let [subject, relation, object, _, negated, modality, entity] = cells.map(Option::unwrap_or_default);
                let is_affirmed = ["", "false", "0"].iter().any(|no| negated.eq_ignore_ascii_case(no));
                let subject = if entity.is_empty() { subject } else { entity };
                add([subject, relation, object], number(cells[3])?, is_affirmed && modality.is_empty())
            });
        }
        read_triples(path)?.try_for_each(|triple| {
            let added = triple.and_then(|triple| {
                let slots = [triple.subject.name(), &triple.relation.text, &triple.object.text];
                let added = add(slots, triple.score, !triple.negated && triple.modality.is_none());
                added.map_err(|cause| Error::input(path.display(), cause))
            });
            added.or_else(&mut *failed)
        })
    }

    /// Reads each column of names in a CSV, TSV or HTML file as a class, which its header names if it can.
    pub fn add_tables(
        &mut self,
        path: &Path,
        encoding: Option<&str>,
        skipped: &mut Skipped,
        failed: Failed,
    ) -> Result<()> {
        for Table { header, rows } in read_tables(path, encoding)? {
            // A value counts once, however many rows repeat it.
            let mut columns = vec![BTreeMap::<String, String>::new(); header.len()];
            for Row { line, cells } in rows {
                let cells = cells.or_else(|cause| failed(at(path, line, cause)).map(|()| Vec::new()))?;
                for (column, cell) in columns.iter_mut().zip(&cells).filter(|(_, cell)| !cell.trim().is_empty()) {
                    let cell = unescaped(cell);
                    let spelling = column.entry(Kind::Instance.key(cell)).or_insert_with(|| cell.to_owned());
                    *spelling = cell.min(spelling).to_owned();
                }
            }
            for (header, cells) in header.iter().zip(&columns).filter(|(_, cells)| !cells.is_empty()) {
                let names = Vec::from_iter(cells.values().map(String::as_str).filter(|cell| is_name(cell)));
                if names.len() < 2 || 2 * names.len() <= cells.len() {
                    skipped.columns += 1;
                    continue;
                }
                skipped.cells += cells.len() - names.len();
                let class = class_of_header(header).unwrap_or_else(|| unnamed_class(names.iter().copied()));
                let added = names.iter().try_for_each(|name| self.add(name, &class, 1.0));
                added.map_err(|cause| Error::input(path.display(), cause))?;
            }
        }
        Ok(())
    }
}

/// The rows of a table, cut down to some named columns.
pub struct Records<'a, const COUNT: usize> {
    path: &'a Path,
    table: Table,
    columns: [Option<usize>; COUNT],
}

impl<'a, const COUNT: usize> Records<'a, COUNT> {
    /// The first `needed` of `names` must be there.
    pub fn open(path: &'a Path, encoding: Option<&str>, names: [&str; COUNT], needed: usize) -> Result<Self> {
        let failed = |cause: String| Error::input(path.display(), cause);
        let tables = <[Table; 1]>::try_from(read_tables(path, encoding)?);
        let [table] = tables.map_err(|all| failed(format!("it has {} tables, where one is needed", all.len())))?;
        let mut columns = [None; COUNT];
        for (place, name) in names.iter().enumerate() {
            columns[place] = table.column(name).map_err(failed)?;
            if place < needed && columns[place].is_none() {
                let header = names[..needed].join(", ");
                return Err(failed(format!("no column is named \"{name}\"; start it with a header that has {header}")));
            }
        }
        Ok(Self { path, table, columns })
    }

    pub fn for_each(
        self,
        failed: Failed,
        mut take: impl FnMut([Option<&str>; COUNT]) -> Result<(), String>,
    ) -> Result<()> {
        for Row { line, cells } in self.table.rows {
            let taken = cells.and_then(|cells| take(self.columns.map(|column| Some(unescaped(cells.get(column?)?)))));
            taken.or_else(|cause| failed(at(self.path, line, cause)))?;
        }
        Ok(())
    }
}

fn at(path: &Path, line: usize, cause: String) -> Error {
    Error::input(format_args!("{}:{line}", path.display()), cause)
}

/// Without the apostrophe that keeps a spreadsheet from taking it for a formula.
fn unescaped(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| spreadsheet_text(rest) == cell).unwrap_or(cell).trim()
}

/// 1 where there is no such column.
fn number(cell: Option<&str>) -> Result<f32, String> {
    cell.map_or(Ok(1.0), |cell| cell.parse().map_err(|_| format!("{cell:.40?} is not a number like 2 or 0.5")))
}

/// Not a number, a date, a measure, an address or a sentence.
fn is_name(text: &str) -> bool {
    let count = |test: fn(char) -> bool| text.chars().filter(|&c| test(c)).count();
    let is_measure = text
        .split_whitespace()
        .next()
        .is_some_and(|word| !word.contains(char::is_alphabetic) && word.contains(char::is_numeric));
    count(char::is_alphabetic) > count(char::is_numeric)
        && text.split_whitespace().count() <= MOST_NAME_WORDS
        && !(is_measure && count(char::is_uppercase) == 0)
        && !text.contains("://")
        && !WORDS.empty_cells.has(&text.to_lowercase())
        && crate::value::of_argument_in(crate::text::Language::English, text, None)
            .is_none_or(|_| count(char::is_numeric) == 0)
}

/// "country" for "Country_name (2020)", and none for "Name".
fn class_of_header(header: &str) -> Option<String> {
    let plain = header.split(['(', '[']).next()?.replace('_', " ").to_lowercase();
    let words = plain.split_whitespace().map(|word| word.trim_matches([':', '*', '#']));
    let mut words = Vec::from_iter(words.filter(|word| word.contains(char::is_alphabetic)));
    let is_empty = |word: &str| has_noun(&WORDS.empty_headers, word.trim_end_matches(char::is_numeric));
    if words.len() > 2 && is_empty(words[0]) && words[1] == WORDS.of {
        words.drain(..2);
    }
    words.pop_if(|word| is_empty(word));
    Some(words.join(" ")).filter(|class| is_name(class))
}

/// The class that a triple gives its subject. One in the text's own words comes with its head noun.
fn classes_of(relation: &str, object: &str) -> Vec<String> {
    let relation = Vec::from_iter(relation.split([' ', '_']).filter(|word| !word.is_empty())).join(" ").to_lowercase();
    if WORDS.relations.contains(&relation) {
        return Vec::from_iter(Some(object.to_owned()).filter(|class| !class.trim().is_empty()));
    }
    let predicate = format!("{relation} {}", object.to_lowercase());
    let words = Vec::from_iter(predicate.split_whitespace());
    let [copula, article, rest @ ..] = &words[..] else { return Vec::new() };
    if !WORDS.copulas.contains(*copula) || !WORDS.articles.contains(*article) {
        return Vec::new();
    }
    let sort = rest.windows(2).position(|pair| has_noun(&WORDS.sorts, pair[0]) && pair[1] == WORDS.of);
    let end = |words: &[&str]| words.iter().position(|word| WORDS.ends_class.has(word)).unwrap_or(words.len());
    let rest = sort.filter(|&sort| sort + 1 == end(rest)).map_or(rest, |sort| &rest[sort + 2..]);
    let rest = &rest[usize::from(rest.first().is_some_and(|word| *word == WORDS.definite))..];
    super::hearst::class_names(&rest[..end(rest)])
}
