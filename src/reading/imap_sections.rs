//! Which sections of a message on an IMAP server a reader needs.

use super::layout::{Block, Layout, Panels};
use crate::base::diag::Result;
use crate::message::imap::ImapMessage;
use crate::message::mime::{Part, PartSet, media};
use crate::page::resolve::{Link, Page};
use crate::page::scan::LinkKind;

impl ImapMessage {
    /// The sections that a view still needs, such as `1.2` or `2.HEADER`. Ask again once they are added, since a page may
    /// need a stylesheet. Pictures are left to [`part_url`](crate::Renderer::part_url).
    ///
    /// # Errors
    /// Those of [`message`](Self::message) and [`Message::resolve`](crate::Message::resolve).
    pub fn needed(&self) -> Result<Vec<String>> {
        let message = self.message()?;
        let read = parts_to_read(&message.resolve()?);
        Ok(self.sections_lacking(|section| message.part(section).is_some_and(|part| read.contains(part))))
    }
}

/// The parts whose content decides what the view shows.
fn parts_to_read<'p>(page: &'p Page<'p>) -> PartSet {
    let layout = Layout::new(page, Panels::default());
    let attached: PartSet = layout.attachments.iter().copied().collect();
    // Among pictures only what says that it is one, by a name that browsers know, can be left unread.
    let is_picture = |part: Part<'_>| media::is_web_picture(&part.detected_media_type());
    let is_wanted = |link: &Link<'_>, target: Part<'_>| match link.kind() {
        LinkKind::Stylesheet | LinkKind::Symbol => true,
        LinkKind::Image | LinkKind::Frame => !is_picture(target) && !link.site().is_hidden,
        _ => false,
    };
    let linked = page.links().filter_map(|link| link.other_part().filter(|&target| is_wanted(&link, target)));
    let shown = layout.blocks.iter().filter_map(|block| if let Block::Text(part) = block { Some(*part) } else { None });
    let is_read = |part: &Part<'_>| (part.is_text() && !attached.contains(*part)) || is_shown_by_its_content(*part);
    page.message().parts().filter(is_read).chain(shown).chain(linked).collect()
}

/// Whether the part is an attachment whose content the view shows.
fn is_shown_by_its_content(part: Part<'_>) -> bool {
    let name = part.file_name().unwrap_or_default().to_ascii_lowercase();
    let media_type = part.detected_media_type();
    ["tnef", "pkcs7-mime", "ms-outlook", "/calendar", "/ics", "/tiff", "wmf", "message/partial"]
        .iter()
        .any(|end| media_type.ends_with(end))
        || [".msg", ".oft", "winmail.dat"].iter().any(|end| name.ends_with(end))
}
