//! Many messages into one folder, mbox or WARC file, with a manifest, an inventory and an index to read and search.
//!
//! Users know it as `mhtml::batch`. It uses every folder up to `write`.

mod content;
mod describe;
mod earlier_listings;
mod entry;
mod fingerprint;
mod finishing;
mod identity;
mod index;
mod inputs;
mod inventory;
mod job;
mod line;
mod listings;
mod mailboxes;
mod manifest;
mod merge;
mod names;
mod notes;
mod options;
mod out_folder;
mod queue;
mod relations;
mod selection;
mod share;
mod skipped;
mod span_reader;
mod stored_lines;
mod warc_file;
mod warc_reader;
mod workers;

use std::path::PathBuf;

use inputs::Inputs;
pub use options::{Batch, Progress, Summary};
pub use selection::{LeftOut, Selection};

use crate::base::diag::Result;
use crate::source::Source;
use crate::write::formats::name_ends_with;

impl Batch<'_> {
    /// Converts what is new or changed in `inputs`. `-` is standard input.
    ///
    /// # Errors
    /// Only if the batch as a whole cannot go on: [`Error::Read`](crate::Error::Read), [`Error::Write`](crate::Error::Write)
    /// and [`Error::InTheWay`](crate::Error::InTheWay). A message that fails is counted, and noted in the manifest.
    pub fn run(&self, inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Result<Summary> {
        self.run_inputs(Inputs { paths: inputs.into_iter().map(Into::into).collect(), opened: None })
    }

    /// Like [`run`](Self::run), on one input that is open already, as a pipe must stay.
    pub(crate) fn run_source(&self, source: Source) -> Result<Summary> {
        self.run_inputs(Inputs { paths: vec![source.path().into()], opened: Some(source) })
    }

    /// Moves all that is in the folders `archives` into this batch's, with one manifest, inventory and index. Nothing is
    /// converted or read again. Like a run, it can be killed and started again.
    ///
    /// # Errors
    /// Those of [`run`](Self::run), and [`Error::Invalid`](crate::Error::Invalid) for mbox files or one WARC file.
    pub fn merge(&self, archives: impl IntoIterator<Item = impl Into<PathBuf>>) -> Result<Summary> {
        merge::run(self, &archives.into_iter().map(Into::into).collect::<Vec<_>>())
    }

    fn run_inputs(&self, inputs: Inputs) -> Result<Summary> {
        self.check_name_of_out()?;
        if self.single_warc().is_some() {
            return warc_file::run(self, inputs, name_ends_with(&self.out, ".gz"));
        }
        let folder =
            if self.single_mbox().is_some() { crate::base::files::staged::folder_of(&self.out) } else { &self.out };
        workers::convert_into(self, inputs, folder, true, |_, _| Ok(()))
    }
}
