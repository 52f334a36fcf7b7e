//! Connections: a bounded number, and none that a stalled client keeps for ever. axum sets neither limit.

use std::io::{self, IoSlice};
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};
use std::time::Duration;

use axum::extract::connect_info::Connected;
use axum::serve::IncomingStream;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, Sleep, sleep};

use super::Settings;
use super::intake::Size;

/// Besides one for each place in the queue. Further ones wait to be accepted.
const SPARE_CONNECTIONS: usize = 4096;

pub struct Listener {
    socket: TcpListener,
    free: Arc<Semaphore>,
    patience: Duration,
}

impl Listener {
    pub fn new(socket: std::net::TcpListener, settings: &Settings) -> io::Result<Self> {
        let most = Size::ALL.len() * usize::from(settings.queue.get()) + SPARE_CONNECTIONS;
        // The usual soft limit is 1,024 files, and models need some too.
        let _ = rlimit::increase_nofile_limit(2 * most as u64);
        socket.set_nonblocking(true)?;
        let (free, patience) = (Arc::new(Semaphore::new(most)), settings.client_timeout());
        Ok(Self { socket: TcpListener::from_std(socket)?, free, patience })
    }
}

impl axum::serve::Listener for Listener {
    type Io = Connection;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Connection, SocketAddr) {
        let _permit = self.free.clone().acquire_owned().await.expect("the semaphore is never closed");
        let (stream, address) = axum::serve::Listener::accept(&mut self.socket).await;
        let _ = stream.set_nodelay(true);
        let (patience, deadline) = (self.patience, Box::pin(sleep(self.patience)));
        (Connection { stream, activity: Activity::default(), patience, deadline, _permit }, address)
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }
}

/// Tells a connection that it is the client who waits.
#[derive(Clone, Default)]
pub struct Activity(Arc<AtomicBool>);

impl Activity {
    pub fn set_under_way(&self, is_under_way: bool) {
        self.0.store(is_under_way, Ordering::Relaxed);
    }

    fn is_under_way(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Connected<IncomingStream<'_, Listener>> for Activity {
    fn connect_info(stream: IncomingStream<'_, Listener>) -> Self {
        stream.io().activity.clone()
    }
}

pub struct Connection {
    stream: TcpStream,
    activity: Activity,
    patience: Duration,
    /// Only a write puts it off, so that headers sent a byte at a time do not.
    deadline: Pin<Box<Sleep>>,
    _permit: OwnedSemaphorePermit,
}

impl Connection {
    fn in_time<T>(&mut self, polled: Poll<io::Result<T>>, context: &mut Context) -> Poll<io::Result<T>> {
        let is_late =
            polled.is_pending() && !self.activity.is_under_way() && self.deadline.as_mut().poll(context).is_ready();
        if is_late { Poll::Ready(Err(io::ErrorKind::TimedOut.into())) } else { polled }
    }
}

impl AsyncRead for Connection {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let polled = Pin::new(&mut self.stream).poll_read(context, buffer);
        self.in_time(polled, context)
    }
}

impl AsyncWrite for Connection {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        all: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        let polled = Pin::new(&mut self.stream).poll_write_vectored(context, all);
        if polled.is_ready() {
            let next = Instant::now() + self.patience;
            self.deadline.as_mut().reset(next);
            // The read that is waiting may have begun during the request, and so set no alarm.
            let _ = self.deadline.as_mut().poll(context);
        }
        self.in_time(polled, context)
    }

    /// Without it hyper copies each answer, and lets go of the request's place.
    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
