//! An [HTML tokenizer](https://html.spec.whatwg.org/multipage/parsing.html#tokenization) that yields
//! spans of the text and copies nothing.
//!
//! It is ours because scanning and most writers each make a pass, nested ones for `srcdoc` and conditional comments, and
//! one pass of lol_html takes longer than all our scanning and matching (see docs/benchmark.md).
//! Tests hold it to the attribute spans of lol_html, and to the tags that html5ever sees.
//! Scripts count as disabled, so the content of `<noscript>` is markup.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memmem};

use super::Syntax;
use super::elements::{has_raw_content, is_everyday, is_table_part, is_void};
use super::open_elements::{Hints, Namespace, OpenElements};
use crate::base::codec::{byte_table, find_near, starts_with_ignore_case};

#[derive(Debug)]
pub(crate) enum Token<'t> {
    /// Text in which character references count.
    Text,
    /// The content of the element just opened, such as `<script>`, or a CDATA section with its marks.
    RawText,
    Start(Tag<'t>),
    End(Cow<'t, str>),
    /// With the span between the marks. `<![if !vml]>` and `<?xml …?>` are comments too.
    Comment(Range<usize>),
    Doctype,
    /// A tag that the end of the text cuts short.
    Unfinished,
}

#[derive(Debug)]
pub(crate) struct Tag<'t> {
    /// In lower case.
    pub(crate) name: Cow<'t, str>,
    /// Closed by `/>` where that counts: in SVG, MathML and XML.
    pub(crate) is_self_closed: bool,
    /// An element of SVG or MathML.
    pub(crate) is_foreign: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Attribute<'t> {
    /// In lower case.
    pub(crate) name: Cow<'t, str>,
    /// Inside the quotes.
    pub(crate) value: Range<usize>,
    /// From the name to the closing quote.
    pub(crate) span: Range<usize>,
}

pub(crate) struct Tokenizer<'t> {
    text: &'t str,
    start: usize,
    at: usize,
    syntax: Syntax,
    attributes: Vec<Attribute<'t>>,
    /// The open element whose content is not markup.
    raw_element: Option<Cow<'t, str>>,
    open: OpenElements<'t>,
    /// Until a tag may reach past it, `open` has only the SVG or MathML in hand, which is all that tokens depend on.
    follows_all_elements: bool,
}

/// The text in `span` without the marks of a CDATA section around it.
pub(crate) fn without_cdata(text: &str, span: Range<usize>) -> Range<usize> {
    let Some(inner) = text[span.clone()].trim_ascii_start().strip_prefix("<![CDATA[") else { return span };
    let start = span.end - inner.len();
    start..start + inner.trim_ascii_end().strip_suffix("]]>").unwrap_or(inner).len()
}

/// Whether the content of a comment is markup for Office, as in `<!--[if mso]>`.
pub(crate) fn is_conditional(comment: &str) -> bool {
    starts_with_ignore_case(comment, "[if")
}

/// What a byte means inside a tag.
const SPACE: u8 = 1;
const SLASH: u8 = 2;
const CLOSE: u8 = 4;
const EQUALS: u8 = 8;
const UPPER_CASE: u8 = 16;
const NAME_END: u8 = SPACE | SLASH | CLOSE;

fn class(byte: u8) -> u8 {
    const CLASSES: [u8; 256] = byte_table!(|byte| match byte {
        b' ' | b'\t' | b'\n' | b'\r' | b'\x0c' => SPACE,
        b'/' => SLASH,
        b'>' => CLOSE,
        b'=' => EQUALS,
        b'A'..=b'Z' => UPPER_CASE,
        _ => 0,
    });
    CLASSES[usize::from(byte)]
}

/// The offset of the first byte from `at` on that `is_wanted`, or the end.
#[inline(always)]
fn seek(bytes: &[u8], mut at: usize, mut is_wanted: impl FnMut(u8) -> bool) -> usize {
    while at < bytes.len() && !is_wanted(bytes[at]) {
        at += 1;
    }
    at
}

