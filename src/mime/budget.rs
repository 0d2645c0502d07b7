//! What is left of a message's output limit.

use std::cell::Cell;

use super::Message;
use crate::diag::{Error, Limit, PartId, Result};

/// Counts bytes that are written, held or worked through again, so that no input can multiply them without end.
pub(crate) struct Budget {
    whole: u64,
    left: Cell<u64>,
    /// The part that an error names.
    root: PartId,
}

impl Budget {
    pub(crate) fn new(message: &Message<'_>) -> Self {
        let (whole, top) = (message.limits().output_for(message.len()), message.top());
        Self { whole, left: whole.into(), root: top.root().unwrap_or(top).id() }
    }

    /// For what is held in memory, often in several copies at once.
    pub(crate) fn for_memory(message: &Message<'_>) -> Self {
        let budget = Self::new(message);
        budget.left.set(budget.whole / 4);
        budget
    }

    pub(crate) fn spend(&self, bytes: usize) -> Result<()> {
        self.left.set(self.left.get().checked_sub(bytes as u64).ok_or_else(|| self.exhausted())?);
        Ok(())
    }

    pub(crate) fn exhausted(&self) -> Error {
        Error::Limit { limit: Limit::Output, value: self.whole, part: self.root.clone() }
    }
}
