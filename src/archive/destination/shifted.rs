//! Finds our messages again in a file that another program has changed, and so has shifted them.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::ops::Range;
use std::path::Path;

use crate::base::codec::sha256::Digesting;
use crate::write::formats::name_ends_with;

/// How each message of the file begins, at the start of a line. `None` if that cannot be told.
pub(super) fn opening(path: &Path) -> Option<&'static [u8]> {
    let is_json = name_ends_with(path, "json") || name_ends_with(path, ".jsonl");
    if name_ends_with(path, ".mbox") { Some(b"From ") } else { is_json.then_some(b"") }
}

/// `wanted` has the digest of each message with its name. Returns those that are whole, with their spans in order.
pub(super) fn find<T>(path: &Path, opening: &[u8], wanted: Vec<(String, T)>) -> io::Result<Vec<(T, Range<u64>)>> {
    let mut by_digest = HashMap::<String, VecDeque<T>>::new();
    wanted.into_iter().for_each(|(digest, name)| by_digest.entry(digest).or_default().push_back(name));
    let (mut file, mut line, mut found) = (BufReader::new(File::open(path)?), Vec::new(), Vec::new());
    let (mut digest, mut span) = (Digesting::new(io::sink()), 0..0);
    loop {
        line.clear();
        let len = file.read_until(b'\n', &mut line)?;
        if len == 0 || line.starts_with(opening) {
            let ended = std::mem::replace(&mut digest, Digesting::new(io::sink())).finish();
            found.extend(by_digest.get_mut(&ended).and_then(VecDeque::pop_front).map(|name| (name, span.clone())));
            span.start = span.end;
        }
        if len == 0 {
            return Ok(found);
        }
        digest.write_all(&line)?;
        span.end += len as u64;
    }
}
