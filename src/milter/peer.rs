//! The mail server at the other end, which can be watched while its message is examined.

use std::io;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, ReadBuf};

use super::listener::Duplex;

/// A mail server sends next to nothing while it waits for our verdict.
const MOST_READ_AHEAD: usize = 4096;

pub(super) struct Peer {
    stream: Mutex<Box<dyn Duplex>>,
    /// What came while we only watched.
    read_ahead: Mutex<Vec<u8>>,
    has_message: AtomicBool,
}

impl Peer {
    pub(super) fn new(stream: Box<dyn Duplex>) -> Self {
        Self { stream: stream.into(), read_ahead: Mutex::default(), has_message: false.into() }
    }

    pub(super) fn stream(&self) -> MutexGuard<'_, Box<dyn Duplex>> {
        self.stream.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read_ahead(&self) -> MutexGuard<'_, Vec<u8>> {
        self.read_ahead.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn has_message(&self) -> bool {
        self.has_message.load(Relaxed)
    }

    pub(super) fn set_has_message(&self, has_message: bool) {
        self.has_message.store(has_message, Relaxed);
    }

    pub(super) fn poll_read(&self, context: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let mut read_ahead = self.read_ahead();
        if read_ahead.is_empty() {
            return Pin::new(&mut *self.stream()).poll_read(context, buffer);
        }
        let len = read_ahead.len().min(buffer.remaining());
        buffer.put_slice(read_ahead.drain(..len).as_slice());
        Poll::Ready(Ok(()))
    }

    /// Ends when the connection has.
    pub(super) async fn gone(&self) {
        std::future::poll_fn(|context| {
            let mut read_ahead = self.read_ahead();
            while read_ahead.len() < MOST_READ_AHEAD {
                let mut bytes = [0; 256];
                let mut buffer = ReadBuf::new(&mut bytes);
                let outcome = ready!(Pin::new(&mut *self.stream()).poll_read(context, &mut buffer));
                if outcome.is_err() || buffer.filled().is_empty() {
                    return Poll::Ready(());
                }
                read_ahead.extend_from_slice(buffer.filled());
            }
            Poll::Pending
        })
        .await;
    }
}
