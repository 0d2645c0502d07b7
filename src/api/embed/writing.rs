//! Replies, forwards and new mail, from options as JSON. tests/suite/packages.rs makes types of these structs too.

use std::collections::BTreeMap;
use std::path::Path;

use base64::Engine;
use serde::{Deserialize, Serialize};

use super::options::{self, LimitsByName};
use crate::api::json::headers::Timestamp;
use crate::base::diag::{Error, Result};
use crate::edit::compose::Composer;
use crate::edit::pack::Packer;
use crate::message::mime::Date;
use crate::page::resolve::Page;

// The packages give these types of their own language.
type Addresses = Vec<String>;
type Fields = Vec<(String, String)>;
type Files = Vec<File>;
/// Each file in base64, by the path that links name.
type Resources = BTreeMap<String, String>;
type Mail = String;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    name: String,
    base64: String,
}

fn decoded(name: &str, base64: &str) -> Result<Vec<u8>> {
    let content = base64::prelude::BASE64_STANDARD.decode(base64);
    content.map_err(|cause| Error::invalid("attachment", format!("{name:?}: {cause}")))
}

/// What the author gives for a reply or a forward.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ComposeOptions {
    #[doc(hidden)]
    from: String,
    to: Addresses,
    cc: Addresses,
    bcc: Addresses,
    /// The default is the original's, after `Re:` or `Fwd:`.
    subject: Option<String>,
    /// Further header fields.
    headers: Fields,
    /// What the author writes. Give this or `html`, which is trusted.
    text: Option<String>,
    html: Option<String>,
    attachments: Files,
    /// Whether the original is quoted, as by default. If not, a forward has it attached.
    quote: Option<bool>,
    /// Keeps all remote pictures. By default a reply has none, and a forward lacks the trackers.
    keep_remote: bool,
    /// The default is now. With a date, the same input always gives the same message.
    date: Option<Timestamp>,
    /// In seconds since 1970, for where there is no clock.
    #[doc(hidden)]
    now: Option<i64>,
    #[doc(hidden)]
    all: bool,
}

/// A reply or a forward.
#[derive(Serialize)]
pub(super) struct ReplyRecord {
    /// Ready to send.
    #[serde(rename = "message")]
    data: Mail,
    /// The recipients who have no usable address.
    left_out: Vec<String>,
}

impl ComposeOptions {
    pub(super) fn composer(self) -> Result<Composer> {
        let mut composer = Composer::new(self.from).keep_remote(self.keep_remote).quote(self.quote.unwrap_or(true));
        composer = self.to.into_iter().fold(composer, Composer::to);
        composer = self.cc.into_iter().fold(composer, Composer::cc);
        composer = self.bcc.into_iter().fold(composer, Composer::bcc);
        composer = self.subject.into_iter().fold(composer, Composer::subject);
        composer = self.headers.into_iter().fold(composer, |composer, (name, value)| composer.header(name, value));
        composer = match (self.text, self.html) {
            (Some(_), Some(_)) => return Err(Error::invalid("options", "give text or html, not both")),
            (None, Some(html)) => composer.html(html),
            (text, None) => composer.text(text.unwrap_or_default()),
        };
        for File { name, base64 } in self.attachments {
            composer = composer.attach(&name, decoded(&name, &base64)?);
        }
        if let Some(date) = self.date {
            composer = composer.date(date.parse()?);
        }
        composer.now = self.now.map(Date::from_timestamp);
        Ok(composer)
    }

    pub(super) fn reply(self, page: &Page<'_>) -> Result<ReplyRecord> {
        let (is_to_all, composer, mut mail) = (self.all, self.composer()?, Vec::new());
        let left_out = if is_to_all { composer.reply_all(page, &mut mail) } else { composer.reply(page, &mut mail) }?;
        // A reply encodes every body, so it is text.
        let data = String::from_utf8_lossy(&mail).into();
        Ok(ReplyRecord { data, left_out: left_out.iter().map(ToString::to_string).collect() })
    }

