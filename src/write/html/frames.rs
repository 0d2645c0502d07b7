//! Pages inside pages.
//!
//! `srcdoc` takes any size, but is never in quirks mode and is not defined for `<frame>`. A `data:` URL is both, but
//! Chromium loads none over 2 MiB. So each is used where it is right.

use std::cell::RefCell;

use foldhash::HashMap;

use super::links::LinkWriter;
use super::output::{Embedding, Output};
use super::urls::rewritten;
use crate::base::codec::escape::html;
use crate::base::diag::Result;
use crate::page::resolve::{Link, Page, ResolvedDocument};
use crate::write::markup::Escape;
use crate::write::markup::repeats::SharedPictures;

const LONGEST_URL: usize = 1_900_000;

/// Whether each page is small enough for a URL, by its key.
#[derive(Default)]
pub(super) struct UrlSizes(RefCell<HashMap<usize, bool>>);

impl UrlSizes {
    /// Adds up the page and all that it embeds, each time that it does, until the sum is too large.
    fn fits<'p>(&self, page: &'p Page<'p>, resolved: &'p ResolvedDocument<'p>) -> bool {
        *self.0.borrow_mut().entry(resolved.part.key()).or_insert_with(|| {
            let (mut size, mut pending) = (0, vec![resolved.part]);
            while let Some(part) = pending.pop().filter(|_| size <= LONGEST_URL) {
                let Some(resolved) = rewritten(page, part) else {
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

#[derive(Clone, Copy)]
pub(super) struct FrameWriter<'a, 'p> {
    pub(super) links: LinkWriter<'a, 'p>,
    pub(super) sizes: &'a UrlSizes,
}

impl<'p> FrameWriter<'_, 'p> {
    /// Writes the attributes that give a frame its content.
    pub(super) fn write_source(
        self,
        out: &mut Output<'p>,
        element: &str,
        link: Link<'p>,
        has_srcdoc: bool,
    ) -> Result<()> {
        let urls = self.links.urls;
        let is_cycle = link.target().is_some_and(|target| out.is_inside(target));
        if has_srcdoc || is_cycle || !urls.is_loadable(link) {
            // A blocked frame would show the browser's error page.
            let url = link.absolute_url().unwrap_or(link.text().into());
            return out.write(&format!(" data-mhtml-src=\"{}\"", html(&url)));
        }
        let framed = link.target().and_then(|target| urls.page.html_document(target));
        if let Some(framed) = framed.filter(|framed| out.address(framed.part).is_none()) {
            let prefers_url = element == "frame" || (urls.tabs.is_empty() && !has_doctype(framed));
            if !(prefers_url && self.sizes.fits(urls.page, framed)) {
                self.write_srcdoc(out, framed)?;
                // Chromium reads srcdoc on a <frame> too; the browsers that do not have no limit on URLs.
                if element != "frame" {
                    return Ok(());
                }
            }
        }
        out.write(" src=\"")?;
        self.links.write_quoted_url(out, link, Escape::QuotedUrl, &SharedPictures::new())?;
        out.write("\"")
    }

    pub(super) fn write_srcdoc(self, out: &mut Output<'p>, resolved: &'p ResolvedDocument<'p>) -> Result<()> {
        srcdoc(out, |out| self.links.write_document(out, resolved, Embedding::Srcdoc, &SharedPictures::new()))
    }

    /// Writes a `srcdoc` of the page's own again, with the changes that any page gets.
    pub(super) fn write_inline_frame(self, out: &mut Output<'p>, resolved: &'p ResolvedDocument<'p>) -> Result<()> {
        out.deeper(resolved.part, resolved.document.text().len(), |out| {
            srcdoc(out, |out| self.links.documents.write(out, resolved, Embedding::Srcdoc, &SharedPictures::new()))
        })
    }
}

/// Writes a `srcdoc` attribute with what `write` gives.
fn srcdoc<'p>(out: &mut Output<'p>, write: impl FnOnce(&mut Output<'p>) -> Result<()>) -> Result<()> {
    out.write(" srcdoc=\"")?;
    out.escaped(Escape::Attribute, write)?;
    out.write("\"")
}

/// Whether the page begins with `<!DOCTYPE html>`. Longer doctypes may ask for some of the quirks.
fn has_doctype(resolved: &ResolvedDocument<'_>) -> bool {
    resolved.document.doctype().is_some_and(|doctype| doctype.len() < 20)
}
