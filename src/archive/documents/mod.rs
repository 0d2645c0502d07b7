//! The text of attachments, for the search.
//!
//! What we have a reader of our own for is read here. PDF and Office files go to libraries that may crash, hang or fill the
//! memory on a stranger's file, so each is read by a process of its own.

mod helper;
#[cfg(feature = "documents")]
mod libraries;
mod unpacker;
mod unread;

pub use helper::DocumentReader;
#[cfg(feature = "documents")]
pub use libraries::read_document;
use unpacker::Unpacker;
use unread::Unread;
pub(super) use unread::{SCAN, is_mainly_pictures};

use super::entry::{BEFORE_A_FILE, Description};
use crate::base::diag::{Limits, contain_panic};
use crate::page::resolve::Page;

/// In bytes of text. What is past them is not searched, and its attachment says so.
const MOST_OF_A_FILE: usize = 8 << 20;
const MOST_OF_A_MESSAGE: usize = 32 << 20;

/// Adds the text of each attachment to `text`, and notes in `description` what could not be read.
pub(super) fn add_texts(
    page: &Page<'_>,
    description: &mut Description,
    text: &mut String,
    reader: &DocumentReader,
    limits: Limits,
) {
    if description.attachments.is_empty() {
        return;
    }
    let (mut room, mut unpacker) = (MOST_OF_A_MESSAGE, Unpacker::new(reader, limits, page.message().input().len()));
    for (part, file) in page.sent_files().into_iter().zip(&mut description.attachments) {
        text.push(BEFORE_A_FILE);
        if file.is_signature {
            continue;
        }
        unpacker.begin(room.min(MOST_OF_A_FILE));
        let outcome = contain_panic(|| Ok(unpacker.part(page, part, 0))).unwrap_or(Err(Unread::Damaged));
        text.push_str(&unpacker.text.replace(BEFORE_A_FILE, " "));
        room -= unpacker.text.len();
        file.members = std::mem::take(&mut unpacker.members);
        file.unsearched = outcome.err().map(|unread| unread.to_string());
    }
}
