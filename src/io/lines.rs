//! Reading checked text in pieces, so that no line has to be held whole.

use std::io::{self, BufRead, ErrorKind};

use super::limits::check_size;

/// Why reading stopped.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("not UTF-8 text (byte 0x{0:02X}); give its --encoding, such as windows-1252")]
    NotUtf8(u8),
    #[error("not text (it has a NUL byte); if it is UTF-16, give --encoding utf-16le")]
    Nul,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// The text that starts `bytes`, and the fault that ends it before they end.
pub(super) fn checked(bytes: &[u8]) -> (&str, Option<Fault>) {
    let (valid, fault) = match str::from_utf8(bytes) {
        Ok(valid) => (valid, None),
        Err(error) => (
            bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()),
            Some(Fault::NotUtf8(bytes[error.valid_up_to()])),
        ),
    };
    valid.split_once('\0').map_or((valid, fault), |(valid, _)| (valid, Some(Fault::Nul)))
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
    /// The last piece ended in a carriage return, to which a line feed may yet belong.
    is_after_return: bool,
}

impl Lines {
    pub fn new(input: Box<dyn BufRead + Send>) -> Self {
        Self { input, bytes: Vec::new(), after: After::NextLine, number: 0, is_skipping: false, is_after_return: false }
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

    /// The next line, without its end. After a fault, the next read starts on the line that follows.
    pub fn read_line(&mut self, max_bytes: u64) -> Result<String, String> {
        let mut line = String::new();
        loop {
            let after = self.read_piece(&mut line).map_err(|fault| fault.to_string());
            let after = after.and_then(|after| check_size("the line", line.len() as u64, max_bytes).map(|()| after));
            if after.inspect_err(|_| self.skip_rest_of_line())? != After::MoreOfLine {
                line.truncate(line.trim_end_matches(['\r', '\n']).len());
                return Ok(line);
            }
        }
    }

    /// Adds to `text` what has arrived of the current line, with its end. On a fault, adds what precedes it.
    pub fn read_piece(&mut self, text: &mut String) -> Result<After, Fault> {
        while self.is_skipping {
            self.read_bytes().inspect_err(|_| self.after = After::End)?;
            self.skip_rest_of_line();
        }
        self.read_bytes().inspect_err(|_| self.after = After::End)?;
        let (valid, fault) = checked(&self.bytes);
        let is_cut = self.after == After::MoreOfLine
            && str::from_utf8(&self.bytes[valid.len()..])
                .is_err_and(|e| e.valid_up_to() == 0 && e.error_len().is_none());
        text.push_str(valid);
        self.bytes.drain(..valid.len());
        fault.filter(|_| !is_cut).map_or(Ok(self.after), Err)
    }

    fn read_bytes(&mut self) -> io::Result<()> {
        self.number += usize::from(self.after == After::NextLine);
        // Only what is buffered is taken: waiting for a line feed would hold back the sentences of a pipe.
        while let Err(error) = self.input.fill_buf() {
            if error.kind() != ErrorKind::Interrupted {
                return Err(error);
            }
        }
        let buffered = self.input.fill_buf()?;
        let end = || buffered.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
        let len;
        (len, self.after) = match buffered {
            [] => (0, After::End),
            [first, ..] if self.is_after_return => (usize::from(*first == b'\n'), After::NextLine),
            _ => match end().map(|end| (end, &buffered[end..])) {
                Some((end, [b'\r', b'\n', ..])) => (end + 2, After::NextLine),
                None | Some((_, [b'\r'])) => (buffered.len(), After::MoreOfLine),
                Some((end, _)) => (end + 1, After::NextLine),
            },
        };
        self.is_after_return = self.after == After::MoreOfLine && buffered.ends_with(b"\r");
        self.bytes.extend(&buffered[..len]);
        self.input.consume(len);
        Ok(())
    }
}
