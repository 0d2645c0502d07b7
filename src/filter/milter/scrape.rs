//! As much HTTP as Prometheus needs to fetch the metrics.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::Semaphore;

use super::listener::{Acceptor, Duplex};
use super::settings::Shared;

const MOST_AT_ONCE: usize = 16;
const LONGEST_REQUEST: u64 = 16 << 10;
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) async fn serve(acceptor: Acceptor, shared: Arc<Shared>) {
    let slots = Arc::new(Semaphore::new(MOST_AT_ONCE));
    while let Ok(slot) = slots.clone().acquire_owned().await {
        let Ok(stream) = acceptor.accept().await else {
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let shared = shared.clone();
        tokio::spawn(async move {
            let _ = tokio::time::timeout(PATIENCE, answer(stream, &shared)).await;
            drop(slot);
        });
    }
}

async fn answer(mut stream: Box<dyn Duplex>, shared: &Shared) -> io::Result<()> {
    let mut lines = BufReader::new((&mut stream).take(LONGEST_REQUEST)).lines();
    let request = lines.next_line().await?.unwrap_or_default();
    while lines.next_line().await?.is_some_and(|field| !field.is_empty()) {}
    let (status, body) = match request.split([' ', '?']).collect::<Vec<_>>()[..] {
        ["GET", "/metrics", ..] => ("200 OK", shared.present_metrics().to_string()),
        _ => ("404 Not Found", "The metrics are at /metrics.\n".into()),
    };
    let header =
        format!("Content-Type: text/plain; version=0.0.4\r\nContent-Length: {}\r\nConnection: close", body.len());
    stream.write_all(format!("HTTP/1.1 {status}\r\n{header}\r\n\r\n{body}").as_bytes()).await
}
