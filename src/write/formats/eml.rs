use super::writer::{Content, Origin, Target, Writer, Written};
use crate::base::diag::Result;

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
