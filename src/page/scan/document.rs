//! A decoded HTML, SVG or CSS text with its link sites, each of which can be traced to its source octets.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use encoding_rs::{Encoding, UTF_8};

use super::elements::is_block;
use super::facts::Facts;
use super::tokens::{Tag, Token, Tokenizer};
use super::{Bounds, Site, Syntax, css, declared, html};
use crate::base::codec::charset::{self, Charset, Choice};
use crate::base::codec::legacy::Legacy;
use crate::base::codec::offsets::SourceCursor;
use crate::base::codec::{Decoding, replace};

pub(crate) struct Document<'a> {
    pub(crate) syntax: Syntax,
    pub(crate) charset: Charset,
    #[cfg_attr(not(feature = "filter"), allow(dead_code, reason = "only the filter asks"))]
    pub(crate) is_charset_guessed: bool,
    /// In the order of the text, without overlap.
    pub(crate) sites: Vec<Site>,
    pub(crate) facts: Facts,
    text: Cow<'a, str>,
    /// `None` when the text is its own source.
    source: Option<Cow<'a, [u8]>>,
    /// Set if browsers lack the body's charset. The source is then the text in UTF-8, and not the body.
    legacy: Option<LegacyBody<'a>>,
    source_ranges: OnceLock<Vec<Range<usize>>>,
    last_found: AtomicUsize,
}

struct LegacyBody<'a> {
    charset: Legacy,
    octets: Cow<'a, [u8]>,
    /// The start and the end of each site.
    offsets: OnceLock<Vec<usize>>,
}

impl<'a> Document<'a> {
    /// Decodes and scans `octets`. `label` is the charset parameter, and `inherited` the linking page's charset.
    /// Returns `None` if `srcdoc` frames nest deeper than `nesting`.
    pub(crate) fn read(
        octets: Cow<'a, [u8]>,
        syntax: Syntax,
        label: Option<Cow<'_, [u8]>>,
        inherited: Option<Charset>,
        nesting: usize,
    ) -> Option<Self> {
        Self::read_within(octets, syntax, label, inherited, Bounds { nesting, most_sites: usize::MAX })
    }

    pub(crate) fn read_within(
        mut octets: Cow<'a, [u8]>,
        syntax: Syntax,
        label: Option<Cow<'_, [u8]>>,
        inherited: Option<Charset>,
        bounds: Bounds,
    ) -> Option<Self> {
        let declared = std::iter::once_with(|| declared::charset(&octets, syntax).map(Cow::Owned)).flatten();
        let inherited = inherited.filter(|&charset| !charset::is_utf16(charset));
        let labels = label.into_iter().chain(declared).chain(inherited.map(|charset| charset.name().as_bytes().into()));
        let Choice { decoding, is_guess: is_charset_guessed } = charset::choose(&octets, labels);
        let charset = match decoding {
            Decoding::Web(charset) => charset,
            Decoding::Legacy(charset) => {
                let document = Self::scan(charset.decode(&octets).into(), None, syntax, UTF_8, bounds)?;
                let legacy = Some(LegacyBody { charset, octets, offsets: OnceLock::new() });
                return Some(Self { legacy, is_charset_guessed, ..document });
            }
        };
        if charset::is_utf16(charset) && has_widened_line_ends(&octets) {
            octets = replace(&octets, b"\r\n", b"\n").into();
        }
        let (text, source) = decode(octets, charset);
        Some(Self { is_charset_guessed, ..Self::scan(text, source, syntax, charset, bounds)? })
    }

    /// The page in one of this one's `srcdocs`. Its sites are those that this one has there, in the same order.
    pub(crate) fn inline_frame(&self, srcdoc: &Range<usize>) -> Option<Self> {
        let text = htmlize::unescape_attribute(&self.text[srcdoc.clone()]).into_owned();
        Self::scan(
            text.into(),
            None,
            Syntax::Html,
            self.charset,
            Bounds { nesting: usize::MAX, most_sites: usize::MAX },
        )
    }

