//! Follows the groups and control words of RTF. What was HTML or text before is taken out again as
//! [MS-OXRTFEX](https://learn.microsoft.com/en-us/openspecs/exchange_server_protocols/ms-oxrtfex) says.

use std::collections::VecDeque;

use encoding_rs::WINDOWS_1252;
use foldhash::HashMap;

use super::html::{Emphasis, HtmlWriter, Style};
use super::picture::Picture;
use super::tokens::{Token, tokens};
use super::words::{Destination, SYMBOLS, character, code_page_of_font, destination, emphasis, is_aside};
use crate::base::codec::{Decoding, metafile, starts_with_ignore_case};
use crate::base::uri;

const DEEPEST_GROUP: usize = 1000;
/// Each run of text compares its hyperlink with that of the one before.
const LONGEST_URL: usize = 4096;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Content {
    WrappedHtml(String),
    WrappedText(String),
    /// True RTF, as HTML.
    Formatted(String),
}

/// What a group inherits.
#[derive(Clone, Default)]
struct Group {
    destination: Destination,
    style: Style,
    font: Option<i32>,
    /// Hidden text, or text that is only there for readers of RTF.
    is_hidden: bool,
    /// How many characters stand in for each `\u`, if not one.
    fallback_len: Option<i32>,
    /// A header, a footer or a note, whose words must not run into those around it.
    is_aside: bool,
    is_comment: bool,
}

/// What stands in the text, but must be a part of its own.
#[derive(Default)]
pub(crate) struct Embedded {
    /// For each attachment that the text has a place for, in order: the id under which it shows there, if it is a picture.
    pub(crate) places: VecDeque<Option<String>>,
    /// The metafiles that were found, each with a name that is its id too.
    pub(crate) metafiles: Vec<(String, Vec<u8>)>,
}

#[derive(Default)]
struct Reader {
    group: Group,
    outer: Vec<Group>,
    groups_too_deep: usize,
    /// A `\*` has come, so a destination that we do not know is to be skipped.
    is_optional: bool,
    code_page: Option<u16>,
    font_code_pages: HashMap<i32, u16>,
    default_font: Option<i32>,
    /// Text that is not decoded yet, since a character may take several tokens.
    octets: Vec<u8>,
    units: Vec<u16>,
    fallback_left: i32,
    field_code: String,
    picture: Picture,
    /// `None` while HTML or text is taken out as it stands.
    formatted: Option<HtmlWriter>,
    wrapped: String,
    is_wrapped_html: bool,
    embedded: Embedded,
    /// The shape in hand has given its text or its picture, which it then has again for older readers.
    has_shape_shown: bool,
}

pub(crate) fn read(rtf: &[u8]) -> Content {
    read_with(rtf, &mut Embedded::default())
}

pub(crate) fn read_with(rtf: &[u8], embedded: &mut Embedded) -> Content {
    let has = |word: &[u8]| tokens(rtf).take(12).any(|token| matches!(token, Token::Control(name, _) if name == word));
    let (is_html, is_text) = (has(b"fromhtml"), has(b"fromtext"));
    let formatted = (!is_html && !is_text).then(|| HtmlWriter::new(rtf.len()));
    let mut reader =
        Reader { formatted, is_wrapped_html: is_html, embedded: std::mem::take(embedded), ..Reader::default() };
    tokens(rtf).for_each(|token| reader.take(token));
    reader.flush();
    *embedded = reader.embedded;
    match reader.formatted {
        Some(writer) => Content::Formatted(writer.finish()),
        None if is_html => Content::WrappedHtml(reader.wrapped),
        None => Content::WrappedText(reader.wrapped),
    }
}

impl Reader {
    fn take(&mut self, token: Token<'_>) {
        match token {
            Token::Octet(_) if self.fallback_left > 0 => self.fallback_left -= 1,
            Token::Octet(digit) if self.group.destination == Destination::Picture => self.picture.add_digit(digit),
            Token::Binary(octets) if self.group.destination == Destination::Picture => {
                self.picture.octets.extend(octets)
            }
            Token::Binary(_) => {}
            Token::Octet(octet) => {
                if !self.units.is_empty() {
                    self.flush();
                }
                self.octets.push(octet);
            }
            Token::Control(b"u", Some(unit)) => {
                if !self.octets.is_empty() {
                    self.flush();
                }
                // The upper half is written as negative numbers.
                self.units.push(unit as u16);
                self.fallback_left = self.group.fallback_len.unwrap_or(1);
            }
            Token::Control(name, number) => {
                self.flush();
                self.control(name, number);
            }
            Token::Open | Token::Close => {
                self.flush();
                if matches!(token, Token::Open) { self.open() } else { self.close() }
            }
        }
    }

