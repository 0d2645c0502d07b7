//! What rules can ask of one file: each type and extension that it claims, or that its content shows.

use std::collections::BTreeSet;

use crate::base::file_type::FileType;
use crate::message::mime::{ContentField, Part, Wrapping, header, media, parameters};

/// What compressors add to a name, each with what is left of it once the file is unpacked.
const COMPRESSED: [(&str, &str); 11] = [
    (".svgz", ".svg"),
    (".gz", ""),
    (".xz", ""),
    (".bz2", ""),
    (".zst", ""),
    (".lzma", ""),
    (".lz", ""),
    (".z", ""),
    (".tgz", ".tar"),
    (".txz", ".tar"),
    (".tbz2", ".tar"),
];

/// How many names and types of one part are gone through. One with more counts as not examined.
pub(super) const MOST_CLAIMS: usize = 64;

/// In lower case.
#[derive(Default)]
pub(in crate::filter) struct FileKinds {
    pub(super) types: BTreeSet<String>,
    pub(super) extensions: BTreeSet<String>,
    /// The last extension of each name, by which a double click goes.
    pub(super) endings: BTreeSet<String>,
}

impl FileKinds {
    /// What the header of a part claims. A text that is no file claims nothing.
    pub(super) fn claimed_by(part: Part<'_>) -> Self {
        let mut kinds = Self::default();
        if is_body(part) {
            return kinds;
        }
        let later = every_value(part, ContentField::Type).take(MOST_CLAIMS).skip(1);
        let later = later.map(|value| String::from_utf8_lossy(parameters::main_value(value)).to_lowercase().into());
        for media_type in [part.media_type(), part.detected_media_type()].into_iter().chain(later) {
            kinds.extensions.extend(media::extension(&media_type).map(String::from));
            kinds.types.insert(media_type.into());
        }
        // A message is named after its subject, which may end in a domain. No .com program is also a message.
        let is_message = part.is_container() || part.wrapping() == Some(Wrapping::Message);
        let is_domain = |name: &String| is_message && name.to_ascii_lowercase().ends_with(".com");
        names_of(part).take(MOST_CLAIMS).filter(|name| !is_domain(name)).for_each(|name| kinds.add_name(&name));
        kinds
    }

    /// Adds what `name` says, also once the file is unpacked.
    pub(super) fn add_name(&mut self, name: &str) {
        self.endings.extend(tidied(name).rsplit_once('.').map(|(_, ending)| ending.into()));
        for name in std::iter::successors(Some(tidied(name)), |name| unpacked_name(name)).take(8) {
            self.types.extend(media::from_file_name(&name).map(String::from));
            // Such as `gz` and `tar.gz`.
            let extensions = name.rmatch_indices('.').take(2).map(|(dot, _)| &name[dot + 1..]);
            self.extensions.extend(extensions.filter(|extension| extension.len() <= 32).map(String::from));
        }
    }

    pub(super) fn add_type(&mut self, found: &FileType) {
        self.extensions.insert(found.extension.into());
        self.types.extend(found.media_types.iter().copied().map(String::from));
    }
}

/// A file's name in lower case as Windows saves it, which drops dots and spaces from the end. Only the end tells anything.
pub(super) fn tidied(name: &str) -> String {
    let name = name.trim_end_matches(|last: char| last == '.' || last.is_whitespace() || last.is_control());
    name[name.ceil_char_boundary(name.len().saturating_sub(256))..].to_lowercase()
}

/// The name that a compressed file has once it is unpacked. `name` is tidied.
pub(super) fn unpacked_name(name: &str) -> Option<String> {
    COMPRESSED.iter().find_map(|(packed, unpacked)| Some(tidied(name.strip_suffix(packed)?) + unpacked))
}

/// The values of all the part's fields of one name, of which clients take the first or the last.
pub(super) fn every_value<'p>(part: Part<'p>, field: ContentField) -> impl Iterator<Item = &'p [u8]> {
    header::values_of(part.raw_header(), field.name())
}

/// Ours first. Clients differ in which they take, and in whether a backslash only quotes the next letter.
pub(super) fn names_of(part: Part<'_>) -> impl Iterator<Item = String> {
    let places = [(ContentField::Disposition, "filename"), (ContentField::Type, "name")];
    let others = places.into_iter().flat_map(move |(field, name)| {
        every_value(part, field).flat_map(move |value| parameters::every_text(value, name))
    });
    let names = part.file_name().into_iter().chain(others).filter(|name| !name.is_empty());
    names.flat_map(|name| [Some(name.clone()), name.contains('\\').then(|| name.replace('\\', ""))]).flatten()
}

pub(super) fn is_body(part: Part<'_>) -> bool {
    part.is_text() && names_of(part).next().is_none() && !part.has_attachment_disposition()
}
