//! `t2t probe`, `t2t expand` and their benchmarks, as a user runs them.

use serde_json::Value;

use crate::common::{ENCODER, Run, run, t2t, write};

const BERT: &str = "google-bert/bert-base-cased@cd5ef92a9fb2f889e972770a36d4ed042daf221e";
const GPT: &str = "--model distilbert/distilgpt2@2290a62682d06624634c1f46a6ad5be0f47f38aa";

fn probe(flags: &str, texts: &[&str]) -> Run {
    run(t2t(&format!("probe {flags}")).args(texts), "")
}

fn replies(run: Run) -> Vec<Value> {
    run.succeeded().out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn answers(reply: &Value) -> Vec<&str> {
    reply["answers"].as_array().unwrap().iter().map(|answer| answer["answer"].as_str().unwrap()).collect()
}

#[test]
fn answers_may_have_several_tokens_or_fill_several_masks() {
    let long = replies(probe("--max-tokens 3", &["The capital of Argentina is [MASK]."]));
    assert!(answers(&long[0]).contains(&"Buenos Aires"), "{long:?}");
    let both = replies(probe("", &["The [MASK] of France is [MASK]."]));
    assert!(both[0]["answers"].as_array().unwrap().iter().all(|answer| answer["parts"].as_array().unwrap().len() == 2));
    let causal = replies(probe(&format!("{GPT} --max-tokens 2"), &["The President of the [MASK] of America."]));
    assert_eq!(answers(&causal[0])[0], "United States");
}

#[test]
fn candidates_are_ranked_whatever_their_order() {
    for flags in ["", "--scoring statement", GPT] {
        let [one, other] = ["Paris,banana,New York", "New York, banana, Paris"]
            .map(|listed| replies(probe(flags, &["[MASK] is the capital of France.", "--candidates", listed])));
        assert_eq!((answers(&one[0])[0], &one), ("Paris", &other), "{flags}");
    }
}

#[test]
fn a_reply_does_not_depend_on_the_other_subjects_or_on_the_form_of_their_file() {
    let folder = tempfile::tempdir().unwrap();
    let ask = |name: &str, content: &str| {
        let path = write(folder.path(), name, content);
        probe(&format!("--template [X]_speaks_[Y]. --subjects {}", path.display()), &[])
    };
    let all = replies(ask("people.txt", "Dante\n\nA [MASK], Jr.\nGoethe\n"));
    assert_eq!((all.len(), &all[1]["subject"]), (3, &Value::from("A [MASK], Jr.")));
    assert_eq!(replies(ask("bare.csv", "Dante\r\n\"A [MASK], Jr.\"\r\nGoethe\r\n")), all);
    assert_eq!(replies(ask("wide.csv", "\u{feff}Born;Name\r\n1749;Goethe\r\n")), all[2..]);
    ask("unnamed.csv", "who,born\nGoethe,1749\n").failed(2, &["unnamed.csv", "--subject-field", "who"]);
    let run = ask("long.txt", &format!("{}\nGoethe\n", "word ".repeat(600))).failed(1, &["longer than the 512"]);
    assert_eq!(serde_json::from_str::<Value>(&run.out).unwrap(), all[2]);
}

#[test]
fn training_facts_choose_the_template_that_answers() {
    let (folder, pairs) =
        (tempfile::tempdir().unwrap(), "France Paris Italy Rome Spain Madrid Russia Moscow Greece Athens");
    let fact = |pair: &[&str]| format!("{{\"sub_label\": \"{}\", \"obj_label\": \"{}\"}}\n", pair[0], pair[1]);
    let facts =
        write(folder.path(), "facts.jsonl", String::from_iter(Vec::from_iter(pairs.split(' ')).chunks(2).map(fact)));
    let templates = ["--template", "People in [X] speak [Y].", "--template", "The capital of [X] is [Y]."];
    assert_eq!(replies(probe("--subject Norway", &templates))[0]["consistency"], 0.0);
    let trained = probe(&format!("--subject Norway --train {}", facts.display()), &templates);
    assert!(trained.err.lines().any(|line| line.ends_with("The capital of [X] is [Y].")), "{}", trained.err);
    assert_eq!(answers(&replies(trained)[0])[0], "Oslo");
    assert_eq!(answers(&replies(probe("--subject Norway --relation capital --calibrate", &[]))[0])[0], "Oslo");
}

#[test]
fn models_stand_side_by_side_in_the_chart() {
    let chart = probe(&format!("--format table --model {BERT} {GPT} --top-k 2"), &["\u{1b}[2JIt is a [MASK]."]);
    let chart = chart.succeeded().out;
    assert!(
        chart.contains("bert-base-cased")
            && chart.contains("distilgpt2")
            && chart.contains(" 0.")
            && !chart.contains('\u{1b}'),
        "{chart}"
    );
}

#[test]
fn what_cannot_be_asked_gets_a_clear_message() {
    probe("", &["Paris is a city."]).failed(2, &["has no slot", "[MASK]"]);
    probe("", &["[X] is a [MASK]."]).failed(2, &["--subject"]);
    probe("-o answers.csv", &["Paris is a [MASK]."]).failed(2, &[".jsonl or .txt"]);
    probe("--relation flavour --subject tea", &[]).failed(2, &["flavour", "P19"]);
    probe("--candidates city,🦀", &["Paris is a [MASK]."]).failed(2, &["cannot spell", "🦀"]);
    probe(&format!("--model {ENCODER}"), &["Paris is a [MASK]."]).failed(2, &["no language head"]);
}

#[test]
fn lama_counts_what_it_leaves_out_and_its_page_keeps_text_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let fact = |(subject, object)| format!("{{\"sub_label\": \"{subject}\", \"obj_label\": \"{object}\"}}\n");
    let facts = [("France", "Paris"), ("Spain", "Madrid"), ("Norway", "banana"), ("Madagascar", "Antananarivo")];
    write(folder.path(), "<b>.jsonl", String::from_iter(facts.map(fact)));
    write(folder.path(), "relations.jsonl", r#"{"relation": "<b>", "template": "The capital of [X] is [Y] ."}"#);
    let (data, page) = (folder.path().display(), folder.path().join("report.html"));
    let report =
        &replies(run(&mut t2t(&format!("bench lama --data {data} --json --report {}", page.display())), ""))[0];
    let scores = [0, 1].map(|system| report["parts"][0]["systems"][system]["p_at_1"].as_f64().unwrap().round());
    assert_eq!((scores, &report["items"]), ([67.0, 33.0], &Value::from(3)));
    assert_eq!(Vec::from_iter(report["left_out"].as_object().unwrap().values()), [1]);
    let page = std::fs::read_to_string(page).unwrap();
    assert!(page.contains("&lt;b&gt;") && !page.contains("<b>") && page.contains("66.7"));
}

#[test]
fn bear_ranks_each_relations_own_answers() {
    let folder = tempfile::tempdir().unwrap();
    let metadata =
        r#"{"P1": {"templates": ["[X] is in [Y]."], "answer_space_labels": ["South Korea", "the United States"]}}"#;
    write(folder.path(), "metadata_relations.json", metadata);
    write(
        folder.path(),
        "P1.jsonl",
        r#"{"sub_label": "Ohio", "obj_label": "the United States"}
        {"sub_label": "Texas", "obj_label": "South Korea"}"#,
    );
    let report = &replies(run(&mut t2t(&format!("bench bear --data {} --json {GPT}", folder.path().display())), ""))[0];
    assert_eq!((&report["score"], &report["parts"][0]["systems"][0]["mrr"]), (&Value::from(50.0), &Value::from(75.0)));
}

fn expand(flags: &str, seeds: &[&str]) -> (String, Vec<String>) {
    let reply = replies(run(t2t(&format!("expand --model {BERT} {flags}")).args(seeds), "")).remove(0);
    let members = reply["members"].as_array().unwrap().iter().map(|member| member["text"].as_str().unwrap().to_owned());
    (reply["class"].as_str().unwrap().to_owned(), members.collect())
}

#[test]
fn seeds_grow_from_the_vocabulary_a_list_or_a_corpus() {
    let seeds = ["Canada", "China", "United States"];
    let (class, members) = expand("", &seeds);
    assert!(
        class.contains("countries") && members.contains(&"Japan".into()) && !members.contains(&"China".into()),
        "{class}: {members:?}"
    );
    let sorted = |mut members: Vec<String>| {
        members.sort();
        members
    };
    let listed = expand("--top-k 2 --candidates Toronto,Brazil,cheese,Beijing,Kenya,Chinese", &seeds).1;
    assert_eq!(sorted(listed), ["Brazil", "Kenya"]);
    let listed = expand("--candidates clarinet,clarinets,oboe,flute,fifes", &["flutes", "violin"]).1;
    assert_eq!(
        sorted(listed.iter().map(|name| name.trim_end_matches('s').into()).collect()),
        ["clarinet", "fife", "oboe"]
    );
    let folder = tempfile::tempdir().unwrap();
    let text = "Maria Keller flew from Toronto to South Africa. Siemens sells turbines to Canada and New Zealand.";
    let found = expand(&format!("--top-k 2 --corpus {}", write(folder.path(), "news.txt", text).display()), &seeds).1;
    assert_eq!(sorted(found), ["New Zealand", "South Africa"]);
}

#[test]
fn files_of_templates_and_facts_are_read_or_refused_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let file = |content: &str| write(folder.path(), "file.jsonl", content);
    let line = r#"{"relation": "in", "template": "[X] is in [Y]."}"#;
    let open = |content: &str| t2t::probe::TemplateSet::open(file(content).to_str().unwrap());
    assert_eq!(open(&format!("{line}\r{line}\r")).unwrap().find("in").unwrap().1.len(), 2);
    for (content, message) in
        [(format!("{line}\r[\r"), ":2: EOF"), (format!("{line},"), "one whole JSON"), (String::new(), "no template")]
    {
        assert!(open(&content).unwrap_err().to_string().contains(message), "{content}");
    }
    let facts = t2t::probe::read_facts(&file(r#"{"sub_label": " ", "obj_label": "France"}"#));
    assert!(facts.unwrap_err().to_string().contains(":1: a fact needs"));
}