    fn open(&mut self) {
        if self.outer.len() < DEEPEST_GROUP { self.outer.push(self.group.clone()) } else { self.groups_too_deep += 1 }
    }

    fn close(&mut self) {
        if self.groups_too_deep > 0 {
            self.groups_too_deep -= 1;
            return;
        }
        let outer = self.outer.pop().unwrap_or_default();
        if self.group.is_comment && !outer.is_comment {
            self.write("]");
        }
        if self.group.is_aside && !outer.is_aside {
            self.write(" ");
        }
        let ended = std::mem::replace(&mut self.group, outer);
        match ended.destination {
            same if same == self.group.destination => {}
            // It holds for the rest of the field, which is the text that shows.
            Destination::FieldCode => {
                self.group.style.link = hyperlink(&std::mem::take(&mut self.field_code)).map(Into::into)
            }
            Destination::Picture => self.end_picture(),
            _ => {}
        }
    }

    fn end_picture(&mut self) {
        let (file, Some(writer)) = (std::mem::take(&mut self.picture).into_file(), &mut self.formatted) else { return };
        self.has_shape_shown = true;
        match file {
            Some((found, octets)) if metafile::is_metafile(found.media_types[0]) => {
                let name = format!("picture-{}.{}", self.embedded.metafiles.len() + 1, found.extension);
                writer.picture(&uri::cid_url(name.as_bytes()), &self.group.style);
                self.embedded.metafiles.push((name, octets));
            }
            Some((found, octets)) => writer.picture(&uri::data_url(found.media_types[0], &octets), &self.group.style),
            None => writer.text("[picture]", &self.group.style),
        }
    }

    /// Whether a group only says again, for readers of RTF or older ones, what has been read.
    fn is_repetition(&self, name: &[u8]) -> bool {
        (name == b"shprslt" && self.has_shape_shown)
            || (self.is_wrapped_html && matches!(name, b"pntext" | b"listtext"))
    }

    fn control(&mut self, name: &[u8], number: Option<i32>) {
        let is_optional = std::mem::replace(&mut self.is_optional, name == b"*");
        if self.group.destination == Destination::Nowhere {
            return;
        }
        let destination = if self.is_repetition(name) { Some(Destination::Nowhere) } else { destination(name) };
        if destination.is_some() || is_aside(name) || is_optional {
            self.group.destination =
                destination.unwrap_or(if is_optional { Destination::Nowhere } else { self.group.destination });
            self.has_shape_shown = matches!(name, b"shptxt") || (self.has_shape_shown && name != b"shp");
            if is_aside(name) {
                (self.group.is_aside, self.group.is_comment) = (true, self.group.is_comment || name == b"annotation");
                self.write(if name == b"annotation" { " [Comment: " } else { " " });
            }
        } else if name == b"objattph" {
            if let (Some(Some(id)), Some(writer)) = (self.embedded.places.pop_front(), &mut self.formatted) {
                writer.picture(&uri::cid_url(id.as_bytes()), &self.group.style);
            }
        } else if let Some(text) = character(name) {
            self.write(text);
        } else if let Some(emphasis) = emphasis(name) {
            self.group.style.emphasis[emphasis as usize] = number != Some(0) && name != b"ulnone";
        } else {
            self.end_block(name);
            self.set(name, number);
        }
    }

    fn end_block(&mut self, name: &[u8]) {
        let is_in_body = self.group.destination == Destination::Body;
        match (name, &mut self.formatted) {
            (b"par" | b"\r" | b"\n" | b"row", None) => self.write("\n"),
            (b"par" | b"\r" | b"\n" | b"nestrow" | b"sect" | b"page", Some(writer)) if is_in_body => {
                writer.end_paragraph(&self.group.style)
            }
            (b"cell", Some(writer)) if is_in_body => writer.end_cell(),
            (b"row", Some(writer)) if is_in_body => writer.end_row(),
            _ => {}
        }
    }

    fn set(&mut self, name: &[u8], number: Option<i32>) {
        let group = &mut self.group;
        match name {
            b"ansicpg" => self.code_page = number.and_then(|number| number.try_into().ok()),
            b"deff" => self.default_font = number,
            b"f" => group.font = number,
            b"fcharset" => self.font_code_pages.extend(group.font.zip(number.and_then(code_page_of_font))),
            b"uc" => group.fallback_len = number,
            b"v" | b"htmlrtf" => group.is_hidden = number != Some(0),
            b"plain" => {
                (group.style.emphasis, group.font) = Default::default();
                group.is_hidden &= self.formatted.is_none();
            }
            b"nosupersub" => group.style.emphasis[Emphasis::Raised as usize..].fill(false),
            b"pard" => (group.style.is_in_table, group.style.indent, group.style.first_indent) = Default::default(),
            b"intbl" => group.style.is_in_table = true,
            b"li" => group.style.indent = number.unwrap_or(0),
            b"fi" => group.style.first_indent = number.unwrap_or(0),
            _ => {}
        }
    }

