//! Tests of reading real files.

use std::fs;
use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;

use super::read::{self, Input, Isolation};
use super::reader::Reader;
use super::*;
use crate::document::Sentence;
use crate::error::Result;

/// A sentence as `DOC INDEX@OFFSET TEXT`, and an error as `! PLACE`, with `root` left out.
fn describe(items: impl Iterator<Item = Result<Sentence>>, root: &Path) -> Vec<String> {
    let lines = items.map(|item| match item {
        Ok(sentence) => format!("{} {}@{} {}", sentence.doc, sentence.index, sentence.char_start, sentence.text),
        Err(error) => format!("! {}", error.to_string().split(": ").next().unwrap()),
    });
    lines.map(|line| line.replace(&root.join("").display().to_string(), "").replace('\\', "/")).collect()
}

fn read(bytes: &[u8], format: InputFormat, buffer_bytes: usize) -> Vec<String> {
    let bytes = Box::new(Trickle(Cursor::new(bytes.to_vec()), buffer_bytes));
    let options = InputOptions { input_format: format, ..InputOptions::default() };
    let input = Input { name: "f".into(), bytes, file: None, options, reads_mentions: false };
    let mut reader = Reader::default();
    reader.start(read::pieces(input, &Isolation::default()).unwrap());
    describe(reader, Path::new("root"))
}

/// Gives at most so many bytes at a time.
struct Trickle(Cursor<Vec<u8>>, usize);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let len = buffer.len().min(self.1);
        self.0.read(&mut buffer[..len])
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn each_format_reads_the_same_however_reads_fall() {
    use InputFormat::*;
    let cases: [(InputFormat, &[u8], &[&str]); 10] = [
        (Text, b"", &[]),
        (Text, "🚀 Up.\r\nIt flew\naway".as_bytes(), &["f 0@0 🚀 Up.", "f 1@7 It flew\naway"]),
        (Text, b"It ran.\nCaf\xE9 shut.\nIt sank.", &["f 0@0 It ran.", "! f:2"]),
        (Text, b"It ran. So\0", &["! f:1"]),
        (Text, b"Caf\xC3", &["! f:1"]),
        (Lines, b"It ran. It sank\r\n\n  We left", &["f:1 0@0 It ran.", "f:1 1@8 It sank", "f:3 0@2 We left"]),
        (Lines, b"a \xFF b\n\xC3\nWe left\n", &["! f:1", "! f:2", "f:3 0@0 We left"]),
        (Lines, b"Go\r\rRun\r\n\xFF\r\nSit\r", &["f:1 0@0 Go", "f:3 0@0 Run", "! f:4", "f:5 0@0 Sit"]),
        (Tokens, b"It ran . It sank\n\n\0 a\n We left\r\n", &["f:1 0@0 It ran . It sank", "! f:3", "f:4 0@1 We left"]),
        (
            Jsonl,
            br#"{"id": "a", "text": "It ran. It sank.", "year": 1}

                {"id": 7, "text": " Go"}
                {"id": "b", "text": "cut
                ["c", "an array"]
                {"id": "d"}
                {"id": [], "text": "Go"}
                {"text": "Go"}"#,
            &["a 0@0 It ran.", "a 1@8 It sank.", "7 0@1 Go", "! f:4", "! f:5", "! f:6", "! f:7", "f:8 0@0 Go"],
        ),
    ];
    for (format, bytes, expected) in cases {
        for buffer_bytes in [1, 2, 3, 7, 4096] {
            assert_eq!(read(bytes, format, buffer_bytes), expected, "{format:?} in reads of {buffer_bytes}");
        }
    }
}

#[test]
fn a_line_over_the_limit_is_refused_and_the_next_is_read() {
    let text = "a ".repeat(100_000) + "\nWe left";
    assert_eq!(read(text.as_bytes(), InputFormat::Tokens, 4096), ["! f:1", "f:2 0@0 We left"]);
}

#[test]
fn folders_are_read_in_order_past_bad_files() {
    let root = tempfile::tempdir().unwrap();
    let utf16: Vec<_> = "\u{FEFF}Café".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [(&str, &[u8]); 8] = [
        (".git/config", b"Hidden"),
        (".notes", b"Hidden"),
        ("a/bom.txt", "\u{FEFF}Marked".as_bytes()),
        ("a/utf16.txt", &utf16),
        ("b.JSONL.gz", &gzip(br#"{"id": "packed", "text": "Go"}"#)),
        ("c.gz", &gzip(b"Cut short")[..12]),
        ("d.png", b"\x89PNG"),
        ("e.txt", b""),
    ];
    for (name, bytes) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let paths = [root.path().join("missing"), root.path().to_owned(), root.path().join(".notes")];
    let mut inputs = Inputs::new(&paths, &InputOptions::default());
    assert_eq!(inputs.files().len(), 7);
    assert_eq!(
        describe(&mut inputs, root.path()),
        [
            "! missing",
            "a/bom.txt 0@0 Marked",
            "a/utf16.txt 0@0 Café",
            "packed 0@0 Go",
            "! c.gz:1",
            "! d.png",
            ".notes 0@0 Hidden"
        ]
    );
    assert_eq!(Some(inputs.bytes_read()), inputs.total_bytes());
    assert!(open_text(root.path()).is_err());
}

#[test]
fn standard_input_has_no_size_and_inputs_can_move_to_a_thread() {
    for paths in [vec![], vec![PathBuf::from("-")]] {
        let inputs = Inputs::new(&paths, &InputOptions::default());
        assert_eq!(std::thread::spawn(move || inputs.total_bytes()).join().unwrap(), None);
    }
}
