//! The files that links mean, and the fence around them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::OmissionReason;
use crate::base::diag::{Error, Result};
use crate::base::uri;
use crate::message::mime::write::given::File;

/// A path from the root folder: one name for each step, as octets.
pub(super) type Steps = Vec<Vec<u8>>;

/// Where files come from.
pub(super) struct Root<'p> {
    pub(super) folder: Option<PathBuf>,
    pub(super) in_memory: &'p [File],
}

#[cfg(unix)]
fn os_name(octets: &[u8]) -> OsString {
    std::os::unix::ffi::OsStringExt::from_vec(octets.to_vec())
}

#[cfg(not(unix))]
fn os_name(octets: &[u8]) -> OsString {
    String::from_utf8_lossy(octets).into_owned().into()
}

pub(super) fn to_path(steps: &[Vec<u8>]) -> PathBuf {
    steps.iter().map(|step| os_name(step)).collect()
}

impl<'p> Root<'p> {
    /// The root folder, and the page's path in it.
    pub(super) fn around(page: &Path, root: Option<&Path>, in_memory: &'p [File]) -> Result<(Self, Steps)> {
        let folder = page.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let folder = folder.canonicalize().map_err(Error::file(page))?;
        let root = root.map_or(Ok(folder.clone()), |root| root.canonicalize().map_err(Error::file(root)))?;
        let outside = || Error::invalid("root", format!("{} is not inside it", page.display()));
        let inside = folder.strip_prefix(&root).map_err(|_| outside())?.join(page.file_name().ok_or_else(outside)?);
        Ok((
            Self { folder: Some(root), in_memory },
            inside.iter().map(|step| step.as_encoded_bytes().to_vec()).collect(),
        ))
    }

    fn given(&self, path: &Path) -> Option<&'p File> {
        let is_it = |file: &&File| Path::new(file.name.trim_start_matches("./").trim_start_matches('/')) == path;
        self.in_memory.iter().rfind(is_it)
    }

    /// Reads what [`find`](Self::find) has found.
    pub(super) fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        self.given(path).map_or_else(|| std::fs::read(path), |file| Ok(file.content.clone()))
    }

    /// The real path of a regular file that is inside the root even with its symbolic links followed. A file in
    /// memory has a relative path.
    pub(super) fn find(&self, steps: &[Vec<u8>]) -> Result<PathBuf, OmissionReason> {
        if self.given(&to_path(steps)).is_some() {
            return Ok(to_path(steps));
        }
        let folder = self.folder.as_ref().ok_or(OmissionReason::NotFound)?;
        let path = folder.join(to_path(steps)).canonicalize().map_err(|_| OmissionReason::NotFound)?;
        if !path.starts_with(folder) {
            return Err(OmissionReason::OutsideRoot);
        }
        if path.is_file() { Ok(path) } else { Err(OmissionReason::NotFound) }
    }
}

/// Where a relative URL's path leads from the file `from`. An empty last step stands for a folder.
pub(super) fn follow(from: &[Vec<u8>], path: &[u8], undoes_escapes: bool) -> Result<Steps, OmissionReason> {
    let Some(first) = path.first() else { return Ok(from.to_vec()) };
    let mut steps = if b"/\\".contains(first) { Vec::new() } else { from[..from.len().saturating_sub(1)].to_vec() };
    for step in path.split(|byte| b"/\\".contains(byte)) {
        match &*if undoes_escapes { uri::unescape(step) } else { step.into() } {
            b"" | b"." => {}
            b".." => _ = steps.pop().ok_or(OmissionReason::OutsideRoot)?,
            name if name.iter().any(|&byte| byte == 0 || std::path::is_separator(byte.into())) => {
                return Err(OmissionReason::NotFound);
            }
            name => steps.push(name.to_vec()),
        }
    }
    steps.extend((path.ends_with(b"/") || path.ends_with(b".")).then(Vec::new));
    Ok(steps)
}

/// The relative URL, fully escaped, that leads from the file `from` to the file `to`.
pub(super) fn relative_url(from: &[Vec<u8>], to: &[Vec<u8>]) -> String {
    let folder = &from[..from.len().saturating_sub(1)];
    let common = folder.iter().zip(to).take_while(|(a, b)| a == b).count();
    let down = to[common..].iter().map(|step| percent_encoding::percent_encode(step, uri::SEGMENT).to_string());
    "../".repeat(folder.len() - common) + &down.collect::<Vec<_>>().join("/")
}
