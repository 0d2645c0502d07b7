//! Pages inside pages.
//!
//! `srcdoc` takes any size, but is never in quirks mode and is not defined for `<frame>`. A `data:` URL is both, but
//! Chromium loads none over 2 MiB. So each is used where it is right.

use super::exporter::Exporter;
use super::page::{Embedding, Role};
use crate::codec::escape::html;
use crate::diag::Result;
use crate::html::Escape;
use crate::resolve::{Link, LinkStatus, ResolvedDocument};

const LONGEST_URL: usize = 1_900_000;

impl<'p> Exporter<'p> {
    /// Writes the attributes that give a frame its content.
    pub(super) fn write_frame_source(&mut self, element: &str, link: Link<'p>, has_srcdoc: bool) -> Result<()> {
        let is_loadable = match link.status() {
            LinkStatus::Matched => link.target().is_some_and(|target| !self.open.contains(&target.key())),
            LinkStatus::Remote => self.options.allow_network,
            status => status == LinkStatus::Inline,
        };
        if has_srcdoc || !is_loadable {
            // A blocked frame would show the browser's error page.
            return self
                .sink
                .write(&format!(" data-mhtml-src=\"{}\"", html(&link.absolute_url().unwrap_or(link.text().into()))));
        }
        let framed = link.target().and_then(|target| self.page.document(target));
        if let Some(framed) =
            framed.filter(|framed| framed.document.syntax.is_page() && self.address(framed.part).is_none())
        {
            let prefers_url = element == "frame" || (self.tabs.is_empty() && !has_doctype(framed));
            if !(prefers_url && self.fits_in_url(framed)) {
                self.write_srcdoc(framed)?;
                // Chromium reads srcdoc on a <frame> too; the browsers that do not have no limit on URLs.
                if element != "frame" {
                    return Ok(());
                }
            }
        }
        self.sink.write(" src=\"")?;
        self.write_quoted_url(link, Escape::QuotedUrl, &Default::default())?;
        self.sink.write("\"")
    }

    pub(super) fn write_srcdoc(&mut self, resolved: &'p ResolvedDocument<'p>) -> Result<()> {
        self.sink.write(" srcdoc=\"")?;
        self.escaped(Escape::Attribute, |this| this.write_document(resolved, Embedding::Srcdoc, &Default::default()))?;
        self.sink.write("\"")
    }

    /// Writes a `srcdoc` of the page's own again, with the changes that any page gets.
    pub(super) fn write_inline_frame(&mut self, resolved: &'p ResolvedDocument<'p>) -> Result<()> {
        let whole = resolved.document.whole();
        self.sink.write(" srcdoc=\"")?;
        self.deeper(resolved.part, whole.len(), |this| {
            this.escaped(Escape::Attribute, |this| this.write_page(resolved, whole, Embedding::Srcdoc, Role::Frame))
        })?;
        self.sink.write("\"")
    }

    /// Adds up the page and all that it embeds, until the sum is too large.
    fn fits_in_url(&mut self, resolved: &'p ResolvedDocument<'p>) -> bool {
        let page = self.page;
        *self.fits_in_url.entry(resolved.part.key()).or_insert_with(|| {
            let (mut size, mut pending) = (0, vec![resolved.part]);
            while let Some(part) = pending.pop().filter(|_| size <= LONGEST_URL) {
                let Some(resolved) = Self::rewritten(page, part) else {
                    size += 64 + part.raw_body().len() * 4 / 3;
                    continue;
                };
                size += 1024 + resolved.document.text().len() * 3;
                pending.extend(
                    resolved.links().filter(|link| link.kind().is_resource()).filter_map(|link| link.other_part()),
                );
            }
            size <= LONGEST_URL
        })
    }
}

/// Whether the page begins with `<!DOCTYPE html>`. Longer doctypes may ask for some of the quirks.
fn has_doctype(resolved: &ResolvedDocument<'_>) -> bool {
    resolved.document.doctype().is_some_and(|doctype| doctype.len() < 20)
}
