//! The header, the two trees of pages, and blocks (MS-PST, 2.2.2).

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use foldhash::HashMap;

use super::cipher::Cipher;
use crate::message::outlook::octets::Octets;

pub(super) const PAGE_LEN: usize = 512;
const MOST_CACHED_PAGES: usize = 4096;
const DEEPEST_TREE: u8 = 16;

pub(super) fn damaged(what: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("{what} is damaged"))
}

fn unsupported(kind: &str) -> io::Error {
    io::Error::new(
        io::ErrorKind::Unsupported,
        format!("it is {kind}, which we cannot read; export it from Outlook as a .pst"),
    )
}

/// A page of one of the two trees. Each entry begins with its key.
pub(super) struct Page {
    octets: [u8; PAGE_LEN],
    count: usize,
    entry_len: usize,
    /// 0 for a leaf.
    pub(super) level: u8,
}

impl Page {
    pub(super) fn entries(&self) -> impl DoubleEndedIterator<Item = Octets<'_>> {
        self.octets.chunks_exact(self.entry_len).take(self.count).map(Octets)
    }
}

pub(super) struct StoreFile<F> {
    file: F,
    /// Ids and offsets have 8 octets in a Unicode store, and 4 in an ANSI one.
    pub(super) id_len: usize,
    cipher: Cipher,
    pub(super) node_tree: u64,
    block_tree: u64,
    pages: HashMap<u64, Arc<Page>>,
    /// How much more may be read. Blocks can be used again and again, so the size of the file is no bound.
    pub(super) bytes_left: u64,
}

impl<F: Read + Seek> StoreFile<F> {
    pub(super) fn open(mut file: F) -> io::Result<Self> {
        let mut header = [0; 564];
        file.rewind().and_then(|()| file.read_exact(&mut header)).map_err(|_| damaged("the store's header"))?;
        let (id_len, node_tree_at, cipher_at) = match u16::from_le_bytes([header[10], header[11]]) {
            14 | 15 => (4, 188, 461),
            21..=23 => (8, 224, 513),
            36 => return Err(unsupported("an .ost of Outlook 2013 or later")),
            version => return Err(unsupported(&format!("an Outlook store of version {version}"))),
        };
        let cipher = match header[cipher_at] {
            0 => Cipher::None,
            1 => Cipher::Permutation,
            2 => Cipher::Cyclic,
            _ => return Err(unsupported("an encrypted Outlook store")),
        };
        let offset_at = |at: usize| Octets(&header[at..]).number(id_len).unwrap_or(0);
        let (node_tree, block_tree) = (offset_at(node_tree_at), offset_at(node_tree_at + 2 * id_len));
        Ok(Self { file, id_len, cipher, node_tree, block_tree, pages: HashMap::default(), bytes_left: 0 })
    }

    pub(super) fn spend(&mut self, bytes: usize) -> io::Result<()> {
        let too_large = || io::Error::other("the item repeats its data past the limit (max-output)");
        self.bytes_left = self.bytes_left.checked_sub(bytes as u64).ok_or_else(too_large)?;
        Ok(())
    }

    fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(offset)).and_then(|_| self.file.read_exact(buffer)).map_err(|error| match error
            .kind()
        {
            io::ErrorKind::UnexpectedEof => io::Error::new(error.kind(), "the store is cut short"),
            _ => error,
        })
    }

    /// A page must be lower than the one `above` it, so that no path is a cycle.
    pub(super) fn page(&mut self, offset: u64, above: Option<u8>) -> io::Result<Arc<Page>> {
        let page = match self.pages.get(&offset) {
            Some(page) => page.clone(),
            None => self.read_page(offset)?,
        };
        if page.level < above.unwrap_or(DEEPEST_TREE) { Ok(page) } else { Err(damaged("the store's index")) }
    }

    fn read_page(&mut self, offset: u64) -> io::Result<Arc<Page>> {
        let mut octets = [0; PAGE_LEN];
        self.read_at(offset, &mut octets)?;
        let (counts_at, trailer_at, checksum_at) = if self.id_len == 8 { (488, 496, 500) } else { (496, 500, 508) };
        let (count, entry_len, level) = (octets[counts_at].into(), octets[counts_at + 2].into(), octets[counts_at + 3]);
        if entry_len < 3 * self.id_len || !has_checksum(&octets[..trailer_at], &octets[checksum_at..]) {
            return Err(damaged("the store's index"));
        }
        if self.pages.len() >= MOST_CACHED_PAGES {
            self.pages.clear();
        }
        Ok(self.pages.entry(offset).or_insert(Arc::new(Page { octets, count, entry_len, level })).clone())
    }

    /// Where the page is that an entry of a higher page leads to.
    pub(super) fn child_offset(&self, entry: Octets<'_>) -> u64 {
        Octets(&entry.0[2 * self.id_len..]).number(self.id_len).unwrap_or(0)
    }

    /// The entry under `key` in the tree at `root`, without that key.
    pub(super) fn find(&mut self, root: u64, key: u64) -> io::Result<Option<Vec<u8>>> {
        let mut page = self.page(root, None)?;
        loop {
            let key_of = |mut entry: Octets<'_>| entry.number(self.id_len).unwrap_or(0);
            let Some(entry) = page.entries().rfind(|&entry| key_of(entry) <= key) else { return Ok(None) };
            if page.level == 0 {
                return Ok((key_of(entry) == key).then(|| entry.0[self.id_len..].to_vec()));
            }
            page = self.page(self.child_offset(entry), Some(page.level))?;
        }
    }

    pub(super) fn block(&mut self, id: u64) -> io::Result<Vec<u8>> {
        // The lowest bit of an id is reserved.
        let entry = self.find(self.block_tree, id & !1)?.unwrap_or_default();
        let mut entry = Octets(&entry);
        let (offset, len) = entry.number(self.id_len).zip(entry.u16()).ok_or_else(|| damaged("the store's index"))?;
        let (len, trailer_len) = (usize::from(len), 8 + self.id_len);
        let mut block = vec![0; (len + trailer_len).next_multiple_of(64)];
        self.spend(block.len())?;
        self.read_at(offset, &mut block)?;
        let checksum_at = block.len() - if self.id_len == 8 { 12 } else { 4 };
        if !has_checksum(&block[..len], &block[checksum_at..]) {
            return Err(damaged("a block of the store"));
        }
        block.truncate(len);
        if !is_list_of_blocks(id) {
            self.cipher.decode(&mut block, id & !1);
        }
        Ok(block)
    }
}

pub(super) fn is_list_of_blocks(id: u64) -> bool {
    id & 2 != 0
}

/// CRC-32 without its two inversions. A fuzzer cannot make checksums, and would never get past them.
fn has_checksum(octets: &[u8], stored: &[u8]) -> bool {
    let mut hasher = crc32fast::Hasher::new_with_initial(!0);
    hasher.update(octets);
    cfg!(fuzzing) || stored.starts_with(&(!hasher.finalize()).to_le_bytes())
}
