//! .msg and .oft ([MS-OXMSG](https://learn.microsoft.com/en-us/openspecs/exchange_server_protocols/ms-oxmsg)): a compound
//! file with a stream for each large property, and a storage for each recipient and attachment.

use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use cfb::CompoundFile;

use super::item::{Attachment, DEEPEST, Item};
use super::names::Names;
use super::object::{self, Object};
use super::octets::Octets;
use super::properties::{LIST, Properties, TYPE_OBJECT, fixed_size};

const SMALL_VALUES: &str = "__properties_version1.0";
const VALUE_PREFIX: &str = "__substg1.0_";
const ATTACHED_OBJECT: &str = "__substg1.0_3701000D";

/// The length of the header that the small values have in each kind of storage.
const IN_FILE: usize = 32;
const IN_ATTACHED_MESSAGE: usize = 24;
const IN_OTHERS: usize = 8;

/// Whether some octets of a compound file have the name of a property in them, as Word's and Excel's old files do not.
pub(crate) fn names_a_property(octets: &[u8]) -> bool {
    memchr::memmem::find(octets, b"_\0_\0s\0u\0b\0s\0t\0g\x001\0.\x000\0").is_some()
}

/// Fails if it is no sound compound file.
#[cfg(feature = "source")]
pub(crate) fn is_message(file: impl Read + Seek) -> io::Result<bool> {
    Ok(CompoundFile::open(file)?.is_stream(SMALL_VALUES))
}

/// Damage to a single stream is among the item's losses.
pub(crate) fn read(file: impl Read + Seek, len: u64) -> io::Result<Item> {
    let mut reader =
        Reader { file: CompoundFile::open(file)?, names: Names::default(), bytes_left: len.saturating_mul(2) };
    if !reader.file.is_stream(SMALL_VALUES) {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "it holds no message"));
    }
    let mut table = |tag: &str| {
        reader.stream(&Path::new("/__nameid_version1.0").join([VALUE_PREFIX, tag].concat())).unwrap_or_default()
    };
    reader.names = Names::new(&table("00020102"), &table("00030102"));
    Ok(reader.item(Path::new("/"), 0))
}

struct Reader<F> {
    file: CompoundFile<F>,
    names: Names,
    bytes_left: u64,
}

impl<F: Read + Seek> Reader<F> {
    fn stream(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        object::read_stream(&mut self.file, path, &mut self.bytes_left)
    }

    /// What is in `storage` under a name that begins with `prefix`, in order, each with the rest of its name.
    fn children(&self, storage: &Path, prefix: &str) -> Vec<(String, PathBuf)> {
        let entries = self.file.read_storage(storage).into_iter().flatten();
        // A name with a separator in it would lead to another storage.
        let entries = entries.filter(|entry| !entry.name().contains(['/', '\\']));
        let mut found: Vec<_> = entries
            .filter_map(|entry| Some((entry.name().strip_prefix(prefix)?.to_owned(), entry.path().to_owned())))
            .collect();
        found.sort();
        found
    }

    fn item(&mut self, storage: &Path, depth: usize) -> Item {
        let mut item = Item::default();
        item.properties =
            self.properties(storage, if depth == 0 { IN_FILE } else { IN_ATTACHED_MESSAGE }, &mut item.losses);
        for (_, path) in self.children(storage, "__recip_version1.0_#") {
            item.recipients.push(self.properties(&path, IN_OTHERS, &mut item.losses));
        }
        for (_, path) in self.children(storage, "__attach_version1.0_#") {
            let mut attachment =
                Attachment { properties: self.properties(&path, IN_OTHERS, &mut item.losses), ..Attachment::default() };
            let object = path.join(ATTACHED_OBJECT);
            if self.file.is_stream(object.join(SMALL_VALUES)) {
                attachment.item = (depth < DEEPEST).then(|| self.item(&object, depth + 1));
            } else if self.file.is_storage(&object) {
                let whole = |file: &mut CompoundFile<F>, left: &mut u64| object::copy_storage(file, &object, left);
                Object::read(&mut self.file, &object, &mut self.bytes_left, whole)
                    .into_iter()
                    .for_each(|found| found.put_into(&mut attachment));
            }
            item.attachments.push(attachment);
        }
        item.finish()
    }

    fn properties(&mut self, storage: &Path, header_len: usize, losses: &mut Vec<String>) -> Properties {
        let mut properties = Properties::default();
        let small = self.stream(&storage.join(SMALL_VALUES));
        losses.extend(small.is_err().then(|| "some properties are damaged".into()));
        for entry in small.unwrap_or_default().get(header_len..).unwrap_or_default().as_chunks::<16>().0 {
            let mut entry = Octets(entry);
            if let (Some(value_type), Some(tag), Some(_flags)) = (entry.u16(), entry.u16(), entry.u32())
                && let Some(tag) = self.names.tag_for(tag).filter(|_| fixed_size(value_type).is_some())
            {
                properties.take_in(tag, value_type, entry.0.to_vec());
            }
        }
        for (name, path) in self.children(storage, VALUE_PREFIX) {
            let number = |start: usize| u16::from_str_radix(name.get(start..start + 4)?, 16).ok();
            let (Some(tag), Some(value_type)) = (number(0).and_then(|tag| self.names.tag_for(tag)), number(4)) else {
                continue;
            };
            // A list has a stream of lengths, and one with a longer name for each value.
            if value_type == TYPE_OBJECT || (value_type & LIST != 0 && name.len() == 8) {
                continue;
            }
            match self.stream(&path) {
                Ok(octets) => properties.take_in(tag, value_type, octets),
                Err(_) => losses.push(format!("property {tag:#06x} is damaged")),
            }
        }
        properties
    }
}