    fn scan(
        text: Cow<'a, str>,
        source: Option<Cow<'a, [u8]>>,
        syntax: Syntax,
        charset: Charset,
        bounds: Bounds,
    ) -> Option<Self> {
        let mut found = html::Scanned::default();
        match syntax {
            Syntax::Css => css::scan(&text, &mut found.sites, bounds.most_sites),
            _ => found = html::scan(&text, syntax, bounds).ok()?,
        }
        let html::Scanned { sites, facts } = found;
        let (source_ranges, last_found) = Default::default();
        Some(Self {
            syntax,
            charset,
            is_charset_guessed: false,
            sites,
            facts,
            text,
            source,
            legacy: None,
            source_ranges,
            last_found,
        })
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn whole(&self) -> Range<usize> {
        0..self.text.len()
    }

    pub(crate) fn tokens(&self) -> Tokenizer<'_> {
        self.tokens_in(self.whole())
    }

    pub(crate) fn tokens_in(&self, range: Range<usize>) -> Tokenizer<'_> {
        Tokenizer::new(&self.text, range, self.syntax)
    }

    /// The text between the tags in `range`, whether or not it is shown. It tells how much a page has to say, at no cost
    /// for style; `reading::outline` tells what it says.
    pub(crate) fn unstyled_text(&self, range: Range<usize>) -> String {
        let piece = |(token, span): (Token<'_>, Range<usize>)| match token {
            Token::Text => htmlize::unescape(&self.text[span]),
            Token::Start(Tag { name, .. }) | Token::End(name)
                if is_block(&name) || matches!(&*name, "br" | "td" | "th") =>
            {
                " ".into()
            }
            _ => "".into(),
        };
        self.tokens_in(range).map(piece).collect()
    }

    /// The markup in a conditional comment, which is HTML whatever the document is.
    pub(crate) fn tokens_in_comment(&self, content: Range<usize>) -> Tokenizer<'_> {
        Tokenizer::new(&self.text, content, Syntax::Html)
    }

    pub(crate) fn doctype(&self) -> Option<&str> {
        self.facts.doctype.clone().map(|span| &self.text[span])
    }

    /// The octets that the text was decoded from.
    pub(crate) fn source(&self) -> &[u8] {
        self.source.as_deref().unwrap_or(self.text.as_bytes())
    }

    pub(crate) fn title(&self) -> Option<String> {
        let title = htmlize::unescape(&self.text[self.facts.title.clone()?]);
        Some(title.split_ascii_whitespace().collect::<Vec<_>>().join(" ")).filter(|title| !title.is_empty())
    }

    pub(crate) fn link_text(&self, site: usize) -> &str {
        self.sites[site].text(&self.text)
    }

    /// The charset of a link's query on the wire.
    pub(crate) fn query_charset(&self, site: usize) -> Charset {
        if self.sites[site].has_utf8_query { UTF_8 } else { self.charset }
    }

    /// The sites that begin in `range` of the text.
    pub(crate) fn sites_in(&self, range: &Range<usize>) -> Range<usize> {
        let first = self.first_site_from(range.start, self.last_found.load(Relaxed));
        self.last_found.store(first, Relaxed);
        first..self.first_site_from(range.end, first)
    }

    /// Documents are walked from front to back, so the answer is nearly always at `guess` or just after it.
    fn first_site_from(&self, offset: usize, guess: usize) -> usize {
        let is_before = |site: &Site| site.range.start < offset;
        let is_answer = |&place: &usize| {
            self.sites[..place].last().is_none_or(is_before) && !self.sites.get(place).is_some_and(is_before)
        };
        (guess..=self.sites.len()).take(3).find(is_answer).unwrap_or_else(|| self.sites.partition_point(is_before))
    }

    /// Where a site stands in `source`.
    pub(crate) fn source_range(&self, site: usize) -> Range<usize> {
        if self.source.is_none() {
            return self.sites[site].range.clone();
        }
        let ranges =
            self.source_ranges.get_or_init(|| self.source_ranges_of(self.sites.iter().map(|site| site.range.clone())));
        ranges[site].clone()
    }

    /// Where each of `ranges` of the text, which are in order, stands in `source`.
    pub(crate) fn source_ranges_of(&self, ranges: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
        let Some(source) = &self.source else { return ranges.collect() };
        let mut cursor = SourceCursor::new(source, Encoding::for_bom(source).map_or(0, |bom| bom.1), self.charset);
        ranges.map(|range| cursor.range(&range)).collect()
    }

    /// The bytes that the document holds.
    pub(crate) fn memory(&self) -> usize {
        let decoded = [self.source.as_deref(), self.legacy_body()].into_iter().flatten().map(<[u8]>::len);
        self.text.len() + decoded.sum::<usize>() + self.sites.len() * Site::MEMORY
    }

    /// The body, if it is not the source, since it is in a charset that browsers lack.
    pub(crate) fn legacy_body(&self) -> Option<&[u8]> {
        self.legacy.as_ref().map(|body| &*body.octets)
    }

    /// Where a site stands in the body.
    pub(crate) fn body_range(&self, site: usize) -> Range<usize> {
        let Some(body) = &self.legacy else { return self.source_range(site) };
        let offsets = body.offsets.get_or_init(|| {
            body.charset
                .source_offsets(&body.octets, self.sites.iter().flat_map(|site| [site.range.start, site.range.end]))
        });
        offsets[2 * site]..offsets[2 * site + 1]
    }

    /// A link's octets in the document's charset, with escapes undone. UTF-16 counts as UTF-8.
    pub(crate) fn link_octets(&self, site: usize) -> Cow<'_, [u8]> {
        let text = self.link_text(site);
        if text.is_ascii() || self.source.is_none() || charset::is_utf16(self.charset) {
            return text.as_bytes().into();
        }
        let source = &self.source()[self.source_range(site)];
        if self.sites[site].unescaped.is_none() {
            source.into()
        } else if text.contains(char::REPLACEMENT_CHARACTER) {
            htmlize::unescape_bytes_in(source, htmlize::Context::Attribute)
        } else {
            charset::encode(text, self.charset).unwrap_or(text.as_bytes().into())
        }
    }
}

