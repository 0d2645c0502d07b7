//! The items of a store, each with its folder (MS-PST, 2.4).

use std::io::{self, Read, Seek};

use foldhash::HashMap;

use super::file::{PAGE_LEN, StoreFile, damaged};
use super::heap::Heap;
use super::nodes::{Node, Walk, kind_of};
use crate::base::codec::{Decoding, charset};
use crate::message::outlook::item::{Attachment, DEEPEST, Item};
use crate::message::outlook::names::Names;
use crate::message::outlook::octets::Octets;
use crate::message::outlook::properties::{Properties, Value};
use crate::message::outlook::{object, tag};

const STORE_NODE: u32 = 0x21;
const NAMES_NODE: u32 = 0x61;
const ROOT_FOLDER: u32 = 0x122;
const RECIPIENTS_NODE: u32 = 0x692;
const KIND_MESSAGE: u32 = 0x04;
const KIND_ATTACHMENT: u32 = 0x05;

const TOP_FOLDER_ID: u16 = 0x35e0;
const WASTEBASKET_ID: u16 = 0x35e3;
const METHOD_MESSAGE: i64 = 5;
const DEEPEST_FOLDER: usize = 64;

pub(crate) struct Stored {
    /// The item's number, which stays the same for as long as the item is in the store. `None` where a part of the index is damaged.
    pub(crate) id: Option<u32>,
    pub(crate) folder: Vec<String>,
    pub(crate) is_deleted: bool,
    pub(crate) item: io::Result<Item>,
}

struct Folder {
    /// In an ANSI store it stays undecoded until the first item in the folder tells the code page.
    properties: Properties,
    parent: u32,
}

impl Folder {
    fn name(&mut self, decoding: Option<Decoding>) -> String {
        self.properties
            .decode_local_texts(|_, octets| decoding.unwrap_or_else(|| charset::choose(octets, None).decoding));
        self.properties.text(tag::DISPLAY_NAME).unwrap_or_default().chars().take(255).collect()
    }
}

pub(crate) struct Store<F> {
    file: StoreFile<F>,
    len: u64,
    /// What all items together may still read.
    bytes_left: u64,
    walk: Walk,
    names: Names,
    /// The folder that holds those which the user sees.
    top_folder: Option<u32>,
    wastebasket: Option<u32>,
    folders: HashMap<u32, Folder>,
    /// That of the latest item that had one.
    decoding: Option<Decoding>,
    /// The folders that could not be read, and have not been told of yet.
    damaged_folders: Vec<u32>,
}

impl<F: Read + Seek> Store<F> {
    /// `most_bytes` bounds what is read from it in all.
    pub(crate) fn open(file: F, len: u64, most_bytes: u64) -> io::Result<Self> {
        let mut file = StoreFile::open(file)?;
        file.bytes_left = len.saturating_mul(2);
        let walk = Walk::new(&mut file, len / PAGE_LEN as u64)?;
        // The items can be read without either.
        let [own, names] =
            [STORE_NODE, NAMES_NODE].map(|id| plain_properties(&mut file, id).map(|found| found.0).unwrap_or_default());
        let names = Names::new(names.binary(2).unwrap_or_default(), names.binary(3).unwrap_or_default());
        let folder_id = |tag: u16| Octets(own.binary(tag)?.get(20..)?).u32();
        let (top_folder, wastebasket) = (folder_id(TOP_FOLDER_ID), folder_id(WASTEBASKET_ID));
        Ok(Self {
            file,
            len,
            bytes_left: most_bytes,
            walk,
            names,
            top_folder,
            wastebasket,
            folders: HashMap::default(),
            decoding: None,
            damaged_folders: Vec::new(),
        })
    }

    /// The folders around an item, innermost first, by their ids.
    fn folders_from(&mut self, mut id: u32) -> Vec<u32> {
        let mut path = Vec::new();
        while ![Some(0), Some(ROOT_FOLDER), self.top_folder].contains(&Some(id))
            && !path.contains(&id)
            && path.len() < DEEPEST_FOLDER
        {
            path.push(id);
            let read = || {
                read_folder(&mut self.file, id).unwrap_or_else(|_| {
                    self.damaged_folders.push(id);
                    let mut properties = Properties::default();
                    properties.set(tag::DISPLAY_NAME, Value::Text(format!("Folder {id}")));
                    Folder { properties, parent: self.file.top_node(id).map_or(0, |found| found.parent) }
                })
            };
            id = self.folders.entry(id).or_insert_with(read).parent;
        }
        path
    }

