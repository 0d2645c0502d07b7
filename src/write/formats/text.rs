use super::writer::{Content, Origin, Target, Writer, Written};
use crate::base::diag::Result;
use crate::write::html::Converter;

pub(super) struct Text(pub(super) Converter);

impl Writer for Text {
    fn extension(&self) -> Option<&'static str> {
        Some("txt")
    }

    fn write(&self, content: &Content<'_>, _: Origin<'_>, target: Target<'_>) -> Result<Written> {
        self.0.write_text(content.page()?, target.into_file()?).map(|()| Written::default())
    }
}
