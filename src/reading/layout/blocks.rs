//! The blocks that a reader sees, in order. Every writer goes through this one list.

use super::body::{holds_message, parts_of_version};
use super::contents::{Contents, MessageContents};
use super::lacks::{self, Telling};
use crate::message::mime::structure::Version;
use crate::message::mime::{Part, PartKind};
use crate::page::resolve::{Page, ResolvedDocument};
use crate::reading::plain::calendar;

pub(crate) enum Block<'p> {
    /// The fields of the message that this part heads.
    Header(Part<'p>),
    /// Plain text of ours on what the message has and we cannot show.
    Notice(String),
    /// What a calendar says, as labels with their plain texts.
    Invitation(Vec<(&'static str, String)>),
    Html(&'p ResolvedDocument<'p>),
    /// A text, or a multipart that has text before its parts.
    Text(Part<'p>),
    Picture(Part<'p>),
    /// The next `len` blocks are those of an attached message, and a `MessageEnd` follows them.
    MessageStart {
        len: usize,
    },
    MessageEnd,
    /// Never empty.
    Attachments(Vec<Part<'p>>),
}

impl<'p> Block<'p> {
    pub(crate) fn page(&self) -> Option<&'p ResolvedDocument<'p>> {
        match self {
            Self::Html(resolved) => Some(resolved),
            _ => None,
        }
    }

    /// Whether it is ours, and not the sender's.
    pub(crate) fn is_panel(&self) -> bool {
        matches!(self, Self::Header(_) | Self::Notice(_) | Self::Invitation(_) | Self::Attachments(_))
    }

    fn of_leaf(page: &'p Page<'p>, part: Part<'p>) -> Self {
        match page.html_document(part) {
            Some(resolved) => Self::Html(resolved),
            None if part.is_text() || part.kind().is_multipart() => Self::Text(part),
            None => Self::Picture(part),
        }
    }
}

/// Which panels the outermost message gets. An attached one always has both, since no caller could show them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Panels {
    pub(crate) header: bool,
    pub(crate) attachments: bool,
    /// This is for attached messages too.
    pub(crate) lacks: Telling,
    /// The body is the sender's plain-text version, where there is one. This too is for all messages.
    pub(crate) prefers_text: bool,
}

/// The list is flat, so that no depth of attached messages needs recursion.
pub(crate) struct Layout<'p> {
    pub(crate) blocks: Vec<Block<'p>>,
    /// Of the message, and then of those attached to it, whether or not a block lists them.
    pub(crate) attachments: Vec<Part<'p>>,
    /// The sender's files that the body shows, and that no block lists for that reason.
    loose_pictures: Vec<Part<'p>>,
}

/// What is still to be laid out.
enum Pending<'p> {
    Message(Part<'p>, Panels),
    Part(Part<'p>),
    Attachments(Vec<Part<'p>>),
    /// With the place of its `MessageStart`.
    MessageEnd(usize),
}

impl<'p> Layout<'p> {
    pub(crate) fn new(page: &'p Page<'p>, panels: Panels) -> Self {
        let contents = Contents::new(page, panels.prefers_text);
        let mut blocks = Vec::new();
        let mut pending = vec![Pending::Message(page.message().top(), panels)];
        while let Some(next) = pending.pop() {
            match next {
                Pending::Message(top, panels) => {
                    let Some(contents) = contents.of(top) else { continue };
                    blocks.extend(panels.header.then_some(Block::Header(top)));
                    blocks.extend(contents.notices.iter().cloned().map(Block::Notice));
                    blocks.extend(invitation(contents));
                    if panels.attachments && !contents.attachments.is_empty() {
                        pending.push(Pending::Attachments(contents.attachments.clone()));
                    }
                    pending.extend(contents.body.iter().rev().copied().map(Pending::Part));
                }
                Pending::Part(part) if holds_message(part) => {
                    // One that could not be opened is only an attachment.
                    if let Some(top) = page.opened(part).map(|message| message.top()).or_else(|| part.children().next())
                    {
                        pending.push(Pending::MessageEnd(blocks.len()));
                        pending.push(Pending::Message(top, Panels { header: true, attachments: true, ..panels }));
                        blocks.push(Block::MessageStart { len: 0 });
                    }
                }
                Pending::Part(part) if part.needs_drawing() => blocks.extend(part.drawings().map(Block::Picture)),
                Pending::Part(part) => blocks.push(Block::of_leaf(page, part)),
                Pending::Attachments(parts) => blocks.push(Block::Attachments(parts)),
                Pending::MessageEnd(start) => {
                    let inside = blocks.len() - start - 1;
                    if let Block::MessageStart { len } = &mut blocks[start] {
                        *len = inside;
                    }
                    blocks.push(Block::MessageEnd);
                }
            }
        }
        let attachments = contents.all_attachments();
        if let Some(notice) = lacks::notice(page, &attachments, panels.lacks) {
            // A saved page begins as it did on the web.
            blocks.insert(if panels.header { blocks.len().min(1) } else { blocks.len() }, Block::Notice(notice));
        }
        Self { blocks, attachments, loose_pictures: contents.loose_pictures() }
    }

    /// All the sender's files, as [`Page::attachments`] has them.
    pub(crate) fn files(&self) -> Vec<Part<'p>> {
        [&self.attachments[..], &self.loose_pictures].concat()
    }

    /// The outermost message's body alone. The messages that are attached to it count among its attachments, and theirs do not.
    pub(crate) fn of_outermost(page: &'p Page<'p>) -> Self {
        let mut depth = 0;
        let is_own = |block: &Block<'_>| {
            depth += usize::from(matches!(block, Block::MessageStart { .. }));
            let is_own = depth == 0;
            depth -= usize::from(matches!(block, Block::MessageEnd));
            is_own
        };
        let blocks = Self::new(page, Panels::default()).blocks.into_iter().filter(is_own).collect();
        let contents = Contents::new(page, false);
        let Some(own) = contents.of(page.message().top()) else {
            return Self { blocks, attachments: Vec::new(), loose_pictures: Vec::new() };
        };
        let messages =
            own.body.iter().filter(|part| part.kind() == PartKind::Message && !part.has_attachment_disposition());
        Self {
            blocks,
            attachments: own.attachments.iter().chain(messages).copied().collect(),
            loose_pictures: Vec::new(),
        }
    }
}

/// The first calendar among the attachments, where it stays too, so that it can be saved.
fn invitation<'p>(contents: &MessageContents<'p>) -> Option<Block<'p>> {
    const LARGEST: usize = 2 << 20;
    let is_calendar = |part: &&Part<'_>| {
        matches!(&*part.detected_media_type(), "text/calendar" | "application/ics") && part.raw_body().len() <= LARGEST
    };
    // A body has the description in it.
    let has_body = contents.body.iter().any(|part| part.is_text() && !part.raw_body().trim_ascii().is_empty());
    let rows = calendar::rows(&contents.attachments.iter().find(is_calendar)?.text(), !has_body);
    (!rows.is_empty()).then_some(Block::Invitation(rows))
}

