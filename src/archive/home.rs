//! Where the files of an archive are.

use std::path::{Path, PathBuf};

use crate::base::files::staged;

pub(super) const INDEX: &str = "index.html";
/// No output's name begins with an underscore.
pub(super) const INDEX_FILES: &str = "_index";
pub(super) const STORE: &str = "_archive";
pub(super) const INVENTORY: &str = "inventory.csv";
pub(super) const MANIFEST: &str = "manifest.jsonl";
pub(super) const SKIPPED: &str = "skipped.jsonl";
/// In the store.
pub(super) const LOG: &str = "log.jsonl";
pub(super) const TEXTS: &str = "texts";
pub(super) const CHECKPOINT: &str = "checkpoint";

#[derive(Clone, Debug)]
pub(super) struct Home {
    /// As the user named it.
    pub(super) out: PathBuf,
    /// The folder that the paths of outputs start from.
    pub(super) root: PathBuf,
    /// The name of OUT, if it is one mbox or WARC file. What a folder would hold then stands beside it, and there is no index.
    pub(super) single: Option<String>,
    /// The folder of the log and the texts.
    pub(super) store: PathBuf,
}

impl Home {
    pub(super) fn new(out: &Path, is_one_file: bool) -> Self {
        let single = out.file_name().filter(|_| is_one_file).map(|name| name.to_string_lossy().into_owned());
        let (root, store) = match single {
            Some(_) => (out.parent().unwrap_or(Path::new("")), out.with_added_extension("archive")),
            None => (out, out.join(STORE)),
        };
        Self { out: out.into(), root: root.into(), single, store }
    }

    /// Of an archive that exists, or did.
    pub(super) fn at(out: &Path) -> Self {
        Self::new(out, !out.is_dir())
    }

    /// Where a file about the whole archive is.
    pub(super) fn path_of(&self, name: &str) -> PathBuf {
        if self.single.is_some() { self.out.with_added_extension(name) } else { self.out.join(name) }
    }

    pub(super) fn has_log(&self) -> bool {
        staged::exists(&self.store.join(LOG))
    }

    /// Whether any release has made an archive here.
    pub(super) fn exists(&self) -> bool {
        self.has_log() || staged::exists(&self.path_of(MANIFEST))
    }
}
