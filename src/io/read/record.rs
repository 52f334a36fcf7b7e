//! Records with named fields, whether they come from JSON, CSV or Parquet.

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{Document, Piece};
use crate::document::Hints;
use crate::io::InputOptions;
use crate::text::{GivenMention, with_mentions};

const HINTS: [&str; 3] = ["subject", "relation", "date"];
const MENTIONS: [&str; 2] = ["mentions", "pairs"];
/// How many names a message lists.
const NAMES_SHOWN: usize = 12;

/// The wanted fields of one record, under their names as the input spells them.
#[derive(Default, Serialize, Deserialize)]
pub struct Record(pub Vec<(String, Value)>);

impl Record {
    fn get(&mut self, wanted: &str) -> Result<Option<&mut Value>, String> {
        Ok(position(self.0.iter().map(|(name, _)| name.as_str()), wanted)?.map(|index| &mut self.0[index].1))
    }

    /// `None` if the field is missing or null.
    pub fn parsed<T: DeserializeOwned>(&mut self, name: &str, expected: &str) -> Result<Option<T>, String> {
        let value = self.get(name)?.map(Value::take).unwrap_or_default();
        serde_json::from_value(value).map_err(|error| format!("\"{name}\": {error}; {expected}"))
    }
}

/// Which fields are wanted.
pub struct Layout {
    /// In order of preference.
    texts: Vec<String>,
    /// Which of them the header or the first record has.
    chosen: OnceLock<usize>,
    /// If the user has named one, every record must have it.
    id: Option<String>,
    others: Vec<&'static str>,
}

impl Layout {
    pub fn new(options: &InputOptions, others: &[&'static str]) -> Self {
        let text = options.text_field.clone().unwrap_or_else(|| "text".into());
        let texts = std::iter::once(text).chain(options.other_text_fields.clone()).collect();
        Self { texts, chosen: OnceLock::new(), id: options.id_field.clone(), others: others.into() }
    }

    pub fn of_documents(options: &InputOptions, reads_mentions: bool) -> Self {
        Self::new(options, &[&HINTS[..], if reads_mentions { &MENTIONS } else { &[] }].concat())
    }

    fn id(&self) -> &str {
        self.id.as_deref().unwrap_or("id")
    }

    pub fn is_text(&self, name: &str) -> bool {
        let open = self.chosen.get().map_or(&self.texts[..], |&place| &self.texts[place..=place]);
        open.iter().any(|text| is_alike(name, text))
    }

    /// The name of the text's field, which the first call that finds one among `names` settles.
    fn text<'a>(&self, names: impl Iterator<Item = &'a str> + Clone) -> &String {
        let found = || self.texts.iter().position(|text| names.clone().any(|name| is_alike(name, text)));
        let chosen = self.chosen.get().or_else(|| found().map(|place| self.chosen.get_or_init(|| place)));
        &self.texts[chosen.copied().unwrap_or(0)]
    }

    pub fn wants(&self, name: &str) -> bool {
        self.is_text(name) || is_alike(name, self.id()) || self.others.iter().any(|other| is_alike(name, other))
    }

    /// Whether the columns of a table have what every record needs.
    pub fn check_columns(&self, names: &[&str]) -> Result<(), String> {
        for (wanted, flag) in
            [(Some(self.text(names.iter().copied())), "--text-field"), (self.id.as_ref(), "--id-field")]
        {
            if let Some(wanted) = wanted
                && position(names.iter().copied(), wanted)?.is_none()
            {
                let shown = Vec::from_iter(names.iter().take(NAMES_SHOWN).map(|name| format!("{name:.40}")));
                return Err(format!("no column is named \"{wanted}\"; give {flag} one of {shown:?}"));
            }
        }
        Ok(())
    }

