//! The files that a mail program keeps beside a message or a mailbox, on disk or in the same archive.

use std::fs;
use std::io::Read;
use std::path::Path;

use super::container::{Allowance, Archive};

pub(super) enum Siblings<'s> {
    /// Of the file at this path.
    OnDisk(&'s Path),
    InArchive(&'s Archive, &'s str, &'s Allowance),
    /// Of a file in a stream.
    None,
}

impl Siblings<'_> {
    pub(super) fn own_name(&self) -> Option<&str> {
        match self {
            Self::OnDisk(path) => path.file_name()?.to_str(),
            Self::InArchive(_, path, _) => path.rsplit('/').next(),
            Self::None => None,
        }
    }

    /// The file `name`, or with `None` any file, in `folder`. That is relative to the folder `up` levels above the own one.
    pub(super) fn read(&self, up: usize, folder: &str, name: Option<&str>) -> Option<Vec<u8>> {
        // Copied to another file system, a file gets a twin whose name begins with `._`.
        let rank = |found: &str| {
            name.map_or(found != ".DS_Store", |name| name == found).then(|| (found.starts_with("._"), found.to_owned()))
        };
        match *self {
            Self::OnDisk(path) => {
                let folder = path.canonicalize().ok()?.ancestors().nth(up + 1)?.join(folder);
                // A symbolic link on somebody's disk must not bring one of our own files into their mail.
                let is_file = |path: &Path| path.symlink_metadata().is_ok_and(|found| found.is_file());
                let folder = folder.canonicalize().ok().filter(|real| *real == folder)?;
                let file = match name.filter(|name| Path::new(name).file_name().is_some_and(|own| own == *name)) {
                    Some(name) => folder.join(name),
                    None => {
                        let files =
                            fs::read_dir(folder).ok().filter(|_| name.is_none())?.flatten().map(|entry| entry.path());
                        files
                            .filter(|path| is_file(path))
                            .filter_map(|path| Some((rank(path.file_name()?.to_str()?)?, path)))
                            .min()?
                            .1
                    }
                };
                fs::read(Some(file).filter(|file| is_file(file))?).ok()
            }
            Self::InArchive(archive, path, allowance) => {
                let steps = Vec::from_iter(path.split('/'));
                let above = steps[..steps.len().checked_sub(up + 1)?]
                    .iter()
                    .copied()
                    .chain([folder])
                    .filter(|step| !step.is_empty());
                let folder = String::from_iter(above.flat_map(|step| [step, "/"]));
                let start = folder.clone() + name.unwrap_or_default();
                let (_, entry) = archive
                    .under(&start)
                    .filter_map(|(path, entry)| Some((rank(&path[folder.len()..])?, entry)))
                    .min_by(|a, b| a.0.cmp(&b.0))?;
                let mut octets = Vec::new();
                archive.read(entry, allowance).ok()?.read_to_end(&mut octets).ok().map(|_| octets)
            }
            Self::None => None,
        }
    }
}