#[inline(always)]
fn find(bytes: &[u8], at: usize, wanted: u8) -> Option<usize> {
    find_near(wanted, &bytes[at..]).map(|found| at + found)
}

/// The name at `start` in lower case, and its end. Its first byte belongs to it, whatever it is.
#[inline(always)]
fn read_name(text: &str, start: usize, stops: u8) -> (Cow<'_, str>, usize) {
    let mut seen = class(text.as_bytes()[start]);
    let end = seek(text.as_bytes(), start + 1, |byte| {
        seen |= class(byte);
        class(byte) & stops != 0
    });
    let name = &text[start..end];
    (if seen & UPPER_CASE == 0 { name.into() } else { name.to_ascii_lowercase().into() }, end)
}

impl<'t> Tokenizer<'t> {
    /// Reads `range` of `text`. All spans are offsets in `text`.
    pub(crate) fn new(text: &'t str, range: Range<usize>, syntax: Syntax) -> Self {
        let text = &text[..range.end];
        Self {
            text,
            start: range.start,
            at: range.start,
            syntax,
            attributes: Vec::new(),
            raw_element: None,
            open: OpenElements::default(),
            follows_all_elements: false,
        }
    }

    /// Makes [`open_elements`](Self::open_elements) complete, which takes time.
    pub(crate) fn following_all_elements(self) -> Self {
        Self { follows_all_elements: true, ..self }
    }

