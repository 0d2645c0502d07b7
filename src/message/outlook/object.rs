//! An OLE object ([MS-OLEDS](https://learn.microsoft.com/en-us/openspecs/windows_protocols/ms-oleds)) as the file or the picture
//! that it is. Most keep that in one stream. An old Office document is the whole storage.

use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

use cfb::CompoundFile;
use encoding_rs::UTF_16LE;

use super::item::Attachment;
use super::octets::Octets;
use super::properties::Value;
use super::tag;
use crate::base::codec::bitmap;
use crate::base::file_type::{Family, FileType};

/// The stream that tells each kind of document, with its extension.
const DOCUMENTS: [(&str, &str); 5] = [
    ("WordDocument", "doc"),
    ("Workbook", "xls"),
    ("Book", "xls"),
    ("PowerPoint Document", "ppt"),
    ("VisioDocument", "vsd"),
];
/// The same for the folder in a ZIP.
const PACKAGES: [(&str, &str); 7] = [
    ("word/", "docx"),
    ("xl/", "xlsx"),
    ("ppt/", "pptx"),
    ("visio/", "vsdx"),
    ("opendocument.text", "odt"),
    ("opendocument.spreadsheet", "ods"),
    ("opendocument.presentation", "odp"),
];

pub(super) struct Object {
    name: Name,
    content: Vec<u8>,
}

enum Name {
    Whole(Value),
    Extension(&'static str),
}

impl Object {
    /// The object in `storage`. `bytes_left` bounds what is read.
    pub(super) fn read<F: Read + Seek>(
        file: &mut CompoundFile<F>,
        storage: &Path,
        bytes_left: &mut u64,
        whole: impl FnOnce(&mut CompoundFile<F>, &mut u64) -> io::Result<Vec<u8>>,
    ) -> io::Result<Self> {
        let document = DOCUMENTS.iter().find(|(stream, _)| file.is_stream(storage.join(stream))).map(|row| row.1);
        let mut stream =
            |name: &str| read_stream(file, &storage.join(name), bytes_left).ok().filter(|_| document.is_none());
        let found = stream("\x01Ole10Native")
            .and_then(|native| packed_file(&native).or_else(|| Self::of_known(native.get(4..)?.into())))
            .or_else(|| {
                ["CONTENTS", "Package", "package_stream"].into_iter().find_map(|name| Self::of_known(stream(name)?))
            });
        if let Some(found) = found {
            return Ok(found);
        }
        // Names that begin with a control character are OLE's own, and hold no content but a preview.
        let has_content = file.read_storage(storage)?.any(|entry| !entry.name().starts_with(['\x01', '\x02', '\x03']));
        let preview = (!has_content).then(|| read_stream(file, &storage.join("\x02OlePres000"), bytes_left).ok());
        match preview.flatten().and_then(|preview| Self::of_known(presented(&preview)?.into())) {
            Some(picture) => Ok(picture),
            None => Ok(Self { name: Name::Extension(document.unwrap_or("ole")), content: whole(file, bytes_left)? }),
        }
    }

    /// If its kind can be told.
    fn of_known(content: Vec<u8>) -> Option<Self> {
        let content = bitmap::with_file_header(&content).unwrap_or(content);
        let found = FileType::of(&content)?;
        let has = |mark: &str| memchr::memmem::find(&content, mark.as_bytes()).is_some();
        let package = PACKAGES.iter().find(|(mark, _)| matches!(found.family, Family::Archive(_)) && has(mark));
        Some(Self { name: Name::Extension(package.map_or(found.extension, |row| row.1)), content })
    }

