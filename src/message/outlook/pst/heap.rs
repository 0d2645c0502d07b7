//! The heap in a node's data, and the properties or the table on it (MS-PST, 2.3).

use std::io::{self, Read, Seek};

use super::file::{StoreFile, damaged};
use super::nodes::{Node, Subnodes, kind_of};
use crate::message::outlook::names::Names;
use crate::message::outlook::octets::Octets;
use crate::message::outlook::properties::{LIST, Properties, TYPE_BINARY, TYPE_OBJECT, fixed_size};

const HOLDS_PROPERTIES: u8 = 0xbc;
const HOLDS_TABLE: u8 = 0x7c;

pub(super) struct Heap {
    blocks: Vec<Vec<u8>>,
    /// Subnodes hold the values that are too large for the heap.
    pub(super) subnodes: Subnodes,
}

struct Column {
    value_type: u16,
    tag: u16,
    offset: usize,
    len: usize,
    /// Which bit says whether a row has a value here.
    bit: usize,
}

impl Heap {
    pub(super) fn read(file: &mut StoreFile<impl Read + Seek>, node: Node) -> io::Result<Self> {
        Ok(Self { blocks: file.blocks(node)?, subnodes: file.subnodes(node)? })
    }

    fn get(&self, id: u32) -> Option<&[u8]> {
        let (block, index) = (self.blocks.get((id >> 16) as usize)?, (id as usize & 0xffff) >> 5);
        let mut map = Octets(block.get(usize::from(Octets(block).u16()?)..)?);
        map.u16().filter(|&count| index <= count.into())?;
        map.take(2 + 2 * index.checked_sub(1)?)?;
        block.get(usize::from(map.u16()?)..usize::from(map.u16()?))
    }

