//! The writers, `-o` and `--resume`.

use serde_json::json;
use t2t::Error;
use t2t::output::lemma::lemma;
use t2t::output::{OutputFormat, TripleWriter, read_triples, spreadsheet_text};
use t2t::triple::Triple;
use unicode_width::UnicodeWidthStr;

use crate::common::{extract_with, write};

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
    writer.finish().unwrap();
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

#[test]
fn what_would_start_a_formula_is_marked_as_text() {
    for formula in ["=SUM(A1)", "+1+1", "-1+1", "@A1", "\t=1", "\r=1", " =1", "＝1", "-inf"] {
        assert_eq!(spreadsheet_text(formula), format!("'{formula}"));
    }
    for plain in ["", "-4.5", "a = b", "'tis"] {
        assert_eq!(spreadsheet_text(plain), plain);
    }
}

#[test]
fn stanfords_layouts_have_their_columns() {
    let text = "The shop opened. Its owners didn't\tsell the old  maps.";
    let line = |format: &str| extract_with(&format!("--format {format}"), text).out.lines().last().unwrap().to_owned();
    let score = line("default")[..5].to_owned();
    assert_eq!(line("default"), format!("{score}\tIts owners\tdidn't sell\tthe old maps"));
    assert_eq!(line("ollie"), format!("{score}: (Its owners; didn't sell; the old maps)"));
    let reverb = format!(
        "stdin|1|Its owners|didn't sell|the old maps|0|2|2|5|5|8|{score}|Its owners did n't sell the old maps .|\
         PRON NOUN AUX PART VERB DET ADJ NOUN PUNCT|its owner|do not sell|the old map"
    );
    assert_eq!(line("reverb").replace('\t', "|"), reverb);
}

#[test]
fn an_implied_relation_has_an_empty_span_and_a_lemma() {
    let out = extract_with("--format reverb", "Helen Marsh, a painter, founded the club.").out;
    let fields = out.lines().map(|line| Vec::from_iter(line.split('\t'))).find(|fields| fields[3] == "is").unwrap();
    assert_eq!(fields[5..11], ["0", "2", "2", "2", "3", "5"]);
    assert_eq!(fields[14..], ["Helen Marsh", "be", "a painter"]);
}

#[test]
fn a_layout_with_no_marks_keeps_only_what_reads_true() {
    let with = |relation: &str, negated, modality| {
        let mut triple = Triple { negated, modality, ..triple("", "a; b") };
        triple.relation.text = relation.into();
        triple
    };
    let reported = triple("", "").modality;
    let triples = [
        with("paid", false, None),
        with("never paid", true, None),
        with("bribed", true, None),
        with("lied", false, reported),
    ];
    assert_eq!(written(&triples, OutputFormat::Ollie, 0), "0.875: (it; paid; a, b)\n0.875: (it; never paid; a, b)\n");
}

#[test]
fn words_have_their_dictionary_forms() {
    let cases = [
        ("VERB", "Was:be went:go stopped:stop added:add hoping:hope visited:visit created:create tries:try dying:die"),
        ("VERB", "needed:need agreed:agree bring:bring watches:watch travelled:travel opened:open founded:found"),
        (
            "NOUN",
            "cities:city boxes:box houses:house knives:knife women:woman children:child class:class crisis:crisis",
        ),
        ("ADJ", "bigger:big earliest:early larger:large better:good other:other"),
        ("PROPN", "Leeds:Leeds"),
    ];
    for (tag, pairs) in cases {
        for (word, wanted) in pairs.split(' ').filter_map(|pair| pair.split_once(':')) {
            assert_eq!(lemma(word, tag), wanted);
        }
    }
}

#[test]
fn triples_are_read_back_past_a_bad_line_but_not_a_newer_version() {
    let (folder, good) = (tempfile::tempdir().unwrap(), triple("It ran.", "far"));
    let line = serde_json::to_string(&good).unwrap();
    let text = format!("\u{FEFF}{line}\r\n\n{{\"v\": 1}}\n{line}\n{{\"v\": 2}}\n{line}");
    let read = Vec::from_iter(read_triples(&write(folder.path(), "t.jsonl", text)).unwrap());
    let [Ok(first), Err(Error::Input { place, .. }), Ok(_), Err(Error::Options(refusal))] = &read[..] else {
        panic!("{read:?}")
    };
    assert!(*first == good && place.ends_with("t.jsonl:3") && refusal.contains("version 2"));
}

#[cfg(unix)]
mod files;
#[cfg(unix)]
mod resume;
