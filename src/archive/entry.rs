//! What an archive knows of a message: what it says, where it was found, and what was made of it.
//!
//! The names of the fields are those of docs/manifest.md.

use std::borrow::Cow;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::fingerprint::Fingerprint;
use crate::base::diag::FindingCode;
use crate::base::json_lines::DefectRecord;
use crate::page::resolve::Link;
use crate::source::Flag;
use crate::write::formats::Format;

/// One message in one place and one format, as a line of the manifest has it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Entry {
    /// Where it was found.
    pub place: Place,
    /// What it says. Empty if it could not be converted.
    pub message: Description,
    /// Why it could not be converted.
    pub error: Option<String>,
    /// The same for all messages of a conversation.
    pub conversation: Option<String>,
    /// The output or source of the copy that counts as the original, if that is another.
    pub duplicate_of: Option<String>,
    pub(super) recipe: Recipe,
    pub(super) output: Option<Output>,
    pub(super) text: TextRef,
    /// An earlier release has stored it, and did not read attachments.
    pub(super) is_migrated: bool,
}

/// Where a message was found, and what its mailbox knew of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Place {
    /// The file, as the user named it when the message was last seen.
    pub source: String,
    /// The message's number in a mailbox, from 1.
    #[serde(rename = "message")]
    pub number: Option<usize>,
    /// Where its `From ` line starts in an mbox.
    pub offset: u64,
    /// The path of its file in a ZIP archive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member: Option<String>,
    /// Its path in a ZIP and its number in a .pst.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) id: Option<String>,
    /// With `/` between the names. It stays as it was first found.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub folder: String,
    /// Gmail's labels.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// The names of its [`Flag`]s.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<String>,
    /// The names of its [`Mark`](crate::source::Mark)s.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<String>,
    /// Of the message as MIME.
    pub sha256: Option<String>,
    /// The same without the fields in which mail programs keep its state, if it has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) content_sha256: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) crc32: Option<u32>,
    /// How many equal messages stand before it in its mailbox.
    #[serde(skip_serializing_if = "is_zero")]
    pub(super) copy: usize,
}

/// What a message says of itself. All texts are the sender's, and none is escaped.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Description {
    /// The subject, or a page's title.
    pub subject: Option<String>,
    /// A mail's first author.
    pub from: Option<String>,
    /// Its other authors.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also_from: Vec<String>,
    /// The field To.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub recipients: Vec<String>,
    /// The field Cc.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cc: Vec<String>,
    /// The field Bcc.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bcc: Vec<String>,
    /// The field Reply-To.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reply_to: Vec<String>,
    /// Without its brackets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_id: Option<String>,
    /// The ids in References and In-Reply-To.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<String>,
    /// A saved page's address.
    pub source_url: Option<String>,
    /// In RFC 3339.
    pub date: Option<String>,
    /// The message has no readable Date, and `date` is when it arrived.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub date_is_arrival: bool,
    /// Its body is large pictures with hardly any text, and may be a scan.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub body_is_pictures: bool,
    /// The beginning of its new text.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub preview: String,
    /// The sender's files.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<AttachedFile>,
    /// Equal for all copies of this mail, in any container. It is the mail's address in the index, and so never changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) fingerprint: Option<Fingerprint>,
    /// Of what only its plain version says. Outlook drops that, so copies may differ in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) plain_version: Option<Fingerprint>,
    pub(super) missing: Vec<MissingLink>,
    pub(super) unused: Vec<String>,
    pub(super) defects: Vec<DefectRecord>,
}

/// A file that came with an archived message.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AttachedFile {
    /// The sender's name for it.
    pub name: String,
    /// In bytes.
    pub size: usize,
    /// The message ends in the middle of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut_short: bool,
    /// It is the message's signature, and so no file to a reader.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_signature: bool,
    /// The names of the files that are packed into it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<String>,
    /// Why the search lacks its text, or some of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unsearched: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct MissingLink {
    pub(super) from: String,
    pub(super) text: String,
    pub(super) kind: String,
    pub(super) status: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) optional: bool,
}

/// All that shapes an output besides its message.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Recipe {
    pub(super) to: String,
    pub(super) options: Vec<String>,
    pub(super) revision: u32,
}

/// What has been made of a message.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Output {
    /// What a reader opens.
    pub(super) main: Piece,
    /// The rest of a folder, or the pictures and attachments of a note.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) files: Vec<Piece>,
    /// The message as it came, if it is kept beside its output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) original: Option<Piece>,
    /// Where a WARC replays it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) url: Option<String>,
}

/// A file that we have stored, or one message's span in an mbox or a WARC file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Piece {
    /// Under OUT, with `/` between the names.
    pub(super) path: String,
    /// Set if it is a span.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) start: Option<u64>,
    pub(super) size: u64,
    pub(super) sha256: String,
}

/// The size or start of a piece that was not as it should be when it was last looked at. No file is that long.
pub(super) const UNKNOWN: u64 = 1 << 52;

/// In a message's text, this stands before that of each attachment.
pub(super) const BEFORE_A_FILE: char = '\u{1e}';

/// And this before what only its plain version says.
pub(super) const BEFORE_THE_PLAIN_VERSION: char = '\u{1f}';

