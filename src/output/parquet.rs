//! Triples as a Parquet file.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::Compression;
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, FloatType, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;

use super::columns::{COLUMNS, Column};
use crate::triple::Triple;

pub(super) const CREATOR: &str = "t2t";
/// The triples that are held in memory at a time.
const GROUP_ROWS: usize = 1 << 15;

pub(super) struct Parquet {
    /// Its bytes are passed on after each row group, so that an error of the output keeps its kind.
    file: SerializedFileWriter<Vec<u8>>,
    rows: Vec<Triple>,
}

impl Parquet {
    pub fn new() -> Self {
        let fields = COLUMNS.map(|(name, column)| match column {
            Column::Text(_) | Column::Built(_) => format!("optional binary {name} (STRING);"),
            Column::Count(_) => format!("optional int64 {name};"),
            Column::Score(_) => format!("optional float {name};"),
            Column::Flag(_) => format!("optional boolean {name};"),
        });
        let schema = parse_message_type(&format!("message triple {{ {} }}", fields.join(" ")));
        let properties =
            WriterProperties::builder().set_compression(Compression::SNAPPY).set_created_by(CREATOR.into());
        let file = schema
            .and_then(|schema| SerializedFileWriter::new(Vec::new(), schema.into(), Arc::new(properties.build())));
        Self { file: file.expect("the schema is valid"), rows: Vec::new() }
    }

    pub fn write(&mut self, out: &mut impl Write, triples: &[Triple]) -> io::Result<()> {
        for triple in triples {
            self.rows.push(triple.clone());
            if self.rows.len() == GROUP_ROWS {
                self.encode_group()?;
                out.write_all(&std::mem::take(self.file.inner_mut()))?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self, out: &mut impl Write) -> io::Result<()> {
        if !self.rows.is_empty() {
            self.encode_group()?;
        }
        out.write_all(&self.file.into_inner()?)
    }

    fn encode_group(&mut self) -> Result<()> {
        let mut group = self.file.next_row_group()?;
        for (_, column) in COLUMNS {
            let (writer, rows) = (group.next_column()?.expect("the schema has every column"), self.rows.iter());
            match column {
                Column::Text(_) | Column::Built(_) => {
                    encode::<ByteArrayType>(writer, rows.map(|row| Some(ByteArray::from(&*column.text(row)?))))
                }
                Column::Count(cell) => encode::<Int64Type>(writer, rows.map(|row| Some(cell(row)? as i64))),
                Column::Score(cell) => encode::<FloatType>(writer, rows.map(cell).map(Some)),
                Column::Flag(cell) => encode::<BoolType>(writer, rows.map(cell).map(Some)),
            }?;
        }
        group.close()?;
        self.rows.clear();
        Ok(())
    }
}

fn encode<T: DataType>(mut writer: SerializedColumnWriter, cells: impl Iterator<Item = Option<T::T>>) -> Result<()> {
    let mut is_present = Vec::new();
    let values = Vec::from_iter(cells.inspect(|cell| is_present.push(i16::from(cell.is_some()))).flatten());
    writer.typed::<T>().write_batch(&values, Some(&is_present), None)?;
    writer.close()
}
