//! Reading documents. Through the library they are read on a thread, and through the binary in a child process.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use serde_json::Value;
use t2t::document::{Hints, Sentence};
use t2t::io::{InputOptions, Inputs};
use t2t::text::{screen, sentences};
use t2t::triple::Triple;

use crate::common::{run, slots, t2t, write};

const GOOD: &str = "Marie Curie discovered radium.";

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/documents").join(name)
}

/// Sentences as `DOC TEXT` and errors as `! MESSAGE`, with the folder left out.
fn described(inputs: Inputs, folder: &Path) -> Vec<String> {
    let lines = inputs.map(|item| item.map_or_else(|error| format!("! {error}"), |s| format!("{} {}", s.doc, s.text)));
    lines.map(|line| line.replace(&folder.join("").display().to_string(), "")).collect()
}

/// An expected error need only start the message.
#[track_caller]
fn assert_reads_with(options: &InputOptions, name: &str, content: impl AsRef<[u8]>, expected: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    let found = described(Inputs::new(&[write(folder.path(), name, content)], options), folder.path());
    let agrees = |(found, expected): (&String, &&str)| {
        found == expected || (found.starts_with('!') && found.starts_with(expected))
    };
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(agrees),
        "{found:#?}\nis not {expected:#?}"
    );
}

#[track_caller]
fn assert_reads(name: &str, content: impl AsRef<[u8]>, expected: &[&str]) {
    assert_reads_with(&InputOptions::default(), name, content, expected);
}

