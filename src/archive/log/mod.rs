//! The log, which alone is the truth about an archive, and the texts that it points to. docs/store.md has its invariants.

pub(super) mod checkpoint;
mod kept;
mod line;
mod reader;
mod records;
mod replay;
mod span_reader;
mod state;

pub(super) use kept::Change;
pub(super) use line::Line;
pub(super) use reader::RecordReader;
pub(super) use records::{
    FORMAT, FailureRecord, MessageRecord, OutputRecord, Reach, Record, RecordRef, Run, SightingRecord,
};
pub(super) use replay::replay;
pub(super) use state::State;
