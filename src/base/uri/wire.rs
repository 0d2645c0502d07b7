//! What the text of a link becomes on the wire.

use encoding_rs::{Encoding, UTF_8};

use super::{Base, from_octets, is_absolute, trim};
use crate::base::codec::charset::{self, Charset};
use crate::base::codec::nfc;
use crate::base::diag::names::named_enum;
use crate::base::diag::{Error, Result};

named_enum! {
    /// Where a URL stands, which decides how it is encoded.
    #[derive(Default)]
    #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
    pub enum UrlContext as "context" {
        /// An HTML attribute: the path in UTF-8, the query in the page's charset.
        #[default]
        HtmlAttribute = "html-attribute",
        /// A `<style>` element: like an attribute.
        StyleElement = "style-element",
        /// A `style=` attribute: UTF-8 throughout.
        StyleAttribute = "style-attribute",
        /// A stylesheet: the path in UTF-8, the query in the stylesheet's charset.
        Stylesheet = "stylesheet",
        /// XMLHttpRequest: like an attribute.
        Xhr = "xhr",
        /// `fetch()`: UTF-8 throughout.
        Fetch = "fetch",
        /// An HTTP `Location` header: the octets as received.
        HttpLocation = "http-location",
        /// RFC 3987, 3.1: UTF-8 throughout, after NFC if the text came from a charset that is not Unicode.
        Iri = "iri",
    }
}

/// Turns the text of a link into the URL that a browser asks for.
///
/// ```
/// let page = mhtml::UrlResolver::new().base("http://example.org/")?.charset("windows-1251")?;
/// assert_eq!(page.resolve("ф?ф", mhtml::UrlContext::HtmlAttribute)?, "http://example.org/%D1%84?%F4");
/// # Ok::<(), mhtml::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct UrlResolver {
    base: Base,
    charset: Charset,
}

impl Default for UrlResolver {
    fn default() -> Self {
        Self { base: Base::default(), charset: UTF_8 }
    }
}

impl UrlResolver {
    /// A resolver for a UTF-8 document with no address.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the document's address. Fails if it is no absolute URL.
    pub fn base(self, url: &str) -> Result<Self> {
        let base = Base::any(url).ok_or_else(|| Error::invalid("base", format!("{url:?} is no absolute URL")))?;
        Ok(Self { base, ..self })
    }

    /// Sets the document's charset. Fails if the Encoding Standard does not know the name.
    pub fn charset(self, name: &str) -> Result<Self> {
        let unknown = || Error::invalid("charset", format!("{name:?} is not in the Encoding Standard"));
        Ok(Self { charset: Encoding::for_label(name.as_bytes()).ok_or_else(unknown)?, ..self })
    }

    /// The URL for `text`, fragment included. Fails where a browser would make no request.
    pub fn resolve(&self, text: &str, context: UrlContext) -> Result<String> {
        let parse = |text: &str, charset: Charset| self.base.parse(text, charset).map(String::from);
        let url = match context {
            UrlContext::HtmlAttribute | UrlContext::StyleElement | UrlContext::Stylesheet | UrlContext::Xhr => {
                parse(text, self.charset)
            }
            UrlContext::StyleAttribute | UrlContext::Fetch => parse(text, UTF_8),
            UrlContext::Iri if self.charset.output_encoding() == UTF_8 => parse(text, UTF_8),
            UrlContext::Iri => parse(&nfc(text), UTF_8),
            UrlContext::HttpLocation => {
                let lacking =
                    || Error::invalid("URL", format!("{text:?} cannot be written in {}", self.charset.name()));
                let octets = charset::encode(trim(text), self.charset).ok_or_else(lacking)?;
                // A leading ESC of ISO-2022-JP is text, which the parser must not trim.
                parse(&from_octets(&octets).replace('\x1b', "%1B"), UTF_8)
            }
        };
        url.ok_or_else(|| {
            let needs_base = self.base.as_str().is_empty() && !is_absolute(trim(text).as_bytes());
            let cause = if needs_base { "is relative, and needs a base" } else { "is refused by the URL Standard" };
            Error::invalid("URL", format!("{text:?} {cause}"))
        })
    }
}
