//! Parquet. Only the wanted columns are unpacked, a page at a time.

use std::fs::File;

use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type;
use serde_json::Value;

use super::Layout;
use super::record::Record;
use crate::io::limits::{RECORD_BYTES, check_inflation, check_size};
use crate::io::lines::checked;

/// Goes on while `take` says so.
pub fn read(file: File, layout: &Layout, mut take: impl FnMut(Result<Record, String>) -> bool) -> Result<(), String> {
    let broken = |error: ParquetError| format!("cannot be read as Parquet: {error}");
    let reader = SerializedFileReader::new(file).map_err(broken)?;
    let schema = reader.metadata().file_metadata().schema();
    layout.check_columns(&Vec::from_iter(schema.get_fields().iter().map(|field| field.name())))?;
    for chunk in reader.metadata().row_groups().iter().flat_map(|group| group.columns()) {
        if chunk.column_path().parts().first().is_some_and(|name| layout.wants(name)) {
            check_inflation(chunk.compressed_size() as u64, chunk.uncompressed_size() as u64)?;
        }
    }
    let wanted = schema.get_fields().iter().filter(|field| layout.wants(field.name())).cloned();
    let projection = Type::group_type_builder(schema.name()).with_fields(wanted.collect()).build().map_err(broken)?;
    for row in reader.get_row_iter(Some(projection)).map_err(broken)? {
        let fields = row.map_err(broken)?.into_columns().into_iter().map(|(name, field)| Ok((name, value(field)?)));
        if !take(fields.collect::<Result<_, String>>().map(Record)) {
            break;
        }
    }
    Ok(())
}

fn value(field: Field) -> Result<Value, String> {
    match field {
        Field::Str(text) => check_size("the row", text.len() as u64, RECORD_BYTES).map(|()| text.into()),
        // Some writers do not mark their strings as such.
        Field::Bytes(bytes) => match checked(bytes.data()) {
            (text, None) => value(Field::Str(text.to_owned())),
            _ => Err("a column holds bytes that are not UTF-8 text".into()),
        },
        other => Ok(other.to_json_value()),
    }
}
