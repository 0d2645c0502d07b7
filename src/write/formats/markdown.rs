use super::writer::{Content, Origin, Target, Writer, Written};
use crate::base::diag::Result;
use crate::write::html::Converter;

pub(super) struct Markdown(pub(super) Converter);

impl Writer for Markdown {
    fn extension(&self) -> Option<&'static str> {
        Some("md")
    }

    fn write(&self, content: &Content<'_>, _: Origin<'_>, target: Target<'_>) -> Result<Written> {
        self.0.write_markdown(content.page()?, target.into_file()?).map(|()| Written::default())
    }
}
