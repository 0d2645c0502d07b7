//! A page as plain text or as Markdown.

mod markdown;
mod plain;

use std::io::Write;

use super::html::Converter;
use super::markup::Sink;
use crate::base::diag::Result;
use crate::page::resolve::Page;
use crate::reading::outline::{self, Outline};

impl Converter {
    /// Writes the header fields and the body as UTF-8 text: what a reader sees, with pictures and attachments named.
    ///
    /// # Errors
    /// As for [`write_html`](Self::write_html).
    pub fn write_text(&self, page: &Page<'_>, out: impl Write) -> Result<()> {
        self.write_outline(page, out, plain::write)
    }

    /// Like [`write_text`](Self::write_text), as Markdown with the header fields in YAML front matter. It has no HTML,
    /// and loads nothing.
    pub fn write_markdown(&self, page: &Page<'_>, out: impl Write) -> Result<()> {
        self.write_outline(page, out, markdown::write)
    }

    fn write_outline(
        &self,
        page: &Page<'_>,
        mut out: impl Write,
        write: fn(&Outline, &mut Sink<'_>) -> Result<()>,
    ) -> Result<()> {
        // Text loads nothing, and so lacks nothing that is on the web.
        let (layout, budget) = (self.clone().allow_network(true).layout(page), page.budget());
        write(&outline::outline(page, &layout, &budget)?, &mut Sink::new(&mut out, page.message(), &budget))?;
        Ok(out.flush()?)
    }
}
