//! Options as JSON. bindings/c/README.md lists them.

use std::collections::BTreeMap;

use base64::Engine;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::owned::OwnedMessage;
use crate::base::diag::{Error, Limits, Result};
use crate::edit::compose::Composer;
use crate::message::mime::Date;
use crate::page::resolve::MatchLevel;
use crate::write::html::Converter;
use crate::write::safe_view::Renderer;

/// No text at all stands for the defaults.
pub(super) fn read<T: DeserializeOwned + Default>(json: &str) -> Result<T> {
    if json.trim().is_empty() {
        return Ok(T::default());
    }
    serde_json::from_str(json).map_err(|cause| Error::invalid("options", cause.to_string()))
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Parsing {
    r#match: Option<String>,
    limits: BTreeMap<String, usize>,
}

impl OwnedMessage {
    /// Like [`new`](Self::new), with the level and the limits in `options`.
    pub fn with_options(bytes: Vec<u8>, options: &str) -> Result<Self> {
        let options: Parsing = read(options)?;
        let level = options.r#match.map_or(Ok(MatchLevel::default()), |name| name.parse())?;
        let mut limits = Limits::default();
        for (name, value) in options.limits {
            limits = limits.with(name.parse()?, value);
        }
        if limits.time.is_some() && cfg!(all(target_family = "wasm", target_os = "unknown")) {
            return Err(Error::invalid("limit", "there is no clock for max-time"));
        }
        Self::new("the message", bytes, level, limits)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Viewing {
    fragment: Option<String>,
    color_scheme: Option<String>,
    fold_quotes: bool,
    prefer_text: bool,
    header_block: bool,
    attachment_list: bool,
}

/// A renderer that lacks only the caller's functions.
pub fn renderer(options: &str) -> Result<Renderer<'static>> {
    let options: Viewing = read(options)?;
    let mut renderer = Renderer::new().fold_quotes(options.fold_quotes).prefer_text(options.prefer_text);
    if let Some(prefix) = options.fragment {
        renderer = renderer.fragment(prefix);
    }
    if let Some(scheme) = options.color_scheme {
        renderer = renderer.color_scheme(scheme.parse()?);
    }
    Ok(renderer.header_block(options.header_block).attachment_list(options.attachment_list))
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Converting {
    safe: bool,
    allow_scripts: bool,
    allow_network: bool,
    header_block: Option<bool>,
}

impl Converting {
    pub(super) fn converter(self) -> Converter {
        let converter =
            Converter::new().safe(self.safe).allow_scripts(self.allow_scripts).allow_network(self.allow_network);
        self.header_block.into_iter().fold(converter, Converter::header_block)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Checking {
    pub(super) notes: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Reading {
    pub(super) form: TextForm,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum TextForm {
    #[default]
    Body,
    New,
    Preview,
    Document,
    Markdown,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Composing {
    from: String,
    to: Vec<String>,
    cc: Vec<String>,
    text: Option<String>,
    html: Option<String>,
    attachments: Vec<File>,
    keep_remote: bool,
    date: Option<String>,
    /// In seconds since 1970.
    now: Option<i64>,
    pub(super) all: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    name: String,
    base64: String,
}

impl Composing {
    pub(super) fn composer(self) -> Result<Composer> {
        let mut composer = Composer::new(self.from).keep_remote(self.keep_remote);
        composer = self.to.into_iter().fold(composer, Composer::to);
        composer = self.cc.into_iter().fold(composer, Composer::cc);
        composer = match (self.text, self.html) {
            (Some(_), Some(_)) => return Err(Error::invalid("options", "give text or html, not both")),
            (None, Some(html)) => composer.html(html),
            (text, None) => composer.text(text.unwrap_or_default()),
        };
        for File { name, base64 } in self.attachments {
            let content = base64::prelude::BASE64_STANDARD.decode(base64);
            let content = content.map_err(|cause| Error::invalid("attachment", format!("{name:?}: {cause}")))?;
            composer = composer.attach(name, content);
        }
        if let Some(date) = self.date {
            composer = composer.date(date.parse()?);
        }
        composer.now = self.now.map(Date::from_timestamp);
        Ok(composer)
    }
}
