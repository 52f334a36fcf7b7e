//! What lets a run that was stopped go on: its triples so far, and a log of the points up to which they are whole.
//!
//! The log is JSON Lines: the run's fingerprint, then checkpoints. It is only added to, and a checkpoint follows its
//! triples to the disk, so however the run ends, the last whole line is true.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::draft::Draft;
use super::{Destination, Fingerprint, OutputFormat, TripleWriter, read_triples};
use crate::error::{Error, Result};

/// Checkpoints start close together, and draw apart as the run gets longer.
const INTERVALS: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(5)];
const CHECKPOINTS_SO_FAR: u32 = 50;

#[doc(hidden)]
pub struct Journal {
    path: PathBuf,
    format: OutputFormat,
    log: Draft,
    started: Instant,
    due: Instant,
}

impl Journal {
    /// `target` is the file that `path` leads to. With `resumes`, also gives what each checkpoint of a stopped run saved.
    pub fn open<T: DeserializeOwned>(
        (path, target): (&Path, &Path),
        format: OutputFormat,
        fingerprint: &Fingerprint,
        resumes: bool,
        restore: impl FnMut(T),
    ) -> Result<(Self, TripleWriter<Destination>)> {
        let failed = |error| Error::output(path.display(), error);
        let log = Draft::open(target, "log").map_err(failed)?;
        // Until it is known to be of no use, earlier work stays.
        log.set_kept(log.file.metadata().map_err(failed)?.len() > 0);
        let triples = Draft::open(target, "part").map_err(failed)?;
        triples.set_kept(log.is_kept());
        let available = triples.file.metadata().map_err(failed)?.len();

        let reached = if resumes { replay(&log, fingerprint, available, restore) } else { Ok(None) };
        let reached = reached.map_err(|change| {
            let remedy = "undo that, or leave out --resume to start again";
            Error::Options(format!("cannot resume {}: {change}; {remedy}", path.display()))
        })?;
        let ([log_bytes, triple_bytes], is_resumed) = (reached.unwrap_or_default(), reached.is_some());
        let out = Destination::drafted(path.display().to_string(), triples, target.to_owned()).map_err(failed)?;
        let now = Instant::now();
        let journal = Self { path: path.to_owned(), format, log, started: now, due: now + INTERVALS[0] };
        journal.log.cut(log_bytes).map_err(failed)?;
        triples_of(&out).cut(triple_bytes).map_err(failed)?;
        journal.set_kept(&out, is_resumed);
        if !is_resumed {
            journal.append(fingerprint).map_err(failed)?;
        }
        // Parquet cannot be added to, so it is made at the end.
        let format = if format == OutputFormat::Parquet { OutputFormat::Jsonl } else { format };
        Ok((journal, TripleWriter::new(out, format, None).continuing(triple_bytes > 0)))
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.due
    }

    /// Whether `--resume` would find anything.
    pub fn has_checkpoint(&self) -> bool {
        self.log.is_kept()
    }

    /// Records that all written so far is whole, with what the caller needs to go on from here.
    pub fn checkpoint(&mut self, writer: &mut TripleWriter<Destination>, saved: &impl Serialize) -> io::Result<()> {
        writer.flush()?;
        let triples = &triples_of(writer.get_ref()).file;
        triples.sync_data()?;
        self.set_kept(writer.get_ref(), true);
        self.append(&(triples.metadata()?.len(), saved))?;
        self.due = Instant::now() + (self.started.elapsed() / CHECKPOINTS_SO_FAR).clamp(INTERVALS[0], INTERVALS[1]);
        Ok(())
    }

    /// Puts the finished triples in place.
    pub fn finish(&self, triples: Destination) -> Result<()> {
        if self.format == OutputFormat::Parquet {
            let mut writer = TripleWriter::new(Destination::open(Some(&self.path), &[])?, self.format, None);
            for triple in read_triples(&triples_of(&triples).path)? {
                writer.write(&[triple?]).map_err(|error| triples.failed(error))?;
            }
            writer.finish().map_err(|error| triples.failed(error))?;
            writer.into_inner().finish()?;
            self.set_kept(&triples, false);
        } else {
            triples.finish()?;
            self.log.set_kept(false);
        }
        Ok(())
    }

    /// Whether the log and `triples` outlast the run.
    pub fn set_kept(&self, triples: &Destination, is_kept: bool) {
        [triples_of(triples), &self.log].iter().for_each(|draft| draft.set_kept(is_kept));
    }

    fn append(&self, value: &impl Serialize) -> io::Result<()> {
        (&self.log.file).write_all((serde_json::to_string(value)? + "\n").as_bytes())
    }
}

fn triples_of(destination: &Destination) -> &Draft {
    &destination.pending.as_ref().expect("a journal's triples go to a file").0
}

/// The bytes of the log and of the triples at the last checkpoint that `available` bytes of triples bear out.
/// The error says what has changed since.
fn replay<T: DeserializeOwned>(
    log: &Draft,
    fingerprint: &Fingerprint,
    available: u64,
    mut restore: impl FnMut(T),
) -> Result<Option<[u64; 2]>, String> {
    let mut input = BufReader::new(&log.file);
    let mut lines = std::iter::from_fn(|| {
        let mut line = String::new();
        (input.read_line(&mut line).is_ok() && line.ends_with('\n')).then_some(line)
    });
    let first = lines.next().unwrap_or_default();
    let Ok(earlier) = serde_json::from_str(&first) else { return Ok(None) };
    let (change, mut log_bytes, mut reached) = (fingerprint.change_from(&earlier), first.len(), None);
    for line in lines {
        // A run that reached no checkpoint has nothing to be at odds with.
        change.clone().map_or(Ok(()), Err)?;
        match serde_json::from_str::<(u64, T)>(&line) {
            Ok((triple_bytes, saved)) if triple_bytes <= available => {
                log_bytes += line.len();
                reached = Some([log_bytes as u64, triple_bytes]);
                restore(saved);
            }
            _ => break,
        }
    }
    Ok(reached)
}