    fn root(&self, holds: u8) -> Option<Octets<'_>> {
        let mut header = Octets(self.blocks.first()?.get(2..)?);
        header.take(2).filter(|signatures| *signatures == [0xec, holds])?;
        self.get(header.u32()?).map(Octets)
    }

    /// What an id names, on the heap or in a subnode, block by block.
    fn blocks_of(&self, file: &mut StoreFile<impl Read + Seek>, id: u32) -> io::Result<Vec<Vec<u8>>> {
        if kind_of(id) != 0 {
            return file.blocks(*self.subnodes.get(&id).ok_or_else(|| damaged("a value"))?);
        }
        let octets = if id == 0 { &[] } else { self.get(id).ok_or_else(|| damaged("a value"))? };
        file.spend(octets.len())?;
        Ok(vec![octets.to_vec()])
    }

    pub(super) fn value(&self, file: &mut StoreFile<impl Read + Seek>, id: u32) -> io::Result<Vec<u8>> {
        self.blocks_of(file, id).map(|blocks| blocks.concat())
    }

    /// `cell` is the value itself, or its id if it does not fit in there.
    fn take_in(
        &self,
        file: &mut StoreFile<impl Read + Seek>,
        (tag, value_type): (u16, u16),
        cell: &[u8],
        properties: &mut Properties,
    ) -> io::Result<()> {
        let octets = match fixed_size(value_type) {
            Some(size) if size <= cell.len() || size <= 4 => cell.to_vec(),
            _ => self.value(file, Octets(cell).u32().unwrap_or(0))?,
        };
        match value_type {
            // The id of a subnode, which only the caller knows what to do with.
            TYPE_OBJECT => properties.take_in(tag, 0x0003, octets),
            _ if value_type == LIST | TYPE_BINARY => {
                values_in_list(&octets).for_each(|one| properties.take_in(tag, value_type, one.into()))
            }
            _ => properties.take_in(tag, value_type, octets),
        }
        Ok(())
    }

    /// A single value that cannot be read is noted in `losses`.
    pub(super) fn properties(
        &self,
        file: &mut StoreFile<impl Read + Seek>,
        names: &Names,
        losses: &mut Vec<String>,
    ) -> io::Result<Properties> {
        let mut properties = Properties::default();
        for record in self.records().ok_or_else(|| damaged("a list of properties"))? {
            let mut record = Octets(record);
            if let (Some(tag), Some(value_type)) = (record.u16().and_then(|tag| names.tag_for(tag)), record.u16())
                && let Err(error) = self.take_in(file, (tag, value_type), record.0, &mut properties)
            {
                losses.push(format!("property {tag:#06x} is lost, since {error}"));
            }
        }
        Ok(properties)
    }

    /// The leaves of the tree of properties: each has a tag, a type and a cell.
    fn records(&self) -> Option<Vec<&[u8]>> {
        let mut header = self.root(HOLDS_PROPERTIES)?;
        let (_signature_and_sizes, levels, root) = (header.take(3)?, header.u8()?, header.u32()?);
        let mut allocations = if root == 0 { Vec::new() } else { vec![self.get(root)?] };
        // An allocation may be named again and again, but a true tree is no larger than its heap.
        let mut bytes_left: usize = self.blocks.iter().map(Vec::len).sum();
        for _ in 0..levels {
            let child = |entry: &[u8]| {
                let child = self.get(Octets(&entry[2..]).u32()?)?;
                bytes_left = bytes_left.checked_sub(child.len())?;
                Some(child)
            };
            allocations =
                allocations.iter().flat_map(|index| index.chunks_exact(6)).map(child).collect::<Option<_>>()?;
        }
        Some(allocations.into_iter().flat_map(|leaf| leaf.chunks_exact(8)).collect())
    }

    pub(super) fn rows(&self, file: &mut StoreFile<impl Read + Seek>) -> io::Result<Vec<Properties>> {
        let table = self.root(HOLDS_TABLE).and_then(Table::read).ok_or_else(|| damaged("a table"))?;
        let mut rows = Vec::new();
        // No row lies in two blocks.
        for row in self.blocks_of(file, table.rows)?.iter().flat_map(|block| block.chunks_exact(table.row_len)) {
            file.spend(table.columns.len())?;
            let properties = rows.push_mut(Properties::default());
            for column in &table.columns {
                let has_value =
                    row.get(table.bits_at + column.bit / 8).is_some_and(|bits| bits << (column.bit % 8) & 0x80 != 0);
                if let Some(cell) = row.get(column.offset..column.offset + column.len).filter(|_| has_value) {
                    self.take_in(file, (column.tag, column.value_type), cell, properties)?;
                }
            }
        }
        Ok(rows)
    }
}

struct Table {
    columns: Vec<Column>,
    bits_at: usize,
    row_len: usize,
    rows: u32,
}

impl Table {
    fn read(mut header: Octets<'_>) -> Option<Self> {
        let (_signature, count, _ends_of_wider_cells) = (header.u8()?, header.u8()?, header.take(4)?);
        let (bits_at, row_len) = (header.u16()?.into(), header.u16().filter(|&len| len >= 4)?.into());
        let (_row_index, rows, _obsolete) = (header.u32()?, header.u32()?, header.u32()?);
        let column = |_| {
            let (value_type, tag) = (header.u16()?, header.u16()?);
            Some(Column {
                value_type,
                tag,
                offset: header.u16()?.into(),
                len: header.u8()?.into(),
                bit: header.u8()?.into(),
            })
        };
        Some(Self { columns: (0..count).map(column).collect::<Option<_>>()?, bits_at, row_len, rows })
    }
}

/// A count, the offsets and the values. They end where an offset goes back.
fn values_in_list(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut header = Octets(list);
    let count = header.u32().unwrap_or(0);
    let mut offsets = (0..count).map_while(move |_| header.u32()).map(|offset| offset as usize).peekable();
    std::iter::from_fn(move || list.get(offsets.next()?..offsets.peek().copied().unwrap_or(list.len())))
}
