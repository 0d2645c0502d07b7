//! Media types and their file name extensions.

use crate::base::file_type::{Family, FileType};

/// The first row of a type has its usual extension, and the first row of an extension its usual type.
const EXTENSIONS: &[(&str, &str)] = &[
    ("image/jpeg", "jpg"),
    ("image/png", "png"),
    ("image/gif", "gif"),
    ("text/html", "html"),
    ("text/css", "css"),
    ("image/jpeg", "jpeg"),
    ("text/html", "htm"),
    ("application/xhtml+xml", "xhtml"),
    ("text/javascript", "js"),
    ("text/javascript", "mjs"),
    ("application/javascript", "js"),
    ("application/x-javascript", "js"),
    ("text/plain", "txt"),
    ("text/csv", "csv"),
    ("text/calendar", "ics"),
    ("text/vcard", "vcf"),
    ("text/x-vcard", "vcf"),
    ("text/vtt", "vtt"),
    ("text/xml", "xml"),
    ("application/xml", "xml"),
    ("application/json", "json"),
    ("image/webp", "webp"),
    ("image/avif", "avif"),
    ("image/heic", "heic"),
    ("image/svg+xml", "svg"),
    ("image/bmp", "bmp"),
    ("image/tiff", "tif"),
    ("image/tiff", "tiff"),
    ("image/x-icon", "ico"),
    ("image/vnd.microsoft.icon", "ico"),
    ("image/x-wmz", "wmz"),
    ("image/x-emz", "emz"),
    ("image/x-wmf", "wmf"),
    ("image/x-emf", "emf"),
    ("font/woff2", "woff2"),
    ("font/woff", "woff"),
    ("application/font-woff", "woff"),
    ("font/ttf", "ttf"),
    ("font/otf", "otf"),
    ("application/vnd.ms-fontobject", "eot"),
    ("audio/mpeg", "mp3"),
    ("audio/ogg", "ogg"),
    ("audio/wav", "wav"),
    ("audio/x-wav", "wav"),
    ("video/mp4", "mp4"),
    ("video/webm", "webm"),
    ("video/quicktime", "mov"),
    ("application/pdf", "pdf"),
    ("application/zip", "zip"),
    ("application/gzip", "gz"),
    ("application/rtf", "rtf"),
    ("application/msword", "doc"),
    ("application/vnd.ms-excel", "xls"),
    ("application/vnd.ms-powerpoint", "ppt"),
    ("application/vnd.openxmlformats-officedocument.wordprocessingml.document", "docx"),
    ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "xlsx"),
    ("application/vnd.openxmlformats-officedocument.presentationml.presentation", "pptx"),
    ("application/pkcs7-signature", "p7s"),
    ("application/pkcs7-mime", "p7m"),
    ("application/pgp-signature", "asc"),
    ("message/rfc822", "eml"),
];

/// The types of nearly all parts come first, and of those the three pictures.
const COMMON_ROWS: usize = 5;

/// A number from 2 for a type in the table, and 1 for any other.
pub(super) fn number(media_type: &str) -> u8 {
    EXTENSIONS.iter().position(|row| row.0 == media_type).map_or(1, |row| row as u8 + 2)
}

pub(super) fn from_number(number: u8) -> Option<&'static str> {
    EXTENSIONS.get(usize::from(number).checked_sub(2)?).map(|row| row.0)
}

/// The [`number`] of a type as it is declared, but 1 for all that is not common.
pub(super) fn number_if_common(media_type: &[u8]) -> u8 {
    EXTENSIONS[..COMMON_ROWS].iter().position(|row| row.0.as_bytes() == media_type).map_or(1, |row| row as u8 + 2)
}

pub(super) fn is_common_picture(number: u8) -> bool {
    matches!(number, 2..=4)
}

pub(crate) fn extension(media_type: &str) -> Option<&'static str> {
    EXTENSIONS.iter().find(|row| row.0 == media_type).map(|row| row.1)
}

/// The type that the extension of a file name or URL stands for.
pub(crate) fn from_file_name(name: &str) -> Option<&'static str> {
    let extension = name.split(['?', '#']).next()?.rsplit_once('.')?.1;
    EXTENSIONS.iter().find(|row| row.1.eq_ignore_ascii_case(extension)).map(|row| row.0)
}

/// The type that the first octets of a body prove, if it is one that a page may load. It outranks a declared type.
pub(crate) fn sniff(octets: &[u8]) -> Option<&'static str> {
    let found =
        FileType::of(octets).filter(|found| matches!(found.family, Family::Picture | Family::Font | Family::Pdf))?;
    found.media_types.first().copied()
}

/// A shortcut for the usual case: whether a base64 body plainly begins with the signature of its declared type.
pub(super) fn is_confirmed_by_base64(media_type: &[u8], encoded: &[u8]) -> bool {
    match media_type {
        b"image/jpeg" => encoded.starts_with(b"/9j/"),
        b"image/png" => encoded.starts_with(b"iVBORw0K"),
        _ => false,
    }
}

pub(crate) fn is_generic(media_type: &str) -> bool {
    matches!(
        media_type,
        "application/octet-stream"
            | "binary/octet-stream"
            | "application/unknown"
            | "application/x-unknown"
            | "image/*"
    )
}

/// Only characters that mean nothing in a URL, an attribute or a header, so the type can be written there as it is.
pub(crate) fn is_well_formed(media_type: &str) -> bool {
    let is_token = |token: &str| {
        !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-._*".contains(&byte))
    };
    media_type.len() <= 255
        && media_type.split_once('/').is_some_and(|(kind, subtype)| is_token(kind) && is_token(subtype))
}

/// Whether a part in base64 may have this type, which a container may not.
pub(crate) fn is_for_a_file(media_type: &str) -> bool {
    is_well_formed(media_type)
        && !["multipart/", "message/"].iter().any(|kind| crate::base::codec::starts_with_ignore_case(media_type, kind))
}

pub(crate) fn is_html(media_type: &str) -> bool {
    matches!(media_type, "text/html" | "application/xhtml+xml")
}

/// What a browser shows in a frame. For anything else it starts a download.
pub(crate) fn is_shown_in_frame(media_type: &str) -> bool {
    is_web_picture(media_type)
        || matches!(
            media_type,
            "text/plain" | "text/css" | "text/xml" | "application/xml" | "application/json" | "application/pdf"
        )
        || matches!(media_type, "video/mp4" | "video/webm" | "audio/mpeg" | "audio/ogg" | "audio/wav")
}

/// A picture that browsers can draw.
pub(crate) fn is_web_picture(media_type: &str) -> bool {
    let subtype = media_type.strip_prefix("image/").unwrap_or_default();
    matches!(
        subtype,
        "png" | "jpeg" | "gif" | "webp" | "avif" | "svg+xml" | "bmp" | "x-icon" | "vnd.microsoft.icon" | "apng"
    )
}
