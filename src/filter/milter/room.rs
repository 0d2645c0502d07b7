//! The memory that all messages together may take: their bytes, and what examining them takes.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::filter::supervisor::{NoRoom, Supervisor};

pub(super) struct Room {
    most: usize,
    taken: Mutex<usize>,
    freed: Condvar,
}

impl Room {
    pub(super) fn new(most: usize) -> Arc<Self> {
        Arc::new(Self { most, taken: Mutex::new(0), freed: Condvar::new() })
    }

    pub(super) fn taken(&self) -> MutexGuard<'_, usize> {
        self.taken.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn refusal(&self) -> NoRoom {
        NoRoom(format!("the messages in hand are past the limit of {} bytes (max-buffered)", self.most))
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

    pub(super) fn len(&self) -> usize {
        self.bytes
    }

    /// It does not wait, since one slow client would then hold up all the others.
    pub(super) fn grow(&mut self, bytes: usize) -> Result<(), NoRoom> {
        let mut taken = self.room.taken();
        if bytes > self.room.most - *taken {
            return Err(self.room.refusal());
        }
        *taken += bytes;
        self.bytes += bytes;
        Ok(())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        if self.bytes > 0 {
            *self.room.taken() -= self.bytes;
            self.room.freed.notify_all();
        }
    }
}

/// The examination of one message. It keeps its room for as long as the work goes on, even if its client has gone.
pub(super) struct Examination {
    message: Share,
    work: Mutex<Share>,
    deadline: Option<Instant>,
    is_abandoned: Arc<AtomicBool>,
}

impl Examination {
    pub(super) fn new(message: Share, time_limit: Option<Duration>) -> Self {
        let (work, deadline) =
            (Share::new(&message.room).into(), time_limit.and_then(|limit| Instant::now().checked_add(limit)));
        Self { message, work, deadline, is_abandoned: Arc::default() }
    }

    /// Gives back what the work had, and returns its empty share.
    fn without_room(&self) -> MutexGuard<'_, Share> {
        let mut work = self.work.lock().unwrap_or_else(PoisonError::into_inner);
        *work = Share::new(&self.message.room);
        work
    }

    /// Takes `bytes` without waiting. A rough estimate must not crowd out the messages that are arriving, so there has to be plenty.
    pub(super) fn take_if_plenty(&self, bytes: usize) -> bool {
        let room = &self.message.room;
        let is_plenty = room.taken().saturating_add(bytes) <= room.most / 4;
        is_plenty && self.without_room().grow(bytes).is_ok()
    }

    pub(super) fn abandon(&self) {
        self.is_abandoned.store(true, Relaxed);
    }
}

impl Supervisor for Examination {
    fn is_abandoned(&self) -> Arc<AtomicBool> {
        self.is_abandoned.clone()
    }

    fn make_room(&self, bytes: usize) -> Result<(), NoRoom> {
        let (room, mut work) = (&self.message.room, self.without_room());
        while let Err(no_room) = work.grow(bytes) {
            let can_ever_fit = bytes <= room.most - self.message.len();
            if !can_ever_fit
                || self.is_abandoned.load(Relaxed)
                || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
            {
                return Err(no_room);
            }
            drop(room.freed.wait_timeout(room.taken(), Duration::from_millis(50)));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_examination_waits_for_room_that_can_come_and_for_no_other() {
        let room = Room::new(100);
        let (mut message, mut other) = (Share::new(&room), Share::new(&room));
        assert!(message.grow(10).is_ok() && other.grow(80).is_ok() && other.grow(11).is_err());
        let examination = Examination::new(message, None);
        assert!(examination.make_room(91).is_err());
        std::thread::scope(|scope| {
            scope.spawn(|| drop(other));
            assert!(examination.make_room(90).is_ok());
        });
        drop(examination);
        assert_eq!(*room.taken(), 0);
    }
}
