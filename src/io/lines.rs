//! Reading checked text in pieces, so that no line has to be held whole.

use std::io::{self, BufRead, ErrorKind};

/// Why reading stopped.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("not UTF-8 text (byte 0x{0:02X}); convert it to UTF-8, for example with iconv")]
    NotUtf8(u8),
    #[error("not text (it has a NUL byte); if it is UTF-16, save it with a byte order mark or as UTF-8")]
    Nul,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// What follows a piece of text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum After {
    MoreOfLine,
    NextLine,
    End,
}

pub(super) struct Lines {
    input: Box<dyn BufRead + Send>,
    /// The bytes of the current piece. Between reads, the start of a character that the last piece cut in two.
    bytes: Vec<u8>,
    after: After,
    /// The line of the last piece, counting from 1.
    number: usize,
    is_skipping: bool,
}

impl Lines {
    pub fn new(input: Box<dyn BufRead + Send>) -> Self {
        Self { input, bytes: Vec::new(), after: After::NextLine, number: 0, is_skipping: false }
    }

    pub fn number(&self) -> usize {
        self.number
    }

    pub fn is_done(&self) -> bool {
        self.after == After::End
    }

    /// Makes the next read start on a new line.
    pub fn skip_rest_of_line(&mut self) {
        self.is_skipping = self.after == After::MoreOfLine;
        self.bytes.clear();
    }

    pub fn skip_rest_of_input(&mut self) {
        self.after = After::End;
    }

    /// Adds to `text` what has arrived of the current line, with its line feed. On a fault, adds what precedes it.
    pub fn read_piece(&mut self, text: &mut String) -> Result<After, Fault> {
        self.read_bytes().inspect_err(|_| self.after = After::End)?;
        let (valid, fault) = match str::from_utf8(&self.bytes) {
            Ok(valid) => (valid, None),
            Err(error) => {
                let is_cut = error.error_len().is_none() && self.after == After::MoreOfLine;
                let valid = self.bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
                (valid, (!is_cut).then(|| Fault::NotUtf8(self.bytes[valid.len()])))
            }
        };
        let (valid, fault) = valid.split_once('\0').map_or((valid, fault), |(valid, _)| (valid, Some(Fault::Nul)));
        text.push_str(valid);
        self.bytes.drain(..valid.len());
        fault.map_or(Ok(self.after), Err)
    }

    fn read_bytes(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.is_skipping) {
            self.input.skip_until(b'\n')?;
            self.after = After::NextLine;
        }
        self.number += usize::from(self.after == After::NextLine);
        // Only what is buffered is taken: waiting for a line feed would hold back the sentences of a pipe.
        let len = loop {
            match self.input.fill_buf() {
                Ok(mut buffered) => break buffered.read_until(b'\n', &mut self.bytes)?,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        };
        self.input.consume(len);
        self.after = match self.bytes.last() {
            _ if len == 0 => After::End,
            Some(b'\n') => After::NextLine,
            _ => After::MoreOfLine,
        };
        Ok(())
    }
}
