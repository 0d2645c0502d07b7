//! How the content of a file is looked into.

use crate::base::file_type::{ArchiveFormat, Compression, Family, FileType};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Opening {
    Zip,
    Tar,
    Decompress(Compression),
    Message,
    Mailbox,
    /// With the media type under which it is a wrapping.
    Wrapping(&'static str),
    /// With its media type.
    Page(&'static str),
    /// A page if it uses the namespace of one.
    Xml,
}

impl Opening {
    pub(super) fn by_content(found: &FileType) -> Option<Self> {
        match found.family {
            Family::Archive(ArchiveFormat::Zip) => Some(Self::Zip),
            Family::Archive(ArchiveFormat::Tar) => Some(Self::Tar),
            Family::Compressed(compression) => Some(Self::Decompress(compression)),
            Family::Tnef => Some(Self::Wrapping("application/ms-tnef")),
            _ => None,
        }
    }

    /// A double click goes by the name, and most programs then find their format behind whatever stands in front.
    pub(super) fn by_ending(ending: &str) -> Option<Self> {
        Some(match ending {
            "zip" | "zipx" | "jar" => Self::Zip,
            "tar" => Self::Tar,
            "eml" | "emlx" | "mht" | "mhtml" => Self::Message,
            "mbox" | "mbx" => Self::Mailbox,
            "msg" | "oft" => Self::Wrapping("application/vnd.ms-outlook"),
            "uue" | "uu" => Self::Wrapping("text/plain"),
            "svg" => Self::Page("image/svg+xml"),
            "html" | "htm" | "shtml" | "xhtml" | "xht" | "hta" => Self::Page("text/html"),
            "xml" | "xsl" | "xslt" => Self::Xml,
            _ => return None,
        })
    }

    pub(super) fn is_page(self) -> bool {
        matches!(self, Self::Page(_) | Self::Xml)
    }
}

/// Whether a browser would show some of an XML file as a page.
pub(super) fn has_namespace_of_a_page(xml: &[u8]) -> bool {
    let text = crate::base::codec::charset::decode_short(xml, None);
    let text = htmlize::unescape(text);
    ["www.w3.org/1999/xhtml", "www.w3.org/2000/svg"].iter().any(|namespace| text.contains(namespace))
}
