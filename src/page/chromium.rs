//! How Chromium reads an MHTML file, which is far less than the standard allows.
//!
//! It needs CRLF, exact delimiters, a closing one, clean base64 and no nesting but of multipart/alternative; else the page is
//! blank. It shows the first part that is a document, and joins the lines of a 7bit or 8bit body. A label counts only if it
//! is an absolute URL as it stands, and a link finds it only with the same fragment. A document that was loaded by its `cid:`
//! URL has no base, and a relative `<base>` means the file's own folder.

use encoding_rs::UTF_8;
use foldhash::{HashMap, HashSet};

use crate::base::diag::FindingCode;
use crate::base::uri::{self, Base};
use crate::message::mime::{ContentField, Message, Part, TransferEncoding, media};
use crate::page::resolve::{Link, Page};

/// Whether it shows the message's root, with its lines and its parts whole.
pub(crate) fn opens(message: &Message<'_>) -> bool {
    let top = message.top();
    let is_harmless = |code| {
        use FindingCode::*;
        matches!(code, DanglingStart | DuplicateField | QuotedPrintableBadEscape | StrayHeaderLine | UnknownCharset)
    };
    let is_suitable = |part: &Part<'_>| {
        media::is_html(&part.media_type()) || matches!(&*part.media_type(), "text/plain" | "text/xml" | "image/svg+xml")
    };
    let is_sound = |part: Part<'_>| match part.parent() {
        None => part.is_container() || part.transfer_encoding() != TransferEncoding::Identity,
        Some(parent) if !parent.kind().is_multipart() || part.message_top() != top => true,
        Some(parent) => {
            let delimiter = [b"--", &*parent.boundary().unwrap_or_default(), b"\r\n"].concat();
            message.input()[..part.span().start].ends_with(&delimiter)
                && (!part.kind().is_multipart() || part.media_type() == "multipart/alternative")
                && !loses_line_ends(part)
        }
    };
    has_crlf(message)
        && message.defects().iter().all(|defect| is_harmless(defect.code))
        && message.parts().all(|part| is_sound(part) && part.transfer_encoding() != TransferEncoding::Uuencode)
        && message.parts().find(is_suitable) == top.root()
}

fn has_crlf(message: &Message<'_>) -> bool {
    message.line_end() == "\r\n" && !message.is_transcribed()
}

/// It also takes each such line for UTF-8.
pub(crate) fn loses_line_ends(part: Part<'_>) -> bool {
    let is_by_lines = part
        .field(ContentField::TransferEncoding)
        .is_some_and(|name| name.trim_ascii().to_ascii_lowercase().ends_with(b"bit"));
    is_by_lines
        && !part.is_container()
        && (part.raw_body().trim_ascii().contains(&b'\n') || str::from_utf8(part.raw_body()).is_err())
}

/// The URL under which it files a part for its Content-Location.
pub(crate) fn location_of(part: Part<'_>) -> Option<String> {
    let unfolded =
        String::from_utf8_lossy(part.field(ContentField::Location)?).replace("\r\n ", "").replace("\r\n\t", "");
    let url = Base::default().parse(unfolded.trim(), UTF_8)?.into_owned();
    uri::has_scheme(&url, &["http:", "https:", "cid:"]).then_some(url)
}

/// What Chromium finds in one saved page. Of a mail, or a file that it cannot open for its line ends, it finds nothing.
#[derive(Default)]
pub(crate) struct Lookup {
    /// For each URL, whether it is a Content-Location.
    urls: HashMap<String, bool>,
    /// The indexes of the documents under which a relative link can find a part.
    with_base: HashSet<usize>,
    has_policy: bool,
}

impl Lookup {
    pub(crate) fn of(page: &Page<'_>) -> Self {
        let (message, mut lookup) = (page.message(), Self::default());
        if message.is_mail() || !has_crlf(message) {
            return lookup;
        }
        for part in message.parts().filter(|part| !part.is_container()) {
            let id = part.field(ContentField::Id).and_then(|id| id.trim_ascii().strip_prefix(b"<")?.strip_suffix(b">"));
            lookup.urls.extend(id.map(|id| (format!("cid:{}", uri::from_octets(id)), false)));
            lookup.urls.extend(location_of(part).map(|url| (url, true)));
        }
        let by_id = page.own_links().filter(|link| uri::has_scheme(uri::trim(link.text()), &["cid:"]));
        let by_id: HashSet<usize> = by_id.filter_map(|link| Some(link.other_part()?.index())).collect();
        for resolved in page.own_documents() {
            let has_base = match &resolved.document.facts.base_href {
                Some(href) => uri::is_absolute(uri::trim(href).as_bytes()),
                None => location_of(resolved.part).is_some() && !by_id.contains(&resolved.part.index()),
            };
            lookup.with_base.extend(has_base.then(|| resolved.part.index()));
            lookup.has_policy |= resolved.document.facts.has_policy;
        }
        lookup
    }

    /// Whether it loads a part for `link`, and if so whether by its Content-Location.
    fn find(&self, link: Link<'_>) -> Option<bool> {
        let has_url =
            uri::is_absolute(uri::trim(link.text()).as_bytes()) || self.with_base.contains(&link.source().index());
        let is_loaded = !self.urls.is_empty() && link.kind().is_resource() && link.other_part().is_some() && has_url;
        is_loaded.then(|| self.urls.get(&*link.full_url()).copied())?
    }

    pub(crate) fn finds(&self, link: Link<'_>) -> bool {
        self.find(link).is_some()
    }

    pub(crate) fn finds_by_location(&self, link: Link<'_>) -> bool {
        self.find(link) == Some(true)
    }

    /// Whether `link` would no longer load as a `cid:` URL, for its fragment or for the page's policy.
    pub(crate) fn needs_location(&self, link: Link<'_>) -> bool {
        (self.has_policy || !link.fragment().is_empty()) && self.finds_by_location(link)
    }
}
