//! What `t2t view` writes. `tests/python/test_view.py` opens it in a browser.

use serde_json::{Value, json};

use crate::common::{Run, run, t2t, write};

/// A line for "Ada wrote OBJECT." at `start`.
fn line(doc: &str, start: usize, object: &str) -> String {
    let end = start + 10 + object.chars().count();
    let triple = json!({
        "v": 1, "task": "oie", "doc": doc, "score": 0.9,
        "sentence": {"index": 0, "start": start, "end": end + 1, "text": format!("Ada wrote {object}.")},
        "subject": {"text": "Ada", "start": start, "end": start + 3},
        "relation": {"text": "wrote", "spans": [[start + 4, start + 9]]},
        "object": {"text": object, "start": start + 10, "end": end},
    });
    format!("{triple}\n")
}

fn data(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str(rest.split_once('<').unwrap().0).unwrap()
}

fn column(data: &Value, list: &str, key: &str) -> Value {
    data[list].as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

fn view_with_texts(triples: &str, texts: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    run(t2t("view --text").arg(write(folder.path(), "texts.jsonl", texts)), triples)
}

#[test]
fn markup_and_placeholders_stay_data() {
    let text = "</script><!--<script>{data}{script}{style}{policy}\u{2028}\"\\";
    let data = data(&run(t2t("view --title").arg(text), &line(text, 0, text)).succeeded().out);
    assert_eq!([&data["title"], &data["documents"][0]["id"], &data["triples"][0]["object"]["text"]], [text; 3]);
}

#[test]
fn a_sentence_is_held_once_and_an_edge_points_to_its_triples() {
    let lines = [line("a", 0, "Notes"), line("a", 0, "Notes"), line("a", 17, "Notes")];
    let lines = lines.concat().replacen(r#""text":"wrote""#, r#""text":"translated""#, 1);
    let data = data(&run(&mut t2t("view"), &lines).succeeded().out);
    assert_eq!(column(&data, "triples", "sentence"), json!([0, 0, 1]));
    let wrote = data["edges"].as_array().unwrap().iter().find(|edge| edge["relation"] == "wrote").unwrap();
    assert_eq!(wrote["triples"], json!([1, 2]));
}

#[test]
fn texts_are_matched_by_id_and_content() {
    let triples = [line("7", 2, "one"), line("7", 2, "two")].concat();
    let texts = [("7", "😀 Ada wrote two."), ("8", "A secret."), ("7", "é Ada wrote one.")];
    let lines = texts.map(|(id, text)| format!("{{\"id\": {id}, \"text\": \"{text}\"}}\r\n\r\n")).concat();
    let done = view_with_texts(&triples, &format!("\u{feff}{lines}")).succeeded();
    assert!(done.err.contains("left out 1 of the texts") && !done.out.contains("A secret."), "{}", done.err);
    let data = data(&done.out);
    let text_of = |sentence: usize| &data["documents"][data["sentences"][sentence]["doc"].as_u64().unwrap() as usize];
    assert_eq!([&text_of(0)["text"], &text_of(1)["text"]], [texts[2].1, texts[0].1]);
}

#[test]
fn a_text_that_has_changed_is_named_and_not_shown() {
    let texts = "not JSON\n{\"id\": \"a\", \"text\": \"Then Ada wrote one.\"}\n";
    let done = view_with_texts(&line("a", 0, "one"), texts).failed(1, &["texts.jsonl:1", "a: no text", "0..14"]);
    assert_eq!(data(&done.out)["documents"], json!([{"id": "a"}]));
}

#[test]
fn bad_lines_and_files_are_named_and_the_rest_is_shown() {
    let lines = format!("{}{{\"v\": 1\n{}", line("a", 0, "one"), line("b", 0, "two"));
    let done = run(&mut t2t("view missing.jsonl -"), &lines).failed(1, &["missing.jsonl", "stdin:2"]);
    assert_eq!(column(&data(&done.out), "documents", "id"), json!(["a", "b"]));
}

#[test]
fn a_failed_run_keeps_inputs_and_an_earlier_page() {
    let folder = tempfile::tempdir().unwrap();
    let earlier = write(folder.path(), "report.html", "earlier");
    run(t2t("view -o").arg(&earlier), "Plain text.\n").failed(2, &["stdin:1", "no page was written"]);
    run(t2t("view -o").arg(&earlier).arg("--text").arg(&earlier), "").failed(2, &["also an input"]);
    assert_eq!(std::fs::read_to_string(earlier).unwrap(), "earlier");
}

#[test]
fn more_than_a_browser_can_hold_is_refused() {
    let triple =
        line("a", 0, "one").replacen('{', &format!(r#"{{"explain":{{"asked":"{}"}},"#, "x".repeat(1 << 20)), 1);
    let done = run(&mut t2t("view"), &triple.repeat(260)).failed(2, &["at most 256 MiB", "255 triples"]);
    assert_eq!(done.out, "");
}
