//! What makes a ticket one that no sender can guess.

use crate::base::diag::unguessable;

/// The start of every ticket of one view.
#[derive(Clone)]
pub(super) struct Secret(pub(super) String);

impl Secret {
    pub(super) fn new() -> Self {
        Self(format!("t{:016x}", unguessable()))
    }

    pub(super) fn ticket(&self, number: usize) -> String {
        format!("{}{number}t", self.0)
    }

    /// Text that no page has, to find a place in it again.
    pub(super) fn mark(&self, name: &str) -> String {
        format!("{}-{name}", self.0)
    }

    pub(super) fn is_ticket(&self, text: &str) -> bool {
        let number = text.strip_prefix(&self.0).and_then(|rest| rest.strip_suffix('t'));
        number.is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
    }
}
