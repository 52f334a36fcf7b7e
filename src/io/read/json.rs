//! JSON: an array of records, one record, or several in a row. Only one record is held at a time.

use std::io::{self, BufRead, Read};

use serde::Deserializer;

use super::record::Record;
use super::{Layout, Pieces};
use crate::error::Error;
use crate::io::limits::{RECORD_BYTES, check_size};
use crate::io::open::Text;

pub fn pieces(name: String, text: Text, layout: Layout) -> Pieces {
    let mut records = Some(Records { text, line: 1, in_array: false });
    Box::new((1u64..).map_while(move |number| {
        let (record, line) = records.as_mut().map(|records| (records.read(&layout), records.line))?;
        let place = format!("{name}#{number}");
        Some(match record.transpose()? {
            Ok(record) => layout.piece(record, &place).map_err(|cause| Error::input(place, cause)),
            Err(cause) => {
                // There is no telling where the next record starts.
                records = None;
                Err(Error::input(format!("{name}:{line}"), format!("{cause}; the rest of the file is not read")))
            }
        })
    }))
}

struct Records {
    text: Text,
    line: usize,
    in_array: bool,
}

impl Records {
    fn read(&mut self, layout: &Layout) -> Result<Option<Record>, String> {
        loop {
            match self.text.fill_buf().map_err(|error| error.to_string())?.first() {
                None if self.in_array => return Err("the file ends inside an array".into()),
                None => return Ok(None),
                Some(b'[') if !self.in_array => self.in_array = true,
                Some(b']') if self.in_array => self.in_array = false,
                Some(b'\n') => self.line += 1,
                Some(b',' | b' ' | b'\t' | b'\r') => {}
                Some(_) => break,
            }
            self.text.consume(1);
        }
        // serde_json reads a byte at a time, and none past the brace that closes an object.
        let mut within = Read::take(&mut *self, RECORD_BYTES + 1);
        let record = serde_json::Deserializer::from_reader(&mut within).deserialize_map(layout);
        check_size("a record", RECORD_BYTES + 1 - within.limit(), RECORD_BYTES)?;
        // Its lines count from the start of the record.
        record.map(Some).map_err(|error| error.to_string().split(" at line ").take(1).collect())
    }
}

impl Read for Records {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.text.read(buffer)?;
        self.line += buffer[..len].iter().filter(|&&byte| byte == b'\n').count();
        Ok(len)
    }
}
