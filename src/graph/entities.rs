//! The user's own entities, and which of them a name means.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use rust_stemmers::{Algorithm, Stemmer};
use serde::Deserialize;

use super::name::{Name, described};
use super::words::{fold, look_up};
use crate::error::{Error, Result};
use crate::io::open_text;
use crate::io::parse::{for_each_line_of, json};

const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];
/// How far down a title may push the header.
const HEAD_ROWS: usize = 20;

/// The user's own entities, with their ids, aliases and descriptions.
#[derive(Default)]
pub struct Entities {
    entities: Vec<Entity>,
    by_name: HashMap<String, Vec<usize>>,
    by_id: HashMap<Arc<str>, usize>,
}

pub(super) struct Entity {
    pub id: Arc<str>,
    pub name: Arc<str>,
    pub sense: Option<&'static str>,
    field: Option<&'static str>,
    region: Option<&'static str>,
    /// The stems of its description and type.
    stems: HashSet<String>,
}

/// What a document says of a name.
pub(super) struct Clues<'a> {
    pub sense: Option<&'static str>,
    pub field: Option<&'static str>,
    pub region: Option<&'static str>,
    pub sentences: &'a [&'a str],
}

#[derive(Deserialize)]
struct Row {
    id: serde_json::Value,
    name: String,
    #[serde(default)]
    aliases: Option<Vec<String>>,
    #[serde(default)]
    description: Option<String>,
    #[serde(default, rename = "type")]
    kind: Option<String>,
}

/// Rows with their lines, or the line and cause of the first fault.
type Rows = Result<Vec<(u64, Row)>, (u64, String)>;

impl Entities {
    /// Reads JSON Lines, a JSON array, CSV or TSV.
    pub fn open(path: &Path) -> Result<Self> {
        let mut text = String::new();
        open_text(path)?.read_to_string(&mut text).map_err(|error| Error::input(path.display(), error))?;
        let fault = |line, cause: &str| Error::input(format!("{}:{line}", path.display()), cause);
        let mut all = Self::default();
        let rows = match text.trim_start().chars().next() {
            Some('{') => return for_each_line_of(text.as_bytes(), path, |_, line| all.add(json(line)?)).map(|()| all),
            Some('[') => array_rows(&text),
            _ => table_rows(&text),
        };
        for (line, row) in rows.map_err(|(line, cause)| fault(line, &cause))? {
            all.add(row).map_err(|cause| fault(line, &cause))?;
        }
        Ok(all)
    }

    fn add(&mut self, row: Row) -> Result<(), String> {
        let id: Arc<str> = match &row.id {
            serde_json::Value::String(id) => id.trim().into(),
            serde_json::Value::Number(id) => id.to_string().into(),
            _ => "".into(),
        };
        if id.is_empty() || id.contains(char::is_control) || row.name.trim().is_empty() {
            return Err("an entity needs a `name`, and an `id` with no control characters".into());
        }
        let index = self.entities.len();
        if self.by_id.insert(id.clone(), index).is_some() {
            return Err(format!("the id {id:?} is given twice; list an entity's other names under `aliases`"));
        }
        let name = Name::given(row.name.trim());
        let aliases = row.aliases.iter().flatten().filter(|alias| !alias.trim().is_empty());
        for key in aliases.map(|alias| Name::given(alias).key).chain([name.key]).collect::<HashSet<_>>() {
            self.by_name.entry(key).or_default().push(index);
        }
        let [kind, description] = [row.kind, row.description].map(Option::unwrap_or_default);
        let (typed, said) = (described(&kind), described(&description));
        self.entities.push(Entity {
            id,
            name: row.name.trim().into(),
            sense: typed.sense.or(said.sense).or(name.sense),
            field: typed.field.or(said.field),
            region: name.region,
            stems: stems(&kind).chain(stems(&description)).collect(),
        });
        Ok(())
    }

    pub(super) fn knows(&self, key: &str) -> bool {
        self.by_name.contains_key(key)
    }

    pub(super) fn with_id(&self, id: &str) -> Option<&Entity> {
        self.by_id.get(id).map(|&index| &self.entities[index])
    }

    /// The one bearer of a name that the clues leave, or else the one whose description shares most with them.
    pub(super) fn link(&self, key: &str, clues: &Clues) -> Option<&Entity> {
        let pairs =
            |entity: &Entity| [(entity.sense, clues.sense), (entity.field, clues.field), (entity.region, clues.region)];
        let known = |entity: &Entity| pairs(entity).into_iter().filter_map(|(one, other)| one.zip(other));
        let bearers = self.by_name.get(key)?.iter().map(|&index| &self.entities[index]);
        let bearers = Vec::from_iter(bearers.filter(|entity| known(entity).all(|(one, other)| one == other)));
        if let [only] = bearers[..] {
            return Some(only);
        }
        let own: HashSet<_> = stems(key).collect();
        let said: HashSet<_> =
            clues.sentences.iter().flat_map(|text| stems(text)).filter(|stem| !own.contains(stem)).collect();
        let fit = |entity: &Entity| known(entity).count() + entity.stems.intersection(&said).count();
        let best = bearers.iter().map(|entity| fit(entity)).max().filter(|&best| best > 0)?;
        let mut fittest = bearers.into_iter().filter(|entity| fit(entity) == best);
        fittest.next().filter(|_| fittest.next().is_none())
    }
}

fn stems(text: &str) -> impl Iterator<Item = String> {
    let stemmer = Stemmer::create(Algorithm::English);
    let words = text.split(|c: char| !c.is_alphanumeric()).map(fold);
    words
        .filter(|word| word.len() > 1 && !look_up(word).is_function())
        .map(move |word| stemmer.stem(&word).into_owned())
}

/// An array's rows have their place in it for a line.
fn array_rows(text: &str) -> Rows {
    let rows: Vec<Row> = serde_json::from_str(text).map_err(|error| (error.line() as u64, error.to_string()))?;
    Ok((1..).zip(rows).collect())
}

fn table_rows(text: &str) -> Rows {
    for delimiter in DELIMITERS {
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .trim(csv::Trim::All)
            .from_reader(text.as_bytes());
        // Text in memory with rows of any length gives no error.
        let mut records = reader.into_records().flatten().filter(|record| record.iter().any(|cell| !cell.is_empty()));
        let column = |header: &csv::StringRecord, name| header.iter().position(|cell| cell.eq_ignore_ascii_case(name));
        let is_header = |record: &csv::StringRecord| column(record, "id").and(column(record, "name")).is_some();
        let Some(header) = records.by_ref().take(HEAD_ROWS).find(is_header) else { continue };
        let columns = ["id", "name", "aliases", "description", "type"].map(|name| column(&header, name));
        return records
            .map(|record| {
                let line = record.position().map_or(0, csv::Position::line);
                if record.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
                    return Err((
                        line,
                        format!(
                            "more cells than the header has; quote each cell with {:?} in it",
                            char::from(delimiter)
                        ),
                    ));
                }
                let [id, name, aliases, description, kind] = columns.map(|at| record.get(at?).map(str::to_owned));
                let aliases = aliases.map(|cell| cell.split(['|', ';']).map(str::to_owned).collect());
                Ok((line, Row { id: id.into(), name: name.unwrap_or_default(), aliases, description, kind }))
            })
            .collect();
    }
    Err((1, "no header with the columns `id` and `name`; `aliases`, `description` and `type` may follow".into()))
}
