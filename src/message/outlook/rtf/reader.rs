//! Follows the groups and control words of RTF. What was HTML or text before is taken out again as
//! [MS-OXRTFEX](https://learn.microsoft.com/en-us/openspecs/exchange_server_protocols/ms-oxrtfex) says.

use encoding_rs::WINDOWS_1252;
use foldhash::HashMap;

use super::html::{Emphasis, HtmlWriter, Style};
use super::tokens::{Token, tokens};
use crate::base::codec::{Decoding, starts_with_ignore_case};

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

/// Where the text of a group goes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Destination {
    #[default]
    Body,
    Nowhere,
    FontTable,
    /// A piece of the wrapped HTML's markup.
    Markup,
    FieldCode,
    Picture,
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
}

#[derive(Default)]
struct Picture {
    media_type: Option<&'static str>,
    octets: Vec<u8>,
    first_digit: Option<u8>,
}

pub(crate) fn read(rtf: &[u8]) -> Content {
    let has = |word: &[u8]| tokens(rtf).take(12).any(|token| matches!(token, Token::Control(name, _) if name == word));
    let (is_html, is_text) = (has(b"fromhtml"), has(b"fromtext"));
    let mut reader =
        Reader { formatted: (!is_html && !is_text).then(|| HtmlWriter::new(rtf.len())), ..Reader::default() };
    tokens(rtf).for_each(|token| reader.take(token));
    reader.flush();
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
        let ended = std::mem::replace(&mut self.group, self.outer.pop().unwrap_or_default());
        if ended.is_aside && !self.group.is_aside {
            self.write(" ");
        }
        match ended.destination {
            same if same == self.group.destination => {}
            // It holds for the rest of the field, which is the text that shows.
            Destination::FieldCode => {
                self.group.style.link = hyperlink(&std::mem::take(&mut self.field_code)).map(Into::into)
            }
            Destination::Picture => {
                let Picture { media_type, octets, .. } = std::mem::take(&mut self.picture);
                match (&mut self.formatted, media_type) {
                    (Some(writer), Some(media_type)) => writer.picture(media_type, &octets, &self.group.style),
                    (Some(writer), None) => writer.text("[picture]", &self.group.style),
                    (None, _) => {}
                }
            }
            _ => {}
        }
    }

    fn control(&mut self, name: &[u8], number: Option<i32>) {
        let is_optional = std::mem::replace(&mut self.is_optional, name == b"*");
        if self.group.destination == Destination::Nowhere {
            return;
        }
        if let Some(destination) = destination(name).or(is_optional.then_some(Destination::Nowhere)) {
            self.group.destination = destination;
        } else if is_aside(name) {
            self.group.is_aside = true;
            self.write(" ");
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
            (b"par" | b"\r" | b"\n" | b"nestrow" | b"sect", Some(writer)) if is_in_body => {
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
            b"pard" | b"intbl" => group.style.is_in_table = name == b"intbl",
            b"pngblip" => self.picture.media_type = Some("image/png"),
            b"jpegblip" => self.picture.media_type = Some("image/jpeg"),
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

impl Picture {
    fn add_digit(&mut self, digit: u8) {
        let Some(value) = char::from(digit).to_digit(16).map(|value| value as u8) else { return };
        match self.first_digit.take() {
            Some(first) => self.octets.push(first << 4 | value),
            None => self.first_digit = Some(value),
        }
    }
}

fn destination(name: &[u8]) -> Option<Destination> {
    Some(match name {
        b"fonttbl" => Destination::FontTable,
        b"htmltag" => Destination::Markup,
        b"fldinst" => Destination::FieldCode,
        b"pict" => Destination::Picture,
        b"shppict" => Destination::Body,
        b"colortbl" | b"stylesheet" | b"info" | b"nonshppict" | b"nonesttables" | b"objdata" => Destination::Nowhere,
        _ => return None,
    })
}

fn is_aside(name: &[u8]) -> bool {
    let side = name.strip_prefix(b"header").or(name.strip_prefix(b"footer"));
    name == b"footnote" || matches!(side, Some(b"" | b"l" | b"r" | b"f"))
}

fn character(name: &[u8]) -> Option<&'static str> {
    Some(match name {
        b"line" => "\n",
        b"tab" | b"nestcell" => "\t",
        b"~" => "\u{a0}",
        b"_" => "\u{2011}",
        b"emdash" => "—",
        b"endash" => "–",
        b"emspace" | b"enspace" => " ",
        b"bullet" => "•",
        b"lquote" => "‘",
        b"rquote" => "’",
        b"ldblquote" => "“",
        b"rdblquote" => "”",
        _ => return None,
    })
}

fn emphasis(name: &[u8]) -> Option<Emphasis> {
    Some(match name {
        b"b" => Emphasis::Bold,
        b"i" => Emphasis::Italic,
        b"ul" | b"uld" | b"uldb" | b"ulw" | b"ulnone" => Emphasis::Underlined,
        b"strike" | b"striked" => Emphasis::Struck,
        b"super" => Emphasis::Raised,
        b"sub" => Emphasis::Lowered,
        _ => return None,
    })
}

/// The code page of fonts that have signs in place of letters.
const SYMBOLS: u16 = 42;

fn code_page_of_font(charset: i32) -> Option<u16> {
    Some(match charset {
        0 => 1252,
        2 => SYMBOLS,
        77 => 10000,
        128 => 932,
        129 => 949,
        134 => 936,
        136 => 950,
        161 => 1253,
        162 => 1254,
        163 => 1258,
        177 => 1255,
        178 => 1256,
        186 => 1257,
        204 => 1251,
        222 => 874,
        238 => 1250,
        254 => 437,
        _ => return None,
    })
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
        let picture = formatted(r"{\rtf1{\*\shppict{\pict{\*\picprop 11}\pngblip 4341 54}}{\nonshppict{\pict 00}}}");
        assert!(picture.ends_with("src=\"data:image/png;base64,Q0FU\"></div>"), "{picture}");
    }
}
