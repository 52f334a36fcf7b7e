//! `t2t serve`, over real sockets on loopback.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, ChildStderr, Command};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::common::{EXAMPLE, extract, extract_with, run, t2t, write};

const PATIENCE: Duration = Duration::from_secs(120);
const SENTENCE: &str = "Ada Quill founded Norvane in 1998. ";
const GPT: &str = "distilbert/distilgpt2@2290a62682d06624634c1f46a6ad5be0f47f38aa";

struct Server {
    child: Child,
    messages: BufReader<ChildStderr>,
    port: u16,
}

#[derive(Debug)]
struct Answer {
    status: u16,
    head: String,
    body: String,
}

fn command(flags: &str) -> Command {
    let mut command = t2t(&format!("serve --port 0 --threads 1 {flags}"));
    command.env_remove("T2T_TOKEN");
    command
}

fn serve(flags: &str) -> Server {
    Server::start(&mut command(flags))
}

impl Server {
    fn start(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        let mut server = Self { messages: BufReader::new(child.stderr.take().unwrap()), child, port: 0 };
        server.port = server.told("listening on").trim().rsplit(':').next().unwrap().parse().unwrap();
        server
    }

    fn told(&mut self, start: &str) -> String {
        let mut lines = (&mut self.messages).lines().map(Result::unwrap).inspect(|line| eprintln!("{line}"));
        lines.find(|line| line.starts_with(start)).unwrap()
    }

    fn open(&self, message: &str) -> TcpStream {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(message.as_bytes()).unwrap();
        stream
    }

    /// `headers` has one a line, and may name another Host.
    fn send(&self, start: &str, headers: &str, body: &str) -> TcpStream {
        let unless = |name, line: String| if headers.contains(name) { String::new() } else { line };
        let host = unless("Host:", "Host: localhost\r\n".into());
        let length = unless("Content-Length:", unless("chunked", format!("Content-Length: {}\r\n", body.len())));
        let own = String::from_iter(headers.lines().map(|line| format!("{line}\r\n")));
        self.open(&format!("{start} HTTP/1.1\r\nConnection: close\r\n{host}{length}{own}\r\n{body}"))
    }

    fn ask(&self, start: &str, headers: &str, body: &str) -> Answer {
        answer(self.send(start, headers, body))
    }

    fn post(&self, path: &str, body: Value) -> Answer {
        self.ask(&format!("POST {path}"), "", &body.to_string())
    }

    fn metric(&self, name: &str) -> usize {
        let all = self.ask("GET /metrics", "", "").body;
        let value = all.lines().find_map(|line| line.strip_prefix(&format!("t2t_{name} ")));
        value.map_or(0, |value| value.parse().unwrap())
    }