    pub(super) fn put_into(self, attachment: &mut Attachment) {
        attachment.is_object = true;
        attachment.properties.set(tag::ATTACH_DATA, Value::Binary(self.content));
        match self.name {
            Name::Whole(name) => attachment.properties.set(tag::ATTACH_LONG_FILENAME, name),
            Name::Extension(extension) => {
                attachment.properties.set(tag::OBJECT_EXTENSION, Value::Text(extension.into()))
            }
        }
    }
}

/// For TNEF and .pst, which hold an object as a compound file. What is none stays as it is.
pub(super) fn unpack(attachment: &mut Attachment) {
    let Some(octets) = attachment.properties.binary(tag::ATTACH_DATA) else { return };
    let mut bytes_left = 2 * octets.len() as u64;
    let read = |mut file| Object::read(&mut file, Path::new("/"), &mut bytes_left, |_, _| Ok(octets.into()));
    if let Ok(object) = CompoundFile::open(Cursor::new(octets)).and_then(read) {
        object.put_into(attachment);
    }
}

/// Streams may share their sectors, and so be larger together than the file.
pub(super) fn read_stream(
    file: &mut CompoundFile<impl Read + Seek>,
    path: &Path,
    bytes_left: &mut u64,
) -> io::Result<Vec<u8>> {
    let (mut stream, mut octets) = (file.open_stream(path)?, Vec::new());
    *bytes_left = bytes_left.checked_sub(stream.len()).ok_or(io::ErrorKind::InvalidData)?;
    stream.read_to_end(&mut octets).map(|_| octets)
}

/// A storage as a compound file of its own, with no dates, so that it is the same on every run.
#[cfg(not(target_family = "wasm"))]
pub(super) fn copy_storage(
    file: &mut CompoundFile<impl Read + Seek>,
    storage: &Path,
    bytes_left: &mut u64,
) -> io::Result<Vec<u8>> {
    use std::io::Write;

    let mut copy = CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new()))?;
    for entry in Vec::from_iter(file.walk_storage(storage)?.take(10_000)) {
        let path = Path::new("/").join(entry.path().strip_prefix(storage).map_err(io::Error::other)?);
        if entry.is_stream() {
            copy.create_stream(&path)?.write_all(&read_stream(file, entry.path(), bytes_left)?)?;
            continue;
        }
        copy.create_storage_all(&path)?;
        copy.set_storage_clsid(&path, *entry.clsid())?;
        copy.set_created_time(&path, std::time::UNIX_EPOCH)?;
        copy.set_modified_time(&path, std::time::UNIX_EPOCH)?;
    }
    copy.flush().map(|()| copy.into_inner().into_inner())
}

/// The cfb crate reads a clock when it writes, and there is none here.
#[cfg(target_family = "wasm")]
pub(super) fn copy_storage(_: &mut CompoundFile<impl Read + Seek>, _: &Path, _: &mut u64) -> io::Result<Vec<u8>> {
    Err(io::ErrorKind::Unsupported.into())
}

/// What Windows's Packager has wrapped: a label, two paths, the file, and in later versions the same texts in Unicode.
fn packed_file(native: &[u8]) -> Option<Object> {
    let mut rest = Octets(native.get(4..)?.strip_prefix(b"\x02\0")?);
    let (label, _path, _kind) = (rest.string()?, rest.string()?, rest.u32()?);
    let mut counted = |unit: usize| rest.u32().and_then(|len| rest.take((len as usize).checked_mul(unit)?));
    let (_temporary, content) = (counted(1)?, counted(1)?);
    let in_unicode =
        counted(2).and_then(|_| counted(2)).map(|label| UTF_16LE.decode_without_bom_handling(label).0.into());
    Some(Object {
        name: Name::Whole(in_unicode.map_or(Value::LocalText(label.into()), Value::Text)),
        content: content.into(),
    })
}

/// The picture in a presentation stream.
fn presented(stream: &[u8]) -> Option<&[u8]> {
    let mut rest = Octets(stream.strip_prefix(&[0xff; 4])?);
    let (_format, device_len) = (rest.u32()?, rest.u32()?);
    rest.take((device_len as usize).checked_add(20)?)?;
    let len = rest.u32()?;
    rest.take(len as usize)
}
