use super::writer::{Content, Origin, Target, Writer, Written};
use crate::base::diag::Result;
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
