//! Where results go. A file is replaced only when its successor is whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use same_file::Handle;

use super::draft::Draft;
use crate::error::{Error, Result};

/// As on Linux.
const MOST_LINKS: usize = 40;

/// What a path given for output turns out to be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// Standard output.
    Stdout,
    /// A pipe, a device or an open descriptor, which can only be written in place.
    Stream(PathBuf),
    /// A file or the place for one, with links followed, so that a link stays a link.
    File(PathBuf),
}

impl Target {
    /// No path, or `-`, is standard output.
    pub fn of(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|path| !["-", "/dev/stdout"].map(Path::new).contains(path)) else {
            return Ok(Self::Stdout);
        };
        Self::follow(path).map_err(|error| Error::output(path.display(), error))
    }

    fn follow(given: &Path) -> io::Result<Self> {
        if given.is_dir() || given.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::Error::other("it is a folder, where a file is needed"));
        }
        // One link at a time, since the last may lead to a file that is not there yet.
        let mut path = std::path::absolute(given)?;
        for _ in 0..MOST_LINKS {
            let (folder, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::InvalidFilename)?;
            let folder = fs::canonicalize(folder)?;
            path = folder.join(name);
            if folder.starts_with("/proc") || folder == Path::new("/dev/fd") || path.exists() && !path.is_file() {
                return Ok(Self::Stream(path));
            }
            match fs::read_link(&path) {
                Ok(next) => path = folder.join(next),
                Err(_) => return Ok(Self::File(path)),
            }
        }
        Err(io::Error::other("its links go in a circle"))
    }

    /// Those of `files` that are this one, by any name. `-` stands for standard input.
    pub fn among<'a>(&self, files: &'a [PathBuf]) -> Vec<&'a PathBuf> {
        // Opening a pipe to identify it would block, or end it.
        let is_file = |handle: &Handle| handle.as_file().metadata().is_ok_and(|metadata| metadata.is_file());
        let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
        let own = match self {
            Self::Stdout => Handle::stdout().ok().filter(is_file),
            Self::Stream(path) | Self::File(path) => open(path),
        };
        let identify = |file: &Path| if file.as_os_str() == "-" { Handle::stdin().ok() } else { open(file) };
        files.iter().filter(|file| own.is_some() && identify(file) == own).collect()
    }

    /// Refuses a target that is among `inputs`, or that standard input comes from.
    pub fn spare(&self, inputs: &[PathBuf]) -> Result<()> {
        let stdin = [PathBuf::from("-")];
        let Some(input) = self.among(inputs).into_iter().chain(self.among(&stdin)).next() else { return Ok(()) };
        let name = if *input == stdin[0] { "the file on standard input".into() } else { input.to_string_lossy() };
        Err(Error::Options(format!("the output is also an input, {name}; write to another file")))
    }
}

/// Standard output or a file, buffered. Dropped before [`finish`](Self::finish), it leaves the file as it was.
pub struct Destination {
    place: String,
    out: BufWriter<Box<dyn Write + Send>>,
    /// What is being written, and the file that it will replace.
    pub(super) pending: Option<(Draft, PathBuf)>,
}

impl Destination {
    /// Standard output when there is no `path`. Refuses one that is among `inputs`, by any name.
    pub fn open(path: Option<&Path>, inputs: &[PathBuf]) -> Result<Self> {
        let target = Target::of(path)?;
        target.spare(inputs)?;
        let place = path.filter(|_| target != Target::Stdout).unwrap_or(Path::new("standard output")).display();
        let stream = |out| Self { place: place.to_string(), out: BufWriter::new(out), pending: None };
        let opened = match target {
            Target::Stdout => Ok(stream(Box::new(io::stdout()))),
            Target::Stream(path) => File::options().append(true).open(path).map(|file| stream(Box::new(file))),
            Target::File(target) => Draft::open(&target, "new").and_then(|draft| {
                draft.cut(0)?;
                Self::drafted(place.to_string(), draft, target)
            }),
        };
        opened.map_err(|error| Error::output(place, error))
    }

    pub(super) fn drafted(place: String, draft: Draft, target: PathBuf) -> io::Result<Self> {
        Ok(Self { place, out: BufWriter::new(Box::new(draft.file.try_clone()?)), pending: Some((draft, target)) })
    }

    /// Names this destination in an error of writing to it.
    pub fn failed(&self, error: io::Error) -> Error {
        Error::output(&self.place, error)
    }

    /// Flushes, and puts a file in place. Until then an earlier file of that name is untouched.
    pub fn finish(mut self) -> Result<()> {
        let replace = |(draft, target): &(Draft, PathBuf)| draft.replace(target);
        self.out.flush().and_then(|()| self.pending.iter().try_for_each(replace)).map_err(|error| self.failed(error))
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

/// A destination that one thread finishes, and that another writes through a [`sink`](Self::sink).
#[doc(hidden)]
pub struct SharedDestination(Sink);

/// Empty once the destination is finished or given up.
#[derive(Clone)]
struct Sink(Arc<Mutex<Option<Destination>>>);

impl SharedDestination {
    pub fn new(destination: Destination) -> Self {
        Self(Sink(Arc::new(Mutex::new(Some(destination)))))
    }

    pub fn sink(&self) -> Box<dyn Write + Send> {
        Box::new(self.0.clone())
    }

    pub fn finish(self) -> Result<()> {
        self.0.take().map_or(Ok(()), Destination::finish)
    }
}

/// The other thread may outlive a run that fails, and must not leave the draft behind.
impl Drop for SharedDestination {
    fn drop(&mut self) {
        self.0.take();
    }
}

impl Sink {
    fn take(&self) -> Option<Destination> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    fn with<R>(&self, work: impl FnOnce(&mut Destination) -> io::Result<R>) -> io::Result<R> {
        work(self.0.lock().unwrap_or_else(PoisonError::into_inner).as_mut().ok_or(ErrorKind::NotConnected)?)
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.with(|destination| destination.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.with(Destination::flush)
    }
}
