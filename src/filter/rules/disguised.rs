//! Pages and messages that are attached under a type that says nothing, and that a double click opens all the same.

use crate::base::diag::{Error, Result};
use crate::base::file_type::{FileType, HTML};
use crate::message::mime::{Budget, Message, Part, PartKind};
use crate::page::resolve::{MatchLevel, Page};

/// Calls `visit` on `page`, and on each such file in it as a page of its own.
pub(super) fn visit_all(
    page: &Page<'_>,
    budget: &Budget,
    visit: &mut dyn FnMut(&Page<'_>) -> Result<()>,
) -> Result<()> {
    visit(page)?;
    let is_unread =
        |part: &Part<'_>| part.kind() == PartKind::Leaf && !part.is_wrapping() && page.document(*part).is_none();
    for part in page.messages().into_iter().flat_map(Message::parts).filter(is_unread) {
        let name = part.file_name().unwrap_or_default().to_ascii_lowercase();
        let outcome = match name.trim_end_matches(['.', ' ']).rsplit_once('.').map(|(_, extension)| extension) {
            Some("eml" | "mht" | "mhtml") => part
                .open_message()
                .and_then(|inner| visit_all(&inner.resolve_within(MatchLevel::default(), budget)?, budget, visit)),
            Some("svg") => visit_as("image/svg+xml", part, budget, visit),
            Some("html" | "htm" | "shtml" | "xhtml" | "xht" | "hta") => visit_as("text/html", part, budget, visit),
            None if !part.is_text() && FileType::of(&part.first_piece(1024)) == Some(HTML) => {
                visit_as("text/html", part, budget, visit)
            }
            _ => Ok(()),
        };
        // A file that is not what its name says is only a file.
        if matches!(outcome, Err(Error::Limit { .. })) {
            return outcome;
        }
    }
    Ok(())
}

fn visit_as(
    media_type: &str,
    part: Part<'_>,
    budget: &Budget,
    visit: &mut dyn FnMut(&Page<'_>) -> Result<()>,
) -> Result<()> {
    let alone = [b"Content-Type: ", media_type.as_bytes(), b"\r\n\r\n", &part.body()].concat();
    visit(&part.message().parse_alike(alone)?.resolve_within(MatchLevel::default(), budget)?)
}
