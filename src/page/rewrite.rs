//! New URLs in a document. What is not replaced stays as it is.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{UTF_16BE, UTF_16LE};

use crate::base::codec::{Splices, escape};
use crate::message::mime::Part;
use crate::message::mime::write::Edits;
use crate::page::scan::{Document, Site, UrlSyntax};

/// `url` as it must be written at `site`, whichever quotes stand around it, or none.
pub(crate) fn escape_for(site: &Site, url: &str) -> String {
    let mut text = match site.syntax {
        UrlSyntax::Css | UrlSyntax::CssMask => escape::css_url(url),
        _ if url.contains(|character: char| character <= ' ') => Cow::Owned(
            percent_encoding::utf8_percent_encode(url, const { &percent_encoding::CONTROLS.add(b' ') }).collect(),
        ),
        _ => url.into(),
    }
    .into_owned();
    for _ in 0..site.html_depth {
        text = escape::html(&text).into_owned();
    }
    text
}

/// Changes to the document's source that put the URL that `new_url` gives for a site's index in the place of the old one.
pub(crate) fn url_splices(document: &Document<'_>, mut new_url: impl FnMut(usize) -> Option<String>) -> Splices {
    let mut splices = Splices::default();
    for (index, site) in document.sites.iter().enumerate() {
        let Some(url) = new_url(index) else { continue };
        let text = escape_for(site, &crate::base::uri::from_octets(url.as_bytes()));
        splices.replace(document.source_range(index), in_own_charset(document, text));
    }
    splices
}

/// Changes to the document's source that put ASCII in the place of spans of its text, which are in order.
pub(crate) fn ascii_splices(document: &Document<'_>, changes: &[(Range<usize>, &str)]) -> Splices {
    let mut splices = Splices::default();
    for (range, (_, text)) in
        document.source_ranges_of(changes.iter().map(|(span, _)| span.clone())).into_iter().zip(changes)
    {
        splices.replace(range, in_own_charset(document, (*text).into()));
    }
    splices
}

/// ASCII is the same in every charset but UTF-16.
fn in_own_charset(document: &Document<'_>, ascii: String) -> Vec<u8> {
    match document.charset {
        charset if charset == UTF_16LE => ascii.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        charset if charset == UTF_16BE => ascii.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => ascii.into_bytes(),
    }
}

/// Makes changes to the source of the document in `part`, and has its header name the charset of that source.
pub(crate) fn splice_document(edits: &mut Edits<'_>, part: Part<'_>, document: &Document<'_>, splices: Splices) {
    if document.legacy_body().is_some() {
        edits.set_content_type(part, None, &[("charset", Some("utf-8"))]);
    }
    edits.splice_body(part, document.source(), splices);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::scan::Syntax;

    fn read<'a>(octets: &'a [u8], charset: &str) -> Document<'a> {
        Document::read(octets.into(), Syntax::Html, Some(charset.as_bytes().into()), None, 9).unwrap()
    }

    #[test]
    fn links_change_and_nothing_else_does_in_any_charset() {
        const PIECES: [&str; 8] = [
            "表示 ",
            "<img src=\"写.png\">",
            "<a href=表&amp;示>",
            "<img srcset='示 1x,b 2x'>",
            "<p style=\"a:url(&quot;表&quot;)\">",
            "<style>@import '写';a{b:url(示)}</style>",
            "<iframe srcdoc=\"<img src='表'>\"></iframe>",
            "<!--[if mso]><v:fill src=写><![endif]-->",
        ];
        const URL: &str = "http://a.example/(a)&'b\"";
        let mut random = fastrand::Rng::with_seed(7);
        for round in 0..600 {
            let html: String =
                ["<p>"].into_iter().chain((0..random.usize(..8)).map(|_| PIECES[random.usize(..8)])).collect();
            let label = ["utf-8", "shift_jis", "iso-2022-jp", "gbk", "utf-16be"][round % 5];
            let octets = match label {
                "utf-16be" => html.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                _ => encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().encode(&html).0.into_owned(),
            };
            let document = read(&octets, label);
            assert_eq!(super::url_splices(&document, |_| None).apply(document.source()), octets);

            let rewritten = super::url_splices(&document, |_| Some(URL.into())).apply(document.source());
            let again = read(&rewritten, label);
            assert_eq!(again.sites.len(), document.sites.len());
            assert!((0..again.sites.len()).all(|site| again.link_text(site) == URL), "{}", again.text());
            assert_eq!(again.text().matches("表示 ").count(), html.matches("表示 ").count());
        }
    }
}
