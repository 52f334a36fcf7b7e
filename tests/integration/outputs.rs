//! The writers, `-o` and `--resume`.

use serde_json::json;
use t2t::output::{OutputFormat, TripleWriter};
use t2t::triple::Triple;
use unicode_width::UnicodeWidthStr;

fn triple(sentence: &str, object: &str) -> Triple {
    let value = json!({
        "v": 1, "task": "oie", "doc": "news.txt",
        "sentence": {"index": 2, "start": 0, "end": 1, "text": sentence},
        "subject": {"text": "it", "entity": "Teltix"}, "relation": {"text": "had bribed"}, "object": {"text": object},
        "score": 0.875, "negated": true, "modality": "reported", "source": {"text": "Teltix"},
    });
    serde_json::from_value(value).unwrap()
}

fn written(triples: &[Triple], format: OutputFormat, width: usize) -> String {
    let mut out = Vec::new();
    let mut writer = TripleWriter::new(&mut out, format, Some(width));
    writer.write(triples).unwrap();
    writer.flush().unwrap();
    drop(writer);
    String::from_utf8(out).unwrap()
}

#[test]
fn a_table_shows_evidence_once_and_every_mark() {
    let sentence = "Teltix denied that it had bribed officials\nor the harbour master of Ghent.";
    let triples = [triple(sentence, "officials"), triple(sentence, "the harbour master of Ghent")];
    let expected = "\
score  subject         relation        object
────────────────────────────────────────────────────────────
[news.txt #2] Teltix denied that it had bribed officials or
the harbour master of Ghent.
0.88   it [= Teltix]   had bribed      officials
       ↳  negated; reported; source: Teltix
0.88   it [= Teltix]   had bribed      the harbour master of
                                       Ghent
       ↳  negated; reported; source: Teltix
";
    assert_eq!(written(&triples, OutputFormat::Table, 60), expected);
    assert_eq!(written(&[], OutputFormat::Table, 60), "");
}

#[test]
fn any_text_is_written_whole_and_harmlessly() {
    let pieces =
        ["Z", "Z ", "日本", "🚀", "e\u{301}", "\u{1B}[2J", "\u{9B}", "\u{202E}", "\u{2028}", "\u{85}", "\r\n", "\""];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let text: String = (0..rng.usize(..80)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let triples = [triple(&text, &text)];
        let width = rng.usize(30..120);
        let [table, jsonl] = [OutputFormat::Table, OutputFormat::Jsonl].map(|format| written(&triples, format, width));

        assert!(table.lines().all(|line| line.width() <= width), "{table}");
        assert_eq!(table.matches('Z').count(), 2 * text.matches('Z').count());
        assert_eq!(serde_json::from_str::<Triple>(&jsonl).unwrap(), triples[0]);
        assert_eq!(jsonl.lines().count(), 1);
        assert!(!(table + &jsonl).contains(['\u{1B}', '\u{9B}', '\u{202E}', '\u{2028}', '\u{85}', '\r']));
    }
}
