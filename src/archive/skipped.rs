//! skipped.jsonl, beside the manifest: the files that are no mail, each with what it seems to be.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::entry::source_name;
use super::fingerprint::Fingerprint;
use crate::base::diag::Result;
use crate::base::files::staged::{self, Staged, cannot_write};
use crate::base::json_lines::write_line;
use crate::source::folders::{APPLE_ATTACHMENT, UNDELIVERED};
use crate::source::naming::cannot_read;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Skipped {
    source: String,
    path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    member: Option<String>,
    seems: String,
    #[serde(skip)]
    shown_as: PathBuf,
}

impl Skipped {
    pub(super) fn new(path: &Path, real_path: &Path, member: Option<String>, seems: &str) -> Self {
        let shown_as = member.as_ref().map_or(path.into(), |member| path.join(member.trim_start_matches('/')));
        Self { source: source_name(path), path: source_name(real_path), member, seems: seems.into(), shown_as }
    }

    /// Its name for the summary, unless it is one of a mail program's own working files.
    pub(super) fn worth_telling(&self) -> Option<PathBuf> {
        (![APPLE_ATTACHMENT, UNDELIVERED].contains(&&*self.seems)).then(|| self.shown_as.clone())
    }
}

pub(super) fn read(path: &Path, force: bool) -> Result<Vec<Skipped>> {
    let lines = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        other => other.map_err(cannot_read(path))?,
    };
    match serde_json::Deserializer::from_slice(&lines).into_iter().collect() {
        Ok(skipped) => Ok(skipped),
        Err(_) if force => Ok(Vec::new()),
        Err(_) => Err(staged::refuse_existing(path)),
    }
}

/// The lines of earlier runs stay, but for the files that this run has `visited`. Returns how many there are.
pub(super) fn record(path: &Path, skipped: &[Skipped], visited: &HashSet<Fingerprint>, force: bool) -> Result<usize> {
    if skipped.is_empty() && !staged::exists(path) {
        return Ok(0);
    }
    let earlier = read(path, force)?;
    let new = skipped.iter().map(|one| Skipped { shown_as: PathBuf::new(), ..one.clone() });
    let all: BTreeSet<Skipped> =
        earlier.into_iter().filter(|one| !visited.contains(&Fingerprint::of([&one.path]))).chain(new).collect();
    let (staged, mut file) = Staged::file(staged::folder_of(path)).map_err(cannot_write(path))?;
    let mut lines = Vec::new();
    all.iter()
        .try_for_each(|one| write_line(&mut lines, one))
        .and_then(|()| file.write_all(&lines))
        .map_err(cannot_write(path))?;
    staged.publish_file(path, true).map(|()| all.len())
}