#[track_caller]
fn assert_text(name: &str, content: impl AsRef<[u8]>, sentences: &[&str]) {
    let expected = Vec::from_iter(sentences.iter().map(|text| format!("{name} {text}")));
    assert_reads(name, content, &Vec::from_iter(expected.iter().map(String::as_str)));
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn docx(body: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("word/document.xml", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(format!("<w:document><w:body>{body}</w:body></w:document>").as_bytes()).unwrap();
    archive.finish().unwrap().into_inner()
}

/// A page for each content. Any of them can draw `/Form` and the picture `/Scan`.
fn pdf(contents: &[&[u8]], form: &str) -> Vec<u8> {
    use pdf_extract::{Document, Object, Stream, dictionary};
    let mut document = Document::with_version("1.5");
    let font = dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica", "Encoding" => "WinAnsiEncoding" };
    let form = document.add_object(Stream::new(dictionary! { "Subtype" => "Form" }, form.into()));
    let scan = document
        .add_object(Stream::new(dictionary! { "Subtype" => "Image", "Width" => 1700, "Height" => 2200 }, vec![]));
    let resources = dictionary! { "Font" => dictionary! { "F" => font }, "XObject" => dictionary! { "Form" => form, "Scan" => scan } };
    let root = document.new_object_id();
    let pages = contents.iter().map(|content| {
        let mut packed = ZlibEncoder::new(Vec::new(), Compression::fast());
        packed.write_all(content).unwrap();
        let content =
            document.add_object(Stream::new(dictionary! { "Filter" => "FlateDecode" }, packed.finish().unwrap()));
        Object::from(document.add_object(dictionary! { "Type" => "Page", "Parent" => root, "Contents" => content }))
    });
    let pages = Vec::from_iter(pages);
    document.set_object(
        root,
        dictionary! { "Type" => "Pages", "Count" => pages.len() as i64, "Kids" => pages, "Resources" => resources },
    );
    let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => root });
    document.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

/// The content of a page with these lines.
fn typeset(lines: &[&str]) -> Vec<u8> {
    let shown = String::from_iter(lines.iter().map(|line| format!("({line}) ' ")));
    format!("BT /F 10 Tf 12 TL 72 600 Td {shown} ET").into()
}

#[test]
fn an_article_gives_the_same_triples_in_every_format() {
    let folder = tempfile::tempdir().unwrap();
    let names = ["article.txt", "article.md", "article.html", "article.docx", "columns.pdf", "printed.pdf"];
    let copy = folder.path().join("text.jsonl");
    let triples =
        run(t2t("extract --threads 1 --text-out").arg(&copy).args(names.map(fixture)), "").succeeded().triples();
    let texts = Vec::from_iter(
        fs::read_to_string(copy).unwrap().lines().map(|line| serde_json::from_str::<Value>(line).unwrap()),
    );
    assert_eq!(texts.len(), names.len());
    let of = |name: &'static str| triples.iter().filter(move |triple| triple.doc.ends_with(name));
    let plain: HashSet<_> = of(names[0]).map(slots).collect();
    assert!(plain.len() > 50);
    for (name, text) in names.into_iter().zip(texts) {
        // Only the other formats have the footnote.
        let (notes, found): (HashSet<_>, HashSet<_>) = of(name).map(slots).partition(|slots| slots[1] == "keeps");
        assert_eq!(notes.is_empty(), name == names[0], "{name}");
        let different = Vec::from_iter(plain.symmetric_difference(&found));
        assert!(different.len() * 20 <= plain.len(), "{name}: {different:?}");

        let chars = Vec::from_iter(text["text"].as_str().unwrap().chars());
        for Triple { doc, sentence, page, .. } in of(name) {
            assert_eq!(text["id"], **doc);
            assert_eq!(String::from_iter(&chars[sentence.start..sentence.end]), sentence.text);
            assert_eq!(page.is_some(), name.ends_with(".pdf"));
        }
    }
}

#[test]
fn a_sentence_has_the_page_on_which_it_starts() {
    let folder = tempfile::tempdir().unwrap();
    let first =
        typeset(&["The mill at Oster closed in the spring. A well-", "known baker from the north bought the ware-"]);
    let path = write(
        folder.path(),
        "a.pdf",
        pdf(&[&first, &typeset(&["house. It reopened."]), b"", b"/Form Do"], "BT /F 10 Tf (It sank.) Tj ET"),
    );
    let found = Inputs::new(&[path], &InputOptions::default()).map(Result::unwrap).map(|s| (s.page.unwrap(), s.text));
    let expected = [
        (1, "The mill at Oster closed in the spring."),
        (1, "A well-known baker from the north bought the warehouse."),
        (2, "It reopened."),
        (4, "It sank."),
    ];
    assert_eq!(Vec::from_iter(found), expected.map(|(page, text)| (page, text.to_owned())));
}

#[test]
fn a_page_that_cannot_be_read_is_named_and_the_others_are_kept() {
    let good = typeset(&["It ran."]);
    assert_reads(
        "a.pdf",
        pdf(&[&good, b"/Scan Do"], ""),
        &["a.pdf It ran.", "! a.pdf: page 2: a picture with no text"],
    );
    // Text with no font makes the library panic.
    assert_reads("a.pdf", pdf(&[b"BT (Go) Tj ET", &good], ""), &["a.pdf It ran.", "! a.pdf: page 1: it is damaged"]);
    assert_reads("a.pdf", pdf(&[b""], ""), &["! a.pdf: it has no text"]);
    assert_reads("a.pdf", &pdf(&[&good], "")[..200], &["! a.pdf: cannot be read as PDF"]);
}

#[test]
fn markup_gives_the_text_that_a_reader_sees() {
    let page = "<body class=sidebar><header>Site</header><div class=menu>Home</div><main><header><h1>Mills</h1></header>\
        <p>It <del>never</del> r<b>an</b>.<sup><a href=#n>1</a></sup> It has 10<sup>6</sup>&nbsp;ca&shy;ts.<p hidden>No</p>\
        <table><tr><td>Oster<td>Ghent</table><ul><li>rye<li>oats</ul><script>No</script></main>";
    assert_text("a.html", page, &["Mills", "It ran.", "It has 10⁶ cats.", "Oster", "Ghent", "rye", "oats"]);
    assert_text("a.htm", b"<meta charset=iso-8859-1><p>Caf\xE9", &["Café"]);
    assert_text("a.xhtml", "<?xml version='1.0'?><html><head><script src='a'/></head><body>Go</body></html>", &["Go"]);
    assert_reads("a.html", "<script>draw()</script>", &["! a.html: it has no text"]);
    assert_text("saved", "<!DOCTYPE html><p>Go", &["Go"]);

    let notes = "---\r\ntitle: No\r\n---\r\nIt ~~never~~ *ran*\r\nto [Oster](a.md).[^1]\r\n\r\n---\r\nKept\r\n---\r\n\
        <div>It <b>sank</b></div>\r\n\r\n- rye\r\n  - oats\r\n\r\n[^1]: A note.";
    assert_text("a.md", notes, &["It ran to Oster.", "Kept", "It sank", "rye", "oats", "A note."]);
}

#[test]
fn a_word_document_is_read_with_its_changes_accepted() {
    let text = |text: &str| format!("<w:r><w:t>{text}</w:t></w:r>");
    let text_box = format!("<w:txbxContent><w:p>{}</w:p></w:txbxContent>", text("A box."));
    let body = [
        "<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>",
        &text("Quill &amp; Am"),
        &format!("<w:moveFrom>{}</w:moveFrom></w:p><w:p><w:ins>{}</w:ins>", text("No"), text("es ")),
        &format!("<w:r><mc:Choice>{text_box}</mc:Choice><mc:Fallback>{text_box}</mc:Fallback></w:r>"),
        "<w:r><w:rPr><w:vanish/></w:rPr><w:t>No</w:t></w:r><w:r><w:instrText>PAGE</w:instrText></w:r>",
        "<w:r><w:t>co</w:t><w:noBreakHyphen/><w:t>own it.</w:t></w:r></w:p>",
    ];
    assert_text("a.docx", docx(&body.concat()), &["Quill & Ames co-own it.", "A box."]);
}

#[test]
fn tables_are_read_as_people_save_them() {
    let expected = ["a It ran, \"fast\".", "b Café"];
    let clean = "id,text\na,\"It ran, \"\"fast\"\".\"\nb,Café\n";
    let saved = [
        clean.into(),
        format!("\u{FEFF}{}", clean.replace('\n', "\r\n")).into(),
        clean.replace('\n', "\r").into(),
        Vec::from_iter(format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes)),
        "sep=;\nMills, 2020;;\n;;\n ID ;Year;TEXT\na;1;\"It ran, \"\"fast\"\".\"\n;;\n\nb;2;Café;".into(),
        "text\tid\nIt ran, \"fast\".\ta\nCafé\tb".into(),
    ];
    saved.iter().for_each(|content| assert_reads("a.csv", content, &expected));
    assert_reads("a.csv.gz", gzip(clean.as_bytes()), &expected);
    assert_reads("a.csv.zst", zstd::encode_all(clean.as_bytes(), 1).unwrap(), &expected);
    assert_reads("a.csv", "text\r\n\r\n\"It\r\nran\"\r\nRye, oats", &["a.csv:3 It\r\nran", "a.csv:5 Rye, oats"]);
    assert_reads("a.tsv", "id\ttext\na\t\"Go\nb\t\"Why?\" she asked", &["a \"Go", "b \"Why?\" she asked"]);

    let [text_field, id_field, encoding] = ["body text", "key", "latin-1"].map(|name| Some(name.to_owned()));
    let options = InputOptions { text_field, id_field, encoding, ..InputOptions::default() };
    assert_reads_with(&options, "a.csv", b"Key,Body_Text\n7,Caf\xE9", &["7 Café"]);
    assert_reads_with(
        &options,
        "a.json",
        r#"[{"key": 7, "body text": "Go"}, {"body text": "Go"}]"#,
        &["7 Go", "! a.json#2"],
    );
}