    pub(super) fn forward_as_text(self, page: &Page<'_>) -> Result<ReplyRecord> {
        let (mut composer, mut mail) = (self.composer()?, Vec::new());
        composer.is_text = true;
        composer.forward(page, &mut mail)?;
        Ok(ReplyRecord { data: String::from_utf8_lossy(&mail).into(), left_out: Vec::new() })
    }
}

/// What is packed. With `from` and `to` it is a mail, and else a saved page.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct PackOptions {
    html: Option<String>,
    /// The files that the page links to, by their paths.
    parts: Resources,
    /// The page's address, against which its hyperlinks are made absolute.
    base: Option<String>,
    labels: Option<String>,
    from: Option<String>,
    to: Addresses,
    cc: Addresses,
    subject: Option<String>,
    /// Further header fields.
    headers: Fields,
    /// The mail's plain version. The default is the text that the page shows.
    text: Option<String>,
    attachments: Files,
    /// Packs a mail even if it lacks a picture or a stylesheet.
    allow_missing: bool,
    /// The default is now.
    date: Option<Timestamp>,
    limits: LimitsByName,
}

/// A new message.
#[derive(Serialize)]
struct PackedRecord {
    #[serde(rename = "message")]
    data: Mail,
    omissions: Vec<OmissionRecord>,
}

/// A link in `file` whose target was not packed.
#[derive(Serialize)]
struct OmissionRecord {
    file: FilePath,
    link: String,
    reason: &'static str,
}

/// A path as text.
pub type FilePath = String;

/// Packs the `html` of `options`, and returns the record as JSON.
pub fn pack(options: &str) -> Result<Vec<u8>> {
    let (packer, html) = packer(options)?;
    let html = html.ok_or_else(|| Error::invalid("options", "give html"))?;
    packed(|out| packer.pack_html(&html, out))
}

/// Like [`pack`], with files from the folder `root` too, and with the file `page` in the place of `html`.
pub fn pack_files(page: Option<&Path>, root: Option<&Path>, options: &str) -> Result<Vec<u8>> {
    let (packer, html) = packer(options)?;
    let packer = root.into_iter().fold(packer, Packer::root);
    match (page, html) {
        (Some(page), None) => packed(|out| packer.pack(page, out)),
        (None, Some(html)) => packed(|out| packer.pack_html(&html, out)),
        _ => Err(Error::invalid("options", "give either a page or html")),
    }
}

fn packer(options: &str) -> Result<(Packer, Option<String>)> {
    let given: PackOptions = options::read(options)?;
    let mut packer = Packer::new().allow_missing(given.allow_missing).limits(options::limits(given.limits)?);
    packer = given.base.into_iter().fold(packer, Packer::base);
    packer = given.from.into_iter().fold(packer, Packer::from);
    packer = given.to.into_iter().fold(packer, Packer::to);
    packer = given.cc.into_iter().fold(packer, Packer::cc);
    packer = given.subject.into_iter().fold(packer, Packer::subject);
    packer = given.text.into_iter().fold(packer, Packer::text);
    packer = given.headers.into_iter().fold(packer, |packer, (name, value)| packer.header(name, value));
    packer = given.labels.map(|name| name.parse()).transpose()?.into_iter().fold(packer, Packer::labels);
    packer = given.date.map(|date| date.parse()).transpose()?.into_iter().fold(packer, Packer::date);
    for (path, base64) in given.parts {
        packer = packer.part(&path, decoded(&path, &base64)?);
    }
    for File { name, base64 } in given.attachments {
        packer = packer.attach(&name, decoded(&name, &base64)?);
    }
    Ok((packer, given.html))
}

fn packed(pack: impl FnOnce(&mut Vec<u8>) -> Result<Vec<crate::edit::pack::Omission>>) -> Result<Vec<u8>> {
    let mut mail = Vec::new();
    let omissions = pack(&mut mail)?.into_iter().map(|omission| OmissionRecord {
        file: omission.file.display().to_string(),
        link: omission.link,
        reason: omission.reason.name(),
    });
    // Every body and label is encoded, so it is text.
    super::as_json(&PackedRecord { omissions: omissions.collect(), data: String::from_utf8_lossy(&mail).into() })
}
