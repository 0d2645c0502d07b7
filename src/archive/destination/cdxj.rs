//! The index of a WACZ: [CDXJ](https://specs.webrecorder.net/cdxj/0.1.0/) in compressed blocks, of which a replay tool
//! loads only the one that it needs.

use std::io::{self, Write};
use std::ops::Range;

use flate2::Compression;
use flate2::write::GzEncoder;
use percent_encoding::{CONTROLS, percent_encode};
use serde_json::json;

use super::warc_reader::Resource;
use crate::base::codec::sha256;
use crate::base::uri;

const LINES_IN_A_BLOCK: usize = 1024;

#[derive(Default)]
pub(super) struct Index {
    lines: Vec<String>,
}

impl Index {
    /// `span` is where the record stands in the WARC file called `file`. Only web addresses can be replayed.
    pub(super) fn add(&mut self, record: &Resource, file: &str, span: Range<u64>) {
        let Some(key) = key_of(&record.url) else { return };
        let timestamp = record.date.replace(|letter: char| !letter.is_ascii_digit(), "");
        let facts = json!({
            "url": record.url, "mime": record.media_type, "status": "200", "digest": record.digest,
            "length": (span.end - span.start).to_string(), "offset": span.start.to_string(), "filename": file,
        });
        self.lines.push(format!("{key} {timestamp} {facts}\n"));
    }

    /// The blocks, which go into the file called `name`, and the index of those.
    pub(super) fn finish(mut self, name: &str) -> io::Result<(Vec<u8>, Vec<u8>)> {
        self.lines.sort_unstable();
        let (mut blocks, mut firsts) = (Vec::new(), Vec::new());
        writeln!(firsts, "!meta 0 {}", json!({ "format": "cdxj-gzip-1.0", "filename": name }))?;
        for lines in self.lines.chunks(LINES_IN_A_BLOCK) {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
            encoder.write_all(lines.concat().as_bytes())?;
            let (block, first) = (encoder.finish()?, lines[0].split(" {").next().unwrap_or_default());
            let digest = format!("sha256:{}", sha256::of(&[&block]));
            writeln!(firsts, "{first} {}", json!({ "offset": blocks.len(), "length": block.len(), "digest": digest }))?;
            blocks.extend(block);
        }
        Ok((blocks, firsts))
    }
}

/// The SURT of a URL, as pywb computes it to look a record up.
pub(super) fn key_of(url: &str) -> Option<String> {
    let url = url::Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let tidied = |text: &str| {
        let escaped_again =
            |octets: &[u8]| percent_encode(octets, const { &CONTROLS.add(b' ').add(b'#').add(b'%') }).to_string();
        let mut octets = text.as_bytes().to_vec();
        for _ in 0..4 {
            octets = uri::unescape(&octets).into_owned();
        }
        escaped_again(&octets).to_ascii_lowercase()
    };
    let mut labels = Vec::from_iter(url.host_str()?.trim_end_matches('.').split('.'));
    if labels.len() > 1
        && labels[0].strip_prefix("www").is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_digit()))
    {
        labels.remove(0);
    }
    labels.reverse();
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    let (path, query) = (tidied(url.path()), tidied(url.query().unwrap_or_default()));
    let steps = Vec::from_iter(path.split('/').filter(|step| !step.is_empty()));
    let mut arguments = Vec::from_iter(query.split('&'));
    arguments.sort_by_key(|argument| argument.split_once('=').unwrap_or((argument, "")));
    let query = if query.is_empty() { query.clone() } else { format!("?{}", arguments.join("&")) };
    Some(format!("{}{port})/{}{query}", labels.join(","), steps.join("/")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn keys_are_those_of_pywb() {
        for (url, key) in [
            ("https://www2.Example.org/", "org,example)/"),
            ("http://example.org:8080/A//b/?z=1&a-b=2&a=3", "org,example:8080)/a/b?a=3&a-b=2&z=1"),
            ("https://example.org/%41%2520%C3%A9?", "org,example)/a%20%c3%a9"),
        ] {
            assert_eq!(super::key_of(url).unwrap(), key);
        }
    }
}
