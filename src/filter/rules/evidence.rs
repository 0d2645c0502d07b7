//! What has been found in a message, for the rules to be held against.

use std::collections::BTreeMap;
use std::io;

use super::rule::Trigger;
use crate::base::diag::{Error, FindingCode};
use crate::filter::report::Culprit;

#[derive(Default)]
pub(in crate::filter) struct Evidence {
    /// Each with the first thing that set it off.
    triggers: Vec<(Trigger, Option<Culprit>)>,
    /// By a rule's number: the key that a file has met, and the first such file.
    pub(super) files: BTreeMap<usize, (&'static str, String)>,
    /// The first error that was met.
    pub(super) error: Option<String>,
    /// Some of the message has not been examined, or a protection has not been carried out.
    pub(super) is_unchecked: bool,
    pub(in crate::filter) has_removed_files: bool,
}

impl Evidence {
    pub(in crate::filter) fn add(&mut self, trigger: Trigger, culprit: impl FnOnce() -> Option<Culprit>) {
        if self.find(trigger).is_none() {
            self.triggers.push((trigger, culprit()));
        }
    }

    pub(super) fn find(&self, trigger: Trigger) -> Option<&(Trigger, Option<Culprit>)> {
        self.triggers.iter().find(|(own, _)| *own == trigger)
    }

    /// Notes a limit that is not one of [`Limits`](crate::Limits).
    pub(in crate::filter) fn add_limit(&mut self, cause: &str) {
        self.add_failure(&io::Error::new(io::ErrorKind::OutOfMemory, cause).into());
    }

    /// Notes an error that leaves something unchecked.
    pub(in crate::filter) fn add_failure(&mut self, error: &Error) {
        self.is_unchecked = true;
        self.add_error(error);
    }

    pub(in crate::filter) fn add_error(&mut self, error: &Error) {
        self.add(Trigger::Error, || None);
        match error {
            Error::Limit { .. } => self.add(Trigger::Limit, || None),
            Error::Io(cause) if cause.kind() == io::ErrorKind::OutOfMemory => self.add(Trigger::Limit, || None),
            Error::NoParts { part } => {
                self.add(Trigger::Finding(FindingCode::NoParts), || Some(Culprit::Part(part.clone())))
            }
            _ => {}
        }
        // The cause of a panic may quote the message, which no report or log does.
        let is_panic = matches!(error, Error::Internal { .. });
        self.error.get_or_insert_with(|| if is_panic { "internal error".into() } else { error.to_string() });
    }
}
