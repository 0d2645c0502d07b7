//! One connection, which ends when it has been idle too long, or between two messages when the milter stops.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::Sleep;
use tokio_util::compat::TokioAsyncReadCompatExt;
use tokio_util::sync::WaitForCancellationFutureOwned;

use super::listener::Duplex;
use super::peer::Peer;
use super::session::Session;
use super::settings::Shared;
use crate::filter::report::printable;

/// Room for the longest header field that a mail server passes on.
const LONGEST_PACKET: usize = (1 << 20) + 1024;

pub(super) async fn serve(stream: Box<dyn Duplex>, shared: Arc<Shared>) {
    let peer = Arc::new(Peer::new(stream));
    let stopping = Box::pin(shared.stopping.clone().cancelled_owned());
    let watched = Watched { peer: peer.clone(), shared: shared.clone(), stopping, deadline: None, message_began: None };
    let mut session = Session::new(shared.clone(), peer);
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

/// How many times the idle timeout a whole message may take to arrive.
const TIMEOUTS_FOR_A_MESSAGE: u32 = 4;

struct Watched {
    peer: Arc<Peer>,
    shared: Arc<Shared>,
    stopping: Pin<Box<WaitForCancellationFutureOwned>>,
    /// Runs from when we begin to wait until our next reply, so that neither our own work counts as the client's
    /// silence, nor a byte now and then as a sign of life.
    deadline: Option<Pin<Box<Sleep>>>,
    message_began: Option<Instant>,
}

impl Watched {
    /// For when we have to wait: fails once the client has had its time.
    fn poll_deadline<T>(&mut self, context: &mut Context<'_>) -> Poll<io::Result<T>> {
        let deadline = self.deadline.get_or_insert_with(|| {
            let mut patience = self.shared.settings.idle_timeout;
            if self.peer.has_message() {
                let taken = self.message_began.get_or_insert_with(Instant::now).elapsed();
                patience = patience.min(patience.saturating_mul(TIMEOUTS_FOR_A_MESSAGE).saturating_sub(taken));
            }
            Box::pin(tokio::time::sleep(patience))
        });
        ready!(deadline.as_mut().poll(context));
        Poll::Ready(Err(io::Error::new(io::ErrorKind::TimedOut, "idle past the limit (--idle-timeout)")))
    }
}

impl AsyncRead for Watched {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if !self.peer.has_message() {
            self.message_began = None;
            // We read only when every reply has been sent, so this end of input cuts nothing short.
            if self.stopping.as_mut().poll(context).is_ready() {
                return Poll::Ready(Ok(()));
            }
        }
        match self.peer.poll_read(context, buffer) {
            Poll::Pending => self.poll_deadline(context),
            read => read,
        }
    }
}

impl AsyncWrite for Watched {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut *self.peer.stream()).poll_write(context, bytes);
        if written.is_pending() {
            return self.poll_deadline(context);
        }
        self.deadline = None;
        written
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.peer.stream()).poll_flush(context)
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.peer.stream()).poll_shutdown(context)
    }
}
