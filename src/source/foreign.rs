//! The formats that hold one message, as MIME.

use std::io::{self, Cursor, Read, Seek};

use super::container::Allowance;
use super::siblings::Siblings;
use super::state::State;
use super::{emlx, webarchive};
use crate::base::diag::{Limits, contain_panic};
use crate::base::file_type::{Family, FileType};
use crate::message::mime::from_outlook;
use crate::message::outlook::{Item, msg, tnef};

/// The MIME of an .msg, TNEF, .emlx or .webarchive. `None` for anything else.
#[cfg_attr(not(feature = "embed"), allow(dead_code, reason = "only the bindings have no `Source`"))]
pub(crate) fn to_mime(bytes: &[u8], limits: Limits) -> io::Result<Option<Vec<u8>>> {
    let (allowance, start) = (Allowance::default(), &bytes[..bytes.len().min(64 << 10)]);
    allowance.set_limits(limits);
    allowance.add_input(bytes.len() as u64);
    let family = FileType::family_of(start);
    Ok(Some(if family == Some(Family::Ole) && is_outlook_message(Cursor::new(bytes), start) {
        from_msg(Cursor::new(bytes), bytes.len() as u64)?.0
    } else if family == Some(Family::Tnef) {
        from_tnef(bytes)?
    } else if emlx::is_emlx(start) {
        emlx::to_mime(bytes, &allowance, &Siblings::None)?.0
    } else if webarchive::is_webarchive(start) {
        webarchive::to_mime(bytes, &allowance)?
    } else {
        return Ok(None);
    }))
}

/// Of a compound file, even a damaged one.
pub(super) fn is_outlook_message(file: impl Read + Seek, start: &[u8]) -> bool {
    contain_panic(|| Ok(msg::is_message(file)?)).unwrap_or_else(|_| msg::names_a_property(start))
}

pub(super) fn from_msg(file: impl Read + Seek, len: u64) -> io::Result<(Vec<u8>, State)> {
    let damaged = |error: io::Error| io::Error::new(error.kind(), format!("the Outlook message is damaged: {error}"));
    Ok(from_item(&msg::read(file, len).map_err(damaged)?))
}

pub(super) fn from_item(item: &Item) -> (Vec<u8>, State) {
    (from_outlook::to_mime(item), State::of_outlook(item))
}

pub(super) fn from_tnef(bytes: &[u8]) -> io::Result<Vec<u8>> {
    Ok(from_outlook::to_mime(&tnef::read(bytes).ok_or_else(|| io::Error::other("the TNEF data is cut short"))?))
}
