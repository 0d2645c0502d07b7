use std::io::BufWriter;
use std::path::Path;

use super::writer::{Content, Origin, Target, Writer, Written};
use crate::base::diag::Result;
use crate::message::mime::Date;
use crate::write::html::Converter;
use crate::write::warc::WarcWriter;

pub(super) struct Warc {
    pub(super) converter: Converter,
    pub(super) gzip: bool,
}

impl Writer for Warc {
    fn extension(&self) -> Option<&'static str> {
        Some(if self.gzip { "warc.gz" } else { "warc" })
    }

    fn write(&self, content: &Content<'_>, origin: Origin<'_>, target: Target<'_>) -> Result<Written> {
        let out = BufWriter::with_capacity(128 << 10, target.into_file()?);
        let mut writer =
            WarcWriter::new(out).converter(self.converter.clone()).gzip(self.gzip).source_name(origin.name);
        if let Some(date) = origin.arrival_date.or_else(|| last_change(origin.path)) {
            writer = writer.fallback_date(date);
        }
        Ok(Written { url: Some(writer.write(content.page()?)?), ..Written::default() })
    }
}

fn last_change(path: &Path) -> Option<Date> {
    let since = path.metadata().ok()?.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    Some(Date::from_timestamp(since.as_secs() as i64))
}
