//! The entry of a message in a replay tool's list of pages. ReplayWeb.page reads it from the `warcinfo` record.

use serde::{Deserialize, Serialize};

const FIELD: &str = "json-metadata: ";

#[derive(Serialize, Deserialize)]
pub(crate) struct ListedPage {
    pub(crate) url: String,
    /// Fourteen digits, from the year to the second.
    pub(crate) timestamp: String,
    pub(crate) title: String,
}

#[derive(Serialize, Deserialize)]
struct Metadata {
    pages: [ListedPage; 1],
}

impl ListedPage {
    /// The block of a `warcinfo` record.
    pub(super) fn into_info(self) -> String {
        let (version, json) = (env!("CARGO_PKG_VERSION"), serde_json::to_string(&Metadata { pages: [self] }));
        format!("software: mhtml/{version}\r\nformat: WARC File Format 1.1\r\n{FIELD}{}\r\n", json.unwrap_or_default())
    }

    pub(crate) fn from_info(block: &[u8]) -> Option<Self> {
        let json = str::from_utf8(block).ok()?.lines().find_map(|line| line.strip_prefix(FIELD))?;
        serde_json::from_str(json).ok().map(|Metadata { pages: [page] }| page)
    }
}
