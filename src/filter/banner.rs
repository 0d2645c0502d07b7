//! The key `banner`: its files, read once when the policy is.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer};

use super::values::read_as;
use crate::base::codec::escape;
use crate::base::diag::{Error, Result};
use crate::edit::pack::{LabelMethod, OmissionReason, Packer};
use crate::message::mime::{Date, Message};
use crate::page::scan::Document;
use crate::page::scan::tokens::{Token, Tokenizer};
use crate::reading::outline::{Detail, text_of_pages};

/// Goes first in each `style` of a banner, since the sender's stylesheet could hide a warning otherwise.
const KEEPS_VISIBLE: &str = "visibility:visible!important;opacity:1!important;";

/// Marks of emphasis, lists and tables in plain text, and what has no width.
const ADDED_SIGNS: &str = "*_/|-=+#~•·\u{ad}\u{200b}\u{200c}\u{200d}\u{fe0f}\u{feff}";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Edge {
    Top,
    Bottom,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Files {
    top: Option<PathBuf>,
    bottom: Option<PathBuf>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Banners {
    files: Files,
    top: Option<Banner>,
    bottom: Option<Banner>,
}

impl<'de> Deserialize<'de> for Banners {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(deserializer)? {
            toml::Value::Boolean(false) => Ok(Self::default()),
            table @ toml::Value::Table(_) => Ok(Self { files: read_as::<D, _>(table)?, ..Self::default() }),
            _ => Err(serde::de::Error::custom(
                "banner must be like { top = \"outside.html\", bottom = \"legal.html\" }, or false",
            )),
        }
    }
}

impl Banners {
    pub(super) fn load(&mut self, folder: &Path) -> Result<()> {
        let load = |name: &Option<PathBuf>| name.as_ref().map(|name| Banner::load(&folder.join(name))).transpose();
        (self.top, self.bottom) = (load(&self.files.top)?, load(&self.files.bottom)?);
        Ok(())
    }

    pub(super) fn each(&self) -> impl Iterator<Item = (Edge, &Banner)> {
        [(Edge::Top, &self.top), (Edge::Bottom, &self.bottom)]
            .into_iter()
            .filter_map(|(edge, one)| Some((edge, one.as_ref()?)))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Banner {
    /// One element in ASCII, which any charset can carry.
    pub(super) html: String,
    /// With LF line ends, and none at its end.
    pub(super) text: String,
    /// The text of `html` without white space, by which a quoted copy is known.
    pub(super) letters: String,
    /// The signs that clients add to a quotation, but for those that it has itself.
    added_signs: String,
    pub(super) pictures: Vec<Picture>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Picture {
    pub(super) id: String,
    pub(super) name: String,
    pub(super) octets: Vec<u8>,
}

impl Banner {
    fn load(path: &Path) -> Result<Self> {
        let is_text = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("txt"));
        let banner = if is_text { Self::from_text(path) } else { Self::from_html(path) }?;
        if !banner.letters.contains(char::is_alphanumeric) {
            Err(unusable(path, "it has no words"))
        } else {
            Ok(banner)
        }
    }

    fn from_text(path: &Path) -> Result<Self> {
        let octets = std::fs::read(path).map_err(Error::file(path))?;
        let (text, _, false) = encoding_rs::UTF_8.decode(&octets) else {
            return Err(unusable(path, "it is not UTF-8"));
        };
        let text = Vec::from_iter(text.trim().lines().map(str::trim_end)).join("\n");
        let html = in_box(&escape::html(&text).replace('\n', "<br>\n"));
        Ok(Self::new(html, &text, text.clone(), Vec::new()))
    }

    /// Packing finds the pictures, and gives each an id that follows from the content.
    fn from_html(path: &Path) -> Result<Self> {
        let mut packed = Vec::new();
        let omissions = Packer::new().labels(LabelMethod::Cid).date(Date::from_timestamp(0)).pack(path, &mut packed)?;
        if let Some(omission) = omissions.iter().find(|omission| omission.reason != OmissionReason::Remote) {
            return Err(unusable(path, omission));
        }
        let message = Message::parse(&packed)?;
        let page = message.resolve()?;
        let main = page.root().and_then(|root| page.document(root)).ok_or_else(|| unusable(path, "it is not HTML"))?;
        let mut pictures = Vec::new();
        for part in message.parts().filter(|part| !part.is_container() && *part != main.part) {
            let (id, name) = (part.content_id().unwrap_or_default(), part.file_name().unwrap_or_default());
            if !part.media_type().starts_with("image/") {
                return Err(unusable(path, format!("{name} is no picture; put styles into style attributes")));
            }
            pictures.push(Picture { id, name, octets: part.body().into() });
        }
        let document = &main.document;
        let text = text_of_pages(&page, &[main], Detail::Body);
        Ok(Self::new(in_box(&content_of_body(document)), &document.unstyled_text(document.whole()), text, pictures))
    }

    /// `said` is the text between the tags of `html`.
    fn new(html: String, said: &str, text: String, pictures: Vec<Picture>) -> Self {
        let added_signs = ADDED_SIGNS.chars().filter(|&sign| !said.contains(sign)).chain(['>']).collect();
        let banner = Self { html, text, letters: String::new(), added_signs, pictures };
        Self { letters: banner.letters_in(said).collect(), ..banner }
    }

    /// What stays of a copy however it is wrapped, quoted or turned from HTML into plain text and back.
    pub(super) fn letters_in(&self, text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|&letter| !letter.is_whitespace() && !self.added_signs.contains(letter))
    }
}

fn unusable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::invalid("banner", format!("{}: {cause}", path.display()))
}

fn content_of_body(document: &Document<'_>) -> String {
    let is_frame = |name: &str| matches!(name, "html" | "head" | "body" | "meta" | "title");
    let (mut tokens, mut html, mut is_in_title) = (document.tokens(), String::new(), false);
    while let Some((token, span)) = tokens.next() {
        match &token {
            Token::Start(tag) if is_frame(&tag.name) => is_in_title = tag.name == "title",
            Token::End(name) if is_frame(name) => is_in_title = false,
            Token::Doctype | Token::Unfinished => {}
            Token::Start(tag) if tag.name != "style" && !tag.is_foreign => {
                write_visible_tag(&tag.name, &tokens, &mut html)
            }
            _ if is_in_title => {}
            _ => html.push_str(&document.text()[span]),
        }
    }
    html.trim().replace('\r', "")
}

fn write_visible_tag(name: &str, tokens: &Tokenizer<'_>, html: &mut String) {
    let own = tokens.attribute("style").unwrap_or_default();
    let display = if own.contains("display") { "" } else { "display:revert!important;" };
    let _ = write!(html, "<{name} style=\"{KEEPS_VISIBLE}{display}{}\"", escape::html(&own));
    for attribute in tokens.attributes().iter().filter(|attribute| attribute.name != "style") {
        let _ = write!(html, " {}=\"{}\"", attribute.name, escape::html(&tokens.value(attribute)));
    }
    html.push('>');
}

fn in_box(content: &str) -> String {
    let mut html = format!("<div class=\"mhtml-banner\" style=\"{KEEPS_VISIBLE}display:block!important;clear:both\">");
    for letter in content.chars() {
        let _ = if letter.is_ascii() { html.write_char(letter) } else { write!(html, "&#{};", u32::from(letter)) };
    }
    html + "</div>"
}
