//! Where a model's files come from: a folder, or the Hugging Face Hub through its standard cache.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{env, fs, thread};

use hf_hub::progress::{DownloadEvent, Progress, ProgressEvent, ProgressHandler};
use hf_hub::{HFClient, HFError, HFResult};
use indicatif::{HumanBytes, ProgressBar, ProgressFinish, ProgressStyle};

use crate::error::{Error, Result};

const DEFAULT_REVISION: &str = "main";
/// Every model has this file, so it tells a missing model from a missing file.
const CONFIG: &str = "config.json";
const WEIGHTS: &str = "model.safetensors";
const RETRIES: usize = 2;
const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);
/// Longer than hf-hub's silent wait for another process's lock.
const STALL_TIMEOUT: Duration = Duration::from_secs(30);
const NETWORK_REMEDY: &str = "check the network, any proxy and HF_ENDPOINT, or give a folder that holds the model";

static ARE_DOWNLOADS_FORBIDDEN: AtomicBool = AtomicBool::new(false);

/// From now on, this process uses only the models that are cached or in folders.
pub fn forbid_downloads() {
    ARE_DOWNLOADS_FORBIDDEN.store(true, Ordering::Relaxed);
}

/// A model's home, written as a folder's path or as `ID[@REVISION]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelSource {
    Folder(PathBuf),
    Hub { id: String, revision: Option<String> },
}

impl ModelSource {
    /// The local path of one of the model's files, or `None` if the model lacks it.
    ///
    /// Only the first call for a file makes a request. A branch therefore stays at the commit that was first cached.
    pub fn fetch(&self, file: &str) -> Result<Option<PathBuf>> {
        match self {
            Self::Folder(folder) if folder.is_dir() => Ok(Some(folder.join(file)).filter(|path| path.is_file())),
            Self::Folder(_) => Err(Error::model(self, "no such folder")),
            Self::Hub { id, revision } => {
                HubModel::new(id, revision.as_deref()).fetch(file).map_err(|cause| Error::model(self, cause))
            }
        }
    }

    /// Whether a file is there with no download.
    pub fn is_cached(&self, file: &str) -> bool {
        match self {
            Self::Folder(folder) => folder.join(file).is_file(),
            Self::Hub { id, revision } => HubModel::new(id, revision.as_deref()).cached(file).flatten().is_some(),
        }
    }

    /// An absolute path, or the commit at which a fetched model is cached.
    pub fn pinned(&self) -> Self {
        match self {
            Self::Folder(folder) => Self::Folder(std::path::absolute(folder).unwrap_or_else(|_| folder.clone())),
            Self::Hub { id, revision } => {
                let commit = HubModel::new(id, revision.as_deref()).commit();
                Self::Hub { id: id.clone(), revision: commit.or_else(|| revision.clone()) }
            }
        }
    }

    /// Its one file of weights, or the shards that its index lists.
    pub fn weight_files(&self) -> Result<Vec<PathBuf>> {
        #[derive(serde::Deserialize)]
        struct Index {
            weight_map: BTreeMap<String, String>,
        }
        let index = if self.fetch(WEIGHTS)?.is_none() { self.fetch(&format!("{WEIGHTS}.index.json"))? } else { None };
        let Some(path) = index else { return Ok(vec![self.require(WEIGHTS)?]) };
        let index: Index = serde_json::from_reader(crate::io::open_text(&path)?)
            .map_err(|error| Error::model(path.display(), format!("{error}; delete it and fetch it again")))?;
        let fetch = |name: String| match is_hub_name(&name) {
            true => self.require(&name),
            false => Err(Error::model(path.display(), format!("the shard {name:?} lies outside the model's folder"))),
        };
        BTreeSet::from_iter(index.weight_map.into_values()).into_iter().map(fetch).collect()
    }

    /// As [`fetch`](Self::fetch), for a file that the model must have.
    pub fn require(&self, file: &str) -> Result<PathBuf> {
        self.fetch(file)?.ok_or_else(|| Error::model(self, format!("it has no {file}; choose a model that has one")))
    }
}

