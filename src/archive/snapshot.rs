//! An archive as it is now, for those who only read it.

use super::home::{Home, MANIFEST};
use super::log::{State, replay};
use super::store::Store;
use super::{destination, migrate};
use crate::base::diag::Result;
use crate::base::files::readers::Readers;
use crate::source::naming::cannot_read;

pub(super) struct Snapshot {
    pub(super) home: Home,
    pub(super) state: State,
    pub(super) damaged_lines: usize,
    /// The archive of an earlier release is migrated into this folder, and stays as it is.
    _temporary: Option<tempfile::TempDir>,
}

impl Snapshot {
    pub(super) fn open(home: &Home) -> Result<Self> {
        let thread_count = std::thread::available_parallelism().map_or(1, usize::from);
        if home.has_log() {
            let replayed = replay(&home.store, thread_count)?;
            return Ok(Self {
                home: home.clone(),
                state: replayed.state,
                damaged_lines: replayed.damaged_lines,
                _temporary: None,
            });
        }
        if !destination::has_archive(home) {
            let cause = if home.out.exists() {
                std::io::Error::other(format!("it has no {MANIFEST}, and so is no archive"))
            } else {
                std::io::ErrorKind::NotFound.into()
            };
            return Err(cannot_read(&home.out)(cause));
        }
        let temporary = tempfile::tempdir()?;
        let mut store = Store::open(&Home::new(temporary.path(), false), Readers::Nobody, thread_count)?;
        migrate::take_in(&mut store, home, false)?;
        let (home, state) =
            (Home { store: store.home().store.clone(), ..home.clone() }, std::mem::take(&mut store.state));
        Ok(Self { home, state, damaged_lines: 0, _temporary: Some(temporary) })
    }
}
