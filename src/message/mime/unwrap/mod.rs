//! What a wrapping holds, as MIME.

mod signed;
mod uuencoded;

use std::io::Cursor;

use super::wrapping::Wrapping;
use super::write::{Disposition, Entity};
use super::{Part, from_outlook};
use crate::base::codec::tiff;
use crate::base::diag::{Error, Result, contain_panic};
use crate::message::outlook::{Item, msg, tnef};

pub(super) fn content(part: Part<'_>, wrapping: Wrapping) -> Result<Vec<u8>> {
    Ok(match wrapping {
        Wrapping::Message | Wrapping::FirstPiece => part.body().into_owned(),
        Wrapping::Tnef | Wrapping::Outlook => from_outlook::to_mime(&outlook_item(part)?),
        Wrapping::Signed => signed::to_mime(part, &part.body())?,
        Wrapping::Uuencoded => uuencoded::to_mime(part, &part.body()).into_bytes(),
    })
}

/// What a `winmail.dat` or an attached .msg holds.
pub(crate) fn outlook_item(part: Part<'_>) -> Result<Item> {
    let body = part.body();
    if part.wrapping() == Some(Wrapping::Tnef) {
        return tnef::read(&body).ok_or(Error::NotAMessage { seems: "damaged TNEF" });
    }
    let item = contain_panic(|| Ok(msg::read(Cursor::new(&body), body.len() as u64)?));
    item.map_err(|_| Error::NotAMessage { seems: "a damaged .msg" })
}

pub(super) fn tiff_pages(part: Part<'_>, may_take: impl FnMut(usize) -> bool) -> Result<Vec<u8>> {
    // The decoder is not ours, and no picture is worth a panic.
    let pages = contain_panic(|| Ok(tiff::pages_as_png(&part.body(), may_take))).unwrap_or_default();
    if pages.is_empty() {
        return Err(Error::NotAMessage { seems: "a TIFF that cannot be read" });
    }
    let name = part.file_name().unwrap_or_default();
    let name = name.rsplit_once('.').map(|(stem, _)| format!("{stem}.png")).unwrap_or_default();
    let pages = pages.iter().map(|png| Entity::default().file(&name, None, Disposition::Inline, png));
    Ok(Entity::default().mixed(pages.collect()).into_bytes())
}
