//! Stopping part of the way through the inputs, and going on from there in another run.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::mpsc::channel;

use serde::{Deserialize, Deserializer, Serialize};

use super::document::Tracker;
use super::{Engine, Extracted};
use crate::document::Sentence;
use crate::error::{Error, Result};
use crate::io::Inputs;

/// A place in the inputs, with all that the results after it need of what came before. The default is the start.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bookmark {
    /// The sentences and errors before it.
    items: usize,
    /// The document that it lies in, to show that the inputs still read the same.
    doc: Option<Arc<str>>,
    /// As JSON.
    tracker: Option<String>,
    /// Of the file that it lies in. Those before need not be opened.
    file: Option<FileStart>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct FileStart {
    items: usize,
    files_after: usize,
}

impl Bookmark {
    pub(super) fn new(items: usize, doc: Option<Arc<str>>, tracker: &Tracker) -> Self {
        Self { items, doc, tracker: Some(serde_json::to_string(tracker).expect("a tracker is plain data")), file: None }
    }

    /// For a run that must read every file again, as one that copies their text does.
    pub fn rereading(self) -> Self {
        Self { file: None, ..self }
    }

    fn skip_to(&self, items: impl Iterator<Item = Result<Sentence>>, count: usize) -> Result<()> {
        let mut doc = None;
        for item in items.take(count) {
            doc = match item {
                Ok(sentence) => Some(sentence.doc),
                Err(Error::Input { .. }) => None,
                Err(error) => return Err(error),
            };
        }
        if self.doc.is_none() || doc == self.doc { Ok(()) } else { Err(cannot_resume("the inputs read differently")) }
    }
}

impl Engine {
    /// As [`extract`](Self::extract), but gives only the results after `from`. `on_read` is told the bytes read so far.
    pub fn extract_from<F: Fn(u64) + Send + 'static>(
        &self,
        mut inputs: Inputs,
        from: Bookmark,
        on_read: F,
    ) -> Result<impl Iterator<Item = Result<Extracted>> + use<F>> {
        let tracker = match &from.tracker {
            Some(tracker) => serde_json::from_str(tracker).map_err(|_| cannot_resume("the checkpoint is damaged"))?,
            None => Tracker::new(self.documents.is_some()),
        };
        let skipped = from.file.inspect(|file| inputs.skip_to_last(file.files_after + 1)).map_or(0, |file| file.items);
        let ((sender, receiver), mut items, mut unopened) = (channel(), skipped, None);
        let mut sentences = std::iter::from_fn(move || {
            let item = inputs.next()?;
            if unopened.replace(inputs.unopened()) != unopened {
                let _ = sender.send(FileStart { items, files_after: inputs.unopened() });
            }
            items += 1;
            on_read(inputs.bytes_read());
            Some(item)
        });
        from.skip_to(&mut sentences, from.items - skipped)?;

        let mut starts = VecDeque::<FileStart>::new();
        Ok(self.extract_after(tracker, sentences).map(move |mut extracted| {
            if let Ok(Extracted::Pause { bookmark: Some(bookmark), .. }) = &mut extracted {
                // Reading is ahead of the results.
                starts.extend(receiver.try_iter());
                starts.drain(..starts.partition_point(|start| start.items < bookmark.items).saturating_sub(1));
                bookmark.file = starts.front().copied().filter(|start| start.items <= bookmark.items);
            }
            extracted
        }))
    }
}

fn cannot_resume(cause: &str) -> Error {
    Error::Options(format!("cannot resume: {cause}; leave out --resume to start again"))
}

/// Reads counts by language. The few names are leaked, once in a run.
pub(super) fn languages<'de, D: Deserializer<'de>>(saved: D) -> Result<BTreeMap<&'static str, usize>, D::Error> {
    Ok(BTreeMap::<String, _>::deserialize(saved)?.into_iter().map(|(name, count)| (&*name.leak(), count)).collect())
}
