//! The policy on a socket. Users know it as `mhtml::milter`.

mod case;
mod connection;
mod listener;
mod metrics;
mod received;
mod reply;
mod room;
mod scrape;
mod session;
mod settings;
mod wire;

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use listener::Listener;
use room::Room;
pub use settings::Milter;
use settings::Shared;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::base::diag::Result;
use crate::filter::Policy;

/// How long the messages in hand may take after [`Control::stop`].
const GRACE: Duration = Duration::from_secs(60);

/// A milter that is bound to its socket.
pub struct Server {
    shared: Arc<Shared>,
    listener: Listener,
    metrics_listener: Option<Listener>,
}

/// Steers a running [`Server`] from any thread.
#[derive(Clone)]
pub struct Control(Arc<Shared>);

impl Milter {
    /// Binds to `inet:HOST:PORT` or `unix:PATH`. A socket file that nothing listens on is replaced.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) if the address is malformed or cannot be bound.
    pub fn bind(self, address: &str) -> Result<Server> {
        let listener = Listener::bind(address, self.socket_mode)?;
        let bind_metrics =
            |address: &String| Listener::bind(&format!("inet:{}", address.trim_start_matches("inet:")), None);
        let metrics_listener = self.metrics_address.as_ref().map(bind_metrics).transpose()?;
        let shared = Shared {
            room: Room::new(self.max_buffered),
            // More than there are cores, so that a few slow messages leave room for the quick ones.
            turns: Semaphore::new(4 * std::thread::available_parallelism().map_or(2, usize::from)).into(),
            settings: self,
            stopping: CancellationToken::new(),
            metrics: Mutex::default(),
        };
        Ok(Server { shared: Arc::new(shared), listener, metrics_listener })
    }
}

impl Server {
    /// The address that was bound, with the real port in place of port 0.
    pub fn address(&self) -> &str {
        &self.listener.address
    }

    /// Where the metrics are served, as `HOST:PORT`.
    pub fn metrics_address(&self) -> Option<&str> {
        self.metrics_listener.as_ref()?.address.strip_prefix("inet:")
    }

    /// A handle that reloads or stops the server.
    pub fn control(&self) -> Control {
        Control(self.shared.clone())
    }

    /// Serves on threads of its own until [`Control::stop`]. Do not call it from an async task.
    ///
    /// # Errors
    /// [`Error::Io`](crate::Error::Io) if the threads cannot be started.
    pub fn run(self) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let outcome = runtime.block_on(self.accept_until_stopped());
        runtime.shutdown_background();
        outcome
    }

    async fn accept_until_stopped(self) -> Result<()> {
        let Self { shared, listener, metrics_listener } = self;
        if let Some(listener) = metrics_listener {
            tokio::spawn(scrape::serve(listener.into_acceptor()?, shared.clone()));
        }
        let most = shared.settings.max_connections.min(1 << 20);
        let slots = Arc::new(Semaphore::new(most));
        let acceptor = listener.into_acceptor()?;
        while let Some(accepted) = shared.stopping.run_until_cancelled(acceptor.accept()).await {
            match (accepted, slots.clone().try_acquire_owned()) {
                (Ok(stream), Ok(slot)) => {
                    let shared = shared.clone();
                    tokio::spawn(async move {
                        connection::serve(stream, shared).await;
                        drop(slot);
                    });
                }
                (Ok(_), Err(_)) => {
                    shared.note_dropped_connection(&format!("past the limit of {most} (max-connections)"))
                }
                // Such as running out of file descriptors, which passes.
                (Err(error), _) => {
                    shared.log(&format!("cannot accept a connection: {error}"));
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
        drop(acceptor);
        let _ = tokio::time::timeout(GRACE, slots.acquire_many(most as u32)).await;
        Ok(())
    }
}

impl Control {
    /// Applies `policy` to the messages that end from now on.
    pub fn reload(&self, policy: Policy) {
        *self.0.settings.policy.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(policy);
    }

    /// Takes no new connections, and ends [`Server::run`] when the messages in hand are done, or after a minute.
    pub fn stop(&self) {
        self.0.stopping.cancel();
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Server").finish_non_exhaustive()
    }
}

impl fmt::Debug for Control {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Control").finish_non_exhaustive()
    }
}