    #[track_caller]
    fn wait_for(&self, name: &str, holds: impl Fn(usize) -> bool) {
        let start = Instant::now();
        while !holds(self.metric(name)) {
            assert!(start.elapsed() < PATIENCE, "{name} stays at {}", self.metric(name));
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    fn signal(&self, name: &str) {
        assert!(
            Command::new("sh").args(["-c", &format!("kill -{name} {}", self.child.id())]).status().unwrap().success()
        );
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn answer(stream: TcpStream) -> Answer {
    let whole = std::io::read_to_string(stream).unwrap();
    let (head, body) = whole.split_once("\r\n\r\n").unwrap();
    Answer { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
}

impl Answer {
    #[track_caller]
    fn json(self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }

    #[track_caller]
    fn refused(self, status: u16, message: &str) -> Self {
        let body: Value = serde_json::from_str(&self.body).unwrap();
        assert!(self.status == status && body["error"].as_str().is_some_and(|it| it.contains(message)), "{self:.500?}");
        self
    }
}

fn lines(out: &str) -> Value {
    out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

fn text(sentences: usize) -> Value {
    json!({"text": SENTENCE.repeat(sentences)})
}

#[test]
fn triples_are_the_command_line_s_with_the_request_s_options_over_the_server_s() {
    let (server, record) = (serve("--style full --max-engines 2"), json!({"id": "é \"a\"", "text": EXAMPLE}));
    let given = json!({"id": 1, "text": "Ada met Bo in Oslo.", "mentions": [{"start": 14, "end": 18}]});
    for (record, options, flags) in [
        (&record, json!({}), "--style full"),
        (&record, json!({"min_score": 0.8, "top_k": null}), "--style full --min-score 0.8"),
        (&record, json!({"style": "compact", "explain": true}), "--explain"),
        (
            &given,
            json!({"task": "typing", "mode": "embed", "labels": ["city", "dog"]}),
            "--task typing --mode embed --labels city,dog",
        ),
        (&record, json!({"style": "full"}), "--style full"),
    ] {
        let expected = lines(&extract_with(&format!("--input-format jsonl {flags}"), &record.to_string()).out);
        assert_ne!(expected, json!([]));
        let mut lone = record.clone();
        lone["options"] = options.clone();
        assert_eq!(server.post("/extract", lone).json()["triples"], expected, "{flags}");
        let many = server.post("/extract", json!({"documents": ["", record, 5, record], "options": options})).json();
        let triples = Vec::from_iter(many["results"].as_array().unwrap().iter().map(|result| &result["triples"]));
        assert_eq!(triples, [&json!([]), &expected, &json!([]), &expected]);
        assert!(many["results"][2]["error"].is_string());
    }
    assert_eq!([server.metric("engines"), server.metric("engine_loads_total")], [2, 4]);
}

#[test]
fn clients_at_once_get_their_own_triples() {
    let server = serve("");
    let paragraphs = Vec::from_iter(EXAMPLE.split_inclusive(". "));
    std::thread::scope(|scope| {
        for paragraph in paragraphs.iter().cycle().take(24) {
            scope.spawn(|| {
                let found = server.post("/extract", json!({"id": "test", "text": *paragraph})).json();
                assert_eq!(
                    serde_json::from_value::<Vec<t2t::triple::Triple>>(found["triples"].clone()).unwrap(),
                    extract(paragraph)
                );
            });
        }
    });
    assert_eq!(server.metric(r#"requests_total{route="/extract",status="200"}"#), 24);
}

#[test]
fn probes_are_the_command_line_s() {
    let server = serve(&format!("--probe-model {GPT}"));
    let probe = |words: &[&str]| lines(&run(t2t(&format!("probe --model {GPT}")).args(words), "").succeeded().out);
    let cloze = "The capital of France is [MASK]";
    assert_eq!(server.post("/probe", json!({"cloze": cloze})).json()["replies"], probe(&[cloze]));
    // On the command line this candidate would be a file.
    let listed = server.post("/probe", json!({"cloze": cloze, "options": {"candidates": "Cargo.toml"}})).json();
    assert_eq!(listed["replies"][0]["answers"][0]["answer"], "Cargo.toml");

    let options = json!({"template": "[X] is in [Y]", "candidates": ["Italy", "Peru"], "top_k": 1});
    let many = server.post("/probe", json!({"subjects": [" ", "Rome"], "options": options})).json();
    let expected =
        probe(&["--template", "[X] is in [Y]", "--candidates", "Peru,Italy", "--top-k", "1", "--subject", "Rome"]);
    assert_eq!(many["results"][1]["replies"], expected);
    assert!(many["results"][0]["error"].is_string());

    server.post("/probe", json!({"cloze": "No slot."})).refused(422, "has no slot");
    server.post("/probe", json!({"subject": "Rome"})).refused(400, "`template` or `relation`");
    let costly = json!({"max_tokens": 8, "top_k": 200, "context": SENTENCE.repeat(20)});
    server.post("/probe", json!({"cloze": cloze, "options": costly})).refused(413, "too much work");
}

#[test]
fn a_request_cannot_name_a_file_or_a_model() {
    let (server, folder) = (serve(""), tempfile::tempdir().unwrap());
    let file = write(folder.path(), "labels.txt", "city\n");
    for (options, message) in [
        (json!({"task": "ner", "schema": file}), "cannot name a file"),
        (json!({"task": "ner", "schema": ["general", "news"]}), "cannot name a file"),
        (json!({"model": folder.path()}), "cannot choose `model`"),
        (json!({"models": ["owner/name"]}), "cannot choose `models`"),
        (json!({"preset": "accurate"}), "cannot choose"),
        (json!({"threads": 1000}), "cannot choose"),
        (json!({"top_k": 257}), "limited to 256"),
        (json!({"top_k": "257"}), "limited to 256"),
        (json!({"task": "ner", "labels": "a,".repeat(300)}), "limited to 256"),
        (json!({"labels": "city"}), "--labels is not for the task oie"),
    ] {
        server.post("/extract", json!({"text": SENTENCE, "options": options})).refused(400, message);
    }
    for name in ["templates", "subjects", "context_file", "context-file", "train", "model"] {
        server
            .post("/probe", json!({"subject": "Rome", "options": {"relation": "capital", name: file}}))
            .refused(400, "a request cannot");
    }
    let fixed = serve("--max-engines 1");
    fixed.post("/extract", json!({"text": SENTENCE, "options": {"top_k": 1}})).refused(400, "--max-engines 1");
}

#[test]
fn a_request_downloads_nothing() {
    extract(SENTENCE);
    let (cache, encoder) = (tempfile::tempdir().unwrap(), "models--sentence-transformers--all-MiniLM-L6-v2");
    std::os::unix::fs::symlink(hf_hub::resolve_cache_dir().join(encoder), cache.path().join(encoder)).unwrap();
    let hub = TcpListener::bind("127.0.0.1:0").unwrap();
    hub.set_nonblocking(true).unwrap();
    let mut command = command("");
    command.env("HF_HUB_CACHE", cache.path()).env_remove("HF_HUB_OFFLINE");
    let server = Server::start(command.env("HF_ENDPOINT", format!("http://{}", hub.local_addr().unwrap())));
    let relations = json!({"text": SENTENCE, "options": {"task": "relation", "labels": "founded"}});
    server.post("/extract", relations).refused(501, "t2t models download");
    server.post("/probe", json!({"cloze": "A [MASK]."})).refused(501, "bert-base-cased");
    server.post("/extract", json!({"text": "Die Firma hat das Werk in der Stadt gekauft."})).refused(422, "German");
    assert!(hub.accept().is_err());
    server.post("/extract", text(1)).json();
}

#[test]
fn bad_requests_are_told_why() {
    let server = serve("--max-body 100000 --max-whole-document 1000 --preset fast");
    for (body, status, message) in [
        ("", 400, "not JSON"),
        (r#"{"text": "a"#, 400, "line 1"),
        ("[]", 400, "JSON object"),
        ("{}", 400, "documents"),
        (r#"{"text": "a", "task": "ner"}"#, 400, "under \"options\""),
        (r#"{"text": "a", "documents": []}"#, 400, "not both"),
        (r#"{"documents": "a"}"#, 400, "must be a list"),
        (r#"{"text": 5}"#, 422, "not a string"),
        (&"[".repeat(50_000), 400, "recursion"),
        (&json!({"documents": vec![""; 10_001]}).to_string(), 413, "10000 documents"),
        (
            &json!({"text": SENTENCE.repeat(40), "options": {"task": "temporal"}}).to_string(),
            413,
            "--max-whole-document",
        ),
        // Each triple repeats the id.
        (&json!({"id": "a".repeat(80_000), "text": SENTENCE.repeat(300)}).to_string(), 413, "the answer is larger"),
        // More than the sockets hold, so this client is still sending when it is refused.
        (&"a".repeat(30 << 20), 413, "--max-body"),
    ] {
        server.ask("POST /extract", "", body).refused(status, message);
    }
    let mentions = vec![json!({"start": 0, "end": 3}); 65];
    let crowded = json!({"text": SENTENCE, "mentions": mentions, "options": {"task": "relation", "labels": "founded"}});
    server.post("/extract", crowded).refused(422, "64 mentions");
    server.ask("POST /extract", "Content-Length: 100001\nExpect: 100-continue", "").refused(413, "--max-body");
    server.ask("GET /extract", "", "").refused(405, "method");
    server.ask("GET /Cargo.toml", "", "").refused(404, "no such path");

    let chunked = |body: &str| {
        server.ask("POST /extract", "Transfer-Encoding: chunked", &format!("{:x}\r\n{body}\r\n0\r\n\r\n", body.len()))
    };
    chunked(&"a".repeat(100_001)).refused(413, "--max-body");
    assert_eq!(chunked(&format!("\u{FEFF}{}", text(1))).json(), server.post("/extract", text(1)).json());
    assert_eq!(server.post("/extract", json!({"documents": []})).json(), json!({"results": []}));
}

#[test]
fn only_its_own_hosts_and_pages_are_answered() {
    let server = serve("--allow-host Triples.Example");
    for (headers, status) in [
        ("Host: 127.0.0.1:9", 200),
        ("Host: [::1]:9", 200),
        ("Host: LOCALHOST.", 200),
        ("Host: triples.example:443", 200),
        ("Origin: http://localhost", 200),
        ("Host: other.example", 403),
        ("Host: localhost.other.example", 403),
        ("Host: other.example@localhost", 403),
        ("Host: 192.0.2.1", 403),
        ("Origin: http://other.example", 403),
        ("Origin: null", 403),
        ("Sec-Fetch-Site: same-site", 403),
    ] {
        assert_eq!(server.ask("POST /extract", headers, &text(1).to_string()).status, status, "{headers}");
    }
    server.ask("GET /", "Host: other.example", "").refused(403, "--allow-host");
    answer(server.open("GET /health HTTP/1.0\r\n\r\n")).refused(403, "Host");
}

#[test]
fn any_address_but_loopback_needs_a_token() {
    run(&mut command("--host 0.0.0.0"), "").failed(2, &["needs a token"]);
    run(command("--host 0.0.0.0").env("T2T_TOKEN", " "), "").failed(2, &["T2T_TOKEN", "one word"]);
    let folder = tempfile::tempdir().unwrap();
    let file = write(folder.path(), "token", "\u{FEFF}sesame\r\n");
    let by_variable = Server::start(command("").env("T2T_TOKEN", "sesame"));
    for server in [by_variable, serve("--token sesame"), Server::start(command("--token-file").arg(file))] {
        for headers in ["", "Authorization: Bearer sesam", "Authorization: Basic sesame", "Authorization: Bearer "] {
            for start in ["POST /extract", "POST /probe", "POST /view", "GET /metrics"] {
                assert!(server.ask(start, headers, "").refused(401, "token").head.contains("www-authenticate: Bearer"));
            }
        }
        server.ask("POST /extract", "Authorization: bearer sesame", &text(1).to_string()).json();
        assert_eq!(server.ask("GET /health", "", "").json()["status"], "ok");
        assert!(!server.ask("GET /", "", "").body.contains("sesame"));
        run(&mut t2t(&format!("serve --port {}", server.port)), "").failed(2, &["cannot listen"]);
    }
}

#[test]
fn a_large_request_holds_up_no_small_one_and_ends_with_its_client() {
    let server = serve("--queue 1 --max-body 16000000");
    for (left, large) in [text(400_000), json!({"documents": vec![SENTENCE.repeat(40); 10_000]})].iter().enumerate() {
        let before = server.metric("sentences_total");
        let client = server.send("POST /extract", "", &large.to_string());
        server.wait_for(r#"queue_places{size="large"}"#, |places| places > 0);
        assert!(server.post("/extract", text(2000)).refused(429, "full").head.contains("retry-after: 1"));
        server.post("/extract", text(1)).json();
        server.post("/extract", text(100)).json();

        drop(client);
        server.wait_for(r#"requests_total{route="/extract",status="499"}"#, |count| count == left + 1);
        // This shares the stream of the one that was left, so all that was done for that is counted by its end.
        server.post("/extract", text(1000)).json();
        assert!(server.metric("sentences_total") - before < 100_000);
    }
}

#[test]
fn an_engine_in_use_is_not_unloaded() {
    let server = serve("--max-engines 2 --max-body 16000000");
    let with = |sentences, top_k| json!({"text": SENTENCE.repeat(sentences), "options": {"top_k": top_k}});
    let client = server.send("POST /extract", "", &with(400_000, 1).to_string());
    server.wait_for("engines", |count| count == 2);
    server.post("/extract", with(1, 2)).refused(429, "every engine is busy");
    drop(client);
    server.wait_for("documents_total", |count| count == 1);
    server.wait_for("engine_loads_total", |loads| server.post("/extract", with(1, 2)).status == 200 && loads == 3);
}

#[test]
fn a_client_that_stalls_loses_its_place() {
    let server = serve("--queue 1 --client-timeout 1 --preset fast");
    let silent = [
        server.open(""),
        server.open("POST /extract HT"),
        server.open("GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"),
    ];
    server.ask("POST /extract", "Content-Length: 20", "{").refused(408, "1 seconds");
    for mut stream in silent {
        stream.read_to_end(&mut Vec::new()).unwrap();
    }
    // The answer is more than the sockets hold.
    let body = json!({"id": "a".repeat(400_000), "text": "Ada founded Norvane. ".repeat(50)});
    let unread = server.send("POST /extract", "", &body.to_string());
    server.wait_for("documents_total", |count| count == 1);
    server.wait_for(r#"queue_places{size="large"}"#, |places| places == 0);
    let cut = answer(unread);
    assert!(cut.status == 200 && !cut.body.ends_with("}\n"));
    // The time that the server takes is not the client's.
    assert_eq!(server.post("/extract", text(20_000)).json()["sentences"], 20_000);
}

#[test]
fn a_signal_finishes_what_was_accepted_and_a_second_does_not() {
    let body = text(200).to_string();
    for (signal, is_repeated) in [("TERM", false), ("INT", false), ("TERM", true)] {
        let mut server = serve("");
        let _idle = server.open("GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n");
        let mut accepted = server.send("POST /extract", &format!("Content-Length: {}", body.len()), "");
        server.wait_for(r#"queue_places{size="medium"}"#, |places| places == 1);
        server.signal(signal);
        server.told("finishing");
        if is_repeated {
            server.signal(signal);
        } else {
            accepted.write_all(body.as_bytes()).unwrap();
            assert_eq!(answer(accepted).json()["sentences"], 200);
        }
        assert_eq!(server.child.wait().unwrap().success(), !is_repeated);
    }
}
