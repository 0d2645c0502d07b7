//! The state of one output file, and the documents that are written inside it.

use std::io::Write;

use foldhash::HashMap;

use super::Converter;
use super::page::{Embedding, Role};
use super::tabs::Tabs;
use crate::diag::{Error, Limit, Result};
use crate::html::{Escape, Sink};
use crate::layout::{FileCopies, Layout};
use crate::mime::{Budget, Part};
use crate::resolve::{Page, ResolvedDocument};
use crate::scan::Syntax;

/// The URLs of the parts that are stored on their own, by index.
#[derive(Default)]
pub(super) struct Addresses {
    /// For links, which get a page or stylesheet as it is rewritten.
    pub(super) linked: HashMap<usize, String>,
    /// For the list of attachments, which gets the sender's own octets.
    pub(super) attached: HashMap<usize, String>,
}

pub(super) struct Exporter<'p> {
    pub(super) options: &'p Converter,
    pub(super) page: &'p Page<'p>,
    pub(super) sink: Sink<'p>,
    /// `None` in a single file, and inside a `data:` URL, from where no file can be reached.
    pub(super) addresses: Option<&'p Addresses>,
    /// The documents being written, outermost first.
    pub(super) open: Vec<usize>,
    pub(super) tabs: Tabs<'p>,
    /// Whether each page is small enough for a URL.
    pub(super) fits_in_url: HashMap<usize, bool>,
    pub(super) copies: FileCopies,
}

impl<'p> Exporter<'p> {
    pub(super) fn new(
        options: &'p Converter,
        page: &'p Page<'p>,
        addresses: Option<&'p Addresses>,
        budget: &'p Budget,
        out: &'p mut dyn Write,
    ) -> Self {
        let (open, tabs, fits_in_url, copies) = Default::default();
        Self { options, page, sink: Sink::new(out, page.message(), budget), addresses, open, tabs, fits_in_url, copies }
    }

    /// Writes the file that a reader opens. Returns how much of the output limit is left.
    pub(super) fn write_index(mut self, layout: &'p Layout<'p>) -> Result<()> {
        if self.addresses.is_none() {
            self.tabs = Tabs::find(self.page);
        }
        self.write_message(&layout.blocks, true, Embedding::File)?;
        self.sink.flush()
    }

    /// Writes a frame, stylesheet or SVG as a file of its own, within the `left` bytes that earlier files have left.
    pub(super) fn write_file(mut self, resolved: &'p ResolvedDocument<'p>) -> Result<()> {
        match resolved.document.syntax {
            Syntax::Css => self.sink.write("@charset \"utf-8\";")?,
            // A picture can load nothing, not even the file beside it.
            Syntax::Svg => self.addresses = None,
            Syntax::Html | Syntax::Xhtml => {}
        }
        self.write_document(resolved, Embedding::File, &Default::default())?;
        self.sink.flush()
    }

    pub(super) fn address(&self, part: Part<'_>) -> Option<&'p str> {
        self.addresses?.linked.get(&part.key()).map(String::as_str)
    }

    /// The document in `part`, unless the part can be copied as it is.
    pub(super) fn rewritten(page: &'p Page<'p>, part: Part<'_>) -> Option<&'p ResolvedDocument<'p>> {
        let needs_work = |resolved: &&ResolvedDocument<'_>| {
            resolved.document.syntax != Syntax::Svg
                || resolved.links().any(|link| link.kind().is_resource() && link.other_part().is_some())
        };
        page.document(part).filter(needs_work)
    }

    /// Runs `write` with `part` marked as open. A part that is open already is a cycle, and writes nothing.
    pub(super) fn inside(&mut self, part: Part<'_>, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.open.contains(&part.key()) { Ok(()) } else { self.deeper(part, part.raw_body().len(), write) }
    }

    /// Runs `write` on `len` bytes of `part`, one level further in.
    pub(super) fn deeper(
        &mut self,
        part: Part<'_>,
        len: usize,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let most = self.page.message().limits().document_nesting();
        if self.open.len() > most {
            return Err(Error::limit(Limit::Nesting, most, part.id()));
        }
        // Opening a document is work even if it is empty.
        self.sink.budget.spend(if self.open.is_empty() { 0 } else { 256 + len })?;
        self.open.push(part.key());
        write(self)?;
        self.open.pop();
        Ok(())
    }

    pub(super) fn escaped(&mut self, escape: Escape, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let addresses = self.addresses;
        self.addresses = addresses.filter(|_| escape == Escape::Attribute);
        self.sink.push(escape);
        write(self)?;
        self.sink.pop();
        self.addresses = addresses;
        Ok(())
    }

    /// `shared` is what the page around a stylesheet has defined.
    pub(super) fn write_document(
        &mut self,
        resolved: &'p ResolvedDocument<'p>,
        embedding: Embedding,
        shared: &crate::html::repeats::SharedPictures<'p>,
    ) -> Result<()> {
        let text = resolved.document.text();
        // The text is UTF-8 now, whatever it says of itself.
        let skip = |opening: &str, closing: &str| {
            text.starts_with(opening).then(|| text.find(closing).map(|at| at + closing.len())).flatten()
        };
        self.inside(resolved.part, |this| match resolved.document.syntax {
            Syntax::Html | Syntax::Xhtml => this.write_page(resolved, 0..text.len(), embedding, Role::Frame),
            Syntax::Css => this.write_stylesheet(resolved, skip("@charset", ";").unwrap_or(0), shared),
            Syntax::Svg => {
                this.write_spliced(resolved, skip("<?xml ", "?>").unwrap_or(0)..text.len(), &Default::default())
            }
        })
    }

    pub(super) fn write_data_url(
        &mut self,
        part: Part<'p>,
        escape: Escape,
        shared: &crate::html::repeats::SharedPictures<'p>,
    ) -> Result<()> {
        let Some(resolved) = Self::rewritten(self.page, part) else {
            return self.sink.write_data_url(part, &part.detected_media_type());
        };
        self.sink.write(match resolved.document.syntax {
            Syntax::Css => "data:text/css;charset=utf-8,",
            Syntax::Svg => "data:image/svg+xml;charset=utf-8,",
            Syntax::Html | Syntax::Xhtml => "data:text/html;charset=utf-8,",
        })?;
        self.escaped(escape, |this| this.write_document(resolved, Embedding::DataUrl, shared))
    }

    /// Writes the URL of a part between double quotes of ours.
    pub(super) fn write_part_url(&mut self, part: Part<'p>) -> Result<()> {
        match self.address(part) {
            Some(address) => self.sink.write(&crate::codec::escape::html(address)),
            None => self.write_data_url(part, Escape::QuotedUrl, &Default::default()),
        }
    }

    pub(super) fn policy(&self) -> String {
        let files = if self.addresses.is_some() { " 'self'" } else { "" };
        let network = if self.options.allow_network { " http: https:" } else { "" };
        let sources = format!("data:{files}{network}");
        let scripts =
            if self.options.allow_scripts { &format!("{sources} 'unsafe-inline' 'unsafe-eval'") } else { "'none'" };
        let forms = if self.options.allow_network { "" } else { "; form-action 'none'" };
        format!(
            "default-src {sources}; style-src {sources} 'unsafe-inline'; script-src {scripts}; base-uri 'none'{forms}"
        )
    }
}
