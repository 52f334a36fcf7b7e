//! Connections: a bounded number, and none that a stalled client keeps for ever. axum sets neither limit.

use std::io::{self, IoSlice};
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::time::Duration;

use axum::extract::connect_info::Connected;
use axum::serve::IncomingStream;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, Sleep, sleep};

use super::intake::Size;
use super::{Settings, lock};

/// Besides one for each place in the queue. Further ones wait to be accepted.
const SPARE_CONNECTIONS: usize = 4096;

pub struct Listener {
    socket: TcpListener,
    free: Arc<Semaphore>,
    patience: Duration,
}

impl Listener {
    /// On the first of the addresses that can be had. It must be called within the runtime.
    pub fn bind(addresses: &[SocketAddr], settings: &Settings) -> io::Result<Self> {
        let most = Size::ALL.len() * usize::from(settings.queue.get()) + SPARE_CONNECTIONS;
        // The usual soft limit is 1,024 files, and models need some too.
        let _ = rlimit::increase_nofile_limit(2 * most as u64);
        let listen = |&address: &SocketAddr| {
            let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
            // On Windows it would let another program take the port.
            socket.set_reuseaddr(cfg!(unix))?;
            socket.bind(address)?;
            // The usual backlog of 128 would lose some of a burst, which should get 429.
            socket.listen(SPARE_CONNECTIONS as u32)
        };
        let none = Err(io::ErrorKind::AddrNotAvailable.into());
        let socket = addresses.iter().fold(none, |bound, address| bound.or_else(|_| listen(address)))?;
        Ok(Self { socket, free: Arc::new(Semaphore::new(most)), patience: settings.client_timeout() })
    }
}

impl axum::serve::Listener for Listener {
    type Io = Connection;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Connection, SocketAddr) {
        let _permit = self.free.clone().acquire_owned().await.expect("the semaphore is never closed");
        let (stream, address) = axum::serve::Listener::accept(&mut self.socket).await;
        let _ = stream.set_nodelay(true);
        let activity = Activity(Arc::new(Mutex::new(Some(Instant::now()))));
        let (patience, alarm) = (self.patience, Box::pin(sleep(self.patience)));
        (Connection { stream, activity, patience, alarm, _permit }, address)
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }
}

/// Since when the server has waited for a client, or `None` while it is the client who waits.
#[derive(Clone)]
pub struct Activity(Arc<Mutex<Option<Instant>>>);

impl Activity {
    pub fn set_under_way(&self, is_under_way: bool) {
        *lock(&self.0) = (!is_under_way).then(Instant::now);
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
    alarm: Pin<Box<Sleep>>,
    _permit: OwnedSemaphorePermit,
}

impl Connection {
    fn in_time<T>(&mut self, polled: Poll<io::Result<T>>, context: &mut Context) -> Poll<io::Result<T>> {
        let Some(since) = *lock(&self.activity.0) else { return polled };
        self.alarm.as_mut().reset(since + self.patience);
        // It is set even after a write, since the read that waits may have begun during the request.
        let is_late = self.alarm.as_mut().poll(context).is_ready() && polled.is_pending();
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
        // Only a write counts as progress, so that headers sent a byte at a time do not.
        if let Some(since) = lock(&self.activity.0).as_mut().filter(|_| polled.is_ready()) {
            *since = Instant::now();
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
