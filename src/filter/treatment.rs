//! What a policy wants done with a remote URL.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::pattern::Pattern;
use super::proxy::Proxy;
use super::values::List;
use crate::base::uri;

/// The key `block-remote`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Blocking {
    #[default]
    Nothing,
    Trackers,
    All,
}

impl<'de> Deserialize<'de> for Blocking {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(deserializer)? {
            toml::Value::Boolean(false) => Ok(Self::Nothing),
            toml::Value::Boolean(true) => Ok(Self::All),
            toml::Value::String(name) if name == "trackers" => Ok(Self::Trackers),
            _ => Err(D::Error::custom("block-remote must be true, false or \"trackers\"")),
        }
    }
}

/// The key `allow-remote`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "List<Pattern>")]
pub(super) struct Hosts(List<Pattern>);

impl TryFrom<List<Pattern>> for Hosts {
    type Error = String;

    fn try_from(patterns: List<Pattern>) -> Result<Self, String> {
        let is_host = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"*.-_".contains(&byte));
        match patterns.0.iter().find(|pattern| !is_host(&pattern.0)) {
            Some(Pattern(text)) => Err(format!("`{text}` is no host name in ASCII, such as *.example.org")),
            None => Ok(Self(patterns)),
        }
    }
}

impl Hosts {
    fn have(&self, url: &str) -> bool {
        let url = url::Url::parse(url).ok().filter(|url| url.username().is_empty() && url.password().is_none());
        url.is_some_and(|url| url.host_str().is_some_and(|host| self.0.matches(host.trim_end_matches('.'))))
    }
}

/// From the mildest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Treatment {
    Keep,
    Proxy,
    Block,
}

/// Something that a page loads from the network.
pub(super) struct Remote<'u> {
    pub(super) url: &'u str,
    pub(super) is_picture: bool,
    pub(super) is_tracker: bool,
    /// Clients may disagree on its host.
    pub(super) is_ambiguous: bool,
}

/// The three keys, as they are for one recipient.
#[derive(Clone, Copy)]
pub(super) struct Wishes<'c> {
    pub(super) blocking: Blocking,
    pub(super) allowed: Option<&'c Hosts>,
    pub(super) proxy: Option<&'c Proxy>,
}

impl Wishes<'_> {
    pub(super) fn treatment(&self, remote: &Remote<'_>) -> Treatment {
        if !remote.is_ambiguous && self.allowed.is_some_and(|hosts| hosts.have(remote.url)) {
            return Treatment::Keep;
        }
        if self.blocking == Blocking::All || (self.blocking == Blocking::Trackers && remote.is_tracker) {
            return Treatment::Block;
        }
        match self.proxy {
            None => Treatment::Keep,
            Some(proxy) if !remote.is_ambiguous && proxy.serves(remote.url) => Treatment::Keep,
            Some(_) if remote.is_picture && uri::has_scheme(remote.url, &["http:", "https:"]) => Treatment::Proxy,
            // Camo serves only pictures, and anything else would give the reader's address away.
            Some(_) => Treatment::Block,
        }
    }
}
