//! Finds our messages again in a file that another program has changed, and so has shifted them.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use crate::archive::entry::Piece;
use crate::archive::fingerprint::Fingerprint;
use crate::archive::identity;
use crate::base::codec::sha256;
use crate::source::mbox::Mbox;
use crate::write::formats::name_ends_with;

/// How each message of the file begins, at the start of a line. `None` if that cannot be told.
pub(super) fn opening(path: &Path) -> Option<&'static [u8]> {
    let is_json = name_ends_with(path, "json") || name_ends_with(path, ".jsonl");
    if name_ends_with(path, ".mbox") { Some(b"From ") } else { is_json.then_some(b"") }
}

/// `wanted` has each piece with the digest of its message. Returns those that are there, in the order of the file, each by
/// its place in `wanted` and as it is now.
pub(super) fn find(path: &Path, opening: &[u8], wanted: &[(Piece, Fingerprint)]) -> io::Result<Vec<(usize, Piece)>> {
    let mut by_digest = HashMap::<Fingerprint, VecDeque<usize>>::new();
    for (place, (piece, of_message)) in wanted.iter().enumerate() {
        let digests = Fingerprint::from_hex(&piece.sha256).into_iter().chain([*of_message]);
        digests.for_each(|digest| by_digest.entry(digest).or_default().push_back(place));
    }
    let (mut is_found, mut found, mut start) = (vec![false; wanted.len()], Vec::new(), 0);
    let mut look_at = |stretch: &[u8]| {
        let (sha256, size) = (sha256::of(&[stretch]), stretch.len() as u64);
        let mut claim = |digest: &String| {
            let places = by_digest.get_mut(&Fingerprint::from_hex(digest)?)?;
            std::iter::from_fn(|| places.pop_front()).find(|&place| !std::mem::replace(&mut is_found[place], true))
        };
        if let Some(place) = claim(&sha256).or_else(|| digests_of_content(stretch).iter().find_map(&mut claim)) {
            found.push((place, Piece { start: Some(start), size, sha256, ..wanted[place].0.clone() }));
        }
        start += size;
    };
    let (mut file, mut held) = (BufReader::new(File::open(path)?), Vec::new());
    loop {
        let line_start = held.len();
        if file.read_until(b'\n', &mut held)? == 0 {
            look_at(&held);
            return Ok(found);
        }
        if held[line_start..].starts_with(opening) {
            look_at(&held[..line_start]);
            held.drain(..line_start);
        }
    }
}

/// Without what a mail program notes in a mail that it has shown. The last line end may be the mbox's own.
fn digests_of_content(stretch: &[u8]) -> Vec<String> {
    let Some(Ok(entry)) =
        Mbox::new(stretch).next().filter(|_| stretch.ends_with(b"\n\n") || stretch.ends_with(b"\n\r\n"))
    else {
        return Vec::new();
    };
    let forms = [Some(&entry.bytes[..]), entry.bytes.strip_suffix(b"\n")].into_iter().flatten();
    forms.map(|message| identity::content_sha256(message).unwrap_or_else(|| sha256::of(&[message]))).collect()
}
