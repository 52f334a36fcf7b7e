//! Work on a stream across threads, with results in the stream's order and bounded memory.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// How long a worker waits for one more item before it starts on a short chunk, so that a slow pipe is answered.
const PATIENCE: Duration = Duration::from_millis(20);
const BREAK_PATIENCE: Duration = Duration::from_micros(500);

#[derive(Clone, Copy, Debug)]
pub struct Pace {
    pub threads: usize,
    /// Items that a thread takes at a time.
    pub chunk: usize,
}

/// Reads `items` on one thread and maps chunks of them on others. Dropping the iterator stops them all.
pub fn map_chunks<T: Send + 'static, R: Send + 'static>(
    items: impl Iterator<Item = T> + Send + 'static,
    pace: Pace,
    work: impl Fn(Vec<T>) -> R + Send + Sync + 'static,
) -> impl Iterator<Item = R> {
    map_chunks_with_breaks(items, pace, |_| false, work)
}

/// As [`map_chunks`]. A break is an item that costs no work: it does not count, and a chunk may well end there.
pub fn map_chunks_with_breaks<T: Send + 'static, R: Send + 'static>(
    items: impl Iterator<Item = T> + Send + 'static,
    pace: Pace,
    is_break: fn(&T) -> bool,
    work: impl Fn(Vec<T>) -> R + Send + Sync + 'static,
) -> impl Iterator<Item = R> {
    let (feed, queue) = sync_channel(4 * pace.chunk);
    let (book, tickets) = sync_channel(2 * pace.threads);
    let open = Arc::new(AtomicUsize::new(0));
    let (shared, read) =
        (Arc::new((Mutex::new(Desk { queue, book, open: open.clone(), crowd: 0 }), work)), open.clone());
    let items = items.inspect(move |item| _ = read.fetch_add(usize::from(!is_break(item)), Ordering::Relaxed));
    // The threads are not scoped: the reader may be blocked on a terminal when the results are no longer wanted.
    let mut threads = vec![thread::spawn(move || drop(items.map(|item| feed.send(item)).find(Result::is_err)))];
    threads.extend((0..pace.threads).map(|_| {
        let shared = shared.clone();
        thread::spawn(move || {
            let (desk, work) = &*shared;
            let take = || desk.lock().unwrap_or_else(PoisonError::into_inner).take(pace, is_break);
            on_one_thread(|| {
                while let Some((chunk, answer)) = take() {
                    let _ = answer.send(work(chunk));
                }
            });
        })
    }));
    Results { tickets, open, threads }
}

/// rten-gemm spreads each product over the current rayon pool, which would fight with the threads above.
pub fn on_one_thread<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    pool(1).install(work)
}

pub fn pool(threads: usize) -> rayon::ThreadPool {
    // A thread that waits takes on other work, so calls nest deeply.
    const STACK_BYTES: usize = 32 << 20;
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(STACK_BYTES)
        .build()
        .expect("threads can be started")
}

struct Desk<T, R> {
    queue: Receiver<T>,
    book: SyncSender<(Receiver<R>, usize)>,
    /// Items that have been read and have no result yet, less the breaks.
    open: Arc<AtomicUsize>,
    /// Their recent peak.
    crowd: usize,
}

impl<T, R> Desk<T, R> {
    /// The next chunk, and where its result is expected.
    fn take(&mut self, pace: Pace, is_break: fn(&T) -> bool) -> Option<(Vec<T>, SyncSender<R>)> {
        let (mut chunk, mut count) = (vec![self.queue.recv().ok()?], 0);
        self.crowd = self.crowd * 7 / 8;
        loop {
            let is_at_break = chunk.last().is_some_and(is_break);
            count += usize::from(!is_at_break);
            self.crowd = self.crowd.max(self.open.load(Ordering::Relaxed));
            // Clients that wait for their answers send no more, so a thread that took all would leave the others idle.
            // One share more than there are threads is on its way to and from them.
            let has_share = is_at_break && count > 0 && count * (pace.threads + 1) >= self.crowd;
            let is_full = has_share || count == pace.chunk || chunk.len() == 4 * pace.chunk;
            let next = (!is_full).then(|| self.queue.recv_timeout(if is_at_break { BREAK_PATIENCE } else { PATIENCE }));
            let Some(Ok(next)) = next else { break };
            chunk.push(next);
        }
        let (answer, ticket) = sync_channel(1);
        self.book.send((ticket, count)).ok()?;
        Some((chunk, answer))
    }
}

struct Results<R> {
    tickets: Receiver<(Receiver<R>, usize)>,
    open: Arc<AtomicUsize>,
    threads: Vec<JoinHandle<()>>,
}

impl<R> Iterator for Results<R> {
    type Item = R;

    fn next(&mut self) -> Option<R> {
        if let Ok((ticket, count)) = self.tickets.recv() {
            let result = ticket.recv().expect("a worker panicked");
            self.open.fetch_sub(count, Ordering::Relaxed);
            return Some(result);
        }
        // A reader that panicked must not pass for the end of the input.
        for thread in self.threads.drain(..) {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_an_endless_stream_can_be_left() {
        let uneven = |chunk: Vec<u64>| {
            thread::sleep(Duration::from_micros(chunk[0] * 37 % 500));
            chunk
        };
        let results = map_chunks(0.., Pace { threads: 4, chunk: 3 }, uneven);
        assert!(results.flatten().take(500).eq(0..500));
    }
}
