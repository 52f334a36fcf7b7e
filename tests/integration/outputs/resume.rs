//! Runs that are stopped, and resumed.

use std::fs;
use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use crate::common::{EXAMPLE, Run, run, t2t, write};

const LOG: &str = ".out.t2t-log";
const PART: &str = ".out.t2t-part";

/// A folder whose `in` holds a bad file, short files with skips in them, and a file of many documents.
struct Job {
    folder: TempDir,
    flags: String,
}

impl Job {
    fn new(flags: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let inputs = folder.path().join("in");
        fs::create_dir(&inputs).unwrap();
        write(&inputs, "a.txt", "\0");
        write(&inputs, "b.txt", format!("| 1 | 2 | 3 | 4 |\n\n{EXAMPLE}"));
        let records = (0..100).map(|id| format!("{}\n", serde_json::json!({"id": id, "text": EXAMPLE})));
        write(&inputs, "c.jsonl", String::from_iter(records));
        Self { folder, flags: format!("extract in -o out {flags}") }
    }

    fn run(&self, flags: &str) -> Run {
        run(t2t(&format!("{} {flags}", self.flags)).current_dir(&self.folder), "")
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.folder.path().join(name)).unwrap_or_default()
    }

    fn log_lines(&self) -> usize {
        self.read(LOG).iter().filter(|&&byte| byte == b'\n').count()
    }

    /// Returns when the run has made a checkpoint.
    fn start(&self) -> Child {
        let before = self.log_lines().max(1);
        let mut child = t2t(&format!("{} --resume --threads 1", self.flags)).current_dir(&self.folder).spawn().unwrap();
        while self.log_lines() <= before {
            assert!(child.try_wait().unwrap().is_none(), "the run ended with no checkpoint");
            std::thread::sleep(Duration::from_millis(2));
        }
        child
    }

    fn kill(&self) {
        let mut child = self.start();
        child.kill().unwrap();
        assert_eq!(child.wait().unwrap().code(), None);
    }

    /// Stops a run with `stop`, and checks that resuming it ends as an unbroken run does.
    fn check(&self, stop: impl FnOnce(&Self)) {
        let ending = |run: Run| {
            let messages =
                Vec::from_iter(run.err.lines().filter(|line| !line.starts_with("resuming")).map(str::to_owned));
            (run.status, messages, self.folder.path().read_dir().unwrap().count())
        };
        let unbroken = ending(self.run(""));
        let files = ["out", "text.jsonl"].map(|name| self.read(name));
        let _ = fs::remove_file(self.folder.path().join("text.jsonl"));
        write(self.folder.path(), "out", "earlier");
        stop(self);
        assert_eq!(self.read("out"), b"earlier");
        assert_eq!(ending(self.run("--resume --threads 2")), unbroken);
        assert!(!files[0].is_empty() && ["out", "text.jsonl"].map(|name| self.read(name)) == files, "{}", self.flags);
    }
}

fn signal(child: &Child, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
}

#[test]
fn every_format_has_the_same_bytes_after_a_kill() {
    for format in ["table", "jsonl", "csv", "tsv", "parquet", "default", "ollie", "reverb"] {
        Job::new(&format!("--format {format}")).check(|job| {
            job.kill();
            // As if it had come in the middle of a write.
            for name in [LOG, PART] {
                fs::File::options().append(true).open(job.folder.path().join(name)).unwrap().write_all(b"[1").unwrap();
            }
        });
    }
}

#[test]
fn a_run_and_its_text_can_be_interrupted_and_then_killed() {
    Job::new("--format csv --text-out text.jsonl").check(|job| {
        let child = job.start();
        signal(&child, "INT");
        let output = child.wait_with_output().unwrap();
        assert!(output.status.code() == Some(130) && String::from_utf8_lossy(&output.stderr).contains("--resume"));
        job.kill();
    });
}

#[test]
fn a_run_goes_on_after_a_full_disk() {
    for format in ["jsonl", "parquet"] {
        Job::new(&format!("--format {format}")).check(|job| {
            let mut limited = Command::new("sh");
            let script = format!("trap '' XFSZ; ulimit -f 400; exec \"$0\" {}", job.flags);
            limited.args(["-c", &script, env!("CARGO_BIN_EXE_t2t")]).current_dir(&job.folder);
            run(limited.stdin(Stdio::piped()).stderr(Stdio::piped()), "").failed(2, &["cannot write out"]);
        });
    }
}

#[test]
fn finished_work_is_not_done_again() {
    let job = Job::new("--format jsonl");
    job.kill();
    write(job.folder.path(), PART, [b"#", &job.read(PART)[1..]].concat());
    job.run("--resume").failed(1, &["resuming after"]);
    assert!(job.read("out").starts_with(b"#\"v\""));
}

#[test]
fn a_run_goes_on_inside_a_document_with_its_names_and_skips() {
    let job = Job::new("--format jsonl");
    let german = "Der Bürgermeister hat gestern die neue Brücke eröffnet, und die Kinder sind über den Fluss gelaufen.";
    let rest = "Marsh founded the club. She sold it. ".repeat(800);
    fs::remove_dir_all(job.folder.path().join("in")).unwrap();
    write(job.folder.path(), "in", format!("Helen Marsh moved to Leeds. {german} {rest}"));
    job.check(|job| {
        job.kill();
        job.kill();
    });
    assert!(String::from_utf8(job.read("out")).unwrap().lines().last().unwrap().contains("Helen Marsh"));
}

#[test]
fn lost_triples_are_made_again() {
    Job::new("--format csv").check(|job| {
        job.kill();
        fs::remove_file(job.folder.path().join(PART)).unwrap();
    });
}

#[test]
fn a_change_is_refused_and_loses_nothing() {
    let job = Job::new("--format csv");
    let mut child = job.start();
    signal(&child, "STOP");
    let second = job.run("");
    child.kill().and_then(|()| child.wait()).unwrap();
    second.failed(2, &["another t2t"]);

    let (inputs, text) = (job.folder.path().join("in"), job.read("in/b.txt"));
    for flags in ["--min-score 0.9", "--input-format lines"] {
        job.run(&format!("--resume {flags}")).failed(2, &["the options changed"]);
    }
    let new = write(&inputs, "d.txt", "");
    job.run("--resume").failed(2, &["d.txt is new"]);
    fs::remove_file(new).unwrap();
    let changed = write(&inputs, "b.txt", text.to_ascii_uppercase());
    job.run("--resume").failed(2, &["b.txt changed"]);
    fs::remove_file(changed).unwrap();
    job.run("--resume").failed(2, &["b.txt is gone"]);
    write(&inputs, "b.txt", text);
    job.run("--resume").failed(1, &["resuming after"]);
}
