use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use t2t::engine::{Engine, Options};
use t2t::triple::Triple;

pub const ENCODER: &str = "sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41";
pub const EXAMPLE: &str = include_str!("../../examples/observatory.txt");

/// With the default options.
pub fn extract(text: &str) -> Vec<Triple> {
    static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::new(&Options::default()).unwrap());
    ENGINE.extract_text("test", text).unwrap()
}

pub fn slots(triple: &Triple) -> [&str; 3] {
    [&triple.subject.text, &triple.relation.text, &triple.object.text]
}

pub fn write(folder: &Path, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.join(name);
    std::fs::write(&path, content).unwrap();
    path
}

/// The binary, with arguments that have no spaces in them.
pub fn t2t(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_t2t"));
    command.args(arguments.split_whitespace()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

pub fn run(command: &mut Command, input: &str) -> Run {
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A run that is refused does not read its input.
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output().unwrap()
    });
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!err.contains("panicked"), "{err}");
    Run { status: output.status.code().unwrap(), out, err }
}

impl Run {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.status, 0, "{}", self.err);
        self
    }

    #[track_caller]
    pub fn failed(self, status: i32, messages: &[&str]) -> Self {
        assert_eq!(self.status, status, "{}", self.err);
        assert!(messages.iter().all(|message| self.err.contains(message)), "{messages:?} not in: {}", self.err);
        self
    }

    pub fn triples(&self) -> Vec<Triple> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Runs `t2t extract` on standard input.
pub fn extract_with(flags: &str, input: &str) -> Run {
    run(&mut t2t(&format!("extract {flags}")), input).succeeded()
}
