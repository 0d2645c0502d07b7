//! What a wrapping holds, as MIME.

mod signed;
mod uuencoded;

use super::wrapping::Wrapping;
use super::{Part, from_outlook};
use crate::diag::{Error, Result};
use crate::outlook::tnef;

pub(super) fn content(part: Part<'_>, wrapping: Wrapping) -> Result<Vec<u8>> {
    let body = part.body();
    Ok(match wrapping {
        Wrapping::Message | Wrapping::FirstPiece => body.into_owned(),
        Wrapping::Tnef => {
            from_outlook::to_mime(&tnef::read(&body).ok_or(Error::NotAMessage { seems: "damaged TNEF" })?)
        }
        Wrapping::Signed => signed::to_mime(part, &body)?,
        Wrapping::Uuencoded => uuencoded::to_mime(part, &body).into_bytes(),
    })
}
