//! What a wrapping holds, as MIME.

mod signed;
mod uuencoded;

use std::io::Cursor;

use super::wrapping::Wrapping;
use super::write::{Disposition, Entity};
use super::{Part, from_outlook, media};
use crate::base::codec::{metafile, tiff};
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

pub(super) fn drawings(part: Part<'_>, may_take: impl FnMut(usize) -> bool) -> Result<Vec<u8>> {
    let is_metafile = metafile::is_metafile(&part.detected_media_type());
    let draw = || match is_metafile {
        true => Vec::from_iter(metafile::as_svg(&part.body(), may_take)),
        false => tiff::pages_as_png(&part.body(), may_take),
    };
    // The decoders are not ours, and no picture is worth a panic.
    let pages = contain_panic(|| Ok(draw())).unwrap_or_default();
    if pages.is_empty() {
        return Err(Error::NotAMessage { seems: "a picture that cannot be drawn" });
    }
    let (name, media_type) =
        (part.file_name().unwrap_or_default(), if is_metafile { "image/svg+xml" } else { "image/png" });
    let extension = media::extension(media_type).unwrap_or_default();
    let name = name.rsplit_once('.').map(|(stem, _)| format!("{stem}.{extension}")).unwrap_or_default();
    let pages = pages.iter().map(|png| Entity::default().file(&name, Some(media_type), Disposition::Inline, png));
    Ok(Entity::default().mixed(pages.collect()).into_bytes())
}
