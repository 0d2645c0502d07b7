//! One connection, which ends when it has been idle too long, or between two messages when the milter stops.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use super::listener::Duplex;
use super::session::Session;
use super::settings::Shared;
use super::wire::Wire;
use crate::filter::report::printable;

/// How many times the idle timeout a whole message may take to arrive.
const TIMEOUTS_FOR_A_MESSAGE: u32 = 4;

pub(super) async fn serve(stream: Box<dyn Duplex>, shared: Arc<Shared>) {
    shared.metrics().open_connections += 1;
    if let Err(cause) = converse(Wire::new(stream), &shared).await {
        shared.note_dropped_connection(&printable(&cause.to_string()));
    }
    shared.metrics().open_connections -= 1;
}

async fn converse(mut wire: Wire, shared: &Arc<Shared>) -> io::Result<()> {
    let (mut session, timeout) = (Session::new(shared.clone()), shared.settings.idle_timeout);
    let mut stopping = pin!(shared.stopping.cancelled());
    loop {
        let taken = session.began().map(|began| began.elapsed());
        let left = timeout.saturating_mul(TIMEOUTS_FOR_A_MESSAGE).saturating_sub(taken.unwrap_or_default());
        let packet = tokio::select! {
            biased;
            () = &mut stopping, if taken.is_none() => None,
            packet = within(timeout.min(left), wire.receive()) => packet?,
        };
        let Some(packet) = packet else { return Ok(()) };
        let Some(replies) = session.answer(packet, &mut wire).await? else { return Ok(()) };
        within(timeout, wire.send(replies)).await?;
    }
}

async fn within<T>(time: Duration, work: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    // A client that always has a packet ready is never waited for, and must run out of time all the same.
    let outcome = if time.is_zero() { None } else { tokio::time::timeout(time, work).await.ok() };
    outcome.unwrap_or_else(|| Err(io::Error::new(io::ErrorKind::TimedOut, "idle past the limit (idle-timeout)")))
}
