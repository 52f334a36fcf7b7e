//! Finding a benchmark's files, and drawing samples from them.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// `path` itself, or the first of `names` in that folder.
pub fn locate(path: &Path, names: &[&str]) -> Result<PathBuf> {
    if !path.is_dir() {
        return Ok(path.to_owned());
    }
    let mut files = names.iter().flat_map(|name| [path.join(name), path.join(format!("{name}.gz"))]);
    let missing =
        || Error::input(path.display(), format!("holds none of {}; give the gold file itself", names.join(", ")));
    files.find(|file| file.is_file()).ok_or_else(missing)
}

/// A seeded sample, in which each `key` keeps its share. The items come in order of key.
pub fn stratified<T, K: Ord>(mut items: Vec<T>, count: usize, key: impl Fn(&T) -> K) -> Vec<T> {
    let total = items.len();
    if total <= count {
        return items;
    }
    fastrand::Rng::with_seed(0).shuffle(&mut items);
    items.sort_by_cached_key(key);
    let mut wanted = (0..count).map(|rank| (2 * rank + 1) * total / (2 * count)).peekable();
    items.into_iter().enumerate().filter_map(|(place, item)| wanted.next_if_eq(&place).map(|_| item)).collect()
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}
