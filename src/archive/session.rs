//! What every command that changes an archive does first and last.

use super::home::{Home, INDEX, INDEX_FILES, INVENTORY};
use super::options::{Aim, Batch};
use super::store::Store;
use super::{compact, destination, migrate, views};
use crate::base::diag::Result;
use crate::base::files::readers::Readers;
use crate::base::files::staged;

/// Locks the archive, finishes what a cut run began, and migrates what an earlier release left. A new one gets `readers`.
pub(super) fn open(home: &Home, readers: Readers, batch: &Batch<'_>) -> Result<Store> {
    let mut index = [INDEX, INDEX_FILES].into_iter().map(|name| home.path_of(name)).filter(|_| home.single.is_none());
    if !batch.force
        && !home.exists()
        && let Some(foreign) = index.find(|path| staged::exists(path))
    {
        return Err(staged::refuse_existing(&foreign));
    }
    let mut store = Store::open(home, readers, batch.thread_count())?;
    if !batch.force {
        views::inventory::refuse_if_not_ours(&home.path_of(INVENTORY))?;
    }
    if home.single.is_some() && !staged::exists(&home.out) && batch.aim == Aim::Convert {
        return store.start_afresh().map(|()| store);
    }
    if store.damaged_lines > 0 || store.has_torn_tail() || !views::is_manifest_ours(home) {
        migrate::take_in(&mut store, home, batch.force)?;
    }
    destination::maildir::note_renamed(&mut store)?;
    if store.state.messages.iter().any(|message| store.state.is_removed(message)) {
        destination::of_containers(home).recover(&mut store, &Default::default(), batch.force)?;
    }
    Ok(store)
}

/// Makes all durable, and brings the manifest, the inventory and the index up to date.
pub(super) fn close(mut store: Store) -> Result<()> {
    store.mark_as_archive()?;
    compact::if_due(&mut store)?;
    let (state, folder) = (store.take_final_state()?, &*store.folder);
    destination::maildir::complete_folders(folder, &state)?;
    let finish =
        &mut |manifest: &dyn Fn() -> _| destination::of_containers(&folder.home).finish(folder, &state, manifest);
    views::write(folder, &state, store.thread_count, finish)?;
    store.close();
    Ok(())
}