/// Where a message's text is in the archive's file of texts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct TextRef {
    pub(super) start: u64,
    pub(super) len: u32,
    pub(super) crc32: u32,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

/// A path as text. Octets that are not UTF-8 become `\xNN`.
pub(super) fn source_name(path: &Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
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

impl Place {
    /// Whether the message is deleted or junk.
    pub(super) fn is_discarded(&self) -> bool {
        self.flags.iter().any(|flag| matches!(flag.parse(), Ok(Flag::Deleted | Flag::Junk)))
    }

    /// The file's path, which goes on inside a ZIP archive.
    pub(crate) fn file(&self) -> Cow<'_, str> {
        self.member.as_ref().map_or(Cow::Borrowed(&self.source), |member| format!("{}/{member}", self.source).into())
    }

    /// The file and the number in it, for people.
    pub(crate) fn name(&self) -> String {
        self.number.map_or_else(|| self.source.clone(), |number| format!("{}, message {number}", self.source))
    }
}

impl Piece {
    pub(super) fn span(&self) -> Option<[u64; 2]> {
        self.start.filter(|start| *start != UNKNOWN).map(|start| [start, start + self.size])
    }
}

impl Output {
    pub(super) fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.files.iter().chain(&self.original).chain([&self.main])
    }
}

impl Entry {
    /// Of a message that no archive has.
    pub(super) fn loose(place: &Place, message: Description) -> Self {
        Self { place: place.clone(), message, ..Self::default() }
    }

    /// Its subject, or failing that the name of its file.
    pub(crate) fn title(&self) -> Cow<'_, str> {
        let path = self.place.member.as_ref().unwrap_or(&self.place.source);
        let name = path.rsplit(std::path::is_separator).next().unwrap_or_default();
        match (&self.message.subject, self.place.number.filter(|_| self.place.member.is_none())) {
            (Some(subject), _) => subject.into(),
            (None, Some(number)) => format!("{name}, message {number}").into(),
            (None, None) => name.into(),
        }
    }

    /// The names of the files whose text the search lacks, each with the reason.
    pub(super) fn unsearched_files(&self) -> impl Iterator<Item = (&str, &str)> {
        let unread = self.is_migrated.then_some("it has not been read; convert its message again");
        let body = self.message.body_is_pictures.then_some(("the body", "it has pictures with hardly any text"));
        self.message
            .files()
            .filter_map(move |file| Some((&*file.name, file.unsearched.as_deref().or(unread)?)))
            .chain(body)
    }

    /// Whether it may say something that the search does not have.
    pub(super) fn is_unsearched(&self) -> bool {
        self.error.is_some()
            || self.unsearched_files().next().is_some()
            || self.message.defects.iter().any(|defect| defect.code == FindingCode::Encrypted.name())
    }

    /// The format of its output.
    pub fn format(&self) -> Option<Format> {
        self.recipe.to.parse().ok()
    }

    /// The file that a reader opens, relative to the archive. In an mbox or a WARC file, the message is only a part of it.
    pub fn file(&self) -> Option<&str> {
        self.output.as_ref().map(|output| &*output.main.path)
    }

    pub(crate) fn has_own_file(&self) -> bool {
        self.output.as_ref().is_some_and(|output| output.main.start.is_none())
    }

    /// Its output as the manifest names it: the file, or the folder around that.
    pub(super) fn output_name(&self) -> Option<&str> {
        self.file().map(|file| self.format().map_or(file, |format| format.output_around(file)))
    }
}

impl Description {
    /// Its attachments but for signatures.
    pub(super) fn files(&self) -> impl Iterator<Item = &AttachedFile> {
        self.attachments.iter().filter(|file| !file.is_signature)
    }

    /// The text of the body, what only its plain version says, and the text of each attachment.
    pub(super) fn split<'t>(&self, text: &'t str) -> (&'t str, &'t str, Vec<&'t str>) {
        let mut texts = Vec::from_iter(text.rsplitn(self.attachments.len() + 1, BEFORE_A_FILE));
        let own = texts.pop().unwrap_or_default();
        let (body, plain) = own.split_once(BEFORE_THE_PLAIN_VERSION).unwrap_or((own, ""));
        (body, plain, texts.into_iter().rev().map(str::trim_start).collect())
    }

    pub(super) fn authors(&self) -> impl Iterator<Item = &String> {
        self.from.iter().chain(&self.also_from)
    }

    /// Its authors and all its recipients.
    pub(super) fn people(&self) -> impl Iterator<Item = Person<'_>> {
        self.authors().chain(&self.recipients).chain(&self.cc).chain(&self.bcc).map(|text| Person::new(text))
    }
}

/// An address as the manifest has it.
pub(super) struct Person<'e> {
    /// The display name, or failing that the address.
    pub(super) name: &'e str,
    /// The address, or failing that the name.
    pub(super) address: &'e str,
}

impl<'e> Person<'e> {
    pub(super) fn new(text: &'e str) -> Self {
        let (name, address) = text.strip_suffix('>').and_then(|rest| rest.rsplit_once(" <")).unwrap_or((text, text));
        // Outlook puts what was typed in single quotes.
        Self { name: name.trim_matches(['"', '\'']), address: address.trim_matches('\'') }
    }
}
