//! A page as plain text or as Markdown.

mod markdown;

use std::io::{self, Write};

pub use markdown::NoteFile;

use super::html::Converter;
use super::markup::Sink;
use crate::base::diag::Result;
use crate::message::mime::Budget;
use crate::page::resolve::Page;
use crate::reading::outline::{self, Detail, Outline};

impl Converter {
    /// Writes the header fields and the body as UTF-8 text: what a reader sees, with pictures and attachments named.
    ///
    /// # Errors
    /// As for [`write_html`](Self::write_html).
    pub fn write_text(&self, page: &Page<'_>, mut out: impl Write) -> Result<()> {
        self.write_text_to(page, &mut out).map(drop)
    }

    /// Returns what it has read.
    pub(super) fn write_text_to<'p>(&self, page: &'p Page<'p>, out: &mut dyn Write) -> Result<Outline<'p>> {
        let budget = page.budget();
        let (outline, mut sink) = (self.outline(page, &budget)?, Sink::new(out, page.message(), &budget));
        outline.fields.iter().try_for_each(|(name, value)| sink.write(&format!("{name}: {value}\n")))?;
        sink.write(if outline.fields.is_empty() { "" } else { "\n" })?;
        outline.write_text(Detail::Full, |piece| sink.write(piece))?;
        sink.flush()?;
        out.flush()?;
        Ok(outline)
    }

    /// Like [`write_text`](Self::write_text), as Markdown with the header fields in YAML front matter. It has none of the
    /// sender's HTML, and loads nothing.
    pub fn write_markdown(&self, page: &Page<'_>, mut out: impl Write) -> Result<()> {
        self.write_markdown_to(page, &mut out, None).map(drop)
    }

    /// Like [`write_markdown`](Self::write_markdown), but the note shows its pictures and links its attachments. `store`
    /// saves each, and returns its URL relative to the note.
    pub fn write_note(
        &self,
        page: &Page<'_>,
        mut out: impl Write,
        mut store: impl FnMut(NoteFile<'_>) -> io::Result<String>,
    ) -> Result<()> {
        self.write_markdown_to(page, &mut out, Some(&mut store)).map(drop)
    }

    /// Returns what it has read.
    pub(super) fn write_markdown_to<'p>(
        &self,
        page: &'p Page<'p>,
        out: &mut dyn Write,
        store: Option<markdown::Store<'_>>,
    ) -> Result<Outline<'p>> {
        let budget = page.budget();
        let (outline, mut sink) = (self.outline(page, &budget)?, Sink::new(out, page.message(), &budget));
        markdown::write(&outline, store, &mut sink)?;
        sink.flush()?;
        out.flush()?;
        Ok(outline)
    }

    fn outline<'p>(&self, page: &'p Page<'p>, budget: &Budget) -> Result<Outline<'p>> {
        // Text loads nothing, and so lacks nothing that is on the web.
        outline::outline(page, &self.clone().allow_network(true).layout(page), self.main_content, budget)
    }
}
