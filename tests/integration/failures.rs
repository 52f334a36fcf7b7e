//! Bad input, bad models and closed pipes.

use std::io::{BufRead, BufReader};

use t2t::model::ModelSource;

use crate::common::{ENCODER, EXAMPLE, extract_with, run, t2t, write};

const SENTENCE: &str = "Helen Marsh founded the club.\n";

#[test]
fn empty_input_gives_nothing() {
    for input in ["", "\n \n", "\u{feff}"] {
        let run = extract_with("", input);
        assert_eq!([run.out, run.err], ["", "0 documents, 0 sentences, 0 triples; nothing skipped\n"]);
    }
}

#[test]
fn a_bad_document_is_named_and_the_others_are_done() {
    let folder = tempfile::tempdir().unwrap();
    let french = "Le maire a ouvert le nouveau pont hier, et les enfants sont allés de l'autre côté de la rivière.";
    let bad = [
        (folder.path().join("missing.txt"), "missing.txt"),
        (write(folder.path(), "image.txt", b"\x89PNG\r\n\x1a\n\0\0"), "image.txt"),
        (write(folder.path(), "broken.jsonl", "\n{\"text\": \n"), "broken.jsonl:2"),
        (write(folder.path(), "french.txt", french), "French"),
    ];
    let good = write(folder.path(), "good.txt", SENTENCE);
    for (path, message) in bad {
        let run = run(t2t("extract").args([&good, &path, &good]), "").failed(1, &[message]);
        assert_eq!(run.triples().len(), 2, "{message}");
    }
}

#[test]
fn a_model_that_cannot_run_says_what_to_do() {
    let with_model = |folder: &tempfile::TempDir| run(t2t("extract --model").arg(folder.path()), SENTENCE);
    let (folder, source) = (tempfile::tempdir().unwrap(), ENCODER.parse::<ModelSource>().unwrap());
    let file = |name: &str| std::fs::read(source.require(name).unwrap()).unwrap();
    with_model(&folder).failed(2, &["config.json", "choose"]);
    write(folder.path(), "config.json", r#"{"model_type": "gpt2"}"#);
    with_model(&folder).failed(2, &["gpt2", "bert"]);
    for name in ["config.json", "tokenizer.json"] {
        write(folder.path(), name, file(name));
    }
    write(folder.path(), "model.safetensors", &file("model.safetensors")[..1 << 20]);
    with_model(&folder).failed(2, &["model.safetensors", "again"]);
    run(&mut t2t("extract --model ./no/such/folder"), SENTENCE).failed(2, &["no such folder"]);
}

#[test]
fn an_empty_cache_with_no_network_says_what_to_do() {
    let home = tempfile::tempdir().unwrap();
    let with_variable = |name: &str, value: &str| {
        let mut command = t2t("extract");
        command.env("HF_HOME", home.path()).env_remove("HF_HUB_CACHE").env_remove("HF_HUB_OFFLINE");
        run(command.env("NO_PROXY", "127.0.0.1").env(name, value), SENTENCE)
    };
    with_variable("HF_HUB_OFFLINE", "1").failed(2, &["HF_HUB_OFFLINE", "give a folder"]);
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    with_variable("HF_ENDPOINT", &format!("http://{closed}")).failed(2, &["cannot download", "check the network"]);
}

#[test]
fn a_cached_model_makes_no_request() {
    let usual = extract_with("", SENTENCE).out;
    let hub = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    hub.set_nonblocking(true).unwrap();
    let endpoint = format!("http://{}", hub.local_addr().unwrap());
    assert_eq!(run(t2t("extract").env("HF_ENDPOINT", endpoint), SENTENCE).succeeded().out, usual);
    assert!(hub.accept().is_err());
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = tempfile::tempdir().unwrap();
    let mut child = t2t("extract").arg(write(folder.path(), "long.txt", EXAMPLE.repeat(300))).spawn().unwrap();
    assert!(BufReader::new(child.stdout.take().unwrap()).lines().next().is_some());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()), (Some(0), ""));
}

#[test]
fn a_run_that_fails_leaves_the_earlier_result() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "notes.txt", SENTENCE);
    let earlier = write(folder.path(), "out.csv", "earlier");
    for (flags, status, message) in
        [("notes.txt --model ./none", 2, "no such folder"), ("typo.txt", 1, "left as it was")]
    {
        run(t2t(&format!("extract -o out.csv {flags}")).current_dir(&folder), "").failed(status, &[message]);
        assert_eq!(std::fs::read_to_string(&earlier).unwrap(), "earlier");
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }
}

#[test]
fn an_output_that_cannot_be_written_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let protected = write(folder.path(), "protected.csv", "earlier");
    let mut permissions = protected.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(protected, permissions).unwrap();
    let cases = [
        ("-o out.xyz", "does not show a format"),
        ("-o . --format csv", "is a folder"),
        ("-o none/out.csv", "cannot write none/out.csv"),
        ("-o protected.csv", "read-only"),
        ("-o out.jsonl --text-out ./out.jsonl", "a file each"),
        ("-o out.csv --resume", "needs files"),
        ("--resume", "--output"),
    ];
    for (flags, message) in cases {
        run(t2t(&format!("extract {flags}")).current_dir(&folder), SENTENCE).failed(2, &[message]);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
