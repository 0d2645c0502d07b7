use super::writer::{Origin, Target, Writer, Written};
use crate::convert::Converter;
use crate::diag::Result;
use crate::resolve::Page;

pub(super) struct Html(pub(super) Converter);

impl Writer for Html {
    fn extension(&self) -> Option<&'static str> {
        Some("html")
    }

    fn write(&self, page: &Page<'_>, _: Origin<'_>, target: Target<'_>) -> Result<Written> {
        self.0.write_html(page, target.into_file()?).map(|()| Written::default())
    }
}
