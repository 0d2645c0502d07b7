//! The state as the manifest lists it.

use super::kept::{StoredFailure, StoredMessage, StoredOutput, StoredSighting};
use super::records::RecordRef;
use super::state::State;
use crate::archive::fingerprint::Fingerprint;
use crate::write::formats::Format;

impl State {
    /// The lines of the manifest, by their sources.
    pub(in crate::archive) fn lines(&self) -> Vec<Line<'_>> {
        let outputs = self.outputs.iter().map(|output| Line::Output(self, output));
        let failures = self.failures.iter().filter(|failure| !failure.is_cleared).map(Line::Failure);
        let mut lines = Vec::from_iter(
            outputs.filter(|line| line.message().is_none_or(|message| !self.is_removed(message))).chain(failures),
        );
        lines.sort_by_key(|line| (line.source(), line.number(), line.key(), line.format().map(Format::name)));
        lines
    }
}

/// A line of the manifest, before its records have been read.
#[derive(Clone, Copy)]
pub(in crate::archive) enum Line<'s> {
    Output(&'s State, &'s StoredOutput),
    Failure(&'s StoredFailure),
}

impl<'s> Line<'s> {
    pub(in crate::archive) fn output(self) -> Option<&'s StoredOutput> {
        if let Self::Output(_, output) = self { Some(output) } else { None }
    }

    pub(in crate::archive) fn sighting(self) -> Option<&'s StoredSighting> {
        if let Self::Output(state, output) = self { Some(state.sighting_of(output)) } else { None }
    }

    pub(in crate::archive) fn message(self) -> Option<&'s StoredMessage> {
        if let Self::Output(state, output) = self { Some(state.message_of(state.sighting_of(output))) } else { None }
    }

    fn place(self) -> (&'s str, u32, u64) {
        match self {
            Self::Output(state, output) => {
                let sighting = state.sighting_of(output);
                (&sighting.source, sighting.number, sighting.key)
            }
            Self::Failure(failure) => (&failure.source, failure.number, failure.key),
        }
    }

    pub(in crate::archive) fn source(self) -> &'s str {
        self.place().0
    }

    pub(in crate::archive) fn number(self) -> u32 {
        self.place().1
    }

    pub(in crate::archive) fn key(self) -> u64 {
        self.place().2
    }

    pub(in crate::archive) fn format(self) -> Option<Format> {
        match self {
            Self::Output(_, output) => output.format,
            Self::Failure(failure) => failure.format,
        }
    }

    /// A failure is nobody's duplicate.
    pub(in crate::archive) fn fingerprint(self) -> Fingerprint {
        self.message().map_or_else(|| Fingerprint::of([self.key().to_le_bytes()]), |message| message.fingerprint)
    }

    pub(in crate::archive) fn is_discarded(self) -> bool {
        self.sighting().is_some_and(|sighting| sighting.is_discarded)
    }

    pub(in crate::archive) fn has_problems(self) -> bool {
        self.message().is_none_or(|message| message.has_problems)
    }

    /// Its records: of the message, the sighting and the output, or of the failure.
    pub(in crate::archive) fn records(self) -> [RecordRef; 3] {
        match self {
            Self::Output(state, output) => {
                [state.message_of(state.sighting_of(output)).record, state.sighting_of(output).record, output.record]
            }
            Self::Failure(failure) => [failure.record; 3],
        }
    }
}
