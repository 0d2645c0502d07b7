//! Outputs that are mbox files, to which one message after another is added.
//!
//! The manifest has each message's span before it is written. So after a run that did not end, a file that stops within
//! its last span is torn. One of any other length has been changed by someone else.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::line::Line;
use super::manifest::Manifest;
use super::out_folder::OutFolder;
use crate::base::diag::Result;
use crate::base::files::guard::InputGuard;
use crate::base::files::staged::{self, cannot_write, in_the_way};

pub(super) struct Mailboxes {
    /// The length of each that is ours.
    lens: Mutex<HashMap<String, u64>>,
    force: bool,
    /// Those that were as an earlier run left them when this one began.
    intact: HashSet<String>,
    /// An empty file that is there from the first message until the run has ended well.
    mark: PathBuf,
}

impl Mailboxes {
    /// Cuts off what a killed run has left of a message, and has `manifest` forget what is not there.
    pub(super) fn open(folder: &OutFolder, manifest: &mut Manifest, force: bool) -> Result<Self> {
        let mark = manifest.path.with_added_extension("unfinished");
        let mut last_spans: HashMap<String, [u64; 2]> = HashMap::new();
        for (output, span) in manifest.earlier_lines().iter().filter_map(Line::place_in_mbox) {
            let last = last_spans.entry(output.into()).or_default();
            *last = span.max(*last);
        }
        let mut lens = HashMap::new();
        for (output, [start, end]) in last_spans {
            let path = folder.path.join(&output);
            folder.refuse_links(&path)?;
            let len = match fs::metadata(&path).map(|found| found.len()) {
                Ok(len) if len == end => end,
                Ok(len) if (start..end).contains(&len) && staged::exists(&mark) => {
                    File::options()
                        .write(true)
                        .open(&path)
                        .and_then(|file| file.set_len(start))
                        .map_err(cannot_write(&path))?;
                    start
                }
                Ok(_) if !force => {
                    return Err(in_the_way(format!(
                        "{} has been changed since we wrote it; move it, or use force",
                        path.display()
                    )));
                }
                _ => 0,
            };
            lens.insert(output, len);
        }
        manifest.forget_spans(|output, [_, end]| lens.get(output).is_none_or(|&len| end > len))?;
        let intact = lens.iter().filter(|(_, len)| **len > 0).map(|(output, _)| output.clone()).collect();
        lens.retain(|_, _| !force);
        Ok(Self { lens: lens.into(), force, intact, mark })
    }

    pub(super) fn finish(self) {
        let _ = fs::remove_file(self.mark);
    }

    /// Adds the file `message` to the mbox `output`, once `record` has been told where.
    pub(super) fn append(
        &self,
        folder: &OutFolder,
        guard: &InputGuard,
        output: &str,
        message: &Path,
        record: impl FnOnce([u64; 2]) -> Result<()>,
    ) -> Result<()> {
        let path = folder.path.join(output);
        let mut lens = self.lens.lock().unwrap_or_else(PoisonError::into_inner);
        folder.make_inside(staged::folder_of(&path))?;
        guard.allow(&path, self.intact.contains(output) || lens.contains_key(output))?;
        if !lens.contains_key(output) && staged::exists(&path) {
            if !self.force {
                return Err(staged::refuse_existing(&path));
            }
            fs::remove_file(&path).map_err(cannot_write(&path))?;
        }
        let len = lens.entry(output.into()).or_default();
        let mut message = File::open(message).map_err(cannot_write(&path))?;
        let end = *len + message.metadata().map_err(cannot_write(&path))?.len();
        if !staged::exists(&self.mark) {
            File::create_new(&self.mark).map_err(cannot_write(&self.mark))?;
        }
        record([*len, end])?;
        let file = File::options().append(true).create(true).open(&path);
        file.and_then(|mut file| io::copy(&mut message, &mut file)).map_err(cannot_write(&path))?;
        *len = end;
        Ok(())
    }
}
