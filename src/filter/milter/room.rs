//! The memory that all messages together may take: their bytes, and what examining them takes.

use std::io;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::Notify;

use crate::message::mime::Supervisor;

pub(super) struct Room {
    most: usize,
    taken: Mutex<usize>,
    freed: Notify,
}

/// Why memory is refused.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Shortage {
    /// Other messages have it.
    ForNow,
    /// The message would not fit even if it were alone.
    ForGood,
}

impl Room {
    pub(super) fn new(most: usize) -> Arc<Self> {
        Arc::new(Self { most, taken: Mutex::new(0), freed: Notify::new() })
    }

    pub(super) fn taken(&self) -> MutexGuard<'_, usize> {
        self.taken.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn describe(&self, shortage: Shortage) -> String {
        let subject =
            if shortage == Shortage::ForNow { "the messages in hand are" } else { "examining the message is" };
        format!("{subject} past the limit of {} bytes (max-buffered)", self.most)
    }
}

/// Some of the room, until this is dropped.
pub(super) struct Share {
    room: Arc<Room>,
    bytes: usize,
}

impl Share {
    pub(super) fn new(room: &Arc<Room>) -> Self {
        Self { room: room.clone(), bytes: 0 }
    }

    /// Makes the share at least `bytes`. It does not wait, since two shares that wait for each other would do so for ever.
    pub(super) fn grow_to(&mut self, bytes: usize) -> Result<(), Shortage> {
        let (more, mut taken) = (bytes.saturating_sub(self.bytes), self.room.taken());
        if more > self.room.most - *taken {
            return Err(if bytes > self.room.most { Shortage::ForGood } else { Shortage::ForNow });
        }
        *taken += more;
        self.bytes += more;
        Ok(())
    }

    fn shrink_to(&mut self, bytes: usize) {
        if let Some(less @ 1..) = self.bytes.checked_sub(bytes) {
            *self.room.taken() -= less;
            self.bytes = bytes;
            self.room.freed.notify_waiters();
        }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

/// The examination of one message. It keeps its room for as long as the work goes on, even if its client has gone.
pub(super) struct Examination {
    share: Mutex<Share>,
    message_len: usize,
    /// What the work asked for when other messages had it, or 0. The work then ends, to be begun again.
    wanted: AtomicUsize,
    is_abandoned: AtomicBool,
}

impl Examination {
    pub(super) fn new(message: Share) -> Self {
        Self {
            message_len: message.bytes,
            share: message.into(),
            wanted: AtomicUsize::new(0),
            is_abandoned: false.into(),
        }
    }

    fn share(&self) -> MutexGuard<'_, Share> {
        self.share.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes `bytes` without waiting. A rough estimate must not crowd out the messages that are arriving, so there has to be plenty.
    pub(super) fn take_if_plenty(&self, bytes: usize) -> bool {
        let mut share = self.share();
        let is_plenty = share.room.taken().saturating_add(bytes) <= share.room.most / 4;
        is_plenty && share.grow_to(self.message_len + bytes).is_ok()
    }

    pub(super) fn has_run_short(&self) -> bool {
        self.wanted.load(Relaxed) > 0
    }

    /// Gives back all but the message itself, and waits until the work can have more than it last asked for.
    pub(super) async fn wait_for_room(&self) {
        let room = self.share().room.clone();
        self.share().shrink_to(self.message_len);
        // Half as much again, so that few new starts are needed; but never so much that only an idle milter has it.
        let wanted = self.message_len + self.wanted.swap(0, Relaxed);
        let wanted = wanted.max((wanted + wanted / 2).min(room.most / 2));
        loop {
            let mut freed = pin!(room.freed.notified());
            freed.as_mut().enable();
            if self.share().grow_to(wanted).is_ok() {
                return;
            }
            freed.await;
        }
    }

    pub(super) fn abandon(&self) {
        self.is_abandoned.store(true, Relaxed);
    }
}

impl Supervisor for Examination {
    fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Relaxed) || self.has_run_short()
    }

    fn allow_memory(&self, bytes: usize) -> io::Result<()> {
        let mut share = self.share();
        share.grow_to(self.message_len.saturating_add(bytes)).map_err(|shortage| {
            if shortage == Shortage::ForNow {
                self.wanted.fetch_max(bytes, Relaxed);
            }
            io::Error::new(io::ErrorKind::OutOfMemory, share.room.describe(shortage))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortage_passes_unless_the_message_alone_is_too_much() {
        let room = Room::new(100);
        let (mut other, mut own) = (Share::new(&room), Share::new(&room));
        assert_eq!([other.grow_to(60), own.grow_to(10)], [Ok(()), Ok(())]);
        let examination = Examination::new(own);
        assert!(examination.allow_memory(30).is_ok());
        assert!(examination.allow_memory(91).is_err() && !examination.has_run_short());
        assert!(examination.allow_memory(90).is_err() && examination.has_run_short());
        drop(other);
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(examination.wait_for_room());
        assert_eq!((*room.taken(), examination.has_run_short()), (100, false));
        drop(examination);
        assert_eq!(*room.taken(), 0);
    }
}
