//! A page, stylesheet or SVG, wherever it is embedded.

use super::frames::{FrameWriter, UrlSizes};
use super::links::{LinkWriter, WriteDocument};
use super::options::Converter;
use super::output::{Embedding, Output};
use super::page::{self, Role};
use super::tabs::Tabs;
use super::urls::Urls;
use crate::base::diag::Result;
use crate::page::resolve::{Page, ResolvedDocument};
use crate::page::scan::Syntax;
use crate::write::markup::repeats::SharedPictures;

/// Writes the documents of one output file.
pub(super) struct DocumentWriter<'p> {
    urls: Urls<'p>,
    sizes: UrlSizes,
}

impl<'p> DocumentWriter<'p> {
    pub(super) fn new(urls: Urls<'p>) -> Self {
        Self { urls, sizes: UrlSizes::default() }
    }

    pub(super) fn links(&self) -> LinkWriter<'_, 'p> {
        LinkWriter { urls: &self.urls, documents: self }
    }

    pub(super) fn frames(&self) -> FrameWriter<'_, 'p> {
        FrameWriter { links: self.links(), sizes: &self.sizes }
    }
}

impl<'p> WriteDocument<'p> for DocumentWriter<'p> {
    fn write(
        &self,
        out: &mut Output<'p>,
        resolved: &'p ResolvedDocument<'p>,
        embedding: Embedding,
        shared: &SharedPictures<'p>,
    ) -> Result<()> {
        let text = resolved.document.text();
        // The text is UTF-8 now, whatever it says of itself.
        let after = |opening: &str, closing: &str| {
            let declaration = text.strip_prefix(opening).and_then(|rest| rest.split_once(closing));
            declaration.map_or(0, |(_, rest)| text.len() - rest.len())
        };
        match resolved.document.syntax {
            Syntax::Html | Syntax::Xhtml => page::write(self.frames(), out, resolved, embedding, Role::alone()),
            Syntax::Css => self.links().write_stylesheet(out, resolved, after("@charset", ";"), shared),
            Syntax::Svg => {
                self.links().write_spliced(out, resolved, after("<?xml ", "?>")..text.len(), &SharedPictures::new())
            }
        }
    }
}

/// Writes a frame, stylesheet or SVG as a file of its own.
pub(in crate::write) fn write_file<'p>(
    options: &'p Converter,
    page: &'p Page<'p>,
    resolved: &'p ResolvedDocument<'p>,
    mut out: Output<'p>,
) -> Result<()> {
    match resolved.document.syntax {
        Syntax::Css => out.write("@charset \"utf-8\";")?,
        // A picture can load nothing, not even the file beside it.
        Syntax::Svg => out = out.without_addresses(),
        Syntax::Html | Syntax::Xhtml => {}
    }
    let documents = DocumentWriter::new(Urls::new(options, page, Tabs::default()));
    documents.links().write_document(&mut out, resolved, Embedding::File, &SharedPictures::new())?;
    out.sink.flush()
}
