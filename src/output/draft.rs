//! A hidden file beside the one that it will become.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use same_file::Handle;

/// File systems allow 255, and a draft's name is longer than its target's.
const MAX_NAME_BYTES: usize = 240;
/// What shells report for Ctrl-C.
const INTERRUPTED: i32 = 130;

/// The open drafts, and whether each is to outlast a run that stops early.
static DRAFTS: Mutex<Vec<(PathBuf, bool)>> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Vec<(PathBuf, bool)>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Its name is fixed, so the next run finds what a killed one left. It is locked, so two runs cannot share it.
pub(super) struct Draft {
    pub file: File,
    pub path: PathBuf,
}

impl Draft {
    /// Opens `.NAME.ENDING`, with whatever it holds. Unless kept, it is removed when dropped, and on Ctrl-C.
    pub fn open(target: &Path, ending: &str) -> io::Result<Self> {
        let permissions = fs::metadata(target).ok().map(|metadata| metadata.permissions());
        // Renaming would get past a file's protection.
        if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
        }
        let name = target.file_name().ok_or(ErrorKind::InvalidFilename)?;
        let mut hidden = OsString::from(".");
        match name.len() > MAX_NAME_BYTES {
            true => hidden.push(blake3::hash(name.as_encoded_bytes()).to_string()),
            false => hidden.push(name),
        }
        hidden.push(format!(".t2t-{ending}"));
        let path = target.with_file_name(hidden);
        if fs::symlink_metadata(&path).is_ok_and(|metadata| !metadata.is_file()) {
            return Err(io::Error::other(format!("{} is in the way; remove it", path.display())));
        }
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
        // A file system with no locks is no reason to stop. The last holder of the lock may have renamed the file.
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock))
            || Handle::from_path(&path).ok() != Some(Handle::from_file(file.try_clone()?)?)
        {
            return Err(io::Error::other("another t2t is writing it"));
        }
        // Where the program has a handler already, that one stays.
        let _ = ctrlc::set_handler(interrupt);
        drafts().push((path.clone(), false));
        // What will replace a private file is private from the start.
        if let Some(permissions) = permissions {
            let _ = file.set_permissions(permissions);
        }
        Ok(Self { file, path })
    }

    /// Drops all after `len` bytes, and writes on from there.
    pub fn cut(&self, len: u64) -> io::Result<()> {
        self.file.set_len(len)?;
        (&self.file).seek(SeekFrom::Start(len)).map(drop)
    }

    pub fn set_kept(&self, is_kept: bool) {
        drafts().iter_mut().filter(|(path, _)| *path == self.path).for_each(|(_, kept)| *kept = is_kept);
    }

    pub fn is_kept(&self) -> bool {
        drafts().iter().any(|(path, is_kept)| *path == self.path && *is_kept)
    }

    pub fn replace(&self, target: &Path) -> io::Result<()> {
        // Some file systems report a full disk only now.
        self.file.sync_all()?;
        fs::rename(&self.path, target)?;
        drafts().retain(|(path, _)| *path != self.path);
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        drafts().extract_if(.., |(path, _)| *path == self.path).for_each(|draft| discard(&draft));
    }
}

fn discard((path, is_kept): &(PathBuf, bool)) {
    if !is_kept {
        let _ = fs::remove_file(path);
    }
}

fn interrupt() {
    // Held to the end, so that nothing more is kept.
    let drafts = drafts();
    drafts.iter().for_each(discard);
    if drafts.iter().any(|(_, is_kept)| *is_kept) {
        let _ = writeln!(io::stderr(), "\ninterrupted; run the same command with --resume to go on");
    }
    std::process::exit(INTERRUPTED);
}