    fn item(&mut self, node: Node, depth: usize) -> io::Result<Item> {
        let (heap, mut item) = (Heap::read(&mut self.file, node)?, Item::default());
        item.properties = heap.properties(&mut self.file, &self.names, &mut item.losses)?;
        if let Some(&table) = heap.subnodes.get(&RECIPIENTS_NODE) {
            match Heap::read(&mut self.file, table).and_then(|table| table.rows(&mut self.file)) {
                Ok(recipients) => item.recipients = recipients,
                Err(error) => item.losses.push(format!("the recipients are lost, since {error}")),
            }
        }
        for (_, &node) in heap.subnodes.iter().filter(|(id, _)| kind_of(**id) == KIND_ATTACHMENT) {
            match self.attachment(node, depth, &mut item.losses) {
                Ok(attachment) => item.attachments.push(attachment),
                Err(error) => item.losses.push(format!("an attachment is lost, since {error}")),
            }
        }
        Ok(item.finish())
    }

    fn attachment(&mut self, node: Node, depth: usize, losses: &mut Vec<String>) -> io::Result<Attachment> {
        let heap = Heap::read(&mut self.file, node)?;
        let mut properties = heap.properties(&mut self.file, &self.names, losses)?;
        let Some(object) = properties.number(tag::ATTACH_DATA).map(|id| id as u32) else {
            return Ok(Attachment { properties, ..Attachment::default() });
        };
        if properties.number(tag::ATTACH_METHOD).is_some_and(|method| method != METHOD_MESSAGE) {
            properties.set(tag::ATTACH_DATA, Value::Binary(heap.value(&mut self.file, object)?));
            let mut attachment = Attachment { properties, ..Attachment::default() };
            object::unpack(&mut attachment);
            return Ok(attachment);
        }
        let node =
            heap.subnodes.get(&object).filter(|_| depth < DEEPEST).ok_or_else(|| damaged("an attached message"))?;
        Ok(Attachment { properties, item: Some(self.item(*node, depth + 1)?), is_object: false })
    }
}

/// The properties of one of the store's own nodes, and its parent.
fn plain_properties(file: &mut StoreFile<impl Read + Seek>, id: u32) -> io::Result<(Properties, u32)> {
    let found = file.top_node(id)?;
    Ok((Heap::read(file, found.node)?.properties(file, &Names::default(), &mut Vec::new())?, found.parent))
}

fn read_folder(file: &mut StoreFile<impl Read + Seek>, id: u32) -> io::Result<Folder> {
    let (properties, parent) = plain_properties(file, id)?;
    let has_name = properties.text(tag::DISPLAY_NAME).is_some() || properties.has_local_text(tag::DISPLAY_NAME);
    if has_name { Ok(Folder { properties, parent }) } else { Err(damaged("a folder's name")) }
}

impl<F: Read + Seek> Iterator for Store<F> {
    type Item = Stored;

    fn next(&mut self) -> Option<Stored> {
        if let Some(id) = self.damaged_folders.pop() {
            let cause = format!("a folder is damaged and has lost its name; its mail is in \"Folder {id}\"");
            return Some(Stored {
                id: Some(id),
                folder: Vec::new(),
                is_deleted: false,
                item: Err(io::Error::new(io::ErrorKind::InvalidData, cause)),
            });
        }
        let found = loop {
            match self.walk.next(&mut self.file)? {
                Ok(found) if kind_of(found.id) == KIND_MESSAGE => break found,
                Ok(_) => {}
                Err(error) => {
                    return Some(Stored { id: None, folder: Vec::new(), is_deleted: false, item: Err(error) });
                }
            }
        };
        let allowed = self.bytes_left.min(self.len.saturating_mul(2));
        self.file.bytes_left = allowed;
        let path = self.folders_from(found.parent);
        let item = self.item(found.node, 0);
        self.bytes_left -= allowed - self.file.bytes_left;
        self.decoding = item.as_ref().ok().and_then(|item| item.decoding).or(self.decoding);
        let folder = path.iter().rev().filter_map(|id| Some(self.folders.get_mut(id)?.name(self.decoding))).collect();
        Some(Stored {
            id: Some(found.id),
            folder,
            is_deleted: self.wastebasket.is_some_and(|id| path.contains(&id)),
            item,
        })
    }
}
