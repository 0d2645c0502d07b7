//! What is made from the log and the texts alone, and so can always be made again: the manifest, the inventory and the index.

pub(super) mod index;
pub(super) mod inventory;
mod listings;
mod manifest;
pub(super) mod relations;
pub(super) mod skipped;

use index::Index;
pub(super) use listings::{is_manifest_ours, stale_listings};
use relations::Relations;

use super::home::SKIPPED;
use super::log::State;
use super::out_folder::OutFolder;
use crate::base::diag::Result;
use crate::base::threads;

/// Is given the way to make the manifest, for a file that holds its own.
pub(super) type Embed<'e> = &'e mut dyn FnMut(&dyn Fn() -> Result<Vec<u8>>) -> Result<()>;

pub(super) fn write(folder: &OutFolder, state: &State, thread_count: usize, embed: Embed<'_>) -> Result<()> {
    let lines = state.lines();
    let relations = Relations::new(&lines, folder.home.single.is_none());
    let index = folder.home.single.is_none().then(|| Index::new(folder, &relations)).transpose()?;
    index.iter().try_for_each(|index| index.find_terms(thread_count))?;
    let (mut lists, mut segments) = (None, None);
    threads::share(
        thread_count,
        [
            &mut || index.as_ref().map(|index| index.write_lists(thread_count)).transpose().map(|done| lists = done),
            &mut || index.as_ref().map(Index::write_search).transpose().map(|done| segments = done),
            &mut || listings::write(folder, &relations),
        ],
    )?;
    if let Some((lists, segments)) = lists.zip(segments) {
        lists.finish(segments, skipped::read(&folder.home.path_of(SKIPPED), true)?.len())?;
    }
    embed(&|| manifest::embedded(&folder.home, &relations))
}
