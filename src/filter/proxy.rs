//! The operator's picture proxy, with URLs signed as [Camo](https://github.com/atmos/camo#url-formats) takes them.

use std::fmt;

use hmac::{Hmac, KeyInit, Mac};
use serde::Deserialize;
use sha1::Sha1;

use crate::base::codec::hex;
use crate::base::uri;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    url: String,
    key: String,
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "Table")]
pub(super) struct Proxy {
    /// It ends in a slash.
    url: String,
    signer: Hmac<Sha1>,
}

impl TryFrom<Table> for Proxy {
    type Error = &'static str;

    fn try_from(Table { url, key }: Table) -> Result<Self, Self::Error> {
        let is_plain =
            |url: &url::Url| matches!(url.scheme(), "http" | "https") && url.query().or(url.fragment()).is_none();
        let url = url::Url::parse(&url)
            .ok()
            .filter(is_plain)
            .ok_or("the proxy's url must be like https://camo.example.org/")?;
        let signer =
            Hmac::new_from_slice(key.as_bytes()).ok().filter(|_| !key.is_empty()).ok_or("the proxy's key is empty")?;
        Ok(Self { url: format!("{}/", url.as_str().trim_end_matches('/')), signer })
    }
}

impl Proxy {
    /// Whether `url` leads through it already.
    pub(super) fn serves(&self, url: &str) -> bool {
        url.starts_with(&self.url)
    }

    pub(super) fn url_for(&self, url: &str) -> String {
        let url = uri::split_fragment(url).0;
        let digest = self.signer.clone().chain_update(url).finalize().into_bytes();
        format!("{}{}/{}", self.url, hex(&digest), hex(url.as_bytes()))
    }
}

impl fmt::Debug for Proxy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Proxy").field("url", &self.url).finish_non_exhaustive()
    }
}
