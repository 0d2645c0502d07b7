use super::writer::{Content, Origin, Target, Writer, Written};
use crate::base::diag::Result;
use crate::write::pdf::Printer;

pub(super) struct Pdf(pub(super) Printer);

impl Writer for Pdf {
    fn extension(&self) -> Option<&'static str> {
        Some("pdf")
    }

    fn write(&self, content: &Content<'_>, _: Origin<'_>, target: Target<'_>) -> Result<Written> {
        self.0.write_pdf(content.page()?, target.into_file()?).map(|()| Written::default())
    }
}
