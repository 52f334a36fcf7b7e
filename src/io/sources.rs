//! From paths, folders and patterns to a list of files.

use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::error::{Error, Result};

pub(super) enum Source {
    Stdin,
    File {
        path: PathBuf,
        /// A pipe has none.
        size: Option<u64>,
        is_in_folder: bool,
    },
}

impl Source {
    pub fn size(&self) -> Option<u64> {
        match self {
            Self::Stdin => None,
            Self::File { size, .. } => *size,
        }
    }
}

/// No path, or `-`, means standard input.
pub(super) fn list(paths: &[PathBuf]) -> Vec<Result<Source>> {
    let of_path = |path: &PathBuf| match path.to_str() {
        Some("-") => vec![Ok(Source::Stdin)],
        Some(pattern) if pattern.contains(['*', '?', '[']) && !path.exists() => matches(pattern),
        _ => walk(path).collect(),
    };
    if paths.is_empty() { vec![Ok(Source::Stdin)] } else { paths.iter().flat_map(of_path).collect() }
}

/// The files that paths, folders and patterns stand for. Standard input stays `-`.
pub fn list_files(paths: &[PathBuf]) -> Vec<Result<PathBuf>> {
    let path = |source| if let Source::File { path, .. } = source { path } else { "-".into() };
    if paths.is_empty() { Vec::new() } else { list(paths).into_iter().map(|source| source.map(path)).collect() }
}

fn matches(pattern: &str) -> Vec<Result<Source>> {
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let paths = match glob::glob_with(pattern, options) {
        Ok(paths) => paths,
        Err(error) => return vec![Err(Error::input(pattern, error))],
    };
    let mut sources = Vec::new();
    for path in paths {
        match path {
            Ok(path) => sources.extend(walk(&path)),
            Err(error) => sources.push(Err(Error::input(error.path().display(), error.error()))),
        }
    }
    if sources.is_empty() {
        sources.push(Err(Error::input(pattern, "no file matches this pattern")));
    }
    // `**/*` matches a folder, and also all that is in it.
    let mut seen = std::collections::HashSet::new();
    sources.retain(|source| !matches!(source, Ok(Source::File { path, .. }) if !seen.insert(path.clone())));
    sources
}

/// `root` itself, or the files under it by name. A pipe or device is read only when it is named, as it may never end.
fn walk(root: &Path) -> impl Iterator<Item = Result<Source>> {
    let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    // Word keeps a lock file, "~$NAME", beside each open document.
    let is_hidden = move |path: &Path| {
        path != root
            && path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes(), [b'.', ..] | [b'~', b'$', ..]))
    };
    entries.filter_entry(move |entry| !is_hidden(entry.path())).filter_map(move |entry| match entry {
        Ok(entry) => {
            let (is_file, is_in_folder) = (entry.file_type().is_file(), entry.depth() > 0);
            let size = entry.metadata().ok().filter(|_| is_file).map(|metadata| metadata.len());
            let is_read = is_file || !(is_in_folder || entry.path().is_dir());
            is_read.then(|| Ok(Source::File { path: entry.into_path(), size, is_in_folder }))
        }
        Err(error) => {
            // A broken link fails before the filter sees it, and editors leave hidden ones as lock files.
            let path = error.path().unwrap_or(root);
            let cause = error.io_error().map_or_else(|| error.to_string(), io::Error::to_string);
            (!is_hidden(path)).then(|| Err(Error::input(path.display(), cause)))
        }
    })
}
