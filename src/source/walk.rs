//! The files under the inputs, in an order that is the same on every run.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::folders::{self, UNDELIVERED};
use super::naming::{cannot_read, is_standard};
use crate::base::diag::Result;
use crate::base::files::guard::{InputGuard, both_ways};
use crate::base::files::readers::Readers;

pub(crate) struct SourceFile {
    pub(crate) path: PathBuf,
    /// The folders that its output goes under, as the input names them.
    pub(crate) folders: PathBuf,
    /// Its folder within its input.
    pub(crate) within: PathBuf,
    /// The place of that input among all.
    pub(crate) input: usize,
    pub(crate) len: u64,
    /// Named by the caller, so it is an error if it is no message.
    pub(crate) is_named: bool,
}

impl SourceFile {
    /// The folders that its messages are in, as a mail program would show them.
    pub(crate) fn mail_folders(&self, is_mailbox: bool) -> Vec<String> {
        let name = if is_standard(&self.path) {
            "stdin".into()
        } else {
            self.path.file_name().unwrap_or_default().to_string_lossy()
        };
        let steps: Vec<_> = self.folders.iter().map(|step| step.to_string_lossy()).chain([name]).collect();
        folders::of_path(steps.iter().map(|step| &**step), is_mailbox)
    }
}

#[derive(Default)]
pub(crate) struct Listing {
    pub(crate) files: Vec<SourceFile>,
    /// The real paths of the folders that could be read.
    pub(crate) folders: Vec<PathBuf>,
    /// Devices, pipes, dangling links and the like, each with what it is.
    pub(crate) skipped: Vec<(PathBuf, &'static str)>,
    pub(crate) guard: InputGuard,
    /// For each input that is a folder, the folder that its mail goes under.
    pub(crate) tops: Vec<Option<PathBuf>>,
    /// Those who may read all that is in the folders.
    pub(crate) readers: Readers,
    /// Inputs may overlap, and links may lead to one file twice.
    pub(crate) may_repeat: bool,
}

/// Neither `out` nor what a batch keeps `beside` it is listed.
pub(crate) fn list(inputs: &[PathBuf], out: &Path, beside: &[PathBuf]) -> Result<Listing> {
    let mut listing = Listing { may_repeat: inputs.len() > 1, ..Listing::default() };
    // Real paths, so that a loop of symbolic links ends and our own output is not read.
    let real_out = out.canonicalize().ok();
    let mut seen: HashSet<PathBuf> = real_out.iter().cloned().collect();
    seen.extend(beside.iter().flat_map(|path| path.canonicalize()));
    let ours = seen.clone();
    for input in inputs {
        let input: PathBuf = input.components().collect();
        let real = input.canonicalize();
        if real.as_ref().is_ok_and(|real| ours.contains(real)) {
            return Err(both_ways(&input));
        }
        match real {
            Ok(real) if real.is_dir() && !is_standard(&input) => {
                let folders = real.file_name().filter(|_| inputs.len() > 1).map(PathBuf::from).unwrap_or_default();
                listing.tops.push(Some(folders.clone()));
                walk(input, folders, &mut seen, &mut listing);
            }
            Err(cause) if inputs.len() == 1 && !is_standard(&input) => return Err(cannot_read(&input)(cause)),
            _ => {
                listing.guard.add(&input);
                let len = fs::metadata(&input).map_or(0, |found| found.len());
                let (folders, within) = Default::default();
                listing.files.push(SourceFile {
                    path: input,
                    folders,
                    within,
                    input: listing.tops.len(),
                    len,
                    is_named: true,
                });
                listing.tops.push(None);
            }
        }
    }
    let above_out = real_out.as_deref().and_then(Path::parent).map(PathBuf::from);
    let above_out = above_out.or_else(|| std::path::absolute(out).ok()?.parent()?.canonicalize().ok());
    listing.guard.holds_out = above_out.is_some_and(|above| listing.folders.contains(&above));
    Ok(listing)
}

/// The inputs that are files, and the messages and mailboxes in those that are folders.
#[cfg(feature = "cli")]
pub(crate) fn mail_files(inputs: &[PathBuf]) -> Result<impl Iterator<Item = PathBuf>> {
    let is_other = |path: &Path| super::Source::open(path).is_ok_and(|source| source.other_content().is_some());
    let files = list(inputs, Path::new(""), &[])?.files.into_iter();
    Ok(files.filter(move |file| file.is_named || !is_other(&file.path)).map(|file| file.path))
}

fn walk(top: PathBuf, folders: PathBuf, seen: &mut HashSet<PathBuf>, listing: &mut Listing) {
    let (mut pending, input) = (vec![(top.clone(), folders)], listing.tops.len() - 1);
    while let Some((folder, folders)) = pending.pop() {
        let within = folder.strip_prefix(&top).unwrap_or(&folder).to_path_buf();
        let Some(real) = folder.canonicalize().ok().filter(|real| seen.insert(real.clone())) else { continue };
        let Ok(entries) = fs::read_dir(&folder) else {
            // Opening it as a file fails too, and so puts the cause into the manifest.
            listing.files.push(SourceFile { path: folder, folders, within, input, len: 0, is_named: true });
            continue;
        };
        listing.folders.push(real.clone());
        let mut names = Vec::new();
        for entry in entries.flatten() {
            listing.may_repeat |= !entry.file_type().is_ok_and(|kind| !kind.is_symlink());
            names.push(entry.file_name());
        }
        names.sort();
        let is_maildir = ["cur", "new"].iter().all(|name| folder.join(name).is_dir());
        let mut inner = Vec::new();
        for name in names {
            let path = folder.join(&name);
            let found = fs::metadata(&path);
            listing.readers = found
                .iter()
                .filter(|_| name != "tmp" && !seen.contains(&real.join(&name)))
                .map(Readers::of)
                .fold(listing.readers, Readers::and);
            match found {
                Ok(found) if found.is_dir() && is_maildir && name == "tmp" => {
                    let undelivered = fs::read_dir(path).into_iter().flatten().flatten();
                    listing.skipped.extend(undelivered.map(|entry| (entry.path(), UNDELIVERED)));
                }
                Ok(found) if found.is_dir() => inner.push((path, folders.join(name))),
                Ok(_) if seen.contains(&real.join(&name)) => {}
                Ok(found) if found.is_file() => {
                    listing.guard.add_known(&path, &found);
                    listing.files.push(SourceFile {
                        path,
                        folders: folders.clone(),
                        within: within.clone(),
                        input,
                        len: found.len(),
                        is_named: false,
                    });
                }
                _ => listing.skipped.push((path, "no regular file")),
            }
        }
        pending.extend(inner.into_iter().rev());
    }
}
