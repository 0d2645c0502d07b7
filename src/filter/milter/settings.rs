//! What the caller chooses of a milter, and what its connections share.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::metrics::Metrics;
use super::room::Room;
use crate::filter::Policy;

/// The settings of a milter.
#[must_use]
pub struct Milter {
    pub(super) policy: RwLock<Arc<Policy>>,
    pub(super) max_message_size: usize,
    pub(super) max_connections: usize,
    pub(super) max_buffered: usize,
    pub(super) idle_timeout: Duration,
    pub(super) socket_mode: Option<u32>,
    pub(super) is_dry_run: bool,
    pub(super) metrics_address: Option<String>,
    pub(super) log: Box<dyn Fn(&str) + Send + Sync>,
}

impl Milter {
    /// A milter that applies `policy`.
    pub fn new(policy: Policy) -> Self {
        Self {
            policy: RwLock::new(Arc::new(policy)),
            max_message_size: 64 << 20,
            max_connections: 256,
            max_buffered: 512 << 20,
            idle_timeout: Duration::from_secs(900),
            socket_mode: None,
            is_dry_run: false,
            metrics_address: None,
            log: Box::new(|_| {}),
        }
    }

    /// The largest message that is examined: 64 MiB. A larger one is past a limit, and only its front is examined.
    pub fn max_message_size(self, bytes: usize) -> Self {
        Self { max_message_size: bytes, ..self }
    }

    /// The most connections at once: 256. Further ones are closed at once, and the mail server tries again.
    pub fn max_connections(self, count: usize) -> Self {
        Self { max_connections: count, ..self }
    }

    /// The most memory for all messages together, with what examining them takes: 512 MiB. A message waits for its
    /// share or is deferred. One that would not fit even alone is past a limit.
    pub fn max_buffered(self, bytes: usize) -> Self {
        Self { max_buffered: bytes, ..self }
    }

    /// How long a client may take over one packet: 15 minutes, since Postfix is silent while it receives a message.
    /// Over a whole message it may take four times as long.
    pub fn idle_timeout(self, idle_timeout: Duration) -> Self {
        Self { idle_timeout, ..self }
    }

    /// The permissions of a `unix:` socket, such as `0o660`.
    pub fn socket_mode(self, mode: u32) -> Self {
        Self { socket_mode: Some(mode), ..self }
    }

    /// Only logs and counts what the policy would do. Every message is accepted as it came, with no field added or removed.
    pub fn dry_run(self, is_dry_run: bool) -> Self {
        Self { is_dry_run, ..self }
    }

    /// Serves Prometheus metrics at `http://HOST:PORT/metrics`, to anyone who can reach that address.
    pub fn metrics(self, host_and_port: impl Into<String>) -> Self {
        Self { metrics_address: Some(host_and_port.into()), ..self }
    }

    /// Receives one line of ASCII for each message, with its queue id, and one for each broken connection.
    pub fn log(self, log: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { log: Box::new(log), ..self }
    }
}

impl fmt::Debug for Milter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Milter").finish_non_exhaustive()
    }
}

/// What all connections share.
pub(super) struct Shared {
    pub(super) settings: Milter,
    pub(super) room: Arc<Room>,
    /// One for each message that may be examined at a time. The others wait without taking memory for it.
    pub(super) turns: Arc<Semaphore>,
    pub(super) stopping: CancellationToken,
    pub(super) metrics: Mutex<Metrics>,
}

impl Shared {
    pub(super) fn policy(&self) -> Arc<Policy> {
        self.settings.policy.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn metrics(&self) -> MutexGuard<'_, Metrics> {
        self.metrics.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn present_metrics(&self) -> Metrics {
        let mut metrics = self.metrics().clone();
        (metrics.buffered_bytes, metrics.is_dry_run) = (*self.room.taken(), self.settings.is_dry_run);
        metrics
    }

    pub(super) fn note_dropped_connection(&self, cause: &str) {
        self.metrics().dropped_connections += 1;
        self.log(&format!("connection closed: {cause}"));
    }

    pub(super) fn log(&self, line: &str) {
        (self.settings.log)(line);
    }
}
