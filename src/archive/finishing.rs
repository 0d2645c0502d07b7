//! What a run writes once all its messages are converted.

use std::path::Path;

use super::index::{Index, Store};
use super::listings;
use super::options::Batch;
use super::out_folder::OutFolder;
use super::relations::Relations;
use crate::base::diag::Result;
use crate::base::threads;

pub(super) struct Finishing<'f> {
    pub(super) batch: &'f Batch<'f>,
    pub(super) folder: &'f OutFolder,
    /// The manifest as it is now, into which the lines of `relations` point.
    pub(super) journal: &'f Path,
    pub(super) relations: &'f Relations<'f>,
}

impl Finishing<'_> {
    /// `terms` is set if there is an index. `skipped` counts the files that are no mail.
    pub(super) fn run(self, terms: Option<&Store>, skipped: usize) -> Result<()> {
        let Self { batch, folder, journal, relations } = self;
        let index = terms.map(|terms| Index::new(folder, journal, relations, terms)).transpose()?;
        let (mut lists, mut segments, mut manifest) = (None, None, None);
        threads::share(
            batch.thread_count(),
            [
                &mut || {
                    index
                        .as_ref()
                        .map(|index| index.write_lists(batch.thread_count()))
                        .transpose()
                        .map(|done| lists = done)
                },
                &mut || index.as_ref().map(Index::write_search).transpose().map(|done| segments = done),
                &mut || listings::write(batch, folder, journal, relations).map(|done| manifest = Some(done)),
            ],
        )?;
        if let Some((lists, segments)) = lists.zip(segments) {
            lists.finish(segments, skipped)?;
        }
        manifest.map_or(Ok(()), |staged| staged.publish_file(journal, true))
    }
}
