//! The list of what a run leaves out.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::archive::entry::{Description, Entry, Place};
use crate::archive::selection::LeftOut;
use crate::archive::views::inventory;
use crate::base::diag::Result;
use crate::base::files::guard::InputGuard;
use crate::base::files::readers::Readers;
use crate::base::files::staged::{self, Staged, cannot_write};

pub(super) struct LeftOutList {
    path: PathBuf,
    staged: Staged,
    out: BufWriter<File>,
}

impl LeftOutList {
    /// Only an earlier such list is replaced without `force`.
    pub(super) fn create(path: &Path, readers: Readers, guard: &InputGuard, force: bool) -> Result<Self> {
        let header = format!("{},reason\r\n", inventory::HEADER.trim_end());
        let is_ours = std::fs::read(path).is_ok_and(|found| found.starts_with(header.as_bytes()));
        guard.allow(path, is_ours)?;
        if staged::exists(path) && !is_ours && !force {
            return Err(staged::refuse_existing(path));
        }
        let (staged, file) = Staged::file(staged::folder_of(path)).map_err(cannot_write(path))?;
        let mut out = BufWriter::new(file);
        readers.confine(staged.path()).and_then(|()| out.write_all(header.as_bytes())).map_err(cannot_write(path))?;
        Ok(Self { path: path.into(), staged, out })
    }

    pub(super) fn add(&mut self, place: &Place, about: Option<Box<Description>>, reason: LeftOut) -> Result<()> {
        // No word of removed mail is written again.
        let about = about.filter(|_| reason != LeftOut::Removed).unwrap_or_default();
        let row = inventory::row_of(&Entry::loose(place, *about));
        write!(self.out, "{},{reason}\r\n", row.trim_end()).map_err(cannot_write(&self.path))
    }

    pub(super) fn finish(mut self) -> Result<()> {
        self.out.flush().map_err(cannot_write(&self.path))?;
        drop(self.out);
        self.staged.publish_file(&self.path, true)
    }
}
