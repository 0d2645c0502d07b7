//! What one message may still cost. Each step pays before it does its work, so that no input can multiply that without end.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::{Message, Part, PartSet};
use crate::base::diag::{Error, Limit, PartId, Result};

/// What it costs to parse, filter and hold a byte of markup or CSS, where copying it costs 1.
pub(crate) const COST_OF_PARSING: usize = 16;

/// The clock is read after about this much work.
const WORK_BETWEEN_READINGS: u64 = 16 << 10;

struct Allowance {
    limit: Limit,
    whole: u64,
    left: Cell<u64>,
}

pub(crate) struct Budget {
    output: Allowance,
    work: Allowance,
    /// There is a clock only under a time limit, since some targets have none.
    clock: Option<Clock>,
    is_abandoned: Option<Arc<AtomicBool>>,
    work_since_reading: Cell<u64>,
    /// The documents that have been parsed once, which the size of the input pays for.
    parsed: RefCell<PartSet>,
    /// The part that an error names.
    root: PartId,
}

struct Clock {
    started: Instant,
    spent_before: Duration,
    limit: Duration,
}

/// What has been spent on a message, for later work to go on from.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spent {
    work: u64,
    time: Duration,
}

impl Budget {
    pub(crate) fn new(message: &Message<'_>) -> Self {
        Self::after(message, Spent::default())
    }

    pub(crate) fn after(message: &Message<'_>, spent: Spent) -> Self {
        let (limits, top) = (message.limits(), message.top());
        let (output, work) = (limits.output_for(message.len()), limits.work_for(message.len()));
        Self {
            output: Allowance { limit: Limit::Output, whole: output, left: output.into() },
            work: Allowance { limit: Limit::Work, whole: work, left: work.saturating_sub(spent.work).into() },
            clock: limits.time.map(|limit| Clock { started: Instant::now(), spent_before: spent.time, limit }),
            is_abandoned: None,
            // The first step reads the clock.
            work_since_reading: WORK_BETWEEN_READINGS.into(),
            parsed: RefCell::default(),
            root: top.root().unwrap_or(top).id(),
        }
    }

    /// Time is up as soon as the flag is set, which is when nobody waits for the result any more.
    #[cfg(feature = "filter")]
    pub(crate) fn until(self, is_abandoned: Option<Arc<AtomicBool>>) -> Self {
        Self { is_abandoned, ..self }
    }

    pub(crate) fn spent(&self) -> Spent {
        Spent {
            work: self.work.whole - self.work.left.get(),
            time: self.clock.as_ref().map(Clock::spent).unwrap_or_default(),
        }
    }

    pub(crate) fn spend_output(&self, bytes: usize) -> Result<()> {
        self.take(&self.output, bytes as u64)
    }

    #[inline]
    pub(crate) fn spend_work(&self, units: usize) -> Result<()> {
        self.take(&self.work, units as u64)
    }

    /// Pays for parsing `len` bytes of `part`, which is cheap only the first time.
    pub(crate) fn spend_on_parsing(&self, part: Part<'_>, len: usize) -> Result<()> {
        let is_first = self.parsed.borrow_mut().insert(part);
        self.spend_work(if is_first { len } else { len.saturating_mul(COST_OF_PARSING) })
    }

    /// What is refused is not taken, so cheaper steps may still be paid for.
    #[inline]
    fn take(&self, allowance: &Allowance, amount: u64) -> Result<()> {
        let left =
            allowance.left.get().checked_sub(amount).ok_or_else(|| self.past(allowance.limit, allowance.whole))?;
        allowance.left.set(left);
        self.work_since_reading.set(self.work_since_reading.get().saturating_add(amount));
        if self.work_since_reading.get() >= WORK_BETWEEN_READINGS { self.check_time() } else { Ok(()) }
    }

    /// For a step whose cost is not known.
    pub(crate) fn check_time(&self) -> Result<()> {
        let is_abandoned = self.is_abandoned.as_ref().is_some_and(|flag| flag.load(Relaxed));
        if is_abandoned || self.clock.as_ref().is_some_and(|clock| clock.spent() >= clock.limit) {
            return Err(self.past(Limit::Time, self.clock.as_ref().map_or(0, |clock| clock.limit.as_secs())));
        }
        self.work_since_reading.set(0);
        Ok(())
    }

    /// The error for work that turned out to be more than was paid for.
    pub(crate) fn too_much_work(&self) -> Error {
        self.past(Limit::Work, self.work.whole)
    }

    #[cold]
    fn past(&self, limit: Limit, value: u64) -> Error {
        Error::Limit { limit, value, part: self.root.clone() }
    }
}

impl Clock {
    fn spent(&self) -> Duration {
        self.spent_before + self.started.elapsed()
    }
}