    /// Reads a line of JSON, passing over the fields that are not wanted.
    pub fn parse(&self, line: &str) -> Result<Record, String> {
        let mut json = serde_json::Deserializer::from_str(line);
        let record = json.deserialize_map(self).and_then(|record| json.end().map(|()| record));
        record.map_err(|error| {
            let cause = error.to_string().replace(" at line 1 column ", " at column ");
            format!(r#"{cause}; each line must be an object like {{"id": "a", "text": "..."}}"#)
        })
    }

    pub fn id_of(&self, record: &mut Record) -> Result<Option<String>, String> {
        Ok(match record.get(self.id())? {
            None if self.id.is_some() => return Err(format!("there is no \"{}\", which --id-field names", self.id())),
            None | Some(Value::Null) => None,
            Some(Value::String(id)) => Some(id.clone()).filter(|id| !id.is_empty()),
            Some(Value::Number(id)) => Some(id.to_string()),
            Some(_) => return Err(format!("\"{}\" is neither a string nor a number", self.id())),
        })
    }

    /// The id, if there is one, and the text. A null is as good as an empty cell.
    pub fn id_and_text(&self, record: &mut Record) -> Result<(Option<String>, String), String> {
        let id = self.id_of(record)?;
        let field = self.text(record.0.iter().map(|(name, _)| name.as_str()));
        match record.get(field)?.map(Value::take) {
            Some(Value::String(text)) => Ok((id, text)),
            Some(Value::Null) => Ok((id, String::new())),
            Some(_) => Err(format!("\"{field}\" is not a string")),
            None => Err(format!("there is no \"{field}\"; name the key that holds the text with --text-field")),
        }
    }

    /// The record as a document, which is named `place` if it has no id.
    pub fn piece(&self, mut record: Record, place: &str) -> Result<Piece, String> {
        const EXPECTED: &str = r#"write "mentions": [{"start": 0, "end": 5}] and "pairs": [[0, 1]]"#;
        let (id, text) = self.id_and_text(&mut record)?;
        let id = id.as_deref().unwrap_or(place);
        let [subject, relation, date] = HINTS.map(|name| {
            let hint = record.get(name).ok()??.as_str()?.trim();
            (!hint.is_empty()).then(|| hint.to_owned())
        });
        let hints = Some(Hints { subject, relation, date }).filter(|hints| *hints != Hints::default());
        let mentions: Option<Vec<GivenMention>> = record.parsed("mentions", EXPECTED)?;
        let pairs: Option<Vec<[usize; 2]>> = record.parsed("pairs", EXPECTED)?;
        let is_given = mentions.is_some() || pairs.is_some();
        let mentions = mentions.unwrap_or_default();
        let sentences = is_given.then(|| with_mentions(id, &text, &mentions, pairs.as_deref())).transpose()?;
        Ok(Piece::whole(
            Document { hints: hints.map(Arc::new), mentions, pairs, ..Document::named(id) },
            text,
            sentences,
        ))
    }
}

impl<'de> Visitor<'de> for &Layout {
    type Value = Record;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Record, A::Error> {
        let mut record = Record::default();
        while let Some(name) = map.next_key::<String>()? {
            if self.wants(&name) {
                record.0.push((name, map.next_value()?));
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(record)
    }

    // Serde's own message would quote the whole string.
    fn visit_str<E: serde::de::Error>(self, _: &str) -> Result<Record, E> {
        Err(E::custom("a string, where a JSON object is expected"))
    }
}

/// Whether two names differ at most in case, in spaces around them, or in what parts their words.
fn is_alike(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.trim().chars().map(|c| if matches!(c, ' ' | '-') { '_' } else { c }).flat_map(char::to_lowercase)
    }
    letters(one).eq(letters(other))
}

/// Where `wanted` is among `names`. The same spelling goes before a like one.
pub fn position<'a>(names: impl Iterator<Item = &'a str> + Clone, wanted: &str) -> Result<Option<usize>, String> {
    let is_exact = names.clone().any(|name| name == wanted);
    let mut found =
        names.enumerate().filter(|&(_, name)| if is_exact { name == wanted } else { is_alike(name, wanted) });
    match (found.next(), found.next()) {
        (_, Some(_)) => Err(format!("two fields are named \"{wanted}\"; rename one")),
        (first, None) => Ok(first.map(|(index, _)| index)),
    }
}
