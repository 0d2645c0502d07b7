use super::writer::{Content, Origin, Target, Writer, Written};
use crate::base::diag::Result;
use crate::write::html::Converter;

pub(super) struct Folder(pub(super) Converter);

impl Writer for Folder {
    fn extension(&self) -> Option<&'static str> {
        None
    }

    fn write(&self, content: &Content<'_>, _: Origin<'_>, target: Target<'_>) -> Result<Written> {
        self.0.write_folder(content.page()?, target.into_folder()?).map(|()| Written::default())
    }
}
