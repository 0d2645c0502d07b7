//! Which boundary a multipart really has, when its header names none or another.

use std::sync::LazyLock;

use foldhash::HashSet;
use memchr::memmem::Finder;

use super::header::line_end;
use crate::base::codec::starts_with_ignore_case;

pub(super) static DASHES: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(b"\n--"));

/// What a line costs besides its length, since it is compared with every boundary around it.
const COST_OF_A_LINE: usize = 64;
const MOST_CANDIDATES: usize = 64;

/// Nested multiparts search the same lines again, so all the searches in a message share one allowance.
#[derive(Clone, Copy)]
pub(super) struct BoundarySearch {
    bytes_left: usize,
}

impl BoundarySearch {
    pub(super) fn new(input_len: usize) -> Self {
        Self { bytes_left: input_len.saturating_mul(2).saturating_add(1 << 20) }
    }

    /// If `declared` never occurs in `body`: the first boundary that has a part's header below it, or that closes.
    /// `body` runs on to the end of the input, and `ends_it` knows the delimiters of the multiparts around it.
    pub(super) fn other_than<'a>(
        &mut self,
        declared: Option<&[u8]>,
        body: &'a [u8],
        ends_it: impl Fn(&[u8]) -> bool,
    ) -> Option<&'a [u8]> {
        let (mut candidates, mut confirmed) = (Vec::new(), HashSet::default());
        let mut at = 0;
        while self.bytes_left > 0 {
            let found =
                if body[at..].starts_with(b"--") { Some(0) } else { DASHES.find(&body[at..]).map(|end| end + 1) };
            let start = found.map_or(body.len(), |found| at + found);
            let end = line_end(body, start);
            self.bytes_left = self.bytes_left.saturating_sub(end - at + COST_OF_A_LINE);
            let text = body[start..end].get(2..).unwrap_or_default().trim_ascii_end();
            let closed = text.strip_suffix(b"--");
            if declared.is_some_and(|declared| text == declared || closed == Some(declared)) {
                return None;
            }
            if found.is_none() || ends_it(&body[start..end]) {
                return candidates.into_iter().find(|candidate| confirmed.contains(candidate));
            }
            confirmed.extend(closed.filter(|closed| candidates.contains(closed)));
            // A row of dashes is a rule in the text.
            if text.iter().any(|&byte| byte != b'-') && candidates.len() < MOST_CANDIDATES {
                candidates.push(text);
                confirmed.extend(starts_with_ignore_case(&body[end..], "Content-").then_some(text));
            }
            at = end;
        }
        None
    }
}
