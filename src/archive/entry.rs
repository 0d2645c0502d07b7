//! One line of the manifest.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::fingerprint::{Fingerprint, quick_hash};
use super::out_folder::INDEX;
use crate::base::codec::without_leading_blanks;
use crate::base::json_lines::DefectRecord;
use crate::page::resolve::Link;
use crate::source::Flag;
use crate::write::formats::Format;

pub(super) const FORMAT: u32 = 1;

fn is_zero(number: &usize) -> bool {
    *number == 0
}

/// docs/manifest.md describes the fields.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Entry {
    pub(super) format: u32,
    pub(super) source: String,
    pub(super) path: String,
    pub(super) message: Option<usize>,
    pub(super) offset: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) member: Option<String>,
    /// The message's path in a ZIP and its number in a .pst, where it has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) id: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) folder: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) labels: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) flags: Vec<String>,
    pub(super) sha256: Option<String>,
    /// For a message in an mbox that has fields in which mail programs keep its state: its digest without them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) content_sha256: Option<String>,
    /// For a message in a mailbox. While it has not moved, this is enough to know it by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) crc32: Option<u32>,
    /// How many equal messages stand before it in its mbox.
    #[serde(skip_serializing_if = "is_zero")]
    pub(super) copy: usize,
    pub(super) to: String,
    pub(super) options: Vec<String>,
    /// 0 in the manifests of release 0.1.
    pub(super) revision: u32,
    pub(super) output: Option<String>,
    /// Of a folder that of its page, and in an mbox that of the message's span.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) output_sha256: Option<String>,
    /// Where the message starts and ends in an output that is an mbox.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) span: Option<[u64; 2]>,
    /// The files that we wrote into an output that is a folder.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) files: Vec<String>,
    pub(super) url: Option<String>,
    pub(super) subject: Option<String>,
    pub(super) from: Option<String>,
    /// The field To.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) recipients: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) cc: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) bcc: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) message_id: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) references: Vec<String>,
    pub(super) source_url: Option<String>,
    pub(super) date: Option<String>,
    /// The message has no readable Date, and `date` is when it arrived.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) date_is_arrival: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) preview: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) attachments: Vec<AttachmentRecord>,
    /// The same for the copies of one mail in any container.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) fingerprint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) duplicate_of: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) conversation: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) lacks: Vec<String>,
    pub(super) missing: Vec<MissingLink>,
    pub(super) unused: Vec<String>,
    pub(super) defects: Vec<DefectRecord>,
    pub(super) error: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct MissingLink {
    pub(super) from: String,
    pub(super) text: String,
    pub(super) kind: String,
    pub(super) status: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) optional: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct AttachmentRecord {
    pub(super) name: String,
    pub(super) size: usize,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) cut_short: bool,
}

impl From<Link<'_>> for MissingLink {
    fn from(link: Link<'_>) -> Self {
        Self {
            from: link.source().id().to_string(),
            text: link.text().into(),
            kind: link.kind().to_string(),
            status: link.status().to_string(),
            optional: link.is_optional(),
        }
    }
}

/// A path as text. Octets that are not UTF-8 become `\xNN`.
pub(super) fn source_name(path: &Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

/// An output's origin: a file by its real path, the message in it, and the format.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key(Fingerprint);

/// One state of one entry, which has one set of search terms.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Version(pub(super) u64);

impl Entry {
    pub(super) fn from_json(line: &[u8]) -> serde_json::Result<Self> {
        let line = without_leading_blanks(line).trim_ascii_end();
        // Checking the whole line at once is faster than checking each string in it.
        simdutf8::basic::from_utf8(line).map_or_else(|_| serde_json::from_slice(line), serde_json::from_str)
    }

    pub(super) fn key(&self) -> Key {
        // A mail client moves a Maildir's message from new to cur, and adds flags to its name.
        let path = match self.path.rsplit_once("/cur/").filter(|(_, name)| !name.contains('/')) {
            Some((maildir, name)) => format!("{maildir}/new/{}", name.split(':').next().unwrap_or(name)),
            None => self.path.clone(),
        };
        self.key_in(&path)
    }

    /// The same by the name that the file was given under, which still holds when the whole folder has moved.
    pub(super) fn key_as_given(&self) -> Key {
        self.key_in(&self.source)
    }

    /// A message in a mailbox is known by its id or its content, and which copy of it it is. A number would not outlast
    /// compacting.
    fn key_in(&self, path: &str) -> Key {
        let (identity, copy) = self.message.map_or(("", 0), |_| (self.identity(), self.copy as u64 + 1));
        Key(Fingerprint::of([path.as_bytes(), identity.as_bytes(), &copy.to_le_bytes(), self.to.as_bytes()]))
    }

    pub(super) fn identity(&self) -> &str {
        self.id.as_deref().or(self.content_sha256.as_deref()).or(self.sha256.as_deref()).unwrap_or_default()
    }

    pub(super) fn version(&self) -> Version {
        let (key, revision) = (self.key().0, self.revision.to_le_bytes());
        let (digest, error) = (self.sha256.as_deref().unwrap_or_default(), self.error.as_deref().unwrap_or_default());
        Version(Fingerprint::of([key.as_ref(), &revision, digest.as_bytes(), error.as_bytes()]).first_half())
    }

    /// A quick hash of a message's content and place and of how it is converted, which holds within this process.
    pub(super) fn stamp(&self) -> Option<u64> {
        let place = (&self.source, &self.path, self.message, self.offset, &self.member, &self.id);
        let state = (&self.folder, &self.labels, &self.flags);
        Some(quick_hash((self.crc32?, place, state, &self.to, &self.options, self.revision)))
    }

    /// A digest that is equal for all copies of this mail. Release 0.1 noted only a digest, and a failure is nobody's duplicate.
    pub(super) fn message_fingerprint(&self) -> Fingerprint {
        let noted = || self.fingerprint.as_deref().and_then(Fingerprint::from_hex);
        let by_digest = || Some(Fingerprint::of([self.sha256.as_ref()?]));
        noted().or_else(by_digest).filter(|_| self.error.is_none()).unwrap_or_else(|| self.key().0)
    }

    /// The file that a reader opens, under OUT.
    pub(super) fn main_file(&self) -> Option<String> {
        let output = self.output.as_ref()?;
        Some(if self.to == Format::Folder.name() { format!("{output}/{INDEX}") } else { output.clone() })
    }

    /// Whether it is deleted or junk.
    pub(super) fn is_discarded(&self) -> bool {
        self.flags.iter().any(|flag| matches!(flag.parse(), Ok(Flag::Deleted | Flag::Junk)))
    }

    /// Whether converting the message of `new` would give this entry's output again.
    pub(super) fn is_up_to_date_for(&self, new: &Self) -> bool {
        self.error.is_none()
            && self.sha256 == new.sha256
            && self.options == new.options
            && self.revision == new.revision
    }

    /// This entry with the place and the marks of `new`, if they are others.
    pub(super) fn moved_to(&self, new: Self) -> Option<Self> {
        let Self { source, path, message, offset, folder, labels, flags, .. } = new;
        let is_in_place = (&source, &path, message, offset) == (&self.source, &self.path, self.message, self.offset);
        let is_marked_alike = (&folder, &labels, &flags) == (&self.folder, &self.labels, &self.flags);
        (!is_in_place || !is_marked_alike).then(|| Self {
            source,
            path,
            message,
            offset,
            folder,
            labels,
            flags,
            ..self.clone()
        })
    }
}
