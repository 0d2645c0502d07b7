//! The smallest .pst that has folders, recipients and attachments: each tree is one page, and nothing is disguised.

/// Each a tag with its type, and a value.
pub type Properties<'a> = &'a [(u32, &'a [u8])];

#[derive(Clone, Copy)]
pub struct Node {
    data: u64,
    subnodes: u64,
}

pub struct Pst {
    id_len: usize,
    octets: Vec<u8>,
    blocks: Vec<Vec<u8>>,
    nodes: Vec<(u32, Node, u32)>,
}

fn checksum(octets: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new_with_initial(!0);
    hasher.update(octets);
    (!hasher.finalize()).to_le_bytes()
}

fn heap(holds: u8, allocations: &[Vec<u8>]) -> Vec<u8> {
    let mut block = vec![0, 0, 0xec, holds, 0x20, 0, 0, 0, 0, 0, 0, 0];
    let mut map = vec![allocations.len() as u16, 0, block.len() as u16];
    for allocation in allocations {
        block.extend(allocation);
        map.push(block.len() as u16);
    }
    let map_at = block.len() as u16;
    block[..2].copy_from_slice(&map_at.to_le_bytes());
    block.extend(map.into_iter().flat_map(u16::to_le_bytes));
    block
}

/// A number stands in its cell, and any other value on the heap.
fn cell(tag: u32, value: &[u8], allocations: &mut Vec<Vec<u8>>) -> Vec<u8> {
    if tag as u16 == 3 {
        return value.to_vec();
    }
    allocations.push(value.to_vec());
    ((allocations.len() as u32) << 5).to_le_bytes().to_vec()
}

impl Pst {
    pub fn new(is_unicode: bool) -> Self {
        Self { id_len: if is_unicode { 8 } else { 4 }, octets: vec![0; 1024], blocks: Vec::new(), nodes: Vec::new() }
    }

    fn ids(&self, ids: &[u64]) -> Vec<u8> {
        ids.iter().flat_map(|id| id.to_le_bytes()[..self.id_len].to_vec()).collect()
    }

    fn block(&mut self, data: &[u8], is_list: bool) -> u64 {
        let id = (self.blocks.len() as u64 + 1) * 4 + if is_list { 2 } else { 0 };
        self.blocks
            .push([self.ids(&[id, self.octets.len() as u64]), (data.len() as u16).to_le_bytes().to_vec()].concat());
        self.octets.extend(data);
        self.octets.resize((self.octets.len() + 8 + self.id_len).next_multiple_of(64), 0);
        let checksum_at = self.octets.len() - if self.id_len == 8 { 12 } else { 4 };
        self.octets[checksum_at..][..4].copy_from_slice(&checksum(data));
        id
    }

    pub fn properties(&mut self, properties: Properties<'_>, subnodes: &[(u32, Node)]) -> Node {
        let mut allocations = vec![vec![0xb5, 2, 6, 0, 0x40, 0, 0, 0], Vec::new()];
        for &(tag, value) in properties {
            let record = [tag.rotate_left(16).to_le_bytes().to_vec(), cell(tag, value, &mut allocations)].concat();
            allocations[1].extend(record);
        }
        let mut list = self.ids(&[2 | (subnodes.len() as u64) << 16]);
        list.extend(subnodes.iter().flat_map(|&(id, node)| self.ids(&[id.into(), node.data, node.subnodes])));
        let data = self.block(&heap(0xbc, &allocations), false);
        Node { data, subnodes: if subnodes.is_empty() { 0 } else { self.block(&list, true) } }
    }

    /// A table of one row.
    pub fn table(&mut self, row: Properties<'_>) -> Node {
        let cells_len = 4 * row.len() as u8;
        let header = vec![
            0x7c,
            row.len() as u8,
            0,
            0,
            0,
            0,
            cells_len,
            0,
            cells_len + 1,
            0,
            0,
            0,
            0,
            0,
            0x40,
            0,
            0,
            0,
            0,
            0,
            0,
            0,
        ];
        let mut allocations = vec![header, Vec::new()];
        for (&(tag, value), place) in row.iter().zip(0..) {
            let cell = cell(tag, value, &mut allocations);
            allocations[0].extend(tag.to_le_bytes().into_iter().chain([4 * place, 0, 4, place]));
            allocations[1].extend(cell);
        }
        allocations[1].push(0xff);
        Node { data: self.block(&heap(0x7c, &allocations), false), subnodes: 0 }
    }

    pub fn add(&mut self, id: u32, node: Node, parent: u32) {
        self.nodes.push((id, node, parent));
    }

    fn page(&mut self, entries: &[Vec<u8>], entry_len: usize) -> Vec<u8> {
        let mut page = vec![0; 512];
        for (entry, place) in entries.iter().zip(page.chunks_mut(entry_len)) {
            place[..entry.len()].copy_from_slice(entry);
        }
        let (counts_at, trailer_at, checksum_at) = if self.id_len == 8 { (488, 496, 500) } else { (496, 500, 508) };
        (page[counts_at], page[counts_at + 2]) = (entries.len() as u8, entry_len as u8);
        let sum = checksum(&page[..trailer_at]);
        page[checksum_at..][..4].copy_from_slice(&sum);
        self.octets.extend(page);
        self.ids(&[0, self.octets.len() as u64 - 512])
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.nodes.sort_by_key(|node| node.0);
        let entry =
            |&(id, node, parent): &(u32, Node, u32)| self.ids(&[id.into(), node.data, node.subnodes, parent.into()]);
        let (nodes, blocks) = (Vec::from_iter(self.nodes.iter().map(entry)), self.blocks.clone());
        let roots = [self.page(&nodes, 4 * self.id_len), self.page(&blocks, 3 * self.id_len)].concat();
        let (version, roots_at) = if self.id_len == 8 { (23, 216) } else { (14, 184) };
        self.octets[..11].copy_from_slice(&[b"!BDN\0\0\0\0SM", &[version][..]].concat());
        self.octets[roots_at..][..roots.len()].copy_from_slice(&roots);
        self.octets
    }
}
