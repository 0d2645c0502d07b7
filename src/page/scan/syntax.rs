use crate::message::mime::media;

/// The language that a document is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    Html,
    Xhtml,
    Svg,
    Css,
}

impl Syntax {
    pub(crate) fn of(media_type: &str) -> Option<Self> {
        match media_type {
            "application/xhtml+xml" => Some(Self::Xhtml),
            "image/svg+xml" => Some(Self::Svg),
            "text/css" => Some(Self::Css),
            _ => media::is_html(media_type).then_some(Self::Html),
        }
    }

    pub(crate) fn is_page(self) -> bool {
        matches!(self, Self::Html | Self::Xhtml)
    }

    pub(crate) fn is_xml(self) -> bool {
        matches!(self, Self::Xhtml | Self::Svg)
    }
}
