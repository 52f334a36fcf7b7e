//! Where requests wait. They take turns, an item at a time, and one that is dropped leaves at once.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};

use tokio::sync::oneshot;

use super::answer::Refusal;
use super::lock;

/// Of items `T`, each of which gets a result `R`.
pub struct Queue<T, R> {
    state: Mutex<State<T, R>>,
    changed: Condvar,
    /// The items that may be out at a time.
    most_out: usize,
}

struct State<T, R> {
    /// Only its request owns a job.
    jobs: VecDeque<Weak<Job<T, R>>>,
    out: usize,
    /// Which call of `items` is served, or `None` once the queue is closed.
    reader: Option<u64>,
}

type Job<T, R> = Mutex<Progress<T, R>>;

struct Progress<T, R> {
    waiting: std::vec::IntoIter<T>,
    results: Vec<R>,
    count: usize,
    done: Option<oneshot::Sender<Result<Vec<R>, Refusal>>>,
}

/// Where an item's result goes. A request's tickets must be answered in order. Dropping one unanswered fails it.
pub struct Ticket<T, R> {
    job: Weak<Job<T, R>>,
    queue: Arc<Queue<T, R>>,
}

impl<T, R> Queue<T, R> {
    pub fn new(most_out: usize) -> Arc<Self> {
        let state = Mutex::new(State { jobs: VecDeque::new(), out: 0, reader: Some(0) });
        Arc::new(Self { state, changed: Condvar::new(), most_out })
    }

    /// A result for each item, in order.
    pub async fn run(&self, items: Vec<T>) -> Result<Vec<R>, Refusal> {
        if items.is_empty() {
            return Ok(Vec::new());
        }
        let ((done, results), count) = (oneshot::channel(), items.len());
        let job =
            Arc::new(Mutex::new(Progress { waiting: items.into_iter(), results: Vec::new(), count, done: Some(done) }));
        self.change(|state| {
            state.jobs.retain(|job| job.strong_count() > 0);
            state.jobs.push_back(Arc::downgrade(&job));
        });
        results.await.unwrap_or_else(|_| Err(Refusal::failed()))
    }

    /// Waits for each item. It ends when the queue is closed, or when this is called again.
    pub fn items(self: &Arc<Self>) -> Option<impl Iterator<Item = (T, Ticket<T, R>)> + use<T, R>> {
        let (queue, mut reader) = (self.clone(), None);
        self.change(|state| {
            state.reader = state.reader.map(|last| last + 1);
            reader = state.reader;
        });
        reader?;
        Some(std::iter::from_fn(move || {
            let mut state = lock(&queue.state);
            while state.reader == reader {
                match queue.take(&mut state) {
                    None => state = queue.changed.wait(state).unwrap_or_else(PoisonError::into_inner),
                    taken => return taken,
                }
            }
            None
        }))
    }

    /// An item that is waiting now.
    pub fn ready(self: &Arc<Self>) -> Option<(T, Ticket<T, R>)> {
        self.take(&mut lock(&self.state))
    }

    /// Whether an item is being worked on, if only for a client that has gone.
    pub fn is_busy(&self) -> bool {
        lock(&self.state).out > 0
    }

    pub fn close(&self) {
        self.change(|state| state.reader = None);
    }

    fn take(self: &Arc<Self>, state: &mut MutexGuard<State<T, R>>) -> Option<(T, Ticket<T, R>)> {
        while state.out < self.most_out {
            let job = state.jobs.pop_front()?;
            if let Some(item) = job.upgrade().and_then(|job| lock(&job).waiting.next()) {
                state.jobs.push_back(job.clone());
                state.out += 1;
                return Some((item, Ticket { job, queue: self.clone() }));
            }
        }
        None
    }

    fn change(&self, change: impl FnOnce(&mut State<T, R>)) {
        change(&mut lock(&self.state));
        self.changed.notify_all();
    }
}

impl<T, R> Ticket<T, R> {
    /// Says whether the client is still there.
    pub fn watch(&self) -> impl Fn() -> bool + use<T, R> {
        let job = self.job.clone();
        move || job.strong_count() > 0
    }

    /// A refusal is that of the whole request.
    pub fn answer(mut self, result: Result<R, Refusal>) {
        let job = std::mem::take(&mut self.job);
        // The queue is idle by the time that the client hears.
        drop(self);
        settle(&job, result);
    }
}

impl<T, R> Drop for Ticket<T, R> {
    fn drop(&mut self) {
        let mut state = lock(&self.queue.state);
        state.out -= 1;
        if state.out + 1 == self.queue.most_out {
            self.queue.changed.notify_all();
        }
        drop(state);
        if self.job.strong_count() > 0 {
            settle(&self.job, Err(Refusal::failed()));
        }
    }
}

fn settle<T, R>(job: &Weak<Job<T, R>>, result: Result<R, Refusal>) {
    let Some(job) = job.upgrade() else { return };
    let mut job = lock(&job);
    let added = result.map(|result| job.results.push(result));
    if (added.is_err() || job.results.len() == job.count)
        && let Some(done) = job.done.take()
    {
        let _ = done.send(added.map(|()| std::mem::take(&mut job.results)));
    }
}