impl FromStr for ModelSource {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let path = Path::new(text);
        if path.is_dir() {
            return Ok(Self::Folder(path.to_owned()));
        }
        if path.is_file() {
            return Err(Error::model(text, format!("this is a file; give the folder that holds {CONFIG}")));
        }
        let (id, revision) = text.split_once('@').map_or((text, None), |(id, revision)| (id, Some(revision)));
        let is_path = id.starts_with(['.', '/', '~']) || id.ends_with('/') || id.contains('\\');
        if is_path || id.matches('/').count() > 1 {
            return Err(Error::model(text, "no such folder; give an existing folder, or a hub id such as OWNER/NAME"));
        }
        if !is_hub_name(id) || !revision.is_none_or(is_hub_name) {
            return Err(Error::model(text, "not a folder or a hub id; write OWNER/NAME or OWNER/NAME@REVISION"));
        }
        Ok(Self::Hub { id: id.to_owned(), revision: revision.map(str::to_owned) })
    }
}

impl Display for ModelSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => write!(f, "{}", folder.display()),
            Self::Hub { id, revision: None } => write!(f, "{id}"),
            Self::Hub { id, revision: Some(revision) } => write!(f, "{id}@{revision}"),
        }
    }
}

/// Ids and revisions become paths in the cache, so no part may climb out of it.
fn is_hub_name(name: &str) -> bool {
    name.split('/').all(|part| {
        !part.is_empty() && !part.starts_with('.') && part.chars().all(|c| c.is_alphanumeric() || "-_.+".contains(c))
    })
}

/// One revision of a model in the cache. Its methods fail with the cause for an [`Error::Model`].
///
/// The cache is read directly because hf-hub's client loads TLS roots and starts a runtime before it looks there.
struct HubModel<'a> {
    id: &'a str,
    revision: &'a str,
    cache: PathBuf,
}

impl<'a> HubModel<'a> {
    fn new(id: &'a str, revision: Option<&'a str>) -> Self {
        Self { id, revision: revision.unwrap_or(DEFAULT_REVISION), cache: hf_hub::resolve_cache_dir() }
    }

    fn fetch(&self, file: &str) -> Result<Option<PathBuf>, String> {
        // hf-hub replaces a file's link after each download, which would pull it from under another thread.
        static DOWNLOADING: Mutex<()> = Mutex::new(());
        let _turn = DOWNLOADING.lock().unwrap_or_else(PoisonError::into_inner);

        if let Some(answer) = self.cached(file) {
            return Ok(answer);
        }
        if ARE_DOWNLOADS_FORBIDDEN.load(Ordering::Relaxed) {
            return Err(format!(
                "{file} is not in the cache, and a server downloads nothing; run `t2t models download`"
            ));
        } else if is_offline() {
            return Err(format!(
                "{file} is not in the cache at {} and HF_HUB_OFFLINE is set; \
                 unset it for one run, or give a folder that holds the model",
                self.cache.display()
            ));
        }
        if let Some(path) = self.download(file)? {
            return Ok(Some(path));
        }
        // The Hub's 404 for a missing file names the commit, and hf-hub records that. A mirror's 404 may not.
        if self.cached(file).is_none() {
            if file == CONFIG || self.download(CONFIG)?.is_none() {
                return Err(format!(
                    "the hub has no such model, or no revision `{}` of it; check both on the model's page",
                    self.revision
                ));
            }
            self.record_absence(file);
        }
        Ok(None)
    }

    fn folder(&self) -> PathBuf {
        self.cache.join(format!("models--{}", self.id.replace('/', "--")))
    }

    fn commit(&self) -> Option<String> {
        let is_commit = |name: &str| name.len() == 40 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_commit(self.revision) {
            return Some(self.revision.to_ascii_lowercase());
        }
        let named = fs::read_to_string(self.folder().join("refs").join(self.revision)).ok()?;
        is_commit(named.trim()).then(|| named.trim().to_owned())
    }

    fn absence_marker(&self, file: &str) -> Option<PathBuf> {
        Some(self.folder().join(".no_exist").join(self.commit()?).join(file))
    }

    /// What [`fetch`](Self::fetch) should answer, if the cache knows.
    fn cached(&self, file: &str) -> Option<Option<PathBuf>> {
        let path = self.folder().join("snapshots").join(self.commit()?).join(file);
        if path.is_file() {
            return Some(Some(path));
        }
        self.absence_marker(file)?.exists().then_some(None)
    }

