//! What rules can ask of a message's attachments: each type and extension that a file claims, or that its content shows.

use std::collections::BTreeSet;

use super::disguised::begins_as_html;
use crate::base::diag::Result;
use crate::message::mime::{Budget, ContentField, Part, Wrapping, media};
use crate::page::resolve::Page;

/// In lower case.
#[derive(Default)]
pub(super) struct FileKinds {
    pub(super) types: BTreeSet<String>,
    pub(super) extensions: BTreeSet<String>,
}

impl FileKinds {
    pub(super) fn add_all(&mut self, page: &Page<'_>, budget: &Budget) -> Result<()> {
        for part in
            page.messages().into_iter().flat_map(|message| message.parts()).filter(|part| !part.kind().is_multipart())
        {
            budget.check_time()?;
            self.add_part(part);
        }
        Ok(())
    }

    fn add_part(&mut self, part: Part<'_>) {
        // Clients differ in which name they take. That of a message is its subject.
        let is_message = part.is_container() || part.wrapping() == Some(Wrapping::Message);
        let names = [part.file_name(), part.parameter("name"), plain_file_name(part)];
        let names: Vec<String> = names.into_iter().flatten().filter(|_| !is_message).collect();
        let is_body = part.is_text() && names.is_empty() && !part.has_attachment_disposition();
        if !is_body {
            for media_type in [part.media_type(), part.detected_media_type()] {
                self.extensions.extend(media::extension(&media_type).map(String::from));
                self.types.insert(media_type.into());
            }
        }
        names.iter().for_each(|name| self.add_name(name));
        if !part.is_container() {
            self.add_content(&part.body(), is_body);
        }
    }

    fn add_name(&mut self, name: &str) {
        // Windows drops these from the end of a name.
        let name = name.trim_end_matches(|last: char| last == '.' || last.is_whitespace() || last.is_control());
        self.types.extend(media::from_file_name(name).map(String::from));
        // Such as `gz` and `tar.gz`.
        let extensions = name.rmatch_indices('.').take(2).map(|(dot, _)| &name[dot + 1..]);
        self.extensions.extend(extensions.filter(|extension| extension.len() <= 32).map(str::to_lowercase));
    }

    fn add_content(&mut self, octets: &[u8], is_body: bool) {
        let (extension, types): (&str, &[&str]) = match octets {
            [b'M', b'Z', rest @ ..] if rest.iter().take(62).any(|&octet| octet == 0) => ("exe", &WINDOWS_PROGRAM),
            [0x7f, b'E', b'L', b'F', ..] => ("elf", &["application/x-executable"]),
            [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] => ("macho", &["application/x-mach-binary"]),
            [0x4c, 0, 0, 0, 0x01, 0x14, 0x02, 0, ..] => ("lnk", &["application/x-ms-shortcut"]),
            [0xe4, 0x52, 0x5c, 0x7b, 0x8c, 0xd8, ..] => ("one", &["application/onenote"]),
            [b'R', b'a', b'r', b'!', 0x1a, 0x07, ..] => {
                ("rar", &["application/vnd.rar", "application/x-rar-compressed"])
            }
            [b'7', b'z', 0xbc, 0xaf, 0x27, 0x1c, ..] => ("7z", &["application/x-7z-compressed"]),
            [b'M', b'S', b'C', b'F', 0, ..] => ("cab", &["application/vnd.ms-cab-compressed"]),
            [0x1f, 0x8b, 0x08, ..] => ("gz", &["application/gzip"]),
            [b'P', b'K', 3, 4, ..] => return self.add_zip(octets),
            _ if octets.get(0x8000..).is_some_and(|rest| rest.starts_with(b"\x01CD001")) => {
                ("iso", &["application/x-iso9660-image"])
            }
            _ if is_body => return,
            [b'#', b'!', b'/', ..] => ("sh", &["application/x-sh"]),
            [b'{', b'\\', b'r', b't', b'f', ..] => ("rtf", &["application/rtf"]),
            _ if begins_as_html(octets) => ("html", &["text/html"]),
            _ => {
                let sniffed = media::sniff(octets);
                self.types.extend(sniffed.map(String::from));
                return self.extensions.extend(sniffed.and_then(media::extension).map(String::from));
            }
        };
        self.extensions.insert(extension.into());
        self.types.extend(types.iter().copied().map(String::from));
    }

    /// The names in it count, which even a password does not hide. Nothing is decompressed.
    fn add_zip(&mut self, octets: &[u8]) {
        let mut is_document = false;
        for start in memchr::memmem::find_iter(octets, b"PK\x01\x02") {
            let Some(name) = name_in_directory(&octets[start..]) else { continue };
            is_document |= name == b"[Content_Types].xml" || name == b"mimetype";
            // Only the end of a name tells anything, and names may overlap.
            self.add_name(&String::from_utf8_lossy(&name[name.len().saturating_sub(256)..]));
        }
        if !is_document {
            self.add_name(".zip");
        }
    }
}

/// What a client takes that does not know `filename*`.
fn plain_file_name(part: Part<'_>) -> Option<String> {
    let field = String::from_utf8_lossy(part.field(ContentField::Disposition)?);
    let mut parameters = field.split(';').filter_map(|parameter| parameter.split_once('='));
    let (_, value) = parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("filename"))?;
    Some(value.trim().trim_matches('"').into())
}

const WINDOWS_PROGRAM: [&str; 4] = [
    "application/vnd.microsoft.portable-executable",
    "application/x-msdownload",
    "application/x-msdos-program",
    "application/x-dosexec",
];

/// Of an entry in a ZIP archive's central directory (APPNOTE.TXT, 4.3.12).
fn name_in_directory(entry: &[u8]) -> Option<&[u8]> {
    let len = u16::from_le_bytes(*entry.get(28..)?.first_chunk()?);
    entry.get(46..)?.get(..len.into())
}
