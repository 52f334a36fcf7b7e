//! All that decides a run's output, so that a run is resumed only as it began.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::fs::File;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Fingerprint {
    /// By what a message calls each.
    settings: BTreeMap<String, String>,
    /// Paths and hashes, in the order of reading.
    files: Vec<(String, String)>,
}

impl Fingerprint {
    pub fn with_setting(mut self, name: &str, value: impl Debug) -> Self {
        self.settings.insert(name.to_owned(), format!("{value:?}"));
        self
    }

    /// By their bytes, so that a copy or a `touch` changes nothing. Hashing is far faster than extraction.
    pub fn with_files(mut self, paths: &[PathBuf]) -> Self {
        self.files.extend(paths.iter().map(|path| {
            let hash = File::open(path).and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
            (path.display().to_string(), hash.map_or_else(|error| error.to_string(), |hash| hash.to_string()))
        }));
        self
    }

    /// The first thing that is not as it was.
    pub(super) fn change_from(&self, earlier: &Self) -> Option<String> {
        if let Some((name, _)) = self.settings.iter().find(|&(name, value)| earlier.settings.get(name) != Some(value)) {
            return Some(format!("{name} changed"));
        }
        let [now, then] =
            [self, earlier].map(|run| BTreeMap::from_iter(run.files.iter().map(|file| (&file.0, &file.1))));
        let changed = now.iter().find_map(|(path, hash)| match then.get(path) {
            None => Some(format!("the inputs changed: {path} is new")),
            Some(was) => (was != hash).then(|| format!("the input {path} changed")),
        });
        let gone = then.keys().find(|path| !now.contains_key(*path));
        changed
            .or_else(|| gone.map(|path| format!("the inputs changed: {path} is gone")))
            .or_else(|| (self != earlier).then(|| "the order of the inputs changed".into()))
    }
}