    /// A failure here only costs a request on the next run.
    fn record_absence(&self, file: &str) {
        if let Some(marker) = self.absence_marker(file)
            && let Some(folder) = marker.parent()
        {
            let _ = fs::create_dir_all(folder).and_then(|()| fs::write(&marker, ""));
        }
    }

    /// `None` stands for a 404. hf-hub has no timeouts, so it runs on a thread that can be abandoned.
    fn download(&self, file: &str) -> Result<Option<PathBuf>, String> {
        let (sender, updates) = mpsc::channel();
        let transfer = Transfer {
            id: self.id.to_owned(),
            // Asking by commit keeps the files of a branch consistent with those already cached.
            revision: self.commit().unwrap_or_else(|| self.revision.to_owned()),
            file: file.to_owned(),
            cache: self.cache.clone(),
            updates: sender,
        };
        thread::Builder::new()
            .spawn(move || transfer.report(Update::Finished(transfer.run())))
            .map_err(|error| format!("cannot start to download {file}: {error}"))?;

        let mut patience = timeout("HF_HUB_ETAG_TIMEOUT", ANSWER_TIMEOUT);
        let mut bar: Option<ProgressBar> = None;
        let mut expected_bytes = 0;
        loop {
            match updates.recv_timeout(patience) {
                Ok(Update::Started { bytes }) => {
                    patience = timeout("HF_HUB_DOWNLOAD_TIMEOUT", STALL_TIMEOUT).max(STALL_TIMEOUT);
                    expected_bytes = bytes;
                    bar.get_or_insert_with(|| announce(&format!("{}/{file}", self.id), bytes));
                }
                Ok(Update::Received { bytes }) => bar.iter().for_each(|bar| bar.set_position(bytes)),
                Ok(Update::Finished(Ok(path))) => return keep_if_whole(path, expected_bytes).map(Some),
                Ok(Update::Finished(Err(HFError::EntryNotFound { .. }))) => return Ok(None),
                Ok(Update::Finished(Err(error))) => return Err(self.explain(file, &error)),
                Err(RecvTimeoutError::Timeout) => {
                    let seconds = patience.as_secs();
                    return Err(format!("cannot download {file}: no answer for {seconds} s; {NETWORK_REMEDY}"));
                }
                Err(RecvTimeoutError::Disconnected) => return Err(format!("the download of {file} died; run again")),
            }
        }
    }

    fn explain(&self, file: &str, error: &HFError) -> String {
        let causes = std::iter::successors(Some(error as &dyn std::error::Error), |&error| error.source());
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        let remedy = match error {
            // The Hub answers alike for a model that is private and for one that does not exist.
            HFError::AuthRequired { .. } | HFError::Forbidden { .. } => {
                return "no such folder, and the hub does not know this model or refuses access; check the spelling, \
                        and for a private or gated model accept its terms and set HF_TOKEN to a valid token"
                    .to_owned();
            }
            HFError::RateLimited { .. } => "wait a few minutes, or set HF_TOKEN for a higher limit".to_owned(),
            HFError::Url(_) => "set HF_ENDPOINT to a URL such as https://huggingface.co".to_owned(),
            HFError::Io(_) => format!("make {} writable with space to spare, or set HF_HOME", self.cache.display()),
            _ => NETWORK_REMEDY.to_owned(),
        };
        format!("cannot download {file}: {cause}; {remedy}")
    }
}

fn is_offline() -> bool {
    env::var("HF_HUB_OFFLINE").is_ok_and(|value| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str()))
}

fn timeout(variable: &str, default: Duration) -> Duration {
    env::var(variable).ok().and_then(|seconds| seconds.parse().ok()).map_or(default, Duration::from_secs)
}

/// hf-hub does not check the status of the transfer itself, so it would cache an error page as the file.
fn keep_if_whole(path: PathBuf, expected_bytes: u64) -> Result<PathBuf, String> {
    let bytes = fs::metadata(&path).map_err(|error| format!("{}: {error}", path.display()))?.len();
    if expected_bytes == 0 || bytes == expected_bytes {
        return Ok(path);
    }
    // The blob must go as well as its link, or the next run would link it again.
    let _ = fs::canonicalize(&path).and_then(fs::remove_file);
    let _ = fs::remove_file(&path);
    let file = path.file_name().unwrap_or_default().display();
    Err(format!("the download of {file} gave {bytes} bytes instead of {expected_bytes}; run again"))
}

