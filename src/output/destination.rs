//! Where results go. A file is replaced only when its successor is whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::error::{Error, Result};

/// Standard output or a file, buffered. Dropped before [`finish`](Self::finish), it leaves the file as it was.
pub struct Destination {
    place: String,
    out: BufWriter<Box<dyn Write + Send>>,
    /// What is being written, and the file that it will replace.
    pending: Option<(TempPath, PathBuf)>,
}

impl Destination {
    /// Standard output when there is no `path`. Refuses one that is among `inputs`, by any name.
    pub fn open(path: Option<&Path>, inputs: &[PathBuf]) -> Result<Self> {
        let Some(path) = path else {
            let out = BufWriter::new(Box::new(io::stdout()) as Box<dyn Write + Send>);
            return Ok(Self { place: "standard output".into(), out, pending: None });
        };
        let is_input = |input: &PathBuf| input.is_file() && same_file::is_same_file(path, input).unwrap_or(false);
        if path.is_file() && inputs.iter().any(is_input) {
            return Err(Error::Options(format!("{} is also an input; write to another file", path.display())));
        }
        let create = || -> io::Result<_> {
            if path.exists() && !path.is_file() {
                return Ok((File::options().append(true).open(path)?, None));
            }
            let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
            let folder = target.parent().unwrap_or(&target);
            let (file, beside) = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?.into_parts();
            Ok((file, Some((beside, target))))
        };
        let (file, pending) = create().map_err(|error| Error::output(path.display(), error))?;
        Ok(Self { place: path.display().to_string(), out: BufWriter::new(Box::new(file)), pending })
    }

    /// Names this destination in an error of writing to it.
    pub fn failed(&self, error: io::Error) -> Error {
        Error::output(&self.place, error)
    }

    pub fn finish(mut self) -> Result<()> {
        self.out.flush().map_err(|error| self.failed(error))?;
        let Some((beside, target)) = self.pending.take() else { return Ok(()) };
        beside.persist(target).map_err(|failure| self.failed(failure.error))
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
