//! What stands between a run and the places of its outputs.

use crate::archive::entry::{Output, Place};
use crate::archive::log::State;
use crate::archive::out_folder::OutFolder;
use crate::archive::pieces::Product;
use crate::archive::store::Store;
use crate::base::diag::{Error, Result};
use crate::base::files::guard::InputGuard;
use crate::message::mime::Date;

/// Where a message would like to go, and what may give way to it.
pub(in crate::archive) struct Wish<'w> {
    pub(in crate::archive) folders: &'w [String],
    pub(in crate::archive) stem: &'w str,
    pub(in crate::archive) place: &'w Place,
    /// When it arrived, or else was sent.
    pub(in crate::archive) date: Option<Date>,
    /// What an earlier run made of it, whose place it keeps.
    pub(in crate::archive) earlier: Option<&'w Output>,
    /// An earlier output that someone has edited is replaced.
    pub(in crate::archive) replaces_edited: bool,
    /// So is a file that is not ours.
    pub(in crate::archive) force: bool,
    pub(in crate::archive) guard: &'w InputGuard,
}

pub(in crate::archive) enum Put {
    /// With the digests of the files that it replaces.
    Stored(Output, Vec<String>),
    /// Nothing was stored, since someone has edited this file.
    Edited(String),
    /// The message fails, and the run goes on.
    Refused(Error),
}

/// Removing needs no method: every destination stores [`Piece`](crate::archive::entry::Piece)s, and compaction removes those.
pub(in crate::archive) trait Destination {
    /// Deals with what has become of its files since they were written. `force` sets aside one that is no longer ours.
    fn recover(&mut self, _: &mut Store, _: &InputGuard, _force: bool) -> Result<()> {
        Ok(())
    }

    /// Hands a product to the store's batch. The caller adds the record that names it.
    fn put(&mut self, store: &mut Store, wish: &Wish<'_>, product: Product) -> Result<Put>;

    /// Is told the `manifest` once all is committed.
    fn finish(&mut self, _: &OutFolder, _: &State, _manifest: &dyn Fn() -> Result<Vec<u8>>) -> Result<()> {
        Ok(())
    }
}
