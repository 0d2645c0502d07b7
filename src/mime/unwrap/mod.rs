//! What a wrapping holds, as MIME.

mod signed;
mod uuencoded;

use super::Part;
use super::wrapping::Wrapping;
use crate::diag::Result;

pub(super) fn content(part: Part<'_>, wrapping: Wrapping) -> Result<Vec<u8>> {
    let body = part.body();
    Ok(match wrapping {
        Wrapping::Message | Wrapping::FirstPiece => body.into_owned(),
        Wrapping::Signed => signed::to_mime(part, &body)?,
        Wrapping::Uuencoded => uuencoded::to_mime(part, &body).into_bytes(),
    })
}