    fn flush(&mut self) {
        self.fallback_left = 0;
        if self.octets.is_empty() && self.units.is_empty() {
            return;
        }
        let font = self.group.font.or(self.default_font).filter(|_| self.group.destination != Destination::Markup);
        let code_page = font.and_then(|font| self.font_code_pages.get(&font).copied()).or(self.code_page);
        let (octets, units) = (std::mem::take(&mut self.octets), std::mem::take(&mut self.units));
        let text = match code_page {
            // Outlook's bullets are letters in the fonts Symbol and Wingdings.
            Some(SYMBOLS) if matches!(*octets, [0xb7 | 0xa7]) => "•".into(),
            _ => code_page.and_then(Decoding::of_code_page).unwrap_or(Decoding::Web(WINDOWS_1252)).decode(&octets),
        };
        self.write(&(text.into_owned() + &String::from_utf16_lossy(&units)));
    }

    fn write(&mut self, text: &str) {
        match (self.group.destination, &mut self.formatted) {
            (Destination::Body, _) if self.group.is_hidden => {}
            (Destination::Body, Some(writer)) => writer.text(text, &self.group.style),
            (Destination::Body | Destination::Markup, None) => self.wrapped.push_str(text),
            (Destination::FieldCode, _) => self.field_code.push_str(text),
            _ => {}
        }
    }
}

/// The address in a field such as `HYPERLINK "https://example.org/"`, if a reader may follow it.
fn hyperlink(code: &str) -> Option<&str> {
    let rest = code.trim_start().strip_prefix("HYPERLINK")?.trim_start();
    let url = rest.strip_prefix('"').map_or(rest.split(' ').next(), |quoted| quoted.split('"').next())?;
    ["http:", "https:", "mailto:", "ftp:", "tel:"]
        .iter()
        .any(|scheme| starts_with_ignore_case(url, scheme) && url.len() <= LONGEST_URL)
        .then_some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn formatted(rtf: &str) -> String {
        let Content::Formatted(html) = read(rtf.as_bytes()) else { panic!("{rtf} is wrapped") };
        let body = html.split_once("pre-wrap\">").unwrap().1.strip_suffix("</div></body></html>\n").unwrap();
        body.replace(" dir=\"auto\"", "")
    }

    #[test]
    fn wrapped_html_and_text_come_out_as_they_went_in() {
        let rtf = br"{\rtf1\ansi\ansicpg1251\fromhtml1{\*\htmltag64 <p>}\htmlrtf {\b x\htmlrtf0 \'e4\{{\*\mhtmltag1 <a>}\htmlrtf }\htmlrtf0\par}";
        assert_eq!(read(rtf), Content::WrappedHtml("<p>д{\n".into()));
        assert_eq!(
            read(br"{\rtf1\fromtext{\fonttbl{\f0 Arial;}}a\tab <b>\par}"),
            Content::WrappedText("a\t<b>\n".into())
        );
    }

    #[test]
    fn true_rtf_keeps_its_paragraphs_emphasis_and_characters() {
        let rtf = r"{\rtf1{\fonttbl{\f1\fcharset128 Mincho;}}{\*\generator x}a {\b\i b}<\par\par{\f1\'93\'fa}\u-10179?\u-8704?\v no}";
        assert_eq!(formatted(rtf), "<div>a <b><i>b</i></b>&lt;</div><div><br></div><div>日😀</div>");
    }

    #[test]
    fn true_rtf_keeps_its_tables_links_and_pictures() {
        let table = formatted(r"{\rtf1\intbl a\cell\cell\row\pard b}");
        assert_eq!(
            table,
            "<table cellpadding=4><tr valign=top><td><div>a</div></td><td></td></tr></table><div>b</div>"
        );
        let link =
            |url: &str| formatted(&format!(r#"{{\rtf1{{\field{{\*\fldinst{{HYPERLINK "{url}"}}}}{{\fldrslt a}}}}b}}"#));
        assert_eq!(link("http://a/?b&c"), "<div><a href=\"http://a/?b&amp;c\">a</a>b</div>");
        assert_eq!(link(&format!("http://a/{}", "b".repeat(5000))), "<div>ab</div>");
        assert_eq!(link("javascript:x"), "<div>ab</div>");
        let picture =
            formatted(r"{\rtf1{\*\shppict{\pict{\*\picprop 11}\pngblip 8950 4e470d0a1a0a}}{\nonshppict{\pict 00}}}");
        assert!(picture.ends_with("src=\"data:image/png;base64,iVBORw0KGgo=\"></div>"), "{picture}");
    }
}
