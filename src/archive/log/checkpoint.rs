//! The state that the front of the log comes to, so that only its end must be parsed. It can always be made again.
//!
//! The file is a series of blocks, each after its length and its checksum. It counts only for the program that wrote it, and
//! only while that front of the log has its checksum.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::kept::StoredSighting;
use super::state::State;
use crate::archive::fingerprint::lasting_hash;
use crate::archive::home::{CHECKPOINT, LOG};
use crate::base::threads;

/// Raised whenever what is kept of a record changes.
const LAYOUT: u32 = 2;
const ITEMS_IN_BLOCK: usize = 4096;

#[derive(Serialize, Deserialize)]
struct Head<S> {
    program: u64,
    log_len: u64,
    log_crc32: u32,
    /// Of the messages, the sightings, the outputs and the failures.
    counts: [usize; 4],
    rest: S,
}

/// It also differs if another compiler has brought another hash function.
fn program() -> u64 {
    lasting_hash((env!("CARGO_PKG_VERSION"), LAYOUT))
}

/// Whether parsing what follows the checkpoint costs more than writing another.
pub(in crate::archive) fn is_due(covered: u64, log_len: u64) -> bool {
    log_len.saturating_sub(covered) > (covered / 32).max(64 << 10)
}

fn crc32_of_front(store: &Path, len: u64) -> io::Result<u32> {
    let mut front = flate2::CrcReader::new(File::open(store.join(LOG))?.take(len));
    io::copy(&mut BufReader::with_capacity(256 << 10, &mut front), &mut io::sink())?;
    if front.get_ref().limit() == 0 { Ok(front.crc().sum()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

/// `state` is what the first `log_len` bytes of the log come to.
pub(in crate::archive) fn write(store: &Path, state: &State, log_len: u64, out: &mut dyn Write) -> io::Result<()> {
    let State { messages, sightings, outputs, failures, .. } = state;
    let counts = [messages.len(), sightings.len(), outputs.len(), failures.len()];
    let head = Head { program: program(), log_len, log_crc32: crc32_of_front(store, log_len)?, counts, rest: state };
    write_block(&serde_json::to_vec(&head)?, out)?;
    write_list(messages, out)?;
    write_list(sightings, out)?;
    write_list(outputs, out)?;
    write_list(failures, out)
}

fn write_block(block: &[u8], out: &mut dyn Write) -> io::Result<()> {
    out.write_all([block.len() as u32, crc32fast::hash(block)].map(u32::to_le_bytes).as_flattened())?;
    out.write_all(block)
}

fn write_list<T: Serialize>(list: &[T], out: &mut dyn Write) -> io::Result<()> {
    list.chunks(ITEMS_IN_BLOCK)
        .try_for_each(|items| write_block(&postcard::to_stdvec(items).map_err(io::Error::other)?, out))
}

/// The state, and how much of the log it stands for.
pub(super) fn read(store: &Path) -> Option<(State, u64)> {
    let mut file = File::open(store.join(CHECKPOINT)).ok()?;
    let head: Head<State> = serde_json::from_slice(&read_block(&mut file)?).ok()?;
    let Head { log_len, log_crc32, counts, rest: mut state, .. } = Some(head).filter(|head| {
        head.program == program() && head.counts.iter().all(|&count| count as u64 <= head.log_len / 64)
    })?;
    let fill = || {
        state.messages = read_list(&mut file, counts[0], |_| {})?;
        state.sightings = read_list(&mut file, counts[1], share_sources)?;
        state.outputs = read_list(&mut file, counts[2], |_| {})?;
        state.failures = read_list(&mut file, counts[3], |_| {})?;
        state.with_lookups()
    };
    let (state, found) = threads::side_by_side(fill, || crc32_of_front(store, log_len).ok());
    state.filter(|_| found == Some(log_crc32)).map(|state| (state, log_len))
}

fn read_block(file: &mut File) -> Option<Vec<u8>> {
    let (mut numbers, mut block) = ([[0; 4]; 2], Vec::new());
    file.read_exact(numbers.as_flattened_mut()).ok()?;
    let [len, crc32] = numbers.map(u32::from_le_bytes);
    file.take(len.into()).read_to_end(&mut block).ok()?;
    (crc32fast::hash(&block) == crc32).then_some(block)
}

/// The list has room for a run to add some.
fn read_list<T: DeserializeOwned>(file: &mut File, count: usize, settle: fn(&mut [T])) -> Option<Vec<T>> {
    let mut list = Vec::new();
    list.try_reserve_exact(count + ITEMS_IN_BLOCK).ok()?;
    while list.len() < count {
        let mut items: Vec<T> = postcard::from_bytes(&read_block(file)?).ok()?;
        settle(&mut items);
        list.append(&mut items);
    }
    Some(list)
}

/// The messages of a mailbox need only one copy of its name.
fn share_sources(sightings: &mut [StoredSighting]) {
    for same in sightings.chunk_by_mut(|one, other| one.source == other.source) {
        let source = same[0].source.clone();
        same.iter_mut().for_each(|sighting| sighting.source = source.clone());
    }
}
