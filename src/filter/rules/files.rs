//! What rules can ask of a message's attachments: each type and extension that a file claims, or that its content shows.

use std::collections::BTreeSet;
use std::io::Cursor;

use crate::base::diag::Result;
use crate::base::file_type::{ArchiveFormat, Family, FileType, JAR, ZIP};
use crate::message::mime::{Budget, ContentField, Part, Wrapping, media};
use crate::page::resolve::Page;
use crate::source::container::{Archive, SharedFile};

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
        for found in FileType::all_of(octets) {
            match found.family {
                Family::Archive(ArchiveFormat::Zip) => self.add_zip(octets),
                Family::Text | Family::Picture if is_body => {}
                _ => self.add_type(found),
            }
        }
    }

    fn add_type(&mut self, found: &FileType) {
        self.extensions.insert(found.extension.into());
        self.types.extend(found.media_types.iter().copied().map(String::from));
    }

    /// The names in it count, which even a password does not hide. Nothing is decompressed.
    fn add_zip(&mut self, octets: &[u8]) {
        let Ok(file) = SharedFile::new(Cursor::new(octets.to_vec())) else { return };
        let readings = Archive::zip(file.clone()).into_iter().chain([Archive::zip_from_front(file)]);
        let names: Vec<String> = readings.flat_map(|archive| archive.files.into_keys()).collect();
        names.iter().for_each(|name| self.add_name(name));
        let found = FileType::of_zip(names.iter().map(String::as_str));
        self.add_type(found);
        if found == JAR {
            self.add_type(ZIP);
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