#[test]
fn a_bad_record_is_named_and_the_others_are_kept() {
    let table = b"id,text\na,Rye, oats\nb,\"Open\nc,Go\nd,Caf\xE9\ne\n";
    let errors = ["! a.csv:2: the row has 3", "! a.csv:3: a quoted cell", "c Go", "! a.csv:5: not UTF-8", "! a.csv:6"];
    assert_reads("a.csv", table, &errors);
    assert_reads(
        "a.csv",
        "kind;body\ntext;Go",
        &[r#"! a.csv: no column is named "text"; give --text-field one of ["kind", "body"]"#],
    );
    assert_reads("a.csv", "text,text\nGo,Run", &["! a.csv: two fields"]);
    assert_reads(
        "a.json",
        "[{\"text\": 1},\n{\"text\": \"Go\"},\n{\"text\" 2}]",
        &["! a.json#1", "a.json#2 Go", "! a.json:3"],
    );
    assert_reads("a.json", r#"[{"text": "Go"}"#, &["a.json#1 Go", "! a.json:1: the file ends"]);
}

#[test]
fn records_give_hints() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "a.csv", "Subject,relation,date,text\nOster,,2020-01-02,Go. Run.");
    write(folder.path(), "b.jsonl", r#"{"subject": "Oster", "relation": [], "date": "2020-01-02", "text": "Go"}"#);
    let hints = Hints { subject: Some("Oster".into()), relation: None, date: Some("2020-01-02".into()) };
    let found = Inputs::new(&[folder.path().into()], &InputOptions::default()).map(|sentence| sentence.unwrap().hints);
    assert_eq!(Vec::from_iter(found), vec![Some(hints.into()); 3]);
}

#[test]
fn a_treebank_keeps_its_words() {
    let word = |id: &str, form: &str, misc: &str| format!("{id}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{misc}\n");
    let first = [
        ("1-2", "Don't", "_"),
        ("1", "Do", "_"),
        ("2", "n't", "_"),
        ("2.1", "x", "_"),
        ("3", "re-run", "SpaceAfter=No"),
        ("4", ".", "_"),
    ];
    let first = String::from_iter(first.map(|(id, form, misc)| word(id, form, misc)));
    let go = word("1", "Go", "_");
    let treebank =
        format!("# newdoc id = a\n{first}\n1 bad\n\n{go}\n# newdoc id = b\n# text = Go!\n{go}{}", word("2", "!", "_"));
    assert_reads("a.conllu", &treebank, &["a Don't re-run.", "a Go", "! a.conllu:9: CoNLL-U has 10", "b Go!"]);
    let folder = tempfile::tempdir().unwrap();
    let found =
        Vec::from_iter(Inputs::new(&[write(folder.path(), "a.conllu", treebank)], &InputOptions::default()).flatten());
    assert_eq!(Vec::from_iter(found[0].words()), ["Do", "n't", "re-run", "."]);
    assert_eq!(Vec::from_iter(found.iter().map(|s| (s.index, s.char_start))), [(0, 0), (1, 14), (0, 0)]);
}

#[test]
fn colour_codes_count_as_space() {
    let plain = "Dr. Ames met Quill, Okafor, Aune. It closed. So did we.";
    let coloured = String::from_iter(plain.split(' ').map(|word| format!("\u{1B}[1;38;5;196m{word}\u{1B}(B\u{1B}[m ")));
    let read = |text| {
        Vec::from_iter(sentences("a", text).iter().map(|s: &Sentence| (Vec::from_iter(s.words()).join(" "), screen(s))))
    };
    assert_eq!(read(&coloured), read(plain));
    assert_text("a.md", "It \u{1B}[31mran\u{1B}[0m off.", &["It ran off."]);
}

#[test]
fn a_folder_names_what_it_cannot_read_and_a_pattern_chooses() {
    let folder = tempfile::tempdir().unwrap();
    let files: [(&str, &[u8]); 7] = [
        ("README", b"Go"),
        ("a.css", b"p { margin: 0 }"),
        ("b.txt", b"\x89PNG"),
        ("c.docx", b"\xD0\xCF\x11\xE0"),
        ("d.md", b"Run"),
        ("out.jsonl", b"{}"),
        ("~$c.docx", b"\x05Quill"),
    ];
    let paths = files.map(|(name, content)| write(folder.path(), name, content));
    let read = |path: PathBuf| {
        let found = described(Inputs::new(&[path], &InputOptions::default()).without_file(&paths[5]), folder.path());
        Vec::from_iter(found.iter().map(|line| line.split([',', ';']).next().unwrap().to_owned()))
    };
    let expected = [
        "README Go",
        "! a.css: not read",
        "! b.txt: a picture",
        "! c.docx: an encrypted or old Office file",
        "d.md Run",
    ];
    assert_eq!(read(folder.path().into()), expected);
    assert_eq!(read(folder.path().join("**/*.md")), ["d.md Run"]);
    assert_eq!(read(folder.path().join("*.pdf")), ["! *.pdf: no file matches this pattern"]);
}

#[test]
fn a_document_that_hangs_its_reader_costs_only_itself() {
    let folder = tempfile::tempdir().unwrap();
    // Each attribute is compared with all those before it.
    let tag = format!("<p {}>", String::from_iter((0..1_000_000).map(|number| format!("a{number} "))));
    write(folder.path(), "a.html", tag);
    write(folder.path(), "b.html", GOOD);
    let run = run(t2t("extract --threads 1 --read-timeout 2").arg(folder.path()), "")
        .failed(1, &["a.html", "--read-timeout"]);
    assert_eq!(run.triples().len(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn documents_past_a_limit_are_refused_under_a_memory_cap() {
    let folder = tempfile::tempdir().unwrap();
    let spaces = " ".repeat(257 << 20);
    let cases: [(&str, Vec<u8>, &str); 13] = [
        ("bomb.txt.gz", gzip(&spaces.as_bytes()[..1 << 20]).repeat(4000), "200 times"),
        ("bomb.jsonl.zst", zstd::encode_all(&spaces.as_bytes()[..1 << 24], 1).unwrap().repeat(500), "200 times"),
        ("bomb.docx", docx(&spaces), "256 MiB"),
        ("bomb.pdf", pdf(&[spaces.as_bytes()], ""), "256 MiB"),
        ("deep.html", "<div>".repeat(2_000_000).into(), "512 levels"),
        ("deep.md", ">".repeat(1_000_000).into(), "512 levels"),
        ("deep.docx", docx(&"<w:tbl>".repeat(1_000_000)), "512 levels"),
        ("deep.json", format!(r#"{{"text": {}"#, "[".repeat(1_000_000)).into(), "recursion limit"),
        ("deep.pdf", pdf(&[b"/Form Do"], "/Form Do"), "32 levels"),
        // Within the limits on size, but each operation takes far more memory than its two bytes.
        ("greedy.pdf", pdf(&["q\n".repeat(60_000_000).as_bytes()], ""), "its reader crashed"),
        ("long.csv", format!("text\n\"{}", &spaces[..33 << 20]).into(), "32 MiB"),
        ("wide.csv", format!("id,text\n{}", ",".repeat(30 << 20)).into(), "delimiters"),
        ("long.jsonl", spaces[..33 << 20].into(), "32 MiB"),
    ];
    cases.iter().for_each(|(name, content, _)| drop(write(folder.path(), name, content)));
    let huge = [("huge.html", "64 MiB"), ("huge.pdf", "512 MiB")];
    huge.iter().for_each(|(name, _)| File::create(folder.path().join(name)).unwrap().set_len(4 << 30).unwrap());
    write(folder.path(), "z.html", GOOD);

    let mut capped = std::process::Command::new("sh");
    capped.args([
        "-c",
        r#"ulimit -d 800000 && exec "$0" extract --threads 1 --device cpu "$1""#,
        env!("CARGO_BIN_EXE_t2t"),
    ]);
    let output = capped.arg(folder.path()).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!((output.status.code(), out.lines().count()), (Some(1), 1), "{err}");
    for (name, cause) in cases.iter().map(|&(name, _, cause)| (name, cause)).chain(huge) {
        assert!(err.lines().any(|line| line.contains(name) && line.contains(cause)), "{name}: {err}");
    }
}
