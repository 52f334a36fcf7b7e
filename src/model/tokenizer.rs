//! Words to word pieces.

use std::ops::Range;

use tokenizers::Model;
use tokenizers::models::ModelWrapper;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;

use super::ModelSource;
use crate::error::{Error, Result};

/// The encoder reads this many pieces of a word. Only the likes of URLs have more, and their text stays whole.
const MOST_PIECES: usize = 16;

/// A sequence ready for an encoder.
#[derive(Clone, Debug, Default)]
pub struct Pieces {
    /// With the model's opening and closing marks.
    pub ids: Vec<u32>,
    /// Each word's place in `ids`. No range is empty.
    pub words: Vec<Range<usize>>,
}

pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    /// In WordPiece a plain word that the vocabulary lists is its own piece, which spares the whole pipeline.
    is_word_piece: bool,
    open: u32,
    close: u32,
    unknown: u32,
}

impl Tokenizer {
    /// `vocabulary` is the number of rows in the model's embedding table.
    pub fn load(source: &ModelSource, vocabulary: usize) -> Result<Self> {
        let broken = |error| Error::model(source, format!("its tokenizer cannot be read ({error}); fetch it again"));
        let mut inner = match source.fetch("tokenizer.json")? {
            Some(path) => tokenizers::Tokenizer::from_file(path).map_err(broken)?,
            None => {
                let pieces = WordPiece::from_file(&source.require("vocab.txt")?.to_string_lossy()).build();
                let mut inner = tokenizers::Tokenizer::new(pieces.map_err(broken)?);
                let lowercase = inner.token_to_id("The").is_none();
                inner.with_normalizer(Some(BertNormalizer::new(true, true, None, lowercase))).map_err(broken)?;
                inner.with_pre_tokenizer(Some(BertPreTokenizer));
                inner
            }
        };
        inner.with_padding(None).with_truncation(None).map_err(broken)?;
        // A "[SEP]" in the user's text is text.
        inner.set_encode_special_tokens(true);
        if inner.get_vocab_size(false) > vocabulary {
            return Err(Error::model(source, "its tokenizer has more pieces than its weights; fetch both again"));
        }
        let special = |names: [&str; 2]| {
            let id = names.iter().find_map(|name| inner.token_to_id(name));
            id.ok_or_else(|| Error::model(source, format!("its tokenizer has no {}; choose another model", names[0])))
        };
        Ok(Self {
            is_word_piece: matches!(inner.get_model(), ModelWrapper::WordPiece(_)),
            open: special(["[CLS]", "<s>"])?,
            close: special(["[SEP]", "</s>"])?,
            unknown: special(["[UNK]", "<unk>"])?,
            inner,
        })
    }

    pub fn encode<'a>(&self, words: impl IntoIterator<Item = &'a str>) -> Pieces {
        self.encode_capped(words, MOST_PIECES)
    }

    /// Reads fewer pieces of the longest words if that is what it takes to fit. The words themselves must fit.
    pub fn encode_within(&self, words: &[&str], window: usize) -> Pieces {
        let attempts = (2..=MOST_PIECES).rev().map(|most| self.encode_capped(words.iter().copied(), most));
        let fitting = attempts.into_iter().find(|pieces| pieces.ids.len() <= window);
        fitting.unwrap_or_else(|| self.encode_capped(words.iter().copied(), 1))
    }

    fn encode_capped<'a>(&self, words: impl IntoIterator<Item = &'a str>, most_pieces: usize) -> Pieces {
        let mut pieces = Pieces { ids: Vec::with_capacity(64), words: Vec::with_capacity(48) };
        pieces.ids.push(self.open);
        for word in words {
            let start = pieces.ids.len();
            self.push_word(word, &mut pieces.ids);
            // A word of invisible characters normalises to nothing.
            if pieces.ids.len() == start {
                pieces.ids.push(self.unknown);
            }
            pieces.ids.truncate(start + most_pieces);
            pieces.words.push(start..pieces.ids.len());
        }
        pieces.ids.push(self.close);
        pieces
    }

    fn push_word(&self, word: &str, ids: &mut Vec<u32>) {
        let is_plain = word.len() == 1 || word.bytes().all(|byte| byte.is_ascii_alphanumeric());
        if self.is_word_piece
            && is_plain
            && let Some(id) = self.inner.get_model().token_to_id(word)
        {
            ids.push(id);
        } else if let Ok(encoding) = self.inner.encode_fast(format!(" {word}"), false) {
            // The space marks the start of a word for byte-level vocabularies.
            ids.extend(encoding.get_ids());
        }
    }
}