/// The outermost message's own body in the sender's plain-text version, where there is a choice.
pub(crate) fn text_version<'p>(page: &'p Page<'p>) -> Vec<Block<'p>> {
    let parts = parts_of_version(page, page.message().top(), Version::Text).into_iter();
    parts.filter(|&part| !holds_message(part)).map(|part| Block::of_leaf(page, part)).collect()
}

/// The blocks of one message with their places, leaving out what lies between a `MessageStart` and the block after its end.
pub(crate) fn own_blocks<'b, 'p>(blocks: &'b [Block<'p>]) -> impl Iterator<Item = (usize, &'b Block<'p>)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (place, block) = (next, blocks.get(next)?);
        next += match block {
            Block::MessageStart { len } => len + 2,
            _ => 1,
        };
        Some((place, block))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attached_message_has_its_panels_whether_it_is_encoded_or_not() {
        let message = crate::Message::parse(
            b"Content-Type: multipart/mixed; boundary=b\n\n--b\n\nx\n--b\nContent-Type: message/rfc822\n\nTo: a\n\ny\n\
              --b\nContent-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\nVG86IGEKCno=\n--b--",
        )
        .unwrap();
        let page = message.resolve().unwrap();
        let Layout { blocks, attachments, .. } = Layout::new(&page, Panels::default());
        let describe = |block: &Block<'_>| match block {
            Block::Header(top) => format!("header:{}", top.id()),
            Block::Text(part) => part.text(),
            Block::MessageStart { len, .. } => format!("({len}"),
            Block::MessageEnd => ")".into(),
            _ => "other".into(),
        };
        assert_eq!(blocks.iter().map(describe).collect::<Vec<_>>().join(" "), "x (2 header:2.1 y ) (2 header:3~1 z )");
        assert_eq!(own_blocks(&blocks).map(|(place, _)| place).collect::<Vec<_>>(), [0, 1, 5]);
        assert_eq!(attachments, [message.part("3").unwrap()]);
    }
}
