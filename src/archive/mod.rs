//! Many messages into one folder, mbox or WARC file, with a manifest, an inventory and an index to read and search.
//!
//! Users know it as `mhtml::batch`. It uses every folder up to `write`. docs/store.md has the invariants of what it stores:
//! `log` is the truth, `store` the only way to change it, `ingest` brings mail in, `destination` finds each output its place,
//! and `views` are made from the log alone. `query` is the language of `search`, of selections and of the index.

mod compact;
#[cfg(test)]
mod cut_tests;
mod describe;
mod destination;
mod documents;
mod entry;
mod fingerprint;
mod home;
mod identity;
mod ingest;
mod json_line;
mod judge;
mod list;
mod log;
mod migrate;
mod notes;
mod options;
mod out_folder;
mod pieces;
mod query;
mod search;
mod selection;
mod session;
mod share;
mod snapshot;
mod store;
mod stored;
mod verify;
mod views;

use std::path::{Path, PathBuf};

pub use documents::DocumentReader;
#[cfg(feature = "documents")]
pub use documents::read_document;
pub use entry::{AttachedFile, Description, Entry, Place};
use ingest::Inputs;
pub use list::List;
pub use options::{Batch, Progress, Summary};
pub use query::Query;
pub use search::{Hit, Search, Searched};
pub use selection::{LeftOut, Selection};
pub use stored::{Archive, Removal};
pub use verify::Problem;
pub(crate) use views::inventory::{HEADER as INVENTORY_HEADER, row_of as inventory_row};

use crate::base::diag::Result;
use crate::source::Source;

impl Batch<'_> {
    /// Converts what is new in `inputs`. `-` is standard input. An archive is an input too, by the originals that it keeps.
    ///
    /// # Errors
    /// Only if the batch as a whole cannot go on: [`Error::Read`](crate::Error::Read), [`Error::Write`](crate::Error::Write)
    /// and [`Error::InTheWay`](crate::Error::InTheWay). A message that fails is counted, and noted in the manifest.
    pub fn run(&self, inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Result<Summary> {
        self.check_name_of_out()?;
        ingest::run(self, Inputs { paths: inputs.into_iter().map(Into::into).collect(), opened: None })
    }

    /// Like [`run`](Self::run), on one input that is open already, as a pipe must stay.
    pub(crate) fn run_source(&self, source: Source) -> Result<Summary> {
        self.check_name_of_out()?;
        ingest::run(self, Inputs { paths: vec![source.path().into()], opened: Some(source) })
    }

    /// Writes each message of `inputs` as a line of JSON to a stream, and makes no archive.
    pub(crate) fn write_json_lines(&self, inputs: &[PathBuf], out: &mut dyn std::io::Write) -> Result<Summary> {
        ingest::write_json_lines(self, inputs, out)
    }

    /// Moves all that is in the folders `archives` into this batch's, with one manifest, inventory and index. Nothing is
    /// converted again. Like a run, it can be killed and started again.
    ///
    /// # Errors
    /// Those of [`run`](Self::run), and [`Error::Invalid`](crate::Error::Invalid) for mbox files or one WARC file.
    pub fn merge(&self, archives: impl IntoIterator<Item = impl Into<PathBuf>>) -> Result<Summary> {
        ingest::merge(self, &archives.into_iter().map(Into::into).collect::<Vec<_>>())
    }
}

/// Whether `out` holds the mail of earlier runs, which one message must not replace.
pub(crate) fn is_archive(out: &Path) -> bool {
    out.exists() && destination::has_archive(&home::Home::at(out))
}
