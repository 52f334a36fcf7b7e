//! Tables and JSON Lines alike, as rows of named fields.

use std::path::Path;

use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::io::parse::{Parsed, for_each_numbered_line};
use crate::io::{is_table, read_tables};

/// A field's name and one of its values, both trimmed. A list gives a field for each entry.
pub type Field<'a> = (&'a str, &'a str);

/// Gives `take` each row with its line, and stops at the first bad one. `encoding` is that of a table.
pub fn for_each_row(
    path: &Path,
    encoding: Option<&str>,
    mut take: impl FnMut(usize, &[Field]) -> Parsed<()>,
) -> Result<()> {
    if !is_table(path) {
        return for_each_numbered_line(path, |line, text| {
            let object: Map<String, Value> = serde_json::from_str(text).map_err(|error| {
                let cause = error.to_string().replace(" at line 1 column ", " at column ");
                format!("{cause}; give a JSON object on each line, or a table whose name ends in .csv or .tsv")
            })?;
            let mut fields = Vec::new();
            object.into_iter().for_each(|(name, value)| flatten(name, value, &mut fields));
            take(line, &Vec::from_iter(fields.iter().map(|(name, value)| (name.trim(), value.trim()))))
        });
    }
    for table in read_tables(path, encoding)? {
        let names = Vec::from_iter(table.header.iter().map(|name| name.trim()));
        for row in table.rows {
            let taken = row.cells.and_then(|cells| {
                take(row.line, &Vec::from_iter(names.iter().copied().zip(cells.iter().map(|cell| cell.trim()))))
            });
            taken.map_err(|cause| Error::input(format_args!("{}:{}", path.display(), row.line), cause))?;
        }
    }
    Ok(())
}

/// The fields of an object inside count as the row's own.
fn flatten(name: String, value: Value, fields: &mut Vec<(String, String)>) {
    match value {
        Value::Array(values) => values.into_iter().for_each(|value| flatten(name.clone(), value, fields)),
        Value::Object(object) => object.into_iter().for_each(|(name, value)| flatten(name, value, fields)),
        Value::String(text) => fields.push((name, text)),
        Value::Null => fields.push((name, String::new())),
        other => fields.push((name, other.to_string())),
    }
}

/// Whether a field has one of `names`, whatever its case.
pub fn is_named(field: &Field, names: &[&str]) -> bool {
    names.iter().any(|name| field.0.eq_ignore_ascii_case(name))
}

/// The field with the first of `names` that the row has.
pub fn field<'a>(row: &[Field<'a>], names: &[&str]) -> Option<Field<'a>> {
    names.iter().find_map(|name| row.iter().find(|field| is_named(field, &[name]))).copied()
}
