//! Writing on a second thread, so that the system copies one chunk while the next is made.

use std::io::{self, Write};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

const CHUNK: usize = 512 << 10;
const CHUNKS_IN_FLIGHT: usize = 4;

struct Chunks {
    filling: Vec<u8>,
    full: SyncSender<Vec<u8>>,
    empty: Receiver<Vec<u8>>,
}

impl Write for Chunks {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.filling.extend_from_slice(bytes);
        if self.filling.len() >= CHUNK {
            self.flush()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let next = self.empty.try_recv().unwrap_or_else(|_| Vec::with_capacity(2 * CHUNK));
        // This fails only if the writer did, and then its error is the one reported.
        self.full.send(std::mem::replace(&mut self.filling, next)).map_err(io::Error::other)
    }
}

/// Runs `produce`, which must flush, with a writer that hands its bytes to another thread for `out`.
pub(crate) fn write_behind<T>(
    out: &mut (dyn Write + Send),
    produce: impl FnOnce(&mut dyn Write) -> crate::Result<T>,
) -> crate::Result<T> {
    let (full, to_write) = sync_channel::<Vec<u8>>(CHUNKS_IN_FLIGHT);
    let (written, empty) = sync_channel(CHUNKS_IN_FLIGHT + 2);
    std::thread::scope(|scope| {
        let writer = std::thread::Builder::new().stack_size(256 << 10).spawn_scoped(scope, move || {
            for mut chunk in to_write {
                out.write_all(&chunk)?;
                chunk.clear();
                let _ = written.try_send(chunk);
            }
            out.flush()
        })?;
        let produced = produce(&mut Chunks { filling: Vec::with_capacity(2 * CHUNK), full, empty });
        writer.join().unwrap_or_else(|_| Err(io::Error::other("the writing thread failed")))?;
        produced
    })
}
