//! Writes links: a new URL in place of the old one, or a whole part as a `data:` URL.

use std::ops::Range;

use super::output::{Embedding, Output};
use super::urls::{NewUrl, Urls, rewritten};
use crate::base::codec::escape::html;
use crate::base::diag::Result;
use crate::message::mime::Part;
use crate::page::resolve::{Link, ResolvedDocument};
use crate::page::rewrite::escape_for;
use crate::page::scan::Syntax;
use crate::write::markup::Escape;
use crate::write::markup::repeats::{self, SharedPictures};

/// The way back from a link to the writer of the document that it embeds.
pub(super) trait WriteDocument<'p> {
    /// `shared` is what the page around a stylesheet has defined.
    fn write(
        &self,
        out: &mut Output<'p>,
        resolved: &'p ResolvedDocument<'p>,
        embedding: Embedding,
        shared: &SharedPictures<'p>,
    ) -> Result<()>;
}

#[derive(Clone, Copy)]
pub(super) struct LinkWriter<'a, 'p> {
    pub(super) urls: &'a Urls<'p>,
    pub(super) documents: &'a dyn WriteDocument<'p>,
}

impl<'p> LinkWriter<'_, 'p> {
    /// Writes a part's document, unless that would be inside itself.
    pub(super) fn write_document(
        self,
        out: &mut Output<'p>,
        resolved: &'p ResolvedDocument<'p>,
        embedding: Embedding,
        shared: &SharedPictures<'p>,
    ) -> Result<()> {
        out.inside(resolved.part, |out| self.documents.write(out, resolved, embedding, shared))
    }

    pub(super) fn write_data_url(
        self,
        out: &mut Output<'p>,
        part: Part<'p>,
        escape: Escape,
        shared: &SharedPictures<'p>,
    ) -> Result<()> {
        let Some(resolved) = rewritten(self.urls.page, part) else {
            return out.sink.write_data_url(part, &part.detected_media_type());
        };
        out.write(match resolved.document.syntax {
            Syntax::Css => "data:text/css;charset=utf-8,",
            Syntax::Svg => "data:image/svg+xml;charset=utf-8,",
            Syntax::Html | Syntax::Xhtml => "data:text/html;charset=utf-8,",
        })?;
        out.escaped(escape, |out| self.write_document(out, resolved, Embedding::DataUrl, shared))
    }

    /// Writes the URL of a part between double quotes of ours.
    pub(super) fn write_part_url(self, out: &mut Output<'p>, part: Part<'p>) -> Result<()> {
        match out.address(part) {
            Some(address) => out.write(&html(address)),
            None => self.write_data_url(out, part, Escape::QuotedUrl, &SharedPictures::new()),
        }
    }

    pub(super) fn write_quoted_url(
        self,
        out: &mut Output<'p>,
        link: Link<'p>,
        escape: Escape,
        shared: &SharedPictures<'p>,
    ) -> Result<()> {
        match self.urls.new_url(out, link) {
            NewUrl::Unchanged => out.write(&html(link.text())),
            NewUrl::Text(url) => out.write(&html(&url)),
            NewUrl::Embedded(part) => {
                self.write_data_url(out, part, escape, shared)?;
                out.write(&html(link.fragment()))
            }
        }
    }

    /// Writes `range` of a document with `edits`, which are in order, and with its links replaced between them.
    pub(super) fn write_edited(
        self,
        out: &mut Output<'p>,
        resolved: &'p ResolvedDocument<'p>,
        range: Range<usize>,
        edits: &[(Range<usize>, &str)],
        shared: &SharedPictures<'p>,
    ) -> Result<()> {
        let mut copied = range.start;
        for (replaced, new) in edits {
            if replaced.start >= copied {
                self.write_spliced(out, resolved, copied..replaced.start, shared)?;
                out.write(new)?;
                copied = replaced.end;
            }
        }
        self.write_spliced(out, resolved, copied..range.end, shared)
    }

    /// Writes a stylesheet from `start`. An optional font is used only if it is ready at once, which one in a `data:` URL
    /// is not, although it is as near as a font can be.
    pub(super) fn write_stylesheet(
        self,
        out: &mut Output<'p>,
        resolved: &'p ResolvedDocument<'p>,
        mut start: usize,
        shared: &SharedPictures<'p>,
    ) -> Result<()> {
        const OPTIONAL: &str = "font-display: optional";
        let text = resolved.document.text();
        for at in memchr::memmem::find_iter(text.as_bytes(), OPTIONAL) {
            let last_site =
                resolved.document.sites_in(&(start..at)).next_back().map(|site| &resolved.document.sites[site]);
            if at >= start && last_site.is_none_or(|site| site.range.end <= at) {
                self.write_spliced(out, resolved, start..at, shared)?;
                out.write("font-display: block")?;
                start = at + OPTIONAL.len();
            }
        }
        self.write_spliced(out, resolved, start..text.len(), shared)
    }

    /// Writes `range` of a document with its links replaced where they stand, whatever quotes are around them.
    pub(super) fn write_spliced(
        self,
        out: &mut Output<'p>,
        resolved: &'p ResolvedDocument<'p>,
        range: Range<usize>,
        shared: &SharedPictures<'p>,
    ) -> Result<()> {
        let text = resolved.document.text();
        let mut copied = range.start;
        for link in resolved.links_in(&range) {
            let site = link.site();
            if let Some((function, property)) = repeats::as_property(link, copied..range.end, shared) {
                out.write(&text[copied..function.start])?;
                out.write(&property)?;
                copied = function.end;
                continue;
            }
            let new_url = self.urls.new_url(out, link);
            if matches!(new_url, NewUrl::Unchanged) {
                continue;
            }
            out.write(&text[copied..site.range.start])?;
            copied = site.range.end;
            match new_url {
                NewUrl::Embedded(part) => {
                    self.write_data_url(out, part, Escape::BareUrl, shared)?;
                    out.write(&escape_for(site, link.fragment()))?;
                }
                NewUrl::Text(url) => out.write(&escape_for(site, &url))?,
                NewUrl::Unchanged => {}
            }
        }
        out.write(&text[copied..range.end])
    }
}
