//! What one message may still cost. Each step pays before it does its work, so that no input can multiply that without end.

use std::cell::{Cell, RefCell};
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Message, Part, PartSet};
use crate::base::diag::{Error, Limit, PartId, Result};

/// What it costs to parse, filter and hold a byte of markup or CSS, where copying it costs 1.
pub(crate) const COST_OF_PARSING: usize = 16;

/// The clock is read after about this much work.
const WORK_BETWEEN_READINGS: u64 = 16 << 10;

/// Output is held, gets its line ends, and is encoded.
const COPIES_OF_OUTPUT: usize = 3;

/// Whoever has several messages examined at once, and must keep them all within one memory.
pub(crate) trait Supervisor: Send + Sync {
    /// Whether nobody waits for the result any more.
    fn is_abandoned(&self) -> bool;

    /// Lets the work on the message hold `bytes` in all, or fails with [`io::ErrorKind::OutOfMemory`].
    fn allow_memory(&self, bytes: usize) -> io::Result<()>;
}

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
    supervisor: Option<Arc<dyn Supervisor>>,
    /// The bytes that the work holds now. They are counted only under a supervisor.
    memory: Cell<usize>,
    work_since_reading: Cell<u64>,
    /// The documents that have been parsed once, which the size of the input pays for.
    parsed: RefCell<PartSet>,
    /// The part that an error names.
    root: PartId,
}

struct Clock {
    started: Instant,
    /// If set, time counts only while this thread runs, and not while a busy machine keeps it waiting.
    #[cfg(feature = "filter")]
    processor: Option<cpu_time::ThreadTime>,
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
            clock: limits.time.map(|limit| Clock {
                started: Instant::now(),
                #[cfg(feature = "filter")]
                processor: None,
                spent_before: spent.time,
                limit,
            }),
            supervisor: None,
            memory: Cell::new(0),
            // The first step reads the clock.
            work_since_reading: WORK_BETWEEN_READINGS.into(),
            parsed: RefCell::default(),
            root: top.root().unwrap_or(top).id(),
        }
    }

    /// For work that is no more than one pass over the message, whatever limits the caller has set on work and time.
    pub(crate) fn for_one_pass(message: &Message<'_>) -> Self {
        let whole = crate::base::diag::Limits::default().work_for(message.len());
        Self { work: Allowance { limit: Limit::Work, whole, left: whole.into() }, clock: None, ..Self::new(message) }
    }

    /// A budget whose verdict must not depend on what else the machine is doing.
    #[cfg(feature = "filter")]
    pub(crate) fn for_filter(message: &Message<'_>, supervisor: Option<Arc<dyn Supervisor>>) -> Self {
        let budget = Self::new(message);
        let clock = budget.clock.map(|clock| Clock { processor: cpu_time::ThreadTime::try_now().ok(), ..clock });
        Self { clock, supervisor, ..budget }
    }

    pub(crate) fn counts_memory(&self) -> bool {
        self.supervisor.is_some()
    }

    /// Pays for `bytes` that are about to be held, until the innermost [`memory_scope`](Self::memory_scope) ends.
    pub(crate) fn take_memory(&self, bytes: usize) -> Result<()> {
        if let Some(supervisor) = &self.supervisor {
            let total = self.memory.get().saturating_add(bytes);
            supervisor.allow_memory(total)?;
            self.memory.set(total);
        }
        Ok(())
    }

    /// Gives back, when it is dropped, the memory that has been taken since.
    pub(crate) fn memory_scope(&self) -> MemoryScope<'_> {
        MemoryScope { budget: self, before: self.memory.get() }
    }

    pub(crate) fn spent(&self) -> Spent {
        Spent {
            work: self.work.whole - self.work.left.get(),
            time: self.clock.as_ref().map(Clock::spent).unwrap_or_default(),
        }
    }

    pub(crate) fn spend_output(&self, bytes: usize) -> Result<()> {
        self.take(&self.output, bytes as u64)?;
        self.take_memory(bytes.saturating_mul(COPIES_OF_OUTPUT))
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
        let is_abandoned = self.supervisor.as_ref().is_some_and(|supervisor| supervisor.is_abandoned());
        if is_abandoned || self.clock.as_ref().is_some_and(Clock::is_up) {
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

    fn is_up(&self) -> bool {
        let is_late = self.spent() >= self.limit;
        // This clock costs a system call, and cannot be ahead of the other.
        #[cfg(feature = "filter")]
        let is_late =
            is_late && self.processor.and_then(|since| since.try_elapsed().ok()).is_none_or(|run| run >= self.limit);
        is_late
    }
}

#[must_use]
pub(crate) struct MemoryScope<'b> {
    budget: &'b Budget,
    before: usize,
}

impl Drop for MemoryScope<'_> {
    fn drop(&mut self) {
        self.budget.memory.set(self.before);
    }
}

#[cfg(all(test, feature = "filter"))]
mod tests {
    use super::*;
    use crate::Limits;

    #[test]
    fn waiting_costs_the_filter_no_time() {
        let limits = Limits { time: Some(Duration::from_millis(200)), ..Limits::default() };
        let message = Message::parse_with(b"To: a\n\n", limits).unwrap();
        let (usual, for_filter) = (Budget::new(&message), Budget::for_filter(&message, None));
        std::thread::sleep(Duration::from_millis(200));
        assert!(usual.check_time().is_err() && for_filter.check_time().is_ok());
        while for_filter.check_time().is_ok() {}
    }
}
