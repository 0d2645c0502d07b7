//! The JSON that the command prints. Each function writes one line; `docs/commands.md` describes the fields.

pub(crate) mod headers;
pub(crate) mod records;
pub(crate) mod view;

use std::io::Write;
use std::path::Path;

use crate::base::json_lines::{DefectRecord, Streamed, write_line};
use records::{FindingRecord, LinkRecord, PartRecord, PositionRecord, defects};
use serde::Serialize;
use serde_json::{Map, Value, json};
pub use view::write_view;

use crate::base::diag::Result;
use crate::base::uri::{UrlContext, UrlResolver};
use crate::message::mime::Message;
use crate::page::check::Finding;
use crate::page::resolve::Page;
use crate::source::MboxPosition;

/// Writes a page's root, links and defects, as `mhtml links --json` does.
pub fn write_links(page: &Page<'_>, position: Option<MboxPosition>, out: impl Write) -> Result<()> {
    #[derive(Serialize)]
    struct Record<L> {
        #[serde(flatten)]
        position: Option<PositionRecord>,
        root: Option<String>,
        links: L,
        defects: Vec<DefectRecord>,
    }
    let record = Record {
        position: position.map(Into::into),
        root: page.root().map(|root| root.id().to_string()),
        links: Streamed(page.links().map(LinkRecord::from)),
        defects: defects(page.message()),
    };
    Ok(write_line(out, &record)?)
}

/// Writes a message's parts and defects, as `mhtml parts --json` does.
pub fn write_parts(message: &Message<'_>, position: Option<MboxPosition>, out: impl Write) -> Result<()> {
    #[derive(Serialize)]
    struct Record<P> {
        #[serde(flatten)]
        position: Option<PositionRecord>,
        parts: P,
        defects: Vec<DefectRecord>,
    }
    let parts = Streamed(message.parts().map(PartRecord::from));
    Ok(write_line(out, &Record { position: position.map(Into::into), parts, defects: defects(message) })?)
}

/// Writes what a link's text becomes, as `mhtml url --json` does.
pub fn write_url(resolver: &UrlResolver, text: &str, context: UrlContext, out: impl Write) -> Result<()> {
    Ok(write_line(out, &url_record(resolver, text, context)?)?)
}

/// Like [`write_url`], with what the text becomes in every other context too, as `--explain` adds.
pub(crate) fn write_explained_url(
    resolver: &UrlResolver,
    text: &str,
    context: UrlContext,
    out: impl Write,
) -> Result<()> {
    let mut record = url_record(resolver, text, context)?;
    let url_in = |&context: &UrlContext| (context.to_string(), Value::from(resolver.resolve(text, context).ok()));
    record["contexts"] = UrlContext::ALL.iter().map(url_in).collect::<Map<_, _>>().into();
    Ok(write_line(out, &record)?)
}

fn url_record(resolver: &UrlResolver, text: &str, context: UrlContext) -> Result<Value> {
    Ok(json!({"text": text, "context": context.name(), "url": resolver.resolve(text, context)?}))
}

/// The findings of any number of messages, as `mhtml check --json` writes them.
#[derive(Debug, Default)]
pub struct CheckReport {
    findings: Vec<FindingRecord>,
    errors: Vec<String>,
}

impl CheckReport {
    /// Adds what was found in a message of the file `path`.
    pub fn add_finding(&mut self, path: &Path, position: Option<MboxPosition>, finding: Finding) {
        self.findings.push(FindingRecord::new(Some(path), position, finding));
    }

    /// Adds why a file or message could not be checked.
    pub fn add_error(&mut self, text: impl Into<String>) {
        self.errors.push(text.into());
    }

    /// Writes the report.
    pub fn write(&self, out: impl Write) -> Result<()> {
        #[derive(Serialize)]
        struct Record<'r> {
            findings: &'r [FindingRecord],
            errors: &'r [String],
        }
        Ok(write_line(out, &Record { findings: &self.findings, errors: &self.errors })?)
    }
}
