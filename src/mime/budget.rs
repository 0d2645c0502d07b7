//! What is left of a message's output limit.

use super::Message;
use crate::diag::{Error, Limit, Result};

/// Counts bytes that are written, held or worked through again, so that no input can multiply them without end.
#[derive(Clone, Copy)]
pub(crate) struct Budget<'m> {
    message: &'m Message<'m>,
    pub(crate) left: u64,
}

impl<'m> Budget<'m> {
    pub(crate) fn new(message: &'m Message<'m>) -> Self {
        Self { message, left: Self::whole(message) }
    }

    /// For what is held in memory, often in several copies at once.
    pub(crate) fn for_memory(message: &'m Message<'m>) -> Self {
        Self { message, left: Self::whole(message) / 4 }
    }

    fn whole(message: &Message<'_>) -> u64 {
        message.limits().output_for(message.len())
    }

    pub(crate) fn spend(&mut self, bytes: usize) -> Result<()> {
        self.left = self.left.checked_sub(bytes as u64).ok_or_else(|| self.exhausted())?;
        Ok(())
    }

    pub(crate) fn exhausted(&self) -> Error {
        let top = self.message.top();
        Error::Limit { limit: Limit::Output, value: Self::whole(self.message), part: top.root().unwrap_or(top).id() }
    }
}
