//! skipped.jsonl, beside the manifest: the files that are no mail, each with what it seems to be.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::archive::entry::source_name;
use crate::archive::home::SKIPPED;
use crate::archive::out_folder::OutFolder;
use crate::base::diag::Result;
use crate::base::file_type::FileType;
use crate::base::files::staged;
use crate::base::json_lines::write_line;
use crate::source::folders::{APPLE_ATTACHMENT, UNDELIVERED};
use crate::source::naming::cannot_read;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(in crate::archive) struct Skipped {
    source: String,
    path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    member: Option<String>,
    pub(super) seems: String,
    #[serde(skip)]
    shown_as: PathBuf,
}

impl Skipped {
    pub(in crate::archive) fn new(path: &Path, member: Option<String>, seems: &str) -> Self {
        let shown_as = member.as_ref().map_or(path.into(), |member| path.join(member.trim_start_matches('/')));
        Self { source: source_name(path), path: source_name(path), member, seems: seems.into(), shown_as }
    }

    pub(in crate::archive) fn name(&self) -> String {
        self.member.as_ref().map_or_else(|| self.source.clone(), |member| format!("{}/{member}", self.source))
    }

    /// Why the mail that may be in it is not in the archive.
    pub(in crate::archive) fn unopened(&self) -> Option<String> {
        // Each page of a .maff has this beside it.
        let is_of_maff = self.member.as_ref().is_some_and(|member| member.ends_with("/index.rdf"));
        let seems = if is_of_maff { "part of a .maff" } else { &self.seems };
        let may_hold_mail = is_of_maff || FileType::is_sealed(seems);
        may_hold_mail.then(|| format!("{} is {seems}, which is not read and may hold mail or pages", self.name()))
    }

    /// Its name for the summary, unless it is one of a mail program's own working files.
    pub(in crate::archive) fn worth_telling(&self) -> Option<PathBuf> {
        (![APPLE_ATTACHMENT, UNDELIVERED].contains(&&*self.seems)).then(|| self.shown_as.clone())
    }
}

pub(in crate::archive) fn read(path: &Path, force: bool) -> Result<Vec<Skipped>> {
    let lines = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        other => other.map_err(cannot_read(path))?,
    };
    // A power failure may have torn it.
    let whole_lines = &lines[..memchr::memrchr(b'\n', &lines).map_or(0, |end| end + 1)];
    let is_ours =
        whole_lines.len() == lines.len() || lines[whole_lines.len()..].starts_with(b"{") || lines.contains(&0);
    match serde_json::Deserializer::from_slice(whole_lines).into_iter().collect() {
        Ok(skipped) if is_ours => Ok(skipped),
        _ if force => Ok(Vec::new()),
        _ => Err(staged::refuse_existing(path)),
    }
}

/// The lines of earlier runs stay, but for the files that this run has visited.
pub(in crate::archive) fn record(
    folder: &OutFolder,
    skipped: &[Skipped],
    is_visited: &dyn Fn(&str) -> bool,
    force: bool,
) -> Result<()> {
    let path = &folder.home.path_of(SKIPPED);
    if skipped.is_empty() && !staged::exists(path) {
        return Ok(());
    }
    let earlier = read(path, force)?.into_iter().filter(|one| !is_visited(&one.source));
    let all = BTreeSet::from_iter(earlier.chain(skipped.iter().cloned()).map(|one| Skipped {
        path: one.source.clone(),
        shown_as: PathBuf::new(),
        ..one
    }));
    folder.write(path, |out| all.iter().try_for_each(|one| write_line(&mut *out, one)))
}