    pub(crate) fn open_elements(&self) -> &OpenElements<'t> {
        &self.open
    }

    /// The attributes of the start tag just read, duplicates included.
    pub(crate) fn attributes(&self) -> &[Attribute<'t>] {
        &self.attributes
    }

    /// The value of an attribute of the start tag just read, with character references undone.
    pub(crate) fn attribute(&self, name: &str) -> Option<Cow<'t, str>> {
        self.attributes.iter().find(|attribute| attribute.name == name).map(|attribute| self.value(attribute))
    }

    pub(crate) fn value(&self, attribute: &Attribute<'_>) -> Cow<'t, str> {
        htmlize::unescape_attribute(&self.text[attribute.value.clone()])
    }

    /// Whether an attribute that is a list of words, like `rel`, has `word`.
    pub(crate) fn has_word(&self, name: &str, word: &str) -> bool {
        let value = self.attribute(name).unwrap_or_default();
        value.split_ascii_whitespace().any(|found| found.eq_ignore_ascii_case(word))
    }

    /// The element with raw content that has not been closed.
    pub(crate) fn open_raw_element(&self) -> Option<&str> {
        self.raw_element.as_deref()
    }

    /// Whether the next token depends on nothing before it, and no element is being followed.
    #[inline(always)]
    pub(crate) fn is_stateless(&self) -> bool {
        self.raw_element.is_none() && !self.follows_elements()
    }

    /// Goes on at the end of a [plain stretch](super::stretches::PlainStretches), from within it.
    pub(crate) fn skip_to(&mut self, end: usize) {
        self.at = end;
    }

    /// Goes past text and everyday end tags, for a reader that needs neither.
    #[inline(always)]
    pub(super) fn skip_text_and_end_tags(&mut self) {
        while self.is_stateless() {
            let next = find(self.text.as_bytes(), self.at, b'<').unwrap_or(self.text.len());
            self.at = next;
            let is_end_tag = matches!(self.rest(), [b'<', b'/', b'a'..=b'z', ..]);
            if !is_end_tag || !self.bare_end_tag().is_some_and(|name| is_everyday(&name)) {
                self.at = next;
                return;
            }
        }
    }

    fn rest(&self) -> &'t [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn follows_elements(&self) -> bool {
        self.follows_all_elements || self.open.depth() > 0
    }

    /// Starts to follow all elements, by reading again what stands before `end`. This happens at most once.
    #[cold]
    fn catch_up(&mut self, end: usize) {
        if !self.follows_all_elements {
            let mut earlier = Self::new(self.text, self.start..end, self.syntax).following_all_elements();
            earlier.by_ref().for_each(drop);
            (self.open, self.follows_all_elements) = (earlier.open, true);
        }
    }

    fn hints(&self, name: &str) -> Hints {
        let is_html = |encoding: Cow<'_, str>| {
            ["text/html", "application/xhtml+xml"].iter().any(|html| encoding.eq_ignore_ascii_case(html))
        };
        Hints {
            styles_font: name == "font"
                && self.attributes.iter().any(|attribute| matches!(&*attribute.name, "color" | "face" | "size")),
            encodes_html: name == "annotation-xml" && self.attribute("encoding").is_some_and(is_html),
        }
    }

    fn read_token(&mut self) -> Token<'t> {
        match self.rest() {
            [b'<', first, ..] if first.is_ascii_alphabetic() => self.start_tag(),
            [b'<', b'/', first, ..] if first.is_ascii_alphabetic() => self.end_tag(),
            [b'<', b'!', b'-', b'-', ..] => self.comment(),
            rest if rest.starts_with(b"<![CDATA[") && (self.syntax.is_xml() || self.open.is_in_foreign_element()) => {
                self.at += memmem::find(rest, b"]]>").map_or(rest.len(), |end| end + 3);
                Token::RawText
            }
            rest @ [b'<', b'!' | b'?' | b'/', ..] => {
                let Some(len) = memchr(b'>', rest) else { return self.unfinished() };
                let inner = self.at + 2..self.at + len;
                self.at += len + 1;
                if starts_with_ignore_case(rest, "<!doctype") { Token::Doctype } else { Token::Comment(inner) }
            }
            _ => {
                self.at = find(self.text.as_bytes(), self.at + 1, b'<').unwrap_or(self.text.len());
                Token::Text
            }
        }
    }

    fn unfinished(&mut self) -> Token<'t> {
        self.at = self.text.len();
        Token::Unfinished
    }

    fn comment(&mut self) -> Token<'t> {
        let start = self.at + 4;
        for close in memchr::memchr_iter(b'>', &self.text.as_bytes()[start..]).map(|close| start + close) {
            let marks = match self.text.as_bytes()[start..close] {
                [] => 0,
                [b'-'] => 1,
                [.., b'-', b'-'] => 2,
                [.., b'-', b'-', b'!'] => 3,
                _ => continue,
            };
            self.at = close + 1;
            return Token::Comment(start..close - marks);
        }
        self.unfinished()
    }

    /// Reads from the tag's name to its `>`. Returns the name, and whether a `/` stood last.
    #[inline(always)]
    fn tag(&mut self, name_start: usize) -> Option<(Cow<'t, str>, bool)> {
        let bytes = self.text.as_bytes();
        let (name, mut at) = read_name(self.text, name_start, NAME_END);
        self.attributes.clear();
        loop {
            let next = seek(bytes, at, |byte| class(byte) & (SPACE | SLASH) == 0);
            if *bytes.get(next)? == b'>' {
                self.at = next + 1;
                return Some((name, next > at && bytes[next - 1] == b'/'));
            }
            at = self.read_attribute(next)?;
        }
    }

    /// Returns the attribute's end.
    #[inline(always)]
    fn read_attribute(&mut self, start: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let skip_spaces = |at: usize| seek(bytes, at, |byte| class(byte) != SPACE);
        let (name, mut end) = read_name(self.text, start, NAME_END | EQUALS);
        let (mut value, equals) = (end..end, skip_spaces(end));
        if bytes.get(equals) == Some(&b'=') {
            let first = skip_spaces(equals + 1);
            if let quote @ (b'"' | b'\'') = *bytes.get(first)? {
                value = first + 1..find(bytes, first + 1, quote)?;
                end = value.end + 1;
            } else {
                end = seek(bytes, first, |byte| class(byte) & (SPACE | CLOSE) != 0);
                value = first..end;
            }
        }
        self.attributes.push(Attribute { name, value, span: start..end });
        Some(end)
    }

    fn start_tag(&mut self) -> Token<'t> {
        let tag_start = self.at;
        let Some((name, has_slash)) = self.tag(tag_start + 1) else { return self.unfinished() };
        if self.open.depth() > 0 && (is_table_part(&name) || matches!(&*name, "li" | "dd" | "dt")) {
            self.catch_up(tag_start);
        }
        let is_followed = self.follows_elements() || matches!(&*name, "svg" | "math");
        let hints = if is_followed { self.hints(&name) } else { Hints::default() };
        let namespace = if is_followed { self.open.start(&name, hints, &mut |_| {}) } else { Namespace::Html };
        let is_foreign = namespace != Namespace::Html;
        let is_self_closed = has_slash && (is_foreign || self.syntax.is_xml());
        if !is_self_closed && !is_foreign && has_raw_content(&name) {
            self.raw_element = Some(name.clone());
        } else if !is_self_closed && (is_foreign || (self.follows_elements() && !is_void(&name))) {
            self.open.push(name.clone(), namespace, hints);
        }
        Token::Start(Tag { name, is_self_closed, is_foreign })
    }

    /// Reads an end tag that is nothing but a name in lower case, as nearly all are.
    #[inline(always)]
    fn bare_end_tag(&mut self) -> Option<Cow<'t, str>> {
        let start = self.at + "</".len();
        let end = seek(self.text.as_bytes(), start, |byte| class(byte) != 0);
        (self.text.as_bytes().get(end) == Some(&b'>')).then(|| {
            self.at = end + 1;
            self.text[start..end].into()
        })
    }

    #[inline(always)]
    fn end_tag(&mut self) -> Token<'t> {
        let tag_start = self.at;
        let Some(name) = self.bare_end_tag().or_else(|| Some(self.tag(tag_start + 2)?.0)) else {
            return self.unfinished();
        };
        if self.raw_element.take().is_none() && self.follows_elements() {
            if !self.follows_all_elements && !self.open.has(&name) {
                self.catch_up(tag_start);
            }
            self.open.end(&name, &mut |_| {});
        }
        Token::End(name)
    }

    /// The length of the raw content that starts here.
    fn raw_len(&self, name: &str) -> usize {
        let rest = self.rest();
        let is_tag = |text: &[u8]| {
            starts_with_ignore_case(text, name) && text.get(name.len()).is_some_and(|&byte| class(byte) & NAME_END != 0)
        };
        // In a script, `<!--` and then `<script>` make the next `</script>` plain text.
        let (mut in_comment, mut in_inner_script) = (false, false);
        for at in memchr::memchr2_iter(b'<', b'>', rest).filter(|_| name != "plaintext") {
            match &rest[at..] {
                [b'>', ..] if rest[..at].ends_with(b"--") => (in_comment, in_inner_script) = (false, false),
                [b'<', b'/', tag @ ..] if is_tag(tag) && !in_inner_script => return at,
                [b'<', b'/', tag @ ..] if is_tag(tag) => in_inner_script = false,
                [b'<', b'!', b'-', b'-', ..] => in_comment = name == "script",
                [b'<', tag @ ..] if in_comment && is_tag(tag) => in_inner_script = true,
                _ => {}
            }
        }
        rest.len()
    }
}

impl<'t> Iterator for Tokenizer<'t> {
    type Item = (Token<'t>, Range<usize>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let start = self.at;
        if start >= self.text.len() {
            return None;
        }
        self.at += self.raw_element.as_ref().map_or(0, |name| self.raw_len(name));
        let token = if self.at > start { Token::RawText } else { self.read_token() };
        Some((token, start..self.at))
    }
}