/// Chromium saves UTF-16 with each 0A octet turned into 0D 0A, which shifts all that follows by one.
fn has_widened_line_ends(octets: &[u8]) -> bool {
    let mut line_feeds = memchr::memchr_iter(b'\n', octets).peekable();
    Encoding::for_bom(octets).is_none()
        && line_feeds.peek().is_some()
        && line_feeds.all(|at| octets[..at].ends_with(b"\r"))
}

/// The text, and the source too if they differ.
fn decode(octets: Cow<'_, [u8]>, charset: Charset) -> (Cow<'_, str>, Option<Cow<'_, [u8]>>) {
    let may_be_text = Encoding::for_bom(&octets).is_none()
        && (charset == UTF_8 || (charset.is_ascii_compatible() && octets.is_ascii()));
    let source = match octets {
        Cow::Borrowed(octets) if may_be_text => match simdutf8::basic::from_utf8(octets) {
            Ok(text) => return (text.into(), None),
            Err(_) => octets.into(),
        },
        Cow::Owned(octets) if may_be_text => match String::from_utf8(octets) {
            Ok(text) => return (text.into(), None),
            Err(error) => error.into_bytes().into(),
        },
        octets => octets,
    };
    (charset.decode(&source).0.into_owned().into(), Some(source))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, syntax: Syntax) -> Document<'_> {
        Document::read(text.as_bytes().into(), syntax, None, None, 9).unwrap()
    }

    #[test]
    fn the_facts_are_the_pages_own() {
        let page = read("<!--[if x]><base href=a><p><![endif]--><!doctype html><base href=b><frameset>", Syntax::Html);
        assert_eq!((page.doctype(), page.facts.base_href.as_deref()), (Some("<!doctype html>"), Some("b")));
        assert!(page.facts.is_frameset());
        assert_eq!(read("<p><!doctype html>", Syntax::Html).doctype(), None);
    }

    #[test]
    fn tokens_are_read_in_the_documents_syntax() {
        assert!(read("<title/><frameset>", Syntax::Xhtml).facts.is_frameset());
        assert!(!read("<title/><frameset>", Syntax::Html).facts.is_frameset());
    }
}
