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
            inner.with_decoder(Some(ByteLevel::default()));
            inner
        } else {
            let pieces = WordPiece::from_file(&source.require("vocab.txt")?.to_string_lossy()).build();
            let mut inner = tokenizers::Tokenizer::new(pieces.map_err(broken)?);
            let lowercase = inner.token_to_id("The").is_none();
            inner.with_normalizer(Some(BertNormalizer::new(true, true, None, lowercase))).map_err(broken)?;
            inner.with_pre_tokenizer(Some(BertPreTokenizer));
            inner.with_decoder(Some(tokenizers::decoders::wordpiece::WordPiece::default()));
            inner
        };
        inner.with_padding(None).with_truncation(None).map_err(broken)?;
        // A "[SEP]" in the user's text is text.
        inner.set_encode_special_tokens(true);
        if inner.get_vocab_size(false) > vocabulary {
            return Err(Error::model(source, "its tokenizer has more pieces than its weights; fetch both again"));
        }
        let special = |names: &[&str]| {
            let id = names.iter().find_map(|name| inner.token_to_id(name));
            id.ok_or_else(|| Error::model(source, format!("its tokenizer has no {}; choose another model", names[0])))
        };
        let close = special(&["[SEP]", "</s>", "<|endoftext|>", "<|end_of_text|>"])?;
        Ok(Self {
            is_word_piece: matches!(inner.get_model(), ModelWrapper::WordPiece(_)),
            open: special(&["[CLS]", "<s>"]).ok(),
            separators: if inner.token_to_id("[SEP]").is_some() { 1 } else { 2 },
            close,
            unknown: special(&["[UNK]", "<unk>"]).unwrap_or(close),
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

    /// T5's mark for the gap with this number.
    pub fn sentinel(&self, number: usize) -> Option<u32> {
        self.inner.token_to_id(&format!("<extra_id_{number}>"))
    }

    /// What a causal model's tokenizer puts before any text, which for many is nothing.
    pub fn leading_marks(&self) -> Vec<u32> {
        let encoding = self.inner.encode_fast("a", true).unwrap_or_default();
        let marked = encoding.get_ids().iter().zip(encoding.get_special_tokens_mask());
        marked.take_while(|&(_, &is_mark)| is_mark == 1).map(|(&id, _)| id).collect()
    }

    /// The pieces of `text` when it follows other words. Some tokenizers put a space before what they read alone.
    pub fn continuation(&self, text: &str) -> Vec<u32> {
        let joined = text.starts_with(' ').then(|| self.text(&format!("a{text}")));
        joined
            .and_then(|joined| Some(joined.strip_prefix(&self.text("a")[..])?.to_vec()))
            .unwrap_or_else(|| self.text(text))
    }

    /// The pieces of running text, and for each the number of its word.
    pub fn text_with_words(&self, text: &str) -> (Vec<u32>, Vec<Option<u32>>) {
        let encoding = self.inner.encode(text, false).unwrap_or_default();
        (encoding.get_ids().to_vec(), encoding.get_word_ids().to_vec())
    }

    /// Whether the pieces say all of the text that they came from.
    pub fn spells(&self, ids: &[u32]) -> bool {
        !ids.is_empty() && !ids.contains(&self.unknown)
    }

    /// Pairs of pieces that differ only in that the first starts with a space. WordPiece has none.
    pub fn twins(&self) -> Vec<[u32; 2]> {
        let all = self.inner.get_vocab(false);
        all.iter().filter_map(|(piece, &id)| Some([id, *all.get(piece.strip_prefix(['Ġ', '▁'])?)?])).collect()
    }

    pub fn decode(&self, ids: &[u32]) -> String {
        self.inner.decode(ids, false).unwrap_or_default()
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
