//! Where each message's output goes, under OUT. Paths have `/` between their steps on every system.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::out_folder::{INDEX, MANIFEST};
use crate::convert::FileNames;
use crate::source::naming::is_standard;

#[derive(Default)]
pub(super) struct Names {
    /// The names in each folder. A folder's path is empty or ends in a slash.
    taken: HashMap<String, FileNames>,
    /// The folder that stands for each folder of the input.
    mirrors: HashMap<PathBuf, String>,
    /// The folders that hold earlier outputs, in lower case. One may be a mirror again, but no message's output.
    earlier_folders: HashSet<String>,
}

impl Names {
    /// `kept` are the outputs of earlier runs, which keep their names.
    pub(super) fn new<'a>(kept: impl Iterator<Item = &'a str>) -> Self {
        let mut names = Self::default();
        for path in kept.chain([INDEX, MANIFEST]) {
            let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
            names.taken.entry(folder.to_owned()).or_default().reserve(name);
            names.earlier_folders.extend(folder.match_indices('/').map(|(end, _)| folder[..end].to_lowercase()));
        }
        names
    }

    pub(super) fn claim_output(&mut self, folder: &str, stem: &str, extension: &str) -> String {
        loop {
            let path = self.claim(folder, stem, extension);
            if !self.earlier_folders.contains(&path.to_lowercase()) {
                return path;
            }
        }
    }

    fn claim(&mut self, folder: &str, stem: &str, extension: &str) -> String {
        folder.to_owned() + &self.taken.entry(folder.to_owned()).or_default().claim(stem, extension)
    }

    pub(super) fn mirror(&mut self, folders: &Path) -> String {
        let (mut input, mut output) = (PathBuf::new(), String::new());
        for step in folders {
            input.push(step);
            output = self
                .mirrors
                .get(&input)
                .cloned()
                .unwrap_or_else(|| self.claim(&output, &step.to_string_lossy(), "") + "/");
            self.mirrors.entry(input.clone()).or_insert_with(|| output.clone());
        }
        output
    }
}

/// A file's name without its extension, or without the flags that a Maildir adds.
pub(super) fn stem(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match (name.split_once(":2,"), name.rsplit_once('.')) {
        _ if is_standard(path) => "stdin",
        (Some((stem, _)), _) => stem,
        (None, Some((stem, extension))) if extension.len() <= 5 && !stem.is_empty() => stem,
        _ => &name,
    }
    .to_owned()
}
