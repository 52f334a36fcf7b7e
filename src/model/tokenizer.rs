//! Words to word pieces.

use std::ops::Range;

use tokenizers::Model;
use tokenizers::models::ModelWrapper;
use tokenizers::models::bpe::BPE;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::pre_tokenizers::byte_level::ByteLevel;

use super::{Layout, ModelSource};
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
    /// Where the second text of a pair starts.
    pub second: Option<usize>,
}

impl Pieces {
    /// The piece of each row of `layout`.
    pub(super) fn spread(batch: &[&Self], layout: &Layout) -> Vec<usize> {
        layout.spread(0, batch.iter().map(|pieces| pieces.ids.iter().map(|&id| id as usize)))
    }
}

pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    /// In WordPiece a plain word that the vocabulary lists is its own piece, which spares the whole pipeline.
    is_word_piece: bool,
    /// T5 has none.
    open: Option<u32>,
    close: u32,
    /// RoBERTa and its kin put two between the texts of a pair.
    separators: usize,
    unknown: u32,
}

impl Tokenizer {
    /// `vocabulary` is the number of rows in the model's embedding table.
    pub fn load(source: &ModelSource, vocabulary: usize) -> Result<Self> {
        let broken = |error| Error::model(source, format!("its tokenizer cannot be read ({error}); fetch it again"));
        let mut inner = if let Some(path) = source.fetch("tokenizer.json")? {
            tokenizers::Tokenizer::from_file(path).map_err(broken)?
        } else if let Some(merges) = source.fetch("merges.txt")? {
            let pieces = BPE::from_file(&source.require("vocab.json")?.to_string_lossy(), &merges.to_string_lossy());
            let mut inner = tokenizers::Tokenizer::new(pieces.build().map_err(broken)?);
            inner.with_pre_tokenizer(Some(ByteLevel::default().add_prefix_space(false)));
            inner
        } else {
            let pieces = WordPiece::from_file(&source.require("vocab.txt")?.to_string_lossy()).build();
            let mut inner = tokenizers::Tokenizer::new(pieces.map_err(broken)?);
            let lowercase = inner.token_to_id("The").is_none();
            inner.with_normalizer(Some(BertNormalizer::new(true, true, None, lowercase))).map_err(broken)?;
            inner.with_pre_tokenizer(Some(BertPreTokenizer));
            inner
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
            open: special(["[CLS]", "<s>"]).ok(),
            separators: if inner.token_to_id("[SEP]").is_some() { 1 } else { 2 },
            close: special(["[SEP]", "</s>"])?,
            unknown: special(["[UNK]", "<unk>"])?,
            inner,
        })
    }

    pub fn encode<'a>(&self, words: impl IntoIterator<Item = &'a str>) -> Pieces {
        self.encode_capped(words, MOST_PIECES)
    }

    /// The pieces of running text, without marks, and the bytes of each.
    pub fn text_with_offsets(&self, text: &str) -> (Vec<u32>, Vec<(usize, usize)>) {
        let encoding = self.inner.encode(text, false).unwrap_or_default();
        (encoding.get_ids().to_vec(), encoding.get_offsets().to_vec())
    }

    pub fn text(&self, text: &str) -> Vec<u32> {
        self.inner.encode_fast(text, false).unwrap_or_default().get_ids().to_vec()
    }

    pub fn mask(&self) -> Option<u32> {
        ["[MASK]", "<mask>"].into_iter().find_map(|name| self.inner.token_to_id(name))
    }

    /// One text, or a pair, between the model's marks.
    pub fn marked(&self, first: &[u32], second: Option<&[u32]>) -> Pieces {
        let mut pieces = Pieces { ids: self.open.iter().chain(first).copied().collect(), ..Pieces::default() };
        if let Some(second) = second {
            pieces.ids.extend(std::iter::repeat_n(self.close, self.separators));
            pieces.second = Some(pieces.ids.len());
            pieces.ids.extend(second);
        }
        pieces.ids.push(self.close);
        pieces
    }

    /// Reads fewer pieces of the longest words if that is what it takes to fit. The words themselves must fit.
    pub fn encode_within(&self, words: &[&str], window: usize) -> Pieces {
        let attempts = (2..=MOST_PIECES).rev().map(|most| self.encode_capped(words.iter().copied(), most));
        let fitting = attempts.into_iter().find(|pieces| pieces.ids.len() <= window);
        fitting.unwrap_or_else(|| self.encode_capped(words.iter().copied(), 1))
    }

    fn encode_capped<'a>(&self, words: impl IntoIterator<Item = &'a str>, most_pieces: usize) -> Pieces {
        let mut pieces = Pieces { ids: Vec::with_capacity(64), words: Vec::with_capacity(48), second: None };
        pieces.ids.extend(self.open);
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
