//! What the flags of `convert` mean, for one message and for a batch alike.

use std::collections::HashSet;
use std::io::{BufWriter, Write};
use std::path::Path;

use mhtml::{Converter, Date, Link, LinkStatus, Page, WarcWriter};

use crate::args::{Convert, Format, set};

impl Convert {
    pub fn output_ends_with(&self, suffix: &str) -> bool {
        self.destination.path().is_some_and(|path| path.to_string_lossy().to_ascii_lowercase().ends_with(suffix))
    }

    pub fn names_warc_file(&self) -> bool {
        self.output_ends_with(".warc") || self.is_gzipped()
    }

    pub fn is_gzipped(&self) -> bool {
        self.output_ends_with(".gz")
    }

    pub fn format(&self) -> Format {
        self.to.unwrap_or(if self.output_ends_with(".warc") || self.output_ends_with(".warc.gz") {
            Format::Warc
        } else {
            Format::Html
        })
    }

    pub fn converter(&self) -> Converter {
        let converter =
            Converter::new().safe(self.safe).allow_scripts(self.allow_scripts).allow_network(self.allow_network);
        if self.headers || self.no_headers { converter.header_block(self.headers) } else { converter }
    }

    /// `source` gives its time to a message that has no date.
    pub fn warc_writer<W: Write>(&self, out: W, source: &Path) -> WarcWriter<BufWriter<W>> {
        let modified = std::fs::metadata(source)
            .ok()
            .and_then(|found| found.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok());
        let writer = WarcWriter::new(BufWriter::with_capacity(128 << 10, out)).converter(self.converter());
        set(writer, modified.map(|since| Date::from_timestamp(since.as_secs() as i64)), WarcWriter::fallback_date)
    }
}

/// The links whose targets the message lacks, each text once for a part, and first those that are nowhere to be had.
pub fn lacking<'p>(page: &'p Page<'_>) -> Vec<Link<'p>> {
    let mut seen = HashSet::new();
    let failed = page.links().filter(|link| matches!(link.status(), LinkStatus::Missing | LinkStatus::Remote));
    let mut links: Vec<_> = failed.filter(|link| seen.insert((link.source().span().start, link.text()))).collect();
    links.sort_by_cached_key(|link| link.status() == LinkStatus::Remote);
    links
}
