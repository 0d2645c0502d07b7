//! HTML as plain text.

use std::ops::Range;

use crate::base::uri;
use crate::page::scan::Document;
use crate::page::scan::tokens::Token;

/// Newsletters pad their preview line with invisible characters.
pub(crate) fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{34f}' | '\u{200b}' | '\u{feff}')
}

#[derive(Default)]
struct Writer {
    text: String,
    /// Line breaks and a space that are owed before the next word.
    breaks: usize,
    space: bool,
    quote_depth: usize,
}

impl Writer {
    fn word(&mut self, word: &str) {
        if self.breaks > 0 || self.text.is_empty() {
            let breaks = if self.text.is_empty() { 0 } else { self.breaks.min(2) };
            self.text.extend(std::iter::repeat_n('\n', breaks));
            self.text.extend(std::iter::repeat_n("> ", self.quote_depth.min(20)));
        } else if self.space {
            self.text.push(' ');
        }
        (self.breaks, self.space) = (0, false);
        self.text.push_str(word);
    }

    fn flow(&mut self, text: &str) {
        for (place, word) in text.split(is_blank).enumerate() {
            self.space |= place > 0;
            if !word.is_empty() && word != "\u{200c}" {
                self.word(word);
            }
        }
    }

    fn preformatted(&mut self, text: &str) {
        for (place, line) in text.split('\n').enumerate() {
            self.breaks += usize::from(place > 0);
            if !line.trim().is_empty() {
                self.word(line.trim_end_matches('\r'));
            }
        }
    }

    fn block_edge(&mut self, name: &str) {
        let breaks = match name {
            "p" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "blockquote" | "pre" | "hr" | "ul" | "ol" | "table" => 2,
            "div" | "tr" | "li" | "dt" | "dd" | "section" | "article" | "header" | "footer" | "center" | "figure" => 1,
            _ => 0,
        };
        self.breaks = self.breaks.max(breaks);
        self.space |= matches!(name, "td" | "th");
    }
}

/// The text in `range` of a page. With `with_urls`, each hyperlink's address follows its text.
pub(crate) fn from_html(document: &Document<'_>, range: Range<usize>, with_urls: bool) -> String {
    let source = document.text();
    let mut tokens = document.tokens_in(range);
    let mut writer = Writer::default();
    let (mut in_pre, mut in_foreign_style, mut link) = (false, false, None);
    while let Some((token, span)) = tokens.next() {
        match token {
            Token::Text if in_foreign_style => {}
            Token::Text if in_pre => writer.preformatted(&htmlize::unescape(&source[span])),
            Token::Text => writer.flow(&htmlize::unescape(&source[span])),
            Token::Start(tag) => {
                writer.block_edge(&tag.name);
                in_foreign_style = tag.is_foreign && matches!(&*tag.name, "style" | "script");
                match &*tag.name {
                    "br" => writer.breaks += 1,
                    "li" => writer.flow("- "),
                    "pre" => in_pre = true,
                    "blockquote" => writer.quote_depth += 1,
                    "a" if with_urls => link = tokens.attribute("href").map(|href| (href, writer.text.len())),
                    _ => {}
                }
            }
            Token::End(name) => {
                writer.block_edge(&name);
                in_foreign_style = false;
                match &*name {
                    "pre" => in_pre = false,
                    "blockquote" => writer.quote_depth = writer.quote_depth.saturating_sub(1),
                    "a" => {
                        let is_telling = |(href, start): &(std::borrow::Cow<'_, str>, usize)| {
                            let label = writer.text[*start..].trim();
                            uri::is_remote(href) && !label.is_empty() && label != href.trim()
                        };
                        if let Some((href, _)) = link.take().filter(is_telling) {
                            writer.flow(&format!(" <{}>", href.trim()));
                        }
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
    writer.text
}
