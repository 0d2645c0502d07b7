use std::ops::Range;

use crate::base::diag::names::named_enum;

named_enum! {
    /// What a link is for.
    pub enum LinkKind as "link kind" {
        /// A picture, in HTML or CSS.
        Image = "image",
        /// A stylesheet, linked or imported.
        Stylesheet = "stylesheet",
        /// A script.
        Script = "script",
        /// The page in a frame.
        Frame = "frame",
        /// The content of `<object>` or `<embed>`.
        Object = "object",
        /// A web font.
        Font = "font",
        /// Audio, video or subtitles.
        Media = "media",
        /// The page's icon.
        Icon = "icon",
        /// An element that SVG's `<use>` draws.
        Symbol = "symbol",
        /// A link that the reader follows.
        Hyperlink = "hyperlink",
        /// Any other mention, such as a form's action or `<link rel=canonical>`.
        Reference = "reference",
    }
}

impl LinkKind {
    /// Whether a browser loads the target in order to show the page.
    pub fn is_resource(self) -> bool {
        !matches!(self, Self::Hyperlink | Self::Reference)
    }
}

/// The innermost syntax around a URL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum UrlSyntax {
    Attribute,
    /// One candidate of a `srcset`.
    Candidate,
    Css,
    /// A mask, filter, clip path, paint or custom property, which browsers refuse to load from another file on disk.
    CssMask,
}

/// A place where a URL stands.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    /// The URL's text in the decoded document, inside any quotes.
    pub(crate) range: Range<usize>,
    /// The text with escapes undone, if it has any.
    pub(super) unescaped: Option<Box<str>>,
    pub(crate) kind: LinkKind,
    pub(crate) syntax: UrlSyntax,
    /// How many times character references are undone before the URL is read: once in an attribute, and once more
    /// for each `srcdoc` around it.
    pub(crate) html_depth: u16,
    /// In a conditional comment, which only Office reads.
    pub(crate) is_hidden: bool,
    /// The real address of a picture, which a script would have put in the place of its placeholder.
    pub(crate) is_lazy: bool,
    /// In a `style=` attribute, whose queries are UTF-8 whatever the page's charset.
    pub(crate) has_utf8_query: bool,
}

impl Site {
    /// What a link takes, in a list that may be half empty, with its match and its place in the source.
    pub(crate) const MEMORY: usize = 2 * size_of::<Self>() + 32;

    pub(super) fn new(range: Range<usize>, kind: LinkKind, syntax: UrlSyntax) -> Self {
        Self {
            range,
            unescaped: None,
            kind,
            syntax,
            html_depth: 0,
            is_hidden: false,
            is_lazy: false,
            has_utf8_query: false,
        }
    }

    pub(crate) fn is_css(&self) -> bool {
        matches!(self.syntax, UrlSyntax::Css | UrlSyntax::CssMask)
    }

    /// The link as written, with escapes undone. `document` is the text that was scanned.
    pub(crate) fn text<'s>(&'s self, document: &'s str) -> &'s str {
        self.unescaped.as_deref().unwrap_or_else(|| &document[self.range.clone()])
    }
}
