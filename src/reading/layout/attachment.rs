use crate::base::diag::PartId;
use crate::message::mime::{Part, media};

/// A file that came with a message and that is no piece of its page.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attachment {
    /// The part, for [`Message::part`](crate::Message::part) or an IMAP fetch.
    pub part: PartId,
    /// The sender's name for the file, or one made from the id and the type. It is untrusted text.
    pub name: String,
    /// As [`Part::detected_media_type`] gives it.
    pub media_type: String,
    /// The decoded size in bytes.
    pub size: usize,
}

impl Attachment {
    pub(crate) fn new(part: Part<'_>) -> Self {
        let media_type = part.detected_media_type().into_owned();
        Self { part: part.id(), name: Self::name_of(part), media_type, size: part.size() }
    }

    pub(crate) fn type_and_size(&self) -> String {
        format!("{}, {}", self.media_type, human_size(self.size))
    }

    pub(crate) fn name_of(part: Part<'_>) -> String {
        let extension = || media::extension(&part.detected_media_type()).unwrap_or("bin");
        part.file_name().unwrap_or_else(|| format!("part-{}.{}", part.id(), extension()))
    }
}

fn human_size(bytes: usize) -> String {
    match bytes {
        ..1000 => format!("{bytes} bytes"),
        1000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}
