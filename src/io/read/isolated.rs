//! Running a reader where its panic, hang, stack overflow or greed for memory costs only one document.
//!
//! One child process serves file after file, as starting one costs as much as extracting from a page.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::{self, Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel, sync_channel};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use super::whole::{Job, Reply};
use crate::io::limits::{MIB, READER_MEMORY_BYTES};

const CHILD_ARGUMENT: &str = "--serve-t2t-reader";
const STACK_BYTES: usize = 32 << 20;
/// Rows that may wait to be taken.
const WAITING_REPLIES: usize = 8;

/// The program and arguments that start a child.
static CHILD_COMMAND: OnceLock<(PathBuf, Vec<OsString>)> = OnceLock::new();

/// Call this first in `main`, to have Markdown, HTML, DOCX, PDF and Parquet read in a copy of the program.
///
/// In that copy it does not return. A program that never calls it reads them on a thread, where the limits hold and a
/// panic or a hang is survived, but memory is not capped and a stack overflow is fatal.
pub fn serve_reader_child() {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == CHILD_ARGUMENT) {
        serve_reader();
    }
    // On Linux this name holds even if the program is replaced during a long run.
    let own = Some(PathBuf::from("/proc/self/exe")).filter(|own| own.exists());
    if let Some(program) = own.or_else(|| std::env::current_exe().ok()) {
        set_reader_command(program, vec![CHILD_ARGUMENT.into()]);
    }
}

/// In place of [`serve_reader_child`], for a host such as an interpreter: a command that calls [`serve_reader`].
///
/// Only the first call counts.
pub fn set_reader_command(program: PathBuf, arguments: Vec<OsString>) {
    CHILD_COMMAND.get_or_init(|| (program, arguments));
}

/// Reads documents for the parent process, over standard input and output, and exits when it does.
pub fn serve_reader() -> ! {
    #[cfg(unix)]
    for (resource, limit) in [(rlimit::Resource::DATA, READER_MEMORY_BYTES), (rlimit::Resource::CORE, 0)] {
        // A lower limit of the user's own stays.
        let _ = resource.get().and_then(|(soft, hard)| resource.set(soft.min(limit), hard));
    }
    let (queue, jobs) = channel::<Job>();
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let mut out = BufWriter::new(io::stdout());
        for job in jobs {
            answer(&job, |reply| write_line(&mut out, &reply).is_ok());
            let _ = out.flush();
        }
    });
    // Standard input closes when the parent ends, however it ends, and then even a reader that hangs must go.
    if worker.is_ok() {
        read_lines(io::stdin().lock()).for_each(|job| drop(queue.send(job)));
    }
    process::exit(0)
}

fn write_line(out: &mut impl Write, message: &impl serde::Serialize) -> io::Result<()> {
    out.write_all((serde_json::to_string(message)? + "\n").as_bytes())
}

fn read_lines<T: serde::de::DeserializeOwned>(input: impl BufRead) -> impl Iterator<Item = T> {
    input.lines().map_while(|line| serde_json::from_str(&line.ok()?).ok())
}

fn answer(job: &Job, mut send: impl FnMut(Reply) -> bool) {
    if let Err(cause) = caught(|| job.run(&mut send)) {
        send(Reply::Fault(cause));
    }
    send(Reply::Done);
}

/// Turns a panic into a cause.
pub fn caught<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("it is damaged, or has something that the reader cannot follow ({:.120})", message.unwrap_or("")))
    })
}

/// Keeps the child between files.
#[derive(Clone, Default)]
pub struct Isolation(Arc<Mutex<Option<Worker>>>);

impl Isolation {
    pub(super) fn run(&self, job: Job) -> Result<impl Iterator<Item = Reply> + Send + use<>, String> {
        let seconds = job.options.read_timeout;
        let worker = if CHILD_COMMAND.get().is_some() { self.in_child(&job) } else { Worker::on_thread(job) };
        let (mut worker, idle) =
            (Some(worker.map_err(|error| format!("cannot start its reader: {error}"))?), self.clone());
        Ok(std::iter::from_fn(move || match worker.as_ref()?.receive(seconds) {
            Ok(Reply::Done) => {
                *idle.0.lock().ok()? = worker.take().filter(|worker| worker.child.is_some());
                None
            }
            Ok(reply) => Some(reply),
            Err(cause) => {
                worker = None;
                Some(Reply::Fault(cause))
            }
        }))
    }

    fn in_child(&self, job: &Job) -> io::Result<Worker> {
        let idle = self.0.lock().ok().and_then(|mut idle| idle.take());
        idle.and_then(|worker| worker.given(job).ok()).map_or_else(|| Worker::in_child()?.given(job), Ok)
    }
}

struct Worker {
    child: Option<Child>,
    replies: Receiver<Reply>,
}

impl Worker {
    fn on_thread(job: Job) -> io::Result<Self> {
        let (sender, replies) = sync_channel(WAITING_REPLIES);
        thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || answer(&job, |reply| sender.send(reply).is_ok()))?;
        Ok(Self { child: None, replies })
    }

    fn in_child() -> io::Result<Self> {
        let (program, arguments) = CHILD_COMMAND.get().ok_or(io::ErrorKind::NotFound)?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // Ctrl-C must not reach the child, or its document would pass for a broken one.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn()?;
        let out = BufReader::new(child.stdout.take().expect("it is piped"));
        let (sender, replies) = sync_channel(WAITING_REPLIES);
        let worker = Self { child: Some(child), replies };
        thread::Builder::new().spawn(move || read_lines(out).all(|reply| sender.send(reply).is_ok()))?;
        Ok(worker)
    }

    fn given(mut self, job: &Job) -> io::Result<Self> {
        write_line(self.child.as_mut().and_then(|child| child.stdin.as_mut()).expect("it is piped"), job)?;
        Ok(self)
    }

    /// Waits a second at a time, so that the time for which the program is suspended does not count.
    fn receive(&self, seconds: u64) -> Result<Reply, String> {
        let mut waits = (0..seconds).map(|_| self.replies.recv_timeout(Duration::from_secs(1)));
        match waits.find(|wait| !matches!(wait, Err(RecvTimeoutError::Timeout))) {
            Some(Ok(reply)) => Ok(reply),
            Some(Err(_)) => Err(format!(
                "its reader crashed: it is damaged, or needs more memory than the limit of {} MiB",
                READER_MEMORY_BYTES / MIB
            )),
            None => Err(format!("reading it took longer than the limit of {seconds} s; raise --read-timeout")),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            let _ = (child.kill(), child.wait());
        }
    }
}