/// A bar on a terminal, and one line elsewhere.
fn announce(name: &str, bytes: u64) -> ProgressBar {
    let mut stderr = std::io::stderr();
    if !stderr.is_terminal() {
        let _ = writeln!(stderr, "downloading {name} ({})", HumanBytes(bytes));
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("downloading {msg} {wide_bar} {bytes}/{total_bytes} {eta}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(bytes).with_style(style).with_message(name.to_owned()).with_finish(ProgressFinish::AndClear)
}

enum Update {
    Started { bytes: u64 },
    Received { bytes: u64 },
    Finished(HFResult<PathBuf>),
}

/// The download of one file, on its own thread.
#[derive(Clone)]
struct Transfer {
    id: String,
    revision: String,
    file: String,
    cache: PathBuf,
    updates: Sender<Update>,
}

impl Transfer {
    fn run(&self) -> HFResult<PathBuf> {
        // The builder reads HF_ENDPOINT and HF_TOKEN.
        let client = HFClient::builder().cache_dir(&self.cache).retry_max_attempts(RETRIES).build_sync()?;
        let (owner, name) = hf_hub::split_id(&self.id);
        let model = client.model(owner, name);
        loop {
            let request = model.download_file().filename(self.file.clone()).revision(self.revision.clone());
            match request.progress(Progress::new(self.clone())).send() {
                // Another process is downloading the same file.
                Err(HFError::CacheLockTimeout { .. }) => {}
                result => return result,
            }
        }
    }

    /// Nobody listens after a timeout.
    fn report(&self, update: Update) {
        let _ = self.updates.send(update);
    }
}

impl ProgressHandler for Transfer {
    fn on_progress(&self, event: &ProgressEvent) {
        let ProgressEvent::Download(event) = event else { return };
        self.report(match event {
            DownloadEvent::Start { total_bytes, .. } => Update::Started { bytes: *total_bytes },
            DownloadEvent::AggregateProgress { bytes_completed, .. } => Update::Received { bytes: *bytes_completed },
            DownloadEvent::Progress { files } => {
                Update::Received { bytes: files.iter().map(|file| file.bytes_completed).sum() }
            }
            DownloadEvent::Complete => return,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sources_print_as_they_were_written() {
        for text in ["bert-base-cased", "owner/name", "owner/name@v1.0", "owner/name@refs/pr/1", "."] {
            assert_eq!(text.parse::<ModelSource>().unwrap().to_string(), text);
        }
        assert_eq!(".".parse::<ModelSource>().unwrap(), ModelSource::Folder(".".into()));
    }

    #[test]
    fn bad_sources_say_what_is_wrong() {
        for (text, expected) in [
            ("./missing", "no such folder"),
            ("a/b/c", "no such folder"),
            ("Cargo.toml", "this is a file"),
            ("", "OWNER/NAME"),
            ("two words", "OWNER/NAME"),
            ("owner/name@", "OWNER/NAME"),
            ("owner/name@../up", "OWNER/NAME"),
        ] {
            let message = text.parse::<ModelSource>().unwrap_err().to_string();
            assert!(message.contains(expected), "{text}: {message}");
        }
    }

    #[test]
    fn the_cache_answers_for_commits_and_branches() {
        let cache = tempfile::tempdir().unwrap();
        let commit = "a".repeat(40);
        let folder = cache.path().join("models--owner--name");
        let config = folder.join("snapshots").join(&commit).join(CONFIG);
        for (path, content) in [(&config, "{}"), (&folder.join("refs/main"), &commit)] {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        for revision in [DEFAULT_REVISION, &commit] {
            let model = HubModel { id: "owner/name", revision, cache: cache.path().to_owned() };
            model.record_absence("vocab.txt");
            assert_eq!(model.cached(CONFIG), Some(Some(config.clone())));
            assert_eq!(model.cached("vocab.txt"), Some(None));
            assert_eq!(model.cached("tokenizer.json"), None);
        }
    }
}
