//! One connection, which ends when it has been idle too long, or between two messages when the milter stops.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::Sleep;
use tokio_util::compat::TokioAsyncReadCompatExt;
use tokio_util::sync::WaitForCancellationFutureOwned;

use super::listener::Duplex;
use super::session::Session;
use super::settings::Shared;
use crate::filter::report::printable;

/// Room for the longest header field that a mail server passes on.
const LONGEST_PACKET: usize = (1 << 20) + 1024;

pub(super) async fn serve(stream: Box<dyn Duplex>, shared: Arc<Shared>) {
    let has_message = Arc::new(AtomicBool::new(false));
    let stopping = Box::pin(shared.stopping.clone().cancelled_owned());
    let watched =
        Watched { stream, shared: shared.clone(), has_message: has_message.clone(), stopping, deadline: None };
    let mut session = Session::new(shared.clone(), has_message);
    // Postfix sends an abort after every message, so that must not end the connection.
    let outcome =
        miltr_server::Server::new(&mut session, false, LONGEST_PACKET).handle_connection(watched.compat()).await;
    if let Err(error) = outcome {
        // The protocol's errors quote the packet, which may be body text.
        let cause = match &error {
            miltr_server::Error::Io(cause)
            | miltr_server::Error::Codec(miltr_common::ProtocolError::CodecError(cause)) => cause.to_string(),
            _ => "the client broke the milter protocol".to_owned(),
        };
        shared.log(&format!("connection closed: {}", printable(&cause)));
    }
}

struct Watched {
    stream: Box<dyn Duplex>,
    shared: Arc<Shared>,
    has_message: Arc<AtomicBool>,
    stopping: Pin<Box<WaitForCancellationFutureOwned>>,
    /// Runs only while we wait for the other side, so our own work never counts as its silence.
    deadline: Option<Pin<Box<Sleep>>>,
}

impl Watched {
    fn with_deadline<T>(&mut self, context: &mut Context<'_>, polled: Poll<io::Result<T>>) -> Poll<io::Result<T>> {
        if polled.is_ready() {
            self.deadline = None;
            return polled;
        }
        let deadline =
            self.deadline.get_or_insert_with(|| Box::pin(tokio::time::sleep(self.shared.settings.idle_timeout)));
        deadline
            .as_mut()
            .poll(context)
            .map(|()| Err(io::Error::new(io::ErrorKind::TimedOut, "idle past the limit (--idle-timeout)")))
    }
}

impl AsyncRead for Watched {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        // We read only when every reply has been sent, so this end of input cuts nothing short.
        if !self.has_message.load(Relaxed) && self.stopping.as_mut().poll(context).is_ready() {
            return Poll::Ready(Ok(()));
        }
        let polled = Pin::new(&mut self.stream).poll_read(context, buffer);
        self.with_deadline(context, polled)
    }
}

impl AsyncWrite for Watched {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let polled = Pin::new(&mut self.stream).poll_write(context, bytes);
        self.with_deadline(context, polled)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
