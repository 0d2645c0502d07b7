//! A view, as `mhtml view --json` writes it.

use std::io::Write;

use serde::Serialize;

use super::headers::HeadersRecord;
use super::records::defects;
use crate::base::diag::Result;
use crate::base::files::FileNames;
use crate::base::json_lines::{DefectRecord, write_line};
use crate::message::mime::Message;
use crate::reading::layout::{Attachment, Hyperlink};
use crate::write::safe_view::View;

/// A message made safe to show. Only `html` is escaped.
#[derive(Serialize)]
struct ViewRecord<'v> {
    /// It has no script, plug-in, frame or form, and no remote content but what was allowed.
    html: &'v str,
    text: &'v str,
    /// The text without the earlier mail that it quotes.
    new_text: &'v str,
    /// That without signatures.
    own_text: &'v str,
    preview: &'v str,
    headers: HeadersRecord,
    attachments: Vec<AttachmentRecord>,
    /// The remote URLs that it does not load.
    blocked: &'v [String],
    deceptive_links: Vec<HyperlinkRecord<'v>>,
    defects: Vec<DefectRecord>,
}

/// Writes the view of `message`, as `mhtml view --json` does.
pub fn write_view(view: &View, message: &Message<'_>, out: impl Write) -> Result<()> {
    let record = ViewRecord {
        html: &view.html,
        text: &view.text,
        new_text: &view.new_text,
        own_text: &view.own_text,
        preview: &view.preview,
        headers: message.into(),
        attachments: attachments(&view.attachments),
        blocked: &view.blocked,
        deceptive_links: view.deceptive_links.iter().map(Into::into).collect(),
        defects: defects(message),
    };
    Ok(write_line(out, &record)?)
}

/// A file that the body does not show.
#[derive(Serialize)]
pub(crate) struct AttachmentRecord {
    /// The id of its part.
    part: String,
    /// As the sender has it, which may be a path.
    name: String,
    /// A name that is safe to save it under on any system, and that no other attachment of the message has.
    safe_name: String,
    media_type: String,
    size: usize,
}

pub(crate) fn attachments(files: &[Attachment]) -> Vec<AttachmentRecord> {
    let mut names = FileNames::new();
    let record = |file: &Attachment| AttachmentRecord {
        part: file.part.to_string(),
        name: file.name.clone(),
        safe_name: names.claim_whole(&file.name),
        media_type: file.media_type.clone(),
        size: file.size,
    };
    files.iter().map(record).collect()
}

/// A link that leads out of a message.
#[derive(Serialize)]
pub(crate) struct HyperlinkRecord<'v> {
    url: &'v str,
    text: &'v str,
    /// Its text shows another host than it leads to.
    is_deceptive: bool,
}

impl<'v> From<&'v Hyperlink> for HyperlinkRecord<'v> {
    fn from(link: &'v Hyperlink) -> Self {
        Self { url: &link.url, text: &link.text, is_deceptive: link.is_deceptive }
    }
}
