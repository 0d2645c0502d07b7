//! What is made from the log and the texts alone, and so can always be made again: the manifest, the inventory and the index.

pub(super) mod index;
pub(super) mod inventory;
mod listings;
pub(super) mod manifest;
pub(super) mod relations;
pub(super) mod skipped;

pub(super) use listings::{is_manifest_ours, stale_listings};
use relations::Relations;

use super::home::SKIPPED;
use super::log::State;
use super::out_folder::OutFolder;
use crate::base::diag::Result;

/// Is given the way to make the manifest, for a file that holds its own.
pub(super) type Embed<'e> = &'e mut dyn FnMut(&dyn Fn() -> Result<Vec<u8>>) -> Result<()>;

pub(super) fn write(folder: &OutFolder, state: &State, thread_count: usize, embed: Embed<'_>) -> Result<()> {
    let lines = state.lines();
    let relations = Relations::new(&lines, folder.home.single.is_none());
    let write_listings = || listings::write(folder, &relations);
    match folder.home.single {
        Some(_) => write_listings()?,
        None => {
            let skipped = skipped::read(&folder.home.path_of(SKIPPED), true)?;
            index::write(folder, &relations, &skipped, thread_count, &write_listings)?
        }
    }
    embed(&|| manifest::embedded(&folder.home, &relations))
}
