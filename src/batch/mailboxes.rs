//! Outputs that are mbox files, to which one message after another is added.
//!
//! The manifest has each message's span before it is written. So a file that ends within its last span was torn by a kill,
//! and one of any other length has been changed by someone else.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::manifest::Manifest;
use super::out_folder::OutFolder;
use crate::diag::Result;
use crate::staged::{self, cannot_write, in_the_way};

pub(super) struct Mailboxes {
    /// The length of each that is ours.
    lens: Mutex<HashMap<String, u64>>,
    force: bool,
}

impl Mailboxes {
    /// Cuts off what a killed run has left of a message, and has `manifest` forget what is not there.
    pub(super) fn open(folder: &OutFolder, manifest: &mut Manifest, force: bool) -> Result<Self> {
        let mut last_spans: HashMap<String, [u64; 2]> = HashMap::new();
        for (output, span) in manifest.earlier_spans() {
            let last = last_spans.entry(output.into()).or_default();
            *last = span.max(*last);
        }
        let mut lens = HashMap::new();
        for (output, [start, end]) in last_spans {
            let path = folder.path.join(&output);
            folder.refuse_links(&path)?;
            let len = match fs::metadata(&path).map(|found| found.len()) {
                Ok(len) if len == end => end,
                Ok(len) if (start..end).contains(&len) => {
                    File::options()
                        .write(true)
                        .open(&path)
                        .and_then(|file| file.set_len(start))
                        .map_err(cannot_write(&path))?;
                    start
                }
                Ok(_) if !force => {
                    return Err(in_the_way(format!(
                        "{} has been changed since we wrote it; move it, or use --force",
                        path.display()
                    )));
                }
                _ => 0,
            };
            lens.insert(output, len);
        }
        manifest.forget_spans(|output, [_, end]| lens.get(output).is_none_or(|&len| end > len))?;
        lens.retain(|_, _| !force);
        Ok(Self { lens: lens.into(), force })
    }

    /// Adds the file `message` to the mbox `output`, once `record` has been told where.
    pub(super) fn append(
        &self,
        folder: &OutFolder,
        output: &str,
        message: &Path,
        record: impl FnOnce([u64; 2]) -> Result<()>,
    ) -> Result<()> {
        let path = folder.path.join(output);
        let mut lens = self.lens.lock().unwrap_or_else(PoisonError::into_inner);
        folder.make_inside(staged::folder_of(&path))?;
        if !lens.contains_key(output) && staged::exists(&path) {
            if !self.force {
                return Err(staged::refuse_existing(&path));
            }
            fs::remove_file(&path).map_err(cannot_write(&path))?;
        }
        let len = lens.entry(output.into()).or_default();
        let mut message = File::open(message).map_err(cannot_write(&path))?;
        let end = *len + message.metadata().map_err(cannot_write(&path))?.len();
        record([*len, end])?;
        let file = File::options().append(true).create(true).open(&path);
        file.and_then(|mut file| io::copy(&mut message, &mut file)).map_err(cannot_write(&path))?;
        *len = end;
        Ok(())
    }
}
