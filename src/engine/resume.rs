//! Stopping part of the way through a stream of sentences, and going on from there in another run.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use serde::{Deserialize, Serialize};

use super::{Engine, Extracted};
use crate::document::Sentence;
use crate::error::{Error, Result};
use crate::text::{Verdict, screen};

/// A place in a stream, with all that the results after it need of what came before. The default is the start.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bookmark {
    /// The sentences and errors before it.
    items: usize,
    /// The document of the last of those, to show that the stream is the same.
    doc: Option<Arc<str>>,
    sentences: usize,
    not_prose: usize,
}

impl Engine {
    /// As [`extract`](Self::extract), but gives only the results after `from`. Some come with a bookmark for after them.
    pub fn extract_from<I>(
        &self,
        sentences: I,
        from: Bookmark,
    ) -> impl Iterator<Item = (Result<Extracted>, Option<Bookmark>)> + use<I>
    where
        I: Iterator<Item = Result<Sentence>> + Send + 'static,
    {
        let ((sender, receiver), mut ends) = (channel(), VecDeque::new());
        let marked = Marked { items: sentences, to_skip: from.items, here: from.clone(), open: 0, ends: sender };
        self.extract(marked).map(move |mut extracted| {
            let mut bookmark = None;
            match &mut extracted {
                Ok(Extracted::Pause { sentences, not_prose }) => {
                    (*sentences, *not_prose) = (*sentences + from.sentences, *not_prose + from.not_prose);
                }
                Ok(Extracted::End { doc, sentences }) => {
                    ends.extend(receiver.try_iter());
                    let is_own = |(end, _): &(Bookmark, _)| end.doc.as_ref().is_some_and(|name| Arc::ptr_eq(name, doc));
                    let end = ends.iter().position(is_own).and_then(|place| ends.drain(..=place).next_back());
                    // A sentence that the models refuse ends its document early, and the rest is still to come.
                    bookmark = end.filter(|(_, read)| read == sentences).map(|(end, _)| end);
                }
                _ => {}
            }
            (extracted, bookmark)
        })
    }
}

/// Passes over what is done, and sends a bookmark and a count of sentences after each document of the rest.
struct Marked<I> {
    items: I,
    to_skip: usize,
    here: Bookmark,
    /// The sentences of the current document so far.
    open: usize,
    ends: Sender<(Bookmark, usize)>,
}

impl<I: Iterator<Item = Result<Sentence>>> Marked<I> {
    fn skip_done(&mut self) -> Result<()> {
        let mut doc = None;
        for _ in 0..std::mem::take(&mut self.to_skip) {
            doc = match self.items.next() {
                Some(Ok(sentence)) => Some(sentence.doc),
                None | Some(Err(Error::Input { .. })) => None,
                Some(Err(error)) => return Err(error),
            };
        }
        let changed = "cannot resume: the inputs no longer read as they did; leave out --resume to start again";
        if doc == self.here.doc { Ok(()) } else { Err(Error::Options(changed.into())) }
    }
}

impl<I: Iterator<Item = Result<Sentence>>> Iterator for Marked<I> {
    type Item = Result<Sentence>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.to_skip > 0
            && let Err(error) = self.skip_done()
        {
            return Some(Err(error));
        }
        let item = self.items.next();
        let sentence = item.as_ref().and_then(|item| item.as_ref().ok());
        if self.open > 0 && sentence.is_none_or(|sentence| sentence.index == 0) {
            let _ = self.ends.send((self.here.clone(), std::mem::take(&mut self.open)));
        }
        self.here.items += 1;
        if let Some(sentence) = sentence {
            if self.open == 0 {
                self.here.doc = Some(sentence.doc.clone());
            }
            self.open += 1;
            self.here.sentences += 1;
            self.here.not_prose += usize::from(sentence.given.is_none() && screen(sentence) == Verdict::NotProse);
        }
        item
    }
}
