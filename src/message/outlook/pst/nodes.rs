//! Nodes, each of which has data in blocks and may have nodes of its own (MS-PST, 2.2.2.8.3).

use std::collections::BTreeMap;
use std::io::{self, Read, Seek};
use std::sync::Arc;

use super::file::{Page, StoreFile, damaged, is_list_of_blocks};
use crate::message::outlook::octets::Octets;

/// The ids of a node's blocks. 0 stands for none.
#[derive(Clone, Copy)]
pub(super) struct Node {
    data: u64,
    subnodes: u64,
}

pub(super) type Subnodes = BTreeMap<u32, Node>;

/// A node in the store's own tree.
pub(super) struct TopNode {
    pub(super) id: u32,
    pub(super) node: Node,
    /// The folder that it is in.
    pub(super) parent: u32,
}

/// The low bits of a node's id say what it is.
pub(super) fn kind_of(id: u32) -> u32 {
    id & 0x1f
}

impl<F: Read + Seek> StoreFile<F> {
    fn read_node(&self, entry: &mut Octets<'_>) -> Option<Node> {
        Some(Node { data: entry.number(self.id_len)?, subnodes: entry.number(self.id_len)? })
    }

    fn read_top_node(&self, id: u32, mut entry: Octets<'_>) -> Option<TopNode> {
        Some(TopNode { id, node: self.read_node(&mut entry)?, parent: entry.u32()? })
    }

    pub(super) fn top_node(&mut self, id: u32) -> io::Result<TopNode> {
        let entry = self.find(self.node_tree, id.into())?.unwrap_or_default();
        self.read_top_node(id, Octets(&entry)).ok_or_else(|| damaged("the store's index"))
    }

    /// The blocks of a node's data, in order.
    pub(super) fn blocks(&mut self, node: Node) -> io::Result<Vec<Vec<u8>>> {
        const MOST_LISTS_ABOVE: usize = 2;
        let (mut blocks, mut pending) = (Vec::new(), vec![(node.data, 0)]);
        while let Some((id, depth)) = pending.pop().filter(|_| node.data != 0) {
            let block = self.block(id)?;
            if !is_list_of_blocks(id) {
                blocks.push(block);
                continue;
            }
            let entries = list(&block, 8, self.id_len)
                .filter(|_| depth < MOST_LISTS_ABOVE)
                .ok_or_else(|| damaged("a list of blocks"))?;
            pending.extend(entries.rev().filter_map(|mut entry| Some((entry.number(self.id_len)?, depth + 1))));
        }
        Ok(blocks)
    }

    pub(super) fn subnodes(&mut self, node: Node) -> io::Result<Subnodes> {
        let (mut subnodes, mut pending) = (Subnodes::new(), vec![(node.subnodes, true)]);
        while let Some((id, is_root)) = pending.pop().filter(|_| node.subnodes != 0) {
            let block = self.block(id)?;
            let is_leaf = block.get(1) == Some(&0);
            let entry_len = self.id_len * if is_leaf { 3 } else { 2 };
            let entries = list(&block, self.id_len, entry_len)
                .filter(|_| is_leaf || is_root)
                .ok_or_else(|| damaged("a list of nodes"))?;
            for mut entry in entries {
                // Of an id only 32 bits count, and the rest may be anything.
                let id = entry.number(self.id_len).unwrap_or(0) as u32;
                if is_leaf {
                    subnodes.extend(self.read_node(&mut entry).map(|node| (id, node)));
                } else {
                    pending.extend(entry.number(self.id_len).map(|leaf| (leaf, false)));
                }
            }
        }
        Ok(subnodes)
    }
}

/// The entries of a block that lists others, if it has as many as it says.
fn list(block: &[u8], header_len: usize, entry_len: usize) -> Option<impl DoubleEndedIterator<Item = Octets<'_>>> {
    let count = usize::from(Octets(block.get(2..)?).u16()?);
    Some(block.get(header_len..header_len + count * entry_len)?.chunks(entry_len).map(Octets))
}

/// Goes through the store's tree of nodes in order, and holds one path through it.
pub(super) struct Walk {
    /// Each page on the path, with how many of its entries are done.
    path: Vec<(Arc<Page>, usize)>,
    /// Pages may be reached again and again, but a true tree has no more of them than the file.
    pages_left: u64,
}

impl Walk {
    pub(super) fn new(file: &mut StoreFile<impl Read + Seek>, most_pages: u64) -> io::Result<Self> {
        Ok(Self { path: vec![(file.page(file.node_tree, None)?, 0)], pages_left: most_pages })
    }

    /// After an error it goes on behind the page that had it.
    pub(super) fn next(&mut self, file: &mut StoreFile<impl Read + Seek>) -> Option<io::Result<TopNode>> {
        loop {
            let (page, done) = self.path.last_mut()?;
            let Some(mut entry) = page.entries().nth(std::mem::replace(done, *done + 1)) else {
                self.path.pop();
                continue;
            };
            if page.level == 0 {
                let id = entry.number(file.id_len).unwrap_or(0) as u32;
                return Some(file.read_top_node(id, entry).ok_or_else(|| damaged("the store's index")));
            }
            if self.pages_left == 0 {
                self.path.clear();
                return Some(Err(damaged("the store's index")));
            }
            self.pages_left -= 1;
            match file.page(file.child_offset(entry), Some(page.level)) {
                Ok(child) => self.path.push((child, 0)),
                Err(error) => return Some(Err(error)),
            }
        }
    }
}
