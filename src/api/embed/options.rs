//! Options as JSON.
//!
//! Each struct with a comment is also a type of the JavaScript and Python packages, which tests/suite/packages.rs writes.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::base::diag::{Error, Limits, Result};
use crate::write::html::Converter;
use crate::write::safe_view::Renderer;

/// No text at all stands for the defaults.
pub(super) fn read<T: DeserializeOwned + Default>(json: &str) -> Result<T> {
    if json.trim().is_empty() {
        return Ok(T::default());
    }
    serde_json::from_str(json).map_err(|cause| Error::invalid("options", cause.to_string()))
}

/// Each is named like the command's flag, as `max-parts`.
pub type LimitsByName = BTreeMap<String, usize>;

/// The default limits, with those changed that are named.
pub fn limits(named: LimitsByName) -> Result<Limits> {
    let mut limits = Limits::default();
    for (name, value) in named {
        limits = limits.with(name.parse()?, value);
    }
    if limits.time.is_some() && cfg!(all(target_family = "wasm", target_os = "unknown")) {
        return Err(Error::invalid("limit", "there is no clock for max-time"));
    }
    Ok(limits)
}

/// How a message is read.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ParseOptions {
    /// How tolerant matching is. The default is "compatible".
    pub(super) r#match: Option<String>,
    pub(super) limits: LimitsByName,
}

/// How the safe view is made.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ViewOptions {
    /// Makes a `<div>` for your own page, with this prefix on its ids and classes, instead of a document.
    fragment: Option<String>,
    color_scheme: Option<String>,
    fold_quotes: bool,
    prefer_text: bool,
    header_block: bool,
    attachment_list: bool,
}

/// A renderer that lacks only the caller's functions.
pub fn renderer(options: &str) -> Result<Renderer<'static>> {
    let options: ViewOptions = read(options)?;
    let mut renderer = Renderer::new().fold_quotes(options.fold_quotes).prefer_text(options.prefer_text);
    if let Some(prefix) = options.fragment {
        renderer = renderer.fragment(prefix);
    }
    if let Some(scheme) = options.color_scheme {
        renderer = renderer.color_scheme(scheme.parse()?);
    }
    Ok(renderer.header_block(options.header_block).attachment_list(options.attachment_list))
}

/// How a page is written. By default it runs no script and loads nothing.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct HtmlOptions {
    /// Makes the safe view instead of keeping the sender's markup. Use it for strangers' mail.
    safe: bool,
    allow_scripts: bool,
    allow_network: bool,
    header_block: Option<bool>,
}

/// The converter that `options` describe.
pub fn converter(options: &str) -> Result<Converter> {
    let HtmlOptions { safe, allow_scripts, allow_network, header_block } = read(options)?;
    let converter = Converter::new().safe(safe).allow_scripts(allow_scripts).allow_network(allow_network);
    Ok(header_block.into_iter().fold(converter, Converter::header_block))
}

/// What is reported.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct CheckOptions {
    /// Also what is usual and harmless.
    pub(super) notes: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct TextOptions {
    pub(super) form: TextForm,
}

/// The body; that without quotations; that without signatures; 200 characters; or the whole with its header fields.
#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum TextForm {
    #[default]
    Body,
    New,
    Own,
    Preview,
    Document,
    Markdown,
}
