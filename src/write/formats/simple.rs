//! The formats whose writer is one call.

use std::io::BufWriter;

use super::companions::Companions;
use super::writer::{Content, Origin, Target, Writer, Written};
use crate::base::diag::Result;
use crate::reading::outline::Outline;
use crate::write::html::Converter;

pub(super) struct Html(pub(super) Converter);

impl Writer for Html {
    fn extension(&self) -> Option<&'static str> {
        Some("html")
    }

    fn write(&self, content: &Content<'_>, _: Origin<'_>, target: Target<'_>) -> Result<Written> {
        self.0.write_html(content.page()?, target.into_file()?).map(|()| Written::default())
    }
}

pub(super) struct Folder(pub(super) Converter);

impl Writer for Folder {
    fn extension(&self) -> Option<&'static str> {
        None
    }

    fn write(&self, content: &Content<'_>, _: Origin<'_>, target: Target<'_>) -> Result<Written> {
        self.0.write_folder(content.page()?, target.into_folder()?).map(|()| Written::default())
    }
}

pub(super) struct Mhtml(pub(super) Converter);

impl Writer for Mhtml {
    fn extension(&self) -> Option<&'static str> {
        Some("mhtml")
    }

    fn write(&self, content: &Content<'_>, _: Origin<'_>, target: Target<'_>) -> Result<Written> {
        self.0.write_mhtml(content.page()?, BufWriter::new(target.into_file()?)).map(|()| Written::default())
    }
}

pub(super) struct Text(pub(super) Converter);

impl Writer for Text {
    fn extension(&self) -> Option<&'static str> {
        Some("txt")
    }

    fn write(&self, content: &Content<'_>, origin: Origin<'_>, target: Target<'_>) -> Result<Written> {
        self.0.write_text_to(content.page()?, target.into_file()?).map(|outline| with_words(outline, origin))
    }
}

pub(super) struct Markdown(pub(super) Converter);

impl Writer for Markdown {
    fn extension(&self) -> Option<&'static str> {
        Some("md")
    }

    fn write(&self, content: &Content<'_>, origin: Origin<'_>, target: Target<'_>) -> Result<Written> {
        let (page, out) = (content.page()?, target.into_file()?);
        let Some(mut companions) = origin.staging.map(Companions::new) else {
            return self.0.write_markdown_to(page, out, None).map(|outline| with_words(outline, origin));
        };
        let outline = self.0.write_markdown_to(page, out, Some(&mut |file| companions.store(&file)))?;
        Ok(Written { companions: companions.files, ..with_words(outline, origin) })
    }
}

fn with_words(outline: Outline<'_>, origin: Origin<'_>) -> Written {
    Written { words_of_html: origin.is_archived.then(|| outline.into_words_of_html()).flatten(), ..Written::default() }
}

#[cfg(feature = "pdf")]
pub(super) struct Pdf(pub(super) crate::write::pdf::Printer);

#[cfg(feature = "pdf")]
impl Writer for Pdf {
    fn extension(&self) -> Option<&'static str> {
        Some("pdf")
    }

    fn write(&self, content: &Content<'_>, _: Origin<'_>, target: Target<'_>) -> Result<Written> {
        let notice = self.0.write_with_notice(content.page()?, target.into_file()?)?;
        Ok(Written { notice, ..Written::default() })
    }
}

pub(super) struct Eml;

impl Writer for Eml {
    fn extension(&self) -> Option<&'static str> {
        Some("eml")
    }

    fn write(&self, content: &Content<'_>, _: Origin<'_>, target: Target<'_>) -> Result<Written> {
        let out = target.into_file()?;
        out.write_all(&content.message.original())?;
        out.flush()?;
        Ok(Written::default())
    }

    fn copies(&self) -> bool {
        true
    }
}

/// The message as a server stores it, where a byte order mark or a `From ` line would stand in the header's way.
pub(super) struct Delivered;

impl Writer for Delivered {
    fn extension(&self) -> Option<&'static str> {
        Some("eml")
    }

    fn write(&self, content: &Content<'_>, _: Origin<'_>, target: Target<'_>) -> Result<Written> {
        let (message, out) = (content.message, target.into_file()?);
        out.write_all(&message.input()[message.top().span().start..])?;
        out.flush()?;
        Ok(Written::default())
    }

    fn copies(&self) -> bool {
        true
    }
}
