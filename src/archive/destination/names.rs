//! Where each message's output goes, under OUT. Paths have `/` between their steps on every system.

use std::collections::{HashMap, HashSet};

use crate::archive::home::{INDEX, INVENTORY, MANIFEST, SKIPPED};
use crate::base::files::FileNames;

/// Deeper folders share the last, so that a path stays within what file systems take.
const DEEPEST: usize = 40;

#[derive(Default)]
pub(super) struct Names {
    /// The names in each folder. A folder's path is empty or ends in a slash.
    taken: HashMap<String, FileNames>,
    /// Those of earlier runs, with a slash after each, for the folders that this run has not written into so far.
    earlier: HashMap<String, String>,
    /// The folder that stands for each folder of the input.
    mirrors: HashMap<Vec<String>, String>,
    /// The folders that hold earlier outputs, in lower case. One may be a mirror again, but no message's output.
    earlier_folders: HashSet<String>,
    /// Those of them that an output has had to pass over, by the path that was wished for.
    passed_over: HashMap<String, String>,
}

impl Names {
    /// `kept` are the outputs of earlier runs, which keep their names.
    pub(super) fn new<'a>(kept: impl Iterator<Item = &'a str>) -> Self {
        let mut names = Self::default();
        for path in kept.chain([INDEX, INVENTORY, MANIFEST, SKIPPED]) {
            let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
            if let Some(earlier) = names.earlier.get_mut(folder) {
                earlier.extend([name, "/"]);
                continue;
            }
            names.earlier.insert(folder.into(), format!("{name}/"));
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
            self.passed_over.entry(format!("{folder}{stem}")).or_insert(path);
        }
    }

    /// A name for a message's original beside its `output`.
    pub(super) fn claim_beside(&mut self, output: &str, extension: Option<&str>) -> String {
        let (folder, name) = output.split_at(output.rfind('/').map_or(0, |slash| slash + 1));
        self.claim_output(folder, extension.and_then(|extension| name.strip_suffix(extension)).unwrap_or(name), "eml")
    }

    fn claim(&mut self, folder: &str, stem: &str, extension: &str) -> String {
        let taken = self.taken.entry(folder.to_owned()).or_default();
        self.earlier.remove(folder).unwrap_or_default().split_terminator('/').for_each(|name| taken.reserve(name));
        folder.to_owned() + &taken.claim(stem, extension)
    }

    pub(super) fn mirror(&mut self, folders: &[String]) -> String {
        let mut output = String::new();
        for (depth, step) in folders.iter().enumerate().take(DEEPEST) {
            output = match self.mirrors.get(&folders[..=depth]) {
                Some(known) => known.clone(),
                None => {
                    let passed_over = self.passed_over.remove(&format!("{output}{step}"));
                    let new = passed_over.unwrap_or_else(|| self.claim(&output, step, "")) + "/";
                    self.mirrors.insert(folders[..=depth].to_vec(), new.clone());
                    new
                }
            };
        }
        output
    }
}
